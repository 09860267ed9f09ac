//! Stored rows as a source: each shard is a segment.
//!
//! A condition is tried at each level in turn, and goes down only where it is still undecided:
//! the ranges of a shard, the class of a row, the [`signatures`] of its sides, and last the game itself. Most queries therefore never build a game.

mod database;
mod filter;
mod kinds;
mod signatures;
mod spelling;
mod values;

use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, Mutex, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::shard::{Importer, Shard};
use crate::games::facts::Facts;
use crate::language::{
    Cell, Cells, Context, Expression, Machine, Reads, Row, Scalar, Settings, SyntaxError, Type,
};
use crate::query::{Block, BlockProgress, Request, Room, Segment, row_by_row};
use crate::runtime::storage::Summary;
use crate::runtime::{Engine, Result, locked};
use kinds::Kinds;
pub(crate) use signatures::{Followers, Mask};

/// Rows in a block whose games are built. This bounds the size of the block's store.
const GAME_BLOCK: usize = 1 << 14;
/// Rows in a block that is only counted.
const LARGE_BLOCK: usize = 1 << 20;

/// What every block of a scan over shards shares.
#[derive(Clone)]
pub(crate) struct Shards<'a> {
    base: &'a Shard,
    context: Context,
    request: &'a Request<'a>,
    /// For each of the request's expressions, once it has read some options.
    kinds: Arc<[OnceLock<Kinds>]>,
}

/// A shard under a scan.
struct Open {
    shard: Shard,
    first_id: u64,
    /// What the filter makes of each class, once some block has asked.
    decisions: Vec<AtomicU8>,
}

/// Stands for all rows of a shard that have ids in a range, and perhaps one class.
struct Stretch<'a> {
    summary: &'a Summary,
    ids: Range<u64>,
    facts: Option<&'a Facts>,
}

struct StoredSegment<'a, F> {
    reading: Shards<'a>,
    rows: Option<u64>,
    /// Gives the shard, and the id of its first row.
    opener: F,
    /// The first thread that needs the shard opens it.
    open: Mutex<Option<Arc<Open>>>,
}

struct StoredBlock<'a, 's> {
    reading: &'a Shards<'a>,
    open: &'a Open,
    rows: Range<usize>,
    machine: Machine<'s>,
    importer: Importer<'a>,
    facts: FxHashMap<u32, Facts>,
    room: Room,
    progress: &'a BlockProgress<'a>,
    /// How many times an expression has been evaluated on one row.
    evaluations: u64,
}

impl Open {
    fn new(shard: Shard, first_id: u64) -> Self {
        let decisions =
            (0..shard.class_count()).map(|_| AtomicU8::new(filter::NOT_ASKED)).collect();
        Self { shard, first_id, decisions }
    }
}

impl Row for Stretch<'_> {
    fn facts(&self) -> Option<&Facts> {
        self.facts
    }

    fn range(&self, column: &str) -> Option<[Scalar; 2]> {
        if column == "id" {
            return Some(
                [self.ids.start, self.ids.end.saturating_sub(1)]
                    .map(|id| Scalar::Finite(id.into())),
            );
        }
        let [low, high] = self.summary.ranges.get(column)?;
        Some([Scalar::parse(low)?, Scalar::parse(high)?])
    }
}

impl<'a> Shards<'a> {
    pub(crate) fn new(base: &'a Shard, context: Context, request: &'a Request<'a>) -> Self {
        let kinds = request.expressions().map(|_| OnceLock::new()).collect();
        Self { base, context, request, kinds }
    }

    /// The segment of the shard that `opener` gives, with the id of its first row.
    /// Unless its `rows` are known, asking for its blocks opens it.
    pub(crate) fn segment(
        &self,
        rows: Option<u64>,
        opener: impl Fn() -> Result<(Shard, u64)> + Send + Sync + 'a,
    ) -> Box<dyn Segment + 'a> {
        Box::new(StoredSegment { reading: self.clone(), rows, opener, open: Mutex::default() })
    }

    /// The heap of a block's lists that have an entry for each row or for each game of the base,
    /// if no shard has more than `rows`.
    pub(crate) fn block_bytes(&self, rows: u64) -> u64 {
        let request = self.request;
        let reads_of = || request.expressions().map(Expression::reads);
        let each_row = match reads_of().all(|reads| reads.within(Reads::FACTS)) {
            true => 20,
            false => 32 + 4 * self.context.players() as u64,
        };
        let each_row = each_row + 4 * request.columns.len() as u64;
        let imported = (96 * self.base.len() as u64).min(2 * request.store_bytes);
        let loops = reads_of().filter(|reads| reads.has(Reads::OPTIONS)).count() as u64;
        rows.min(self.block_rows() as u64) * each_row
            + imported
            + loops * Kinds::heap_bytes(self.base.len())
    }

    fn kinds(&self, expression: &Expression) -> &Kinds {
        let place = self.request.expressions().position(|other| std::ptr::eq(other, expression));
        self.kinds[place.expect("it is the request's")].get_or_init(|| Kinds::new(self.base.len()))
    }

    fn block_rows(&self) -> usize {
        // A filter on ids rules whole blocks in or out, so it too wants them short.
        let is_cheap = self.request.reads.within(Reads::SIDES | Reads::ID)
            && self.request.filter.is_none_or(|filter| filter.reads().within(Reads::SIDES));
        self.request.block_rows.min(if is_cheap { LARGE_BLOCK } else { GAME_BLOCK })
    }

    /// Calls `visit` on one block of a shard, with a new store.
    fn visit<T>(
        &self,
        (open, block): (&Open, usize),
        progress: &BlockProgress<'_>,
        mut visit: impl FnMut(&mut StoredBlock<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let start = block * self.block_rows();
        self.request.with_store(|store| {
            let mut room = self.request.room();
            // A decision, a count and a code for each class, and then the list of those with rows.
            room.add(48 * open.shard.class_count() as u64)?;
            visit(&mut StoredBlock {
                reading: self,
                open,
                rows: start..open.shard.len().min(start + self.block_rows()),
                machine: Machine::new(store, &self.context, self.request.settings),
                importer: Importer::new(self.base, self.context.representation),
                facts: FxHashMap::default(),
                room,
                progress,
                evaluations: 0,
            })
        })
    }
}

/// The rows of one shard that meet a condition.
pub(crate) fn rows_where(
    shard: Shard,
    base: &Shard,
    context: Context,
    filter: &Expression,
    engine: &Engine,
) -> Result<(Shard, Vec<usize>)> {
    let request = Request::new(engine, Some(filter), Vec::new(), Settings::default());
    let reading = Shards::new(base, context, &request);
    let open = Open::new(shard, 0);
    let mut kept = Vec::new();
    for block in 0..open.shard.len().div_ceil(reading.block_rows()) {
        let selected =
            reading.visit((&open, block), &BlockProgress::default(), |block| block.selected_rows());
        engine.check_cancelled()?;
        kept.extend(selected?.into_iter().map(|row| block * reading.block_rows() + row as usize));
    }
    Ok((open.shard, kept))
}

impl<F: Fn() -> Result<(Shard, u64)>> StoredSegment<'_, F> {
    fn open(&self) -> Result<Arc<Open>> {
        Ok(Arc::clone(match &mut *locked(&self.open) {
            Some(open) => open,
            closed => {
                let (shard, first_id) = (self.opener)()?;
                closed.insert(Open::new(shard, first_id).into())
            }
        }))
    }
}

impl<F: Fn() -> Result<(Shard, u64)> + Send + Sync> Segment for StoredSegment<'_, F> {
    fn blocks(&self) -> usize {
        // A shard that fails to open has one block, and reading that gives the error.
        let rows =
            self.rows.unwrap_or_else(|| self.open().map_or(1, |open| open.shard.len() as u64));
        (rows as usize).div_ceil(self.reading.block_rows())
    }

    fn read(
        &self,
        block: usize,
        progress: &BlockProgress<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let visit =
            |block: &mut StoredBlock<'_, '_>| visit(block).map(|()| block.rows.len() as u64);
        self.reading.visit((&*self.open()?, block), progress, visit)
    }
}

impl StoredBlock<'_, '_> {
    fn first_id(&self) -> u64 {
        self.open.first_id + self.rows.start as u64
    }
}

impl Block for StoredBlock<'_, '_> {
    fn id(&self, row: u32) -> u64 {
        self.first_id() + u64::from(row)
    }

    fn select(&mut self) -> Result<Vec<u32>> {
        self.selected_rows()
    }

    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let request = self.reading.request;
        let expression = request.columns[column];
        let ranked = column < request.ranked;
        let is_only_printed = !ranked && !request.settings.keeps_values;
        if is_only_printed && expression.is_column("id") {
            self.room.add((rows.len() * size_of::<Cell>()) as u64)?;
            let cells = rows.iter().map(|&row| self.id(row).into()).collect();
            return Ok(Cells { cells, codes: (0..rows.len() as u32).collect() });
        }
        if is_only_printed && expression.is_column("game") && expression.result() == Type::Game {
            return self.spelled_games(expression, rows);
        }
        let values = self.values(expression, expression.whole(), rows)?;
        self.print(expression, values, ranked)
    }

    fn weighted_cells(&mut self) -> Result<(Vec<Cells>, Vec<u64>)> {
        let request = self.reading.request;
        if request.columns.is_empty() {
            Ok((Vec::new(), vec![self.count()?]))
        } else if request.reads.within(Reads::FACTS) {
            let (classes, counts): (Vec<u32>, _) =
                (0..).zip(self.class_counts()?).filter(|class| class.1 > 0).unzip();
            let columns = request.columns.iter().map(|column| self.class_cells(column, &classes));
            Ok((columns.try_collect()?, counts))
        } else {
            row_by_row(self, request.columns.len())
        }
    }

    fn take_failures(&mut self) -> Vec<SyntaxError> {
        Vec::new()
    }
}
