//! The numbers. For two players they are the dyadic rationals. For more, they are the values of the
//! number games, and a row is the first form found with its value.

mod list;

use num_bigint::BigUint;

use super::{Construction, Counted, Family, Size, Tally};
use crate::birthday::sieve::Bounds;
use crate::games::facts::Representation;
use crate::games::{Dyadic, Store};
use crate::language::{Context, Machine, Settings, Value};
use crate::runtime::Result;
pub(super) use list::values_born_next;

/// The columns that a number's sign, birthday and denominator fix. The second list is true or false.
const MEASURES: [&str; 4] = ["birthday", "outcome", "temperature", "nim_value"];
const FLAGS: [&str; 6] = ["integer", "number", "nimber", "numberish", "infinitesimal", "dicotic"];

#[derive(Debug)]
pub(super) struct Numbers;

/// Whether the bounds leave every two-player number born by their day.
fn has_every_number(bounds: &Bounds) -> bool {
    bounds.players == 2 && bounds.narrowest_limit() > 0
}

impl Family for Numbers {
    fn names(&self) -> &'static [&'static str] {
        &["numbers", "number"]
    }

    fn describe(&self, players: usize) -> String {
        match players {
            2 => "all numbers".into(),
            _ => format!("all values of {players}-player numbers"),
        }
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        Some(if players == 2 { Representation::Values } else { Representation::Forms(players) })
    }

    fn has_one_form_for_each_value(&self, players: usize) -> bool {
        players > 2
    }

    fn exclusion(&self, machine: &mut Machine<'_>, game: &Value) -> Result<Option<&'static str>> {
        Ok(match *game {
            Value::Game(game) if machine.kernel.store.as_number(game).is_some() => None,
            Value::Form(form) if machine.forms.verdict(form)?.value().is_some() => None,
            Value::Form(_) => Some("it is no number game"),
            _ => Some("it is not a number"),
        })
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        Some("number_game")
    }

    fn construction(&self) -> Construction {
        Construction::Listed { games: list::games, facts: list::facts }
    }

    fn size(&self, bounds: &Bounds, options: Option<&BigUint>) -> Size {
        // Every number born by the day is a lead that one player can have over another.
        let leads = 2_f64.powi(bounds.day as i32 + 1) - 1.0;
        match options {
            Some(options) if has_every_number(bounds) => Size::Exactly(options * 2_u8 + 1_u8),
            _ if bounds.players > 2 => list::too_many_to_try(leads, bounds.players)
                .map_or(Size::NoFormula, Size::OutOfReach),
            _ => Size::NoFormula,
        }
    }

    /// Day `n` brings the integer `n`, and the `2^(e-1)` numbers with the denominator `2^e` and the
    /// whole part `n - 1 - e`, and their negatives.
    fn count(&self, bounds: &Bounds, columns: &[&str], tally: &mut dyn Tally) -> Result<Counted> {
        let is_given = |column: &&str| MEASURES.contains(column) || FLAGS.contains(column);
        if !has_every_number(bounds) || !columns.iter().all(is_given) {
            return Ok(Counted::Nothing);
        }
        let store = Store::new();
        let mut machine = Machine::new(&store, &Context::values(), Settings::default());
        let mut add = |number: Dyadic, count: &BigUint| {
            let game = machine.kernel.number(number)?.into();
            tally.add(&machine.facts(&game)?, count)
        };
        add(Dyadic::ZERO, &1_u8.into())?;
        for day in 1..=bounds.day {
            for exponent in 0..day {
                let whole = Dyadic::new((day - 1 - exponent).into(), 0)?;
                let least = whole.checked_add(Dyadic::new(1, exponent)?)?;
                let count = BigUint::from(1_u8) << exponent.saturating_sub(1);
                add(least, &count)?;
                add(-least, &count)?;
            }
        }
        Ok(Counted::All)
    }
}
