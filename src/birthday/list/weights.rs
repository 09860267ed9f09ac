//! How many rows each of Left's sides heads, found from keys alone. Units are cut by these weights,
//! so they are part of the format, estimates included.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::birthday::job::Job;
use crate::birthday::sieve::{Model, SideKey};
use crate::language::{Evaluator, Expression, Machine, Settings};
use crate::runtime::work::RowCount;
use crate::runtime::{Engine, Result};

/// Past this many pairs of keys, a head's rows are estimated from a sample of last sides.
const MAX_PAIRS: usize = 1 << 29;
const MAX_FACTS_PAIRS: usize = 1 << 21;
const SAMPLE: u64 = 512;
/// How many rows a Left side with each pair of keys heads.
pub(super) struct Weights {
    pub rows: FxHashMap<SideKey, u64>,
    /// Added to each, where they are estimates, so that no unit can be far too large.
    pub margin: u64,
    pub accuracy: RowCount,
    pub live: Vec<(SideKey, u64)>,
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
    right: Vec<(SideKey, u64)>,
    accuracy: RowCount,
) -> Weights {
    let left_admission_keys = by_admission(left);
    let mut right_admission_keys = by_admission(&right);
    let sampled = left_admission_keys.len() * right_admission_keys.len() > MAX_PAIRS;
    let margin =
        if sampled { right.iter().map(|key| key.1).sum::<u64>().div_ceil(SAMPLE) } else { 0 };
    if sampled {
        // Every `margin`-th side stands for itself and those around it.
        let mut passed = margin / 2;
        right_admission_keys.retain_mut(|(_, sides)| {
            let before = passed / margin;
            passed += *sides;
            *sides = (passed / margin - before) * margin;
            *sides > 0
        });
    }
    let packed = model.pack(right_admission_keys.iter().map(|admission_key| admission_key.0));
    let rows = |&(admission_key, _): &(u32, u64)| {
        let mut rows = 0;
        model.for_each_admitted(&[admission_key], &packed, |place| {
            rows += right_admission_keys[place].1
        });
        (admission_key, rows)
    };
    let rows: FxHashMap<u32, u64> = left_admission_keys.par_iter().map(rows).collect();
    Weights {
        rows: left.iter().map(|&(key, _)| (key, rows[&key.admission])).collect(),
        margin,
        accuracy: if sampled { RowCount::Estimate } else { accuracy },
        live: right,
    }
}

/// Weighs with the job's `keep`, so that the keys which it drops cost nothing later.
pub(super) fn weigh_kept(
    job: &Job,
    keep: &Expression,
    model: &Model,
    left: &[(SideKey, u64)],
    right: Vec<(SideKey, u64)>,
    engine: &Engine,
) -> Result<Weights> {
    let facts_keys = |tally: &[(SideKey, u64)]| {
        tally.iter().map(|key| key.0.facts as usize + 1).max().unwrap_or(0)
    };
    let left_facts_keys = facts_keys(left);
    let right_facts_keys = facts_keys(&right);
    if left_facts_keys * right_facts_keys > MAX_FACTS_PAIRS
        || left.len() * right.len() > 8 * MAX_PAIRS
    {
        return Ok(weigh_by_admission(model, left, right, RowCount::AtMost));
    }
    let decide_row = |left: usize| -> Result<Vec<Option<bool>>> {
        engine.check_cancelled()?;
        let store = engine.store(u64::MAX);
        let mut machine = Machine::new(&store, &job.context(), Settings::default());
        let mut keep = Evaluator::new(keep);
        (0..right_facts_keys)
            .map(|right| {
                Ok(keep.decides(&mut machine, &mut &model.facts(&[left as u32, right as u32])?))
            })
            .collect()
    };
    let decisions: Vec<Vec<Option<bool>>> =
        (0..left_facts_keys).into_par_iter().map(decide_row).collect::<Result<_>>()?;
    // A condition that is cancelled halfway reads as undecided, which must not reach the cuts.
    engine.check_cancelled()?;
    let admission_keys = right.chunk_by(|a, b| a.0.admission == b.0.admission).collect_vec();
    let packed = model.pack(admission_keys.iter().map(|run| run[0].0.admission));
    let weigh_admission_key = |keys: &[(SideKey, u64)]| {
        let mut admitted: Vec<&(SideKey, u64)> = Vec::new();
        model.for_each_admitted(&[keys[0].0.admission], &packed, |place| {
            admitted.extend(admission_keys[place])
        });
        let mut live = FxHashSet::default();
        let mut undecided = false;
        let mut rows = Vec::new();
        for &(key, _) in keys {
            let decision = |other: SideKey| decisions[key.facts as usize][other.facts as usize];
            let kept =
                admitted.iter().filter(|other| decision(other.0) != Some(false)).inspect(|other| {
                    undecided |= decision(other.0).is_none();
                    live.insert(other.0);
                });
            rows.push((key, kept.map(|other| other.1).sum::<u64>()));
        }
        (rows, live, undecided)
    };
    let merge = |mut a: (Vec<_>, FxHashSet<_>, bool), b: (Vec<_>, FxHashSet<_>, bool)| {
        a.0.extend(b.0);
        a.1.extend(b.1);
        (a.0, a.1, a.2 || b.2)
    };
    let (rows, live, undecided) = left
        .par_chunk_by(|a, b| a.0.admission == b.0.admission)
        .map(weigh_admission_key)
        .reduce(Default::default, merge);
    Ok(Weights {
        rows: rows.into_iter().collect(),
        margin: 0,
        accuracy: if undecided { RowCount::AtMost } else { RowCount::Exact },
        live: right.into_iter().filter(|key| live.contains(&key.0)).collect(),
    })
}
