//! A cell of a table as an exact number, however a program or a spreadsheet has written it.

use std::borrow::Cow;

use num_bigint::BigUint;

use crate::games::Rational;
use crate::language::Scalar;

/// More digits are no number, as reading one takes time that grows with the square of its length.
const MOST_DIGITS: usize = 1000;
/// Typesetters write a minus as the last two.
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// These may separate thousands under either decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// What comes before the decimal places. The other of the two may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn separates_thousands(self, symbol: char) -> bool {
        symbol == if self == Self::Point { ',' } else { '.' } || GROUP_MARKS.contains(&symbol)
    }
}

/// Reads `12`, `-3/4`, `.25`, `1e-05`, `1,234.5`, `50%` or `-inf`. A needless zero in front marks a
/// code, and no number.
pub(super) fn number(cell: &str, mark: DecimalMark) -> Option<Scalar> {
    let (is_negative, size) = split_sign(cell);
    if ["inf", "infinity", "∞"].iter().any(|name| name.eq_ignore_ascii_case(size)) {
        return Some(if is_negative { Scalar::MinusInfinity } else { Scalar::Infinity });
    }
    let size = if is_whole(size) {
        Rational::from_digits(size)?
    } else if let Some((top, bottom)) = size.split_once('/') {
        whole(top)?.checked_div(&whole(bottom)?)?
    } else if let Some(percent) = size.strip_suffix('%') {
        decimal(percent.trim_end(), mark, -2)?
    } else if let Some((mantissa, exponent)) = size.split_once(['e', 'E']) {
        let has_thousands = mantissa.contains(|symbol| mark.separates_thousands(symbol));
        decimal(mantissa, mark, power(exponent).filter(|_| !has_thousands)?)?
    } else {
        decimal(size, mark, 0)?
    };
    Some(Scalar::Finite(if is_negative { -&size } else { size }))
}

/// Whether a cell may be two integers, as the heaps `3,4` are.
pub(super) fn is_pair(cell: &str) -> bool {
    let Some((first, second)) = cell.split_once([',', ' ']) else { return false };
    let (is_negative, size) = split_sign(first);
    is_whole(size) && is_whole(second) && !(is_negative && size == "0")
}

/// Whether a cell that is no number may be meant as one, as `$9`, `(5)`, `1 1/2` and `½` may.
pub(super) fn resembles_number(cell: &str) -> bool {
    let figures = cell.trim_matches(|symbol| "()$€£¥+-−% ".contains(symbol));
    let is_figure = |symbol: char| symbol.is_numeric() || ".,/ ".contains(symbol);
    figures.contains(char::is_numeric) && figures.chars().all(is_figure)
}

pub(super) fn is_digits(text: &str) -> bool {
    (1..=MOST_DIGITS).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_whole(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}

fn whole(text: &str) -> Option<Rational> {
    is_whole(text).then(|| Rational::from_digits(text))?
}

/// Whether a number is negative, and the rest of it.
fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(MINUS_SIGNS) {
        Some(size) => (true, size),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn power(exponent: &str) -> Option<isize> {
    let (is_negative, size) = split_sign(exponent);
    let size: isize = size.parse().ok().filter(|_| is_digits(size))?;
    (size <= MOST_DIGITS as isize).then_some(if is_negative { -size } else { size })
}

/// The digits of a whole number, whose thousands may be separated.
fn ungrouped(text: &str, mark: DecimalMark) -> Option<Cow<'_, str>> {
    if is_whole(text) {
        return Some(text.into());
    }
    let separator = text.chars().find(|&symbol| mark.separates_thousands(symbol))?;
    let (first, rest) = text.split_once(separator)?;
    let is_grouped =
        (1..=3).contains(&first.len()) && rest.split(separator).all(|group| group.len() == 3);
    is_grouped.then(|| text.replace(separator, "").into()).filter(|it: &Cow<str>| is_whole(it))
}

/// A decimal with no sign, times a power of ten.
fn decimal(text: &str, mark: DecimalMark, power: isize) -> Option<Rational> {
    let (units, places) = text.split_once(mark.symbol()).unwrap_or((text, ""));
    let has_places = is_digits(places);
    if !has_places && !places.is_empty() {
        return None;
    }
    let units = if units.is_empty() && has_places { "".into() } else { ungrouped(units, mark)? };
    let power = power - places.len() as isize;
    let digits = Rational::from_digits(&[&units, places].concat())?;
    let scale = power_of_ten(power.unsigned_abs());
    if power >= 0 { Some(&digits * &scale) } else { digits.checked_div(&scale) }
}

fn power_of_ten(exponent: usize) -> Rational {
    match 10_i64.checked_pow(exponent as u32) {
        Some(small) => small.into(),
        None => BigUint::from(10_u8).pow(exponent as u32).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_has_one_number_or_none_under_each_decimal_mark() {
        let cases = "12 12 12; +3 3 3; −3/4 -3/4 -3/4; .5 1/2 -; 5. 5 -; -0,25 - -1/4; \
            1e-05 1/100000 1/100000; 1E+00 1 1; 1.234E+05 123400 -; 2,5e1 - 25; 12.5% 1/8 -; \
            1,234 1234 617/500; 1.234 617/500 1234; 0.125 1/8 -; 1,234,567.5 2469135/2 -; \
            1.234,5 - 2469/2; 1\u{a0}000 1000 1000; -Inf -inf -inf; \
            1e21 1000000000000000000000 1000000000000000000000; \
            007 - -; 1/0 - -; . - -; e5 - -; 1e - -; 1e9999 - -; 1e+-1 - -; --1 - -; 1,23,456 - -; 1.2.3 - -";
        for case in cases.split("; ") {
            let cell = case.split(' ').next().unwrap();
            let read = |mark| number(cell, mark).map_or("-".into(), |number| number.to_string());
            let readings = [DecimalMark::Point, DecimalMark::Comma].map(read);
            assert_eq!(format!("{cell} {}", readings.join(" ")), case);
        }
    }
}
