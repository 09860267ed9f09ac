//! The memo table of `g <= h`. A pair of games is their two handles in one word.
//!
//! Most comparisons are cheap to repeat, so they go in a cache of fixed size that overwrites old
//! entries. The costly ones go in a map, so that a deep comparison never repeats its work.

use crate::limit::{Budget, Charge, Memo};

const RECENT_BITS: u32 = 16;

#[derive(Default)]
pub(super) struct Comparisons {
    /// Pairs that compare false, then pairs that compare true. It is allocated only after 2,000
    /// comparisons, so that a short-lived kernel stays cheap.
    recent: Vec<[u64; 2]>,
    recent_bytes: Charge,
    unrecorded: u32,
    pub costly: Memo<u64, bool>,
}

impl Comparisons {
    #[inline]
    fn slot(pair: u64) -> usize {
        (pair.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize
    }

    #[inline]
    pub(super) fn recent(&self, pair: u64) -> Option<bool> {
        let &[no, yes] = self.recent.get(Self::slot(pair))?;
        (pair == no || pair == yes).then_some(pair == yes)
    }

    pub(super) fn note(&mut self, pair: u64, result: bool, budget: &Budget) {
        if self.recent.is_empty() {
            self.unrecorded += 1;
            if self.unrecorded < 2_000 {
                return;
            }
            self.unrecorded = 0;
            if !self.recent_bytes.grow(size_of::<[u64; 2]>() << RECENT_BITS, budget) {
                return;
            }
            // Zero is the pair of 0 with itself, which is never looked up.
            self.recent = vec![[0; 2]; 1 << RECENT_BITS];
        }
        self.recent[Self::slot(pair)][usize::from(result)] = pair;
    }
}
