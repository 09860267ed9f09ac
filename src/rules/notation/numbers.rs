//! Positions that are written in numbers: heaps, vectors, and the size of a board.

use itertools::Itertools;

use super::{Diagram, Heaps, ParseError, Position, Symbol, within};
use crate::games::humanize::grouped;
use crate::rules::{Description, Start};

/// The most counters in all the heaps of a position.
const MOST_COUNTERS: u64 = 1_000_000_000_000_000_000;

/// A whole number with nothing around it. Where it follows another, it must not look like the last
/// digits of that one, as in `1,000`.
fn heap(text: &str, is_listed: bool, most: u64) -> Result<u64, ParseError> {
    let is_padded = is_listed && text.len() > 1 && text.starts_with('0');
    let power = text
        .split_once('^')
        .and_then(|(base, exponent)| base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?));
    power.or(text.parse().ok()).filter(|&size| !is_padded && size <= most).ok_or_else(|| {
        let problem = format!("a heap's size is a whole number from 0 to {most}");
        ParseError::new(0..text.len(), problem)
    })
}

/// The numbers of a list, with commas or else spaces between them. None is more than `most`.
fn list(text: &str, most: u64) -> Result<Vec<u64>, ParseError> {
    let items = match text.contains(',') || text.is_empty() {
        true => text.split(',').map(str::trim).collect_vec(),
        false => text.split_whitespace().collect_vec(),
    };
    items.iter().map(|item| within(text, item, |item| heap(item, items.len() > 1, most))).collect()
}

/// Whether a text is one number with its digits in groups of three, as far as anyone can tell.
fn is_in_thousands(text: &str) -> bool {
    let groups = text.split([',', ' ', '\u{a0}', '\u{202f}']).collect_vec();
    groups.len() > 1
        && groups[0].len() <= 3
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.concat().bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn heaps(text: &str) -> Result<Position, ParseError> {
    let read = |term: &str| {
        if is_in_thousands(term) {
            let error = ParseError::new(0..term.len(), "this may be one heap, or several");
            return Err(error.help("write a number without separators, and + between heaps"));
        }
        list(term, MOST_COUNTERS)
            .map_err(|error| error.help("write, for example, 12, or 3+4 for two heaps"))
    };
    let terms = text.split('+').map(|term| within(text, term.trim(), read));
    let heaps: Heaps = terms.flatten_ok().try_collect()?;
    if heaps.iter().copied().fold(0, u64::saturating_add) > MOST_COUNTERS {
        return Err(ParseError::new(0..text.len(), "a position has at most 10^18 counters"));
    }
    Ok(Position::Heaps(heaps))
}

/// Reads `3,5` or `(3, 5)`, which must have so many numbers.
pub(super) fn vector(text: &str, heaps: usize) -> Result<Position, ParseError> {
    let help = format!("write, for example, {}", (3..).take(heaps).format(","));
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let numbers = within(text, inside.unwrap_or(text).trim(), |it| list(it, u32::MAX.into()));
    let numbers = numbers.map_err(|error| error.help(&help))?;
    if numbers.len() != heaps {
        let problem = format!("a position has {heaps} heaps, and this has {}", numbers.len());
        return Err(ParseError::new(0..text.len(), problem).help(help));
    }
    Ok(Position::Vector(numbers.into_iter().map(|heap| heap as u32).collect()))
}

/// The rows and the columns in a text such as `3x4`.
pub(crate) fn size(text: &str) -> Option<(u32, u32)> {
    let (rows, columns) = text.split_once(['x', 'X', '×'])?;
    rows.trim().parse().ok().zip(columns.trim().parse().ok())
}

impl Description {
    /// The board of this size on which play begins. `text` is the size as it was typed.
    pub(super) fn start(&self, size: (u32, u32), text: &str) -> Result<Position, ParseError> {
        let wrong = |problem: String| ParseError::new(0..text.len(), problem);
        let Some(start) = self.start else {
            let help = format!("draw the position: {}", self.diagram_help());
            return Err(wrong(format!("{} has no usual start on a board", self.name)).help(help));
        };
        let rows = size.0 as usize;
        let columns = size.1 as usize;
        if rows * columns > Diagram::MOST_CELLS {
            let most = grouped(Diagram::MOST_CELLS);
            return Err(wrong(format!("a board has at most {most} cells")));
        } else if rows * columns == 0 {
            return Ok(Position::Sum(Vec::new()));
        }
        let symbol = |x: usize, y: usize| match start {
            Start::Empty => Symbol::Empty,
            Start::Chequered => [Symbol::Left, Symbol::Right][(x + y) % 2],
        };
        Ok(Position::Grid(Diagram::from_fn(rows, columns, symbol)))
    }
}
