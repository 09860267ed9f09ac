//! What the games on heaps share: a move is made in one heap, and each heap is a part.

use smallvec::{SmallVec, smallvec};

/// The sizes of some heaps.
pub(crate) type Heaps = SmallVec<[u32; 2]>;

/// The heaps with the one at `index` replaced by some others.
#[inline]
pub(super) fn replaced(heaps: &Heaps, index: usize, others: &[u32]) -> Heaps {
    heaps[..index].iter().chain(others).chain(&heaps[index + 1..]).copied().collect()
}

pub(super) fn split(heaps: &Heaps, parts: &mut Vec<Heaps>) {
    parts.extend(heaps.iter().filter(|&&heap| heap > 0).map(|&heap| smallvec![heap]));
}
