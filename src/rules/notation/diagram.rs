//! A grid as text: its rows joined by `|`, top first.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::ParseError;
use crate::rules::AnyRules;

/// No grid may have more places, so that a step across one fits in 32 bits.
const MOST_CELLS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Empty,
    Left,
    Right,
    Blocked,
}

impl Symbol {
    pub(crate) const ALL: [Self; 4] = [Self::Empty, Self::Left, Self::Right, Self::Blocked];

    pub(crate) fn letter(self) -> char {
        ['.', 'x', 'o', '#'][self as usize]
    }

    /// Reads our letters, and those of other programs.
    fn of(letter: char, rules: &AnyRules) -> Option<Self> {
        let symbol = match letter {
            '.' => Self::Empty,
            '#' => Self::Blocked,
            'x' | 'X' => Self::Left,
            'o' | 'O' => Self::Right,
            't' | 'T' if *rules == AnyRules::ToadsAndFrogs => Self::Left,
            'f' | 'F' if *rules == AnyRules::ToadsAndFrogs => Self::Right,
            _ => return None,
        };
        rules.reads(symbol).then_some(symbol)
    }
}

/// A symbol for each cell of a rectangle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagram {
    rows: usize,
    symbols: Vec<Symbol>,
}

impl Diagram {
    /// `symbol` is given each column and row, in reading order.
    pub(crate) fn from_fn(
        rows: usize,
        columns: usize,
        mut symbol: impl FnMut(usize, usize) -> Symbol,
    ) -> Self {
        let cells = (0..rows).cartesian_product(0..columns);
        Self { rows, symbols: cells.map(|(y, x)| symbol(x, y)).collect() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.symbols.len() / self.rows
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> Symbol {
        self.symbols[y * self.columns() + x]
    }

    /// The column, the row and the symbol of each cell, in reading order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (usize, usize, Symbol)> {
        let places = (0..self.rows).cartesian_product(0..self.columns());
        places.zip(&self.symbols).map(|((y, x), &symbol)| (x, y, symbol))
    }

    /// A row may also end with its line, and may have spaces between all its cells.
    pub(crate) fn parse(rules: &AnyRules, text: &str) -> Result<Self, ParseError> {
        let letters = Symbol::ALL.into_iter().filter(|&symbol| rules.reads(symbol));
        let how = || {
            let rows =
                if *rules == AnyRules::ToadsAndFrogs { "one row" } else { "rows joined by |" };
            format!(
                "{rules} has {rows}, of the symbols {}",
                letters.clone().map(Symbol::letter).join(" ")
            )
        };
        let mut diagram = Self { rows: 0, symbols: Vec::new() };
        let mut start = 0;
        for row in text.split(['|', '\n']) {
            let before = diagram.symbols.len();
            for (at, letter) in row.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
                // Word processors join three dots.
                let (read, copies) = if letter == '…' { ('.', 3) } else { (letter, 1) };
                let symbol = Symbol::of(read, rules).ok_or_else(|| {
                    let span = start + at..start + at + letter.len_utf8();
                    ParseError::new(
                        span,
                        format!("`{}` is no symbol of {rules}", letter.escape_debug()),
                    )
                    .help(how())
                })?;
                diagram.symbols.extend(std::iter::repeat_n(symbol, copies));
            }
            let cells = diagram.symbols.len() - before;
            let problem = match before.checked_div(diagram.rows) {
                _ if cells == 0 => Some("this row has no cells".into()),
                _ if before + cells > MOST_CELLS => {
                    Some(format!("a board has at most {MOST_CELLS} cells"))
                }
                _ if is_grouped(row) && *rules != AnyRules::ToadsAndFrogs => {
                    Some("a space or a tab does not end a row".into())
                }
                Some(_) if *rules == AnyRules::ToadsAndFrogs => Some("this is a second row".into()),
                Some(width) if width != cells => Some(format!(
                    "the board is ragged: the first row has {width} cells, and this one {cells}"
                )),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(ParseError::new(start..start + row.len(), problem).help(how()));
            }
            (diagram.rows, start) = (diagram.rows + 1, start + row.len() + 1);
        }
        Ok(diagram)
    }
}

/// Whether spaces cut a row into groups of cells, which may have been meant as rows.
fn is_grouped(row: &str) -> bool {
    let mut words = row.split_whitespace();
    words.clone().count() > 1 && words.any(|word| word.len() > 1)
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells().try_for_each(|(x, y, symbol)| {
            if x == 0 && y > 0 {
                f.write_char('|')?;
            }
            f.write_char(symbol.letter())
        })
    }
}
