//! Reading one move, such as `x(o.)*o. -> .(..)*.x`.

use std::ops::Range;

use itertools::Itertools;

use super::pattern::{Block, Cell, Pattern, Symbols};
use crate::rules::notation::offset;
use crate::rules::{ParseError, Symbol};

const MOST_CELLS: usize = 256;
const MOST_REPEATS: usize = 4;
const ARROWS: [&str; 3] = ["->", "→", "–>"];

/// One place on one side of the arrow.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Symbol(Symbol),
    /// Some symbols in square brackets.
    Class(Symbols),
    Anything,
    RowEnd,
}

/// Marks that follow each other. They are all that one repeat has, or all that lies between two.
struct Group {
    marks: Vec<(Mark, Range<usize>)>,
    repeats: bool,
}

impl Group {
    fn is_row_end(&self) -> impl Iterator<Item = bool> {
        self.marks.iter().map(|(mark, _)| *mark == Mark::RowEnd)
    }
}

/// The symbol for a letter at some place in a text.
pub(super) fn symbol(at: usize, letter: char) -> Result<Symbol, ParseError> {
    Symbol::of_letter(letter.to_ascii_lowercase()).ok_or_else(|| {
        let problem = format!("`{}` is no symbol", letter.escape_debug());
        let help =
            "the symbols are . for empty, # for blocked, x and o for the players, and a to g";
        ParseError::new(at..at + letter.len_utf8(), problem).help(help)
    })
}

/// The class whose `[` is at `start`, from the letters after that.
fn class(
    start: usize,
    letters: &mut impl Iterator<Item = (usize, char)>,
) -> Result<(Mark, Range<usize>), ParseError> {
    let mut listed = Symbols::default();
    let mut is_negated = false;
    for (at, letter) in letters {
        match letter {
            '^' if listed.is_empty() && !is_negated => is_negated = true,
            ']' if !listed.is_empty() => {
                let symbols = if is_negated { Symbols::ALL.without(listed) } else { listed };
                return Ok((Mark::Class(symbols), start..at + 1));
            }
            _ => listed = listed | Symbols::of(symbol(at, letter)?),
        }
    }
    let error = ParseError::new(start..start + 1, "this is never closed");
    Err(error.help("write [xo] for either symbol, or [^o] for any but o"))
}

/// One side of the arrow, which is a part of the text of the move.
fn side(part: &str, text: &str) -> Result<Vec<Group>, ParseError> {
    let letters = part.char_indices().map(|(at, letter)| (offset(part, text) + at, letter));
    let mut letters = letters.filter(|(_, letter)| !letter.is_whitespace()).peekable();
    let mut groups = Vec::new();
    // The marks since the last repeat, and the place among them of any open bracket.
    let mut marks = Vec::new();
    let mut open = None;
    while let Some((at, letter)) = letters.next() {
        let span = at..at + letter.len_utf8();
        let wrong = |problem| {
            let help = "write a repeat like o* or (o.)*, with no other repeat in it";
            Err(ParseError::new(span.clone(), problem).help(help))
        };
        match letter {
            '(' if open.is_none() => open = Some((marks.len(), span)),
            '(' => return wrong("brackets cannot be nested"),
            ')' | '*' => {
                let start = match (letter, open.take()) {
                    (')', Some((start, _))) if letters.next_if(|it| it.1 == '*').is_some() => start,
                    ('*', None) => marks.len().saturating_sub(1),
                    _ => return wrong("this is no repeat"),
                };
                let repeated = Group { marks: marks.split_off(start), repeats: true };
                if repeated.is_row_end().all(|is_row_end| is_row_end) {
                    return wrong("there is no cell to repeat");
                }
                groups.extend([
                    Group { marks: std::mem::take(&mut marks), repeats: false },
                    repeated,
                ]);
            }
            '[' => marks.push(class(at, &mut letters)?),
            '?' => marks.push((Mark::Anything, span)),
            '|' | '/' => marks.push((Mark::RowEnd, span)),
            // Word processors join three dots.
            '…' => marks.extend(std::iter::repeat_n((Mark::Symbol(Symbol::Empty), span), 3)),
            _ => marks.push((Mark::Symbol(symbol(at, letter)?), span)),
        }
    }
    if let Some((_, span)) = open {
        return Err(ParseError::new(span, "this is never closed").help("write a repeat like (o.)*"));
    }
    groups.push(Group { marks, repeats: false });
    groups.retain(|group| !group.marks.is_empty());
    Ok(groups)
}

/// What is before the arrow and what is after it. They have the same shape.
fn sides(text: &str) -> Result<[Vec<Group>; 2], ParseError> {
    let whole = |problem: String| ParseError::new(0..text.len(), problem);
    let Some((before, after)) = ARROWS.iter().find_map(|arrow| text.split_once(arrow)) else {
        let help = "write the cells before the move, ->, and the same cells after it: xo -> .x";
        return Err(whole("this move has no arrow".into()).help(help));
    };
    let sides = [side(before, text)?, side(after, text)?];
    let marks: usize = sides[0].iter().map(|group| group.marks.len()).sum();
    let repeats = sides[0].iter().filter(|group| group.repeats).count();
    if marks > MOST_CELLS || repeats > MOST_REPEATS {
        let limits = format!("{MOST_CELLS} cells and {MOST_REPEATS} repeats");
        return Err(whole(format!("a move has at most {limits}")));
    }
    let shape = |side: &[Group]| {
        side.iter().map(|group| (group.repeats, group.is_row_end().collect_vec())).collect_vec()
    };
    if shape(&sides[0]) != shape(&sides[1]) {
        let start = offset(after.trim(), text);
        let problem = "this does not have the shape of what is before the arrow";
        let help =
            "give both sides the same cells, rows and repeats; write ? for a cell that stays";
        return Err(ParseError::new(start..start + after.trim().len(), problem).help(help));
    }
    Ok(sides)
}

/// The symbols that a move writes.
pub(super) fn written_symbols(text: &str) -> Result<Symbols, ParseError> {
    let [before, after] = sides(text)?.map(|side| side.into_iter().flat_map(|group| group.marks));
    let written = |((before, _), (after, _))| match after {
        Mark::Symbol(symbol) if after != before => Some(symbol),
        _ => None,
    };
    Ok(before.zip(after).filter_map(written).collect())
}

/// The cell with these marks, in a game whose boards can hold only the `alphabet`.
fn cell(
    (before, before_span): &(Mark, Range<usize>),
    (after, after_span): &(Mark, Range<usize>),
    alphabet: Symbols,
) -> Result<Cell, ParseError> {
    let writes = match *after {
        // This may be meant to match the edge of the board, where nothing can be written.
        Mark::Symbol(Symbol::Blocked) if after == before => {
            let problem = "this would write on a # that may be outside the board";
            let help = "write ? to leave it; or [#] before the arrow, if the edge is not to match";
            return Err(ParseError::new(after_span.clone(), problem).help(help));
        }
        Mark::Symbol(_) if after == before => None,
        Mark::Symbol(symbol) => Some(symbol),
        Mark::Class(_) => {
            let error = ParseError::new(after_span.clone(), "a move writes one symbol on a cell");
            return Err(error.help("write ? to leave it, or a move for each symbol"));
        }
        Mark::Anything | Mark::RowEnd => None,
    };
    let listed = match *before {
        Mark::Symbol(symbol) => Symbols::of(symbol),
        Mark::Class(symbols) => symbols,
        Mark::Anything | Mark::RowEnd => Symbols::ALL,
    };
    let outside = if writes.is_none() { Symbols::of(Symbol::Blocked) } else { Symbols::default() };
    let accepts = listed.and(alphabet | outside);
    if accepts.is_empty() {
        let (problem, help) = match listed.has(Symbol::Blocked) {
            true => ("nothing may be written outside the board", "write ? after the arrow"),
            false => ("this is never on the board", "add it to `symbols`"),
        };
        return Err(ParseError::new(before_span.clone(), problem).help(help));
    }
    Ok(Cell { accepts, writes })
}

pub(super) fn pattern(text: &str, alphabet: Symbols) -> Result<Pattern, ParseError> {
    let wrong = |problem, help| Err(ParseError::new(0..text.len(), problem).help(help));
    let [before, after] = sides(text)?;
    let has_rows = before.iter().flat_map(Group::is_row_end).any(|is_row_end| is_row_end);
    let is_vertical = has_rows && before.iter().any(|group| group.repeats);
    let mut blocks = Vec::new();
    for (index, (group, written)) in before.iter().zip(&after).enumerate() {
        let mut rows = vec![Vec::new()];
        for (mark, written) in group.marks.iter().zip(&written.marks) {
            match mark.0 {
                Mark::RowEnd => rows.push(Vec::new()),
                _ => rows.last_mut().expect("there is a row").push(cell(mark, written, alphabet)?),
            }
        }
        let must_end_row = is_vertical && (group.repeats || index + 1 < before.len());
        if must_end_row && (index + 1 == before.len() || rows.pop_if(|it| it.is_empty()).is_none())
        {
            let help = "each ends with |, and a last row follows, as in x|(.|)*.";
            return wrong("in a move of several rows, only whole rows can repeat", help);
        }
        blocks.push(Block { rows, repeats: group.repeats });
    }
    let widths = || blocks.iter().flat_map(|block| &block.rows).map(Vec::len);
    if has_rows && (!widths().all_equal() || widths().contains(&0)) {
        return wrong("the rows of this move are ragged", "fill them out with ?");
    }
    let pattern = Pattern { blocks, is_vertical };
    if pattern.fixed_cells().all(|cell| cell.writes.is_none()) {
        let help = "change a cell outside any repeat; oo* is one or more";
        return wrong("this move can leave the board as it is, so play could cycle", help);
    }
    Ok(pattern)
}
