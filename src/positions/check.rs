//! Checking stored positions: each is printed, read back, and valued afresh as a single position.
//!
//! That shares the rules and the kernel with a run, but not its units, its shortcuts or its ids.

use itertools::{Either, Itertools};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use super::shard::{Dictionaries, Imported, RowUnit};
use crate::games::facts::Facts;
use crate::games::{Kernel, Store};
use crate::rules::{AnyRules, Calculator, Positions};
use crate::runtime::storage::{Archive, Folder, ShardId};
use crate::runtime::work::{Depth, Inventory};
use crate::runtime::{Engine, Error, Result};

/// Positions of a large job are slow to value afresh, so its sample is this many times smaller.
const ROWS_FOR_A_LARGE_POSITION: u64 = 20;
const MOST_ROWS_OF_SMALL_POSITIONS: u64 = 1 << 22;

/// Checks the shards of one database of positions.
pub(crate) struct PositionChecker<'a> {
    positions: &'a Positions,
    folder: &'a Folder,
    /// `None` if no row is to be valued again, or if a damaged dictionary prevents that.
    dictionaries: Option<Dictionaries>,
    /// How many rows of each shard to value again, and the seed that picks them.
    rows_each: u64,
    seed: u64,
    store_bytes: u64,
}

/// A function that says what is wrong with a row, given its position and the id of its value.
fn fault_finder(
    rules: &AnyRules,
    dictionaries: &Dictionaries,
    store: &Store,
) -> impl FnMut(&str, u32) -> Result<Option<&'static str>> {
    let mut kernel = Kernel::new(store);
    let mut calculator = Calculator::default();
    let mut imported = Imported::default();
    // The values whose stored columns have been checked.
    let mut sound = FxHashSet::default();
    move |text, id| {
        let Ok(position) = rules.read_position(text) else { return Ok(Some("is no position")) };
        let value = calculator.value(store, rules, &position)?;
        if dictionaries.game(id, &mut kernel, &mut imported)? != value {
            return Ok(Some("has another value"));
        }
        let is_sound =
            !sound.insert(id) || dictionaries.facts(id)? == Facts::of_value(&mut kernel, value)?;
        Ok((!is_sound).then_some("has other stored columns"))
    }
}

impl<'a> PositionChecker<'a> {
    pub(crate) fn new(
        positions: &'a Positions,
        inventory: &Inventory<'a>,
        depth: Depth,
        engine: &Engine,
    ) -> Result<Self> {
        let Inventory { folder, manifest, .. } = *inventory;
        let (rows_each, seed) = match depth {
            Depth::Checksums => (0, 0),
            Depth::All => (u64::MAX, 0),
            Depth::Sample { rows, seed } => {
                let stored: u64 = manifest.shards.iter().map(|shard| shard.rows).sum();
                let are_small = manifest.complete && stored <= MOST_ROWS_OF_SMALL_POSITIONS;
                let rows = if are_small { rows } else { rows.div_ceil(ROWS_FOR_A_LARGE_POSITION) };
                (rows.div_ceil(manifest.identity.units.max(1) as u64), seed)
            }
        };
        let open = || {
            let dictionaries = Dictionaries::open(folder, manifest, engine)?;
            dictionaries.check().map(|()| dictionaries)
        };
        let dictionaries = match (rows_each > 0).then(open) {
            None | Some(Err(Error::Damaged { .. })) => None,
            Some(opened) => Some(opened?),
        };
        let store_bytes = if dictionaries.is_some() { engine.available() / 3 } else { 0 };
        Ok(Self { positions, folder, dictionaries, rows_each, seed, store_bytes })
    }

    /// The heap that checking one shard takes, beside the shard itself.
    pub(crate) fn memory(&self) -> u64 {
        (1 << 20) + self.store_bytes / 4 * 5
    }

    /// The rows to value again, among so many in a unit.
    fn sample(&self, unit: usize, rows: usize) -> impl Iterator<Item = usize> {
        if self.rows_each >= rows as u64 {
            return Either::Left(0..rows);
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed ^ (unit as u64) << 32);
        Either::Right((0..self.rows_each).map(|_| random.random_range(0..rows)).sorted().dedup())
    }

    /// Checks one shard, and returns how many of its rows were valued again.
    pub(crate) fn check(&self, shard: ShardId, archive: Archive, engine: &Engine) -> Result<u64> {
        archive.blob()?;
        let (ShardId::Unit(number), Some(dictionaries)) = (shard, &self.dictionaries) else {
            return Ok(0);
        };
        if !dictionaries.covers(number) {
            return Ok(0);
        }
        let unit = RowUnit::open(archive)?;
        let palette = dictionaries.palette(number, &unit)?;
        let mut rows = self.sample(number, unit.len()).peekable();
        let mut checked = 0;
        while rows.peek().is_some() {
            // A store is used for as long as it stays small.
            let store = engine.store(self.store_bytes);
            let mut fault_of = fault_finder(&self.positions.rules, dictionaries, &store);
            for row in rows.by_ref() {
                engine.check_cancelled()?;
                let code = unit.positions(row..row + 1)?.get(0);
                let text = self.positions.position(code).to_string();
                let id = palette[unit.values(row..row + 1)?[0] as usize];
                if let Some(fault) = fault_of(&text, id)? {
                    let problem = format!("is wrong: its row {row}, {text}, {fault}");
                    return Err(Error::damaged(&self.folder.path_of(shard), problem));
                }
                checked += 1;
                if store.is_large() {
                    break;
                }
            }
        }
        Ok(checked)
    }
}
