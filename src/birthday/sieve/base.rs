//! The base: the games that a day's rows may have as options.
//!
//! Games are in the order of rows, which is by birthday first. So a game's options come before it, and
//! each is named by its place in the base.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Bounds;
use crate::games::bits::{self, Matrix};
use crate::games::facts::{Facts, Representation, Side, Sides};
use crate::games::{Limit, Store};
use crate::language::{Context, Machine, Settings, Value, assemble};

/// Sides laid end to end.
#[derive(Clone, Default)]
pub(crate) struct SideList {
    pub ends: Vec<u32>,
    pub members: Vec<u32>,
}

impl SideList {
    #[inline]
    pub(crate) fn push(&mut self, side: &[u32]) {
        self.members.extend_from_slice(side);
        self.ends.push(self.members.len() as u32);
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.members[start as usize..self.ends[index] as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }
}

pub(crate) struct Base {
    pub(super) representation: Representation,
    options: Vec<SideList>,
    classes: IndexSet<Facts, FxBuildHasher>,
    class_of: Vec<u32>,
}

impl Base {
    /// Just the game 0.
    pub(crate) fn origin(representation: Representation) -> Result<Self, Limit> {
        let store = Store::new();
        let mut machine = Machine::new(&store, &Context::new(representation), Settings::default());
        let sides = vec![Side::new(); representation.players()];
        let zero = assemble(&mut machine, representation, &sides, |_| &Value::None)?;
        let options = vec![SideList::default(); sides.len()];
        let classes = IndexSet::default();
        let mut base = Self { representation, options, classes, class_of: Vec::new() };
        base.push(&sides, &machine.facts(&zero)?);
        Ok(base)
    }

    pub(crate) fn push(&mut self, sides: &[Side], facts: &Facts) {
        self.options.iter_mut().zip(sides).for_each(|(options, side)| options.push(side));
        let known = self.classes.get_index_of(facts);
        let class = known.unwrap_or_else(|| self.classes.insert_full(facts.clone()).0);
        self.class_of.push(class as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.class_of.len()
    }

    pub(crate) fn players(&self) -> usize {
        self.options.len()
    }

    #[inline]
    pub(crate) fn options(&self, game: usize, player: usize) -> &[u32] {
        self.options[player].get(game)
    }

    pub(crate) fn sides(&self, game: usize) -> Sides {
        self.options.iter().map(|options| Side::from_slice(options.get(game))).collect()
    }

    /// Each player's side in each of the first `games` two-player games.
    pub(super) fn sides_of_first(&self, games: usize) -> [SideList; 2] {
        [0, 1].map(|player| {
            let mut sides = SideList::default();
            (0..games).for_each(|game| sides.push(self.options(game, player)));
            sides
        })
    }

    /// For each of two players, a matrix with a row for each of the first `options` games. The row
    /// holds those of the first `games` games in which the player can move to that option.
    pub(super) fn parents(&self, options: usize, games: usize) -> [Matrix; 2] {
        [0, 1].map(|player| {
            let mut parents = Matrix::new(options, games);
            for game in 0..games {
                for &option in self.options(game, player) {
                    bits::put(parents.row_mut(option as usize), game);
                }
            }
            parents
        })
    }

    pub(crate) fn facts(&self, game: usize) -> &Facts {
        &self.classes[self.class_of[game] as usize]
    }

    /// How many of the games are born before a day.
    pub(crate) fn born_before(&self, day: u32) -> usize {
        self.class_of.partition_point(|&class| self.classes[class as usize].birthday < day)
    }

    /// The games that are within the limits on options.
    pub(crate) fn within(&self, bounds: &Bounds) -> impl Iterator<Item = usize> {
        let fits = |game, player| self.options(game, player).len() <= bounds.limit(player);
        (0..self.len()).filter(move |&game| (0..self.players()).all(|player| fits(game, player)))
    }

    /// Every game, in a machine's store.
    pub(crate) fn import(&self, machine: &mut Machine<'_>) -> Result<Vec<Value>, Limit> {
        let mut games = Vec::with_capacity(self.len());
        for game in 0..self.len() {
            let option = |option: u32| &games[option as usize];
            games.push(assemble(machine, self.representation, &self.sides(game), option)?);
        }
        Ok(games)
    }
}
