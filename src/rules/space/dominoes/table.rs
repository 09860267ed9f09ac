//! The values of regions, in a table of fixed size that all threads share with no lock.
//!
//! ```text
//! slot:  | state | the region, in 2 or 4 words |      state: EMPTY, TAKEN, or a handle plus HANDLE
//! ```
//!
//! A region lives in the first slot of its window that was empty when it came. A slot is written
//! once: it is taken by compare-and-swap, given its region, and then given its value. A reader passes
//! over a slot that is only taken, so it may miss a region, which is then valued twice. It never gets
//! a wrong value. The few regions whose windows are full go in a second, general table.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::games::caching::prefetch;
use crate::games::limit::Charge;
use crate::games::{Game, Kernel, Limit};
use crate::rules::grid::{Bits, Region};
use crate::rules::space::zeroed_words;
use crate::rules::sums::SharedCharge;

const EMPTY: u32 = 0;
const TAKEN: u32 = 1;
const HANDLE: u32 = 2;
/// The slots that a region may be in.
const WINDOW: usize = 64;
/// What a region takes in the second table.
const OVERFLOW_BYTES: usize = 72;

/// A set of cells of fixed width, whose highest byte no least image of a job's region reaches.
pub(super) trait Word: Bits + Copy + Into<u128> {
    const BITS: usize = 8 * size_of::<Self>();
}

impl Word for u64 {}
impl Word for u128 {}

/// A region that is a least image, and the start of its window.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// Its cells, with its stride in the highest byte of the word.
    region: u128,
    start: usize,
}

pub(super) struct RegionTable<B> {
    words: Box<[AtomicU32]>,
    /// The slots at which a window may start.
    starts: usize,
    overflow: DashMap<u128, Game, FxBuildHasher>,
    overflow_charge: SharedCharge,
    _charge: Charge,
    _width: PhantomData<B>,
}

impl<B: Word> RegionTable<B> {
    const SLOT: usize = 1 + B::BITS / 32;

    /// The size of a table for about so many regions, which fill three quarters of it.
    pub(super) fn bytes(regions: u64) -> u64 {
        (regions / 3 * 4 + 2 * WINDOW as u64) * (Self::SLOT * size_of::<u32>()) as u64
    }

    pub(super) fn new(regions: u64, kernel: &Kernel<'_>) -> Result<Self, Limit> {
        let (words, charge) = zeroed_words(Self::bytes(regions), kernel)?;
        let starts = words.len() / Self::SLOT - WINDOW;
        let (overflow, overflow_charge) = Default::default();
        Ok(Self { words, starts, overflow, overflow_charge, _charge: charge, _width: PhantomData })
    }

    /// The key of a least image. Its window starts on its way to the processor's cache.
    #[inline]
    pub(super) fn key(&self, region: &Region<B>) -> Key {
        let cells: u128 = (*region.empty()).into();
        assert!(cells >> (B::BITS - 8) == 0, "a job's regions leave room for their stride");
        let region = cells | u128::from(region.stride) << (B::BITS - 8);
        let mix = |word: u64| (word ^ word >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = mix(mix(region as u64) ^ (region >> 64) as u64);
        let slot = (u128::from(hash) * self.starts as u128) >> 64;
        let start = slot as usize * Self::SLOT;
        for ahead in [0, 3 * Self::SLOT] {
            prefetch(self.words.as_ptr().wrapping_add(start + ahead));
        }
        Key { region, start }
    }

    #[inline]
    fn window(&self, key: &Key) -> impl Iterator<Item = &[AtomicU32]> {
        self.words[key.start..][..WINDOW * Self::SLOT].chunks_exact(Self::SLOT)
    }

    #[inline]
    pub(super) fn get(&self, key: &Key) -> Option<Game> {
        for slot in self.window(key) {
            // Acquire pairs with the store in `insert`, so the region and the game are there to read.
            match slot[0].load(Acquire) {
                EMPTY => return None,
                TAKEN => {}
                state => {
                    let join = |all, word: &AtomicU32| all << 32 | u128::from(word.load(Relaxed));
                    if slot[1..].iter().rfold(0, join) == key.region {
                        return Some(Game(state - HANDLE));
                    }
                }
            }
        }
        self.overflow.get(&key.region).map(|value| *value)
    }

    /// Adds a region. One that is there already only takes a second slot.
    pub(super) fn insert(&self, key: &Key, value: Game, kernel: &Kernel<'_>) -> Result<(), Limit> {
        // Relaxed: taking a slot publishes nothing.
        let take = |slot: &&[AtomicU32]| {
            slot[0].load(Relaxed) == EMPTY
                && slot[0].compare_exchange(EMPTY, TAKEN, Relaxed, Relaxed).is_ok()
        };
        let Some(slot) = self.window(key).find(take) else {
            self.overflow.insert(key.region, value);
            return self.overflow_charge.pay(OVERFLOW_BYTES, kernel);
        };
        for (place, word) in slot[1..].iter().enumerate() {
            word.store((key.region >> (32 * place)) as u32, Relaxed);
        }
        slot[0].store(value.0 + HANDLE, Release);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Store;

    #[test]
    fn threads_get_only_right_values_even_from_a_table_that_is_far_too_small() {
        const REGIONS: u32 = 20_000;
        let store = Store::new();
        let table = RegionTable::<u128>::new(3000, &Kernel::new(&store)).unwrap();
        // Regions that differ only in their high words, or only in their stride.
        let key =
            |n: u32| table.key(&Region { layers: [u128::from(n / 2) << 70], stride: 8 + n % 2 });
        std::thread::scope(|scope| {
            for step in [1, 3, 7, 9] {
                let store = &store;
                let table = &table;
                scope.spawn(move || {
                    for n in (0..REGIONS).map(|n| n * step % REGIONS) {
                        match table.get(&key(n)) {
                            Some(value) => assert_eq!(value, Game(n)),
                            None => table.insert(&key(n), Game(n), &Kernel::new(store)).unwrap(),
                        }
                    }
                });
            }
        });
        assert!((0..REGIONS).all(|n| table.get(&key(n)) == Some(Game(n))));
        assert_eq!(table.get(&key(REGIONS)), None);
    }
}
