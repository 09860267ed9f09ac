//! `gamecensus task`, which the scripts of `gamecensus slurm` run.

use std::path::PathBuf;

use super::output::Output;
use crate::language::Cell;
use crate::runtime::work::Task;
use crate::runtime::{Engine, Result};

/// Do one job of those that `slurm` submits
#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that `slurm` has prepared
    #[arg(value_name = "DB")]
    folder: PathBuf,
    /// How many parts the work is split into
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    parts: u32,
    /// The part to make and verify, counted from 0
    #[arg(long, value_name = "I", required_unless_present = "finish")]
    part: Option<usize>,
    /// The stage of the work, counted from 0
    #[arg(long, value_name = "S", default_value_t = 0)]
    stage: usize,
    /// Write compressed shards
    #[arg(long)]
    packed: bool,
    /// Complete the folder, once all its tasks are done
    #[arg(long, conflicts_with = "part")]
    finish: bool,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let parts = self.parts as usize;
        if let Some(part) = self.part {
            return engine.run_task(
                &self.folder,
                parts,
                Task { stage: self.stage, part },
                self.packed,
            );
        }
        let info = engine.finish_tasks(&self.folder, parts)?;
        let fields = vec![
            ("verified", Cell::Bool(true)),
            ("rows", info.rows.into()),
            ("digest", info.digest.map_or(Cell::None, Cell::text)),
        ];
        Output::default().record(fields, "")
    }
}
