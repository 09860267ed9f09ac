//! Any lines are a ruleset, a template and its parameters, or an error.
#![no_main]

use gamecensus::{Engine, Error, Opening, Query, Store};
use gamecensus_fuzz::{briefly, small_engine};

thread_local! {
    static ENGINE: Engine = small_engine();
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let ruleset = lines.next().filter(|name| !name.is_empty()).map(String::from);
    let template = lines.next().unwrap_or_default();
    let parameters = lines.map(String::from).collect();
    let engine = ENGINE.with(Engine::clone);
    engine.reset();
    let first_rows = || {
        let family = Opening { ruleset, parameters, ..Opening::new() }.family(template)?;
        engine.query(&family, &Query::new().limit(3))?.rows(&Store::new())?;
        Ok::<(), Error>(())
    };
    if let Err(error) = briefly(|| engine.cancel(), first_rows) {
        assert!(!error.to_string().is_empty());
    }
});
