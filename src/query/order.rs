//! Sorting rows. Under a limit, only the best so far are kept.

use std::cmp::Ordering;
use std::sync::Mutex;

use itertools::Itertools;

use super::Scan;
use super::request::{footprint, reads_of};
use super::scan::OUTPUT_BLOCK;
use crate::language::{Cell, Cells, Expression, Item};
use crate::runtime::{Error, Reservation, Result, locked};

/// Compares keys, each with whether it descends. `none` comes last either way.
pub(super) fn compare_keys<'a>(
    keys: impl IntoIterator<Item = (&'a Cell, &'a Cell, bool)>,
) -> Ordering {
    let compare = |(a, b, descending): (&Cell, &Cell, bool)| {
        if descending && *a != Cell::None && *b != Cell::None { b.cmp(a) } else { a.cmp(b) }
    };
    keys.into_iter().map(compare).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// What a row costs beside its cells: its place in a list that doubles as it grows.
const ROW_BYTES: u64 = 160;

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
    /// The columns of the first `limit` rows in an order, and the memory that they hold. Ties keep
    /// the order of the source.
    pub(crate) fn sorted(
        &self,
        columns: &[&Expression],
        order: &[Item],
        limit: Option<u64>,
    ) -> Result<(Vec<Vec<Cell>>, Reservation)> {
        let too_many = || Error::TooManyToSort { budget: self.engine.budget() };
        let keys = order.iter().map(|item| &item.expression).collect_vec();
        let least_row = ROW_BYTES + (columns.len() + order.len()) as u64 * footprint(&Cell::None);
        let least_rows = self.source.known_rows().filter(|_| self.filter.is_none()).unwrap_or(0);
        if least_rows.min(limit.unwrap_or(u64::MAX)).saturating_mul(least_row)
            > self.engine.available()
        {
            return Err(too_many());
        }
        let limit = limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX));
        let mut request = self.request([&keys[..], columns].concat());
        request.ranked = keys.len();
        // Under a small limit, few of a block's games are built, however long the block.
        if limit <= 4096 {
            request.reads = reads_of(&keys);
        }
        let request =
            request.in_blocks_of(if limit <= 4096 { 8 * OUTPUT_BLOCK } else { OUTPUT_BLOCK / 4 });
        let size = |rows: &[Ranked]| {
            rows.iter().map(|row| ROW_BYTES + row.1.iter().map(footprint).sum::<u64>()).sum::<u64>()
        };
        let state = Mutex::new((Vec::<Ranked>::new(), 0, self.engine.empty_reservation()));
        self.for_each_block(&request, |block| {
            let selected = block.select()?;
            let keys: Vec<Cells> =
                (0..order.len()).map(|key| block.cells(key, &selected)).try_collect()?;
            let mut room = request.room();
            let distinct = keys.iter().map(|key| key.cells.len() as u64).sum::<u64>();
            room.add(16 * distinct + selected.len().min(limit) as u64 * least_row)?;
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
            let shown: Vec<Cells> = (0..columns.len())
                .map(|column| block.cells(order.len() + column, &rows))
                .try_collect()?;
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

            let (best, used, memory) = &mut *locked(&state);
            // The list can double here, which the rows that it has already have paid for.
            *used += size(&found);
            best.extend(found);
            if best.len() / 2 > limit || best.len() > limit && !memory.resize(*used) {
                best.select_nth_unstable_by(limit, |a, b| compare(order, a, b));
                best.truncate(limit);
                *used = size(best);
            }
            if memory.resize(*used) { Ok(()) } else { Err(too_many()) }
        })?;
        let (mut best, _, memory) =
            state.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        best.sort_unstable_by(|a, b| compare(order, a, b));
        let rows = best.into_iter().take(limit).map(|(_, mut cells)| cells.split_off(order.len()));
        Ok((rows.collect(), memory))
    }
}
