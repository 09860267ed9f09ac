//! `gamecensus sample`.

use std::path::PathBuf;

use super::arguments::Resources;
use super::meter::Meter;
use super::output::{Output, quoted, remark};
use crate::census::Draws;
use crate::database::{Database, Sample};
use crate::enumerate::Run;
use crate::error::Result;
use crate::job::Job;

/// Draw approximately uniform random games born by a day, into a database
///
/// It prints evidence that the random walks have mixed, which `info` prints again.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gamecensus sample --day 3 --count 1000 --seed 1 --out data/sample"
)]
pub(super) struct Args {
    /// The day that the games are born by, up to 4
    #[arg(long, value_name = "D")]
    day: u32,
    /// How many games to draw, with replacement
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The same seed gives the same games, on any number of threads
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The database's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let (folder, memory) = (super::signals::guarded(&self.out)?, resources.budget());
        if let Some(manifest) = folder.vacancy()? {
            folder.check_job(
                &manifest,
                &Job::all(self.day),
                Some(&Sample { count: self.count, seed: self.seed, evidence: Vec::new() }),
            )?;
        }
        let draws = Draws::new(self.day, self.count, self.seed, memory, &Meter::new("games"))?;
        let run = Run {
            producer: &draws,
            folder: &folder,
            share: None,
            packed: false,
            memory,
            progress: &(),
        };
        run.make(&run.missing()?)?;
        super::info::describe(&folder, &self.output)?;
        remark!("{}", Database::open(&self.out, false)?.scope());
        remark!(
            "Try next:\n  gamecensus query {} --by temperature",
            quoted(&self.out.to_string_lossy())
        );
        Ok(())
    }
}
