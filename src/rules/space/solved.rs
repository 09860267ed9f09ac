//! What valuing a unit gives: its positions, and the value of each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::games::Game;

/// The positions of a unit, each as the number that
/// [`Positions::position`](super::Positions::position) reads.
pub(crate) enum Codes {
    /// Consecutive numbers, from this one.
    From(u64),
    Listed(Vec<u128>),
}

impl Codes {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> u128 {
        match self {
            Self::From(first) => u128::from(*first) + row as u128,
            Self::Listed(codes) => codes[row],
        }
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        match self {
            Self::From(first) => Self::From(first + rows.start as u64),
            Self::Listed(codes) => Self::Listed(codes[rows].to_vec()),
        }
    }
}

pub(crate) struct Solved {
    pub positions: Codes,
    /// The distinct values, in the order in which they were first met.
    pub palette: Vec<Game>,
    places: FxHashMap<Game, u32>,
    /// Each row's place in the palette.
    pub values: Vec<u32>,
    /// What later stages need: ascending numbers that stand for positions of the unit, each with its
    /// place in the palette.
    pub saved: Vec<(u32, u32)>,
}

impl Solved {
    /// A unit with no rows yet, and with room for so many.
    pub(super) fn new(positions: Codes, rows: usize) -> Self {
        let values = Vec::with_capacity(rows);
        let places = FxHashMap::default();
        Self { positions, palette: Vec::new(), places, values, saved: Vec::new() }
    }

    /// Just these rows, and all that it saves.
    pub(crate) fn keeping(&self, rows: &[u32]) -> Self {
        let mut kept = Self::new(Codes::Listed(Vec::with_capacity(rows.len())), rows.len());
        for &row in rows {
            kept.push(self.positions.get(row as usize), self.value_of(row as usize));
        }
        for &(number, place) in &self.saved {
            let place = kept.place_of(self.palette[place as usize]);
            kept.saved.push((number, place));
        }
        kept
    }

    #[inline]
    pub(crate) fn value_of(&self, row: usize) -> Game {
        self.palette[self.values[row] as usize]
    }

    /// A value's place in the palette, to which it is added if it is new.
    #[inline]
    pub(super) fn place_of(&mut self, value: Game) -> u32 {
        *self.places.entry(value).or_insert_with(|| {
            self.palette.push(value);
            self.palette.len() as u32 - 1
        })
    }

    /// Adds a row, and returns its value's place. `code` is kept only if positions are listed.
    #[inline]
    pub(super) fn push(&mut self, code: u128, value: Game) -> u32 {
        if let Codes::Listed(codes) = &mut self.positions {
            codes.push(code);
        }
        let place = self.place_of(value);
        self.values.push(place);
        place
    }
}
