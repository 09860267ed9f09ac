//! The memory that a store and its memo tables may take, and the memo table that keeps within it.
//!
//! Bytes are taken from the [`Allowance`] before they are allocated, and given back after they are
//! freed. So what is allocated never passes it, even while a table holds its old and new slots.

use std::hash::Hash;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::{Limit, StepCounter};

/// A full memo table with this many entries is emptied, unless one operation made them all.
const MEMO_ENTRIES: usize = 1 << 22;

/// A store's cap on memory, and its test for cancellation. All its kernels share them.
///
/// Relaxed order is enough throughout, as the counter publishes no other data.
pub(crate) struct Allowance {
    pub bytes: usize,
    free: AtomicUsize,
    pub should_stop: Box<dyn Fn() -> bool + Send + Sync + RefUnwindSafe>,
}

impl Allowance {
    pub(crate) fn new(
        bytes: usize,
        should_stop: impl Fn() -> bool + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { bytes, free: bytes.into(), should_stop: Box::new(should_stop) }
    }

    pub(crate) fn is_half_used(&self) -> bool {
        self.free.load(Relaxed) < self.bytes / 2
    }

    /// Takes these bytes if they are free, and says whether they were.
    pub(crate) fn take(&self, bytes: usize) -> bool {
        self.free.try_update(Relaxed, Relaxed, |free| free.checked_sub(bytes)).is_ok()
    }
}

/// Bytes taken from an allowance. Dropping it gives them back.
#[derive(Default)]
pub(crate) struct Charge {
    allowance: Option<Arc<Allowance>>,
    bytes: usize,
}

impl Charge {
    /// Takes more bytes from the allowance if they are free, and says whether they were.
    pub(crate) fn grow(&mut self, bytes: usize, step_counter: &StepCounter) -> bool {
        let Some(allowance) = &step_counter.allowance else { return true };
        let taken = self.allowance.get_or_insert_with(|| Arc::clone(allowance)).take(bytes);
        if taken {
            self.bytes += bytes;
        }
        taken
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(allowance) = &self.allowance {
            allowance.free.fetch_add(self.bytes, Relaxed);
        }
    }
}

/// A table of results that only saves time, so that emptying it never changes an answer.
///
/// When it cannot grow, it is emptied. If that happens twice in one operation, the operation
/// needs more memory than there is, and fails.
pub(crate) struct Memo<K, V> {
    entries: FxHashMap<K, V>,
    slots: Charge,
    /// What the keys and values own outside the table.
    owned: Charge,
    /// The last operation during which it was emptied.
    emptied_in: Option<u64>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self {
            entries: FxHashMap::default(),
            slots: Charge::default(),
            owned: Charge::default(),
            emptied_in: None,
        }
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn insert(
        &mut self,
        key: K,
        value: V,
        step_counter: &StepCounter,
    ) -> Result<(), Limit> {
        while self.entries.len() == self.entries.capacity() && !self.grow(step_counter) {
            self.empty(step_counter)?;
        }
        self.entries.insert(key, value);
        Ok(())
    }

    /// Inserts an entry that owns this many bytes of the heap.
    pub(crate) fn insert_owning(
        &mut self,
        key: K,
        value: V,
        bytes: usize,
        step_counter: &StepCounter,
    ) -> Result<(), Limit> {
        self.insert(key, value, step_counter)?;
        if self.owned.grow(bytes, step_counter) { Ok(()) } else { self.empty(step_counter) }
    }

    /// Doubles the table if that is allowed.
    #[cold]
    fn grow(&mut self, step_counter: &StepCounter) -> bool {
        let len = self.entries.len();
        if len >= MEMO_ENTRIES && self.emptied_in != Some(step_counter.operation()) {
            return false;
        }
        // The standard table fills 7 in 8 of its slots, and has one more byte for each.
        let capacity = (2 * len).max(14);
        let mut slots = Charge::default();
        if !slots.grow(capacity / 7 * 8 * (size_of::<(K, V)>() + 1) + 32, step_counter) {
            return false;
        }
        self.entries.reserve(capacity - len);
        self.slots = slots;
        true
    }

    #[cold]
    fn empty(&mut self, step_counter: &StepCounter) -> Result<(), Limit> {
        let operation = Some(step_counter.operation());
        let is_second_time = self.emptied_in == operation;
        *self = Self { emptied_in: operation, ..Self::default() };
        if is_second_time { Err(Limit::Memory) } else { Ok(()) }
    }
}
