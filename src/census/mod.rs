//! What cannot be listed: exact counts, estimates, bounds and samples.
//!
//! A count never makes a row. It adds up whole classes of games, so it can answer only what the
//! class of a game and a summary of each side decide. Estimates and samples walk the [`lattice`] of
//! a whole day, and [`exact`] counts all of it.

mod by_keys;
mod count;
mod draws;
mod earlier;
mod exact;
mod intervals;
pub(crate) mod lattice;
mod refine;
mod tally;
mod walks;

pub(crate) use count::count;
pub(crate) use draws::Draws;
pub(crate) use earlier::EarlierGames;
pub(crate) use exact::{CountSubject, DayCount, KeptCount, WholeDay, is_whole_day};
pub(crate) use intervals::{interval, widest_margin};
pub(crate) use tally::{Counts, Question};
