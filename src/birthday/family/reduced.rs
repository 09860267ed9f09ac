//! The reduced canonical forms: the simplest of the values that differ by an infinitesimal.

use num_bigint::BigUint;

use super::{Construction, Counted, Family, Purpose, Size, Tally, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::Limit;
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct Reduced;

impl Restriction for Reduced {
    const ADMITS_ALL: bool = false;
    const IGNORES_INFINITESIMALS: bool = true;

    fn admits(left: &AdmissionKey, right: &AdmissionKey, is_irreversible: bool) -> bool {
        match left.stop.zip(right.stop) {
            Some((high, low)) if high >= low => high > low && is_irreversible,
            // A reduced game that is not hot is a number.
            _ => !left.hot && !right.hot,
        }
    }
}

impl Family for Reduced {
    fn names(&self) -> &'static [&'static str] {
        &["reduced"]
    }

    fn format_version(&self) -> u32 {
        1
    }

    fn describe(&self, _: usize) -> String {
        "all reduced games".into()
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        (players == 2).then_some(Representation::Values)
    }

    fn has_one_form_for_each_value(&self, _: usize) -> bool {
        false
    }

    fn exclusion(
        &self,
        machine: &mut Machine<'_>,
        game: &Value,
    ) -> Result<Option<&'static str>, Limit> {
        let is_member = match *game {
            Value::Game(game) => machine.kernel.reduced(game)? == game,
            _ => false,
        };
        Ok((!is_member).then_some("it is not reduced"))
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        None
    }

    fn construction(&self) -> Construction {
        Construction::BySides(sieve::model::<Self>)
    }

    fn size(&self, _: &Bounds, _: Option<&BigUint>) -> Size {
        Size::NoFormula
    }

    fn count_by_formula(&self, _: &Bounds, _: &[&str], _: &mut dyn Tally) -> Result<Counted> {
        Ok(Counted::Nothing)
    }

    fn advice(&self, bounds: &Bounds, _: Purpose) -> &'static str {
        match bounds.day {
            5 if bounds.widest_limit() > 1 => "try max_options = [1, 1], or day = 4",
            _ => narrower_or_earlier(bounds),
        }
    }
}
