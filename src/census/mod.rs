//! What cannot be listed: exact counts, estimates, bounds and samples.
//!
//! A count never makes a row. It adds up whole classes of games, so it can answer only what the
//! class of a game decides. Estimates and samples walk the [`lattice`] of a whole day.

mod by_keys;
mod count;
mod draws;
mod earlier;
mod intervals;
pub(crate) mod lattice;
mod tally;
mod walks;

pub(crate) use count::count;
pub(crate) use draws::Draws;
pub(crate) use earlier::EarlierGames;
pub(crate) use intervals::{interval, widest_margin};
pub(crate) use tally::Question;
