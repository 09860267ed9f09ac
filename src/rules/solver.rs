//! The public face of the search: a ruleset, a store, and what has been found so far.

use super::Ruleset;
use super::search::{Known, Search};
use crate::games::{Game, Limit, Store};

/// Why a position has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// Play could go on for ever. These are the positions of a cycle, with the first again at the
    /// end. Each is a part that a move in the one before leaves, as its representative.
    #[error("the ruleset has a cycle of moves, so play need not end: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// The search passed a limit, such as the memory of its store.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// Values the positions of one ruleset, and remembers every part that it has met.
///
/// Threads may share it. It keeps within the limits of a store made by [`Store::with_limits`],
/// though it cannot count the heap that positions themselves own.
pub struct Solver<'s, R: Ruleset> {
    store: &'s Store,
    known: Known<R>,
}

impl<'s, R: Ruleset> Solver<'s, R> {
    /// A solver that knows nothing yet, and whose values will be games of this store.
    pub fn new(store: &'s Store, ruleset: R) -> Self {
        Self { store, known: Known::new(ruleset, 0) }
    }

    /// The ruleset that it was made with.
    pub fn ruleset(&self) -> &R {
        &self.known.rules
    }

    /// The value of a position.
    pub fn value(&self, position: &R::Position) -> Result<Game, SolveError> {
        Search::new(self.store, &self.known).value(position)
    }
}
