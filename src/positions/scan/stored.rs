//! A database of positions as a source: each row unit is a segment.

use std::sync::{Arc, Mutex};

use super::{PositionScan, ROW_BYTES, Rows, Values, block_rows};
use crate::birthday::shard::{Database, Entry};
use crate::positions::shard::RowUnit;
use crate::query::{Block, BlockProgress, Request, Segment, Segments};
use crate::rules::Positions;
use crate::runtime::{Result, locked};

/// What a value in a unit's palette takes while the unit is opened.
const PALETTE_BYTES: u64 = 12;

/// A unit and its palette.
type Open = Arc<(RowUnit, Vec<u32>)>;

struct StoredSegment<'a> {
    scan: Arc<PositionScan<'a>>,
    database: &'a Database,
    entry: &'a Entry,
    /// The first thread to read a block opens it.
    open: Mutex<Option<Open>>,
}

pub(crate) fn memory(database: &Database, request: &Request<'_>) -> Result<u64> {
    let rows = database.entries.iter().map(|entry| entry.summary.rows).max().unwrap_or(0);
    let block = rows.min(block_rows(request) as u64);
    let shards: u64 = database.heap_bytes()?.iter().sum();
    Ok(shards + PALETTE_BYTES * rows.max(1 << 16) + ROW_BYTES * block)
}

pub(crate) fn segments<'a>(
    database: &'a Database,
    positions: &'a Positions,
    request: &'a Request<'a>,
) -> Result<(Segments<'a>, u64)> {
    let values = Values::Stored(database.dictionaries(request.engine)?);
    let scan = Arc::new(PositionScan::new(positions, database.context(), request, values));
    let segment = move |entry| -> Result<Box<dyn Segment>> {
        let scan = Arc::clone(&scan);
        let open = Mutex::default();
        Ok(Box::new(StoredSegment { scan, database, entry, open }))
    };
    let entries = database.entries.iter().filter(|entry| entry.summary.rows > 0);
    Ok((Box::new(entries.map(segment)), database.rows()))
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
        let unit = self.database.row_unit(self.entry)?;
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
