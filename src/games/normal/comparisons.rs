//! The memo table of `g <= h`. A pair of games is their two handles in one word.
//!
//! Most comparisons are cheap to repeat, so they go in a cache of fixed size that overwrites old
//! entries. The costly ones go in a map, so that a deep comparison never repeats its work.

use crate::games::limit::{Charge, Memo, StepCounter};

const RECENT_BITS: u32 = 16;

#[derive(Default)]
pub(super) struct Comparisons {
    /// An entry is 0, or `| low 62 bits of the pair's hash | 1 | answer |`. The slot gives the rest.
    /// It is allocated only after 2,000 comparisons, so that a short-lived kernel stays cheap.
    recent: Vec<u64>,
    recent_bytes: Charge,
    unrecorded: u32,
    pub costly: Memo<u64, bool>,
}

impl Comparisons {
    /// A pair's slot, and its entry for the answer no. The two together identify the pair.
    #[inline]
    fn place(pair: u64) -> (usize, u64) {
        let hash = pair.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> (64 - RECENT_BITS)) as usize, hash << 2 | 2)
    }

    #[inline]
    pub(super) fn recent(&self, pair: u64) -> Option<bool> {
        let (slot, no) = Self::place(pair);
        let difference = self.recent.get(slot)? ^ no;
        (difference <= 1).then_some(difference == 1)
    }

    #[inline]
    pub(super) fn insert_recent(&mut self, pair: u64, result: bool, step_counter: &StepCounter) {
        if self.recent.is_empty() {
            self.unrecorded += 1;
            if self.unrecorded < 2_000 {
                return;
            }
            self.unrecorded = 0;
            if !self.recent_bytes.grow(size_of::<u64>() << RECENT_BITS, step_counter) {
                return;
            }
            self.recent = vec![0; 1 << RECENT_BITS];
        }
        let (slot, no) = Self::place(pair);
        self.recent[slot] = no | u64::from(result);
    }
}
