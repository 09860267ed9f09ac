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
use crate::birthday::job::Job;
use crate::birthday::scan::{Followers, Mask};
use crate::birthday::sieve::{Automaton, AutomatonBuilder, Model, PlayerSides, subsets};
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
    example: Example,
}

/// One of the sides that have a key. It is no part of the key, so all examples count as equal.
#[derive(Default, Eq)]
struct Example(Side);

impl PartialEq for Example {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Example {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// What one player's finer keys mean.
pub(super) struct FinerKeys {
    /// For each, the facts key and the signature.
    pairs: Vec<([u32; 2], Example)>,
    signatures: Vec<Signature>,
    /// These hold the reservations for the signatures and for the facts keys.
    _automata: [Automaton; 2],
}

impl FinerKeys {
    /// The facts key of the sides with a finer key, and one side that has their signature.
    pub(super) fn meaning(&self, key: u32) -> (u32, &[u32]) {
        let ([facts, signature], _) = self.pairs[key as usize];
        (facts, &self.signatures[signature as usize].example.0)
    }
}

/// Completes a refusal from [`refine`].
pub(super) fn too_fine(job: &Job, error: Error) -> Error {
    match error {
        Error::Input(_) | Error::OutOfMemory { .. } => Error::TooLarge {
            job: job.to_string(),
            over_budget: matches!(error, Error::OutOfMemory { .. }),
            reason: format!("it cannot be counted this finely: {error}"),
            advice: "ask less about its options, or `query` it, which lists the games".into(),
        },
        other => other,
    }
}

/// All that a question reads of one player's options.
struct Probes<'a> {
    /// For each game of the base, the followers of the constants that it reaches.
    reached: &'a [Mask],
    /// From [`kinds`].
    kinds: &'a [u32],
    counting: Counting,
    only_birthday: bool,
}

/// Replaces the model's facts keys by finer ones. With `only_birthday`, they forget the facts.
pub(super) fn refine(
    model: &mut Model,
    ledger: &Ledger<'_>,
    only_birthday: bool,
) -> Result<Vec<FinerKeys>> {
    let kinds = &kinds(ledger)?;
    let mut machine = ledger.machine(ledger.question.settings);
    let mut constants = Vec::new();
    let mut counting = Counting::Nothing;
    for (expression, settings) in ledger.expressions() {
        let machine = &mut ledger.machine(settings);
        constants.extend(Evaluator::new(expression).compared_constants(machine)?);
        counting = counting.max(expression.counting());
    }
    let Some(followers) = Followers::of(constants, &mut machine.kernel) else {
        refuse!("the games that it is compared with have more than {} followers", Mask::BITS);
    };
    let mut finer = Vec::new();
    for (player, sides) in model.players.iter_mut().enumerate() {
        let reached = ledger.games.iter().map(|game| followers.reached(&mut machine, player, game));
        let reached: Vec<Mask> = reached.try_collect()?;
        let probes = Probes { reached: &reached, kinds, counting, only_birthday };
        finer.push(refine_sides(sides, probes, ledger.question.engine)?);
    }
    Ok(finer)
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

fn refine_sides(sides: &mut PlayerSides, probes: Probes<'_>, engine: &Engine) -> Result<FinerKeys> {
    let Probes { reached, kinds, counting, only_birthday } = probes;
    let limit = sides.set.bound_on_members();
    let builder = AutomatonBuilder { games: sides.set.games, limit, engine };
    let alone = |game: usize| Example(Side::from_slice(&[game as u32]));
    let longest = limit.min(sides.set.games);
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
        let kinds = Side::from_iter(kinds.get(game).copied());
        Ok(Signature { reached: reached[game], size, kinds, example: alone(game) })
    };
    let join = |a: &Signature, b: &Signature| {
        let mut kinds: Side = itertools::merge(&a.kinds, &b.kinds).copied().collect();
        if counting < Counting::OptionsOfEachKind {
            kinds.dedup();
        }
        let example = Example(a.example.0.iter().chain(&b.example.0).copied().collect());
        Ok(Signature { reached: a.reached | b.reached, size: a.size + b.size, kinds, example })
    };
    let owned_bytes = 32 + 16 * longest;
    let (of_side, signatures) = builder.build(Signature::default(), owned_bytes, single, join)?;
    let step = |[facts, signature]: [u32; 2], &game: &u32| {
        let facts = if only_birthday { 0 } else { sides.facts_keys.step(facts, game as usize) };
        [facts, of_side.step(signature, game as usize)]
    };
    // An automaton joins a key only with that of one game, so longer sides need no example.
    let (paired, pairs) = builder.build(
        ([0; 2], Example::default()),
        0,
        |game| Ok((step([0; 2], &(game as u32)), alone(game))),
        |&(pair, _), (_, Example(side))| Ok((side.iter().fold(pair, step), Example::default())),
    )?;
    let coarse = std::mem::replace(&mut sides.facts_keys, paired);
    Ok(FinerKeys { pairs, signatures, _automata: [of_side, coarse] })
}
