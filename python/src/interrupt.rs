//! Running the kernel on Python's own thread, so that a short call is cheap and a long one can be
//! stopped.
//!
//! A call begins with the GIL held. The kernel asks [`should_stop`] as it goes, and a call that has
//! taken more than a moment is stopped, and made again without the GIL. Its memo tables have kept
//! what it found. From then on it takes the GIL now and then, to let Python handle its signals.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::monitor::TICK;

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
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Idle) };
}

/// Whether this thread's computation must stop. Once it must, it must until the call returns.
pub fn should_stop() -> bool {
    // The state is out of its cell meanwhile, since a signal's handler may make calls of its own.
    let state = match STATE.take() {
        State::Brief(None) => State::Brief(Some(Instant::now())),
        State::Brief(Some(since)) if since.elapsed() > MOMENT => State::Overran,
        State::Long { polled, meter } if polled.elapsed() > TICK => {
            Python::attach(|py| match poll(py, meter) {
                Ok(meter) => State::Long { polled: Instant::now(), meter: Some(meter) },
                Err(error) => State::Raised(error),
            })
        }
        unchanged => unchanged,
    };
    let must_stop = matches!(state, State::Overran | State::Raised(_));
    STATE.set(state);
    must_stop
}

/// Handles signals, and shows that the work goes on. The meter clears itself when it is dropped.
fn poll(py: Python<'_>, meter: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
    py.check_signals()?;
    let meter = match meter {
        Some(meter) => meter.into_bound(py),
        None => py.import("gamecensus._progress")?.call_method0("Meter")?,
    };
    meter.call_method1("update", (0, 0, ""))?;
    Ok(meter.unbind())
}

/// Runs `work` from a state, and returns the state that it ends in.
fn watch<T>(state: State, work: impl FnOnce() -> T) -> (T, State) {
    let outer = STATE.replace(state);
    let result = work();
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
        (result, _) => Ok(result),
    }
}

/// Runs `work`, which calls Python and so keeps the GIL, until it ends or a signal's handler raises.
pub fn with_meter<T>(meter: Py<PyAny>, work: impl FnOnce() -> T) -> PyResult<T> {
    match watch(State::Long { polled: Instant::now(), meter: Some(meter) }, work) {
        (_, State::Raised(error)) => Err(error),
        (result, _) => Ok(result),
    }
}
