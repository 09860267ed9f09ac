//! A ruleset with the canonical forms that have been found for it, and the public face of that.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Canonical, Search, SharedMap, Sums, Table};
use crate::games::{Game, Limit, Store};
use crate::rules::{Result, Shared, SolveError, TryRuleset};

/// A thread helps only if the store has this many bytes for it, of which it takes a few hundredths.
pub(super) const STORE_FOR_A_HELPER: usize = 16 << 20;
/// As [`SolveError::Endless`] says.
const LONGEST_LINE: usize = 1_000_000;

type Values<R> = SharedMap<<R as TryRuleset>::Position, Game>;

/// The values of one ruleset's summands, and the sums of values. All are games of one store.
pub(crate) struct Known<R: TryRuleset> {
    pub rules: R,
    pub values: Values<R>,
    sums: Sums,
}

impl<R: TryRuleset> Known<R> {
    /// What a remembered summand takes.
    pub const ENTRY_BYTES: usize = Values::<R>::ENTRY_BYTES;

    pub fn new(rules: R) -> Self {
        Self { rules, values: SharedMap::new(), sums: Sums::new() }
    }

    pub fn searches(&self) -> Searches<'_, R, Values<R>> {
        Searches { rules: &self.rules, table: &self.values, sums: &self.sums }
    }

    pub fn search<'a>(&'a self, store: &'a Store) -> Search<'a, R, Canonical<'a>, Values<R>> {
        self.searches().begin(store)
    }

    /// The value of a position of rules that are not ours, and so may be slow, or never end.
    pub fn value_warily(&self, store: &Store, position: &R::Position) -> Result<Game> {
        let search = self.search(store);
        Search { longest_line: LONGEST_LINE, steps_between_polls: 0, ..search }.value(position)
    }
}

/// What the searches for the canonical forms of one ruleset share.
pub(crate) struct Searches<'a, R, T> {
    pub rules: &'a R,
    pub table: &'a T,
    pub sums: &'a Sums,
}

impl<'a, R: TryRuleset, T: Table<R::Position, Game>> Searches<'a, R, T> {
    pub(super) fn begin(&self, store: &'a Store) -> Search<'a, R, Canonical<'a>, T> {
        Search::new(store, self.rules, self.table, Canonical::new(self.sums, 3))
    }
}

impl<'a, R: Shared, T: Table<R::Position, Game> + Sync> Searches<'a, R, T> {
    /// The value of a position. If it proves long to find, up to so many threads search for it, each
    /// with its moves in another order, and mostly find there what the others have not reached.
    pub fn solve(&self, store: &'a Store, position: &R::Position, threads: usize) -> Result<Game> {
        let threads = threads.min(store.most_bytes() / STORE_FOR_A_HELPER);
        if threads > 1 {
            match self.solve_with_helpers(store, position, threads) {
                // It may fit now that their caches are gone, and all that they found is kept.
                Err(SolveError::Limit(Limit::Memory)) => {}
                result => return result,
            }
        }
        self.begin(store).value(position)
    }

    fn solve_with_helpers(
        &self,
        store: &'a Store,
        position: &R::Position,
        threads: usize,
    ) -> Result<Game> {
        // Relaxed: the flag guards no other data.
        let is_over = &AtomicBool::new(false);
        let help = &|helper: usize| {
            let move_offset = 256 * helper / threads;
            let mut search = Search { move_offset, is_over: Some(is_over), ..self.begin(store) };
            // The first thread meets any error that matters.
            drop(search.value(position));
        };
        std::thread::scope(|scope| {
            let call_for_help = || {
                for helper in 1..threads {
                    // Without a helper the search only takes longer.
                    drop(std::thread::Builder::new().spawn_scoped(scope, move || help(helper)));
                }
            };
            let result =
                Search { call_for_help: &call_for_help, ..self.begin(store) }.value(position);
            is_over.store(true, Relaxed);
            result
        })
    }
}

/// Values the positions of one ruleset, and remembers every summand that it has met.
///
/// Threads may share it. It keeps within the limits of a store made by [`Store::with_limits`],
/// and counts the heap of positions as [`heap_bytes`](crate::rules::Ruleset::heap_bytes) gives it.
/// The moves of one position are counted only once the ruleset has listed them.
pub struct Solver<'s, R: TryRuleset> {
    store: &'s Store,
    known: Known<R>,
}

impl<'s, R: TryRuleset> Solver<'s, R> {
    /// A solver that knows nothing yet, and whose values will be games of this store.
    pub fn new(store: &'s Store, ruleset: R) -> Self {
        Self { store, known: Known::new(ruleset) }
    }

    /// The ruleset that it was made with.
    pub fn ruleset(&self) -> &R {
        &self.known.rules
    }

    /// The value of a position.
    pub fn value(&self, position: &R::Position) -> Result<Game, SolveError> {
        self.known.value_warily(self.store, position)
    }
}
