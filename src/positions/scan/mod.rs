//! Positions as a source of rows, whether they are stored or are being valued as they are read.
//!
//! Many positions have each value. So an expression that reads only the value is evaluated once for
//! each, and one that reads only its stored columns is evaluated once for each class.

mod answers;
mod block;
mod stored;
mod values;

use answers::Answers;
use block::PositionBlock;
pub(crate) use stored::Database;
pub(crate) use values::{LiveValues, Values};

use crate::games::Store;
use crate::language::{Context, Expression, Given, Reads, Value};
use crate::query::{Block, BlockProgress, Request, Worker, needs_game};
use crate::rules::{Codes, Position, Positions};
use crate::runtime::Result;

/// What a row of a block takes while it is evaluated, apart from its cells.
pub(crate) const ROW_BYTES: u64 = 48;
/// The place of `cells` among the columns that a row gives.
pub(super) const CELLS: usize = 1;

/// The rows of one block.
pub(crate) struct Rows<'a> {
    pub first_id: u64,
    pub positions: &'a Codes,
    /// Each row's place in the palette.
    pub values: &'a [u32],
    /// Ids of the scan's [`Values`].
    pub palette: &'a [u32],
}

/// What every block of a scan shares.
pub(crate) struct PositionScan<'a> {
    positions: &'a Positions,
    context: Context,
    request: &'a Request<'a>,
    pub values: Values<'a>,
    /// What the filter makes of each class, and of each value that its class leaves undecided.
    decisions: [Answers; 2],
    /// The cells of each column that has a small one for each class, or for each value.
    columns: Vec<Answers>,
}

/// A column other than `cells` that a position gives.
pub(super) fn given_of(position: &Position, column: &Given) -> Value {
    match column.measure {
        Some(measure) => measure.of(position).into(),
        None => position.to_string().as_str().into(),
    }
}

/// Whether an expression can differ between rows that share a value and a number of cells.
fn needs_own_row(expression: &Expression) -> bool {
    expression.reads().has(Reads::ID) || expression.given().any(|place| place != CELLS)
}

/// Whether the rows that share a value and a number of cells share all that a request asks for, and
/// no game is built for it.
pub(crate) fn shares_cells(request: &Request<'_>) -> bool {
    let columns = (0..request.columns.len()).filter(|&it| !request.only_tells_games_apart(it));
    let mut expressions = columns.map(|column| request.columns[column]).chain(request.filter);
    expressions.all(|it| !needs_own_row(it) && !needs_game(it.reads()))
}

/// The most rows in a block. Where games or positions are spelled out, blocks are short.
pub(crate) fn block_rows(request: &Request<'_>) -> usize {
    request.block_rows.min(if shares_cells(request) { 1 << 22 } else { 1 << 16 })
}

impl<'a> PositionScan<'a> {
    pub(crate) fn new(
        positions: &'a Positions,
        context: Context,
        request: &'a Request<'a>,
        values: Values<'a>,
    ) -> Self {
        let answers = || Answers::new(request.engine);
        let columns = request.columns.iter().map(|_| answers()).collect();
        Self { positions, context, request, values, decisions: [answers(), answers()], columns }
    }

    /// Calls `visit` on some rows.
    pub(crate) fn visit<T>(
        &self,
        rows: &Rows<'_>,
        progress: &BlockProgress<'_>,
        mut visit: impl FnMut(&mut dyn Block) -> Result<T>,
    ) -> Result<T> {
        let mut in_store = |store: &Store| {
            let worker = Worker::new(self.request, &self.context, store, progress);
            visit(&mut PositionBlock { scan: self, rows, worker, imported: Default::default() })
        };
        match &self.values {
            Values::Stored(_) => self.request.with_store(in_store),
            Values::Live(live) => in_store(live.store),
        }
    }
}
