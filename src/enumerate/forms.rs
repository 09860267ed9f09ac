//! The family of all forms: any sets of options will do, and nothing is simplified.
//!
//! With two players, the thermograph comes from the options' walls alone (Theorem 20). Only an
//! infinitesimal is canonicalized, to see whether its value is dicotic or a nimber.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Base;
use super::automaton::Automaton;
use super::model::{Judge, Panel, Seat};
use super::scaffold::Scaffold;
use super::sides::SideSet;
use crate::bits;
use crate::error::Result;
use crate::facts::Facts;
use crate::game::Games;
use crate::job::Job;
use crate::multiplayer::{Block, MAX_PLAYERS, Summary, Verdict};
use crate::{Dyadic, Game, Kernel, Limit, Player, Store};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Tone {
    summary: Summary,
    /// These two are empty for more than two players.
    scaffold: Scaffold,
    best_values: Games,
}

struct AllForms {
    day: u32,
    store: Store,
    /// For each player and gate, whether a member was born yesterday.
    fresh: Vec<Vec<bool>>,
    tones: Vec<Vec<Tone>>,
    /// For each player and tone, the tone's block of losers as one digit of a likeness. It is
    /// empty if tuples of blocks are too many to come back often.
    digits: Vec<Vec<u32>>,
}

const MAX_LIKENESSES: u32 = 1 << 22;

fn digits(tones: &[Vec<Tone>]) -> Option<Vec<Vec<u32>>> {
    // The loser set is the lowest digit.
    let mut weight = 1 << tones.len();
    let of_player = |tones: &Vec<Tone>| {
        let mut blocks = IndexSet::<&Block, FxBuildHasher>::default();
        let places = tones
            .iter()
            .map(|tone| blocks.insert_full(tone.summary.block()).0 as u32)
            .collect_vec();
        let next =
            u32::checked_mul(weight, blocks.len() as u32).filter(|&next| next <= MAX_LIKENESSES)?;
        let weight = std::mem::replace(&mut weight, next);
        Some(places.into_iter().map(|place| place * weight).collect())
    };
    tones.iter().map(of_player).collect()
}

impl AllForms {
    fn summaries(&self, tones: &[u32]) -> SmallVec<[&Summary; MAX_PLAYERS]> {
        let mut summaries = SmallVec::new();
        tones
            .iter()
            .zip(&self.tones)
            .for_each(|(&tone, tones)| summaries.push(&tones[tone as usize].summary));
        summaries
    }
}

impl Judge for AllForms {
    fn admitted(&self, head: &[u32], panel: &Panel) -> Vec<u64> {
        let is_fresh = head.iter().zip(&self.fresh).any(|(&gate, fresh)| fresh[gate as usize]);
        bits::those(panel.gates.len(), |place| {
            is_fresh || self.fresh[head.len()][panel.gates[place] as usize]
        })
    }

    fn facts(&self, tones: &[u32]) -> Result<Facts, Limit> {
        let verdict = Some(Verdict::new(&self.summaries(tones))?);
        let mut facts = Facts { birthday: self.day, value: None, verdict };
        if let &[left, right] = tones {
            let (left, right) = (&self.tones[0][left as usize], &self.tones[1][right as usize]);
            let value = facts.value.insert(Scaffold::facts(&left.scaffold, &right.scaffold)?);
            if Player::BOTH.map(|player| value.thermograph.stop(player)) == [Dyadic::ZERO; 2] {
                let game = Kernel::new(&self.store).game(&left.best_values, &right.best_values)?;
                (value.dicotic, value.nimber) =
                    (self.store.is_dicotic(game), self.store.as_nimber(game).is_some());
            }
        }
        Ok(facts)
    }

    /// Without a quasi value, a verdict is just its loser set and its blocks.
    fn likeness(&self, tones: &[u32]) -> Option<u32> {
        if self.digits.is_empty() {
            return None;
        }
        let set = Verdict::loser_set_if_valueless(&self.summaries(tones))?;
        Some(
            tones
                .iter()
                .zip(&self.digits)
                .fold(set.0.into(), |sum, (&tone, digits)| sum + digits[tone as usize]),
        )
    }
}

/// The value of each form of a two-player base.
fn values(base: &Base, store: &Store) -> Result<Vec<Game>, Limit> {
    let (mut kernel, mut values) = (Kernel::new(store), Vec::with_capacity(base.len()));
    for form in 0..base.len() {
        let sides = [0, 1].map(|player| {
            base.options(form, player).iter().map(|&option| values[option as usize]).collect()
        });
        values.push(kernel.canonicalize(sides)?);
    }
    Ok(values)
}

pub(super) fn model(job: &Job, base: &Base) -> Result<(Vec<Seat>, Box<dyn Judge>)> {
    let mut judge = AllForms {
        day: job.day,
        store: Store::new(),
        fresh: Vec::new(),
        tones: Vec::new(),
        digits: Vec::new(),
    };
    let values = if job.players == 2 { values(base, &judge.store)? } else { Vec::new() };
    let (old, mut seats) = (base.born_before(job.day - 1), Vec::new());
    for player in 0..job.players {
        let (size, side) = ((base.len(), job.limit(player)), Player::BOTH[player % 2]);
        let single = |form: usize| {
            let facts = base.facts(form);
            Ok(Tone {
                summary: Summary::of(facts.of_form(), player),
                scaffold: facts
                    .value
                    .as_ref()
                    .map(|value| Scaffold::of(value, side))
                    .transpose()?
                    .unwrap_or_default(),
                best_values: values.get(form).copied().into_iter().collect(),
            })
        };
        let join = |a: &Tone, b: &Tone| {
            let mut best_values: Games =
                a.best_values.iter().chain(&b.best_values).copied().collect();
            Kernel::new(&judge.store).remove_dominated(&mut best_values, side, Kernel::le)?;
            best_values.sort_unstable_by_key(|game| game.0);
            Ok(Tone {
                summary: a.summary.join(&b.summary, player),
                scaffold: a.scaffold.join(&b.scaffold, side)?,
                best_values,
            })
        };
        let empty = Tone {
            summary: Summary::empty(job.players, player),
            scaffold: Scaffold::default(),
            best_values: Games::new(),
        };
        let tones = Automaton::new(size, empty, single, join)?;
        let gates = Automaton::new(size, false, |form| Ok(form >= old), |a, b| Ok(*a || *b))?;
        judge.fresh.push(gates.1);
        judge.tones.push(tones.1);
        seats.push(Seat {
            set: SideSet { games: size.0, limit: size.1, beside: None },
            gates: gates.0,
            tones: tones.0,
        });
    }
    if job.players > 2 {
        judge.digits = digits(&judge.tones).unwrap_or_default();
    }
    Ok((seats, Box::new(judge)))
}
