//! The operators and the pieces of literals, as functions named by their symbols.

use super::signature::{Function, function};
use super::{Fault, Machine, Scalar, Type, Value};
use crate::limit::{Budgeted, MAX_DEPTH};
use crate::{Dyadic, Game, Limit, Rational};

const G: Type = Type::Game;
const F: Type = Type::Form;
const I: Type = Type::Integer;
const N: Type = Type::Number;

pub(super) static OPERATORS: &[Function] = &[
    function("+", &[I, I], I, |_, a| add(a[0].scalar()?, a[1].scalar()?)),
    function("+", &[N, N], N, |_, a| add(a[0].scalar()?, a[1].scalar()?)),
    function("+", &[G, G], G, |m, a| Ok(m.kernel.add(a[0].game()?, a[1].game()?)?.into())),
    function("+", &[F, F], F, |m, a| Ok(m.forms.add(a[0].form()?, a[1].form()?)?.into())),
    function("-", &[I, I], I, |_, a| add(a[0].scalar()?, &negate(a[1].scalar()?))),
    function("-", &[N, N], N, |_, a| add(a[0].scalar()?, &negate(a[1].scalar()?))),
    function("-", &[G, G], G, |m, a| Ok(m.kernel.sub(a[0].game()?, a[1].game()?)?.into())),
    function("-", &[F, F], F, |m, a| {
        let inverse = m.forms.inverse(a[1].form()?)?;
        Ok(m.forms.add(a[0].form()?, inverse)?.into())
    }),
    function("-", &[I], I, |_, a| Ok(Value::Number(negate(a[0].scalar()?)))),
    function("-", &[N], N, |_, a| Ok(Value::Number(negate(a[0].scalar()?)))),
    function("-", &[G], G, |m, a| Ok(m.kernel.neg(a[0].game()?)?.into())),
    function("-", &[F], F, |m, a| Ok(m.forms.inverse(a[0].form()?)?.into())),
    function("/", &[N, N], N, |_, a| {
        let reciprocal = Rational::from(1_i64).checked_div(operand(a[1].rational()?)?);
        multiply(
            a[0].scalar()?,
            &Scalar::Finite(reciprocal.ok_or_else(|| Fault::new("division by zero"))?),
        )
    }),
    function("+-", &[Type::Games], G, |m, a| {
        let left: Vec<Game> = a[0].list()?.iter().map(Value::game).collect::<Result<_, _>>()?;
        let right: Vec<Game> =
            left.iter().map(|&game| m.kernel.neg(game)).collect::<Result<_, _>>()?;
        Ok(m.kernel.game(&left, &right)?.into())
    }),
    function("+-", &[Type::Forms], F, |m, a| {
        let left: Vec<_> = a[0].list()?.iter().map(Value::form).collect::<Result<_, _>>()?;
        let right = left.iter().map(|&form| m.forms.inverse(form)).collect::<Result<_, _>>()?;
        Ok(m.forms.form(&[left, right])?.into())
    }),
    function("^*", &[N, N], G, |m, a| {
        Ok(m.kernel
            .number_up_star(Dyadic::ZERO, a[0].integer()?, a[1].integer()?.unsigned_abs())?
            .into())
    }),
    function("^[]", &[N], G, |m, a| Ok(power_sum(m, a[0].integer()?, false)?.into())),
    function("^<>", &[N], G, |m, a| {
        let n = a[0].integer()?;
        if n == 0 {
            return Err(Fault::new("the powers of up begin at 1"));
        }
        let before = power_sum(m, n - 1, true)?;
        let reply = m.kernel.neg(before)?;
        Ok(m.kernel.game(&[Game::ZERO], &[reply])?.into())
    }),
    function("[]", &[Type::Vector, Type::Numbers], N, index),
    function("[]", &[Type::Losers, Type::Numbers], Type::Players, index),
    function("[]", &[Type::Wall, Type::Numbers], N, index),
];

/// Reducing a fraction takes time that grows as the square of its length, so the length is limited.
fn operand(number: &Rational) -> Result<&Rational, Fault> {
    let message = "this number is too long to compute with: the limit is 32,768 bits";
    if number.bits() > 1 << 15 { Err(Fault::new(message)) } else { Ok(number) }
}

pub(super) fn negate(number: &Scalar) -> Scalar {
    match number {
        Scalar::MinusInfinity => Scalar::Infinity,
        Scalar::Finite(number) => Scalar::Finite(-number),
        Scalar::Infinity => Scalar::MinusInfinity,
    }
}

/// `inf - inf` is none, so that an integer's temperature stops no query.
fn add(a: &Scalar, b: &Scalar) -> Result<Value, Fault> {
    Ok(match (a, b) {
        (Scalar::Finite(a), Scalar::Finite(b)) => (operand(a)? + operand(b)?).into(),
        (Scalar::Finite(_), infinite) | (infinite, Scalar::Finite(_)) => {
            Value::Number(infinite.clone())
        }
        _ if a == b => Value::Number(a.clone()),
        _ => Value::None,
    })
}

pub(super) fn multiply(a: &Scalar, b: &Scalar) -> Result<Value, Fault> {
    let zero = Scalar::Finite(Rational::ZERO);
    Ok(match (a, b) {
        (Scalar::Finite(a), Scalar::Finite(b)) => (operand(a)? * operand(b)?).into(),
        _ if *a == zero || *b == zero => Value::None,
        _ if (*a > zero) == (*b > zero) => Value::Number(Scalar::Infinity),
        _ => Value::Number(Scalar::MinusInfinity),
    })
}

/// `^[n]`, which is `{^[n-1] | *}`, or `^[n]*`, which is `{0, ^[n-1]* | 0}`.
fn power_sum(machine: &mut Machine<'_>, n: i64, starred: bool) -> Result<Game, Limit> {
    if n > MAX_DEPTH.into() {
        return Err(Limit::Depth);
    }
    let star = machine.kernel.number_up_star(Dyadic::ZERO, 0, 1)?;
    machine.kernel.descend(|kernel| match starred {
        false => (0..n).try_fold(Game::ZERO, |game, _| kernel.game(&[game], &[star])),
        true => (0..n).try_fold(star, |game, _| kernel.game(&[Game::ZERO, game], &[Game::ZERO])),
    })
}

/// `value[1]`, `losers[231]` and `left_wall[1/2]`.
fn index(machine: &mut Machine<'_>, arguments: &[Value]) -> Result<Value, Fault> {
    let players = machine.forms.players();
    match (&arguments[0], arguments[1].list()?) {
        (Value::Losers(losers), _) => {
            let set = losers.under(&arguments[1].players(players)?);
            Ok(set
                .ok_or_else(|| Fault::new("an order of play names each player exactly once"))?
                .into())
        }
        (Value::Vector(value), [player]) => {
            Ok(value.coordinates().swap_remove(player.player(players)?).into())
        }
        (Value::Wall(wall), [t]) => Ok(wall.at(t.wall_temperature()?).into()),
        _ => Err(Fault::new("expected one index")),
    }
}
