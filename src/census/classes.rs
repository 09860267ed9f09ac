//! Counting by classes of sides: tally each player's sides, and multiply.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use num_bigint::BigUint;
use rayon::prelude::*;

use super::Question;
use super::tally::{Counts, merge};
use crate::enumerate::{Base, Class, Method, Model, States};
use crate::error::{Result, refuse};
use crate::facts::Facts;
use crate::progress::{Progress, grouped};

/// Each tuple of tones holds one big integer.
const BYTES_PER_TUPLE: u64 = 96;

/// One player's classes, with their tones numbered without gaps.
struct Sides {
    tones: Vec<u32>,
    /// Each gate, with the place of each tone that it comes with, and how many sides have both.
    gates: Vec<(u32, Vec<(usize, BigUint)>)>,
}

impl Sides {
    fn new(tally: Vec<(Class, BigUint)>, toneless: bool) -> Self {
        let tone = |class: Class| if toneless { 0 } else { class.tone };
        let tones = tally.iter().map(|entry| tone(entry.0)).sorted_unstable().dedup().collect_vec();
        let gate = |run: &[(Class, BigUint)]| {
            let places = run.iter().map(|(class, count)| {
                (tones.partition_point(|&other| other < tone(*class)), count.clone())
            });
            (run[0].0.gate, places.into_grouping_map().sum().into_iter().collect())
        };
        Self { gates: tally.chunk_by(|a, b| a.0.gate == b.0.gate).map(gate).collect(), tones }
    }
}

/// With `toneless`, the question reads no column but `birthday`.
pub(super) fn count(
    question: &Question<'_>,
    toneless: bool,
    memory: u64,
    progress: &dyn Progress,
) -> Result<Counts> {
    let job = question.job;
    let base = Base::of(job, Method::Sieve, memory)?;
    let earlier = question.tally(|tally| {
        base.within(job).try_for_each(|game| tally.add(base.facts(game), &1_u8.into()))
    })?;
    if job.day == 0 {
        return Ok(earlier);
    }
    let model = Model::of(job, &base, memory)?;
    let mut heads =
        model.tallies(progress).into_iter().map(|tally| Sides::new(tally, toneless)).collect_vec();
    let tuples: BigUint = heads.iter().map(|sides| BigUint::from(sides.tones.len())).product();
    if &tuples * BYTES_PER_TUPLE > memory.into() {
        refuse!(
            "this cannot be counted exactly within --memory: its sides make {} combinations of classes\n\
             help: count by birthday alone, or for forms by loser_set, value or number_game",
            grouped(tuples)
        );
    }
    let last = heads.remove(job.players - 1);

    // For each tuple of the heads' tones, the games with each last tone.
    let totals = (0..heads.iter().map(|sides| sides.tones.len()).product())
        .map(|_| Mutex::new(vec![BigUint::ZERO; last.tones.len()]))
        .collect_vec();
    let head_gates = heads.iter().map(|sides| &sides.gates).multi_cartesian_product().collect_vec();
    let panel = model.panel(last.gates.iter().map(|gate| gate.0));
    progress.begin(head_gates.len() as u64);
    head_gates.par_iter().for_each(|head| {
        let gates: States = head.iter().map(|gate| gate.0).collect();
        let mut tails = vec![BigUint::ZERO; last.tones.len()];
        model.for_each_admitted(&gates, &panel, |gate| {
            last.gates[gate].1.iter().for_each(|(place, count)| tails[*place] += count);
        });
        for tones in head.iter().map(|gate| &gate.1).multi_cartesian_product() {
            let index = tones
                .iter()
                .zip(&heads)
                .fold(0, |index, (tone, sides)| index * sides.tones.len() + tone.0);
            let ways: BigUint = tones.iter().map(|tone| &tone.1).product();
            let mut totals = totals[index].lock().unwrap_or_else(PoisonError::into_inner);
            totals.iter_mut().zip(&tails).for_each(|(total, tails)| *total += &ways * tails);
        }
        progress.advance(1);
    });

    let head_tones =
        heads.iter().map(|sides| sides.tones.iter().copied()).multi_cartesian_product();
    let totals = head_tones
        .zip(
            totals
                .into_iter()
                .map(|totals| totals.into_inner().unwrap_or_else(PoisonError::into_inner)),
        )
        .collect_vec();
    let count_chunk = |chunk: &[(Vec<u32>, Vec<BigUint>)]| {
        question.tally(|tally| {
            for (head, totals) in chunk {
                for (&tone, total) in
                    last.tones.iter().zip(totals).filter(|(_, total)| **total != BigUint::ZERO)
                {
                    let facts = match toneless {
                        true => Facts { birthday: job.day, value: None, verdict: None },
                        false => {
                            model.facts(&head.iter().copied().chain([tone]).collect::<States>())?
                        }
                    };
                    tally.add(&facts, total)?;
                }
            }
            Ok(())
        })
    };
    Ok(merge(
        earlier,
        totals.par_chunks(16).map(count_chunk).try_reduce(Counts::new, |a, b| Ok(merge(a, b)))?,
    ))
}
