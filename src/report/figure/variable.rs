//! An expression that a plot shows along an axis or by colour, with its value in each row.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{FigureError, Label};
use crate::games::{Game, Kernel, Store};
use crate::language::Cell;
use crate::report::{Heading, finite};

pub(crate) struct Variable {
    pub(super) name: Label,
    pub(super) heading: Heading,
    /// Its distinct values, in order. If they are games that all equal numbers, they are those.
    pub(super) values: Vec<Cell>,
    /// Each row's value, as its place among them.
    pub(super) rows: Vec<usize>,
}

/// The two-player value that a cell spells, if it is one.
fn game_of(kernel: &mut Kernel<'_>, cell: &Cell) -> Option<Game> {
    let Cell::Game(Some(_), name) = cell else { return None };
    kernel.parse(name).ok()
}

/// Some games as numbers, if each is one or is missing.
fn as_numbers(games: &[Cell]) -> Option<Vec<Cell>> {
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    let number = |cell: &Cell| match cell {
        Cell::None => Some(Cell::None),
        _ => Some(Cell::Number(store.as_number(game_of(&mut kernel, cell)?)?.into())),
    };
    games.iter().map(number).collect()
}

impl Variable {
    /// Games must be spelled in Unicode, and have their ranks, as the keys of groups do.
    pub(crate) fn new<'a>(
        name: Label,
        heading: &Heading,
        cells: impl Iterator<Item = &'a Cell> + Clone,
    ) -> Self {
        let values = cells.clone().unique().sorted_unstable().cloned().collect_vec();
        let places: FxHashMap<&Cell, usize> = values.iter().zip(0..).collect();
        let rows = cells.map(|cell| places[cell]).collect();
        Self { name, heading: heading.clone(), values: as_numbers(&values).unwrap_or(values), rows }
    }

    /// The places of the values that are finite numbers. Only minus infinity sorts before them.
    pub(super) fn numbers(&self) -> std::ops::Range<usize> {
        let mut places = self.values.iter().positions(|value| finite(value).is_some());
        let Some(first) = places.next() else { return 0..0 };
        first..places.next_back().unwrap_or(first) + 1
    }

    /// Refuses to name more than so many of its values, one by one.
    pub(super) fn check_names(&self, found: usize, limit: usize) -> Result<(), FigureError> {
        if found <= limit {
            return Ok(());
        }
        Err(FigureError::Names { name: self.heading.name.clone(), found, limit })
    }

    /// One of its values, for SVG and for TikZ alike.
    pub(super) fn label(&self, value: &Cell) -> Label {
        match value {
            Cell::Text(outcome) if self.heading.has_outcomes => Label::outcome(outcome),
            Cell::Game(_, name) => {
                let store = Store::new();
                let mut kernel = Kernel::new(&store);
                let game = game_of(&mut kernel, value);
                let label = game.and_then(|game| Label::game(&mut kernel, game).ok());
                label.unwrap_or_else(|| Label::text(name))
            }
            _ => Label::cell(value),
        }
    }
}
