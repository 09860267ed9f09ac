//! Sorting rows. Under a limit, only the best so far are kept.

use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::request::reads_of;
use super::scan::{OUTPUT_BLOCK, most_rows};
use super::worker::ANSWERS;
use super::{Block, Request, Scan, footprint};
use crate::language::{Cell, Cells, Expression, Item};
use crate::runtime::{Error, Reservation, Result, locked};

/// What a row costs beside its cells: its place in a list that doubles as it grows.
const ROW_BYTES: u64 = 160;
/// Under a limit up to this, few of a block's games are built, however long the block.
const SMALL_LIMIT: usize = 4096;

/// `none` comes last, whichever way the order goes.
pub(super) fn compare_cells(a: &Cell, b: &Cell, descending: bool) -> Ordering {
    if descending && *a != Cell::None && *b != Cell::None { b.cmp(a) } else { a.cmp(b) }
}

struct Ranked {
    id: u64,
    /// First the keys, then the columns.
    cells: Vec<Cell>,
}

impl Ranked {
    fn compare(&self, other: &Self, order: &[Item]) -> Ordering {
        let keys = order.iter().zip(&self.cells).zip(&other.cells);
        let mut orders = keys.map(|((key, a), b)| compare_cells(a, b, key.descending));
        orders.find(|order| order.is_ne()).unwrap_or(self.id.cmp(&other.id))
    }

    fn bytes(&self) -> u64 {
        ROW_BYTES + self.cells.iter().map(footprint).sum::<u64>()
    }

    fn least_bytes(request: &Request<'_>) -> u64 {
        ROW_BYTES + request.columns.len() as u64 * footprint(&Cell::None)
    }
}

/// Each cell's place in the order, with equal places for equal cells.
fn places(column: &Cells, descending: bool) -> Vec<u32> {
    let compare =
        |a: usize, b: usize| compare_cells(&column.cells[a], &column.cells[b], descending);
    let sorted = (0..column.cells.len()).sorted_unstable_by(|&a, &b| compare(a, b)).collect_vec();
    let mut places = vec![0; sorted.len()];
    for (&before, &cell) in sorted.iter().tuple_windows() {
        places[cell] = places[before] + u32::from(compare(before, cell).is_ne());
    }
    places
}

/// The first `limit` rows of a block in the order, though not sorted. They are charged to `memory`.
fn best_of_block(
    block: &mut dyn Block,
    request: &Request<'_>,
    order: &[Item],
    limit: usize,
    memory: &mut Reservation,
) -> Result<Vec<Ranked>> {
    let selected = block.select()?;
    let keys = block.columns(0..order.len(), &selected)?;
    let distinct = keys.iter().map(|key| key.cells.len() as u64).sum::<u64>();
    let kept = selected.len().min(limit) as u64;
    memory.add(ANSWERS, 16 * distinct + kept * Ranked::least_bytes(request))?;
    let all = 0..selected.len();
    let chosen = if selected.len() > limit {
        let places = keys.iter().zip(order).map(|(key, item)| places(key, item.descending));
        let places = places.collect_vec();
        let places_of = |index: usize| {
            keys.iter().zip(&places).map(move |(key, places)| places[key.codes[index] as usize])
        };
        let compare = |&a: &usize, &b: &usize| places_of(a).cmp(places_of(b)).then(a.cmp(&b));
        all.k_smallest_by(limit, compare).sorted().collect_vec()
    } else {
        all.collect()
    };
    let rows = chosen.iter().map(|&index| selected[index]).collect_vec();
    let shown = block.columns(order.len()..request.columns.len(), &rows)?;
    let ranked = |(place, &index): (usize, &usize)| {
        let keys = keys.iter().map(|key| key.get(index));
        let cells = keys.chain(shown.iter().map(|column| column.get(place)));
        Ranked { id: block.id(rows[place]), cells: cells.cloned().collect() }
    };
    Ok(chosen.iter().enumerate().map(ranked).collect())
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
        let limit = most_rows(limit);
        let keys = order.iter().map(|item| &item.expression).collect_vec();
        let mut request = self.request([&keys[..], columns].concat());
        request.ranked = keys.len();
        let request = if limit <= SMALL_LIMIT {
            request.reads = reads_of(&keys);
            request.in_blocks_of(8 * OUTPUT_BLOCK)
        } else {
            request.in_blocks_of(OUTPUT_BLOCK / 4)
        };
        let too_many = || Error::TooManyToSort { budget: self.engine.budget() };
        let known_rows = self.source.description().known_rows.filter(|_| self.filter.is_none());
        let least_rows = known_rows.unwrap_or(0).min(limit as u64);
        if least_rows.saturating_mul(Ranked::least_bytes(&request)) > self.engine.available() {
            return Err(too_many());
        }
        let state = Mutex::new((Vec::<Ranked>::new(), 0, self.engine.empty_reservation()));
        self.for_each_block(&request, |block| {
            let mut block_memory = self.engine.empty_reservation();
            let found = best_of_block(block, &request, order, limit, &mut block_memory)?;
            let (best, used, memory) = &mut *locked(&state);
            // If the list doubles here, the rows that it had have paid for that.
            *used += found.iter().map(Ranked::bytes).sum::<u64>();
            best.extend(found);
            if best.len() / 2 > limit || best.len() > limit && !memory.resize(*used) {
                best.select_nth_unstable_by(limit, |a, b| a.compare(b, order));
                best.truncate(limit);
                *used = best.iter().map(Ranked::bytes).sum();
            }
            if memory.resize(*used) { Ok(()) } else { Err(too_many()) }
        })?;
        let (mut best, _, memory) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        best.sort_unstable_by(|a, b| a.compare(b, order));
        let rows = best.into_iter().take(limit).map(|mut row| row.cells.split_off(order.len()));
        Ok((rows.collect(), memory))
    }
}
