//! A job's positions, the one store into which all threads put their values, and its memory.

use super::Job;
use super::scan::{LiveValues, PositionScan, ROW_BYTES, Rows, Values};
use crate::games::Store;
use crate::games::humanize::{bytes, grouped};
use crate::language::Context;
use crate::query::{BlockProgress, Request};
use crate::rules::{Calculator, Positions, SolveError, Solved, Space, UnitSize};
use crate::runtime::{Engine, Error, Reservation, Result};

/// What a thread takes for its caches and for writing.
const THREAD_BYTES: u64 = 10 << 20;

pub(super) struct Valuation {
    pub job: Job,
    pub space: Space,
    pub store: Store,
    pub store_bytes: u64,
    _memory: Reservation,
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Limit(limit) => limit.into(),
            other => Self::Input(other.to_string()),
        }
    }
}

/// The refusal of a job, with the largest like it that would fit.
fn too_large(job: &Job, engine: &Engine, reason: String) -> Error {
    let positions = &job.positions;
    let fits = |smaller: &Positions| {
        let memory = || smaller.rules.space(smaller).memory();
        smaller.exceeds_limits().is_none() && memory() <= engine.budget() / 2
    };
    let advice = match std::iter::successors(positions.smaller(), Positions::smaller).find(fits) {
        Some(Positions { max_cells: Some(cells), .. }) if positions.max_cells != Some(cells) => {
            format!("try max_cells = {cells}")
        }
        Some(Positions { board: Some(board), .. }) => format!("try board = \"{board}\""),
        _ => "try a smaller board".into(),
    };
    let over_budget = positions.exceeds_limits().is_none();
    Error::TooLarge { job: job.to_string(), reason, advice, over_budget }
}

impl Valuation {
    /// Refuses a job that cannot finish. Of the memory that the threads will not need, the store
    /// gets `eighths`.
    pub fn new(job: &Job, engine: &Engine, eighths: u64) -> Result<Self> {
        let positions = &job.positions;
        if let Some(reason) = positions.exceeds_limits() {
            return Err(too_large(job, engine, reason));
        }
        let space = positions.rules.space(positions);
        let units = || space.stages().iter().flatten();
        // The estimate is high, so refuse only at twice the budget.
        if space.memory() / 2 > engine.available().max(64 << 20) {
            let reason = format!(
                "it has {}{} positions, whose values need up to {} of memory, and the budget is {}",
                if positions.is_counted() { "" } else { "about " },
                grouped(units().map(|unit| unit.rows).sum::<u64>()),
                bytes(space.memory()),
                bytes(engine.budget())
            );
            return Err(too_large(job, engine, reason));
        }
        let each = units().map(|unit| unit_memory(job, unit)).max().unwrap_or(0) + (5 << 20);
        let spare = engine.available().saturating_sub(space.memory()).max(engine.available() / 8);
        let threads = engine.workers("valuing one work unit", each, (spare / each) as usize)?;
        let store_bytes = (engine.available() / 8 * eighths).max(4 << 20);
        let memory = engine.reserve("the values of the positions", store_bytes)?;
        drop(threads);
        let store = engine.store(store_bytes);
        Ok(Self { job: job.clone(), space, store, store_bytes, _memory: memory })
    }

    /// A scan of rows whose values are in this store.
    pub fn scan<'a>(&'a self, context: Context, request: &'a Request<'a>) -> PositionScan<'a> {
        let values = Values::Live(LiveValues::new(&self.store, request.engine));
        PositionScan::new(&self.job.positions, context, request, values)
    }

    /// The scan that decides the job's `keep`, which is the request's filter, if there is one.
    pub fn keep_scan<'a>(&'a self, request: &'a Request<'a>) -> Option<PositionScan<'a>> {
        request.filter.map(|_| self.scan(self.job.context(), request))
    }

    /// Values each row of a unit again, as a single position, and fails if any value differs.
    pub fn cross_check(&self, solved: &Solved) -> Result<()> {
        let mut calculator = Calculator::default();
        for row in 0..solved.values.len() {
            let position = self.job.positions.position(solved.positions.get(row));
            let value = calculator.value(&self.store, &self.job.positions.rules, &position)?;
            if value != solved.value_of(row) {
                let problem = format!("the two methods disagree on {position}, which is a bug");
                return Err(Error::Failed(problem));
            }
        }
        Ok(())
    }

    /// Values a unit, and leaves only the rows that `keep` keeps.
    pub fn solve(
        &self,
        stage: usize,
        unit: usize,
        keep: Option<&PositionScan<'_>>,
    ) -> Result<Solved> {
        let solved = self.space.units.solve(&self.store, stage, unit)?;
        let Some(keep) = keep else { return Ok(solved) };
        let palette = &palette_ids(keep, &solved)?;
        let mut kept = Vec::new();
        for (first, values) in (0..).step_by(KEEP_BLOCK).zip(solved.values.chunks(KEEP_BLOCK)) {
            let positions = &solved.positions.slice(first..first + values.len());
            let rows = Rows { first_id: 0, positions, values, palette };
            let selected = keep.visit(&rows, &BlockProgress::default(), |block| block.select());
            let selected = selected.map_err(|error| self.job.places.locate(error))?;
            kept.extend(selected.into_iter().map(|row| first as u32 + row));
        }
        Ok(solved.keeping(&kept))
    }
}

/// A job's `keep` is applied to this many rows at a time.
const KEEP_BLOCK: usize = 1 << 16;

/// The ids that a scan from [`Valuation::scan`] has for the values in a palette.
pub(super) fn palette_ids(scan: &PositionScan<'_>, solved: &Solved) -> Result<Vec<u32>> {
    let Values::Live(values) = &scan.values else { unreachable!("the scan is a valuation's") };
    values.number(solved.palette.iter().copied())
}

/// An upper bound on the heap that valuing and writing a unit takes, outside the store's share.
pub(super) fn unit_memory(job: &Job, unit: &UnitSize) -> u64 {
    // A row has its value, and then its bytes. A row that is listed has its position too.
    let each = match (job.positions.regions, &job.keep) {
        (false, None) => 8,
        (false, Some(_)) => 48,
        // The rows of regions are only estimated, and their lists double.
        (true, _) => 160,
    };
    let keeping = job.keep.as_ref().map_or(0, |_| ROW_BYTES * unit.rows.min(KEEP_BLOCK as u64));
    let palette = 64 * unit.rows.min(1 << 20);
    THREAD_BYTES + each * unit.rows + 24 * unit.saved + palette + keeping
}
