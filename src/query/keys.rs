//! Keys, which say which rows must agree, and the one loop that evaluates once for each key.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::worker::ANSWERS;
use crate::runtime::{Reservation, Result};

const UNSEEN: u32 = u32::MAX;
/// A table with this many places is cheap, however few the rows.
const SMALL_TABLE: usize = 1 << 12;

/// A key for each of some rows. The keys are small, so that they can index a table.
pub(crate) struct Keys<'a> {
    of_row: Cow<'a, [u32]>,
    /// Every key is below this.
    pub bound: usize,
}

impl<'a> Keys<'a> {
    pub(crate) fn new(of_row: impl Into<Cow<'a, [u32]>>, bound: usize) -> Self {
        Self { of_row: of_row.into(), bound }
    }

    /// Keys that no two rows share.
    pub(crate) fn distinct(rows: usize) -> Self {
        Self::new(Vec::from_iter(0..rows as u32), rows)
    }

    /// Only the keys of these rows, which ascend.
    pub(crate) fn of_rows(self, rows: &[u32]) -> Self {
        if rows.len() == self.of_row.len() {
            return self;
        }
        let all = &*self.of_row;
        Self::new(Vec::from_iter(rows.iter().map(|&row| all[row as usize])), self.bound)
    }

    /// The same keys, renumbered if a table of them would be far longer than the rows.
    pub(crate) fn compact(self, memory: &mut Reservation) -> Result<Self> {
        if self.bound <= SMALL_TABLE.max(8 * self.of_row.len()) {
            return Ok(self);
        }
        Self::renumbered(self.of_row.iter().map(|&key| (key, 0)), memory)
    }

    /// Keys that two rows share only if they share both these and the `others`.
    pub(crate) fn and(self, others: &Keys<'_>, memory: &mut Reservation) -> Result<Self> {
        let bound = self.bound.saturating_mul(others.bound);
        if bound > SMALL_TABLE.max(self.of_row.len()) {
            let pairs = self.of_row.iter().copied().zip(others.of_row.iter().copied());
            return Self::renumbered(pairs, memory);
        }
        let mut keys = self.of_row.into_owned();
        let base = others.bound as u32;
        for (key, &other) in keys.iter_mut().zip(&*others.of_row) {
            // Nothing wraps, as the result is below `bound`. With no check, the loop is vectorized.
            *key = key.wrapping_mul(base).wrapping_add(other);
        }
        Ok(Self::new(keys, bound))
    }

    fn renumbered(
        pairs: impl ExactSizeIterator<Item = (u32, u32)>,
        memory: &mut Reservation,
    ) -> Result<Self> {
        let mut numbers = FxHashMap::default();
        let mut keys = Vec::with_capacity(pairs.len());
        for pair in pairs {
            let next = numbers.len() as u32;
            let key = *numbers.entry(pair).or_insert(next);
            if key == next {
                // A table that doubles takes up to four times the size of its entries.
                memory.add(ANSWERS, 4 * size_of::<((u32, u32), u32)>() as u64)?;
            }
            keys.push(key);
        }
        Ok(Self::new(keys, numbers.len()))
    }

    /// A code for each row. `evaluate` finds it once for each key, from the place of the first row
    /// that has the key, and the key itself.
    pub(crate) fn evaluate_once(
        self,
        mut evaluate: impl FnMut(usize, u32) -> Result<u32>,
    ) -> Result<Vec<u32>> {
        let mut known = vec![UNSEEN; self.bound];
        let mut codes = self.of_row.into_owned();
        for (place, slot) in codes.iter_mut().enumerate() {
            let key = *slot;
            let code = &mut known[key as usize];
            if *code == UNSEEN {
                std::hint::cold_path();
                *code = evaluate(place, key)?;
            }
            *slot = *code;
        }
        Ok(codes)
    }

    /// Groups `rows` by key. Returns the first row of each group, and the group of each row.
    pub(crate) fn groups(self, rows: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
        let mut firsts = Vec::new();
        let groups = self.evaluate_once(|place, _| {
            firsts.push(rows[place]);
            Ok(firsts.len() as u32 - 1)
        })?;
        Ok((firsts, groups))
    }

    /// For each key that occurs, the place of its first row and the weight of all its rows.
    /// The places ascend.
    pub(crate) fn tally(&self, weight: impl Fn(usize) -> u64) -> Vec<(usize, u64)> {
        let mut groups = vec![UNSEEN; self.bound];
        let mut tallies = Vec::new();
        for (place, &key) in self.of_row.iter().enumerate() {
            let group = &mut groups[key as usize];
            if *group == UNSEEN {
                *group = tallies.len() as u32;
                tallies.push((place, 0));
            }
            tallies[*group as usize].1 += weight(place);
        }
        tallies
    }
}
