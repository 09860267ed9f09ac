//! What cannot be listed: exact counts, estimates, bounds and samples.

mod classes;
mod count;
mod draws;
mod formulas;
pub(crate) mod lattice;
mod numbers;
mod tally;

pub(crate) use count::count;
pub(crate) use draws::{Day, Draws, interval, widest_margin};
pub(crate) use tally::Question;
