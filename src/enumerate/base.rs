//! The base: the games that a day's rows may have as options, in the order of rows.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::database::{RowBuilder, Rows, Side, Sides};
use crate::error::Result;
use crate::expr::{Machine, Settings, Value};
use crate::facts::Facts;
use crate::job::Job;
use crate::{Limit, Store};

/// Sides laid end to end.
#[derive(Clone, Default)]
pub(super) struct SideList {
    ends: Vec<u32>,
    members: Vec<u32>,
}

impl SideList {
    pub(super) fn push(&mut self, side: &[u32]) {
        self.members.extend_from_slice(side);
        self.ends.push(self.members.len() as u32);
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.members[start as usize..self.ends[index] as usize]
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }
}

/// Each game's options are games before it, and games are in order of birthday.
pub(crate) struct Base {
    options: Vec<SideList>,
    classes: IndexSet<Facts, FxBuildHasher>,
    class_of: Vec<u32>,
}

impl Base {
    /// Just the game 0.
    pub(super) fn origin(job: &Job) -> Result<Self> {
        let store = Store::new();
        let mut machine = Machine::new(&store, &job.context(), Settings::default());
        let sides = vec![Side::new(); job.players];
        let zero =
            crate::database::assemble(&mut machine, job.lists_forms(), &sides, |_| &Value::None)?;
        let mut base = Self {
            options: vec![SideList::default(); job.players],
            classes: IndexSet::default(),
            class_of: Vec::new(),
        };
        base.push(&sides, &machine.facts(&zero)?);
        Ok(base)
    }

    fn push(&mut self, sides: &[Side], facts: &Facts) {
        self.options.iter_mut().zip(sides).for_each(|(options, side)| options.push(side));
        let class = self
            .classes
            .get_index_of(facts)
            .unwrap_or_else(|| self.classes.insert_full(facts.clone()).0);
        self.class_of.push(class as u32);
    }

    pub(super) fn extend(&mut self, rows: Rows) -> Result<()> {
        let shard = rows.into_shard()?;
        shard.for_each(0..shard.len(), |_, sides, facts| {
            self.push(&sides, facts);
            Ok(())
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.class_of.len()
    }

    pub(super) fn players(&self) -> usize {
        self.options.len()
    }

    #[inline]
    pub(super) fn options(&self, game: usize, player: usize) -> &[u32] {
        self.options[player].get(game)
    }

    pub(super) fn sides(&self, game: usize) -> Sides {
        self.options.iter().map(|options| Side::from_slice(options.get(game))).collect()
    }

    pub(crate) fn facts(&self, game: usize) -> &Facts {
        &self.classes[self.class_of[game] as usize]
    }

    /// How many of the games are born before a day.
    pub(super) fn born_before(&self, day: u32) -> usize {
        self.class_of.partition_point(|&class| self.classes[class as usize].birthday < day)
    }

    /// The games that are within a job's limit on options.
    pub(crate) fn within(&self, job: &Job) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&game| {
            (0..self.players()).all(|player| self.options(game, player).len() <= job.limit(player))
        })
    }

    pub(crate) fn rows(&self, games: impl Iterator<Item = usize>) -> Rows {
        let mut rows = RowBuilder::new(self.players());
        games.for_each(|game| rows.push(&self.sides(game), self.facts(game)));
        rows.finish()
    }

    /// Every game, in a machine's store.
    pub(crate) fn import(
        &self,
        machine: &mut Machine<'_>,
        forms: bool,
    ) -> Result<Vec<Value>, Limit> {
        let mut games = Vec::with_capacity(self.len());
        for game in 0..self.len() {
            let game = crate::database::assemble(machine, forms, &self.sides(game), |option| {
                &games[option as usize]
            })?;
            games.push(game);
        }
        Ok(games)
    }
}
