//! The number that stands for a position in a unit, and in a database.
//!
//! ```text
//! a heap:          its size
//! a filling:       a digit for each cell, the first cell's lowest: a place in the list of symbols
//! a grown region:  | its cells, row by row with no gaps | width: 7 bits | turned: 1 bit |
//! a boxed region:  | a digit of 1 or 2 bits for each cell of its box | rows: 7 bits | columns: 7 bits |
//! ```

use smallvec::smallvec;

use super::{Board, Positions, dominoes};
use crate::rules::{Diagram, Position, Symbol};

const SIDE_BITS: u32 = 7;
/// The digits of a boxed region have at most this many bits together.
pub(super) const MOST_BOX_BITS: u32 = u128::BITS - 2 * SIDE_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    /// A filling of the whole board, or a heap.
    Filling,
    /// A region of dominoes.
    Grown,
    /// A region of a board that has too many fillings to number, or of none.
    Boxed,
}

/// How to code the regions in one rectangle: add each digit, times its worth, to the header.
pub(super) struct BoxCode {
    pub header: u128,
    /// How many digits there are for each row.
    pub columns: u32,
    first_worth: u128,
    base: u128,
}

impl BoxCode {
    pub(super) fn worth(&self, x: u32, y: u32) -> u128 {
        self.first_worth * self.base.pow(y * self.columns + x)
    }
}

/// The digits of a filling's code, cell by cell and without end.
fn digits(code: u128, base: usize) -> impl FnMut() -> usize {
    let mut rest = code as u64;
    move || {
        let digit = rest % base as u64;
        rest /= base as u64;
        digit as usize
    }
}

impl Positions {
    /// How many bits a digit of a boxed region has.
    pub(super) fn digit_bits(&self) -> u32 {
        self.symbols.len().next_power_of_two().ilog2()
    }

    pub(super) fn box_code(&self, rows: u32, columns: u32) -> BoxCode {
        match (&self.board, self.coding) {
            (Some(board), Coding::Filling) => {
                let base = self.symbols.len() as u128;
                BoxCode { header: 0, columns: board.size().1, first_worth: 1, base }
            }
            _ => BoxCode {
                header: (rows << SIDE_BITS | columns).into(),
                columns,
                first_worth: 1 << (2 * SIDE_BITS),
                base: 1 << self.digit_bits(),
            },
        }
    }

    /// The position that a number stands for.
    pub(crate) fn position(&self, code: u128) -> Position {
        match (&self.board, self.coding) {
            (Some(Board::Heaps { .. }), _) => Position::Heaps(smallvec![code as u64]),
            (Some(board), Coding::Filling) => {
                let (rows, columns) = board.size();
                let mut next = digits(code, self.symbols.len());
                let symbol = |_, _| self.symbols[next()];
                Position::on(
                    board.graph(),
                    Diagram::from_fn(rows as usize, columns as usize, symbol),
                )
            }
            (_, Coding::Grown) => Position::Grid(dominoes::diagram(code)),
            _ => Position::Grid(self.boxed_diagram(code)),
        }
    }

    fn boxed_diagram(&self, code: u128) -> Diagram {
        let side = |bits: u128| (bits as usize % (1 << SIDE_BITS)).max(1);
        let mut rest = code >> (2 * SIDE_BITS);
        Diagram::from_fn(side(code >> SIDE_BITS), side(code), |_, _| {
            let digit = rest as usize % (1 << self.digit_bits());
            rest >>= self.digit_bits();
            self.symbols[digit % self.symbols.len()]
        })
    }

    /// Whether its `cells` count stones. Formats 1 and 2 counted only the empty cells of a region.
    pub(crate) fn has_stones_among_cells(&self) -> bool {
        self.regions && self.symbols.contains(&Symbol::Left)
    }

    /// The size of a region, which `max_cells` bounds. For any other position, [`Position::cells`].
    #[inline]
    pub(crate) fn cells(&self, code: u128) -> u32 {
        match (&self.board, self.coding) {
            (Some(Board::Heaps { .. }), _) => code as u32,
            (Some(board), Coding::Filling) => {
                if let [_, Symbol::Empty] = self.symbols[..] {
                    return code.count_ones();
                }
                let mut next = digits(code, self.symbols.len());
                // The first symbol is the padding around a region.
                let is_counted = |digit: usize| match self.regions {
                    true => digit > 0,
                    false => self.symbols[digit] == Symbol::Empty,
                };
                (0..board.cells()).filter(|_| is_counted(next())).count() as u32
            }
            (_, Coding::Grown) => dominoes::cells(code),
            _ => {
                let digits = code >> (2 * SIDE_BITS);
                let low_bits = u128::MAX / 3;
                match self.digit_bits() {
                    1 => digits.count_ones(),
                    _ => ((digits | digits >> 1) & low_bits).count_ones(),
                }
            }
        }
    }
}
