//! The family of all forms: any sets of options will do, and nothing is simplified.
//!
//! With two players, the thermograph comes from the options' walls alone (Theorem 20). Only an
//! infinitesimal is canonicalized, to see whether its value is dicotic or a nimber.

use smallvec::SmallVec;

use super::Base;
use super::automaton::Automaton;
use super::bits;
use super::model::{Judge, Panel, Seat};
use super::sides::SideSet;
use super::sieve::Scaffold;
use crate::error::Result;
use crate::expr::Facts;
use crate::game::Games;
use crate::job::Job;
use crate::multiplayer::{MAX_PLAYERS, Summary, Verdict};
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
}

impl Judge for AllForms {
    fn admitted(&self, head: &[u32], panel: &Panel) -> Vec<u64> {
        let is_fresh = head.iter().zip(&self.fresh).any(|(&gate, fresh)| fresh[gate as usize]);
        bits::those(panel.gates.len(), |place| {
            is_fresh || self.fresh[head.len()][panel.gates[place] as usize]
        })
    }

    fn facts(&self, tones: &[u32]) -> Result<Facts, Limit> {
        let sides: SmallVec<[&Tone; MAX_PLAYERS]> =
            tones.iter().zip(&self.tones).map(|(&tone, tones)| &tones[tone as usize]).collect();
        let summaries: SmallVec<[&Summary; MAX_PLAYERS]> =
            sides.iter().map(|side| &side.summary).collect();
        let mut facts =
            Facts { birthday: self.day, value: None, verdict: Some(Verdict::new(&summaries)?) };
        if let [left, right] = sides[..] {
            let value = facts.value.insert(Scaffold::facts(&left.scaffold, &right.scaffold)?);
            if Player::BOTH.map(|player| value.thermograph.stop(player)) == [Dyadic::ZERO; 2] {
                let game = Kernel::new(&self.store).game(&left.best_values, &right.best_values)?;
                (value.dicotic, value.nimber) =
                    (self.store.is_dicotic(game), self.store.as_nimber(game).is_some());
            }
        }
        Ok(facts)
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
    let mut judge =
        AllForms { day: job.day, store: Store::new(), fresh: Vec::new(), tones: Vec::new() };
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
    Ok((seats, Box::new(judge)))
}
