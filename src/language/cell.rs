//! One entry of a result table. It holds no handle, so it outlives the store that it came from.

use std::sync::Arc;

use derive_more::{Display, From};
use itertools::Itertools;
use num_bigint::BigUint;

use super::Held;
use crate::games::{Dyadic, Rational, Temperature, Wall};

/// An exact number, or an infinity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, From)]
pub(crate) enum Scalar {
    #[display("-inf")]
    MinusInfinity,
    #[from(Rational, Dyadic, u64)]
    Finite(Rational),
    #[display("inf")]
    Infinity,
}

impl Scalar {
    /// Reads back what `Display` prints.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        match text {
            "-inf" => Some(Self::MinusInfinity),
            "inf" => Some(Self::Infinity),
            _ => Rational::new(top.parse().ok()?, bottom.parse().ok()?).map(Self::Finite),
        }
    }
}

impl From<Temperature> for Scalar {
    fn from(temperature: Temperature) -> Self {
        match temperature {
            Temperature::MinusInfinity => Self::MinusInfinity,
            Temperature::Finite(t) => t.into(),
        }
    }
}

/// Where a game sorts. Games are only partly ordered, so this is a total order that never puts a
/// game before one with a smaller mean, or with the same mean and smaller stops.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rank {
    pub mean: Dyadic,
    pub stops: [Dyadic; 2],
    /// Below, beside or above the mean, as -1, 0 or 1.
    pub side: i8,
    pub ups: i64,
}

/// What a column holds. Any column may also hold [`Cell::None`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    Integer,
    Number,
    Decimal,
    Text,
    Game,
    Vector,
    Wall,
}

/// A value, ready to print. Cells of one kind sort by value, and `None` comes last.
///
/// It displays as in TSV files: `true`, `-3/4`, `-inf`, `2/3,-1/3,-1/3`, and `-` for none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, From)]
pub(crate) enum Cell {
    Bool(bool),
    /// A count, an id or a day. It is whole, and may have any number of digits.
    #[from(u64, BigUint)]
    Integer(Rational),
    Number(Scalar),
    /// An estimate, rounded for print, in a form that JSON reads as a number.
    Decimal(Arc<str>),
    /// Plain text, which may be a user's own.
    Text(Arc<str>),
    /// A game, a form or a list of them, already spelled in the notation that was asked for.
    #[display("{_1}")]
    Game(Option<Arc<Rank>>, Arc<str>),
    #[display("{}", _0.iter().format(","))]
    Vector(Arc<[Rational]>),
    Wall(Arc<Wall>),
    /// Any of the above, with the value that it spells. Only the library's callers ask for these.
    #[display("{}", _0.printed)]
    Held(Arc<Held>),
    #[display("-")]
    None,
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string().into())
    }

    /// The cell without the value that it may hold.
    pub(crate) fn printed(&self) -> &Self {
        if let Self::Held(held) = self { &held.printed } else { self }
    }

    /// Leaves only what is printed.
    pub(crate) fn drop_value(&mut self) {
        if let Self::Held(held) = self {
            *self = held.printed.clone();
        }
    }

    pub(crate) fn decimal(value: f64, places: usize) -> Self {
        if value.is_finite() {
            Self::Decimal(format!("{value:.places$}").into())
        } else {
            Self::None
        }
    }
}

/// A run of one column, dictionary-coded: row `i` holds `cells[codes[i]]`.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    pub cells: Vec<Cell>,
    pub codes: Vec<u32>,
}

impl Cells {
    pub(crate) fn get(&self, row: usize) -> &Cell {
        &self.cells[self.codes[row] as usize]
    }
}
