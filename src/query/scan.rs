//! Visiting the blocks of a source: in order for rows that are printed, and else in any order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use itertools::Itertools;

use super::request::{BlockProgress, Request, footprint};
use super::source::{Block, RowSource, Segment};
use crate::language::{Cell, Cells, Expression, Settings, SyntaxError};
use crate::runtime::engine::Task;
use crate::runtime::{Engine, Error, Reservation, Result, locked};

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

/// A segment, and the first of its blocks that no thread has taken.
struct Shared<'a> {
    segment: Box<dyn Segment + 'a>,
    /// Relaxed: the counter only hands out distinct blocks.
    next: AtomicUsize,
}

impl<'a> Scan<'a> {
    /// A request for every column of every row.
    pub(super) fn request(&self, columns: Vec<&'a Expression>) -> Request<'a> {
        let mut request = Request::new(self.engine, self.filter, columns, self.settings);
        request.inner = self.source.inner_request(&request).map(Box::new);
        request
    }

    /// Reads one block, and counts its rows as done.
    fn read(
        &self,
        (segment, block): (&dyn Segment, usize),
        task: &Task<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<()> {
        let progress = BlockProgress::of(task);
        let rows = segment.read(block, &progress, visit);
        // A computation that was cancelled looks like one that failed.
        self.engine.check_cancelled()?;
        progress.reach(rows?)
    }

    /// Visits every block, on all threads and in no set order. A row that cannot be answered is an
    /// error. At least half the budget is left for what `visit` keeps, unless one thread needs it.
    pub(super) fn for_each_block(
        &self,
        request: &Request<'_>,
        visit: impl Fn(&mut dyn Block) -> Result<()> + Sync,
    ) -> Result<()> {
        let each = self.source.memory(request)? + request.store_bytes;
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
                let read = self.read((&*shared.segment, block), &task, &mut |block| {
                    let failure = block.take_failures().into_iter().next();
                    failure.map_or_else(|| visit(block), |failure| Err(failure.into()))
                });
                read.inspect_err(|_| shared.next.store(usize::MAX / 2, Relaxed))
            })
        };
        // Each thread opens segments of its own while there are any, and then helps with the others'.
        let segments = Mutex::new(segments.fuse());
        let open = Mutex::new(Vec::<Weak<Shared<'_>>>::new());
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
        let request = self.request(columns.to_vec()).in_blocks_of(OUTPUT_BLOCK);
        // A wave has two blocks for each worker, and so may have two segments open.
        let each = 2 * self.source.memory(&request)? + request.store_bytes;
        let (segments, rows) = self.source.segments(&request)?;
        let task = self.engine.task("rows", rows);
        let mut blocks = segments
            .map_ok(|segment| std::iter::repeat_n(Arc::<dyn Segment>::from(segment), usize::MAX))
            .map_ok(|copies| {
                copies.enumerate().take_while(|(block, segment)| *block < segment.blocks())
            })
            .flatten_ok();
        let mut wanted = limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX));
        let evaluate = |block: Result<(usize, Arc<dyn Segment + '_>)>, wanted: usize| {
            let (block, segment) = block?;
            let mut answered = None;
            self.read((&*segment, block), &task, &mut |block| {
                batch_of(block, &request, wanted).map(|batch| answered = Some(batch))
            })?;
            Ok::<_, Error>(answered.expect("the block was visited"))
        };
        // Blocks are evaluated in waves. The first alone often fills a limit, and needs no thread.
        let mut workers = self.engine.workers("reading the rows", each, 1)?;
        let mut is_first = true;
        while wanted > 0 {
            let wave = blocks.by_ref().take(if is_first { 1 } else { 2 * workers.count });
            let batches = match wave.collect_vec() {
                wave if wave.is_empty() => break,
                wave if is_first => wave.into_iter().map(|block| evaluate(block, wanted)).collect(),
                // A failure waits its turn, as the rows before it may fill the limit.
                wave => workers.map(wave.into_iter(), |block| Ok(evaluate(block, wanted)))?,
            };
            for batch in batches {
                let (mut batch, _memory) = batch?;
                batch.columns.iter_mut().for_each(|column| column.codes.truncate(wanted));
                wanted -= batch.rows();
                sink(batch)?;
                if wanted == 0 {
                    return Ok(());
                }
            }
            if std::mem::take(&mut is_first) {
                drop(workers);
                let most = (self.engine.available() / 2 / each) as usize;
                workers = self.engine.workers("reading the rows", each, most)?;
            }
        }
        Ok(())
    }
}

/// The first `wanted` rows of a block that meet the filter, and the memory that they hold.
fn batch_of(
    block: &mut dyn Block,
    request: &Request<'_>,
    wanted: usize,
) -> Result<(Batch, Reservation)> {
    let mut rows = block.select()?;
    let mut room = request.room();
    rows.truncate(wanted);
    let columns = (0..request.columns.len()).map(|column| block.cells(column, &rows));
    let batch = Batch { columns: columns.try_collect()?, failures: block.take_failures() };
    for Cells { cells, codes } in &batch.columns {
        let spare = (cells.capacity() - cells.len()) * size_of::<Cell>() + 4 * codes.capacity();
        room.add(spare as u64 + cells.iter().map(footprint).sum::<u64>())?;
    }
    room.add(batch.failures.iter().map(SyntaxError::heap_bytes).sum())?;
    Ok((batch, room.into_reservation()))
}
