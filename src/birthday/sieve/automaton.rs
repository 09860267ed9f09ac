//! The keys of sides, as the states of an automaton that reads a side one member at a time.
//!
//! A key is a summary of a side that can be joined with another, so the key of a side is the join of
//! the keys of its members. Keys are numbered in an order that does not depend on the threads, and
//! number 0 is that of the empty side.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Either;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::games::Limit;
use crate::runtime::{Engine, Reservation, Result, refuse};

/// Summaries are made this many at a time, on all threads, and then numbered in order.
const BATCH: usize = 1 << 12;
const MAX_TRANSITIONS: usize = 1 << 26;

pub(crate) struct Automaton {
    /// The state of each side of one member.
    singles: Vec<u32>,
    /// How many states sides of at most one member have.
    width: usize,
    /// The state after each state, for each state of one member.
    next: Vec<u32>,
    /// For these tables, and for the meanings of the states, which live as long.
    _memory: Reservation,
}

/// The keys that have been met, numbered in the order that they were.
struct Numbering<'e, S> {
    states: IndexSet<S, FxBuildHasher>,
    /// An upper bound on the heap that one key owns.
    owned_bytes: usize,
    memory: Reservation,
    engine: &'e Engine,
}

impl<S: Eq + Hash + Send + Sync> Numbering<'_, S> {
    /// Lengthens `codes` to `until`, with the number of the key that `make` gives for each place.
    fn extend(
        &mut self,
        codes: &mut Vec<u32>,
        until: usize,
        make: impl Fn(&IndexSet<S, FxBuildHasher>, usize) -> Result<S, Limit> + Sync,
    ) -> Result<()> {
        while codes.len() < until {
            self.engine.check_cancelled()?;
            let batch = codes.len()..until.min(codes.len() + BATCH);
            // The set doubles as it grows, and a batch is held twice as it is gathered.
            self.reserve(2, self.states.len() + batch.len(), until)?;
            codes.reserve_exact(until - codes.len());
            let states = &self.states;
            // A key that is known gives its number. A new one is numbered afterwards, in order.
            let find = |place| {
                let key = make(states, place)?;
                Ok(states.get_index_of(&key).map_or(Either::Right(key), Either::Left))
            };
            let found: Vec<_> = batch.into_par_iter().map(find).collect::<Result<_, Limit>>()?;
            for found in found {
                codes.push(found.left_or_else(|new| self.states.insert_full(new).0) as u32);
            }
        }
        Ok(())
    }

    fn reserve(&mut self, slack: usize, keys: usize, codes: usize) -> Result<()> {
        let bytes = keys * (slack * (size_of::<S>() + 24) + self.owned_bytes) + 4 * codes;
        self.memory.resize_for("the keys of its sides", bytes as u64)
    }
}

/// Makes automata for the sides that have up to `limit` members, chosen from `games` games.
#[derive(Clone, Copy)]
pub(crate) struct AutomatonBuilder<'e> {
    pub games: usize,
    pub limit: usize,
    pub engine: &'e Engine,
}

impl AutomatonBuilder<'_> {
    /// An automaton, and the key that each of its states means. `empty` is the key of the empty
    /// side, and `single` gives that of one game. A key owns at most `owned_bytes` of the heap.
    pub(crate) fn build<S: Eq + Hash + Send + Sync>(
        self,
        empty: S,
        owned_bytes: usize,
        single: impl Fn(usize) -> Result<S, Limit> + Sync,
        join: impl Fn(&S, &S) -> Result<S, Limit> + Sync,
    ) -> Result<(Automaton, Vec<S>)> {
        let Self { games, limit, engine } = self;
        let states = IndexSet::from_iter([empty]);
        let mut numbering =
            Numbering { states, owned_bytes, memory: engine.empty_reservation(), engine };
        let mut singles = Vec::new();
        let mut next = Vec::new();
        if limit > 0 {
            numbering.extend(&mut singles, games, |_, game| single(game))?;
        }
        let width = numbering.states.len();
        for _ in 1..limit.min(games) {
            let until = numbering.states.len() * width;
            if until > MAX_TRANSITIONS {
                refuse!("its sides fall into too many kinds ({} and more)", numbering.states.len());
            }
            numbering.extend(&mut next, until, |states, place| {
                join(&states[place / width], &states[place % width])
            })?;
        }
        let mut meanings: Vec<S> = std::mem::take(&mut numbering.states).into_iter().collect();
        meanings.shrink_to_fit();
        numbering.reserve(1, meanings.len(), singles.len() + next.len())?;
        Ok((Automaton { singles, width, next, _memory: numbering.memory }, meanings))
    }

    /// The automaton that is in state 1 if any member passes a test, and otherwise in state 0.
    pub(crate) fn any_member(self, test: impl Fn(usize) -> bool + Sync) -> Result<Automaton> {
        Ok(self.build(false, 0, |game| Ok(test(game)), |a, b| Ok(*a || *b))?.0)
    }
}

impl Automaton {
    #[inline]
    pub(crate) fn step(&self, state: u32, game: usize) -> u32 {
        match state {
            0 => self.singles[game],
            _ => self.next[state as usize * self.width + self.singles[game] as usize],
        }
    }
}
