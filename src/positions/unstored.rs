//! A ruleset's job as a source of rows, with no database: each unit is valued, read and dropped.

use std::sync::{Arc, Mutex, OnceLock};

use super::Job;
use super::scan::{PositionScan, ROW_BYTES, Rows, block_rows};
use super::valuation::{palette_ids, unit_memory};
use super::{Valuation, scan as positions};
use crate::language::{Context, Expression, Settings};
use crate::query::{
    Block, BlockProgress, Request, RowSource, Segment, Segments, usual_position_columns,
};
use crate::rules::{Solved, UnitSize};
use crate::runtime::{Engine, Error, Result, locked};

pub(crate) struct UnstoredPositions {
    valuation: Valuation,
    keep: Option<Expression>,
}

impl UnstoredPositions {
    pub(crate) fn new(job: &Job, engine: &Engine) -> Result<Self> {
        // The rest of the memory is for the query.
        let valuation = Valuation::new(job, engine, 5)?;
        Ok(Self { valuation, keep: job.keep_expression()? })
    }

    /// Each unit's stage, its place in that, and its size.
    fn units(&self) -> impl Iterator<Item = (usize, usize, &UnitSize)> + Send {
        let stages = self.valuation.space.stages().iter().enumerate();
        stages.flat_map(|(stage, units)| {
            units.iter().enumerate().map(move |(place, size)| (stage, place, size))
        })
    }

    fn rows(&self) -> u64 {
        self.units().map(|(.., size)| size.rows).sum()
    }

    /// Whether each unit's rows are known before it is valued.
    fn is_counted(&self) -> bool {
        self.valuation.job.positions.is_counted() && self.keep.is_none()
    }
}

impl RowSource for UnstoredPositions {
    fn context(&self) -> Context {
        Context { has_id: self.is_counted(), ..self.valuation.job.context() }
    }

    fn scope(&self) -> String {
        let job = &self.valuation.job;
        format!("Exhaustive over {job}: each was valued for this answer, and none stored")
    }

    fn usual_columns(&self) -> String {
        usual_position_columns(&self.context())
    }

    fn is_ordered_by(&self, column: &Expression) -> bool {
        column.is_column("id")
    }

    fn known_rows(&self) -> Option<u64> {
        self.is_counted().then(|| self.rows())
    }

    fn expected_rows(&self) -> Result<u64> {
        Ok(self.rows())
    }

    fn shares_cells(&self, request: &Request<'_>) -> bool {
        positions::shares_cells(request)
    }

    fn memory(&self, request: &Request<'_>) -> Result<u64> {
        let block = |size: &UnitSize| ROW_BYTES * size.rows.min(block_rows(request) as u64);
        let each =
            |(.., size): (_, _, &UnitSize)| unit_memory(&self.valuation.job, size) + block(size);
        Ok(self.units().map(each).max().unwrap_or(0))
    }

    fn inner_request<'a>(&'a self, request: &Request<'a>) -> Option<Request<'a>> {
        Some(Request::new(request.engine, self.keep.as_ref(), Vec::new(), Settings::default()))
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        let keep = request.inner.as_deref().expect("a scan asks for the inner request");
        let scans = Arc::new(Scans {
            valuation: &self.valuation,
            keep: self.valuation.keep_scan(keep),
            query: self.valuation.scan(self.context(), request),
            block_rows: block_rows(request),
        });
        let mut next_id = 0;
        let segment = move |(stage, place, size): (_, _, &UnitSize)| -> Result<Box<dyn Segment>> {
            let first_id = next_id;
            // Ids that nothing can read need only put the rows in order.
            next_id += if self.is_counted() { size.rows } else { 1 << 32 };
            let scans = Arc::clone(&scans);
            let (solved, failure) = Default::default();
            Ok(Box::new(Unit { scans, stage, place, first_id, solved, failure }))
        };
        Ok((Box::new(self.units().map(segment)), self.rows()))
    }
}

/// What the units of one query share.
struct Scans<'a> {
    valuation: &'a Valuation,
    keep: Option<PositionScan<'a>>,
    query: PositionScan<'a>,
    block_rows: usize,
}

struct Unit<'a> {
    scans: Arc<Scans<'a>>,
    stage: usize,
    place: usize,
    first_id: u64,
    /// Its rows and the ids in its palette, unless valuing it failed.
    solved: OnceLock<Option<(Solved, Vec<u32>)>>,
    failure: Mutex<Option<Error>>,
}

impl Unit<'_> {
    fn solved(&self) -> Option<&(Solved, Vec<u32>)> {
        let Scans { valuation, keep, query, .. } = &*self.scans;
        let solve = || {
            let solved = valuation.solve(self.stage, self.place, keep.as_ref())?;
            palette_ids(query, &solved).map(|palette| (solved, palette))
        };
        let keep_failure = |error| *locked(&self.failure) = Some(error);
        self.solved.get_or_init(|| solve().map_err(keep_failure).ok()).as_ref()
    }
}

impl Segment for Unit<'_> {
    /// A unit that failed has one block, which gives the error.
    fn blocks(&self) -> usize {
        self.solved().map_or(1, |(solved, _)| solved.values.len().div_ceil(self.scans.block_rows))
    }

    fn read(
        &self,
        block: usize,
        progress: &BlockProgress<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let Some((solved, palette)) = self.solved() else {
            return Err(locked(&self.failure).take().unwrap_or(Error::Cancelled));
        };
        let size = self.scans.block_rows;
        let rows = block * size..solved.values.len().min((block + 1) * size);
        let positions = &solved.positions.slice(rows.clone());
        let values = &solved.values[rows.clone()];
        let first_id = self.first_id + rows.start as u64;
        self.scans.query.visit(&Rows { first_id, positions, values, palette }, progress, visit)?;
        Ok(rows.len() as u64)
    }
}
