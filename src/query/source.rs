//! What a query reads: a source of rows, cut into segments, which are cut into blocks.
//!
//! A *segment* is what must be opened as a whole, such as a shard. A *block* is what one thread
//! evaluates with one store. Calls through these traits happen once for a block, never for a row.

use super::request::{BlockProgress, Request};
use crate::games::facts::Representation;
use crate::games::misere::Universe;
use crate::language::{Cells, Context, Expression, SyntaxError};
use crate::runtime::Result;

/// The most rows that are made for one answer and not kept. They would take some minutes.
pub(crate) const MOST_ROWS: u64 = 10_000_000_000;

pub(crate) type Segments<'a> = Box<dyn Iterator<Item = Result<Box<dyn Segment + 'a>>> + Send + 'a>;

pub(crate) trait RowSource: Send + Sync {
    /// What expressions about its rows may mention.
    fn context(&self) -> Context;

    /// What an answer from it is an answer about, or nothing if that goes without saying.
    fn scope(&self) -> String;

    /// The columns of a query that names none.
    fn usual_columns(&self) -> String;

    /// A true-or-false column that holds in every row.
    fn guaranteed_column(&self) -> Option<&'static str> {
        None
    }

    /// Whether its rows already come in the order of this column.
    fn is_ordered_by(&self, _column: &Expression) -> bool {
        false
    }

    /// How many rows it has, if that is known before they are read.
    fn known_rows(&self) -> Option<u64>;

    /// About how many rows it has. Finding that out may take some work.
    fn expected_rows(&self) -> Result<u64> {
        Ok(self.known_rows().unwrap_or(0))
    }

    /// Whether its rows are random draws, so that a count of them only estimates a proportion.
    fn is_sample(&self) -> bool {
        false
    }

    /// Whether it lacks rows that its job has.
    fn is_partial(&self) -> bool {
        false
    }

    /// Whether most rows share their cells with others, whatever [`Request::reads`] suggests.
    fn shares_cells(&self, _request: &Request<'_>) -> bool {
        false
    }

    /// What it must ask of a source that it is built on. It finds this again in [`Request::inner`].
    fn inner_request<'a>(&'a self, _request: &Request<'a>) -> Option<Request<'a>> {
        None
    }

    /// An upper bound on the heap that one open segment and one of its blocks take, apart from the
    /// block's store and from what it charges to a [`Room`](super::request::Room).
    fn memory(&self, request: &Request<'_>) -> Result<u64>;

    /// In order, the segments that may hold rows which meet the filter, and their rows in all.
    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)>;
}

/// The columns that describe a game, for a query that names none.
pub(crate) fn usual_columns(context: &Context) -> &'static str {
    match context.representation {
        Representation::Values | Representation::Forms(2) => {
            "game,birthday,outcome,temperature,mean"
        }
        Representation::Forms(_) => "game,birthday,loser_set,value",
        Representation::ImpartialForms(_) => "game,birthday,propp,li",
        Representation::Misere(Universe::Impartial) => "game,birthday,outcome,genus",
        Representation::Misere(_) => "game,birthday,outcome",
    }
}

/// The same for the positions of a ruleset.
pub(crate) fn usual_position_columns(context: &Context) -> String {
    format!("position,cells,{}", usual_columns(context))
}

pub(crate) trait Segment: Send + Sync {
    fn blocks(&self) -> usize;

    /// Calls `visit` on one block, and returns how many rows that has. If the block's store proves
    /// too small, `visit` is called again, so it must keep nothing until it has all its cells.
    fn read(
        &self,
        block: usize,
        progress: &BlockProgress<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64>;
}

/// Some rows, which are numbered from the start of the block.
pub(crate) trait Block {
    /// A number that puts the row in its place in the whole source.
    fn id(&self, row: u32) -> u64;

    /// The rows that meet the filter.
    fn select(&mut self) -> Result<Vec<u32>>;

    /// The cells of one of the request's columns, for some of the selected rows, which ascend.
    /// A column is asked for at most once.
    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells>;

    /// The cells of all the columns, and how many of the selected rows each entry stands for.
    /// A block that knows which rows must agree gives one entry for them all.
    fn weighted_cells(&mut self) -> Result<(Vec<Cells>, Vec<u64>)>;

    /// Why each row that could not be answered was left out of the selection. A source whose rows
    /// were typed has these, so that one bad line need not cost the answers to the others.
    fn take_failures(&mut self) -> Vec<SyntaxError>;
}

/// [`Block::weighted_cells`] with one entry for each row.
pub(crate) fn row_by_row(block: &mut dyn Block, columns: usize) -> Result<(Vec<Cells>, Vec<u64>)> {
    let rows = block.select()?;
    if columns == 0 {
        return Ok((Vec::new(), vec![rows.len() as u64]));
    }
    let cells = (0..columns).map(|column| block.cells(column, &rows)).collect::<Result<_>>()?;
    Ok((cells, vec![1; rows.len()]))
}
