//! The keys of the sides of forms. A side's admission key is 1 if any member was born yesterday, and
//! a tuple of sides is a new form if any of them has that key.
//!
//! With two players, the thermograph comes from the options' walls alone (Theorem 20). Only an
//! infinitesimal is canonicalized, to see whether its value is dicotic or a nimber.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::birthday::sieve::{
    AutomatonBuilder, Base, Bounds, FamilyRules, Model, PackedKeys, PlayerSides, Scaffold, SideSet,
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

#[derive(Default)]
struct AllForms {
    day: u32,
    store: Store,
    facts_keys: Vec<Vec<FactsKey>>,
    /// For each player and facts key, its block of losers as one digit of a cache key. It is empty
    /// if there are too many tuples of blocks for a cache to help.
    digits: Vec<Vec<u32>>,
}

const MAX_CACHE_KEYS: u32 = 1 << 22;

fn digits(facts_keys: &[Vec<FactsKey>]) -> Option<Vec<Vec<u32>>> {
    // The loser set is the lowest digit.
    let mut weight = 1 << facts_keys.len();
    let mut digits = Vec::new();
    for keys in facts_keys {
        let mut blocks = IndexSet::<&Block, FxBuildHasher>::default();
        let places = keys.iter().map(|key| blocks.insert_full(key.summary.block()).0).collect_vec();
        let next = u32::checked_mul(weight, blocks.len() as u32)?;
        if next > MAX_CACHE_KEYS {
            return None;
        }
        digits.push(places.into_iter().map(|place| place as u32 * weight).collect());
        weight = next;
    }
    Some(digits)
}

impl AllForms {
    fn summaries(&self, facts_keys: &[u32]) -> SmallVec<[&Summary; MAX_PLAYERS]> {
        let mut summaries = SmallVec::new();
        for (&key, meanings) in facts_keys.iter().zip(&self.facts_keys) {
            summaries.push(&meanings[key as usize].summary);
        }
        summaries
    }
}

impl FamilyRules for AllForms {
    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        let is_new = head.contains(&1);
        let keys = &packed.admission_keys;
        bits::those(keys.len(), |place| is_new || keys[place] == 1)
    }

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        let verdict = Some(Verdict::new(&self.summaries(facts_keys))?);
        let mut facts = Facts { verdict, ..Facts::born_on(self.day) };
        if let &[left, right] = facts_keys {
            let left = &self.facts_keys[0][left as usize];
            let right = &self.facts_keys[1][right as usize];
            let value = facts.value.insert(Scaffold::facts(&left.scaffold, &right.scaffold)?);
            if Player::BOTH.map(|player| value.thermograph.stop(player)) == [Dyadic::ZERO; 2] {
                let game = Kernel::new(&self.store).game(&left.best_values, &right.best_values)?;
                value.dicotic = self.store.is_dicotic(game);
                value.nimber = self.store.as_nimber(game).is_some();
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
        let digits = facts_keys.iter().zip(&self.digits).map(|(&key, digits)| digits[key as usize]);
        Some(u32::from(set.0) + digits.sum::<u32>())
    }
}

/// The value of each form of a two-player base.
fn values(base: &Base, store: &Store) -> Result<Vec<Game>, Limit> {
    let mut kernel = Kernel::new(store);
    let mut values = Vec::with_capacity(base.len());
    for form in 0..base.len() {
        let side = |player| base.options(form, player).iter().map(|&to| values[to as usize]);
        values.push(kernel.canonicalize([side(0).collect(), side(1).collect()])?);
    }
    Ok(values)
}

pub(super) fn model(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Model> {
    let mut rules = AllForms { day: bounds.day, ..AllForms::default() };
    let values = if bounds.players == 2 { values(base, &rules.store)? } else { Vec::new() };
    let old = base.born_before(bounds.day - 1);
    let mut players = Vec::new();
    for player in 0..bounds.players {
        let set = SideSet { games: base.len(), limit: bounds.limit(player), beside: None };
        let side = Player::BOTH[player % 2];
        let single = |form: usize| {
            let facts = base.facts(form);
            let summary = Summary::of(facts.of_form(), player);
            let scaffold = facts.value.as_ref().map(|it| Scaffold::of(it, side)).transpose()?;
            let best_values = values.get(form).copied().into_iter().collect();
            Ok(FactsKey { summary, scaffold: scaffold.unwrap_or_default(), best_values })
        };
        let join = |a: &FactsKey, b: &FactsKey| {
            let mut best_values: Games =
                a.best_values.iter().chain(&b.best_values).copied().collect();
            Kernel::new(&rules.store).remove_dominated(&mut best_values, side, Kernel::le)?;
            best_values.sort_unstable_by_key(|game| game.0);
            let summary = a.summary.join(&b.summary, player);
            Ok(FactsKey { summary, scaffold: a.scaffold.join(&b.scaffold, side)?, best_values })
        };
        let summary = Summary::empty(bounds.players, player);
        let empty = FactsKey { summary, scaffold: Scaffold::default(), best_values: Games::new() };
        let builder = AutomatonBuilder { games: set.games, limit: set.limit, engine };
        let (facts_keys, meanings) = builder.build(empty, 256, single, join)?;
        let admission_keys = builder.any_member(|form| form >= old)?;
        rules.facts_keys.push(meanings);
        players.push(PlayerSides { set, admission_keys, facts_keys });
    }
    if bounds.players > 2 {
        rules.digits = digits(&rules.facts_keys).unwrap_or_default();
    }
    Ok(Model::new(players, rules, engine.empty_reservation()))
}
