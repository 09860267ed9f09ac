//! Finding the `y` of `argmin(x, y)` and `argmax(x, y)` in the rows that `x` chooses.
//!
//! A block finds `y` in its own best rows. A later block may have better ones, so an error is kept
//! with its row, and counts only if that row is chosen in the end. A list computes every column of
//! each row that it selects, so it leaves `y` out, and is scanned again for just the chosen rows.

use std::sync::Mutex;

use super::list::needs_value;
use super::worker::ANSWERS;
use super::{Block, Scan, footprint};
use crate::games::Limit;
use crate::language::{Cell, Expression, Item, SyntaxError};
use crate::runtime::{Error, Reservation, Result, locked};

/// What one id takes in the condition that names the chosen rows, and again in each thread.
const ID_BYTES: u64 = 1024;
const ID_BYTES_IN_THREAD: u64 = 256;

/// A row that has the extreme `x`.
#[derive(Clone)]
pub(crate) struct Witness {
    pub id: u64,
    /// Its `y`, or why it has none.
    pub shown: Result<Cell, SyntaxError>,
}

impl Witness {
    /// An upper bound on what it costs to keep.
    pub(super) fn bytes(&self) -> u64 {
        self.shown.as_ref().map_or_else(SyntaxError::heap_bytes, footprint)
    }

    /// Some of a block's rows, each with its cell in `column`. With no column, the cells are none.
    pub(super) fn of_rows(
        block: &mut dyn Block,
        column: Option<usize>,
        rows: &[u32],
    ) -> Result<Vec<Self>> {
        let shown = match column {
            Some(column) => cells_or_errors(block, column, rows)?,
            None => vec![Ok(Cell::None); rows.len()],
        };
        Ok(rows.iter().zip(shown).map(|(&row, shown)| Self { id: block.id(row), shown }).collect())
    }
}

/// The cell of each row, or its own error. The rows are halved until those that fail stand alone.
fn cells_or_errors(
    block: &mut dyn Block,
    column: usize,
    rows: &[u32],
) -> Result<Vec<Result<Cell, SyntaxError>>> {
    let error = match block.cells(column, rows) {
        Ok(cells) => return Ok((0..rows.len()).map(|row| Ok(cells.get(row).clone())).collect()),
        // A block that lacks memory is tried again with more.
        Err(Error::Syntax(error)) if error.limit() != Some(Limit::Memory) => error,
        Err(error) => return Err(error),
    };
    if rows.len() <= 1 {
        return Ok(vec![Err(error); rows.len()]);
    }
    let (first, second) = rows.split_at(rows.len() / 2);
    let mut cells = cells_or_errors(block, column, first)?;
    cells.extend(cells_or_errors(block, column, second)?);
    Ok(cells)
}

impl Scan<'_> {
    /// Whether the `y` of an aggregate is left for a second scan. A list's `y` is not if each row
    /// has it anyway: a label, or the game that `x` is computed from.
    pub(super) fn postpones(&self, item: &Item) -> bool {
        let Some(witness) = &item.witness else { return false };
        let is_at_hand =
            witness.is_given() || witness.is_column("game") && needs_value(&item.expression);
        self.source.as_list().is_some() && !is_at_hand
    }

    /// The second scan, which finds what each of these rows shows. That is charged to `memory`.
    pub(super) fn find_postponed(
        &self,
        shown: &Expression,
        mut witnesses: Vec<&mut Witness>,
        memory: &mut Reservation,
    ) -> Result<()> {
        if witnesses.is_empty() {
            return Ok(());
        }
        witnesses.sort_unstable_by_key(|witness| witness.id);
        let each = ID_BYTES + ID_BYTES_IN_THREAD * self.engine.threads() as u64;
        let _ids = self.engine.reserve("the chosen rows", each * witnesses.len() as u64)?;
        let is_chosen = Expression::id_among(witnesses.iter().map(|witness| witness.id))?;
        let scan = Scan { filter: Some(&is_chosen), ..*self };
        let mut request = scan.request(vec![shown]);
        request.ranked = 1;
        let state = Mutex::new((witnesses, memory));
        scan.for_each_block(&request, |block| {
            let rows = block.select()?;
            let found = Witness::of_rows(block, Some(0), &rows)?;
            let (witnesses, memory) = &mut *locked(&state);
            for witness in found {
                memory.add(ANSWERS, witness.bytes())?;
                let place = witnesses.partition_point(|earlier| earlier.id < witness.id);
                *witnesses[place] = witness;
            }
            Ok(())
        })
    }
}
