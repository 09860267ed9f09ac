//! `gamecensus verify`.

use std::path::PathBuf;

use gamecensus::{Depth, Engine, Result, Verification};

use super::info::digest;
use super::output::{Output, remark};

const MOST_REPAIRS_SHOWN: usize = 20;

/// Check every byte of a database against its checksums and its digest
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus verify data/day3
  gamecensus verify data/day3 --deep --all
  gamecensus verify data/day3 --repair")]
pub(super) struct Args {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
    /// Also recompute a seeded sample of rows with the general kernel
    #[arg(long)]
    deep: bool,
    /// Recompute every row
    #[arg(long)]
    all: bool,
    /// About how many rows --deep recomputes
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    rows: u64,
    /// Which rows --deep recomputes
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Make again whatever is damaged or missing
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let depth = match (self.all, self.deep) {
            (true, _) => Depth::All,
            (_, true) => Depth::Sample { rows: self.rows, seed: self.seed },
            _ => Depth::Checksums,
        };
        let check = if self.repair { Engine::repair } else { Engine::verify };
        let Verification { info, rows_recomputed, repaired, .. } =
            check(engine, &self.database, depth)?;
        for file in repaired.iter().take(MOST_REPAIRS_SHOWN) {
            remark!("Repaired {}", file.display());
        }
        let fields = [
            ("verified", true.into()),
            ("rows", info.rows.into()),
            ("rows_recomputed", rows_recomputed.into()),
            ("digest", digest(&info)),
        ];
        self.output.record(&fields, &info.job.to_string())
    }
}
