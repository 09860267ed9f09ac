//! Cutting a day into work units of about equal rows. The cuts depend on the job alone.
//!
//! A *head* is a side for every player but the last. A unit is a stretch of heads, each with all
//! the last sides that it admits. The cuts are part of the format: changing them changes digests.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::size::MAX_ROWS;
use super::weights::{RowCount, weigh_by_admission, weigh_kept};
use crate::engine::{Engine, Task};
use crate::error::{Result, refuse};
use crate::expr::Expression;
use crate::facts::{Side, Sides};
use crate::job::Job;
use crate::sides::{Cursor, Model, SideKey};
use crate::words::grouped;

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
}

impl Unit {
    /// A unit whose rows all cost alike.
    pub(super) fn new(span: Span, rows: u64) -> Self {
        Self { span, rows, fresh: rows }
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
    let [left, right] = &model.players[..] else { return cut_evenly(keep.is_some(), model, &task) };
    let (left_tally, right_tally) = rayon::join(|| left.tally(&task), || right.tally(&task));
    let (left_tally, right_tally) = (left_tally?, right_tally?);
    let weights = match keep {
        Some(keep) => weigh_kept(job, keep, model, &left_tally, right_tally)?,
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
    let (mut units, mut cursor, mut room) = (Vec::<Unit>::new(), Cursor::at(left, &[]), 0);
    let mut seen = FxHashSet::default();
    loop {
        let rows = weights.rows[&cursor.key()];
        let cost = (rows + weights.margin) * HEADS_PER_ROW + 1;
        match units.last_mut() {
            Some(Unit { span: Span::Heads(heads), rows: sum, fresh }) if cost <= room => {
                if rows > 0 && seen.insert(cursor.key()) {
                    *fresh += rows;
                }
                (heads.count, *sum, room) = (heads.count + 1, *sum + rows, room - cost);
            }
            _ => {
                engine.check_cancelled()?;
                let slices = (rows + weights.margin).div_ceil(target).max(1) as usize;
                units.extend((0..slices).map(|slice| {
                    let heads = Heads {
                        first: [Side::from_slice(cursor.side())].into_iter().collect(),
                        count: 1,
                        slice: (slice, slices),
                    };
                    let rows = heads.slice_of(rows as usize).len() as u64;
                    Unit::new(Span::Heads(heads), rows)
                }));
                seen = FxHashSet::from_iter([cursor.key()]);
                room = (target * HEADS_PER_ROW).saturating_sub(cost);
            }
        }
        if !cursor.advance() {
            return Ok(Units { units, accuracy: weights.accuracy, live: weights.live });
        }
    }
}

/// With more than two players, every head takes all the last sides, less any that make an old form.
fn cut_evenly(keeps: bool, model: &Model, task: &Task<'_>) -> Result<Units> {
    let (last, heads) =
        (&model.players[model.players.len() - 1], &model.players[..model.players.len() - 1]);
    let list = |sides| {
        let mut cursor = Cursor::at(sides, &[]);
        let rest = std::iter::from_fn(|| cursor.advance().then(|| Side::from_slice(cursor.side())));
        [Side::new()].into_iter().chain(rest).collect_vec()
    };
    let (lists, live) = (heads.iter().map(list).collect_vec(), last.tally(task)?);
    let (head_count, width): (u64, u64) =
        (lists.iter().map(|list| list.len() as u64).product(), live.iter().map(|key| key.1).sum());
    let target = rows_per_unit(head_count * width);
    let (step, slices) = ((target / width).max(1), width.div_ceil(target) as usize);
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
    let old_sides = |tally: &[(SideKey, u64)]| {
        tally.iter().filter(|key| key.0.admission == 0).map(|key| key.1).sum::<u64>()
    };
    let mut old =
        heads.iter().map(|sides| Ok(old_sides(&sides.tally(task)?))).product::<Result<u64>>()?
            * old_sides(&live);
    for unit in &mut units {
        let taken = old.min(unit.rows);
        (unit.rows, old) = (unit.rows - taken, old - taken);
    }
    Ok(Units { units, accuracy: if keeps { RowCount::AtMost } else { RowCount::Exact }, live })
}
