//! `gamecensus export`.

use std::path::PathBuf;

use gamecensus::humanize::counted;
use gamecensus::{Engine, Notation, Result};

use super::output::{Convention, remark};
use super::selection::Selection;

/// Write rows to a Parquet file, for DuckDB, pandas or R
///
/// A number is written twice: as exact text in `x`, and as a float in `x_float`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus export data/day3 --out day3.parquet
  gamecensus export data/day3 --where dicotic --select game,atomic_weight --out weights.parquet")]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The file to write, ending in .parquet, or a pipe such as /dev/stdout
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The expressions to write [default: id, game and the stored columns, less the walls]
    #[arg(long, value_name = "LIST")]
    select: Option<String>,
    /// How to spell games
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    notation: Notation,
    #[command(flatten)]
    convention: Convention,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let (source, query) = self.selection.open(engine)?;
        let select = self.select.unwrap_or_else(|| source.stored_columns());
        let query = query.select(select).styled(&self.convention.style(self.notation));
        // As in `query`, the answer is not freed.
        let answer = std::mem::ManuallyDrop::new(engine.query(&*source, &query)?);
        let rows = answer.export(&self.out)?;
        remark!("{}\nWrote {} to {}", answer.scope(), counted(rows, "row"), self.out.display());
        Ok(())
    }
}
