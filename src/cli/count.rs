//! `gamecensus count`.

use std::path::PathBuf;

use super::output::Output;
use super::run::load_job;
use crate::error::Result;
use crate::{Engine, Query};

/// Count a job's games exactly, without listing them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus count day4-2x2 --by temperature
  gamecensus count day4-2x2 --by birthday,outcome --where 'mean = 0'
  gamecensus count players4-day2 --by loser_set")]
pub(super) struct Args {
    /// A job file, or the name of a ready job such as day4-3x3
    job: PathBuf,
    /// Count for each value of these expressions, which may use the stored columns
    #[arg(long, value_name = "LIST")]
    by: Option<String>,
    /// Count only the games for which this is true
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let Self { job, by, filter, output } = self;
        output.print(&engine.count(&load_job(&job, "")?, &Query { by, filter, ..output.query() })?)
    }
}
