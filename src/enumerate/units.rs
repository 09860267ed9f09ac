//! Cutting a day into work units of about equal rows. The cuts depend on the job alone.
//!
//! A *head* is a side for every player but the last. A unit is a stretch of heads, each with all
//! the last sides that it admits. The cuts are part of the format: changing them changes digests.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Class, Cursor, Model};
use super::size::MAX_ROWS;
use crate::Store;
use crate::database::{Side, Sides};
use crate::error::{Result, refuse};
use crate::expr::{Evaluator, Expression, Machine, Settings};
use crate::job::Job;
use crate::progress::grouped;

/// Past this many pairs of classes, a head's rows are estimated from a sample of last sides.
const MAX_PAIRS: usize = 1 << 29;
const MAX_TONE_PAIRS: usize = 1 << 21;
const SAMPLE: u64 = 512;
/// Passing over this many heads that have no rows takes about as long as writing one row.
const HEADS_PER_ROW: u64 = 4;

/// What is known of a number of rows before they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowCount {
    Exact,
    /// The job's `keep` may drop some.
    AtMost,
    Estimate,
}

pub(super) enum Work {
    /// The rows born before the last day.
    Earlier,
    /// Part of a list of numbers.
    Listed(Range<usize>),
    Heads(Heads),
}

pub(super) struct Heads {
    pub first: Sides,
    pub count: u64,
    /// One head with too many rows is shared out: this is share `.0` of `.1`.
    pub share: (usize, usize),
}

impl Heads {
    /// Which of a head's rows are this unit's.
    pub(super) fn part_of(&self, rows: usize) -> Range<usize> {
        rows * self.share.0 / self.share.1..rows * (self.share.0 + 1) / self.share.1
    }
}

pub(super) struct Unit {
    pub work: Work,
    /// The rows that it is expected to have.
    pub rows: u64,
    /// Those of them that are worked out, rather than copied from an earlier head of the same class.
    pub fresh: u64,
}

impl Unit {
    /// A unit whose rows all cost alike.
    pub(super) fn new(work: Work, rows: u64) -> Self {
        Self { work, rows, fresh: rows }
    }
}

/// A checksum of where the units begin.
pub(super) fn checksum(units: &[Unit]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut put = |number: usize| hasher.update(&(number as u64).to_le_bytes());
    for unit in units {
        match &unit.work {
            Work::Earlier => {}
            Work::Listed(range) => put(range.start),
            Work::Heads(Heads { first, share, .. }) => {
                put(share.0);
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
pub(super) fn rows_per_unit(rows: u64) -> u64 {
    (rows / 32).clamp(1 << 14, 1 << 22)
}

pub(super) struct Cut {
    pub units: Vec<Unit>,
    pub accuracy: RowCount,
    /// The last player's classes that are in some row, and how many sides have them.
    pub live: Vec<(Class, u64)>,
}

/// How many rows each Left class heads.
struct Weights {
    rows: FxHashMap<Class, u64>,
    /// Added to each, where they are estimates, so that no unit can be far too large.
    margin: u64,
    accuracy: RowCount,
    live: Vec<(Class, u64)>,
}

fn by_gate(tally: &[(Class, u64)]) -> Vec<(u32, u64)> {
    tally
        .chunk_by(|a, b| a.0.gate == b.0.gate)
        .map(|run| (run[0].0.gate, run.iter().map(|class| class.1).sum()))
        .collect()
}

fn weigh_by_gates(
    model: &Model,
    left: &[(Class, u64)],
    right: Vec<(Class, u64)>,
    accuracy: RowCount,
) -> Weights {
    let (left_gates, mut right_gates) = (by_gate(left), by_gate(&right));
    let sampled = left_gates.len() * right_gates.len() > MAX_PAIRS;
    let margin =
        if sampled { right.iter().map(|class| class.1).sum::<u64>().div_ceil(SAMPLE) } else { 0 };
    if sampled {
        // Every `margin`-th side stands for itself and those around it.
        let mut passed = margin / 2;
        right_gates.retain_mut(|(_, sides)| {
            let before = passed / margin;
            passed += *sides;
            *sides = (passed / margin - before) * margin;
            *sides > 0
        });
    }
    let panel = model.panel(right_gates.iter().map(|gate| gate.0));
    let rows = |&(gate, _): &(u32, u64)| {
        let mut rows = 0;
        model.for_each_admitted(&[gate], &panel, |place| rows += right_gates[place].1);
        (gate, rows)
    };
    let rows: FxHashMap<u32, u64> = left_gates.par_iter().map(rows).collect();
    Weights {
        rows: left.iter().map(|&(class, _)| (class, rows[&class.gate])).collect(),
        margin,
        accuracy: if sampled { RowCount::Estimate } else { accuracy },
        live: right,
    }
}

/// Weighs with the job's `keep`, so that classes which it drops cost nothing later.
fn weigh_kept(
    job: &Job,
    keep: &Expression,
    model: &Model,
    left: &[(Class, u64)],
    right: Vec<(Class, u64)>,
) -> Result<Weights> {
    let tones = |tally: &[(Class, u64)]| {
        tally.iter().map(|class| class.0.tone as usize + 1).max().unwrap_or(0)
    };
    let (left_tones, right_tones) = (tones(left), tones(&right));
    if left_tones * right_tones > MAX_TONE_PAIRS || left.len() * right.len() > 8 * MAX_PAIRS {
        return Ok(weigh_by_gates(model, left, right, RowCount::AtMost));
    }
    let decide_row = |left: usize| -> Result<Vec<Option<bool>>> {
        let store = Store::new();
        let (mut machine, mut keep) =
            (Machine::new(&store, &job.context(), Settings::default()), Evaluator::new(keep));
        (0..right_tones)
            .map(|right| {
                Ok(keep.decides(&mut machine, &mut &model.facts(&[left as u32, right as u32])?))
            })
            .collect()
    };
    let decisions: Vec<Vec<Option<bool>>> =
        (0..left_tones).into_par_iter().map(decide_row).collect::<Result<_>>()?;
    let gates = right.chunk_by(|a, b| a.0.gate == b.0.gate).collect_vec();
    let panel = model.panel(gates.iter().map(|run| run[0].0.gate));
    let weigh_gate = |classes: &[(Class, u64)]| {
        let mut admitted: Vec<&(Class, u64)> = Vec::new();
        model
            .for_each_admitted(&[classes[0].0.gate], &panel, |place| admitted.extend(gates[place]));
        let (mut live, mut undecided, mut rows) = (FxHashSet::default(), false, Vec::new());
        for &(class, _) in classes {
            let decision = |other: Class| decisions[class.tone as usize][other.tone as usize];
            let kept =
                admitted.iter().filter(|other| decision(other.0) != Some(false)).inspect(|other| {
                    undecided |= decision(other.0).is_none();
                    live.insert(other.0);
                });
            rows.push((class, kept.map(|other| other.1).sum::<u64>()));
        }
        (rows, live, undecided)
    };
    let merge = |mut a: (Vec<_>, FxHashSet<_>, bool), b: (Vec<_>, FxHashSet<_>, bool)| {
        a.0.extend(b.0);
        a.1.extend(b.1);
        (a.0, a.1, a.2 || b.2)
    };
    let (rows, live, undecided) = left
        .par_chunk_by(|a, b| a.0.gate == b.0.gate)
        .map(weigh_gate)
        .reduce(Default::default, merge);
    Ok(Weights {
        rows: rows.into_iter().collect(),
        margin: 0,
        accuracy: if undecided { RowCount::AtMost } else { RowCount::Exact },
        live: right.into_iter().filter(|class| live.contains(&class.0)).collect(),
    })
}

pub(super) fn cut(job: &Job, keep: Option<&Expression>, model: &Model) -> Result<Cut> {
    let [left, right] = &model.seats[..] else { return Ok(cut_evenly(keep.is_some(), model)) };
    let (left_tally, right_tally) = (left.tally(&()), right.tally(&()));
    let weights = match keep {
        Some(keep) => weigh_kept(job, keep, model, &left_tally, right_tally)?,
        None => weigh_by_gates(model, &left_tally, right_tally, RowCount::Exact),
    };
    let total: u128 = left_tally
        .iter()
        .map(|(class, sides)| u128::from(*sides) * u128::from(weights.rows[class]))
        .sum();
    if total > MAX_ROWS.into() {
        let about = if weights.accuracy == RowCount::Exact { "" } else { "about " };
        refuse!(
            "{about}{} of its games are born on day {}, and listing ends at {}",
            grouped(total),
            job.day,
            grouped(MAX_ROWS)
        );
    }
    let target = rows_per_unit(total as u64);
    let (mut units, mut cursor, mut room) = (Vec::<Unit>::new(), Cursor::at(left, &[]), 0);
    let mut seen = FxHashSet::default();
    loop {
        let rows = weights.rows[&cursor.class()];
        let cost = (rows + weights.margin) * HEADS_PER_ROW + 1;
        match units.last_mut() {
            Some(Unit { work: Work::Heads(heads), rows: sum, fresh }) if cost <= room => {
                if rows > 0 && seen.insert(cursor.class()) {
                    *fresh += rows;
                }
                (heads.count, *sum, room) = (heads.count + 1, *sum + rows, room - cost);
            }
            _ => {
                let shares = (rows + weights.margin).div_ceil(target).max(1) as usize;
                units.extend((0..shares).map(|share| {
                    let heads = Heads {
                        first: [Side::from_slice(cursor.side())].into_iter().collect(),
                        count: 1,
                        share: (share, shares),
                    };
                    let rows = heads.part_of(rows as usize).len() as u64;
                    Unit::new(Work::Heads(heads), rows)
                }));
                seen = FxHashSet::from_iter([cursor.class()]);
                room = (target * HEADS_PER_ROW).saturating_sub(cost);
            }
        }
        if !cursor.advance() {
            return Ok(Cut { units, accuracy: weights.accuracy, live: weights.live });
        }
    }
}

/// With more than two players, every head takes all the last sides, less any that make an old form.
fn cut_evenly(keeps: bool, model: &Model) -> Cut {
    let (last, heads) =
        (&model.seats[model.seats.len() - 1], &model.seats[..model.seats.len() - 1]);
    let list = |seat| {
        let mut cursor = Cursor::at(seat, &[]);
        let rest = std::iter::from_fn(|| cursor.advance().then(|| Side::from_slice(cursor.side())));
        [Side::new()].into_iter().chain(rest).collect_vec()
    };
    let (lists, live) = (heads.iter().map(list).collect_vec(), last.tally(&()));
    let (head_count, width): (u64, u64) = (
        lists.iter().map(|list| list.len() as u64).product(),
        live.iter().map(|class| class.1).sum(),
    );
    let target = rows_per_unit(head_count * width);
    let (step, shares) = ((target / width).max(1), width.div_ceil(target) as usize);
    let unit = |(start, share): (u64, usize)| {
        let mut rest = start;
        let digit = |list: &Vec<Side>| {
            let side = list[(rest % list.len() as u64) as usize].clone();
            rest /= list.len() as u64;
            side
        };
        let first = lists.iter().rev().map(digit).collect_vec().into_iter().rev().collect();
        let heads = Heads { first, count: step.min(head_count - start), share: (share, shares) };
        let rows = heads.count * heads.part_of(width as usize).len() as u64;
        Unit::new(Work::Heads(heads), rows)
    };
    let mut units =
        (0..head_count).step_by(step as usize).cartesian_product(0..shares).map(unit).collect_vec();
    // The old forms are in the unit of earlier rows. Taking them from the first units keeps the sum exact.
    let old_sides = |tally: &[(Class, u64)]| {
        tally.iter().filter(|class| class.0.gate == 0).map(|class| class.1).sum::<u64>()
    };
    let mut old =
        heads.iter().map(|seat| old_sides(&seat.tally(&()))).product::<u64>() * old_sides(&live);
    for unit in &mut units {
        let taken = old.min(unit.rows);
        (unit.rows, old) = (unit.rows - taken, old - taken);
    }
    Cut { units, accuracy: if keeps { RowCount::AtMost } else { RowCount::Exact }, live }
}
