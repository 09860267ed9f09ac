//! The index from keys to ids.
//!
//! The slots form levels, each four times the size of the last. A key's hash picks one window of
//! slots on each level, so every key has a fixed sequence of slots. It lives in the first of them
//! that was empty when it arrived. A slot is written once, by compare-and-swap, so two threads
//! with one key meet at the same slot and the loser adopts the winner's id.
//!
//! Growing is allocating the next level. Nothing is moved, so no thread ever waits for another.
//!
//! ```text
//! slot:  | a set bit, then 31 bits of the hash | id: 32 bits |      0 is empty
//! ```

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use rustc_hash::FxBuildHasher;

use super::arena::{Arena, Record, Word};
use super::lazy_slice::LazySlice;
use super::platform::{AtomicU64, FIRST_LEVEL_BITS, WINDOW, zeroed};

const LEVELS: usize = 11;
const TAG: u64 = 0xffff_ffff << 32;

/// Maps each key, a list of words, to one id and one payload.
pub(crate) struct Table {
    levels: [LazySlice<AtomicU64>; LEVELS],
    arena: Arena,
}

impl Default for Table {
    fn default() -> Self {
        // A level has slots to spare, so that its windows can begin where cache lines do.
        let slots = |level| LazySlice::new((WINDOW << level_bits(level)) + WINDOW - 1);
        Self { levels: std::array::from_fn(slots), arena: Arena::new() }
    }
}

fn level_bits(level: usize) -> u32 {
    FIRST_LEVEL_BITS + 2 * level as u32
}

#[inline]
fn hash(key: &[u32]) -> u64 {
    let mixed = FxBuildHasher.hash_one(key);
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline]
fn tag(hash: u64) -> u64 {
    hash << 32 | 1 << 63
}

#[inline]
fn window(slots: &[AtomicU64], level: usize, hash: u64) -> &[AtomicU64; WINDOW] {
    // Each level mixes anew, so keys that crowd one window are spread over the next level.
    let mixed = hash.wrapping_mul(0xd6e8_feb8_6659_fd93_u64.wrapping_mul(2 * level as u64 + 1));
    let index = (mixed >> 1 >> (63 - level_bits(level))) as usize;
    let skipped = slots.as_ptr().align_offset(WINDOW * size_of::<u64>());
    slots[skipped + index * WINDOW..].first_chunk().expect("a level holds all its windows")
}

impl Table {
    /// The id of a key. An insert that another thread has not finished may be missed.
    #[inline]
    pub(crate) fn find(&self, key: &[u32]) -> Option<u32> {
        let hash = hash(key);
        for (level, slots) in self.levels.iter().enumerate() {
            // Acquire pairs with the swap in `insert`, so the record is there to read.
            let window = window(slots.get()?, level, hash);
            let mut entries = [0; WINDOW];
            // This loop has no branch, so the processor can overlap the reads of several levels.
            let mut matches = 0_u32;
            for place in 0..WINDOW {
                entries[place] = window[place].load(Acquire);
                matches |= u32::from(entries[place] & TAG == tag(hash)) << place;
            }
            while matches != 0 {
                let id = entries[matches.trailing_zeros() as usize] as u32;
                if self.has_key(id, key) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if entries[WINDOW - 1] == 0 {
                return None;
            }
        }
        None
    }

    /// The id of `key`, which is stored with `payload` if it is new. `None` if the table is full,
    /// or if `may_allocate` refuses the bytes that it needs to grow.
    pub(crate) fn insert(
        &self,
        key: &[u32],
        payload: &[u32],
        may_allocate: impl Fn(usize) -> bool,
    ) -> Option<u32> {
        let hash = hash(key);
        let mut written = None;
        for (level, slots) in self.levels.iter().enumerate() {
            for slot in window(slots.get_or_allocate(zeroed, &may_allocate)?, level, hash) {
                // Acquire, here and on a failed swap, makes another thread's record readable.
                let mut entry = slot.load(Acquire);
                if entry == 0 {
                    let id = written.or_else(|| self.arena.push(key, payload, &may_allocate))?;
                    written = Some(id);
                    // Release publishes the record. If an equal key wins, ours is never read.
                    match slot.compare_exchange(0, tag(hash) | u64::from(id), AcqRel, Acquire) {
                        Ok(_) => return Some(id),
                        Err(winner) => entry = winner,
                    }
                }
                if entry & TAG == tag(hash) && self.has_key(entry as u32, key) {
                    return Some(entry as u32);
                }
            }
        }
        None
    }

    #[inline]
    fn has_key(&self, id: u32, key: &[u32]) -> bool {
        let stored = self.key(id);
        stored.len() == key.len() && stored.iter().zip(key).all(|(a, &b)| a.get() == b)
    }

    /// The words that the records take, with the gaps at the ends of segments.
    pub(crate) fn words_used(&self) -> usize {
        self.arena.words_used()
    }

    #[inline]
    pub(crate) fn key(&self, id: u32) -> &[Word] {
        self.record(id).key()
    }

    #[inline(always)]
    pub(crate) fn record(&self, id: u32) -> Record<'_> {
        self.arena.record(id)
    }

    /// The first `N` words of a record's payload.
    #[inline]
    pub(crate) fn payload<const N: usize>(&self, id: u32) -> &[Word; N] {
        self.record(id).payload()
    }
}
