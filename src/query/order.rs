//! Sorting rows. Under a limit, only the best so far are kept.

use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::Scan;
use super::group::footprint;
use super::scan::{OUTPUT_BLOCK, reads_of};
use crate::error::{Result, refuse};
use crate::expr::{Cell, Cells, Expression, Item};
use crate::progress::bytes;

/// Compares keys, each with whether it descends. `none` comes last either way.
pub(crate) fn compare_keys<'a>(
    keys: impl IntoIterator<Item = (&'a Cell, &'a Cell, bool)>,
) -> Ordering {
    let compare = |(a, b, descending): (&Cell, &Cell, bool)| {
        if descending && *a != Cell::None && *b != Cell::None { b.cmp(a) } else { a.cmp(b) }
    };
    keys.into_iter().map(compare).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// A row's id, and its cells: first the keys, then the columns.
type Ranked = (u64, Vec<Cell>);

fn compare(order: &[Item], a: &Ranked, b: &Ranked) -> Ordering {
    compare_keys(
        order.iter().zip(a.1.iter().zip(&b.1)).map(|(item, (a, b))| (a, b, item.descending)),
    )
    .then(a.0.cmp(&b.0))
}

/// Each cell's place in the order, with equal places for equal cells.
fn places(column: &Cells, descending: bool) -> Vec<u32> {
    let compare =
        |a: usize, b: usize| compare_keys([(&column.cells[a], &column.cells[b], descending)]);
    let sorted = (0..column.cells.len()).sorted_unstable_by(|&a, &b| compare(a, b)).collect_vec();
    let mut places = vec![0; sorted.len()];
    for (&before, &cell) in sorted.iter().tuple_windows() {
        places[cell] = places[before] + u32::from(compare(before, cell).is_ne());
    }
    places
}

impl Scan<'_> {
    /// The columns of the first `limit` rows in an order. Ties keep the order of ids.
    pub(crate) fn sorted(
        &self,
        columns: &[&Expression],
        order: &[Item],
        limit: Option<u64>,
    ) -> Result<Vec<Vec<Cell>>> {
        let too_large = || -> Result<()> {
            refuse!(
                "sorting these rows needs more than the memory budget of {}\n\
                 help: add --limit, narrow --where, raise --memory, or `export` to Parquet and sort there",
                bytes(self.memory)
            )
        };
        let least = (columns.len() + order.len()) as u64 * footprint(&Cell::None);
        if self.filter.is_none()
            && self.database.rows().min(limit.unwrap_or(u64::MAX)).saturating_mul(least)
                > self.memory
        {
            too_large()?;
        }
        let limit = limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX));
        let size = |rows: &[Ranked]| rows.iter().flat_map(|row| &row.1).map(footprint).sum::<u64>();
        let best = Mutex::new((Vec::<Ranked>::new(), 0));
        // Under a small limit, few of a block's games are built, however long the block.
        let (reads, most) = match reads_of(order.iter().map(|item| &item.expression)) {
            reads if limit <= 1 << 12 => (reads, 8 * OUTPUT_BLOCK),
            reads => (reads | reads_of(columns.iter().copied()), OUTPUT_BLOCK),
        };
        self.for_each_block(reads, most, |block| {
            let selected = block.select()?;
            let keys: Vec<Cells> = order
                .iter()
                .map(|item| block.cells(&item.expression, &selected, true))
                .try_collect()?;
            let places = keys
                .iter()
                .zip(order)
                .map(|(key, item)| places(key, item.descending))
                .collect_vec();
            let key = |index: usize| {
                keys.iter().zip(&places).map(move |(key, places)| places[key.codes[index] as usize])
            };
            let chosen = match selected.len() > limit {
                true => (0..selected.len())
                    .k_smallest_by(limit, |&a, &b| key(a).cmp(key(b)).then(a.cmp(&b)))
                    .sorted()
                    .collect_vec(),
                false => (0..selected.len()).collect(),
            };
            let rows = chosen.iter().map(|&index| selected[index]).collect_vec();
            let shown: Vec<Cells> =
                columns.iter().map(|column| block.cells(column, &rows, false)).try_collect()?;
            let cell =
                |column: &Cells, index: usize| column.cells[column.codes[index] as usize].clone();
            let ranked = |(place, &index): (usize, &usize)| {
                let cells = keys
                    .iter()
                    .map(|key| cell(key, index))
                    .chain(shown.iter().map(|column| cell(column, place)));
                (block.id(selected[index]), cells.collect())
            };
            let found: Vec<Ranked> = chosen.iter().enumerate().map(ranked).collect();

            let (best, used) = &mut *best.lock().unwrap_or_else(PoisonError::into_inner);
            *used += size(&found);
            best.extend(found);
            if best.len() / 2 > limit || best.len() > limit && *used > self.memory {
                best.select_nth_unstable_by(limit, |a, b| compare(order, a, b));
                best.truncate(limit);
                *used = size(best);
            }
            if *used > self.memory { too_large() } else { Ok(()) }
        })?;
        let (mut best, _) = best.into_inner().unwrap_or_else(PoisonError::into_inner);
        best.sort_unstable_by(|a, b| compare(order, a, b));
        Ok(best
            .into_iter()
            .take(limit)
            .map(|(_, mut cells)| cells.split_off(order.len()))
            .collect())
    }
}
