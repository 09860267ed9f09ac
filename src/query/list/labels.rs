//! The columns of a table beside its games: what each is called, and what type it has.
//!
//! A label is a number, or true or false, only if every filled cell of its column is. So `10`
//! sorts after `9`, while a column with `007` or `2x3` in it stays text.

use itertools::Itertools;

use crate::games::Rational;
use crate::language::{Context, Scalar, Type, Value};

/// What is put before a heading that cannot be a name as it is.
pub(crate) const PREFIX: &str = "label_";
/// A longer cell is text, as reading a number takes time that grows with the square of its length.
const LONGEST_NUMBER: usize = 1000;

pub(super) struct Label {
    pub name: String,
    pub heading: String,
    /// The type that holds every cell so far, or `None` while none is filled.
    found: Option<Type>,
}

/// A spreadsheet leaves a missing value empty, and our own tables write a dash.
fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "-")
}

fn truth(cell: &str) -> Option<bool> {
    cell.to_ascii_lowercase().parse().ok()
}

/// Reads `12`, `-3/4`, `0.25` or `-inf`. A needless zero in front marks a code, and no number.
fn number(cell: &str) -> Option<Scalar> {
    let (is_negative, size) = cell.strip_prefix('-').map_or((false, cell), |size| (true, size));
    if size == "inf" {
        return Scalar::parse(cell);
    }
    let digits = |text: &str| {
        let is_plain = (1..=LONGEST_NUMBER).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_digit());
        is_plain.then(|| Rational::from_digits(text))?
    };
    let whole = |text: &str| digits(text).filter(|_| text == "0" || !text.starts_with('0'));
    let size = match (size.split_once('/'), size.split_once('.')) {
        (Some((top, bottom)), _) => whole(top)?.checked_div(&whole(bottom)?)?,
        (None, Some((units, places))) => {
            let (units, places, scale) = (whole(units)?, digits(places)?, places.len());
            &units + &places.checked_div(&digits(&format!("1{}", "0".repeat(scale)))?)?
        }
        (None, None) => whole(size)?,
    };
    Some(Scalar::Finite(if is_negative { -&size } else { size }))
}

impl Label {
    /// The label under a heading, with a name that is free in `context`. `column` counts from 1.
    pub(super) fn new(heading: &str, column: usize, context: &Context) -> Self {
        let words = heading.split(|next: char| !next.is_alphanumeric());
        let word = words.filter(|word| !word.is_empty()).join("_");
        let fallback = (1..).map(|repeat| format!("column{}{column}", "_".repeat(repeat)));
        let names = [word.clone(), format!("{PREFIX}{word}")].into_iter();
        let name =
            names.filter(|_| !word.is_empty()).chain(fallback).find(|it| context.is_free(it));
        Self { name: name.expect("the names never end"), heading: heading.into(), found: None }
    }

    /// Widens its type to hold one more cell.
    pub(super) fn observe(&mut self, cell: &str) {
        if is_missing(cell) || self.found == Some(Type::Text) {
            return;
        }
        let of_cell = match number(cell) {
            Some(Scalar::Finite(number)) if number.is_integer() => Type::Integer,
            Some(_) => Type::Number,
            None if truth(cell).is_some() => Type::Bool,
            None => Type::Text,
        };
        self.found = Some(match self.found.unwrap_or(of_cell) {
            found if found == of_cell => found,
            found if found.is_number() && of_cell.is_number() => Type::Number,
            _ => Type::Text,
        });
    }

    pub(super) fn of_type(&self) -> Type {
        self.found.unwrap_or(Type::Text)
    }

    pub(super) fn value(&self, cell: &str) -> Value {
        match self.of_type() {
            _ if is_missing(cell) => Value::None,
            Type::Bool => truth(cell).into(),
            Type::Integer | Type::Number => number(cell).map_or(Value::None, Value::Number),
            _ => cell.into(),
        }
    }

    /// Its entry among the usual columns, unless it has neither a heading nor a filled cell.
    pub(super) fn usual_column(&self) -> Option<String> {
        (!self.heading.is_empty() || self.found.is_some()).then(|| self.name.clone())
    }
}
