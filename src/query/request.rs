//! What a scan asks of each block, and the memory and the progress that a block is given for it.
//!
//! A block's heap has three parts. Its store is capped, and the scan has reserved that. What has a
//! fixed size for each row is in [`RowSource::memory`](super::RowSource::memory). Its values and
//! cells can have any size, so they are charged to a [`Room`] as they are made.

use std::cell;
use std::sync::Mutex;

use crate::games::{Limit, Rational, Store};
use crate::language::{Cell, Expression, Machine, Reads, Scalar, Settings};
use crate::runtime::engine::Task;
use crate::runtime::{Engine, Error, Reservation, Result, locked};

/// A block reports its progress after this many steps, which take some milliseconds.
const STEPS_BETWEEN_REPORTS: u64 = 1 << 18;
/// A room grows by this much at a time, so that threads seldom meet at the accountant.
const ROOM_STEP: u64 = 1 << 16;

/// What a scan wants of each row.
pub(crate) struct Request<'a> {
    pub engine: &'a Engine,
    pub filter: Option<&'a Expression>,
    pub columns: Vec<&'a Expression>,
    /// This many of the first columns will be sorted, so their games need a rank.
    pub ranked: usize,
    /// The columns whose distinct cells are only counted.
    pub counted: Vec<usize>,
    pub settings: Settings,
    /// What is read of every row that meets the filter. Other columns are asked for only a few.
    pub reads: Reads,
    /// The most rows that a block may have.
    pub block_rows: usize,
    /// The cap on a block's store.
    pub store_bytes: u64,
    /// What the source asks in turn of one that it is built on.
    pub inner: Option<Box<Request<'a>>>,
    /// Held by the one block that may have a larger store.
    large_store: Mutex<()>,
}

impl<'a> Request<'a> {
    /// A request for every column of every row that meets the filter.
    pub(crate) fn new(
        engine: &'a Engine,
        filter: Option<&'a Expression>,
        columns: Vec<&'a Expression>,
        settings: Settings,
    ) -> Self {
        Self {
            engine,
            filter,
            reads: reads_of(&columns),
            columns,
            ranked: 0,
            counted: Vec::new(),
            settings,
            block_rows: usize::try_from(engine.budget() / 512).unwrap_or(usize::MAX).max(1024),
            store_bytes: (engine.budget() / 64).clamp(4 << 20, 512 << 20),
            inner: None,
            large_store: Mutex::new(()),
        }
    }

    /// The same request, in blocks of no more than this many rows.
    pub(crate) fn in_blocks_of(mut self, rows: usize) -> Self {
        self.block_rows = self.block_rows.min(rows);
        self
    }

    /// Whether a column is `game`, and any cells would serve that are equal just when the games are.
    pub(crate) fn only_tells_games_apart(&self, column: usize) -> bool {
        self.counted.contains(&column) && self.columns[column].is_column("game")
    }

    /// The filter, and then the columns.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &'a Expression> {
        self.filter.into_iter().chain(self.columns.iter().copied())
    }

    /// Runs `work` with a new store. If that is too small, it runs again with a large one.
    pub(crate) fn with_store<T>(&self, mut work: impl FnMut(&Store) -> Result<T>) -> Result<T> {
        let outcome = work(&self.engine.store(self.store_bytes));
        match outcome {
            Err(error) if limit_of(&error) == Some(Limit::Memory) => self.with_large_store(work)?,
            outcome => outcome,
        }
    }

    /// Runs `work` with a store that may take most of the free budget. One thread at a time can.
    pub(crate) fn with_large_store<T>(&self, work: impl FnOnce(&Store) -> T) -> Result<T> {
        let _turn = locked(&self.large_store);
        let bytes = (self.engine.available() / 8 * 7).max(self.store_bytes);
        let _memory = self.engine.reserve("one large computation", bytes)?;
        Ok(work(&self.engine.store(bytes)))
    }

    /// An empty room, for the values and the cells of one block.
    pub(crate) fn room(&self) -> Room {
        Room::new(self.engine, "the answers to some rows")
    }
}

pub(crate) fn reads_of(expressions: &[&Expression]) -> Reads {
    expressions.iter().fold(Reads::NOTHING, |reads, expression| reads | expression.reads())
}

/// The limit that caused an error, if one did.
fn limit_of(error: &Error) -> Option<Limit> {
    match error {
        Error::Limit(limit) => Some(*limit),
        Error::Syntax(error) => error.limit(),
        _ => None,
    }
}

/// A reservation that grows as things are added to it, and ends when it is dropped.
pub(crate) struct Room {
    what: &'static str,
    used: u64,
    reserved: u64,
    memory: Reservation,
}

impl Room {
    /// `what` names its contents in a refusal.
    pub(crate) fn new(engine: &Engine, what: &'static str) -> Self {
        Self { what, used: 0, reserved: 0, memory: engine.empty_reservation() }
    }

    #[inline]
    pub(crate) fn add(&mut self, bytes: u64) -> Result<()> {
        self.used += bytes;
        if self.used <= self.reserved { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        self.memory.resize_for(self.what, self.used + ROOM_STEP)?;
        self.reserved = self.used + ROOM_STEP;
        Ok(())
    }

    /// Charges a cell that goes into a list which doubles as it grows, and hands it back.
    #[inline]
    pub(crate) fn keep(&mut self, cell: Cell) -> Result<Cell> {
        self.add(footprint(&cell) + size_of::<Cell>() as u64).map(|()| cell)
    }

    pub(crate) fn into_reservation(self) -> Reservation {
        self.memory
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
    reported: cell::Cell<u64>,
    /// The machine's steps at the last report.
    steps: cell::Cell<u64>,
}

impl<'t> BlockProgress<'t> {
    pub(crate) fn of(task: &'t Task<'t>) -> Self {
        Self { task: Some(task), ..Self::default() }
    }

    /// Says that this many of the block's rows are done, and fails if the work has been cancelled.
    pub(crate) fn reach(&self, rows: u64) -> Result<()> {
        let more = rows.saturating_sub(self.reported.get());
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
