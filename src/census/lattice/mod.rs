//! All the games born by a day, as a distributive lattice: samples, estimates and bounds.
//!
//! Everything here needs only the order and the negation of the *base*, the games born by the
//! day before. `docs/day4.md` has the methods, the proof of the bound and the measurements.
//!
//! | entry point       | rests on                                        |
//! |-------------------|-------------------------------------------------|
//! | [`sample()`]      | `day`, `walkers`, `mixing`                      |
//! | [`estimate()`]    | `day`, `walkers`, `profile`                     |
//! | [`upper_bound()`] | `pieces`, `cut`, `order`, `chains`, `frontier`  |

mod bit_set;
mod bound;
mod chains;
mod cut;
mod day;
mod error;
mod estimate;
#[cfg(test)]
mod fixtures;
mod frontier;
mod mixing;
mod order;
mod pieces;
mod poset;
mod profile;
mod sample;
mod statistics;
mod walkers;

pub use bound::{Bound, upper_bound};
pub use day::Options;
pub use error::LatticeError;
pub use estimate::{Estimate, estimate};
pub use mixing::Mixing;
pub use poset::Poset;
pub use sample::{Sample, sample};
