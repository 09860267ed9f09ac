//! Building a job's base, one day after another: each day's rows are the next day's options.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::listing::Listing;
use super::size;
use crate::birthday::family::{Construction, Purpose};
use crate::birthday::job::Job;
use crate::birthday::sieve::{Base, Model};
use crate::games::humanize::grouped;
use crate::runtime::work::{Method, Work};
use crate::runtime::{Engine, Error, Reservation, Result, refuse};

/// A day with more tuples of sides than this has too many games to be a base.
const MAX_BASE_CANDIDATES: f64 = 1e11;

impl Listing {
    /// The engine's budget can make it refuse a job, but never changes the units.
    pub(crate) fn new(job: &Job, method: Method, engine: &Engine) -> Result<Self> {
        let listing = engine.install(|| {
            let (base, memory) = grow(job, method, Purpose::Listing, engine)?;
            Self::over(job.clone(), base, memory, method, engine)
        });
        listing.map_err(|error| size::explain(job, Purpose::Listing, error))
    }
}

/// The games that a job's rows may have as options, for a count. On day 0 it is the game 0 itself.
pub(crate) fn base_of(job: &Job, engine: &Engine) -> Result<(Base, Reservation)> {
    let base = engine.install(|| grow(job, Method::Sieve, Purpose::Counting, engine));
    base.map_err(|error| size::explain(job, Purpose::Counting, error))
}

/// The model of a job's last day, for a count, or `None` if its family lists its games instead.
pub(crate) fn model_of(job: &Job, base: &Base, engine: &Engine) -> Result<Option<Model>> {
    let model = match job.family.construction() {
        Construction::BySides(model) => model(&job.bounds, base, engine).map(Some),
        Construction::Listed { .. } => Ok(None),
    };
    model.map_err(|error| size::explain(job, Purpose::Counting, error))
}

/// Refuses an earlier day that has far too many tuples of sides, before any time is spent on it.
fn check_candidates(earlier: &Job, base: &Base) -> Result<()> {
    let sides = |player| if earlier.bounds.limit(player) > 0 { base.len() as f64 } else { 1.0 };
    let choosing = if earlier.representation().is_impartial() { 1 } else { earlier.players() };
    let fewest: f64 = (0..choosing).map(sides).product();
    let is_by_sides = matches!(earlier.family.construction(), Construction::BySides(_));
    if is_by_sides && fewest > MAX_BASE_CANDIDATES {
        let options = format!("its options come from the games born by day {}", earlier.day());
        refuse!("{options}, which are built on {} and are too many to hold", grouped(base.len()));
    }
    Ok(())
}

/// All the rows of a listing as a base, and the memory that it holds.
fn next_base(listing: Listing, engine: &Engine) -> Result<(Base, Reservation)> {
    let job = listing.job.clone();
    let reserve = |games: u64| size::reserve_base(&job, &games.max(1).into(), engine);
    // A condition may leave far fewer rows than the listing expects. With one, the memory is
    // reserved only when the rows have been made.
    let is_known = job.every_follower.is_none();
    let mut memory = reserve(if is_known { listing.rows() } else { 0 })?;
    // Unit 0 holds the earlier rows.
    let units = 1..listing.unit_count();
    let most = if listing.units_are_parallel() { 1 } else { units.len() };
    let each = listing.most_memory(units.clone());
    let made = AtomicU64::new(0);
    let new_rows = engine.workers("making an earlier day", each, most)?.map(units, |unit| {
        let rows = listing.rows_of(unit, engine)?;
        if !is_known {
            // This stops a day that will not fit, before the rest of it is made.
            drop(reserve(made.fetch_add(rows.summary.rows, Relaxed) + rows.summary.rows)?);
        }
        Ok(rows)
    })?;
    let mut base = listing.into_base();
    if !is_known {
        memory = reserve(made.into_inner() + base.len() as u64)?;
    }
    for rows in new_rows {
        let shard = rows.into_shard()?;
        shard.for_each(0..shard.len(), |_, sides, facts| {
            base.push(&sides, facts);
            Ok(())
        })?;
    }
    Ok((base, memory))
}

/// A job's base, and the memory that it holds.
fn grow(
    job: &Job,
    method: Method,
    purpose: Purpose,
    engine: &Engine,
) -> Result<(Base, Reservation)> {
    size::check_formulas(job, purpose, engine)?;
    let mut base = Base::origin(job.representation())?;
    let mut memory = engine.empty_reservation();
    for day in 1..job.day() {
        let earlier = job.options_by(day);
        check_candidates(&earlier, &base)?;
        let needed = format!("it needs {earlier} as options, and there");
        let in_context = |error| match error {
            Error::Input(reason) => Error::Input(format!("{needed} {reason}")),
            other => other,
        };
        let listing = Listing::over(earlier, base, memory, method, engine).map_err(in_context)?;
        (base, memory) = next_base(listing, engine)?;
    }
    Ok((base, memory))
}
