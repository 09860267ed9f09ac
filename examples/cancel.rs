//! Stops a run from another thread, and then resumes it where it stopped.
//!
//! `cargo run --example cancel`

use std::time::Duration;

use gamecensus::{Engine, Error, Info, Job, Method, Run};

fn main() -> Result<(), Error> {
    let folder = tempfile::tempdir()?;
    let job = Job::load("day4-2x1")?;
    let run = Run::into_folder(folder.path()).packed();
    let engine = Engine::new();

    // The method `intern` would take a minute or so over this job.
    let stopper = engine.clone();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(1));
        stopper.cancel();
    });
    match engine.run(&job, &run.clone().method(Method::Intern)) {
        Err(Error::Cancelled) => {
            println!("The run was cancelled, and its finished units are kept.")
        }
        other => println!("The run ended first: {:?}", other?),
    }

    engine.reset();
    engine.run(&job, &run)?;
    let info = Info::of(folder.path())?;
    println!(
        "{} rows in {} units, with digest {}",
        info.rows,
        info.units,
        info.digest.unwrap_or_default()
    );
    Ok(())
}
