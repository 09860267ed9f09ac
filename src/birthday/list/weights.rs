//! How many rows each of Left's sides heads, found from keys alone. Units are cut by these weights,
//! so they are part of the format, estimates included.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Sieve;
use crate::birthday::sieve::{KeyCounts, SideKey};
use crate::language::{Evaluator, Expression};
use crate::runtime::Result;
use crate::runtime::work::RowCount;

/// Past this many pairs of keys, a head's rows are estimated from a sample of last sides.
const MAX_PAIRS: usize = 1 << 29;
/// Past this many pairs of facts keys, the job's `keep` is left out of the weights.
const MAX_FACTS_PAIRS: usize = 1 << 21;
const SAMPLE: u64 = 512;

/// How many rows a Left side with each pair of keys heads.
pub(super) struct Weights {
    /// In the order of Left's tally.
    pub rows: Vec<u64>,
    /// Added to each, where they are estimates, so that no unit can be far too large.
    pub margin: u64,
    pub accuracy: RowCount,
    /// Right's keys that are in some row, and how many sides have each.
    pub live: KeyCounts,
}

/// One more than the largest facts key of a tally.
pub(super) fn facts_key_count(tally: &[(SideKey, u64)]) -> usize {
    tally.iter().map(|(key, _)| key.facts as usize + 1).max().unwrap_or(0)
}

fn by_admission(tally: &[(SideKey, u64)]) -> Vec<(u32, u64)> {
    tally
        .chunk_by(|a, b| a.0.admission == b.0.admission)
        .map(|run| (run[0].0.admission, run.iter().map(|key| key.1).sum()))
        .collect()
}

fn weigh_by_admission(sieve: Sieve<'_>, left: &KeyCounts, right: KeyCounts) -> Weights {
    let Sieve { keep, model, .. } = sieve;
    let left_groups = by_admission(left);
    let mut right_groups = by_admission(&right);
    let sampled = left_groups.len() * right_groups.len() > MAX_PAIRS;
    let margin =
        if sampled { right.iter().map(|key| key.1).sum::<u64>().div_ceil(SAMPLE) } else { 0 };
    if sampled {
        // Every `margin`-th side stands for itself and those around it.
        let mut passed = margin / 2;
        right_groups.retain_mut(|(_, sides)| {
            let before = passed / margin;
            passed += *sides;
            *sides = (passed / margin - before) * margin;
            *sides > 0
        });
    }
    let packed = model.pack(right_groups.iter().map(|&(admission_key, _)| admission_key));
    let rows = |&(admission_key, _): &(u32, u64)| {
        let mut rows = 0;
        model.for_each_admitted(&[admission_key], &packed, |place| rows += right_groups[place].1);
        (admission_key, rows)
    };
    let rows: FxHashMap<u32, u64> = left_groups.par_iter().map(rows).collect();
    let accuracy = if keep.is_some() { RowCount::AtMost } else { RowCount::Exact };
    Weights {
        rows: left.iter().map(|(key, _)| rows[&key.admission]).collect(),
        margin,
        accuracy: if sampled { RowCount::Estimate } else { accuracy },
        live: right,
    }
}

/// What the `keep` says of one of Left's facts keys with each of Right's, where they decide it.
type Decisions = Vec<Option<bool>>;

fn decide(sieve: Sieve<'_>, keep: &Expression, left: usize, rights: usize) -> Result<Decisions> {
    let Sieve { job, model, engine, .. } = sieve;
    engine.check_cancelled()?;
    let store = engine.store(u64::MAX);
    let mut machine = job.machine(&store);
    let mut keep = Evaluator::new(keep);
    let decide = |right| Ok(keep.decides(&mut machine, &mut &model.facts(&[left as u32, right])?));
    (0..rights as u32).map(decide).collect()
}

/// Sets a flag that threads share. Only reading it, once it is set, keeps them from contending.
fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

/// Weighs with the job's `keep` if it can, so that the keys which that drops cost nothing later.
pub(super) fn weigh(sieve: Sieve<'_>, left: &KeyCounts, right: KeyCounts) -> Result<Weights> {
    let lefts = facts_key_count(left);
    let rights = facts_key_count(&right);
    let are_few = lefts * rights <= MAX_FACTS_PAIRS && left.len() * right.len() <= 8 * MAX_PAIRS;
    let Some(keep) = sieve.keep.filter(|_| are_few) else {
        return Ok(weigh_by_admission(sieve, left, right));
    };
    let decisions = (0..lefts).into_par_iter().map(|left| decide(sieve, keep, left, rights));
    let decisions: Vec<Decisions> = decisions.collect::<Result<_>>()?;
    // A condition that is cancelled halfway reads as undecided, which must not reach the cuts.
    sieve.engine.check_cancelled()?;
    // Each of Right's keys gets a flag, which says whether it is in some row.
    let right = right.into_iter().map(|(key, sides)| (key, sides, AtomicBool::new(false)));
    let right = right.collect_vec();
    let groups = right.chunk_by(|a, b| a.0.admission == b.0.admission).collect_vec();
    let packed = sieve.model.pack(groups.iter().map(|run| run[0].0.admission));
    let is_undecided = AtomicBool::new(false);
    let weigh_group = |keys: &[(SideKey, u64)]| {
        let mut admitted = Vec::new();
        let head = [keys[0].0.admission];
        sieve.model.for_each_admitted(&head, &packed, |place| admitted.extend(groups[place]));
        let mut rows = vec![0; keys.len()];
        for ((key, _), rows) in keys.iter().zip(&mut rows) {
            for (other, sides, is_live) in &admitted {
                match decisions[key.facts as usize][other.facts as usize] {
                    Some(false) => continue,
                    Some(true) => {}
                    None => raise(&is_undecided),
                }
                raise(is_live);
                *rows += sides;
            }
        }
        rows
    };
    let left_groups = left.par_chunk_by(|a, b| a.0.admission == b.0.admission);
    let rows = left_groups.flat_map_iter(weigh_group).collect();
    let accuracy = if is_undecided.into_inner() { RowCount::AtMost } else { RowCount::Exact };
    let live = right.iter().filter(|(_, _, is_live)| is_live.load(Relaxed));
    let live = live.map(|&(key, sides, _)| (key, sides)).collect();
    Ok(Weights { rows, margin: 0, accuracy, live })
}
