//! Building a job's base, one day after another: each day's rows are the next day's options.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::listing::Listing;
use super::size;
use crate::birthday::family::{Construction, Purpose};
use crate::birthday::job::Job;
use crate::birthday::shard::Rows;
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
    match earlier.family.construction() {
        Construction::BySides(_) if fewest > MAX_BASE_CANDIDATES => refuse!(
            "its options come from the games born by day {}, which are built on {} and are too many to hold",
            earlier.day(),
            grouped(base.len())
        ),
        Construction::BySides(_) | Construction::Listed { .. } => Ok(()),
    }
}

/// The rows that are born on a listing's last day. `check` is told how many have been made so far.
fn make_new_rows(
    listing: &Listing,
    engine: &Engine,
    check: impl Fn(u64) -> Result<()> + Sync,
) -> Result<Vec<Rows>> {
    // Unit 0 holds the earlier rows.
    let units = 1..listing.unit_count();
    let most = if listing.units_are_parallel() { 1 } else { units.len() };
    let workers =
        engine.workers("making an earlier day", listing.most_memory(units.clone()), most)?;
    let made = AtomicU64::new(0);
    workers.map(units, |unit| {
        let rows = listing.rows_of(unit, engine)?;
        check(made.fetch_add(rows.summary.rows, Relaxed) + rows.summary.rows)?;
        Ok(rows)
    })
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
        let reserve = |games: u64| size::reserve_base(job, &games.max(1).into(), day, engine);
        // A condition may leave far fewer rows than the listing expects. With one, the memory is
        // reserved only when the rows have been made.
        let is_known = job.every_follower.is_none();
        memory = reserve(if is_known { listing.rows() } else { 0 })?;
        let new_rows = make_new_rows(&listing, engine, |so_far| {
            // This stops a day that will not fit, before the rest of it is made.
            if is_known { Ok(()) } else { reserve(so_far).map(drop) }
        })?;
        base = listing.into_base();
        if !is_known {
            let made: u64 = new_rows.iter().map(|rows| rows.summary.rows).sum();
            memory = reserve(made + base.len() as u64)?;
        }
        for rows in new_rows {
            let shard = rows.into_shard()?;
            shard.for_each(0..shard.len(), |_, sides, facts| {
                base.push(&sides, facts);
                Ok(())
            })?;
        }
    }
    Ok((base, memory))
}
