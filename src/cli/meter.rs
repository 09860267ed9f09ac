//! Progress: a bar with a rate and an ETA on a terminal, and timestamped lines in a log.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::output::remark;
use crate::progress::{Progress, grouped};

/// Work that ends sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(150);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Meter {
    /// What is counted, in the plural.
    noun: &'static str,
    state: Mutex<State>,
}

struct State {
    done: u64,
    total: u64,
    started: Instant,
    logged: Instant,
    bar: Option<ProgressBar>,
}

/// Writes a timestamped line, if stderr is a log.
pub(super) fn log(text: &str) {
    if !std::io::stderr().is_terminal() {
        remark!("{:.0} {text}", jiff::Timestamp::now());
    }
}

/// Runs work whose length cannot be told, beside a spinner if stderr is a terminal.
pub(super) fn spinning<T>(text: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(text);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(BAR_DELAY);
    }
    let result = work();
    spinner.finish_and_clear();
    result
}

/// A duration, to about two figures.
pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.2} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7_200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3_600.0),
    }
}

fn status(noun: &str, done: u64, total: u64, elapsed: Duration) -> String {
    let rate = done as f64 / elapsed.as_secs_f64();
    let left = if done == 0 {
        "unknown".into()
    } else {
        duration(total.saturating_sub(done) as f64 / rate)
    };
    let percent = 100 * u128::from(done) / u128::from(total.max(1));
    match noun {
        "" => format!("{percent}%, ETA {left}"),
        _ => {
            format!("{percent}%, {} {noun}, {}/s, ETA {left}", grouped(done), grouped(rate as u64))
        }
    }
}

impl Meter {
    /// With no noun, only the share that is done is shown.
    pub(super) fn new(noun: &'static str) -> Self {
        let now = Instant::now();
        Self {
            noun,
            state: Mutex::new(State { done: 0, total: 0, started: now, logged: now, bar: None }),
        }
    }

    /// Takes the bar off the screen.
    pub(super) fn clear(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    fn update(&self, done: impl FnOnce(u64) -> u64) {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.done = done(state.done);
        let (noun, started) = (self.noun, state.started);
        if started.elapsed() < BAR_DELAY {
            return;
        }
        if std::io::stderr().is_terminal() {
            let bar = state.bar.get_or_insert_with(|| {
                let text = move |bar: &ProgressState, out: &mut dyn std::fmt::Write| {
                    let text = status(noun, bar.pos(), bar.len().unwrap_or(0), started.elapsed());
                    out.write_str(&text).unwrap_or_default();
                };
                let style = ProgressStyle::with_template("{bar:24} {status}")
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                ProgressBar::new(state.total).with_style(style.with_key("status", text))
            });
            bar.set_position(state.done);
        } else if state.logged.elapsed() >= LOG_INTERVAL {
            state.logged = Instant::now();
            log(&status(noun, state.done, state.total, started.elapsed()));
        }
    }
}

impl Progress for Meter {
    fn begin(&self, total: u64) {
        self.clear();
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        (state.done, state.total, state.started) = (0, total, Instant::now());
    }

    fn advance(&self, more: u64) {
        self.update(|done| done + more);
    }

    fn reach(&self, at_least: u64) {
        self.update(|done| done.max(at_least));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}
