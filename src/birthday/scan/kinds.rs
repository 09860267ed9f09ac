//! Sorting the base's games into kinds, which one expression's loops over options cannot tell apart.
//!
//! A game's kind is found once for a whole scan, by whichever block first meets it as an option.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::language::Cell;
use crate::query::footprint;
use crate::runtime::{Result, locked};

/// Once the kinds take this much, each further game is a kind of its own.
const MOST_BYTES: u64 = 1 << 20;
const NOT_ASKED: u32 = 0;

pub(super) struct Kinds {
    /// Each game's kind. One that is a kind of its own has its place in the base, plus one.
    of_game: Vec<AtomicU32>,
    /// The probes of each shared kind, which are numbered after those, and the bytes that they take.
    shared: Mutex<(IndexSet<Vec<Cell>, FxBuildHasher>, u64)>,
}

impl Kinds {
    pub(super) fn new(games: usize) -> Self {
        let of_game = (0..games).map(|_| AtomicU32::new(NOT_ASKED)).collect();
        Self { of_game, shared: Mutex::default() }
    }

    pub(super) fn heap_bytes(games: usize) -> u64 {
        4 * games as u64 + MOST_BYTES
    }

    /// The kind of a game of the base. `probe` gives its probes, unless one of them has no value.
    pub(super) fn of(
        &self,
        game: u32,
        probe: impl FnOnce() -> Result<Option<Vec<Cell>>>,
    ) -> Result<u32> {
        // Relaxed: either of two kinds that threads find for one game is right.
        let slot = &self.of_game[game as usize];
        if slot.load(Relaxed) == NOT_ASKED {
            let shared = probe()?.and_then(|probes| self.share(probes));
            slot.store(1 + shared.map_or(game, |kind| (self.of_game.len() + kind) as u32), Relaxed);
        }
        Ok(slot.load(Relaxed))
    }

    fn share(&self, probes: Vec<Cell>) -> Option<usize> {
        let (kinds, bytes) = &mut *locked(&self.shared);
        kinds.get_index_of(&probes).or_else(|| {
            *bytes += 256 + 2 * probes.iter().map(footprint).sum::<u64>();
            (*bytes <= MOST_BYTES).then(|| kinds.insert_full(probes).0)
        })
    }
}
