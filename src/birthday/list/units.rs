//! Cutting a day into work units of about equal rows. The cuts depend on the job alone.
//!
//! A *head* is a side for every player but the last. A unit is a stretch of heads, each with all
//! the last sides that it admits. The cuts are part of the format: changing them changes digests.

use std::ops::Range;

use itertools::Itertools;

use super::footprint::Variety;
use super::size::MAX_ROWS;
use super::stretches::for_each_stretch;
use super::weights::{weigh_by_admission, weigh_kept};
use crate::birthday::job::Job;
use crate::birthday::sieve::{Cursor, Model, SideKey};
use crate::games::facts::{Side, Sides};
use crate::games::humanize::grouped;
use crate::language::Expression;
use crate::runtime::work::RowCount;
use crate::runtime::{Engine, Reservation, Result, refuse};

/// Passing over this many heads that have no rows takes about as long as writing one row.
const HEADS_PER_ROW: u64 = 4;

/// Which rows a unit holds.
pub(super) enum Span {
    /// The rows born before the last day.
    Earlier,
    /// A stretch of a list of games.
    Listed(Range<usize>),
    Heads(Heads),
}

pub(super) struct Heads {
    pub first: Sides,
    pub count: u64,
    /// One head with too many rows is sliced up: this is slice `.0` of `.1`.
    pub slice: (usize, usize),
}

impl Heads {
    /// Which of a head's rows are this unit's.
    pub(super) fn slice_of(&self, rows: usize) -> Range<usize> {
        rows * self.slice.0 / self.slice.1..rows * (self.slice.0 + 1) / self.slice.1
    }
}

pub(super) struct Unit {
    pub span: Span,
    /// The rows that it is expected to have.
    pub rows: u64,
    /// Those of them that are worked out, rather than copied from an earlier head with the same keys.
    pub fresh: u64,
    /// How many more rows than expected it may have.
    pub doubt: u64,
}

impl Unit {
    /// A unit whose rows all cost alike.
    pub(super) fn new(span: Span, rows: u64) -> Self {
        Self { span, rows, fresh: rows, doubt: 0 }
    }
}

/// A checksum of where the units begin.
pub(super) fn checksum(units: &[Unit]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut put = |number: usize| hasher.update(&(number as u64).to_le_bytes());
    for unit in units {
        match &unit.span {
            Span::Earlier => {}
            Span::Listed(range) => put(range.start),
            Span::Heads(Heads { first, slice, .. }) => {
                put(slice.0);
                for side in first {
                    put(side.len());
                    side.iter().for_each(|&game| put(game as usize));
                }
            }
        }
    }
    hasher.finalize()
}

/// At least 32 units, so that threads share the work, unless they would be tiny or huge.
fn rows_per_unit(rows: u64) -> u64 {
    (rows / 32).clamp(1 << 14, 1 << 22)
}

/// The units of a job's last day.
pub(super) struct Units {
    pub units: Vec<Unit>,
    pub accuracy: RowCount,
    /// The last player's keys that are in some row, and how many sides have them.
    pub live: Vec<(SideKey, u64)>,
    /// For each player, how many pairs of keys their sides have, and how many facts keys.
    pub variety: Vec<Variety>,
}

/// The memory for this many units, with their summaries when the manifest is completed.
pub(super) fn reserve_units(units: u64, engine: &Engine) -> Result<Reservation> {
    engine.reserve(format!("the list of its {} work units", grouped(units)), units * 3_000)
}

/// Cuts a list of games. Each is a class of its own, so these units are kept small.
pub(super) fn cut_list(games: usize) -> impl Iterator<Item = Unit> {
    let size = rows_per_unit(games as u64).min(1 << 16) as usize;
    let ranges = (0..games).step_by(size).map(move |start| start..games.min(start + size));
    ranges.map(|range| Unit::new(Span::Listed(range.clone()), range.len() as u64))
}

pub(super) fn cut(
    job: &Job,
    keep: Option<&Expression>,
    model: &Model,
    engine: &Engine,
) -> Result<Units> {
    let quiet = engine.quiet();
    let task = quiet.task("", 0);
    let tallies: Vec<_> =
        model.players.iter().map(|sides| sides.tally(engine, &task)).try_collect()?;
    let (mut tallies, _memory): (Vec<_>, Vec<_>) = tallies.into_iter().unzip();
    let [left, _] = &model.players[..] else {
        return cut_evenly(keep.is_some(), model, tallies, engine);
    };
    let right_tally = tallies.remove(1);
    let left_tally = tallies.remove(0);
    let variety = vec![Variety::of(&left_tally), Variety::of(&right_tally)];
    let weights = match keep {
        Some(keep) => weigh_kept(job, keep, model, &left_tally, right_tally, engine)?,
        None => weigh_by_admission(model, &left_tally, right_tally, RowCount::Exact),
    };
    let total: u128 = left_tally
        .iter()
        .map(|(key, sides)| u128::from(*sides) * u128::from(weights.rows[key]))
        .sum();
    if total > MAX_ROWS.into() {
        let about = if weights.accuracy == RowCount::Exact { "" } else { "about " };
        refuse!(
            "{about}{} of its games are born on day {}, and listing ends at {}",
            grouped(total),
            job.bounds.day,
            grouped(MAX_ROWS)
        );
    }
    let target = rows_per_unit(total as u64);
    let _units_memory = reserve_units(2 * total as u64 / target, engine)?;
    let rows_of_key = left_tally.iter().map(|(key, _)| weights.rows[key]).collect_vec();
    // An estimate for one head is off by a few margins, and those for many heads largely cancel.
    let doubt_of = |rows: u64| if weights.margin > 0 { weights.margin + rows / 4 } else { 0 };
    let mut units = Vec::<Unit>::new();
    let mut room = 0;
    // For each key, how many units there were when a head last had it.
    let mut seen = vec![0; left_tally.len()];
    for_each_stretch(left, &left_tally, engine, |stretch| {
        let mut side_at = stretch.sides(left);
        for (place, &key) in stretch.keys.iter().enumerate() {
            let rows = rows_of_key[key as usize];
            let cost = (rows + weights.margin) * HEADS_PER_ROW + 1;
            let is_fresh = seen[key as usize] != units.len();
            match units.last_mut() {
                Some(Unit { span: Span::Heads(heads), rows: sum, fresh, doubt })
                    if cost <= room =>
                {
                    heads.count += 1;
                    *sum += rows;
                    *fresh += if is_fresh { rows } else { 0 };
                    *doubt += doubt_of(rows);
                    room -= cost;
                }
                _ => {
                    let first: Sides = [side_at(place)].into_iter().collect();
                    let slices = (rows + weights.margin).div_ceil(target).max(1) as usize;
                    units.extend((0..slices).map(|slice| {
                        let heads =
                            Heads { first: first.clone(), count: 1, slice: (slice, slices) };
                        let rows = heads.slice_of(rows as usize).len() as u64;
                        Unit { doubt: doubt_of(rows), ..Unit::new(Span::Heads(heads), rows) }
                    }));
                    room = (target * HEADS_PER_ROW).saturating_sub(cost);
                }
            }
            seen[key as usize] = units.len();
        }
    })?;
    Ok(Units { units, accuracy: weights.accuracy, live: weights.live, variety })
}

/// With more than two players, every head takes all the last sides, less any that make an old form.
fn cut_evenly(
    keeps: bool,
    model: &Model,
    mut tallies: Vec<Vec<(SideKey, u64)>>,
    engine: &Engine,
) -> Result<Units> {
    let variety = tallies.iter().map(|tally| Variety::of(tally)).collect_vec();
    let old_sides = |tally: &Vec<(SideKey, u64)>| {
        tally.iter().filter(|key| key.0.admission == 0).map(|key| key.1).sum::<u64>()
    };
    let mut old: u64 = tallies.iter().map(old_sides).product();
    let live = tallies.remove(tallies.len() - 1);
    let heads = &model.players[..tallies.len()];
    let _memory = engine
        .reserve("the sets of options", variety.iter().map(|variety| 96 * variety.sides).sum())?;
    let list = |sides| {
        let mut cursor = Cursor::at(sides, &[]);
        let rest = std::iter::from_fn(|| cursor.advance().then(|| Side::from_slice(cursor.side())));
        [Side::new()].into_iter().chain(rest).collect_vec()
    };
    let lists = heads.iter().map(list).collect_vec();
    let (head_count, width): (u64, u64) =
        (lists.iter().map(|list| list.len() as u64).product(), live.iter().map(|key| key.1).sum());
    let target = rows_per_unit(head_count * width);
    let step = (target / width).max(1);
    let slices = width.div_ceil(target) as usize;
    let _units_memory = reserve_units(head_count.div_ceil(step) * slices as u64, engine)?;
    let unit = |(start, slice): (u64, usize)| {
        let mut rest = start;
        let digit = |list: &Vec<Side>| {
            let side = list[(rest % list.len() as u64) as usize].clone();
            rest /= list.len() as u64;
            side
        };
        let first = lists.iter().rev().map(digit).collect_vec().into_iter().rev().collect();
        let heads = Heads { first, count: step.min(head_count - start), slice: (slice, slices) };
        let rows = heads.count * heads.slice_of(width as usize).len() as u64;
        Unit::new(Span::Heads(heads), rows)
    };
    let mut units =
        (0..head_count).step_by(step as usize).cartesian_product(0..slices).map(unit).collect_vec();
    // The old forms are in the unit of earlier rows. Taking them from the first units keeps the sum exact.
    for unit in &mut units {
        let taken = old.min(unit.rows);
        (unit.rows, unit.doubt, old) = (unit.rows - taken, taken, old - taken);
    }
    Ok(Units {
        units,
        accuracy: if keeps { RowCount::AtMost } else { RowCount::Exact },
        live,
        variety,
    })
}
