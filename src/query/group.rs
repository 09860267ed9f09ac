//! Counting rows by group, with the least, the greatest and the distinct values in each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scan::{OUTPUT_BLOCK, reads_of};
use super::{Grouping, Scan};
use crate::engine::{Reservation, locked};
use crate::error::{Error, Result};
use crate::expr::{Aggregate, Cell, Item, Reads};

/// What a group costs beside its cells: its share of a tree, and then its place in the answer.
const GROUP_BYTES: u64 = 240;

/// The rows that share their keys.
pub(crate) struct Group {
    pub keys: Vec<Cell>,
    pub count: BigUint,
    /// One for each aggregate that was asked for.
    pub aggregates: Vec<Cell>,
}

/// What an aggregate keeps of the values in a group so far.
enum Kept {
    Least(Cell),
    Greatest(Cell),
    Distinct(BTreeSet<Cell>),
}

impl Kept {
    fn new(item: &Item) -> Self {
        match item.aggregate {
            Some(Aggregate::Min) => Self::Least(Cell::None),
            Some(Aggregate::Max) => Self::Greatest(Cell::None),
            Some(Aggregate::Distinct | Aggregate::Count) | None => Self::Distinct(BTreeSet::new()),
        }
    }

    /// Takes in a value, and returns an upper bound on the bytes that this has added.
    fn add(&mut self, value: &Cell) -> u64 {
        let replace = |best: &mut Cell| {
            footprint(value).saturating_sub(footprint(&std::mem::replace(best, value.clone())))
        };
        match self {
            _ if *value == Cell::None => 0,
            Self::Least(least) if *value < *least => replace(least),
            Self::Greatest(greatest) if *greatest == Cell::None || *value > *greatest => {
                replace(greatest)
            }
            Self::Least(_) | Self::Greatest(_) => 0,
            Self::Distinct(values) => {
                // A tree's first node has room for eleven values, and its others are half full.
                let first_node = if values.is_empty() { 12 * size_of::<Cell>() as u64 } else { 0 };
                u64::from(values.insert(value.clone())) * (first_node + 2 * footprint(value))
            }
        }
    }

    fn finish(self) -> Cell {
        match self {
            Self::Least(cell) | Self::Greatest(cell) => cell,
            Self::Distinct(values) => (values.len() as u64).into(),
        }
    }
}

#[derive(Default)]
struct Groups {
    /// The count of each group, and what each of its aggregates keeps.
    tallies: BTreeMap<Vec<Cell>, (u64, Vec<Kept>)>,
    bytes: u64,
}

/// An upper bound on what a cell costs to keep.
pub(super) fn footprint(cell: &Cell) -> u64 {
    let heap = match cell {
        Cell::Text(text) | Cell::Decimal(text) | Cell::Game(None, text) => text.len() as u64 + 32,
        Cell::Game(Some(_), text) => text.len() as u64 + 192,
        Cell::Wall(_) | Cell::Vector(_) => 320,
        // A held game lists its positions, which are no more than its printed characters.
        Cell::Held(held) => 64 * footprint(&held.printed),
        Cell::Bool(_) | Cell::Integer(_) | Cell::Number(_) | Cell::None => 0,
    };
    size_of::<Cell>() as u64 + heap
}

impl Groups {
    /// Adds `count` rows that have these keys and these values for their aggregates.
    fn add(&mut self, keys: Vec<Cell>, values: &[&Cell], count: u64, aggregates: &[Item]) {
        let size = GROUP_BYTES
            + keys.iter().map(footprint).sum::<u64>()
            + (aggregates.len() * size_of::<Kept>()) as u64;
        let (total, kept) = self.tallies.entry(keys).or_insert_with(|| {
            self.bytes += size;
            (0, aggregates.iter().map(Kept::new).collect())
        });
        *total += count;
        self.bytes += kept.iter_mut().zip(values).map(|(kept, value)| kept.add(value)).sum::<u64>();
    }
}

impl Scan<'_> {
    /// The groups, sorted by their keys, and the memory that they hold. With no keys there is one
    /// group, even of no rows. `most` is a limit on the groups, with the refusal of more.
    pub(crate) fn groups(
        &self,
        grouping: &Grouping,
        most: Option<&(usize, String)>,
    ) -> Result<(Vec<Group>, Reservation)> {
        let Grouping { keys, aggregates, .. } = grouping;
        let columns = keys.iter().chain(aggregates).map(|item| &item.expression).collect_vec();
        // A block of ids has as many values as rows, so it is kept short.
        let has_few_values = reads_of(&columns).within(Reads::FACTS | Reads::COMPARISONS);
        let request = self.request(
            columns,
            usize::MAX,
            if has_few_values { usize::MAX } else { OUTPUT_BLOCK / 4 },
        );
        let state = Mutex::new((Groups::default(), self.engine.empty_reservation()));
        self.for_each_block(&request, |block| {
            let (columns, weights) = block.weighted_cells()?;
            let mut counts = FxHashMap::<SmallVec<[u32; 4]>, u64>::default();
            for (row, weight) in weights.into_iter().enumerate() {
                *counts
                    .entry(columns.iter().map(|column| column.codes[row]).collect())
                    .or_default() += weight;
            }
            let (groups, memory) = &mut *locked(&state);
            for (codes, count) in counts {
                let cells = columns
                    .iter()
                    .zip(codes)
                    .map(|(column, code)| &column.cells[code as usize])
                    .collect_vec();
                let (keys, values) = cells.split_at(keys.len());
                groups.add(keys.iter().copied().cloned().collect(), values, count, aggregates);
                if let Some((_, refusal)) = most.filter(|(most, _)| groups.tallies.len() > *most) {
                    return Err(Error::Input(refusal.clone()));
                }
                if !memory.resize(groups.bytes) {
                    return Err(Error::TooManyGroups { budget: self.engine.budget() });
                }
            }
            Ok(())
        })?;
        let (mut groups, memory) =
            state.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        if keys.is_empty() {
            groups.add(Vec::new(), &[], 0, aggregates);
        }
        let finish = |(keys, (count, kept)): (Vec<Cell>, (u64, Vec<Kept>))| Group {
            keys,
            count: count.into(),
            aggregates: kept.into_iter().map(Kept::finish).collect(),
        };
        Ok((groups.tallies.into_iter().map(finish).collect(), memory))
    }
}
