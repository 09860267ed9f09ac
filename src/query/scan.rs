//! Visiting the blocks of a source: in order for rows that are printed, and else in any order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use itertools::Itertools;

use super::source::{Block, Request, RowSource, Segment};
use crate::SyntaxError;
use crate::engine::{Engine, Workers, locked};
use crate::error::Result;
use crate::expr::{Cell, Cells, Expression, Reads, Settings};

/// Rows in a block that is printed.
pub(super) const OUTPUT_BLOCK: usize = 1 << 16;

/// The rows of a source that meet a condition.
pub(crate) struct Scan<'a> {
    pub engine: &'a Engine,
    pub source: &'a dyn RowSource,
    pub filter: Option<&'a Expression>,
    pub settings: Settings,
}

/// Some rows of an answer, column by column, and the inputs near them that could not be answered.
#[derive(Default)]
pub(crate) struct Batch {
    pub columns: Vec<Cells>,
    pub failures: Vec<SyntaxError>,
}

impl Batch {
    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.codes.len())
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = &Cell> {
        self.columns.iter().map(move |column| &column.cells[column.codes[row] as usize])
    }

    /// The batch, or else its first failure.
    pub(crate) fn without_failures(self) -> Result<Self> {
        self.failures.first().map_or(Ok(()), |failure| Err(failure.clone()))?;
        Ok(self)
    }
}

pub(super) fn reads_of(expressions: &[&Expression]) -> Reads {
    expressions.iter().fold(Reads::NOTHING, |reads, expression| reads | expression.reads())
}

/// A segment, and the first of its blocks that no thread has taken.
struct Shared<'a> {
    segment: Box<dyn Segment + 'a>,
    /// Relaxed: the counter only hands out distinct blocks.
    next: AtomicUsize,
}

impl<'a> Scan<'a> {
    /// A request for every column of every row.
    pub(super) fn request(
        &self,
        columns: Vec<&'a Expression>,
        ranked: usize,
        block_rows: usize,
    ) -> Request<'a> {
        let Self { filter, settings, .. } = *self;
        Request { filter, reads: reads_of(&columns), columns, ranked, settings, block_rows }
    }

    /// Visits every block, on all threads and in no set order. A row that cannot be answered is an
    /// error. At least half the budget is left for what `visit` keeps, unless one thread needs it.
    pub(super) fn for_each_block(
        &self,
        request: &Request<'_>,
        visit: impl Fn(&mut dyn Block) -> Result<()> + Sync,
    ) -> Result<()> {
        let each = self.source.memory(request)?;
        let workers = self.engine.workers(
            "reading the rows",
            each,
            (self.engine.available() / 2 / each) as usize,
        )?;
        let (segments, rows) = self.source.segments(request)?;
        let task = self.engine.task("rows", rows);
        let read_the_rest = |shared: Arc<Shared<'_>>| {
            let blocks = std::iter::repeat_with(|| shared.next.fetch_add(1, Relaxed));
            blocks.take_while(|&block| block < shared.segment.blocks()).try_for_each(|block| {
                let rows = shared.segment.read(block, &mut |block| {
                    visit(block)?;
                    block
                        .take_failures()
                        .into_iter()
                        .next()
                        .map_or(Ok(()), |failure| Err(failure.into()))
                });
                rows.and_then(|rows| task.advance(rows))
                    .inspect_err(|_| shared.next.store(usize::MAX / 2, Relaxed))
            })
        };
        // Each thread opens segments of its own while there are any, and then helps with the others'.
        let (segments, open) =
            (Mutex::new(segments.fuse()), Mutex::new(Vec::<Weak<Shared<'_>>>::new()));
        let next = || {
            let mut open = locked(&open);
            open.retain(|shared| shared.strong_count() > 0);
            let Some(segment) = locked(&segments).next() else {
                let has_blocks =
                    |shared: &Arc<Shared<'_>>| shared.next.load(Relaxed) < shared.segment.blocks();
                return open.iter().filter_map(Weak::upgrade).find(has_blocks).map(Ok);
            };
            let shared =
                segment.map(|segment| Arc::new(Shared { segment, next: AtomicUsize::new(0) }));
            open.extend(shared.as_ref().ok().map(Arc::downgrade));
            Some(shared)
        };
        workers.for_each(std::iter::from_fn(next), |shared| read_the_rest(shared?))
    }

    /// Hands `sink` the columns of the first `limit` rows, a batch at a time, in the source's order.
    pub(crate) fn stream(
        &self,
        columns: &[&Expression],
        limit: Option<u64>,
        mut sink: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let request = self.request(columns.to_vec(), 0, OUTPUT_BLOCK);
        let (segments, rows) = self.source.segments(&request)?;
        let task = self.engine.task("rows", rows);
        let mut blocks = segments
            .map_ok(|segment| std::iter::repeat_n(Arc::<dyn Segment>::from(segment), usize::MAX))
            .map_ok(|copies| {
                copies.enumerate().take_while(|(block, segment)| *block < segment.blocks())
            })
            .flatten_ok();
        let mut wanted = limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX));
        let evaluate = |block: Result<(usize, Arc<dyn Segment + '_>)>,
                        wanted: usize|
         -> Result<Batch> {
            let ((block, segment), mut batch) = (block?, Batch::default());
            let rows = segment.read(block, &mut |block| {
                let mut rows = block.select()?;
                rows.truncate(wanted);
                batch.columns =
                    (0..columns.len()).map(|column| block.cells(column, &rows)).try_collect()?;
                batch.failures = block.take_failures();
                Ok(())
            })?;
            task.advance(rows).map(|()| batch)
        };
        // Blocks are evaluated in waves. The first alone often fills a limit, and needs no thread.
        let mut workers = None;
        while wanted > 0 {
            let wave = blocks
                .by_ref()
                .take(workers.as_ref().map_or(1, |workers: &Workers<'_>| 2 * workers.count))
                .collect_vec();
            let batches = match (&workers, wave.len()) {
                (_, 0) => break,
                (None, _) => wave.into_iter().map(|block| evaluate(block, wanted)).collect(),
                // A failure waits its turn, as the rows before it may fill the limit.
                (Some(workers), _) => {
                    workers.map(wave.into_iter(), |block| Ok(evaluate(block, wanted)))?
                }
            };
            for batch in batches {
                let mut batch = batch?;
                batch.columns.iter_mut().for_each(|column| column.codes.truncate(wanted));
                wanted -= batch.rows();
                sink(batch)?;
                if wanted == 0 {
                    return Ok(());
                }
            }
            if workers.is_none() {
                workers = Some(self.engine.workers(
                    "reading the rows",
                    2 * self.source.memory(&request)?,
                    usize::MAX,
                )?);
            }
        }
        Ok(())
    }
}
