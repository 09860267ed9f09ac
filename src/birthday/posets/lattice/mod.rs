//! All the games born by a day, as a distributive lattice: samples, estimates and bounds.
//!
//! The games of a day are the down-sets of a poset made from two copies of the *base*, the games
//! born by the day before. So everything here needs only the order and the negation of the base,
//! and never builds a game. `docs/results/day4-sampling.md` has the methods, the proofs and the measurements.
//!
//! | to do this | start at | which rests on |
//! |---|---|---|
//! | hold an order | `poset` | `bit_set` |
//! | draw random games | `sample` | `doubling`, `walkers`, `mixing` |
//! | estimate their number | `estimate` | `doubling`, `walkers`, `profile` |
//! | bound it from above | `bound` | `pieces`, `schedule`, `chains`, `frontier` |

mod bit_set;
mod bound;
mod chains;
mod doubling;
mod estimate;
#[cfg(test)]
pub(crate) mod fixtures;
mod frontier;
mod mixing;
mod pieces;
mod poset;
mod profile;
mod sample;
mod schedule;
mod statistics;
mod walkers;

pub(crate) use bit_set::BitSet;
pub(crate) use bound::upper_bound;
pub(crate) use estimate::estimate;
pub(crate) use mixing::mixing;
pub(crate) use poset::Poset;
pub(crate) use sample::{BATCH, Draw, Sampler};

/// Why a sample, an estimate or a bound could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LatticeError {
    #[error("the relation is not a partial order: it breaks down at element {element}")]
    NotAPartialOrder { element: usize },
    #[error("the base is not a lattice, so it is not the set of all games born by some day")]
    NotALattice,
    #[error("negation must reverse the order and undo itself, but fails to at element {element}")]
    NotANegation { element: usize },
    #[error("expected a positive, finite number of seconds, found {found}")]
    BadTimeLimit { found: f64 },
    #[error("the bound needs at least {needed} bytes of memory, but was allowed {allowed}")]
    TooLittleMemory { needed: u64, allowed: u64 },
}
