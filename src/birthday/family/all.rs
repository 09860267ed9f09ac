//! All two-player values in normal play, each as its canonical form.

use num_bigint::BigUint;

use super::{Construction, Counted, Family, Purpose, Size, Tally, narrower_or_earlier};
use crate::birthday::sieve::Bounds;
use crate::birthday::sieve::normal::{self as sieve, AdmissionKey, Restriction};
use crate::games::Limit;
use crate::games::facts::Representation;
use crate::language::{Machine, Value};
use crate::runtime::Result;

#[derive(Debug)]
pub(super) struct All;

impl Restriction for All {
    const ADMITS_ALL: bool = true;
    const IGNORES_INFINITESIMALS: bool = false;

    fn admits(_: &AdmissionKey, _: &AdmissionKey, _: bool) -> bool {
        true
    }
}

impl Family for All {
    fn names(&self) -> &'static [&'static str] {
        &["all"]
    }

    fn format_version(&self) -> u32 {
        1
    }

    fn describe(&self, _: usize) -> String {
        "all games".into()
    }

    fn representation(&self, players: usize) -> Option<Representation> {
        (players == 2).then_some(Representation::Values)
    }

    fn has_one_form_for_each_value(&self, _: usize) -> bool {
        false
    }

    fn exclusion(&self, _: &mut Machine<'_>, _: &Value) -> Result<Option<&'static str>, Limit> {
        Ok(None)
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
            4 => {
                "try max_options = [2, 1], which has 17,593,913 rows; `gamecensus count` reaches [4, 4], and `gamecensus sample` all of day 4"
            }
            _ => narrower_or_earlier(bounds),
        }
    }
}
