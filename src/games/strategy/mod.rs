//! Winning strategies and their category, after A. Joyal, *Remarks on the Theory of Two-Player
//! Games*.
//!
//! Strategies belong to forms and not to values. A *sum* here is a slice of two-player [`Form`]s,
//! and a [`Move`] names its component, so `1 + 1` offers Left two moves. An [`Arrow`] from `G` to
//! `H` is a winning strategy for Left in `H - G` when Right starts. There is one exactly when
//! `G <= H`.
//!
//! ```
//! use gamecensus::{Store, strategy::Category};
//! let store = Store::new();
//! let mut category = Category::new(&store);
//! let (zero, stars) = (category.parse("0")?, category.parse("* + *")?);
//! assert_eq!(category.count_arrows(&stars, &stars)?.to_string(), "81");
//!
//! // The two are equal, but they are not isomorphic.
//! let there = category.arrow(&stars, &zero)?.unwrap();
//! let back = category.arrow(&zero, &stars)?.unwrap();
//! let round_trip = category.compose(&there, &back)?;
//! assert!(category.check(round_trip.strategy())?);
//! assert_ne!(round_trip, category.identity(&stars)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrow;
mod category;
mod check;
mod combine;
mod count;
mod node;
mod search;
mod sum;

pub use arrow::Arrow;
pub use category::Category;
pub(crate) use check::{Flaw, LosingLine};
pub(crate) use count::{Counter, roughly};
pub use node::Strategy;
pub(crate) use node::{Exchange, Node};
pub use sum::Move;
pub(crate) use sum::{after, moves};

use super::Limit;
#[cfg(doc)]
use super::multiplayer::Form;

/// Why a count or a strategy cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The answer, or the search for it, is too large. The message gives the size and the limit.
    #[error("{0}")]
    TooLarge(String),
    /// The operands do not fit together.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// The computation passed some other limit.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// How the operands of an operation on strategies fail to fit together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Mismatch {
    #[error("the second arrow must start where the first one ends")]
    Composition,
    #[error("the sum has fewer components than are to cross over")]
    TooFewComponents,
    #[error("a permutation must name each component exactly once")]
    Permutation,
    #[error("strategies add only if they have one winner, who starts in at most one of them")]
    Addition,
    #[error("a residual needs strategies for Left, moving second")]
    ResidualPlayers,
    #[error("a residual needs a strategy in A and one in B - A")]
    ResidualSums,
    #[error("a strategy belongs to the category that made it")]
    OtherCategory,
}
