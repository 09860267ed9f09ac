//! Exact counts of games that are too many to list.
//!
//! A count never makes a row. It adds up whole classes of games, so it can answer only what the
//! class of a game and a summary of each side decide. [`day`] counts all the games of a day.

mod by_keys;
mod day;
mod earlier;
mod refine;
mod route;
mod tally;

pub(crate) use day::{CountSubject, DayCount, KeptCount, WholeDay, is_whole_day};
pub(crate) use earlier::EarlierGames;
pub(crate) use route::count;
pub(crate) use tally::{Counts, Question};
