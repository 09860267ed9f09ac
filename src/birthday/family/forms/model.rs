//! The keys of the sides of forms. A tuple of sides is new if any member was born yesterday.
//!
//! With two players, the thermograph comes from the options' walls alone (Theorem 20). Only an
//! infinitesimal is canonicalized, to see whether its value is dicotic or a nimber.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::birthday::sieve::{
    Automaton, Base, Bounds, FamilyRules, Model, PackedKeys, PlayerSides, Scaffold, SideSet,
};
use crate::games::facts::Facts;
use crate::games::multiplayer::{Block, MAX_PLAYERS, Summary, Verdict};
use crate::games::normal::Games;
use crate::games::{Dyadic, Game, Kernel, Limit, Player, Store, bits};
use crate::runtime::{Engine, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
struct FactsKey {
    summary: Summary,
    /// These two are empty for more than two players.
    scaffold: Scaffold,
    best_values: Games,
}

struct AllForms {
    day: u32,
    store: Store,
    /// For each player and admission key, whether a member was born yesterday.
    fresh: Vec<Vec<bool>>,
    facts_keys: Vec<Vec<FactsKey>>,
    /// For each player and facts key, the facts key's block of losers as one digit of a cache key. It is
    /// empty if tuples of blocks are too many to come back often.
    digits: Vec<Vec<u32>>,
}

const MAX_CACHE_KEYS: u32 = 1 << 22;

fn digits(facts_keys: &[Vec<FactsKey>]) -> Option<Vec<Vec<u32>>> {
    // The loser set is the lowest digit.
    let mut weight = 1 << facts_keys.len();
    let of_player = |facts_keys: &Vec<FactsKey>| {
        let mut blocks = IndexSet::<&Block, FxBuildHasher>::default();
        let places = facts_keys
            .iter()
            .map(|facts_key| blocks.insert_full(facts_key.summary.block()).0 as u32)
            .collect_vec();
        let next =
            u32::checked_mul(weight, blocks.len() as u32).filter(|&next| next <= MAX_CACHE_KEYS)?;
        let weight = std::mem::replace(&mut weight, next);
        Some(places.into_iter().map(|place| place * weight).collect())
    };
    facts_keys.iter().map(of_player).collect()
}

impl AllForms {
    fn summaries(&self, facts_keys: &[u32]) -> SmallVec<[&Summary; MAX_PLAYERS]> {
        let mut summaries = SmallVec::new();
        facts_keys.iter().zip(&self.facts_keys).for_each(|(&facts_key, facts_keys)| {
            summaries.push(&facts_keys[facts_key as usize].summary)
        });
        summaries
    }
}

impl FamilyRules for AllForms {
    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        let is_fresh = head
            .iter()
            .zip(&self.fresh)
            .any(|(&admission_key, fresh)| fresh[admission_key as usize]);
        bits::those(packed.admission_keys.len(), |place| {
            is_fresh || self.fresh[head.len()][packed.admission_keys[place] as usize]
        })
    }

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        let verdict = Some(Verdict::new(&self.summaries(facts_keys))?);
        let mut facts = Facts { verdict, ..Facts::born_on(self.day) };
        if let &[left, right] = facts_keys {
            let (left, right) =
                (&self.facts_keys[0][left as usize], &self.facts_keys[1][right as usize]);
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
    fn facts_cache_key(&self, facts_keys: &[u32]) -> Option<u32> {
        if self.digits.is_empty() {
            return None;
        }
        let set = Verdict::loser_set_if_valueless(&self.summaries(facts_keys))?;
        Some(
            facts_keys
                .iter()
                .zip(&self.digits)
                .fold(set.0.into(), |sum, (&facts_key, digits)| sum + digits[facts_key as usize]),
        )
    }
}

/// The value of each form of a two-player base.
fn values(base: &Base, store: &Store) -> Result<Vec<Game>, Limit> {
    let mut kernel = Kernel::new(store);
    let mut values = Vec::with_capacity(base.len());
    for form in 0..base.len() {
        let sides = [0, 1].map(|player| {
            base.options(form, player).iter().map(|&option| values[option as usize]).collect()
        });
        values.push(kernel.canonicalize(sides)?);
    }
    Ok(values)
}

pub(super) fn model(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Model> {
    let mut rules = AllForms {
        day: bounds.day,
        store: Store::new(),
        fresh: Vec::new(),
        facts_keys: Vec::new(),
        digits: Vec::new(),
    };
    let values = if bounds.players == 2 { values(base, &rules.store)? } else { Vec::new() };
    let old = base.born_before(bounds.day - 1);
    let mut players = Vec::new();
    for player in 0..bounds.players {
        let size = (base.len(), bounds.limit(player));
        let side = Player::BOTH[player % 2];
        let single = |form: usize| {
            let facts = base.facts(form);
            Ok(FactsKey {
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
        let join = |a: &FactsKey, b: &FactsKey| {
            let mut best_values: Games =
                a.best_values.iter().chain(&b.best_values).copied().collect();
            Kernel::new(&rules.store).remove_dominated(&mut best_values, side, Kernel::le)?;
            best_values.sort_unstable_by_key(|game| game.0);
            Ok(FactsKey {
                summary: a.summary.join(&b.summary, player),
                scaffold: a.scaffold.join(&b.scaffold, side)?,
                best_values,
            })
        };
        let empty = FactsKey {
            summary: Summary::empty(bounds.players, player),
            scaffold: Scaffold::default(),
            best_values: Games::new(),
        };
        let facts_keys = Automaton::new(size, (empty, 256), single, join, engine)?;
        let admission_keys =
            Automaton::new(size, (false, 0), |form| Ok(form >= old), |a, b| Ok(*a || *b), engine)?;
        rules.fresh.push(admission_keys.1);
        rules.facts_keys.push(facts_keys.1);
        players.push(PlayerSides {
            set: SideSet { games: size.0, limit: size.1, beside: None },
            admission_keys: admission_keys.0,
            facts_keys: facts_keys.0,
        });
    }
    if bounds.players > 2 {
        rules.digits = digits(&rules.facts_keys).unwrap_or_default();
    }
    Ok(Model {
        players,
        rules: Box::new(rules),
        free: true,
        is_impartial: false,
        _memory: engine.empty_reservation(),
    })
}
