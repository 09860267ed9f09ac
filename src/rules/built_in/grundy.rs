//! Grundy's game: split a heap in two of different sizes.

use std::ops::RangeInclusive;

use crate::games::Player;
use crate::rules::heaps::{Cut, HeapGame};
use crate::rules::{AnyRules, Description, Shape};

pub(super) fn rules() -> AnyRules {
    Grundy.into_rules(Description::new("grundy", Shape::Heaps, &[]))
}

#[derive(Clone)]
struct Grundy;

impl HeapGame for Grundy {
    #[inline]
    fn cuts(&self, heap: u64, _: Player, mut visit: impl FnMut(Cut)) {
        if heap >= 3 {
            visit(Cut::Split { rest: heap, may_be_equal: false });
        }
    }

    fn is_impartial(&self) -> bool {
        true
    }

    fn amounts(&self) -> RangeInclusive<u32> {
        1..=1
    }
}
