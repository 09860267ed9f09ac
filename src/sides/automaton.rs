//! The keys of sides, as the states of an automaton that reads a side one member at a time.
//!
//! A key is a summary of a side that can be joined with another, so the key of a side is the join of
//! the keys of its members. Keys are numbered in an order that does not depend on the threads, and
//! number 0 is that of the empty side.

use std::hash::Hash;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::Limit;
use crate::error::{Result, refuse};

/// Summaries are made this many at a time, on all threads, and then numbered in order.
const BATCH: usize = 1 << 14;
const MAX_TRANSITIONS: usize = 1 << 26;

pub(crate) struct Automaton {
    /// The state of each side of one member.
    singles: Vec<u32>,
    /// How many states sides of at most one member have.
    width: usize,
    /// The state after each state, for each state of one member.
    next: Vec<u32>,
}

impl Automaton {
    /// The automaton for sides of up to `limit` of `games` games, and the summary of each state.
    pub(crate) fn new<S: Eq + Hash + Send + Sync>(
        (games, limit): (usize, usize),
        empty: S,
        single: impl Fn(usize) -> Result<S, Limit> + Sync,
        join: impl Fn(&S, &S) -> Result<S, Limit> + Sync,
    ) -> Result<(Self, Vec<S>)> {
        type States<S> = IndexSet<S, FxBuildHasher>;
        fn number<S: Eq + Hash + Send + Sync>(
            states: &mut States<S>,
            codes: &mut Vec<u32>,
            until: usize,
            make: impl Fn(&States<S>, usize) -> Result<S, Limit> + Sync,
        ) -> Result<(), Limit> {
            while codes.len() < until {
                let find = |index| {
                    make(states, index).map(|state| states.get_index_of(&state).ok_or(state))
                };
                let batch = codes.len()..until.min(codes.len() + BATCH);
                let found: Vec<Result<usize, S>> =
                    batch.into_par_iter().map(find).collect::<Result<_, _>>()?;
                codes.extend(
                    found
                        .into_iter()
                        .map(|found| found.unwrap_or_else(|new| states.insert_full(new).0) as u32),
                );
            }
            Ok(())
        }
        let (mut states, mut singles, mut next) =
            (States::from_iter([empty]), Vec::new(), Vec::new());
        number(&mut states, &mut singles, if limit == 0 { 0 } else { games }, |_, game| {
            single(game)
        })?;
        let width = states.len();
        for _ in 1..limit.min(games) {
            let until = states.len() * width;
            if until > MAX_TRANSITIONS {
                refuse!("its sides fall into too many kinds ({} and more)", states.len());
            }
            number(&mut states, &mut next, until, |states, index| {
                join(&states[index / width], &states[index % width])
            })?;
        }
        Ok((Self { singles, width, next }, states.into_iter().collect()))
    }

    #[inline]
    pub(crate) fn step(&self, state: u32, game: usize) -> u32 {
        match state {
            0 => self.singles[game],
            _ => self.next[state as usize * self.width + self.singles[game] as usize],
        }
    }
}
