//! Model-checks the slots of the table of regions: their real source, on loom's atomics.

#[path = "../src/rules/space/dominoes/slots.rs"]
mod slots;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::sync::atomic::AtomicU32;
use slots::{Full, Window};

/// A window of two slots, each with a key of two words.
#[derive(Default)]
struct Table([AtomicU32; 6]);

impl Table {
    fn window(&self) -> Window<'_> {
        self.0.chunks_exact(3)
    }
}

/// Half of one key, written into an empty slot, looks like another.
const KEYS: [u128; 3] = [1 << 32 | 1, 1, 1 << 32];

#[test]
fn racing_writers_take_different_slots_and_the_last_finds_the_window_full() {
    loom::model(|| {
        let table = Arc::new(Table::default());
        let shared = Arc::clone(&table);
        let other = loom::thread::spawn(move || slots::insert(shared.window(), KEYS[0], 0));
        let own = [1, 2].map(|value| slots::insert(table.window(), KEYS[value], value as u32));
        let results: Vec<_> = [other.join().unwrap()].into_iter().chain(own).collect();
        assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 2);
        for (value, (key, result)) in (0..).zip(KEYS.into_iter().zip(results)) {
            assert_eq!(slots::get(table.window(), key), result.map(|()| Some(value)));
        }
    });
}

#[test]
fn a_reader_never_takes_half_of_one_key_for_another() {
    loom::model(|| {
        let table = Arc::new(Table::default());
        let shared = Arc::clone(&table);
        let writer = loom::thread::spawn(move || slots::insert(shared.window(), KEYS[0], 7));
        for key in [0, KEYS[1], KEYS[2]] {
            assert_eq!(slots::get(table.window(), key), Ok(None));
        }
        assert_ne!(writer.join().unwrap(), Err(Full));
    });
}

#[test]
fn the_game_that_a_value_names_can_be_read() {
    loom::model(|| {
        let shared = Arc::new((Table::default(), AtomicU32::new(0)));
        let (table, record) = &*Arc::clone(&shared);
        let writer = loom::thread::spawn(move || {
            shared.1.store(99, Relaxed);
            slots::insert(shared.0.window(), KEYS[0], 7)
        });
        if let Ok(Some(value)) = slots::get(table.window(), KEYS[0]) {
            assert_eq!((value, record.load(Relaxed)), (7, 99));
        }
        writer.join().unwrap().unwrap();
    });
}
