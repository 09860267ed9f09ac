//! A family's parameters, such as `n=1..30`, and their values in each row.
//!
//! The last parameter varies fastest. Those up to the last that a later range mentions are the
//! *leading* ones. Each setting of those is listed, with the ranges that it gives the others. A row's
//! values then follow from its number by a binary search and some divisions.

use std::fmt;

use itertools::Itertools;

use super::formula::{Formula, Formulas};
use crate::games::Store;
use crate::games::humanize::grouped;
use crate::language::{Context, SyntaxError, words};
use crate::query::MOST_ROWS;
use crate::runtime::{Result, refuse};

const MOST_PARAMETERS: usize = 16;
/// The most values of leading parameters that are tried.
const MOST_SETTINGS: u64 = 1 << 20;
const EXAMPLE: &str = "write a range like n=1..30, or a list like n=2,3,5";

struct Parameter {
    name: String,
    /// What follows the `=`.
    text: String,
    /// The ends of each of its ranges. A lone value is both.
    ranges: Vec<[Formula; 2]>,
}

pub(crate) struct Parameters {
    list: Vec<Parameter>,
    leading: usize,
    /// For each setting that has rows, the number of its first.
    first_rows: Vec<u64>,
    /// For each such setting: the leading values, and the ends of the ranges of the others.
    settings: Vec<i64>,
    rows: u64,
}

/// The parts of a text between the commas that are in no bracket.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |letter| {
        depth += i32::from("({[".contains(letter)) - i32::from(")}]".contains(letter));
        letter == ',' && depth == 0
    })
}

impl Parameter {
    /// Reads `n=1..30`, which may mention the parameters with the `earlier` names.
    fn new(typed: &str, earlier: &[String]) -> Result<Self, SyntaxError> {
        let wrong = |part: &str, problem: &str| {
            let start = part.as_ptr().addr() - typed.as_ptr().addr();
            SyntaxError::new(&typed.into(), start..start + part.len(), problem).help(EXAMPLE)
        };
        let Some((name, text)) = typed.split_once('=') else {
            return Err(wrong(typed, "a parameter has a name, `=` and its values"));
        };
        let name = name.trim();
        if !Context::values().is_free(name)
            || earlier.iter().any(|it| it.eq_ignore_ascii_case(name))
        {
            let error = wrong(name, "this has a meaning already, or is no word");
            return Err(error.help("give each parameter a name of its own, such as n, m or k"));
        }
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let mut ranges = Vec::new();
        for item in items(text).map(str::trim) {
            let ends = item.split_once("..").or(item.split_once('…'));
            if item.len() > 1 && item.starts_with('0') && is_digits(item) {
                return Err(wrong(
                    item,
                    "a comma begins another value, and no number begins with 0",
                ));
            } else if item.split_once(['-', '–']).is_some_and(|(a, b)| is_digits(a) && is_digits(b))
            {
                return Err(wrong(item, "a range has two dots between its ends"));
            }
            let (first, last) = ends.unwrap_or((item, item));
            let read =
                |end: &str| Formula::new(end, earlier).map_err(|error| wrong(end, error.message()));
            ranges.push([read(first)?, read(last)?]);
        }
        Ok(Self { name: name.into(), text: text.split_whitespace().join(" "), ranges })
    }

    /// The ends of each range, given the values of the parameters before it.
    fn ends(&self, formulas: &mut Formulas<'_>, earlier: &[i64]) -> Result<Vec<i64>, SyntaxError> {
        self.ranges.iter().flatten().map(|end| formulas.integer(end, earlier)).collect()
    }
}

fn length(ends: &[i64]) -> u128 {
    let each = |ends: &[i64]| (i128::from(ends[1]) - i128::from(ends[0]) + 1).max(0) as u128;
    ends.chunks(2).map(each).sum()
}

impl Parameters {
    /// Reads texts such as `n=1..30`, and counts the rows. With no text there is one row.
    pub(crate) fn new(texts: &[String]) -> Result<Self> {
        if texts.len() > MOST_PARAMETERS {
            refuse!("a family has at most {MOST_PARAMETERS} parameters");
        }
        let mut list = Vec::<Parameter>::new();
        let mut names = Vec::new();
        for text in texts {
            list.push(Parameter::new(text, &names)?);
            names.extend(list.last().map(|it| it.name.clone()));
        }
        let is_used = |name: &String| list.iter().any(|it| words(&it.text).contains(&&**name));
        let leading = names.iter().rposition(is_used).map_or(0, |last| last + 1);
        let mut all = Self { list, leading, first_rows: Vec::new(), settings: Vec::new(), rows: 0 };
        all.add_settings(&mut Formulas::new(&Store::new()), &mut Vec::new(), &mut 0)?;
        if all.rows == 0 {
            refuse!("there is no row{all}\nhelp: a range goes upwards, and has both its ends");
        }
        Ok(all)
    }

    /// Lists the settings that begin with some values. `tried` counts them all.
    fn add_settings(
        &mut self,
        formulas: &mut Formulas<'_>,
        values: &mut Vec<i64>,
        tried: &mut u64,
    ) -> Result<()> {
        if values.len() == self.leading {
            return self.add_setting(formulas, values);
        }
        let ends = self.list[values.len()].ends(formulas, values)?;
        for value in ends.chunks(2).flat_map(|ends| ends[0]..=ends[1]) {
            *tried += 1;
            if *tried > MOST_SETTINGS {
                let most = grouped(MOST_SETTINGS);
                refuse!(
                    "this family is too large: the parameters that later ranges use take more than {most} values together"
                );
            }
            values.push(value);
            self.add_settings(formulas, values, tried)?;
            values.pop();
        }
        Ok(())
    }

    fn add_setting(&mut self, formulas: &mut Formulas<'_>, values: &[i64]) -> Result<()> {
        let mut setting = values.to_vec();
        // No range reads the values of the other parameters.
        let mut earlier = values.to_vec();
        let mut rows = 1_u128;
        for parameter in &self.list[self.leading..] {
            let ends = parameter.ends(formulas, &earlier)?;
            rows = rows.saturating_mul(length(&ends));
            setting.extend(ends);
            earlier.push(0);
        }
        if rows > u128::from(MOST_ROWS - self.rows) {
            refuse!("this family is too large: the limit is {} rows", grouped(MOST_ROWS));
        } else if rows > 0 {
            self.first_rows.push(self.rows);
            self.settings.extend(setting);
            self.rows += rows as u64;
        }
        Ok(())
    }

    pub(crate) fn rows(&self) -> u64 {
        self.rows
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|parameter| &*parameter.name)
    }

    /// Each as it is written in a job.
    pub(crate) fn texts(&self) -> impl Iterator<Item = String> {
        self.list.iter().map(|Parameter { name, text, .. }| format!("{name}={text}"))
    }

    /// The value of each in a row.
    pub(crate) fn values(&self, row: u64) -> Vec<i64> {
        let index = self.first_rows.partition_point(|&first| first <= row) - 1;
        let size = self.settings.len() / self.first_rows.len();
        let mut setting = &self.settings[index * size..][..size];
        let mut values = vec![0; self.list.len()];
        let mut rest = row - self.first_rows[index];
        for (value, parameter) in values.iter_mut().zip(&self.list).skip(self.leading).rev() {
            let ends;
            (setting, ends) = setting.split_at(setting.len() - 2 * parameter.ranges.len());
            let mut place = rest % length(ends) as u64;
            rest /= length(ends) as u64;
            for range in ends.chunks(2) {
                let Some(later) = place.checked_sub(length(range) as u64) else {
                    *value = range[0] + place as i64;
                    break;
                };
                place = later;
            }
        }
        values[..self.leading].copy_from_slice(setting);
        values
    }

    /// Names a row in an error.
    pub(super) fn describe(&self, values: &[i64]) -> String {
        let pairs = self.names().zip(values).map(|(name, value)| format!("{name} = {value}"));
        format!("this is the row with {}", pairs.format(", "))
    }
}

/// Words to follow what they are parameters of.
impl fmt::Display for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.list.is_empty() {
            Ok(())
        } else {
            write!(f, " for {}", self.texts().format(" and "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_as_nested_loops_give_them() {
        let texts = ["a=-2..3", "k=7,1..2", "b=0..a, 2a+9", "c=5..4,mod(a,2)..2"].map(String::from);
        let parameters = Parameters::new(&texts).unwrap();
        let mut expected = Vec::new();
        for a in -2..=3_i64 {
            for (k, b) in [7, 1, 2].into_iter().cartesian_product((0..=a).chain([2 * a + 9])) {
                expected.extend((a.rem_euclid(2)..=2).map(|c| vec![a, k, b, c]));
            }
        }
        assert_eq!(
            (0..parameters.rows()).map(|row| parameters.values(row)).collect_vec(),
            expected
        );
    }
}
