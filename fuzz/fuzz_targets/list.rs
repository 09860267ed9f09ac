//! Any file is a list of games or an error, whether it is named as lines, CSV or TSV.
#![no_main]

use gamecensus::{Engine, Opening, Query};
use gamecensus_fuzz::{ask, briefly, small_engine};

thread_local! {
    static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap();
    static ENGINE: Engine = small_engine();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let engine = ENGINE.with(Engine::clone);
    for name in ["games.txt", "games.csv", "games.tsv"] {
        let path = FOLDER.with(|folder| folder.path().join(name));
        std::fs::write(&path, bytes).unwrap();
        engine.reset();
        let read = || ask(&engine, &*engine.open(&path, &Opening::new())?, &Query::new());
        if let Err(error) = briefly(|| engine.cancel(), read) {
            assert!(!error.to_string().is_empty());
        }
    }
});
