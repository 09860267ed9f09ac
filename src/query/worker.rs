//! What one thread evaluates a block with: a machine, a reservation, and a way to report progress.
//!
//! A block's heap has three parts. Its store is capped, and the scan has reserved that. What has a
//! fixed size for each row is in [`RowSource::memory`](super::RowSource::memory). Its values and
//! cells can have any size, so they are charged to its [`Worker`] as they are made.

use std::cell;

use super::Request;
use crate::games::{Rational, Store};
use crate::language::{Cell, Context, Machine, Reads, Scalar};
use crate::runtime::engine::Task;
use crate::runtime::{Reservation, Result};

/// What a refusal calls the memory of a block.
pub(super) const ANSWERS: &str = "the answers to some rows";
/// An upper bound on a small entry of one of a block's tables, which double as they grow.
pub(crate) const ENTRY_BYTES: usize = 256;
/// A block reports its progress after this many steps, which take some milliseconds.
const STEPS_BETWEEN_REPORTS: u64 = 1 << 18;

pub(crate) struct Worker<'a> {
    pub request: &'a Request<'a>,
    pub machine: Machine<'a>,
    pub memory: Reservation,
    pub progress: &'a BlockProgress<'a>,
    /// How many times an expression has been evaluated on one row.
    evaluations: u64,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        context: &Context,
        store: &'a Store,
        progress: &'a BlockProgress<'a>,
    ) -> Self {
        let machine = Machine::new(store, context, request.settings);
        let memory = request.engine.empty_reservation();
        Self { request, machine, memory, progress, evaluations: 0 }
    }

    #[inline]
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<()> {
        self.memory.add(ANSWERS, bytes as u64)
    }

    /// Adds a cell to a list that doubles as it grows, and returns its place there.
    #[inline]
    pub(crate) fn keep(&mut self, cell: Cell, cells: &mut Vec<Cell>) -> Result<u32> {
        self.charge(footprint(&cell) as usize + size_of::<Cell>())?;
        cells.push(cell);
        Ok(cells.len() as u32 - 1)
    }

    /// A row counts as done when each expression that builds its game has had an evaluation.
    #[inline]
    pub(super) fn count_evaluation(&mut self) -> Result<()> {
        self.evaluations += 1;
        self.progress.tick(&mut self.machine, || {
            let passes = self.request.expressions().filter(|it| it.reads().has(Reads::GAME));
            self.evaluations / passes.count().max(1) as u64
        })
    }
}

/// An upper bound on what a cell costs to keep.
pub(crate) fn footprint(cell: &Cell) -> u64 {
    let digits = |number: &Rational| match number.bits() {
        ..=64 => 0,
        bits => 128 + bits / 4,
    };
    let heap = match cell {
        Cell::Text(text) | Cell::Decimal(text) | Cell::Game(None, text) => text.len() as u64 + 32,
        Cell::Game(Some(_), text) => text.len() as u64 + 192,
        Cell::Wall(wall) => 192 + 64 * wall.corners().len() as u64,
        Cell::Vector(coordinates) => 192 + coordinates.iter().map(digits).sum::<u64>(),
        Cell::Held(held) => {
            128 + footprint(&held.printed) + held.value.heap_bytes() + held.members_bytes()
        }
        Cell::Integer(number) | Cell::Number(Scalar::Finite(number)) => digits(number),
        Cell::Bool(_) | Cell::Number(_) | Cell::None => 0,
    };
    size_of::<Cell>() as u64 + heap
}

/// How far one block is. A slow block reports as it goes, and so can be cancelled.
#[derive(Default)]
pub(crate) struct BlockProgress<'t> {
    task: Option<&'t Task<'t>>,
    rows: u64,
    reported: cell::Cell<u64>,
    /// The machine's steps at the last report.
    steps: cell::Cell<u64>,
}

impl<'t> BlockProgress<'t> {
    pub(crate) fn new(task: Option<&'t Task<'t>>, rows: usize) -> Self {
        Self { task, rows: rows as u64, ..Self::default() }
    }

    /// Says that this many of the block's rows are done, and fails if the work has been cancelled.
    pub(crate) fn reach(&self, rows: u64) -> Result<()> {
        let more = rows.min(self.rows).saturating_sub(self.reported.get());
        self.reported.update(|reported| reported + more);
        self.task.map_or(Ok(()), |task| task.advance(more))
    }

    /// Like [`Self::reach`], but cheap enough for each row: it reports only after much work.
    #[inline]
    pub(crate) fn tick(&self, machine: &mut Machine<'_>, rows: impl FnOnce() -> u64) -> Result<()> {
        let steps = machine.steps();
        if steps.abs_diff(self.steps.get()) < STEPS_BETWEEN_REPORTS {
            return Ok(());
        }
        self.steps.set(steps);
        self.reach(rows())
    }
}
