//! All the games born by a day, as a distributive lattice: samples, estimates and bounds.
//!
//! Everything here needs only the order and the negation of the *base*, the games born by the
//! day before. `docs/day4.md` has the methods, the proof of the bound and the measurements.

mod bit_set;
mod day;
mod error;
mod estimate;
#[cfg(test)]
mod fixtures;
mod mixing;
mod poset;
mod profile;
mod sample;
mod statistics;
mod walkers;

pub use day::Options;
pub use error::LatticeError;
pub use estimate::{Estimate, estimate};
pub use mixing::Mixing;
pub use poset::Poset;
pub use sample::{Sample, sample};
