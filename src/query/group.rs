//! Counting rows by group, with aggregates. Rows come from a scan, or as whole classes from a count.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::aggregate::{Kept, Observation, is_better};
use super::request::{footprint, reads_of};
use super::scan::OUTPUT_BLOCK;
use super::source::Block;
use super::{Grouping, Scan};
use crate::games::Rational;
use crate::language::{Aggregate, Cell, Cells, Item, Reads};
use crate::runtime::{Engine, Error, Reservation, Result, locked};

/// What a group costs beside its cells: its share of a tree, and then its place in the answer.
const GROUP_BYTES: u64 = 320;
/// An entry of a set of addresses, while that set doubles.
const ADDRESS_BYTES: u64 = 32;
/// What a block spends on each of its distinct rows, in tables that double as they grow.
const DISTINCT_ROW_BYTES: u64 = 256;
/// With at most this many combinations of cells, a block counts them in a plain list.
const FEW_COMBINATIONS: usize = 1 << 12;

/// The rows that share their keys.
pub(crate) struct Group {
    pub keys: Vec<Cell>,
    pub count: BigUint,
    /// One for each aggregate that was asked for.
    pub aggregates: Vec<Cell>,
}

/// The groups so far, within the memory budget.
pub(crate) struct Groups<'a> {
    grouping: &'a Grouping,
    /// The count of each group, and what each of its aggregates keeps.
    tallies: BTreeMap<Vec<Cell>, (BigUint, Vec<Kept>)>,
    /// The addresses of the texts among the keys that have been paid for. Groups often share them.
    texts: FxHashSet<usize>,
    bytes: u64,
    memory: Reservation,
    budget: u64,
}

/// What a new group's key costs. A text that is among those `paid` for costs nothing again.
fn key_bytes(key: &Cell, paid: &mut FxHashSet<usize>) -> u64 {
    let address = match key {
        // A rank is made for one text, while a text may come with many.
        Cell::Game(Some(rank), _) => Arc::as_ptr(rank).addr(),
        Cell::Game(None, text) | Cell::Text(text) => Arc::as_ptr(text).addr(),
        _ => return footprint(key),
    };
    if paid.insert(address) { footprint(key) + ADDRESS_BYTES } else { size_of::<Cell>() as u64 }
}

impl<'a> Groups<'a> {
    pub(crate) fn new(grouping: &'a Grouping, engine: &Engine) -> Self {
        let memory = engine.empty_reservation();
        let budget = engine.budget();
        Self {
            grouping,
            tallies: BTreeMap::new(),
            texts: FxHashSet::default(),
            bytes: 0,
            memory,
            budget,
        }
    }

    /// Adds some `rows` that have these keys, and these values for their aggregates.
    pub(crate) fn add<'v, Count: Clone + Into<Rational>>(
        &mut self,
        keys: Vec<Cell>,
        values: impl Iterator<Item = Observation<'v>>,
        rows: Count,
    ) -> Result<()>
    where
        BigUint: AddAssign<Count>,
    {
        let items = &self.grouping.aggregates;
        let before = self.bytes;
        let (total, kept) = self.tallies.entry(keys).or_insert_with_key(|keys| {
            self.bytes += GROUP_BYTES
                + keys.iter().map(|key| key_bytes(key, &mut self.texts)).sum::<u64>()
                + (items.len() * (size_of::<Kept>() + size_of::<Cell>())) as u64;
            (BigUint::ZERO, items.iter().map(Kept::new).collect())
        });
        for ((kept, item), value) in kept.iter_mut().zip(items).zip(values) {
            self.bytes += kept.add(item, &value, || rows.clone().into());
        }
        let words = total.bits() / 64;
        *total += rows;
        self.bytes += 16 * (total.bits() / 64 - words);
        match &self.grouping.most_groups {
            Some((most, refusal)) if self.tallies.len() > *most => {
                Err(Error::Input(refusal.clone()))
            }
            _ if self.bytes == before || self.memory.resize(self.bytes) => Ok(()),
            _ => Err(Error::TooManyGroups { budget: self.budget }),
        }
    }

    /// The groups, sorted by their keys, and the memory that they hold. With no keys there is one
    /// group, even of no rows.
    pub(crate) fn finish(mut self) -> Result<(Vec<Group>, Reservation)> {
        if self.grouping.keys.is_empty() {
            self.add(Vec::new(), std::iter::empty(), 0_u64)?;
        }
        let mut groups = Vec::with_capacity(self.tallies.len());
        for (keys, (count, kept)) in self.tallies {
            let pairs = kept.into_iter().zip(&self.grouping.aggregates);
            let aggregates = pairs.map(|(kept, item)| kept.finish(item)).try_collect()?;
            groups.push(Group { keys, count, aggregates });
        }
        Ok((groups, self.memory))
    }
}

/// For each combination of codes that occurs, its first entry and the weight of all its entries.
fn distinct_entries(columns: &[Cells], weights: &[u64]) -> Vec<(usize, u64)> {
    let combinations =
        columns.iter().fold(1_usize, |product, column| product.saturating_mul(column.cells.len()));
    if combinations > FEW_COMBINATIONS {
        let mut found = FxHashMap::<SmallVec<[u32; 4]>, _>::default();
        for (entry, weight) in weights.iter().enumerate() {
            let codes = columns.iter().map(|column| column.codes[entry]).collect();
            found.entry(codes).or_insert((entry, 0)).1 += weight;
        }
        return found.into_values().collect();
    }
    let mut found = vec![(0, 0); combinations];
    for (entry, weight) in weights.iter().enumerate().rev() {
        let digit =
            |place, column: &Cells| place * column.cells.len() + column.codes[entry] as usize;
        let slot = &mut found[columns.iter().fold(0, digit)];
        *slot = (entry, slot.1 + weight);
    }
    found.retain(|&(_, weight)| weight > 0);
    found
}

/// A block's rows, with the cells of the keys and then of the aggregates.
struct Entries {
    /// Which rows they are, if a witness is wanted. Otherwise an entry may stand for many rows.
    rows: Vec<u32>,
    columns: Vec<Cells>,
    distinct: Vec<(usize, u64)>,
}

impl Entries {
    /// The id and the game of the entry that is best in each of the block's groups, by that entry.
    /// The values are in `column`, and the games in the request's `game_column`.
    fn witnesses(
        &self,
        block: &mut dyn Block,
        (item, keys): (&Item, usize),
        [column, game_column]: [usize; 2],
    ) -> Result<FxHashMap<usize, (u64, Cell)>> {
        let value = |entry| self.columns[column].get(entry);
        let mut best = FxHashMap::<SmallVec<[&Cell; 4]>, usize>::default();
        for entry in self.distinct.iter().map(|&(entry, _)| entry).sorted_unstable() {
            let group = self.columns[..keys].iter().map(|key| key.get(entry)).collect();
            let best = best.entry(group).or_insert(entry);
            if is_better(item, value(entry), value(*best)) {
                *best = entry;
            }
        }
        let best = best.into_values().sorted_unstable().collect_vec();
        let rows = best.iter().map(|&entry| self.rows[entry]).collect_vec();
        let games = block.cells(game_column, &rows)?;
        let witness =
            |place: usize| (best[place], (block.id(rows[place]), games.get(place).clone()));
        Ok((0..best.len()).map(witness).collect())
    }
}

impl Scan<'_> {
    /// The groups, as [`Groups::finish`] gives them.
    pub(crate) fn groups(&self, grouping: &Grouping) -> Result<(Vec<Group>, Reservation)> {
        let Grouping { keys, aggregates, game, .. } = grouping;
        let values = grouping.expressions().collect_vec();
        let witnessed = aggregates.iter().positions(Item::wants_witness).collect_vec();
        let games = std::iter::repeat_n(game, witnessed.len());
        let mut request = self.request(values.iter().copied().chain(games).collect());
        (request.reads, request.ranked) = (reads_of(&values), usize::MAX);
        let counted = aggregates.iter().positions(|it| it.aggregate == Some(Aggregate::Distinct));
        request.counted = counted.map(|place| keys.len() + place).collect();
        // A block of ids has as many values as rows, so it is kept short.
        let has_few_values = request.reads.within(Reads::SIDES)
            || request.reads.has(Reads::PARTNERS)
            || self.source.shares_cells(&request);
        if !has_few_values {
            request = request.in_blocks_of(OUTPUT_BLOCK / 4);
        }
        let groups = Mutex::new(Groups::new(grouping, self.engine));
        self.for_each_block(&request, |block| {
            let (rows, (columns, weights)) = match witnessed.is_empty() {
                true => (Vec::new(), block.weighted_cells()?),
                false => {
                    let rows = block.select()?;
                    let columns = (0..values.len()).map(|column| block.cells(column, &rows));
                    let columns = columns.try_collect()?;
                    let weights = vec![1; rows.len()];
                    (rows, (columns, weights))
                }
            };
            let mut room = request.room();
            let most = columns.iter().fold(1, |most: u64, column: &Cells| {
                most.saturating_mul(column.cells.len() as u64).min(weights.len() as u64)
            });
            room.add(most * DISTINCT_ROW_BYTES * (1 + witnessed.len() as u64))?;
            let entries = Entries { distinct: distinct_entries(&columns, &weights), rows, columns };
            let mut witnesses = vec![FxHashMap::default(); aggregates.len()];
            for (number, &place) in witnessed.iter().enumerate() {
                let columns = [keys.len() + place, values.len() + number];
                witnesses[place] =
                    entries.witnesses(block, (&aggregates[place], keys.len()), columns)?;
            }
            let (key_columns, value_columns) = entries.columns.split_at(keys.len());
            let mut groups = locked(&groups);
            entries.distinct.iter().try_for_each(|&(entry, rows)| {
                let keys = key_columns.iter().map(|key| key.get(entry).clone()).collect();
                let values = value_columns.iter().zip(&witnesses).map(|(column, witnesses)| {
                    let witness = witnesses.get(&entry).map(|(id, game)| (*id, game));
                    Observation { value: column.get(entry), witness }
                });
                groups.add(keys, values, rows)
            })
        })?;
        groups.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner()).finish()
    }
}
