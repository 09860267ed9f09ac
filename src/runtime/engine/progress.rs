//! How long work tells its caller how far it is. The library itself never prints.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Engine;
use crate::runtime::Result;

/// Hears about long work, from any thread. Work is a series of tasks, one at a time.
pub trait Progress: Send + Sync {
    /// A task begins, which is done when `total` things are. `noun` names them, in the plural, and
    /// is empty if only the share that is done has a meaning.
    fn begin(&self, _noun: &str, _total: u64) {}

    /// This many things of the task are done by now. Calls from two threads may arrive out of order.
    fn advance(&self, _done: u64) {}

    /// Searches have valued this many more positions, on the way to those that were asked for. Nobody
    /// knows how many they will need. This may come thousands of times a second, and outside any task.
    fn searched(&self, _more: u64) {}

    /// The task has ended, whether or not it was done.
    fn end(&self) {}

    /// A line for a log, such as how many work units a run has left to do.
    fn note(&self, _text: &str) {}

    /// A warning that a condition probably does not mean what its author thinks.
    fn hint(&self, _text: &str) {}
}

/// Nobody is listening.
impl Progress for () {}

/// A task in progress. Dropping it ends the task.
pub(crate) struct Task<'e> {
    engine: &'e Engine,
    /// Relaxed: the count is only shown.
    done: AtomicU64,
}

impl Task<'_> {
    /// Counts some more things as done, and fails if the work has been cancelled.
    pub(crate) fn advance(&self, more: u64) -> Result<()> {
        self.engine.progress.advance(self.done.fetch_add(more, Relaxed) + more);
        self.engine.check_cancelled()
    }

    /// Like [`Self::advance`], for work that knows how much is done in all.
    pub(crate) fn reach(&self, done: u64) -> Result<()> {
        self.done.fetch_max(done, Relaxed);
        self.advance(0)
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.engine.progress.end();
    }
}

impl Engine {
    pub(crate) fn task(&self, noun: &str, total: u64) -> Task<'_> {
        self.progress.begin(noun, total);
        Task { engine: self, done: AtomicU64::new(0) }
    }

    pub(crate) fn note(&self, text: &str) {
        self.progress.note(text);
    }

    pub(crate) fn hint(&self, text: &str) {
        self.progress.hint(text);
    }
}

/// Passes on what does not begin, advance or end a task.
pub(super) struct WithinTask(pub Arc<dyn Progress>);

impl Progress for WithinTask {
    fn searched(&self, more: u64) {
        self.0.searched(more);
    }

    fn hint(&self, text: &str) {
        self.0.hint(text);
    }
}
