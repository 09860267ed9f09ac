//! Telling at once that a job is too large, and what to try instead.
//!
//! The checks here and in the sieves give only a reason. [`explain`] adds the job and the advice.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use crate::birthday::family::{Construction, Purpose, Size};
use crate::birthday::job::Job;
use crate::games::humanize::grouped;
use crate::runtime::{Engine, Error, Reservation, Result, refuse};

/// Listing ends here, at about 100 TB.
pub(super) const MAX_ROWS: u64 = 10_000_000_000_000;

/// Reserves the memory of a base of this many games, which are the rows of `job`.
pub(super) fn reserve_base(job: &Job, games: &BigUint, engine: &Engine) -> Result<Reservation> {
    let bytes = |games: u64| match job.family.construction() {
        // Each game has its own options, but only the first games bring many new classes.
        Construction::BySides(_) => 160 * games + 1_000 * games.min(1 << 16),
        // No two share their facts, and the walls of a number have a corner for each bit.
        Construction::Listed { .. } => 2_000 * games,
    };
    let options = format!("the {} games born by day {}", describe(games), job.day());
    match games.to_u32() {
        Some(games) => engine.reserve(format!("its options, {options},"), bytes(games.into())),
        None => refuse!("its options come from {options}, which are too many to hold"),
    }
}

fn describe(count: &BigUint) -> String {
    let power = count.bits() - 1;
    match count.count_ones() {
        1 if power > 128 => format!("2^{power}"),
        _ if power > 128 => format!("more than 2^{power}"),
        1 if power >= 40 => format!("{} (2^{power})", grouped(count)),
        _ => grouped(count),
    }
}

/// Checks the sizes that the family has a formula for.
pub(super) fn check_formulas(job: &Job, purpose: Purpose, engine: &Engine) -> Result<()> {
    if job.every_follower.is_some() {
        return Ok(());
    }
    let mut games = Some(BigUint::one());
    for day in 1..=job.day() {
        let is_last = day == job.day();
        let bounds = if is_last { job.bounds.clone() } else { job.bounds.options_by(day) };
        let options = games.take();
        let is_listed = is_last && purpose == Purpose::Listing;
        match job.family.size(&bounds, options.as_ref()) {
            Size::Exactly(rows) if is_listed && rows > MAX_ROWS.into() => {
                let rows = describe(&rows);
                refuse!("it has {rows} rows, and listing ends at {}", grouped(MAX_ROWS))
            }
            Size::Exactly(size) => games = Some(size),
            Size::OutOfReach(reason) => refuse!("{reason}"),
            Size::NoFormula => {}
        }
        // The last base whose size is known is the largest, so only that one is checked.
        if let Some(options) = options.filter(|_| is_last || games.is_none()) {
            drop(reserve_base(&job.options_by(day - 1), &options, engine)?);
        }
    }
    Ok(())
}

/// Completes the refusal of a job, whose reason a check has given.
pub(super) fn explain(job: &Job, purpose: Purpose, error: Error) -> Error {
    let over_budget = match error {
        Error::Input(_) => false,
        Error::OutOfMemory { .. } => true,
        _ => return error,
    };
    let advice = job.family.advice(&job.bounds, purpose).into();
    Error::TooLarge { job: job.to_string(), reason: error.to_string(), advice, over_budget }
}
