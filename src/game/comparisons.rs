//! The memo table of comparisons. A pair of games is their two handles in one word.

use rustc_hash::FxHashMap;

const RECENT_BITS: u32 = 16;

/// Remembered comparisons: a small cache that may forget, over a map of the costly ones.
#[derive(Default)]
pub(super) struct Comparisons {
    /// Pairs that compare false, then pairs that compare true. Empty until it would pay its way.
    recent: Vec<[u64; 2]>,
    unrecorded: u32,
    pub costly: FxHashMap<u64, bool>,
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

    pub(super) fn note(&mut self, pair: u64, result: bool) {
        if self.recent.is_empty() {
            self.unrecorded += 1;
            if self.unrecorded < 2_000 {
                return;
            }
            // Zero is the pair of 0 with itself, which is never looked up.
            self.recent = vec![[0; 2]; 1 << RECENT_BITS];
        }
        self.recent[Self::slot(pair)][usize::from(result)] = pair;
    }
}
