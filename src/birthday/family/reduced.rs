//! The reduced canonical forms: the simplest of the values that differ by an infinitesimal.

use super::{Construction, Exclusion, Family, Purpose, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct Reduced;

impl Restriction for Reduced {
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

    fn describe(&self, _: usize) -> String {
        "all reduced games".into()
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        (players == 2).then_some(Representation::Values)
    }

    fn exclusion(&self, machine: &mut Machine<'_>, game: &Value) -> Result<Option<Exclusion>> {
        let is_member = match *game {
            Value::Game(game) => machine.kernel.reduced(game)? == game,
            _ => false,
        };
        Ok((!is_member).then_some(Exclusion::Not("reduced")))
    }

    fn construction(&self) -> Construction {
        Construction::BySides(sieve::model::<Self>)
    }

    fn advice(&self, bounds: &Bounds, _: Purpose) -> &'static str {
        narrower_or_earlier(bounds, true)
    }
}
