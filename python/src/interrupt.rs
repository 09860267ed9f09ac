//! Running the kernel on Python's own thread, so that a short call is cheap and a long one can be
//! stopped.
//!
//! A call begins with the GIL held. The kernel asks [`should_stop`] as it goes, and a call that has
//! taken more than a moment is stopped, and made again without the GIL. Its memo tables have kept
//! what it found. From then on it takes the GIL now and then, to let Python handle its signals.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use pyo3::prelude::*;

use crate::monitor::{STACK_BYTES, TICK};

/// Python itself lets one thread keep the GIL for this long.
const MOMENT: Duration = Duration::from_millis(5);

#[derive(Default)]
enum State {
    /// No call from Python is being made on this thread.
    #[default]
    Idle,
    /// The GIL is held. The clock starts when the kernel first asks, which most calls never do.
    Brief(Option<Instant>),
    Overran,
    Long {
        polled: Instant,
        meter: Option<Py<PyAny>>,
    },
    /// A signal's handler raised this, which is usually `KeyboardInterrupt`.
    Raised(PyErr),
    /// This thread works for one of Python's, which handles the signals and sets this flag.
    Aside(Arc<AtomicBool>),
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Idle) };
    /// The positions that this thread's call has valued so far.
    static SEARCHED: Cell<u64> = const { Cell::new(0) };
}

pub fn count_searched(more: u64) {
    SEARCHED.set(SEARCHED.get() + more);
}

/// Whether this thread's computation must stop. Once it must, it must until the call returns.
pub fn should_stop() -> bool {
    // The state is out of its cell meanwhile, since a signal's handler may make calls of its own.
    let state = match STATE.take() {
        State::Brief(None) => State::Brief(Some(Instant::now())),
        State::Brief(Some(since)) if since.elapsed() > MOMENT => State::Overran,
        State::Long { polled, mut meter } if polled.elapsed() > TICK => {
            Python::attach(|py| match poll(py, &mut meter) {
                Ok(()) => State::Long { polled: Instant::now(), meter },
                Err(error) => State::Raised(error),
            })
        }
        unchanged => unchanged,
    };
    let must_stop = match &state {
        State::Overran | State::Raised(_) => true,
        State::Aside(is_stopped) => is_stopped.load(Relaxed),
        State::Idle | State::Brief(_) | State::Long { .. } => false,
    };
    STATE.set(state);
    must_stop
}

/// Handles signals, and shows that the work goes on. After an exception the meter is cleared.
fn poll(py: Python<'_>, meter: &mut Option<Py<PyAny>>) -> PyResult<()> {
    let shown = py.check_signals().and_then(|()| show(py, meter));
    if shown.is_err() {
        clear(py, meter.take())?;
    }
    shown
}

fn show(py: Python<'_>, meter: &mut Option<Py<PyAny>>) -> PyResult<()> {
    let meter = match meter {
        Some(meter) => meter,
        None => meter.insert(py.import("gamecensus._progress")?.call_method0("Meter")?.unbind()),
    };
    meter.call_method1(py, "update", (0, 0, "", SEARCHED.get())).map(drop)
}

fn clear(py: Python<'_>, meter: Option<Py<PyAny>>) -> PyResult<()> {
    meter.map_or(Ok(()), |meter| meter.call_method0(py, "close").map(drop))
}

/// Runs `work` from a state, and returns the state that it ends in.
fn watch<T>(state: State, work: impl FnOnce() -> T) -> (T, State) {
    let outer = STATE.replace(state);
    let searched = SEARCHED.take();
    let result = work();
    SEARCHED.set(searched);
    (result, STATE.replace(outer))
}

/// Runs `work`, and runs it again without the GIL if it proves long.
pub fn compute<T: Send>(py: Python<'_>, work: impl Fn() -> T + Sync) -> PyResult<T> {
    match watch(State::Brief(None), &work) {
        (_, State::Overran) => without_gil(py, &work),
        (result, _) => Ok(result),
    }
}

/// Runs `work` without the GIL, until it ends or a signal's handler raises an exception.
pub fn without_gil<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    match py.detach(|| watch(State::Long { polled: Instant::now(), meter: None }, work)) {
        (_, State::Raised(error)) => Err(error),
        (result, State::Long { meter, .. }) => clear(py, meter).map(|()| result),
        (result, _) => Ok(result),
    }
}

/// Runs `work`, which calls Python and so keeps the GIL, until it ends or a signal's handler raises.
pub fn with_meter<T>(
    py: Python<'_>,
    meter: Option<Py<PyAny>>,
    work: impl FnOnce() -> T,
) -> PyResult<T> {
    match watch(State::Long { polled: Instant::now(), meter }, work) {
        (_, State::Raised(error)) => Err(error),
        (result, State::Long { meter, .. }) => clear(py, meter).map(|()| result),
        (result, _) => Ok(result),
    }
}

/// Runs `work` without the GIL, unless it proves long. No signal is handled meanwhile.
pub fn briefly<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> Option<T> {
    match py.detach(|| watch(State::Brief(None), work)) {
        (_, State::Overran) => None,
        (result, _) => Some(result),
    }
}

/// Runs `work` on another thread while this one handles signals, so that it may hold a lock which
/// a signal's handler wants too.
pub fn aside<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    let state = State::Aside(Arc::clone(&is_stopped));
    let (running, ended) = crossbeam_channel::bounded::<()>(0);
    let run = move || {
        let _running = running;
        watch(state, work).0
    };
    without_gil(py, || {
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run)?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                is_stopped.store(should_stop(), Relaxed);
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })?
}
