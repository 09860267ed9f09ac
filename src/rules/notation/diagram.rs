//! A grid as text: its rows joined by `|`, top first.

use std::borrow::Cow;
use std::fmt::{self, Write};

use itertools::Itertools;

use super::{ParseError, repeats, spacing};
use crate::rules::{Description, Shape};

/// What a cell holds. The letters `a` to `g` mean whatever a ruleset says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Symbol {
    Empty,
    Left,
    Right,
    A,
    B,
    C,
    D,
    E,
    F,
    G,
    Blocked,
}

impl Symbol {
    pub(crate) const ALL: [Self; 11] = {
        use Symbol::*;
        [Empty, Left, Right, A, B, C, D, E, F, G, Blocked]
    };

    pub(crate) fn letter(self) -> char {
        b".xoabcdefg#"[self as usize].into()
    }

    pub(crate) fn of_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|symbol| symbol.letter() == letter)
    }
}

impl Description {
    /// The symbol that a letter stands for, if it is one of this ruleset's own.
    pub(crate) fn symbol_of(&self, letter: char) -> Option<Symbol> {
        let lower = letter.to_ascii_lowercase();
        let usual = self.symbols.iter().copied().find(|symbol| symbol.letter() == lower);
        usual.or_else(|| Some(self.other_letters.iter().find(|other| other.0 == letter)?.1))
    }

    pub(crate) fn has_stones(&self) -> bool {
        self.symbol_of('x').or(self.symbol_of('o')).is_some()
    }

    /// The symbol that a character of a diagram stands for, and how many cells of it.
    #[inline]
    pub(super) fn cells_of(&self, letter: char) -> Result<(Symbol, usize), ParseError> {
        if let Some(symbol) = self.symbol_of(letter) {
            return Ok((symbol, 1));
        }
        // On graphs `BW` is graph6, and next to a game's own letters it may be any of those.
        let has_initials =
            || matches!(self.shape, Shape::Row | Shape::Grid) && self.symbol_of('b').is_none();
        let (usual, copies) = match letter {
            // Word processors join three dots.
            '…' => ('.', 3),
            '_' | '□' | '·' => ('.', 1),
            '■' => ('#', 1),
            '●' => ('x', 1),
            '○' => ('o', 1),
            'B' if has_initials() => ('x', 1),
            'W' if has_initials() => ('o', 1),
            other => (other, 1),
        };
        self.symbol_of(usual).map(|symbol| (symbol, copies)).ok_or_else(|| {
            let problem = format!("`{}` is no symbol of {}", letter.escape_debug(), self.name);
            ParseError::new(0..letter.len_utf8(), problem).help(self.diagram_help())
        })
    }

    /// How its diagrams are written.
    pub(super) fn diagram_help(&self) -> String {
        let rows = if self.shape == Shape::Row { "one row" } else { "rows joined by |" };
        let letters = Symbol::ALL.map(Symbol::letter).into_iter();
        let letters = letters.filter(|&letter| self.symbol_of(letter).is_some());
        format!("{} has {rows}, of the symbols {}", self.name, letters.format(" "))
    }
}

/// A symbol for each cell of a rectangle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagram {
    rows: usize,
    symbols: Vec<Symbol>,
}

impl Diagram {
    /// No grid may have more places, so that a step across one fits in 32 bits.
    pub(super) const MOST_CELLS: usize = 1 << 24;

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

    /// How many of its cells have such a symbol.
    pub(crate) fn count(&self, is_counted: impl Fn(Symbol) -> bool) -> u64 {
        self.symbols.iter().filter(|&&symbol| is_counted(symbol)).count() as u64
    }

    /// Reads a diagram that may have [`repeats`]. If those leave no cell, there is none.
    pub(super) fn parse_with_repeats(
        rules: &Description,
        text: &str,
    ) -> Result<Option<Self>, ParseError> {
        match repeats::expand(rules, text)? {
            Cow::Borrowed(text) => Self::parse(rules, text).map(Some),
            Cow::Owned(expanded) if expanded.trim_matches(['|', '/', ' ']).is_empty() => Ok(None),
            Cow::Owned(expanded) => Self::parse(rules, &expanded)
                .map(Some)
                .map_err(|error| ParseError { span: 0..text.len(), ..error }),
        }
    }

    /// A row may also end with `/` or with its line, and may have such [`spacing`] as cannot be cells.
    fn parse(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let text = &text.replace('/', "|");
        let is_one_row = matches!(rules.shape, Shape::Row | Shape::Picture);
        let wrong =
            |span, problem: String| ParseError::new(span, problem).help(rules.diagram_help());
        let mut diagram = Self { rows: 0, symbols: Vec::new() };
        let rows = spacing::rows(text);
        spacing::check_even(text, &rows)?;
        for row in &rows {
            let before = diagram.symbols.len();
            for (at, letter) in row.text.char_indices().filter(|(_, it)| !it.is_whitespace()) {
                let (symbol, copies) =
                    rules.cells_of(letter).map_err(|error| error.after(row.start + at))?;
                diagram.symbols.extend(std::iter::repeat_n(symbol, copies));
            }
            let cells = diagram.symbols.len() - before;
            let problem = match before.checked_div(diagram.rows) {
                _ if cells == 0 => Some("this row has no cells".into()),
                _ if before + cells > Self::MOST_CELLS => {
                    Some(format!("a board has at most {} cells", Self::MOST_CELLS))
                }
                Some(_) if is_one_row => Some("this is a second row".into()),
                Some(width) if width != cells => Some(format!(
                    "the board is ragged: the first row has {width} cells, and this one {cells}"
                )),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(wrong(row.span(), problem));
            }
            diagram.rows += 1;
        }
        if rules.moves_need_empty_cells && !diagram.symbols.contains(&Symbol::Empty) {
            spacing::check_no_spaces(text)?;
        }
        Ok(diagram)
    }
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
