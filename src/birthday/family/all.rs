//! All two-player values in normal play, each as its canonical form.

use super::{Construction, Exclusion, Family, Purpose, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct All;

impl Restriction for All {
    const ADMITS_ALL: bool = true;

    fn admits(_: &AdmissionKey, _: &AdmissionKey, _: bool) -> bool {
        true
    }
}

impl Family for All {
    fn names(&self) -> &'static [&'static str] {
        &["all"]
    }

    fn describe(&self, _: usize) -> String {
        "all games".into()
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        (players == 2).then_some(Representation::Values)
    }

    fn exclusion(&self, _: &mut Machine<'_>, _: &Value) -> Result<Option<Exclusion>> {
        Ok(None)
    }

    fn construction(&self) -> Construction {
        Construction::BySides(sieve::model::<Self>)
    }

    fn advice(&self, bounds: &Bounds, _: Purpose) -> &'static str {
        match bounds.day {
            4 => {
                "try max_options = [2, 1], which has 17,593,913 rows; `gamecensus count` reaches [4, 4], and `gamecensus sample` all of day 4"
            }
            _ => narrower_or_earlier(bounds, false),
        }
    }
}
