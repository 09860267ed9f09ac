//! The number that stands for a position in a unit, and in a database. No ruleset is needed to read it.

use smallvec::smallvec;

use super::{Board, dominoes};
use crate::rules::{Diagram, Position, Symbol};

#[derive(Clone, Debug)]
pub(super) enum Coding {
    /// The size of the heap.
    Heap,
    /// `| its cells, row by row with no gaps | width: 7 bits | turned: 1 bit |`
    Region,
    /// A digit for each cell, the first cell's lowest. A digit is a place in the list of symbols.
    Filling(Board, Vec<Symbol>),
}

/// The symbols that a filling's code stands for, cell by cell and without end.
fn digits(code: u128, symbols: &[Symbol]) -> impl FnMut() -> Symbol {
    let base = symbols.len() as u64;
    let mut rest = code as u64;
    move || {
        let digit = rest % base;
        rest /= base;
        symbols[digit as usize]
    }
}

impl Coding {
    pub(super) fn position(&self, code: u128) -> Position {
        match self {
            Self::Heap => Position::Heaps(smallvec![code as u32]),
            Self::Region => Position::Grid(dominoes::diagram(code)),
            Self::Filling(board, symbols) => {
                let (rows, columns) = board.size();
                let mut next = digits(code, symbols);
                let diagram = Diagram::from_fn(rows as usize, columns as usize, |_, _| next());
                Position::on(board.graph(), diagram)
            }
        }
    }

    /// As [`Position::cells`], but without building the position.
    #[inline]
    pub(super) fn cells(&self, code: u128) -> u32 {
        match self {
            Self::Heap => code as u32,
            Self::Region => dominoes::cells(code),
            Self::Filling(_, symbols) if matches!(symbols[..], [_, Symbol::Empty]) => {
                code.count_ones()
            }
            Self::Filling(board, symbols) => {
                let mut next = digits(code, symbols);
                (0..board.cells()).filter(|_| next() == Symbol::Empty).count() as u32
            }
        }
    }
}
