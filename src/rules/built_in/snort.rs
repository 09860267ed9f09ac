//! Snort: place a stone on an empty cell or vertex that is next to no enemy stone.

use super::colouring::Colouring;
use crate::rules::AnyRules;

pub(super) fn rules() -> AnyRules {
    Colouring { avoids_enemy: true, rows_for_each_value: 300 }.named("snort")
}
