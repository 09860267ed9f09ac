//! The values of one expression on some rows, with each distinct value held and printed once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::worker::Worker;
use crate::language::{Cells, Value};
use crate::runtime::Result;

/// The distinct values, and which of them each row has.
#[derive(Default)]
pub(crate) struct Values {
    distinct: IndexSet<Value, FxBuildHasher>,
    pub codes: Vec<u32>,
}

/// An upper bound on what a value takes in a set that doubles as it grows, or in a list.
fn footprint(value: &Value) -> usize {
    let heap = match value {
        Value::List(items) => 32 + items.iter().map(footprint).sum::<usize>() / 2,
        Value::Number(_) => 64 * value.steps_to_compare(),
        Value::Text(text) => 32 + text.len(),
        Value::Wall(wall) => 192 + 64 * wall.corners().len(),
        Value::Losers(_) | Value::Vector(_) => 512,
        _ => 0,
    };
    3 * (size_of::<Value>() + 16) + heap
}

impl Values {
    /// The code of a value. One that is new is charged to the worker.
    #[inline]
    pub(crate) fn code(&mut self, value: Value, worker: &mut Worker<'_>) -> Result<u32> {
        let (code, is_new) = self.distinct.insert_full(value);
        if is_new {
            worker.charge(footprint(&self.distinct[code]))?;
        }
        Ok(code as u32)
    }

    /// Of the rows that these are the values of, keeps those whose value is true.
    pub(crate) fn keep_where_true(self, rows: &mut Vec<u32>) {
        let holds = self.distinct.get_index_of(&Value::Bool(true)).map_or(u32::MAX, |it| it as u32);
        // Which rows hold is hard to predict, so the loop has no branch.
        let mut kept = 0;
        for (place, code) in self.codes.into_iter().enumerate() {
            rows[kept] = rows[place];
            kept += usize::from(code == holds);
        }
        rows.truncate(kept);
    }

    /// The values as the cells of one of the request's columns.
    pub(crate) fn into_cells(self, column: usize, worker: &mut Worker<'_>) -> Result<Cells> {
        let expression = worker.request.columns[column];
        let ranked = column < worker.request.ranked;
        let mut cells = Vec::with_capacity(self.distinct.len());
        for value in &self.distinct {
            let cell = worker.machine.cell(value, expression.result(), ranked);
            worker.keep(cell.map_err(|limit| expression.blame(limit))?, &mut cells)?;
        }
        Ok(Cells { cells, codes: self.codes })
    }
}
