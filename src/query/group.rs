//! Counting rows by group, with the least, the greatest and the distinct values in each.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Scan;
use super::block::Block;
use super::scan::reads_of;
use crate::error::{Result, refuse};
use crate::expr::{Aggregate, Cell, Cells, Expression, Item, Reads};
use crate::progress::bytes;

/// The rows that share their keys.
pub(crate) struct Group {
    pub keys: Vec<Cell>,
    pub count: u64,
    /// One for each aggregate that was asked for.
    pub aggregates: Vec<Cell>,
}

/// For each aggregate, the values that still matter: all for `distinct`, and else one.
type Tally = (u64, Vec<FxHashSet<Cell>>);

#[derive(Default)]
struct Groups {
    tallies: FxHashMap<Vec<Cell>, Tally>,
    bytes: u64,
}

/// About what a cell costs to keep, with its share of a table.
pub(super) fn footprint(cell: &Cell) -> u64 {
    112 + match cell {
        Cell::Text(text) | Cell::Game(_, text) => text.len() as u64 + 96,
        Cell::Wall(_) | Cell::Vector(_) => 160,
        _ => 0,
    }
}

impl Block<'_, '_> {
    /// The cells of the rows that meet the filter, and how many rows each entry stands for.
    fn weighted_cells(&mut self, expressions: &[&Expression]) -> Result<(Vec<Cells>, Vec<u64>)> {
        if expressions.is_empty() {
            Ok((Vec::new(), vec![self.count()?]))
        } else if reads_of(expressions.iter().copied()).within(Reads::FACTS) {
            let (classes, counts): (Vec<u32>, _) =
                (0..).zip(self.census()?).filter(|class| class.1 > 0).unzip();
            let columns =
                expressions.iter().map(|expression| self.class_cells(expression, &classes));
            Ok((columns.try_collect()?, counts))
        } else {
            let rows = self.select()?;
            let columns = expressions.iter().map(|expression| self.cells(expression, &rows, true));
            Ok((columns.try_collect()?, vec![1; rows.len()]))
        }
    }
}

impl Groups {
    fn check_size(&self, memory: u64) -> Result<()> {
        if self.bytes > memory {
            refuse!(
                "the groups need more than the memory budget of {}\n\
                 help: group by fewer values, narrow --where, or raise --memory",
                bytes(memory)
            );
        }
        Ok(())
    }

    /// Adds `count` rows whose keys, and then whose aggregated values, are `cells`.
    fn add(&mut self, mut cells: Vec<Cell>, count: u64, aggregates: &[&Item]) {
        let values = cells.split_off(cells.len() - aggregates.len());
        let size: u64 = cells.iter().map(footprint).sum();
        let tally = self.tallies.entry(cells).or_insert_with(|| {
            self.bytes += size + 256 * aggregates.len() as u64;
            (0, vec![FxHashSet::default(); aggregates.len()])
        });
        tally.0 += count;
        for ((value, kept), item) in values.into_iter().zip(&mut tally.1).zip(aggregates) {
            let size = footprint(&value);
            match item.aggregate {
                _ if value == Cell::None => {}
                Some(Aggregate::Distinct) => self.bytes += u64::from(kept.insert(value)) * size,
                extreme => {
                    let constants = kept.drain().chain([value]);
                    let best = if extreme == Some(Aggregate::Min) {
                        constants.min()
                    } else {
                        constants.max()
                    };
                    kept.extend(best);
                }
            }
        }
    }
}

impl Scan<'_> {
    /// The groups, sorted by their keys. With no keys there is one group, even of no rows.
    pub(crate) fn groups(&self, keys: &[&Expression], aggregates: &[&Item]) -> Result<Vec<Group>> {
        let expressions = keys
            .iter()
            .copied()
            .chain(aggregates.iter().map(|item| &item.expression))
            .collect_vec();
        let reads = reads_of(expressions.iter().copied());
        let groups = Mutex::new(Groups::default());
        // A block of ids has as many values as rows, so it is kept short.
        let most =
            if reads.within(Reads::FACTS | Reads::COMPARISONS) { usize::MAX } else { 1 << 16 };
        self.for_each_block(reads, most, |block| {
            let (columns, weights) = block.weighted_cells(&expressions)?;
            let mut counts = FxHashMap::<SmallVec<[u32; 4]>, u64>::default();
            for (row, weight) in weights.into_iter().enumerate() {
                *counts
                    .entry(columns.iter().map(|column| column.codes[row]).collect())
                    .or_default() += weight;
            }
            let mut groups = groups.lock().unwrap_or_else(PoisonError::into_inner);
            for (codes, count) in counts {
                let cells = columns
                    .iter()
                    .zip(codes)
                    .map(|(column, code)| column.cells[code as usize].clone());
                groups.add(cells.collect(), count, aggregates);
            }
            groups.check_size(self.memory)
        })?;
        let mut groups = groups.into_inner().unwrap_or_else(PoisonError::into_inner);
        if keys.is_empty() {
            groups.add(vec![Cell::None; aggregates.len()], 0, aggregates);
        }
        let finish = |(keys, (count, kept)): (Vec<Cell>, Tally)| {
            let aggregate = |(kept, item): (FxHashSet<Cell>, &&Item)| match item.aggregate {
                Some(Aggregate::Distinct) => Cell::from(kept.len() as u64),
                _ => kept.into_iter().next().unwrap_or(Cell::None),
            };
            Group {
                keys,
                count,
                aggregates: kept.into_iter().zip(aggregates).map(aggregate).collect(),
            }
        };
        Ok(groups
            .tallies
            .into_iter()
            .map(finish)
            .sorted_unstable_by(|a, b| a.keys.cmp(&b.keys))
            .collect())
    }
}
