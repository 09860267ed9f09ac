//! Any file is a job or an error. A job is written out as the same job.
#![no_main]

use gamecensus::Job;

thread_local! {
    static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.with(|folder| folder.path().join("job.toml"));
    std::fs::write(&path, bytes).unwrap();
    match Job::load(&path) {
        Ok(job) => {
            let again: Job = job.to_toml().parse().expect("a job that was written can be read");
            assert_eq!((again.to_toml(), again.to_string()), (job.to_toml(), job.to_string()));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
