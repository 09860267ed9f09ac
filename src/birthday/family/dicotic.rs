//! The dicotic, or all-small, values: in every follower, both players can move or neither can.

use super::{Construction, Exclusion, Family, Purpose, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct Dicotic;

impl Restriction for Dicotic {
    fn admits(left: &AdmissionKey, right: &AdmissionKey, _: bool) -> bool {
        left.occupied && right.occupied
    }
}

impl Family for Dicotic {
    fn names(&self) -> &'static [&'static str] {
        &["dicotic", "all-small", "allsmall", "dicot", "dicots"]
    }

    fn describe(&self, _: usize) -> String {
        "all dicotic games".into()
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        (players == 2).then_some(Representation::Values)
    }

    fn exclusion(&self, machine: &mut Machine<'_>, game: &Value) -> Result<Option<Exclusion>> {
        let is_member = game.game().is_ok_and(|game| machine.kernel.store.is_dicotic(game));
        Ok((!is_member).then_some(Exclusion::Not("dicotic")))
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        Some("dicotic")
    }

    fn construction(&self) -> Construction {
        Construction::BySides(sieve::model::<Self>)
    }

    fn advice(&self, bounds: &Bounds, _: Purpose) -> &'static str {
        narrower_or_earlier(bounds, true)
    }
}
