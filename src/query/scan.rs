//! Cutting a database into blocks, and visiting them in order or in parallel.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::block::Block;
use super::source::{Open, Source, Stretch};
use crate::Store;
use crate::database::{Database, Entry, Shard};
use crate::error::Result;
use crate::expr::{Cells, Context, Evaluator, Expression, Machine, Reads, Settings};
use crate::progress::Progress;

/// Rows in a block whose games are built. This bounds the size of the block's store.
const GAME_BLOCK: usize = 1 << 14;
/// Rows in a block that is only counted, and about the memory that such a block takes.
const LARGE_BLOCK: usize = 1 << 20;
const BLOCK_BYTES: u64 = 16 << 20;
/// Rows in a block that is printed.
pub(super) const OUTPUT_BLOCK: usize = 1 << 16;

/// The rows of a database that meet a condition.
pub(crate) struct Scan<'a> {
    pub database: &'a Database,
    pub filter: Option<&'a Expression>,
    pub settings: Settings,
    /// The bytes that groups or sorted rows may take.
    pub memory: u64,
    pub progress: &'a dyn Progress,
}

impl Source<'_> {
    fn visit<T>(
        &self,
        open: &Open,
        rows: Range<usize>,
        visit: impl FnOnce(&mut Block<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let store = Store::new();
        visit(&mut Block::new(self, open, rows, &store))
    }

    /// The rows in a block, at most `most`, for a scan that also evaluates `others`.
    fn block_size(&self, others: Reads, most: usize) -> usize {
        let cheap = Reads::FACTS | Reads::COMPARISONS;
        // A filter on ids rules whole blocks in or out, so it too wants them short.
        let is_cheap = others.within(cheap | Reads::ID)
            && self.filter.is_none_or(|filter| filter.reads().within(cheap));
        if is_cheap { most.min(LARGE_BLOCK) } else { GAME_BLOCK }
    }
}

/// The rows of one shard that meet a condition.
pub(crate) fn rows_where(
    shard: Shard,
    base: &Shard,
    context: Context,
    filter: &Expression,
) -> Result<(Shard, Vec<usize>)> {
    let source = Source { base, context, filter: Some(filter), settings: Settings::default() };
    let (open, mut kept) = (Open::new(shard, 0), Vec::new());
    for rows in open.blocks(source.block_size(Reads::NOTHING, usize::MAX)) {
        let selected = source.visit(&open, rows.clone(), |block| block.select())?;
        kept.extend(selected.into_iter().map(|row| rows.start + row as usize));
    }
    Ok((open.shard, kept))
}

pub(super) fn reads_of<'e>(expressions: impl IntoIterator<Item = &'e Expression>) -> Reads {
    expressions.into_iter().fold(Reads::NOTHING, |reads, expression| reads | expression.reads())
}

impl<'a> Scan<'a> {
    fn source(&self) -> Source<'a> {
        let Self { database, filter, settings, .. } = *self;
        Source { base: &database.base, context: database.context(), filter, settings }
    }

    /// The shards whose ranges do not rule the filter out.
    fn entries(&self) -> Vec<&'a Entry> {
        let store = Store::new();
        let mut machine = Machine::new(&store, &self.database.context(), self.settings);
        let mut filter = self.filter.map(Evaluator::new);
        let may_hold = |entry: &&Entry| {
            let ids = entry.first_id..entry.first_id + entry.summary.rows;
            let mut stretch = Stretch { summary: &entry.summary, ids, facts: None };
            filter
                .as_mut()
                .is_none_or(|filter| filter.decides(&mut machine, &mut stretch) != Some(false))
        };
        let entries: Vec<_> = self.database.entries.iter().filter(may_hold).collect();
        self.progress.begin(entries.iter().map(|entry| entry.summary.rows).sum());
        entries
    }

    fn open(&self, entry: &Entry) -> Result<Open> {
        Ok(Open::new(self.database.shard(entry)?, entry.first_id))
    }

    /// Visits every block, on all threads and in no set order.
    pub(super) fn for_each_block(
        &self,
        reads: Reads,
        most: usize,
        visit: impl Fn(&mut Block<'_, '_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let source = self.source();
        let size = source.block_size(reads, most);
        let entries = self.entries();
        // A packed shard is held whole while it is read, so the budget may allow fewer threads.
        let held = if self.database.base.is_packed() {
            entries.iter().map(|entry| 12 * entry.summary.rows).max().unwrap_or(0)
        } else {
            0
        };
        let workers = (self.memory / (held + BLOCK_BYTES)).max(1) as usize;
        let share = if workers < rayon::current_num_threads() {
            entries.len().div_ceil(workers).max(1)
        } else {
            1
        };
        entries.into_par_iter().with_min_len(share).with_max_len(share).try_for_each(|entry| {
            let open = self.open(entry)?;
            open.blocks(size).collect::<Vec<_>>().into_par_iter().try_for_each(|rows| {
                source.visit(&open, rows.clone(), &visit)?;
                self.progress.advance(rows.len() as u64);
                Ok(())
            })
        })
    }

    /// Hands `sink` the columns of the first `limit` rows, a batch at a time, in the order of ids.
    pub(crate) fn stream(
        &self,
        columns: &[&Expression],
        limit: Option<u64>,
        mut sink: impl FnMut(Vec<Cells>) -> Result<()>,
    ) -> Result<()> {
        let source = self.source();
        let size = source.block_size(reads_of(columns.iter().copied()), OUTPUT_BLOCK);
        let mut blocks = self.entries().into_iter().flat_map(|entry| -> Vec<Result<_>> {
            match self.open(entry).map(Arc::new) {
                Ok(open) => open.blocks(size).map(|rows| Ok((Arc::clone(&open), rows))).collect(),
                Err(error) => vec![Err(error)],
            }
        });
        let (mut wanted, mut wave) = (limit.unwrap_or(u64::MAX), 1);
        while wanted > 0 {
            let batch: Vec<_> = blocks.by_ref().take(wave).collect();
            if batch.is_empty() {
                break;
            }
            let evaluate = |block: Result<(Arc<Open>, Range<usize>)>| -> Result<Vec<Cells>> {
                let (open, rows) = block?;
                self.progress.advance(rows.len() as u64);
                source.visit(&open, rows, |block| {
                    let mut rows = block.select()?;
                    rows.truncate(wanted.try_into().unwrap_or(usize::MAX));
                    columns.iter().map(|column| block.cells(column, &rows, false)).collect()
                })
            };
            // The first block alone often fills a limit, and needs no other thread.
            let results: Vec<_> = match wave {
                1 => batch.into_iter().map(evaluate).collect(),
                _ => batch.into_par_iter().map(evaluate).collect(),
            };
            for result in results {
                let mut batch = result?;
                batch.iter_mut().for_each(|column| {
                    column.codes.truncate(wanted.try_into().unwrap_or(usize::MAX))
                });
                let rows = batch.first().map_or(0, |column| column.codes.len());
                if rows > 0 {
                    sink(batch)?;
                }
                wanted -= rows as u64;
                if wanted == 0 {
                    return Ok(());
                }
            }
            wave = (2 * wave).min(2 * rayon::current_num_threads());
        }
        Ok(())
    }
}
