//! The functions. A new one is one more entry here.
//!
//! Several entries may share a name, and the checker picks the one whose arguments need the least
//! conversion. In each entry, `m` is the [`Machine`] and `a` is the arguments.

use super::signature::{Function, function};
use super::{Fault, Machine, Scalar, Type, Value, arithmetic, strategies};
use crate::{Game, Limit, Player, Relation};

const G: Type = Type::Game;
const F: Type = Type::Form;
const N: Type = Type::Number;

pub(super) static FUNCTIONS: &[Function] = &[
    function("cool", &[G, N], G, |m, a| match a[1] {
        Value::Number(Scalar::MinusInfinity) => Err(Limit::Cooling.into()),
        _ => Ok(m.kernel.cool(a[0].game()?, a[1].dyadic()?)?.into()),
    }),
    function("freeze", &[G], G, |m, a| Ok(m.kernel.freeze(a[0].game()?)?.into())),
    function("heat", &[G, G], G, |m, a| Ok(m.kernel.heat(a[0].game()?, a[1].game()?)?.into())),
    function("overheat", &[G, G, G], G, |m, a| {
        Ok(m.kernel.overheat(a[0].game()?, a[1].game()?, a[2].game()?)?.into())
    }),
    function("left_scaffold", &[G, N], N, |m, a| {
        Ok(m.kernel.scaffold(a[0].game()?, Player::Left, a[1].wall_temperature()?)?.into())
    }),
    function("right_scaffold", &[G, N], N, |m, a| {
        Ok(m.kernel.scaffold(a[0].game()?, Player::Right, a[1].wall_temperature()?)?.into())
    }),
    function("reduced", &[G], G, |m, a| Ok(m.kernel.reduced(a[0].game()?)?.into())),
    function("canonical", &[G], G, |_, a| Ok(a[0].clone())),
    function("norton", &[G, G], G, |m, a| Ok(m.kernel.norton(a[0].game()?, a[1].game()?)?.into())),
    function("ordinal_sum", &[G, G], G, |m, a| {
        Ok(m.kernel.ordinal_sum(a[0].game()?, a[1].game()?)?.into())
    }),
    function("incentives", &[G], Type::Games, |m, a| incentives(m, &a[0], &Player::BOTH)),
    function("left_incentives", &[G], Type::Games, |m, a| incentives(m, &a[0], &[Player::Left])),
    function("right_incentives", &[G], Type::Games, |m, a| incentives(m, &a[0], &[Player::Right])),
    function("compare", &[G, G], Type::Relation, |m, a| {
        Ok(Value::Relation(m.kernel.compare(a[0].game()?, a[1].game()?)?))
    }),
    function("confused", &[G, G], Type::Bool, |m, a| {
        Ok((m.kernel.compare(a[0].game()?, a[1].game()?)? == Relation::Confused).into())
    }),
    function("tiny", &[G], G, |m, a| Ok(tiny(m, &a[0])?.into())),
    function("miny", &[G], G, |m, a| {
        let tiny = tiny(m, &a[0])?;
        Ok(m.kernel.neg(tiny)?.into())
    }),
    function("times", &[N, N], N, |_, a| arithmetic::multiply(a[0].scalar()?, a[1].scalar()?)),
    function("times", &[N, G], G, |m, a| Ok(m.kernel.times(a[0].integer()?, a[1].game()?)?.into())),
    function("times", &[N, F], F, |m, a| {
        let copies = a[0].integer()?;
        let form = if copies < 0 { m.forms.inverse(a[1].form()?)? } else { a[1].form()? };
        Ok(m.forms.sum(0..copies.unsigned_abs() as usize, |_, _| Ok(form))?.into())
    }),
    function("times", &[G, N], G, |m, a| Ok(m.kernel.times(a[1].integer()?, a[0].game()?)?.into())),
    function("abs", &[N], N, |_, a| {
        Ok(Value::Number(arithmetic::negate(a[0].scalar()?).max(a[0].scalar()?.clone())))
    }),
    function("min", &[N, N], N, |_, a| {
        Ok(Value::Number(a[0].scalar()?.min(a[1].scalar()?).clone()))
    }),
    function("max", &[N, N], N, |_, a| {
        Ok(Value::Number(a[0].scalar()?.max(a[1].scalar()?).clone()))
    }),
    function("count", &[Type::Games], Type::Integer, count),
    function("count", &[Type::Forms], Type::Integer, count),
    function("count", &[Type::Players], Type::Integer, count),
    function("lead", &[N, N], F, |m, a| {
        Ok(m.forms.lead(a[0].player(m.forms.players())?, a[1].dyadic()?)?.into())
    }),
    function("with_value", &[Type::Vector], F, |m, a| match &a[0] {
        Value::Vector(value) => Ok(m.forms.with_value(value)?.into()),
        _ => Ok(Value::None),
    }),
    function("inverse", &[F], F, |m, a| Ok(m.forms.inverse(a[0].form()?)?.into())),
    function("permute", &[F, N], F, |m, a| {
        Ok(m.forms.permute(a[0].form()?, &a[1].players(m.forms.players())?)?.into())
    }),
    function("anti_options", &[F, N, N], Type::Forms, anti_options),
    function("arrows", &[G, G], Type::Integer, strategies::arrows),
    function("arrows", &[F, F], Type::Integer, strategies::arrows),
    function("strategies", &[Type::Position], Type::Integer, |m, a| {
        strategies::count(m, &a[0], Player::Right)
    }),
    function("first_strategies", &[Type::Position], Type::Integer, |m, a| {
        strategies::count(m, &a[0], Player::Left)
    }),
];

fn incentives(machine: &mut Machine<'_>, game: &Value, players: &[Player]) -> Result<Value, Fault> {
    Ok(machine.kernel.incentives(game.game()?, players)?.into_iter().collect())
}

fn tiny(machine: &mut Machine<'_>, size: &Value) -> Result<Game, Fault> {
    let threat = machine.kernel.neg(size.game()?)?;
    let reply = machine.kernel.game(&[Game::ZERO], &[threat])?;
    Ok(machine.kernel.game(&[Game::ZERO], &[reply])?)
}

fn count(_: &mut Machine<'_>, arguments: &[Value]) -> Result<Value, Fault> {
    let count = match &arguments[0] {
        Value::Players(set) => set.players().count(),
        list => list.list()?.len(),
    };
    Ok((count as u64).into())
}

/// `anti_options(g, i, j)`: player `i`'s anti-`j` options, or none if `g` has no quasi value.
fn anti_options(machine: &mut Machine<'_>, arguments: &[Value]) -> Result<Value, Fault> {
    let forms = &mut machine.forms;
    let form = arguments[0].form()?;
    let mover = arguments[1].player(forms.players())?;
    let opponent = arguments[2].player(forms.players())?;
    let Some(value) = forms.verdict(form)?.quasi_value().cloned() else { return Ok(Value::None) };
    let mut found = Vec::new();
    for option in forms.options(form, mover) {
        if let Some(after) = forms.verdict(option)?.quasi_value()
            && value.anti(mover, after)?.contains(opponent)
        {
            found.push(option);
        }
    }
    Ok(found.into_iter().collect())
}
