//! Grundy's game: split a heap in two of different sizes.

use std::ops::RangeInclusive;

use crate::games::Player;
use crate::rules::heaps::HeapGame;
use crate::rules::{AnyRules, Description, Shape};

pub(super) fn rules() -> AnyRules {
    Grundy.into_rules(Description::new("grundy", Shape::Heaps, &[]))
}

#[derive(Clone)]
struct Grundy;

impl HeapGame for Grundy {
    #[inline]
    fn moves(&self, heap: u32, _: Player, mut leave: impl FnMut(&[u32])) {
        (1..heap.div_ceil(2)).for_each(|small| leave(&[small, heap - small]));
    }

    fn is_impartial(&self) -> bool {
        true
    }

    fn amounts(&self) -> RangeInclusive<u32> {
        1..=1
    }
}
