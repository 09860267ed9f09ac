//! A database of positions as a source: each row unit is a segment.

use std::sync::{Arc, Mutex};

use super::{PositionScan, ROW_BYTES, Rows, Values, block_rows, shares_cells};
use crate::language::{Context, Expression};
use crate::positions::Job;
use crate::positions::shard::{Dictionaries, RowUnit, dictionary_units};
use crate::query::{
    Block, BlockProgress, Request, RowSource, Segment, Segments, usual_position_columns,
};
use crate::runtime::storage::{Entry, FinishedUnits, ShardId};
use crate::runtime::{Result, locked};

/// What a value in a unit's palette takes while the unit is opened.
const PALETTE_BYTES: u64 = 12;

/// A unit and its palette.
type Open = Arc<(RowUnit, Vec<u32>)>;

struct StoredSegment<'a> {
    scan: Arc<PositionScan<'a>>,
    units: &'a FinishedUnits,
    entry: &'a Entry,
    /// The first thread to read a block opens it.
    open: Mutex<Option<Open>>,
}

/// The positions that a run has stored.
pub(crate) struct Database {
    job: Job,
    pub units: FinishedUnits,
}

impl Database {
    pub(crate) fn new(job: Job, mut units: FinishedUnits) -> Result<Self> {
        // Until a unit's stage has its dictionary, its values have no ids.
        let is_finished = |unit: &usize| units.entries.iter().any(|entry| entry.unit == *unit);
        let dictionaries = dictionary_units(&units.folder, &units.manifest)?;
        let last = dictionaries.into_iter().take_while(is_finished).last();
        units.entries.retain(|entry| last.is_some_and(|last| entry.unit <= last));
        Ok(Self { job, units })
    }
}

impl RowSource for Database {
    fn context(&self) -> Context {
        Context { has_id: self.units.complete, ..self.job.context() }
    }

    fn scope(&self) -> String {
        self.units.scope(&self.job)
    }

    fn usual_columns(&self) -> String {
        usual_position_columns(&self.context())
    }

    fn is_ordered_by(&self, column: &Expression) -> bool {
        column.is_column("id")
    }

    fn known_rows(&self) -> Option<u64> {
        Some(self.units.rows())
    }

    fn is_partial(&self) -> bool {
        !self.units.complete
    }

    fn shares_cells(&self, request: &Request<'_>) -> bool {
        shares_cells(request)
    }

    fn memory(&self, request: &Request<'_>) -> Result<u64> {
        let rows = self.units.entries.iter().map(|entry| entry.summary.rows).max().unwrap_or(0);
        let block = rows.min(block_rows(request) as u64);
        let shards: u64 = self.units.heap_bytes()?.iter().sum();
        Ok(shards + PALETTE_BYTES * rows.max(1 << 16) + ROW_BYTES * block)
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        let units = &self.units;
        let dictionaries = Dictionaries::open(&units.folder, &units.manifest, request.engine)?;
        let values = Values::Stored(dictionaries);
        let scan =
            Arc::new(PositionScan::new(&self.job.positions, self.context(), request, values));
        let segment = move |entry| -> Result<Box<dyn Segment>> {
            let scan = Arc::clone(&scan);
            Ok(Box::new(StoredSegment { scan, units, entry, open: Mutex::default() }))
        };
        let entries = units.entries.iter().filter(|entry| entry.summary.rows > 0);
        Ok((Box::new(entries.map(segment)), units.rows()))
    }
}

impl StoredSegment<'_> {
    fn open(&self) -> Result<Open> {
        let mut open = locked(&self.open);
        if let Some(open) = &*open {
            return Ok(Arc::clone(open));
        }
        let Values::Stored(dictionaries) = &self.scan.values else {
            unreachable!("a stored segment's scan has stored values")
        };
        let unit = RowUnit::open(self.units.archive(ShardId::Unit(self.entry.unit))?)?;
        let palette = dictionaries.palette(self.entry.unit, &unit)?;
        Ok(Arc::clone(open.insert(Arc::new((unit, palette)))))
    }
}

impl Segment for StoredSegment<'_> {
    fn blocks(&self) -> usize {
        (self.entry.summary.rows as usize).div_ceil(block_rows(self.scan.request))
    }

    fn read(
        &self,
        block: usize,
        progress: &BlockProgress<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let open = self.open()?;
        let size = block_rows(self.scan.request);
        let (unit, palette) = &*open;
        let rows = block * size..unit.len().min((block + 1) * size);
        let positions = &unit.positions(rows.clone())?;
        let values = &unit.values(rows.clone())?;
        let first_id = self.entry.first_id + rows.start as u64;
        self.scan.visit(&Rows { first_id, positions, values, palette }, progress, visit)?;
        Ok(rows.len() as u64)
    }
}
