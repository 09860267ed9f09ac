//! What a run will cost, measured by rehearsing some of its work units.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::Run;
use crate::database::Part;
use crate::error::Result;

pub(crate) struct Forecast {
    pub rows: u64,
    pub bytes: u64,
    pub seconds: f64,
    pub workers: usize,
    /// Whether every work unit was rehearsed, so that rows and bytes are exact.
    pub is_whole: bool,
}

impl Forecast {
    /// Rehearses about `rounds` units on each worker, evenly spread, and scales up.
    pub(crate) fn measure(run: &Run<'_>, parts: &[Part], rounds: usize) -> Result<Self> {
        // The base and the earlier rows are like no other unit, so they stand only for themselves.
        let (odd, alike): (Vec<Part>, Vec<Part>) =
            parts.iter().partition(|&&part| part <= Part::Unit(0));
        let count = (rounds * run.workers()).min(alike.len());
        let sample: Vec<Part> =
            (0..count).map(|index| alike[(2 * index + 1) * alike.len() / (2 * count)]).collect();
        let mut forecast = Self {
            rows: 0,
            bytes: 0,
            seconds: 0.0,
            workers: run.workers(),
            is_whole: count == alike.len(),
        };
        let (identity, started) = (run.producer.identity(), Instant::now());
        run.producer.prepare();
        forecast.seconds = started.elapsed().as_secs_f64();
        for (rehearsed, represented) in [(&odd, &odd), (&sample, &alike)] {
            let (start, made) = (Instant::now(), Mutex::new((0, 0)));
            run.on_workers(rehearsed, |part| {
                let rows = run.producer.produce(part)?;
                let (bytes, file) = run.folder.rehearse(&identity, &rows, run.packed)?;
                let mut made = made.lock().unwrap_or_else(PoisonError::into_inner);
                *made = (
                    made.0 + if part == Part::Base { 0 } else { rows.summary.rows },
                    made.1 + bytes,
                );
                Ok(move || {
                    // Only the time matters, so a disk that fails is left for the run to report.
                    drop(file.map(|file| file.sync_all()));
                    Ok(())
                })
            })?;
            let (rows, bytes) = made.into_inner().unwrap_or_else(PoisonError::into_inner);
            let scale = represented.len() as f64 / rehearsed.len().max(1) as f64;
            forecast.rows += (rows as f64 * scale) as u64;
            forecast.bytes += (bytes as f64 * scale) as u64;
            forecast.seconds += start.elapsed().as_secs_f64() * scale;
        }
        Ok(forecast)
    }
}
