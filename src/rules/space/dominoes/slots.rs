//! The part of a [`RegionTable`](super::table::RegionTable) that threads race in: a window of slots.
//!
//! ```text
//! slot:  | state | the key, in 2 or 4 words |      state: EMPTY, TAKEN, or a value plus VALUE
//! ```
//!
//! A key lives in the first slot of its window that was empty when it came. A slot is written once: it
//! is taken by compare-and-swap, given its key, and then given its value. A reader passes over a slot
//! that is only taken, so it may miss a key, but it never gets a wrong value.
//!
//! `tests/loom_regions.rs` checks this file on loom's atomics, so it uses nothing else of the crate.

use std::slice::ChunksExact;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::AtomicU32;

const EMPTY: u32 = 0;
const TAKEN: u32 = 1;
const VALUE: u32 = 2;

pub(super) type Window<'a> = ChunksExact<'a, AtomicU32>;

/// The window has no empty slot, so the key belongs somewhere else.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Full;

#[inline]
pub(super) fn get(window: Window<'_>, key: u128) -> Result<Option<u32>, Full> {
    for slot in window {
        // Acquire pairs with the store in `insert`, so the key and the game are there to read.
        match slot[0].load(Acquire) {
            EMPTY => return Ok(None),
            TAKEN => {}
            state => {
                let join = |all, word: &AtomicU32| all << 32 | u128::from(word.load(Relaxed));
                if slot[1..].iter().rfold(0, join) == key {
                    return Ok(Some(state - VALUE));
                }
            }
        }
    }
    Err(Full)
}

/// Adds a key. One that is there already only takes a second slot.
#[inline]
pub(super) fn insert(mut window: Window<'_>, key: u128, value: u32) -> Result<(), Full> {
    // Relaxed: taking a slot publishes nothing.
    let take = |slot: &&[AtomicU32]| {
        slot[0].load(Relaxed) == EMPTY
            && slot[0].compare_exchange(EMPTY, TAKEN, Relaxed, Relaxed).is_ok()
    };
    let slot = window.find(take).ok_or(Full)?;
    for (place, word) in slot[1..].iter().enumerate() {
        word.store((key >> (32 * place)) as u32, Relaxed);
    }
    slot[0].store(value + VALUE, Release);
    Ok(())
}
