//! What the fuzz targets share.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use gamecensus::{Engine, Error, Query, Source, Store};

/// Runs `work`, and calls `cancel` if that takes long. A short text can ask for seconds of honest
/// computation, which would leave the fuzzer no time for other texts.
pub fn briefly<T>(cancel: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    let (finished, wait) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if wait.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                cancel();
            }
        });
        let _dropped_at_the_end = finished;
        work()
    })
}

/// An engine with one thread and little memory.
pub fn small_engine() -> Engine {
    Engine::new().with_threads(1).with_memory(256 << 20)
}

/// Reads every row of an answer.
pub fn ask(engine: &Engine, source: &dyn Source, query: &Query) -> Result<(), Error> {
    engine.query(source, query)?.rows(&Store::new()).map(drop)
}
