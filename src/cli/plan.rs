//! `gamecensus plan`.

use std::time::Instant;

use super::arguments::Resources;
use super::meter::{duration, spinning};
use super::output::{Output, remark};
use super::run::{Manner, Target};
use crate::database::Folder;
use crate::enumerate::{Forecast, Plan, Producer, RowCount, Run};
use crate::error::Result;
use crate::expr::Cell;
use crate::progress::{bytes, grouped};

/// The work units that each worker rehearses.
const ROUNDS: usize = 8;

/// Say what a job will cost, before any work: rows, bytes, work units, memory and time
///
/// Bytes, memory and time are measured by rehearsing a few work units, and nothing is kept.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus plan day4-1x1
  gamecensus plan day4-1x1 --part 0/4 --packed --format json")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    output: Output,
}

/// The most memory that this process has held, where the system tells.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix("kB")?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let (started, (_, job, path)) = (Instant::now(), self.target.load()?);
        let plan =
            spinning("Planning", || Plan::new(&job, self.manner.method, resources.budget()))?;
        let (folder, share, setup) =
            (Folder::new(path), self.manner.part, started.elapsed().as_secs_f64());
        let run = Run {
            producer: &plan,
            folder: &folder,
            share,
            packed: self.target.packed,
            memory: resources.budget(),
            progress: &(),
        };
        let parts = run.parts();
        let forecast = spinning("Rehearsing", || Forecast::measure(&run, &parts, ROUNDS))?;
        let expected: u64 = parts[1..].iter().map(|&part| plan.expected_rows(part)).sum();
        let (rows, exact) = match plan.accuracy {
            RowCount::Exact if share.is_none() || job.players == 2 => (expected, true),
            _ if forecast.is_whole => (forecast.rows, true),
            RowCount::AtMost => (forecast.rows, false),
            _ => (expected, false),
        };
        let (seconds, memory) = (setup + forecast.seconds, peak_memory());
        let fields = vec![
            ("job", Cell::text(&job)),
            ("rows", rows.into()),
            ("rows_are", Cell::text(if exact { "exact" } else { "an estimate" })),
            ("units", (parts.len() as u64 - 1).into()),
            ("bytes", forecast.bytes.into()),
            ("memory_bytes", memory.map_or(Cell::None, Cell::from)),
            ("threads", (forecast.workers as u64).into()),
            ("seconds", Cell::decimal(seconds, 2)),
        ];
        self.output.record(fields, &job.to_string())?;
        remark!(
            "{}{} rows. Estimated by rehearsal: {} on disk, {} of memory, {}.",
            if exact { "" } else { "About " },
            grouped(rows),
            bytes(forecast.bytes),
            memory.map_or("an unknown amount".into(), bytes),
            duration(seconds)
        );
        if let Some(free) = folder.free_space().filter(|&free| free < forecast.bytes) {
            remark!(
                "warning: only {} is free on the disk of {}",
                bytes(free),
                folder.path.display()
            );
        }
        Ok(())
    }
}
