//! Games given by their moves, and the search that values their positions. No job is known here.
//!
//! A [`Ruleset`] has its own type of position, and is what the [`search`] is generic in. The rest of
//! the program sees only [`Rules`], which takes positions as people write them. [`grid`] and
//! [`heaps`] make both from a game's moves, so that each game in [`built_in`] is one short file.

mod any;
mod built_in;
mod calculator;
mod grid;
mod heaps;
mod notation;
mod ruleset;
mod search;
mod space;

use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

pub(crate) use any::AnyRules;
use any::{Description, PositionSolver, Regions, Rules, Shape};
pub(crate) use calculator::Calculator;
pub(crate) use notation::{Diagram, Graph, ParseError, Position, Symbol};
use ruleset::{Result, Shared};
pub use ruleset::{RulesError, Ruleset, SolveError, TryRuleset};
pub use search::Solver;
pub(crate) use space::{Board, Codes, Positions, Solved, Space, UnitSize};

/// The names of the built-in rulesets, with commas between them. One that takes arguments has an
/// example of them.
pub fn names() -> String {
    built_in::TABLE.iter().join(", ")
}

/// Takes a lock. A thread that panicked with it is reported when it is joined, not here.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
