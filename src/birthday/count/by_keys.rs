//! Counting by the keys of sides: tally each player's sides, and multiply.
//!
//! Whether a tuple of sides is a game, and its facts, depend on their keys alone. So the games with
//! given keys are the product of each player's sides with those keys.

use std::sync::Mutex;

use itertools::Itertools;
use num_bigint::BigUint;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::refine::{FinerKeys, refine, too_fine};
use super::tally::{Ledger, Question, TALLY_BYTES, Totals};
use crate::birthday::list::{base_of, model_of};
use crate::birthday::sieve::{KeyCounts, Keys, Model, SideKey};
use crate::games::facts::Facts;
use crate::games::humanize::grouped;
use crate::language::Settings;
use crate::runtime::{Engine, Error, Reservation, Result, locked};

/// Each tuple of facts keys holds one big integer.
const BYTES_PER_TUPLE: u64 = 96;
/// The columns that are known without the facts keys.
const NEED_NO_FACTS: [&str; 5] = ["birthday", "game", "options", "left_options", "right_options"];

/// One player's tally, with their facts keys numbered without gaps.
struct PlayerTally {
    facts_keys: Vec<u32>,
    groups: Vec<Group>,
}

/// The sides that have one admission key.
struct Group {
    admission_key: u32,
    /// The place of each of their facts keys, and how many of them have it.
    counts: Vec<(usize, BigUint)>,
}

impl PlayerTally {
    fn new(tally: KeyCounts<BigUint>, ignores_facts: bool) -> Self {
        let facts_key = |key: &SideKey| if ignores_facts { 0 } else { key.facts };
        let facts_keys =
            tally.iter().map(|(key, _)| facts_key(key)).sorted_unstable().dedup().collect_vec();
        let place = |key| facts_keys.partition_point(|&other| other < facts_key(key));
        let mut groups = Vec::new();
        for run in tally.chunk_by(|a, b| a.0.admission == b.0.admission) {
            let counts = run.iter().map(|(key, count)| (place(key), count.clone()));
            let counts = counts.into_grouping_map().sum().into_iter().collect();
            groups.push(Group { admission_key: run[0].0.admission, counts });
        }
        Self { facts_keys, groups }
    }
}

/// With `reads_sides`, the question reads options or compares with constants.
pub(super) fn count<'a>(question: &'a Question<'a>, reads_sides: bool) -> Result<Ledger<'a>> {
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
    if job.day() == 0 {
        return Ok(ledger);
    }
    let Some(mut model) = model_of(job, &base, engine)? else { return Ok(ledger) };
    let columns = ledger.expressions().flat_map(|(it, _)| it.columns()).collect_vec();
    let only_birthday = columns.iter().all(|column| NEED_NO_FACTS.contains(column));
    let finer = reads_sides.then(|| refine(&mut model, &ledger, only_birthday));
    let finer = finer.transpose().map_err(|error| too_fine(job, error))?;
    let (tallies, _tally_memory) = model.tallies(engine)?;
    let ignores_facts = only_birthday && !reads_sides;
    let players = tallies.into_iter().map(|it| PlayerTally::new(it, ignores_facts)).collect_vec();
    let _memory = reserve_products(question, &players)?;
    let products = multiply(&model, &players, engine)?;
    let last_keys = &players[players.len() - 1].facts_keys;
    let classes = Classes { model, finer, last_keys, only_birthday, day: job.day() };
    let chunks = products.chunks(16);
    let most = (engine.available() / 2 / TALLY_BYTES) as usize;
    let task = engine.task("", chunks.len() as u64);
    engine.workers("adding up the classes", TALLY_BYTES, most)?.for_each(chunks, |chunk| {
        ledger.tally(|tally| chunk.iter().try_for_each(|it| classes.add(tally, it)))?;
        task.advance(1)
    })?;
    Ok(ledger)
}

fn reserve_products(question: &Question<'_>, players: &[PlayerTally]) -> Result<Reservation> {
    let tuples: BigUint = players.iter().map(|it| BigUint::from(it.facts_keys.len())).product();
    let bytes = u64::try_from(&tuples * BYTES_PER_TUPLE).unwrap_or(u64::MAX);
    question.engine.reserve("", bytes).map_err(|_| Error::TooLarge {
        job: question.job.to_string(),
        reason: format!("its sides make {} combinations of classes, which cannot be counted exactly within the memory budget", grouped(tuples)),
        advice: "count by birthday alone, or for forms by loser_set, value or number_game".into(),
        over_budget: true,
    })
}

/// The games in which all players but the last have given facts keys.
struct Product {
    head: Vec<u32>,
    /// How many there are with each facts key of the last player.
    games: Mutex<Vec<BigUint>>,
}

/// Counts the games with each tuple of facts keys.
fn multiply(model: &Model, players: &[PlayerTally], engine: &Engine) -> Result<Vec<Product>> {
    let (last, heads) = players.split_last().expect("a game has players");
    let zeros = || vec![BigUint::ZERO; last.facts_keys.len()];
    let head_keys = heads.iter().map(|it| it.facts_keys.iter().copied()).multi_cartesian_product();
    let products = head_keys.map(|head| Product { head, games: Mutex::new(zeros()) }).collect_vec();
    let head_groups = heads.iter().map(|it| &it.groups).multi_cartesian_product().collect_vec();
    let packed = model.pack(last.groups.iter().map(|group| group.admission_key));
    let task = engine.task("", head_groups.len() as u64);
    head_groups.par_iter().try_for_each(|groups| {
        // The last sides that these admission keys admit, by their facts keys.
        let mut tails = zeros();
        let admission_keys: Keys = groups.iter().map(|group| group.admission_key).collect();
        model.for_each_admitted(&admission_keys, &packed, |group| {
            last.groups[group].counts.iter().for_each(|(place, count)| tails[*place] += count);
        });
        for counts in groups.iter().map(|group| &group.counts).multi_cartesian_product() {
            let mut index = 0;
            for ((place, _), player) in counts.iter().zip(heads) {
                index = index * player.facts_keys.len() + place;
            }
            let ways: BigUint = counts.iter().map(|(_, count)| count).product();
            for (games, tails) in locked(&products[index].games).iter_mut().zip(&tails) {
                *games += &ways * tails;
            }
        }
        task.advance(1)
    })?;
    Ok(products)
}

/// Turns tuples of facts keys into the classes that a question is asked of.
struct Classes<'a> {
    model: Model,
    /// For each player, if the model's facts keys have been refined.
    finer: Option<Vec<FinerKeys>>,
    /// The last player's facts keys.
    last_keys: &'a [u32],
    /// Whether the question reads no stored column but `birthday`.
    only_birthday: bool,
    day: u32,
}

impl Classes<'_> {
    fn add(&self, tally: &mut Totals<'_, '_>, product: &Product) -> Result<()> {
        for (&last, games) in self.last_keys.iter().zip(&*locked(&product.games)) {
            if *games == BigUint::ZERO {
                continue;
            }
            let keys = product.head.iter().copied().chain([last]);
            let (facts_keys, mut sides): (Keys, SmallVec<[&[u32]; 2]>) = match &self.finer {
                Some(finer) => finer.iter().zip(keys).map(|(it, key)| it.meaning(key)).unzip(),
                None => (keys.collect(), SmallVec::new()),
            };
            if self.model.is_impartial && sides.len() == 2 {
                sides[1] = sides[0];
            }
            let facts = match self.only_birthday {
                true => Facts::born_on(self.day),
                false => self.model.facts(&facts_keys)?,
            };
            tally.add_class(&facts, &sides, games)?;
        }
        Ok(())
    }
}
