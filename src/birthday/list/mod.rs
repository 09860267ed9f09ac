//! Listing the rows of a job, as [`Work`](crate::runtime::work::Work).
//!
//! [`days`] builds the base one day after another. A [`Listing`] then cuts the last day into work
//! [`units`] that depend on the job alone, and makes the rows of each: from the keys of sides in
//! [`generate`], or with the general kernel in [`direct`]. Both give the same bytes.

mod days;
mod direct;
mod footprint;
mod generate;
mod last_sides;
mod listing;
mod recompute;
mod size;
mod stretches;
mod units;
mod unstored;
mod weights;

pub(crate) use days::{base_of, model_of};
pub(crate) use listing::Listing;
pub(crate) use recompute::RowChecker;
pub(crate) use unstored::Unstored;

use super::Job;
use super::sieve::Model;
use crate::language::Expression;
use crate::runtime::Engine;

/// A job's last day, as the keys of sides describe it.
#[derive(Clone, Copy)]
struct Sieve<'a> {
    job: &'a Job,
    keep: Option<&'a Expression>,
    model: &'a Model,
    engine: &'a Engine,
}
