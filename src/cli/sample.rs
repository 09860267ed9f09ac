//! `gamecensus sample`.

use std::path::PathBuf;

use gamecensus::{Engine, Info, Result};

use super::output::{Output, quoted_path, remark};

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
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let database = engine.sample(self.day, self.count, self.seed, &self.out)?;
        super::info::describe(&Info::of(&self.out)?, &self.output)?;
        remark!("{}", database.scope());
        remark!("Try next:\n  gamecensus query {} --by temperature", quoted_path(&self.out));
        Ok(())
    }
}
