//! How many rows each of Left's sides heads, found from keys alone. Units are cut by these weights,
//! so they are part of the format, estimates included.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::birthday::job::Job;
use crate::birthday::sieve::{KeyCounts, Model, SideKey};
use crate::language::{Evaluator, Expression};
use crate::runtime::work::RowCount;
use crate::runtime::{Engine, Result};

/// Past this many pairs of keys, a head's rows are estimated from a sample of last sides.
const MAX_PAIRS: usize = 1 << 29;
/// Past this many pairs of facts keys, the job's `keep` is left out of the weights.
const MAX_FACTS_PAIRS: usize = 1 << 21;
const SAMPLE: u64 = 512;

/// How many rows a Left side with each pair of keys heads.
pub(super) struct Weights {
    pub rows: FxHashMap<SideKey, u64>,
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

pub(super) fn weigh_by_admission(
    model: &Model,
    left: &[(SideKey, u64)],
    right: KeyCounts,
    accuracy: RowCount,
) -> Weights {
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
    Weights {
        rows: left.iter().map(|&(key, _)| (key, rows[&key.admission])).collect(),
        margin,
        accuracy: if sampled { RowCount::Estimate } else { accuracy },
        live: right,
    }
}

/// What the `keep` says of each of Left's facts keys with each of Right's, where they decide it.
fn decide_pairs(
    job: &Job,
    keep: &Expression,
    model: &Model,
    lefts: usize,
    rights: usize,
    engine: &Engine,
) -> Result<Vec<Vec<Option<bool>>>> {
    let decide_row = |left: u32| {
        engine.check_cancelled()?;
        let store = engine.store(u64::MAX);
        let mut machine = job.machine(&store);
        let mut keep = Evaluator::new(keep);
        let decide = |right| Ok(keep.decides(&mut machine, &mut &model.facts(&[left, right])?));
        (0..rights as u32).map(decide).collect()
    };
    let decisions = (0..lefts as u32).into_par_iter().map(decide_row).collect::<Result<_>>()?;
    // A condition that is cancelled halfway reads as undecided, which must not reach the cuts.
    engine.check_cancelled()?;
    Ok(decisions)
}

/// The rows that a `keep` does not rule out, for some of Left's keys.
#[derive(Default)]
struct Kept {
    rows: KeyCounts,
    /// Right's keys in those rows.
    live: FxHashSet<SideKey>,
    is_undecided: bool,
}

impl Kept {
    fn merge(mut self, other: Self) -> Self {
        self.rows.extend(other.rows);
        self.live.extend(other.live);
        self.is_undecided |= other.is_undecided;
        self
    }
}

/// Weighs with the job's `keep`, so that the keys which it drops cost nothing later.
pub(super) fn weigh_kept(
    job: &Job,
    keep: &Expression,
    model: &Model,
    left: &[(SideKey, u64)],
    right: KeyCounts,
    engine: &Engine,
) -> Result<Weights> {
    let lefts = facts_key_count(left);
    let rights = facts_key_count(&right);
    if lefts * rights > MAX_FACTS_PAIRS || left.len() * right.len() > 8 * MAX_PAIRS {
        return Ok(weigh_by_admission(model, left, right, RowCount::AtMost));
    }
    let decisions = decide_pairs(job, keep, model, lefts, rights, engine)?;
    let groups = right.chunk_by(|a, b| a.0.admission == b.0.admission).collect_vec();
    let packed = model.pack(groups.iter().map(|run| run[0].0.admission));
    let weigh_group = |keys: &[(SideKey, u64)]| {
        let mut admitted: Vec<&(SideKey, u64)> = Vec::new();
        let head = [keys[0].0.admission];
        model.for_each_admitted(&head, &packed, |place| admitted.extend(groups[place]));
        let mut kept = Kept::default();
        for &(key, _) in keys {
            let mut rows = 0;
            for &&(other, sides) in &admitted {
                let decision = decisions[key.facts as usize][other.facts as usize];
                if decision != Some(false) {
                    kept.is_undecided |= decision.is_none();
                    kept.live.insert(other);
                    rows += sides;
                }
            }
            kept.rows.push((key, rows));
        }
        kept
    };
    let left_groups = left.par_chunk_by(|a, b| a.0.admission == b.0.admission);
    let kept = left_groups.map(weigh_group).reduce(Kept::default, Kept::merge);
    Ok(Weights {
        rows: kept.rows.into_iter().collect(),
        margin: 0,
        accuracy: if kept.is_undecided { RowCount::AtMost } else { RowCount::Exact },
        live: right.into_iter().filter(|(key, _)| kept.live.contains(key)).collect(),
    })
}
