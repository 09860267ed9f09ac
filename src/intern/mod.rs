//! A lock-free hash-consing table: equal keys get one id, whichever thread inserts them.
//!
//! Records are written once into an [`arena`] and never move. The [`table`] then publishes a
//! record with one compare-and-swap. `tests/loom.rs` compiles these same files against loom's
//! atomics, by supplying its own `platform`.

mod arena;
mod lazy_slice;
mod table;

pub(crate) use arena::Word;
pub(crate) use table::Table;

/// The atomics and sizes that `tests/loom.rs` replaces with its own.
mod platform {
    pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

    /// Slots that a key tries on each level: one or two cache lines.
    pub(crate) const WINDOW: usize = 8;
    /// The first level has 2 to this power windows.
    pub(crate) const FIRST_LEVEL_BITS: u32 = 9;
    /// The first segment of the arena has 2 to this power words.
    pub(crate) const FIRST_SEGMENT_BITS: u32 = 14;

    /// Zeroed memory costs nothing until it is touched.
    pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Box<[T]> {
        bytemuck::zeroed_slice_box(len)
    }
}

/// The first word of every key says what kind of record it names.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum RecordKind {
    Compact,
    CompactOptions,
    Canonical,
    Thermograph,
    Form,
    Misere,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_threads_agree_on_every_id_while_the_table_grows() {
        const KEYS: u32 = 100_003;
        let key = |n: u32| vec![n; 1 + n as usize % 5];
        let table = Table::default();
        let intern_all = |stride: u32| {
            let mut ids = vec![0; KEYS as usize];
            for n in (0..KEYS).map(|n| n * stride % KEYS) {
                let id = table.insert(&key(n), &[!n], |_| true).unwrap();
                assert_eq!(table.payload::<1>(id)[0].get(), !n);
                ids[n as usize] = id;
            }
            ids
        };
        let seen: Vec<Vec<u32>> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..24).map(|thread| scope.spawn(move || intern_all(1 + thread % 3))).collect();
            threads.into_iter().map(|t| t.join().unwrap()).collect()
        });
        assert!(seen.iter().all(|ids| *ids == seen[0]));
        for (n, &id) in (0..).zip(&seen[0]) {
            let stored: Vec<u32> = table.key(id).iter().map(Word::get).collect();
            assert_eq!(stored, key(n));
            assert_eq!(table.find(&key(n)), Some(id));
        }
        assert_eq!(table.find(&[KEYS]), None);
    }

    #[test]
    fn a_record_may_be_larger_than_the_first_segments() {
        let table = Table::default();
        let key: Vec<u32> = (0..200_000).collect();
        let id = table.insert(&key, &[], |_| true).unwrap();
        assert!(table.key(id).iter().map(Word::get).eq(0..200_000));
    }
}
