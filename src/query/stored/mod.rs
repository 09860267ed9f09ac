//! Stored rows as a source: each shard is a segment.
//!
//! A condition is tried at each level in turn, and goes down only where it is still undecided:
//! the ranges of a shard, the class of a row, the way that its sides compare with any constant
//! games, and last the game itself. Most queries therefore never build a game.

mod filter;
mod signatures;
mod spelling;
mod values;

use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::source::{Block, Request, RowSource, Segment, Segments, row_by_row};
use crate::database::{Database, Entry, Importer, Shard};
use crate::engine::{Engine, locked};
use crate::error::Result;
use crate::expr::{
    Cells, Context, Evaluator, Expression, Machine, Reads, Row, Scalar, Settings, Type,
};
use crate::facts::Facts;
use crate::storage::Summary;
use crate::{Store, SyntaxError};

/// Rows in a block whose games are built. This bounds the size of the block's store.
const GAME_BLOCK: usize = 1 << 14;
/// Rows in a block that is only counted.
const LARGE_BLOCK: usize = 1 << 20;
/// The heap that a block of either kind takes.
const BLOCK_BYTES: u64 = 16 << 20;

/// What every block of a scan shares.
#[derive(Clone)]
struct Reading<'a> {
    base: &'a Shard,
    context: Context,
    request: &'a Request<'a>,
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

struct StoredSegment<'a> {
    reading: Reading<'a>,
    database: &'a Database,
    entry: &'a Entry,
    /// The first thread to read a block opens the shard.
    open: Mutex<Option<Arc<Open>>>,
}

struct StoredBlock<'a, 's> {
    reading: &'a Reading<'a>,
    open: &'a Open,
    rows: Range<usize>,
    machine: Machine<'s>,
    importer: Importer<'a>,
    facts: FxHashMap<u32, Facts>,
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

impl Reading<'_> {
    fn block_rows(&self) -> usize {
        let cheap = Reads::FACTS | Reads::COMPARISONS;
        // A filter on ids rules whole blocks in or out, so it too wants them short.
        let is_cheap = self.request.reads.within(cheap | Reads::ID)
            && self.request.filter.is_none_or(|filter| filter.reads().within(cheap));
        self.request.block_rows.min(if is_cheap { LARGE_BLOCK } else { GAME_BLOCK })
    }

    /// Calls `visit` on one block of a shard, with a new store.
    fn visit<T>(
        &self,
        open: &Open,
        block: usize,
        visit: impl FnOnce(&mut StoredBlock<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let (store, start) = (Store::new(), block * self.block_rows());
        visit(&mut StoredBlock {
            reading: self,
            open,
            rows: start..open.shard.len().min(start + self.block_rows()),
            machine: Machine::new(&store, &self.context, self.request.settings),
            importer: Importer::new(self.base, self.context.representation),
            facts: FxHashMap::default(),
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
    let request = Request {
        filter: Some(filter),
        columns: Vec::new(),
        ranked: 0,
        settings: Settings::default(),
        reads: Reads::NOTHING,
        block_rows: usize::MAX,
    };
    let reading = Reading { base, context, request: &request };
    let open = Open::new(shard, 0);
    let mut kept = Vec::new();
    for block in 0..open.shard.len().div_ceil(reading.block_rows()) {
        engine.check_cancelled()?;
        let selected = reading.visit(&open, block, |block| block.selected_rows())?;
        kept.extend(selected.into_iter().map(|row| block * reading.block_rows() + row as usize));
    }
    Ok((open.shard, kept))
}

impl RowSource for Database {
    fn context(&self) -> Context {
        self.context()
    }

    fn scope(&self) -> String {
        self.scope()
    }

    fn usual_columns(&self) -> String {
        let columns = match self.job().players() {
            2 => "game,birthday,outcome,temperature,mean",
            _ => "game,birthday,loser_set,value",
        };
        [if self.complete { "id," } else { "" }, columns].concat()
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        self.job().family.guaranteed_column()
    }

    fn is_ordered_by(&self, column: &Expression) -> bool {
        column.is_column("id") || column.is_column("birthday") && !self.is_sample()
    }

    fn known_rows(&self) -> Option<u64> {
        Some(self.rows())
    }

    fn is_sample(&self) -> bool {
        self.is_sample()
    }

    fn memory(&self, _: &Request<'_>) -> Result<u64> {
        Ok(self.heap_bytes()? + BLOCK_BYTES)
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        let reading = Reading { base: &self.base, context: self.context(), request };
        let store = Store::new();
        let mut machine = Machine::new(&store, &reading.context, request.settings);
        let mut filter = request.filter.map(Evaluator::new);
        let may_hold = |entry: &&Entry| {
            let ids = entry.first_id..entry.first_id + entry.summary.rows;
            let mut stretch = Stretch { summary: &entry.summary, ids, facts: None };
            filter
                .as_mut()
                .is_none_or(|filter| filter.decides(&mut machine, &mut stretch) != Some(false))
        };
        let entries = self.entries.iter().filter(may_hold).collect_vec();
        let rows = entries.iter().map(|entry| entry.summary.rows).sum();
        let segment = move |entry| -> Result<Box<dyn Segment>> {
            Ok(Box::new(StoredSegment {
                reading: reading.clone(),
                database: self,
                entry,
                open: Mutex::default(),
            }))
        };
        Ok((Box::new(entries.into_iter().map(segment)), rows))
    }
}

impl Segment for StoredSegment<'_> {
    fn blocks(&self) -> usize {
        (self.entry.summary.rows as usize).div_ceil(self.reading.block_rows())
    }

    fn read(
        &self,
        block: usize,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let open =
            match &mut *locked(&self.open) {
                Some(open) => Arc::clone(open),
                closed => Arc::clone(closed.insert(
                    Open::new(self.database.shard(self.entry)?, self.entry.first_id).into(),
                )),
            };
        self.reading.visit(&open, block, |block| visit(block).map(|()| block.rows.len() as u64))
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
        let (expression, ranked) = (request.columns[column], column < request.ranked);
        let is_only_printed = !ranked && !request.settings.keeps_values;
        if is_only_printed && expression.is_column("id") {
            let cells = rows.iter().map(|&row| self.id(row).into()).collect();
            return Ok(Cells { cells, codes: (0..rows.len() as u32).collect() });
        }
        if is_only_printed && expression.is_column("game") && expression.result() == Type::Game {
            return self.spelled_games(expression, rows);
        }
        let values = self.values(expression, rows)?;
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
