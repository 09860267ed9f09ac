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
use crate::rules::{Calculator, Positions};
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

/// Checks rows with one store, for as long as that stays small.
struct Round<'a> {
    positions: &'a Positions,
    dictionaries: &'a Dictionaries,
    kernel: Kernel<'a>,
    calculator: Calculator,
    imported: Imported,
    /// The values whose stored columns have been checked.
    sound: FxHashSet<u32>,
}

impl Round<'_> {
    /// What is wrong with a row, given its position and the id of its value.
    fn fault(&mut self, text: &str, id: u32) -> Result<Option<&'static str>> {
        let rules = &self.positions.rules;
        let kernel = &mut self.kernel;
        let Ok(position) = rules.read_position(text) else { return Ok(Some("is no position")) };
        let value = self.calculator.value(kernel.store, rules, &position)?;
        if self.dictionaries.game(id, kernel, &mut self.imported)? != value {
            return Ok(Some("has another value"));
        }
        let is_sound = !self.sound.insert(id)
            || self.dictionaries.facts(id)? == Facts::of_value(kernel, value)?;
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
            let store: Store = engine.store(self.store_bytes);
            let mut round = Round {
                positions: self.positions,
                dictionaries,
                kernel: Kernel::new(&store),
                calculator: Calculator::default(),
                imported: Imported::default(),
                sound: FxHashSet::default(),
            };
            for row in rows.by_ref() {
                engine.check_cancelled()?;
                let code = unit.positions(row..row + 1)?.get(0);
                let text = self.positions.position(code).to_string();
                let id = palette[unit.values(row..row + 1)?[0] as usize];
                if let Some(fault) = round.fault(&text, id)? {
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
