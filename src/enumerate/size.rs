//! Telling at once that a job is too large, and what to try instead.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use super::sides::SideSet;
use crate::error::{Error, Result, refuse};
use crate::job::{Family, Job};
use crate::progress::grouped;

/// The most sides of one player that can be walked through: under a minute's work to count.
const MAX_SIDES: u64 = 1 << 33;
/// Listing ends here, at about 100 TB.
pub(super) const MAX_ROWS: u64 = 10_000_000_000_000;
/// Exact counts may have this many bits, which is over 300,000 digits.
const MAX_BITS: u64 = 1 << 20;

/// Bytes for a number in the base, and in a shard being made. Its walls have a corner for each bit.
pub(super) const HOLDING_A_NUMBER: u64 = 1600;
pub(super) const MAKING_A_NUMBER: u64 = 400;

/// How many sets of at most `limit` there are among `games`, unless that has too many digits.
pub(crate) fn subsets(games: &BigUint, limit: usize) -> Option<BigUint> {
    if *games <= limit.into() {
        return games
            .to_u64()
            .filter(|&games| games <= MAX_BITS)
            .map(|games| BigUint::one() << games);
    }
    (games.bits().saturating_mul(limit as u64) <= MAX_BITS).then(|| {
        let (mut choices, mut total) = (BigUint::one(), BigUint::one());
        for size in 0..limit {
            choices = choices * (games - size) / (size + 1);
            total += &choices;
        }
        total
    })
}

pub(super) fn check_sides(sets: &[SideSet; 2]) -> Result<()> {
    let widest = if sets[0].limit < sets[1].limit { &sets[1] } else { &sets[0] };
    if widest.count(MAX_SIDES).is_none() {
        let (sides, games) = (grouped(MAX_SIDES), grouped(widest.games));
        refuse!(
            "one player alone has more than {sides} sets of options among the {games} earlier games"
        );
    }
    Ok(())
}

/// The games in the base, which each take some hundreds of bytes.
pub(super) fn check_base(job: &Job, games: &BigUint, day: u32, memory: u64) -> Result<()> {
    let each = if job.family == Family::Numbers { HOLDING_A_NUMBER + MAKING_A_NUMBER } else { 800 };
    if *games > (memory.max(1 << 26) / each).min(u32::MAX.into()).into() {
        refuse!(
            "its options come from the {} games born by day {day}, which is more than --memory holds",
            describe(games)
        );
    }
    Ok(())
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

/// Checks the sizes that a formula gives. With `listing`, the rows must be few enough to list.
pub(super) fn check_formulas(job: &Job, listing: bool, memory: u64) -> Result<()> {
    let mut sizes = vec![BigUint::one()];
    for day in 1..=job.day {
        let limits = if day == job.day { job.clone() } else { job.options_by(day) };
        let earlier = &sizes[sizes.len() - 1];
        let size = match job.family {
            Family::Forms => {
                (0..job.players).map(|player| subsets(earlier, limits.limit(player))).product()
            }
            _ if limits.has_every_number() => Some(earlier * 2_u8 + 1_u8),
            _ => return Ok(()),
        };
        match size.filter(|size: &BigUint| size.bits() <= MAX_BITS) {
            Some(size) => sizes.push(size),
            None => refuse!("more than 2^{MAX_BITS} forms are born by day {day}"),
        }
    }
    match &sizes[..] {
        [.., rows] if listing && *rows > MAX_ROWS.into() => {
            refuse!("it has {} rows, and listing ends at {}", describe(rows), grouped(MAX_ROWS))
        }
        [.., base, _] => check_base(job, base, job.day - 1, memory),
        _ => Ok(()),
    }
}

/// Completes the refusal of a job, whose reason a check has given.
pub(super) fn explain(job: &Job, listing: bool, error: Error) -> Error {
    let Error::Input(reason) = error else { return error };
    let is_narrow = job.widest_limit() <= 1;
    let advice = match job.family {
        Family::Numbers => "try an earlier day",
        Family::Forms if !listing => {
            "count by birthday, loser_set, value or number_game alone, which come from formulas"
        }
        Family::Forms if job.hereditary && is_narrow => {
            "try an earlier day; `gamecensus count` goes much further"
        }
        Family::Forms => {
            "try max_options = 1 with hereditary = true, or an earlier day; `gamecensus count` goes much further"
        }
        Family::All if job.day == 4 => {
            "try max_options = [2, 1], which has 17,593,913 rows; `gamecensus count` reaches [4, 4], and `gamecensus sample` all of day 4"
        }
        Family::Dicotic | Family::Reduced if job.day == 5 && !is_narrow => {
            "try max_options = [1, 1], or day = 4"
        }
        _ if job.hereditary && is_narrow => "try an earlier day",
        _ => {
            "try max_options = [1, 1] with hereditary = true, which reaches day 6, or an earlier day"
        }
    };
    let budget = if reason.contains("--memory") { "raise --memory, or " } else { "" };
    Error::Input(format!(
        "this job is too large and cannot finish: {reason}\njob: {job}\nhelp: {budget}{advice}"
    ))
}
