//! Running the engine on a thread of its own, while Python's thread waits without the GIL, handles
//! signals and shows progress.
//!
//! Each call has its own engine. So cancelling one stops no other, and no threads outlive their
//! call, to be missed after a `fork`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use gamecensus::humanize::parse_size;
use gamecensus::{Engine, Error, Progress};
use pyo3::prelude::*;

use crate::errors::{InputError, raise};

/// Python hears of signals and of progress this often.
pub const TICK: Duration = Duration::from_millis(50);
/// As much as the command's main thread has.
pub const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, FromPyObject)]
enum Size {
    Bytes(u64),
    Text(String),
}

/// What a call may use, and the `gamecensus._progress.Meter` that shows how far it is.
#[derive(Clone, FromPyObject)]
pub struct Resources<'py> {
    threads: usize,
    memory: Option<Size>,
    pub meter: Bound<'py, PyAny>,
    /// Whether the work asks a ruleset that is written in Python.
    calls_python: bool,
}

impl Resources<'_> {
    /// Takes this budget, unless the user has set one.
    pub fn or_memory(self, bytes: Option<u64>) -> Self {
        Self { memory: self.memory.or(bytes.map(Size::Bytes)), ..self }
    }
}

#[derive(Clone, Default)]
struct Task {
    noun: String,
    done: u64,
    total: u64,
}

/// What the engine has said, and Python has yet to hear.
#[derive(Clone, Default)]
struct PendingProgress {
    task: Arc<Mutex<Option<Task>>>,
    hints: Arc<Mutex<Vec<String>>>,
    searched: Arc<AtomicU64>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Progress for PendingProgress {
    fn begin(&self, noun: &str, total: u64) {
        *locked(&self.task) = Some(Task { noun: noun.into(), done: 0, total });
        self.searched.store(0, Relaxed);
    }

    fn advance(&self, done: u64) {
        if let Some(task) = &mut *locked(&self.task) {
            task.done = task.done.max(done);
        }
    }

    fn searched(&self, more: u64) {
        self.searched.fetch_add(more, Relaxed);
    }

    fn hint(&self, text: &str) {
        locked(&self.hints).push(text.into());
    }
}

/// Runs `work`, with a panic as an error.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::Failed("gamecensus failed, which is a bug".into())))
}

/// Work in progress, which sends some items. Dropping it cancels the work.
pub struct Worker<T> {
    engine: Engine,
    items: Receiver<Result<T, Error>>,
    thread: Option<JoinHandle<()>>,
    pending: PendingProgress,
    meter: Py<PyAny>,
    shown: Instant,
    /// The process that has the thread. A forked child has only a copy of the rest.
    process: u32,
}

/// Where work sends its items. Sending waits until there is room, and fails if nobody is listening.
pub struct Outlet<T>(Sender<Result<T, Error>>);

impl<T> Outlet<T> {
    pub fn send(&self, item: T) -> Result<(), Error> {
        self.0.send(Ok(item)).map_err(|_| Error::Cancelled)
    }
}

impl<T: Send + 'static> Worker<T> {
    pub fn start(
        Resources { threads, memory, meter, calls_python }: Resources,
        work: impl FnOnce(&Engine, &Outlet<T>) -> Result<(), Error> + Send + 'static,
    ) -> PyResult<Self> {
        let pending = PendingProgress::default();
        let engine = Engine::new().with_threads(threads).with_progress(pending.clone());
        let engine = if calls_python { engine.on_calling_thread() } else { engine };
        let engine = match memory {
            Some(Size::Bytes(bytes)) => engine.with_memory(bytes),
            Some(Size::Text(text)) => engine.with_memory(
                parse_size(&text).map_err(|error| InputError::new_err(error.to_string()))?,
            ),
            None => engine,
        };
        let (sender, items) = crossbeam_channel::bounded(2);
        let its_engine = engine.clone();
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let outlet = Outlet(sender);
            let work = || without_panic(|| work(&its_engine, &outlet));
            // Python would otherwise set this thread up anew for each question.
            let outcome = if calls_python { Python::attach(|py| py.detach(work)) } else { work() };
            if let Err(error) = outcome {
                drop(outlet.0.send(Err(error)));
            }
        })?;
        let meter = meter.unbind();
        Ok(Self {
            engine,
            items,
            thread: Some(thread),
            pending,
            meter,
            shown: Instant::now(),
            process: process::id(),
        })
    }

    /// Waits for the next item. After an exception the work has ended, and its files are whole.
    pub fn next(&mut self, py: Python<'_>) -> PyResult<Option<T>> {
        self.check_process().map_err(raise)?;
        let item = self.wait(py);
        if !matches!(item, Ok(Some(_))) {
            self.engine.cancel();
            self.items = crossbeam_channel::bounded(0).1;
            py.detach(|| self.thread.take().map(JoinHandle::join));
        }
        item
    }

    /// As [`Self::next`], for a thread that is not Python's.
    pub fn next_unwatched(&self, must_stop: impl Fn() -> bool) -> Result<Option<T>, Error> {
        self.check_process()?;
        while !must_stop() {
            match self.items.recv_timeout(TICK) {
                Ok(item) => return item.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.engine.cancel();
        Err(Error::Cancelled)
    }

    fn check_process(&self) -> Result<(), Error> {
        if self.process == process::id() {
            return Ok(());
        }
        Err(Error::Input(
            "the reading of this result began before a fork, so only the parent can go on with it\nhelp: read the result from its start in this process".into(),
        ))
    }

    fn wait(&mut self, py: Python<'_>) -> PyResult<Option<T>> {
        loop {
            let item = py.detach(|| self.items.recv_timeout(TICK));
            let has_ended = matches!(item, Err(RecvTimeoutError::Disconnected));
            py.check_signals()?;
            if has_ended || self.shown.elapsed() >= TICK {
                self.show(py, has_ended)?;
            }
            match item {
                Ok(item) => return item.map(Some).map_err(raise),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn show(&mut self, py: Python<'_>, has_ended: bool) -> PyResult<()> {
        self.shown = Instant::now();
        let hints = std::mem::take(&mut *locked(&self.pending.hints));
        for hint in hints {
            self.meter.call_method1(py, "hint", (hint,))?;
        }
        let task = locked(&self.pending.task).clone();
        if task.is_some() || !has_ended {
            let Task { noun, done, total } = task.unwrap_or_default();
            let searched = self.pending.searched.load(Relaxed);
            self.meter.call_method1(py, "update", (done, total, noun, searched))?;
        }
        Ok(())
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if self.process == process::id() {
            self.engine.cancel();
        } else {
            // Dropping these would touch a thread that is gone, and locks that it may have held.
            std::mem::forget(self.thread.take());
            std::mem::forget((self.items.clone(), self.engine.clone()));
        }
    }
}

/// Runs work that has one result.
pub fn on_engine<T: Send + 'static>(
    resources: Resources,
    work: impl FnOnce(&Engine) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let py = resources.meter.py();
    let mut worker = Worker::start(resources, |engine, outlet| outlet.send(work(engine)?))?;
    let result = worker.next(py)?;
    worker.next(py)?;
    result.ok_or_else(|| raise(Error::Cancelled))
}
