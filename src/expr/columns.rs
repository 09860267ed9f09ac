//! The columns. Each is also a function of any game, and a new one is one more entry here.

use std::sync::Arc;

use super::signature::Function;
use super::{Facts, Fault, Machine, Settings, Type, Value, ValueFacts};
use crate::Player::{Left, Right};
use crate::multiplayer::Verdict;
use crate::{Dyadic, Player, Temperature};

/// How a column is found.
pub(super) enum Source {
    /// From the facts about a two-player value, which two-player shards store.
    Value(fn(&ValueFacts, Settings) -> Value),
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
    value("outcome", Type::Outcome, |facts, _| Value::Outcome(facts.outcome)),
    value("temperature", Type::Number, |facts, settings| {
        Value::Number(settings.temperature(facts.thermograph.temperature().into()))
    }),
    value("mean", Type::Number, |facts, _| facts.thermograph.mean().into()),
    value("left_stop", Type::Number, |facts, _| stops(facts)[0].into()),
    value("right_stop", Type::Number, |facts, _| stops(facts)[1].into()),
    value("left_wall", Type::Wall, |facts, _| wall(facts, Left)),
    value("right_wall", Type::Wall, |facts, _| wall(facts, Right)),
    value("integer", Type::Bool, |facts, _| is_colder_than(facts, Dyadic::MINUS_ONE)),
    value("number", Type::Bool, |facts, _| is_colder_than(facts, Dyadic::ZERO)),
    value("nimber", Type::Bool, |facts, _| facts.nimber.into()),
    value("numberish", Type::Bool, |facts, _| (stops(facts)[0] == stops(facts)[1]).into()),
    value("infinitesimal", Type::Bool, |facts, _| (stops(facts) == [Dyadic::ZERO; 2]).into()),
    value("dicotic", Type::Bool, |facts, _| facts.dicotic.into()),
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
    use itertools::Itertools;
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
            Source::Value(_) => Type::Game,
            Source::Verdict(_) => Type::Form,
            Source::Birthday => Type::Position,
            Source::Computed(argument, _) => argument,
        }
    }

    pub(super) fn read(&self, facts: &Facts, settings: Settings) -> Option<Value> {
        match self.source {
            Source::Value(get) => facts.value.as_ref().map(|value| get(value, settings)),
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
            (Source::Verdict(get), _) => Ok(get(&*machine.forms.verdict(game.form()?)?)),
            (Source::Birthday, &Value::Form(form)) => {
                Ok(u64::from(machine.forms.birthday(form)).into())
            }
            (Source::Birthday, _) => Ok(machine.kernel.store.birthday(game.game()?).into()),
            (Source::Computed(_, get), _) => get(machine, &game),
        }
    }
}
