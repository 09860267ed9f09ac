//! Repeats in a diagram: `x^3` is `xxx`, and `(xo)^2` is `xoxo`.

use std::borrow::Cow;

use super::{Diagram, ParseError};
use crate::games::humanize::grouped;
use crate::rules::Description;

const MOST_REPEATS: usize = 1_000_000;
const RAISED_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const EXAMPLE: &str = "write a repeat like x^3 or (xo)^3";

fn raised_digit(letter: char) -> Option<usize> {
    RAISED_DIGITS.iter().position(|&digit| digit == letter)
}

fn begins_count(letter: char) -> bool {
    letter == '^' || !letter.is_ascii() && raised_digit(letter).is_some()
}

/// The count at the start of a text, as in `^3`, `^{3}`, `^(3)` or `³`, and its length in bytes.
fn count(text: &str) -> Option<(usize, usize)> {
    let number = |digits: &mut dyn Iterator<Item = usize>| {
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    };
    let Some(rest) = text.strip_prefix('^') else {
        let after = text.trim_start_matches(RAISED_DIGITS);
        return Some((
            number(&mut text.chars().map_while(raised_digit))?,
            text.len() - after.len(),
        ));
    };
    let digits = rest.strip_prefix(['{', '(']).unwrap_or(rest);
    let mut after = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
    if digits.len() < rest.len() {
        after = after.strip_prefix(if rest.starts_with('{') { '}' } else { ')' })?;
    }
    let mut digits = digits.chars().map_while(|digit| Some(digit.to_digit(10)? as usize));
    Some((number(&mut digits)?, text.len() - after.len()))
}

/// A diagram with its repeats written out.
pub(super) fn expand<'a>(rules: &Description, text: &'a str) -> Result<Cow<'a, str>, ParseError> {
    if !text.contains(|letter| letter == '(' || begins_count(letter)) {
        return Ok(text.into());
    }
    let mut expanded = String::new();
    // For each open bracket, its place in the text and in what is expanded.
    let mut open = Vec::new();
    // Where the cell or the group that a count would repeat begins.
    let mut latest = None;
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let mut span = at..at + letter.len_utf8();
        let wrong = |span, problem: &str| ParseError::new(span, problem).help(EXAMPLE);
        if letter == '(' {
            open.push((at, expanded.len()));
            latest = None;
        } else if letter == ')' {
            let (_, start) = open.pop().ok_or_else(|| wrong(span.clone(), "no bracket is open"))?;
            latest = Some(start);
        } else if begins_count(letter) {
            let Some((start, (copies, length))) = latest.take().zip(count(&text[at..])) else {
                return Err(wrong(span, "`^` comes after cells, and before a whole number"));
            };
            span.end = at + length;
            let unit = expanded.split_off(start);
            if copies > MOST_REPEATS {
                let problem = format!("a repeat has at most {} copies", grouped(MOST_REPEATS));
                return Err(ParseError::new(span, problem));
            } else if start + unit.len() * copies > Diagram::MOST_CELLS {
                let problem = format!("a board has at most {} cells", grouped(Diagram::MOST_CELLS));
                return Err(ParseError::new(span, problem));
            }
            expanded += &unit.repeat(copies);
        } else {
            let is_layout = letter.is_whitespace() || "|/".contains(letter);
            if !is_layout {
                rules.cells_of(letter).map_err(|error| error.after(at))?;
            }
            latest = (!is_layout).then_some(expanded.len());
            expanded.push(letter);
        }
        at = span.end;
    }
    match open.pop() {
        Some((at, _)) => Err(ParseError::new(at..at + 1, "this is never closed").help(EXAMPLE)),
        None => Ok(expanded.into()),
    }
}
