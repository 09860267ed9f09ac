//! Games for two to six players, after C. Cunningham and I. Kriz, *A Generalization of Conway
//! Number Games to Multiple Players*.
//!
//! These games have no canonical form, so a [`Form`] is a game tree exactly as it is. Players
//! are numbered from 0 in the library, and print from 1 as in the paper.

mod construct;
mod form;
mod impartial;
mod losers;
mod number;
mod verdict;

pub use form::{Form, Forms};
pub(crate) use impartial::Reachable;
pub use impartial::Winners;
pub(crate) use losers::{Block, orders};
pub use losers::{Losers, PlayerSet};
pub use number::Vector;
pub(crate) use number::{Failure, decide};
pub(crate) use verdict::Summary;
pub use verdict::Verdict;

use super::{Limit, Rational};

/// The most players that a game may have.
pub const MAX_PLAYERS: usize = 6;

/// Why a form or a value cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The number of players is out of range.
    #[error("a game has 2 to 6 players, not {0}")]
    Players(usize),
    /// A list should have had one entry for each player.
    #[error("expected one entry for each of the {expected} players, but found {found}")]
    Entries {
        /// The number of players.
        expected: usize,
        /// The length of the list.
        found: usize,
    },
    /// A player's index is out of range.
    #[error("there is no player {}", .0.saturating_add(1))]
    NoSuchPlayer(usize),
    /// A permutation repeats or omits a player.
    #[error("a permutation must name each player exactly once")]
    Permutation,
    /// The coordinates of a value do not sum to zero.
    #[error("the coordinates of a value sum to 0, but these sum to {0}")]
    Sum(Rational),
    /// Two coordinates differ by a number that is not dyadic.
    #[error("no finite game has this value: two coordinates differ by {0}, which is not dyadic")]
    Unreachable(Rational),
    /// The computation passed a limit.
    #[error(transparent)]
    Limit(#[from] Limit),
}
