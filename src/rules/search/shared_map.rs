//! A hash table that all threads add to, and that is charged to their store as it grows.

use std::hash::Hash;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::Table;
use crate::games::limit::Charge;
use crate::games::{Kernel, Limit};
use crate::rules::locked;

/// Entries are charged this many at a time.
const BATCH: usize = 1 << 10;

pub(crate) struct SharedMap<K, V> {
    entries: DashMap<K, V, FxBuildHasher>,
    /// Relaxed: it only decides who next takes the lock.
    len: AtomicUsize,
    /// The heap that one key owns.
    key_heap: usize,
    charge: Mutex<Charge>,
}

impl<K: Eq + Hash, V> SharedMap<K, V> {
    /// What an entry takes: a table that doubles is about half full.
    pub const ENTRY_BYTES: usize = 2 * (size_of::<(K, V)>() + 1);

    pub fn new(key_heap: usize) -> Self {
        Self { entries: DashMap::default(), len: 0.into(), key_heap, charge: Mutex::default() }
    }
}

impl<K: Eq + Hash, V: Copy> Table<K, V> for SharedMap<K, V> {
    #[inline]
    fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).map(|entry| *entry)
    }

    fn insert(&self, key: K, value: V, kernel: &Kernel<'_>) -> Result<(), Limit> {
        let is_new = self.entries.insert(key, value).is_none();
        if is_new && self.len.fetch_add(1, Relaxed) % BATCH == BATCH - 1 {
            let bytes = BATCH * (Self::ENTRY_BYTES + self.key_heap);
            if !locked(&self.charge).grow(bytes, &kernel.step_counter) {
                return Err(Limit::Memory);
            }
        }
        Ok(())
    }
}
