//! The dicotic, or all-small, values: in every follower, both players can move or neither can.

use num_bigint::BigUint;

use super::{Construction, Counted, Family, Purpose, Size, Tally, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::Limit;
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct Dicotic;

impl Restriction for Dicotic {
    const ADMITS_ALL: bool = false;
    const IGNORES_INFINITESIMALS: bool = false;

    fn admits(left: &AdmissionKey, right: &AdmissionKey, _: bool) -> bool {
        left.occupied && right.occupied
    }
}

impl Family for Dicotic {
    fn names(&self) -> &'static [&'static str] {
        &["dicotic", "all-small", "allsmall", "dicot", "dicots"]
    }

    fn format_version(&self) -> u32 {
        1
    }

    fn describe(&self, _: usize) -> String {
        "all dicotic games".into()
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
        let is_member = game.game().is_ok_and(|game| machine.kernel.store.is_dicotic(game));
        Ok((!is_member).then_some("it is not dicotic"))
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        Some("dicotic")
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
