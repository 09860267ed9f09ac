//! All the games born by a day, as a distributive lattice: samples, estimates and bounds.
//!
//! Everything here needs only the order and the negation of the *base*, the games born by the
//! day before. `docs/day4.md` has the methods, the proof of the bound and the measurements.
//!
//! | entry point       | rests on                                        |
//! |-------------------|-------------------------------------------------|
//! | [`Sampler`]       | `day`, `walkers`, `mixing`                      |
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

pub(crate) use bound::upper_bound;
pub(crate) use error::LatticeError;
pub(crate) use estimate::estimate;
pub(crate) use poset::Poset;
pub(crate) use sample::{BATCH, Draw, Sampler};
