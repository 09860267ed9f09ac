//! The columns. Each is also a function of any game, and a new one is one more entry here.

use std::sync::Arc;

use itertools::Itertools;

use super::signature::Function;
use super::{Fault, Machine, Settings, Type, Value};
use crate::Player::{Left, Right};
use crate::facts::{Facts, ValueFacts};
use crate::multiplayer::Verdict;
use crate::{Dyadic, Game, Player, Store, Temperature};

/// How a column is found.
pub(super) enum Source {
    /// From the facts about a two-player value, which two-player shards store.
    Value(fn(&ValueFacts, Settings) -> Value),
    /// From the same facts, or for a game in hand straight from its record. A deep game may have
    /// these although its thermograph passes a limit.
    Record(fn(&ValueFacts) -> Value, fn(&Store, Game) -> Value),
    /// From the verdict on a form, which shards of forms store.
    Verdict(fn(&Verdict) -> Value),
    Birthday,
    /// From the game itself, which is this type.
    Computed(Type, fn(&mut Machine<'_>, &Value) -> Result<Value, Fault>),
}

pub(super) struct Column {
    pub name: &'static str,
    pub result: Type,
    pub source: Source,
}

const fn value(
    name: &'static str,
    result: Type,
    get: fn(&ValueFacts, Settings) -> Value,
) -> Column {
    Column { name, result, source: Source::Value(get) }
}

const fn record(
    name: &'static str,
    result: Type,
    stored: fn(&ValueFacts) -> Value,
    direct: fn(&Store, Game) -> Value,
) -> Column {
    Column { name, result, source: Source::Record(stored, direct) }
}

const fn verdict(name: &'static str, result: Type, get: fn(&Verdict) -> Value) -> Column {
    Column { name, result, source: Source::Verdict(get) }
}

const fn computed(
    name: &'static str,
    argument: Type,
    result: Type,
    get: fn(&mut Machine<'_>, &Value) -> Result<Value, Fault>,
) -> Column {
    Column { name, result, source: Source::Computed(argument, get) }
}

fn stops(facts: &ValueFacts) -> [Dyadic; 2] {
    Player::BOTH.map(|player| facts.thermograph.stop(player))
}

fn wall(facts: &ValueFacts, player: Player) -> Value {
    Value::Wall(Arc::new(facts.thermograph.wall(player).clone()))
}

fn is_colder_than(facts: &ValueFacts, t: Dyadic) -> Value {
    (facts.thermograph.temperature() < Temperature::Finite(t)).into()
}

pub(super) static COLUMNS: &[Column] = &[
    computed("game", Type::Position, Type::Position, |_, game| Ok(game.clone())),
    computed("form", Type::Form, Type::Form, |_, form| Ok(form.clone())),
    Column { name: "birthday", result: Type::Integer, source: Source::Birthday },
    record(
        "outcome",
        Type::Outcome,
        |facts| Value::Outcome(facts.outcome),
        |store, game| Value::Outcome(store.outcome(game)),
    ),
    value("temperature", Type::Number, |facts, settings| {
        Value::Number(settings.temperature(facts.thermograph.temperature().into()))
    }),
    value("mean", Type::Number, |facts, _| facts.thermograph.mean().into()),
    record(
        "left_stop",
        Type::Number,
        |facts| stops(facts)[0].into(),
        |store, game| store.stop(game, Left).into(),
    ),
    record(
        "right_stop",
        Type::Number,
        |facts| stops(facts)[1].into(),
        |store, game| store.stop(game, Right).into(),
    ),
    value("left_wall", Type::Wall, |facts, _| wall(facts, Left)),
    value("right_wall", Type::Wall, |facts, _| wall(facts, Right)),
    record(
        "integer",
        Type::Bool,
        |facts| is_colder_than(facts, Dyadic::MINUS_ONE),
        |store, game| store.as_number(game).is_some_and(Dyadic::is_integer).into(),
    ),
    record(
        "number",
        Type::Bool,
        |facts| is_colder_than(facts, Dyadic::ZERO),
        |store, game| store.as_number(game).is_some().into(),
    ),
    record(
        "nimber",
        Type::Bool,
        |facts| facts.nimber.into(),
        |store, game| store.as_nimber(game).is_some().into(),
    ),
    record(
        "numberish",
        Type::Bool,
        |facts| (stops(facts)[0] == stops(facts)[1]).into(),
        |store, game| store.as_numberish(game).is_some().into(),
    ),
    record(
        "infinitesimal",
        Type::Bool,
        |facts| (stops(facts) == [Dyadic::ZERO; 2]).into(),
        |store, game| (store.as_numberish(game) == Some(Dyadic::ZERO)).into(),
    ),
    record(
        "dicotic",
        Type::Bool,
        |facts| facts.dicotic.into(),
        |store, game| store.is_dicotic(game).into(),
    ),
    computed("left_options", Type::Game, Type::Games, |machine, game| options(machine, game, 0..1)),
    computed("right_options", Type::Game, Type::Games, |machine, game| {
        options(machine, game, 1..2)
    }),
    computed("options", Type::Position, Type::Positions, |machine, game| {
        options(machine, game, 0..machine.forms.players())
    }),
    computed("followers", Type::Position, Type::Positions, |machine, game| match *game {
        Value::Form(form) => Ok(machine.forms.followers(form)?.into_iter().collect()),
        _ => Ok(machine.kernel.followers(game.game()?)?.into_iter().collect()),
    }),
    computed("atomic_weight", Type::Game, Type::Game, |machine, game| {
        Ok(machine.kernel.atomic_weight(game.game()?)?.into())
    }),
    verdict("loser_set", Type::Players, |verdict| verdict.loser_set().into()),
    verdict("losers", Type::Losers, |verdict| Value::Losers(verdict.losers().clone())),
    verdict("value", Type::Vector, |verdict| verdict.value().cloned().into()),
    verdict("quasi_value", Type::Vector, |verdict| verdict.quasi_value().cloned().into()),
    verdict("number_game", Type::Bool, |verdict| verdict.value().is_some().into()),
];

/// `options(g, 2)`: one player's options.
pub(super) static OPTIONS_OF: Function = Function {
    name: "options",
    parameters: &[Type::Position, Type::Number],
    result: Type::Positions,
    call: |machine, arguments| {
        let player = arguments[1].player(machine.forms.players())?;
        options(machine, &arguments[0], player..player + 1)
    },
};

/// The positions that any of these players can move to, once each.
fn options(
    machine: &mut Machine<'_>,
    game: &Value,
    players: std::ops::Range<usize>,
) -> Result<Value, Fault> {
    if let Value::Form(form) = *game {
        return Ok(players
            .flat_map(|player| machine.forms.options(form, player))
            .unique()
            .collect());
    }
    let game = game.game()?;
    let sides: Vec<_> = players
        .map(|player| machine.kernel.store.options(game, Player::BOTH[player]))
        .try_collect()?;
    Ok(sides.into_iter().flatten().unique().collect())
}

impl Column {
    /// The type of game that the column describes.
    pub(super) fn argument(&self) -> Type {
        match self.source {
            Source::Value(_) | Source::Record(..) => Type::Game,
            Source::Verdict(_) => Type::Form,
            Source::Birthday => Type::Position,
            Source::Computed(argument, _) => argument,
        }
    }

    pub(super) fn read(&self, facts: &Facts, settings: Settings) -> Option<Value> {
        match self.source {
            Source::Value(get) => facts.value.as_ref().map(|value| get(value, settings)),
            Source::Record(get, _) => facts.value.as_ref().map(get),
            Source::Verdict(get) => facts.verdict.as_ref().map(get),
            Source::Birthday => Some(u64::from(facts.birthday).into()),
            Source::Computed(..) => None,
        }
    }

    pub(super) fn compute(&self, machine: &mut Machine<'_>, game: Value) -> Result<Value, Fault> {
        let game = machine.convert(game, self.argument())?;
        match (&self.source, &game) {
            (_, Value::None) => Ok(Value::None),
            (Source::Value(get), _) => {
                Ok(get(&ValueFacts::of(&mut machine.kernel, game.game()?)?, machine.settings))
            }
            (Source::Record(_, get), _) => Ok(get(machine.kernel.store, game.game()?)),
            (Source::Verdict(get), _) => Ok(get(&*machine.forms.verdict(game.form()?)?)),
            (Source::Birthday, &Value::Form(form)) => {
                Ok(u64::from(machine.forms.birthday(form)).into())
            }
            (Source::Birthday, _) => Ok(machine.kernel.store.birthday(game.game()?).into()),
            (Source::Computed(_, get), _) => get(machine, &game),
        }
    }
}
