//! Finer keys for a count that asks about sides: about options, or how a game compares with constants.
//!
//! Such a question sees a side only through its *signature*: which followers of the constants it
//! reaches, and the kinds of its members. That can be joined member by member, as a key can. So each
//! facts key is paired with a signature, and the count goes on as before with the pairs.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::binomial;
use rustc_hash::FxBuildHasher;

use super::tally::Ledger;
use crate::birthday::scan::{Followers, Mask};
use crate::birthday::sieve::{Automaton, Model, PlayerSides, subsets};
use crate::games::facts::Side;
use crate::language::{Counting, Evaluator, Reads};
use crate::runtime::{Engine, Error, Result, refuse};

/// With more kinds of option, sides have so many signatures that listing them is better.
const MOST_KINDS: usize = 64;
/// Likewise, if the kinds can be chosen for a side in more ways than this.
const MOST_CHOICES: u32 = 4096;

#[derive(Default, PartialEq, Eq, Hash)]
struct Signature {
    reached: Mask,
    /// How many members there are, if the question counts them.
    size: usize,
    /// The kinds of the members, in order. They repeat only if the question counts each kind.
    kinds: Side,
}

/// A key, and an example of the sides that have it. Only the key is compared.
struct Exemplified<K> {
    key: K,
    example: Side,
}

impl<K: PartialEq> PartialEq for Exemplified<K> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<K: Eq> Eq for Exemplified<K> {}

impl<K: Hash> Hash for Exemplified<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

/// What one player's finer keys mean.
pub(super) struct FinerKeys {
    /// For each, the facts key and the signature.
    pairs: Vec<Exemplified<[u32; 2]>>,
    signatures: Vec<Exemplified<Signature>>,
    /// These hold the reservations for the signatures and for the facts keys.
    _automata: [Automaton; 2],
}

impl FinerKeys {
    /// The facts key of the sides with a finer key, and a side that the question cannot tell from them.
    pub(super) fn meaning(&self, key: u32) -> (u32, &[u32]) {
        let [facts, signature] = self.pairs[key as usize].key;
        (facts, &self.signatures[signature as usize].example)
    }
}

/// Replaces the model's facts keys by finer ones. With `only_birthday`, they forget the facts.
pub(super) fn refine(
    model: &mut Model,
    ledger: &Ledger<'_>,
    only_birthday: bool,
) -> Result<Vec<FinerKeys>> {
    let question = ledger.question;
    let kinds = kinds(ledger);
    let refine_all = || {
        let kinds = kinds?;
        let mut machine = ledger.machine(question.settings);
        let mut constants = Vec::new();
        for (expression, settings) in ledger.expressions() {
            let machine = &mut ledger.machine(settings);
            constants.extend(Evaluator::new(expression).compared_constants(machine)?);
        }
        let Some(followers) = Followers::of(constants, &mut machine.kernel) else {
            refuse!("the games that it is compared with have more than {} followers", Mask::BITS);
        };
        let counting = ledger.expressions().map(|(expression, _)| expression.counting()).max();
        let counting = counting.unwrap_or(Counting::Nothing);
        let refine_player = |(player, sides)| {
            let reached =
                ledger.games.iter().map(|game| followers.reached(&mut machine, player, game));
            let reached: Vec<Mask> = reached.try_collect()?;
            refine_sides(sides, (&reached, &kinds, counting), only_birthday, question.engine)
        };
        model.players.iter_mut().enumerate().map(refine_player).collect()
    };
    refine_all().map_err(|error| match error {
        Error::Input(_) | Error::OutOfMemory { .. } => Error::TooLarge {
            job: question.job.to_string(),
            over_budget: matches!(error, Error::OutOfMemory { .. }),
            reason: format!("it cannot be counted this finely: {error}"),
            advice: "ask less about its options, or `query` it, which lists the games".into(),
        },
        other => other,
    })
}

/// The kind of each game of the base, or none at all if the question reads no options.
fn kinds(ledger: &Ledger<'_>) -> Result<Vec<u32>> {
    let mut readers = ledger
        .expressions()
        .filter(|(expression, _)| expression.reads().has(Reads::OPTIONS))
        .map(|(expression, settings)| (Evaluator::new(expression), ledger.machine(settings)))
        .collect_vec();
    if readers.is_empty() {
        return Ok(Vec::new());
    }
    let mut kinds = Vec::new();
    let mut found = IndexSet::<_, FxBuildHasher>::default();
    for (place, game) in ledger.games.iter().enumerate() {
        let probes =
            readers.iter_mut().map(|(reader, machine)| reader.probes(machine, game.clone()));
        // A game on which a probe fails is a kind of its own.
        let kind = probes.collect::<Option<Vec<_>>>().ok_or(place);
        ledger.question.engine.check_cancelled()?;
        kinds.push(found.insert_full(kind).0 as u32);
        if found.len() > MOST_KINDS {
            refuse!("the question tells more than {MOST_KINDS} kinds of option apart");
        }
    }
    Ok(kinds)
}

fn refine_sides(
    sides: &mut PlayerSides,
    (reached, kinds, counting): (&[Mask], &[u32], Counting),
    only_birthday: bool,
    engine: &Engine,
) -> Result<FinerKeys> {
    let size = (sides.set.games, sides.set.bound_on_members());
    let alone = |game: usize| Side::from_slice(&[game as u32]);
    let longest = size.0.min(size.1);
    let kind_count = kinds.iter().unique().count();
    let choices = match counting {
        Counting::OptionsOfEachKind => {
            Some(binomial(BigUint::from(longest + kind_count), kind_count.into()))
        }
        Counting::Nothing | Counting::Options => subsets(&kind_count.into(), longest),
    };
    if choices.is_none_or(|choices| choices > MOST_CHOICES.into()) {
        refuse!("the question tells more than {MOST_CHOICES} choices of options apart");
    }
    let single = |game: usize| {
        let size = usize::from(counting > Counting::Nothing);
        let kinds = kinds.get(game).copied();
        let key = Signature { reached: reached[game], size, kinds: kinds.into_iter().collect() };
        Ok(Exemplified { key, example: alone(game) })
    };
    let join = |a: &Exemplified<Signature>, b: &Exemplified<Signature>| {
        let mut kinds: Side = itertools::merge(&a.key.kinds, &b.key.kinds).copied().collect();
        if counting < Counting::OptionsOfEachKind {
            kinds.dedup();
        }
        let key = Signature {
            reached: a.key.reached | b.key.reached,
            size: a.key.size + b.key.size,
            kinds,
        };
        Ok(Exemplified { key, example: a.example.iter().chain(&b.example).copied().collect() })
    };
    let empty = Exemplified { key: Signature::default(), example: Side::new() };
    let (of_side, signatures) =
        Automaton::new(size, (empty, 32 + 16 * longest), single, join, engine)?;
    let step = |[facts, signature]: [u32; 2], &game: &u32| {
        let facts = if only_birthday { 0 } else { sides.facts_keys.step(facts, game as usize) };
        [facts, of_side.step(signature, game as usize)]
    };
    // An automaton joins a key only with that of one game, so longer sides need no example.
    let (paired, pairs) = Automaton::new(
        size,
        (Exemplified { key: [0; 2], example: Side::new() }, 0),
        |game| Ok(Exemplified { key: step([0; 2], &(game as u32)), example: alone(game) }),
        |a, b| Ok(Exemplified { key: b.example.iter().fold(a.key, step), example: Side::new() }),
        engine,
    )?;
    let coarse = std::mem::replace(&mut sides.facts_keys, paired);
    Ok(FinerKeys { pairs, signatures, _automata: [of_side, coarse] })
}
