//! Enumerating games by birthday.
//!
//! The games born on a day are tuples of *sides*: sets of options from the [`base`] of earlier
//! games. Whether a tuple is a row, and its facts, depend only on the classes of its sides, which
//! a [`model`] supplies. A [`plan`] cuts the day into work units that depend on the job alone, and
//! [`run`] publishes one shard for each.

mod automaton;
mod base;
mod direct;
mod forecast;
mod forms;
mod generate;
mod model;
mod numbers;
mod plan;
mod relations;
mod run;
mod scaffold;
mod sides;
mod sieve;
mod size;
mod units;
mod verify;

pub(crate) use base::Base;
pub(crate) use forecast::Forecast;
pub(crate) use model::{Class, Model, States};
pub(crate) use numbers::values_born_next;
pub(crate) use plan::{Method, Plan};
pub(crate) use run::{Producer, Run, Share};
pub(crate) use size::subsets;
pub(crate) use units::RowCount;
pub(crate) use verify::{Depth, verify};
