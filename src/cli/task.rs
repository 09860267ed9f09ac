//! `gamecensus task`, which the scripts of `gamecensus slurm` run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gamecensus::{Engine, Part, Result};

use super::info::digest;
use super::output::Output;

/// Do one job of those that `slurm` submits
#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that `slurm` has prepared
    #[arg(value_name = "DB")]
    folder: PathBuf,
    /// How many parts the work is split into
    #[arg(long, value_name = "N")]
    parts: NonZeroUsize,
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
        if let Some(part) = self.part {
            let part = Part::new(part, self.parts.get())?;
            return engine.run_task(&self.folder, part, self.stage, self.packed);
        }
        let info = engine.finish_tasks(&self.folder, self.parts)?;
        let fields =
            [("verified", true.into()), ("rows", info.rows.into()), ("digest", digest(&info))];
        Output::default().record(&fields, "")
    }
}
