//! A set of cells of any size. Up to 512 places it takes no heap.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Bits;

/// Its words, lowest first. The last is never 0, so equal sets have equal words.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wide(SmallVec<[u64; 8]>);

impl Clone for Wide {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl From<u64> for Wide {
    fn from(word: u64) -> Self {
        Self::from_fn(1, |_| word)
    }
}

impl Wide {
    #[inline]
    fn from_fn(words: usize, mut word: impl FnMut(usize) -> u64) -> Self {
        let mut set = Self(SmallVec::from_elem(0, words));
        set.0.iter_mut().enumerate().for_each(|(index, slot)| *slot = word(index));
        set.trim();
        set
    }

    #[inline]
    fn trim(&mut self) {
        let words = self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        self.0.truncate(words);
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl Bits for Wide {
    #[inline]
    fn and(&self, other: &Self) -> Self {
        Self::from_fn(self.0.len().min(other.0.len()), |index| self.0[index] & other.0[index])
    }

    #[inline]
    fn or(&self, other: &Self) -> Self {
        Self::from_fn(self.0.len().max(other.0.len()), |index| self.word(index) | other.word(index))
    }

    #[inline]
    fn without(&self, other: &Self) -> Self {
        Self::from_fn(self.0.len(), |index| self.0[index] & !other.word(index))
    }

    fn shifted(&self, places: i32) -> Self {
        let words = places.div_euclid(64) as isize;
        let bits = places.rem_euclid(64) as u32;
        Self::from_fn((self.0.len() + 1).saturating_add_signed(words), |index| {
            // An index below 0 wraps to one that is far too high, where there is no word either.
            let from = index.wrapping_add_signed(-words);
            self.word(from) << bits | self.word(from.wrapping_sub(1)).unbounded_shr(64 - bits)
        })
    }

    fn first(&self) -> Option<u32> {
        let (index, word) = self.0.iter().find_position(|&&word| word != 0)?;
        Some(64 * index as u32 + word.trailing_zeros())
    }

    fn span(&self) -> u32 {
        self.0.last().map_or(0, |last| 64 * self.0.len() as u32 - last.leading_zeros())
    }

    fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn low_word(&self) -> u64 {
        self.word(0)
    }

    fn reversed(&self, len: u32) -> Self {
        let words = self.0.len();
        let whole = Self::from_fn(words, |index| self.0[words - 1 - index].reverse_bits());
        whole.shifted(len as i32 - 64 * words as i32)
    }

    #[inline]
    fn has(&self, place: u32) -> bool {
        self.word(place as usize / 64) >> (place % 64) & 1 == 1
    }

    #[inline]
    fn insert(&mut self, place: u32) {
        let index = place as usize / 64;
        if index >= self.0.len() {
            self.0.resize(index + 1, 0);
        }
        self.0[index] |= 1 << (place % 64);
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn places(&self) -> impl Iterator<Item = u32> + use<> {
        let words = self.clone().0.into_iter().zip((0..).step_by(64));
        words.flat_map(|(word, first)| word.places().map(move |place| first + place))
    }

    /// Adding a cell to a run of cells carries through to the end of the run.
    fn along_rows(&self, cells: Self) -> Self {
        let mut carry = false;
        Self::from_fn(self.0.len().max(cells.0.len()), |index| {
            let run = self.word(index);
            let cells = cells.word(index);
            let sum;
            (sum, carry) = run.carrying_add(run & cells, carry);
            cells | run & !sum
        })
    }

    fn heap_bytes(&self) -> usize {
        if self.0.spilled() { size_of::<u64>() * self.0.capacity() + 16 } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn wide(places: impl IntoIterator<Item = u32>) -> Wide {
        places.into_iter().fold(Wide::default(), |set, place| set.or(&Wide::cell(place)))
    }

    #[test]
    fn each_operation_agrees_with_a_set_of_places() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..300 {
            let [a, b] = [0.97, 0.02].map(|density| {
                let places = 0..random.random_range(0..700);
                BTreeSet::from_iter(places.filter(|_| random.random_bool(density)))
            });
            let [wide_a, wide_b] = [&a, &b].map(|set| wide(set.iter().copied()));
            assert!(wide_a.places().eq(a.iter().copied()));
            assert_eq!(wide_a.and(&wide_b), wide(&a & &b));
            assert_eq!(wide_b.without(&wide_a), wide(&b - &a));
            assert_eq!(wide_b.first(), b.first().copied());
            assert_eq!(wide_b.span(), b.last().map_or(0, |last| last + 1));
            let by = random.random_range(-800..800);
            let shifted = b.iter().filter_map(|place| place.checked_add_signed(by));
            assert_eq!(wide_b.shifted(by), wide(shifted));
            assert_eq!(wide_b.reversed(700), wide(b.iter().map(|place| 699 - place)));
            let runs = b.iter().flat_map(|&start| (start..).take_while(|place| a.contains(place)));
            assert_eq!(wide_a.along_rows(wide_b.clone()), wide(runs).or(&wide_b));
        }
    }
}
