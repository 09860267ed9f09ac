//! Counting by the keys of sides: tally each player's sides, and multiply.
//!
//! Whether a tuple of sides is a game, and its facts, depend on their keys alone. So the games with
//! given keys are the product of each player's sides with those keys.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use num_bigint::BigUint;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::Question;
use super::refine::refine;
use super::tally::{Ledger, TALLY_BYTES};
use crate::birthday::list::{base_of, model_of};
use crate::birthday::sieve::{Keys, SideKey};
use crate::games::facts::Facts;
use crate::games::humanize::grouped;
use crate::language::Settings;
use crate::runtime::{Error, Result, locked};

/// Each tuple of facts keys holds one big integer.
const BYTES_PER_TUPLE: u64 = 96;

/// One player's tally, with their facts keys numbered without gaps.
struct PlayerTally {
    facts_keys: Vec<u32>,
    /// Each admission key, with the place of each facts key that it comes with, and how many sides have both.
    admission_keys: Vec<(u32, Vec<(usize, BigUint)>)>,
}

impl PlayerTally {
    fn new(tally: Vec<(SideKey, BigUint)>, only_birthday: bool) -> Self {
        let facts_key = |key: SideKey| if only_birthday { 0 } else { key.facts };
        let facts_keys =
            tally.iter().map(|entry| facts_key(entry.0)).sorted_unstable().dedup().collect_vec();
        let admission_key = |run: &[(SideKey, BigUint)]| {
            let places = run.iter().map(|(key, count)| {
                (facts_keys.partition_point(|&other| other < facts_key(*key)), count.clone())
            });
            (run[0].0.admission, places.into_grouping_map().sum().into_iter().collect())
        };
        Self {
            admission_keys: tally
                .chunk_by(|a, b| a.0.admission == b.0.admission)
                .map(admission_key)
                .collect(),
            facts_keys,
        }
    }
}

/// With `only_birthday`, the question reads no stored column but `birthday`. With `reads_sides`, it
/// reads options or compares with constants.
pub(super) fn count<'a>(
    question: &'a Question<'a>,
    only_birthday: bool,
    reads_sides: bool,
) -> Result<Ledger<'a>> {
    let Question { job, engine, .. } = *question;
    let (base, _base_memory) = base_of(job, engine)?;
    let mut ledger = Ledger::new(question, if reads_sides { base.len() } else { 0 })?;
    if reads_sides {
        let games = base.import(&mut ledger.machine(Settings::default()))?;
        ledger.games = games;
    }
    ledger.tally(|tally| {
        base.within(&job.bounds).try_for_each(|game| {
            let players = 0..if reads_sides { base.players() } else { 0 };
            let sides = players.map(|player| base.options(game, player)).collect_vec();
            tally.add_class(base.facts(game), &sides, &1_u8.into())
        })
    })?;
    let model = (job.day() > 0).then(|| model_of(job, &base, engine)).transpose()?.flatten();
    let Some(mut model) = model else { return Ok(ledger) };
    let finer = reads_sides.then(|| refine(&mut model, &ledger, only_birthday)).transpose()?;
    let (tallies, _tally_memory) = model.tallies(engine)?;
    let mut heads = tallies
        .into_iter()
        .map(|tally| PlayerTally::new(tally, only_birthday && !reads_sides))
        .collect_vec();
    let tuples: BigUint = heads.iter().map(|sides| BigUint::from(sides.facts_keys.len())).product();
    let bytes = u64::try_from(&tuples * BYTES_PER_TUPLE).unwrap_or(u64::MAX);
    let _memory = engine.reserve("", bytes).map_err(|_| Error::TooLarge {
        job: job.to_string(),
        reason: format!("its sides make {} combinations of classes, which cannot be counted exactly within the memory budget", grouped(tuples)),
        advice: "count by birthday alone, or for forms by loser_set, value or number_game".into(),
        over_budget: true,
    })?;
    let last = heads.remove(heads.len() - 1);

    // For each tuple of the heads' facts keys, the games with each last facts key.
    let totals = (0..heads.iter().map(|sides| sides.facts_keys.len()).product())
        .map(|_| Mutex::new(vec![BigUint::ZERO; last.facts_keys.len()]))
        .collect_vec();
    let head_admission_keys =
        heads.iter().map(|sides| &sides.admission_keys).multi_cartesian_product().collect_vec();
    let packed = model.pack(last.admission_keys.iter().map(|admission_key| admission_key.0));
    let task = engine.task("", head_admission_keys.len() as u64);
    head_admission_keys.par_iter().try_for_each(|head| {
        let admission_keys: Keys = head.iter().map(|admission_key| admission_key.0).collect();
        let mut tails = vec![BigUint::ZERO; last.facts_keys.len()];
        model.for_each_admitted(&admission_keys, &packed, |admission_key| {
            last.admission_keys[admission_key]
                .1
                .iter()
                .for_each(|(place, count)| tails[*place] += count);
        });
        for facts_keys in
            head.iter().map(|admission_key| &admission_key.1).multi_cartesian_product()
        {
            let index = facts_keys
                .iter()
                .zip(&heads)
                .fold(0, |index, (facts_key, sides)| index * sides.facts_keys.len() + facts_key.0);
            let ways: BigUint = facts_keys.iter().map(|facts_key| &facts_key.1).product();
            let mut totals = locked(&totals[index]);
            totals.iter_mut().zip(&tails).for_each(|(total, tails)| *total += &ways * tails);
        }
        task.advance(1)
    })?;
    drop(task);

    let head_facts_keys =
        heads.iter().map(|sides| sides.facts_keys.iter().copied()).multi_cartesian_product();
    let totals = head_facts_keys
        .zip(
            totals
                .into_iter()
                .map(|totals| totals.into_inner().unwrap_or_else(PoisonError::into_inner)),
        )
        .collect_vec();
    let count_chunk = |chunk: &[(Vec<u32>, Vec<BigUint>)]| {
        ledger.tally(|tally| {
            for (head, totals) in chunk {
                for (&key, total) in
                    last.facts_keys.iter().zip(totals).filter(|(_, total)| **total != BigUint::ZERO)
                {
                    let keys = head.iter().copied().chain([key]);
                    let (facts_keys, mut sides): (Keys, SmallVec<[&[u32]; 2]>) = match &finer {
                        Some(finer) => {
                            finer.iter().zip(keys).map(|(it, key)| it.meaning(key)).unzip()
                        }
                        None => (keys.collect(), SmallVec::new()),
                    };
                    if let (true, [first, second]) = (model.is_impartial, &mut sides[..]) {
                        *second = *first;
                    }
                    let facts = match only_birthday {
                        true => Facts::born_on(job.bounds.day),
                        false => model.facts(&facts_keys)?,
                    };
                    tally.add_class(&facts, &sides, total)?;
                }
            }
            Ok(())
        })
    };
    let chunks = totals.chunks(16);
    let most = (engine.available() / 2 / TALLY_BYTES) as usize;
    let task = engine.task("", chunks.len() as u64);
    let workers = engine.workers("adding up the classes", TALLY_BYTES, most)?;
    workers.for_each(chunks, |chunk| count_chunk(chunk).and_then(|()| task.advance(1)))?;
    Ok(ledger)
}
