//! The exact number of down-sets of a large poset, and so of the games born by a day.
//!
//! The counter is general: it takes a poset, an order in which to eliminate its elements, and a tree
//! that divides the down-sets into cells. `docs/day4.md` has the proof.
//!
//! | module | its job |
//! |---|---|
//! | `order`, `search` | an order of elimination, and the search for a cheap one |
//! | `cell`, `division` | which down-sets to count |
//! | `step`, `program` | what each step reads, and the additions that it makes |
//! | `table`, `kernel`, `sweep` | one step, on real weights |
//! | `counter`, `forecast` | all the steps, and what they will take |

pub(crate) mod cell;
pub(crate) mod counter;
pub(crate) mod division;
mod error;
pub(crate) mod forecast;
mod kernel;
pub(crate) mod mask;
pub(crate) mod order;
mod program;
pub(crate) mod search;
mod step;
mod sweep;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use error::ExactError;
