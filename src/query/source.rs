//! What a query reads: a source of rows, cut into segments, which are cut into blocks.
//!
//! A *segment* is what must be opened as a whole, such as a shard. A *block* is what one thread
//! evaluates with one store. Calls through these traits happen once for a block, never for a row.

use crate::SyntaxError;
use crate::error::Result;
use crate::expr::{Cells, Context, Expression, Reads, Settings};

/// What a scan wants of each row.
pub(crate) struct Request<'a> {
    pub filter: Option<&'a Expression>,
    pub columns: Vec<&'a Expression>,
    /// This many of the first columns will be sorted, so their games need a rank.
    pub ranked: usize,
    pub settings: Settings,
    /// What is read of every row that meets the filter. Other columns are asked for only a few.
    pub reads: Reads,
    /// The most rows that a block may have.
    pub block_rows: usize,
}

pub(crate) type Segments<'a> = Box<dyn Iterator<Item = Result<Box<dyn Segment + 'a>>> + Send + 'a>;

pub(crate) trait RowSource: Sync {
    /// What expressions about its rows may mention.
    fn context(&self) -> Context;

    /// What an answer from it is an answer about, or nothing if that goes without saying.
    fn scope(&self) -> String;

    /// The columns of a query that names none.
    fn usual_columns(&self) -> String;

    /// A true-or-false column that holds in every row.
    fn guaranteed_column(&self) -> Option<&'static str>;

    /// Whether its rows already come in the order of this column.
    fn is_ordered_by(&self, column: &Expression) -> bool;

    /// How many rows it has, if that is known before they are read.
    fn known_rows(&self) -> Option<u64>;

    /// Whether its rows are random draws, so that a count of them only estimates a proportion.
    fn is_sample(&self) -> bool;

    /// An upper bound on the heap that one open segment and one of its blocks take.
    fn memory(&self, request: &Request<'_>) -> Result<u64>;

    /// In order, the segments that may hold rows which meet the filter, and their rows in all.
    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)>;
}

pub(crate) trait Segment: Send + Sync {
    fn blocks(&self) -> usize;

    /// Calls `visit` on one block, and returns how many rows that has.
    fn read(
        &self,
        block: usize,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64>;
}

/// Some rows, which are numbered from the start of the block.
pub(crate) trait Block {
    /// The row's place in the whole source.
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
    let cells = (0..columns).map(|column| block.cells(column, &rows)).collect::<Result<_>>()?;
    Ok((cells, vec![1; rows.len()]))
}
