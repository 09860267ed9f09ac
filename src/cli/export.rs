//! `gamecensus export`.

use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::Resources;
use super::output::{Convention, heading, remark, save};
use super::selection::{Source, plain_list};
use crate::Notation;
use crate::error::{Result, refuse};
use crate::progress::grouped;
use crate::report::ParquetWriter;

const TWO_PLAYER: &str = "game,birthday,outcome,temperature,mean,left_stop,right_stop,integer,number,nimber,numberish,infinitesimal,dicotic";
const FORMS: &str = "game,birthday,loser_set,losers,value,quasi_value,number_game";

/// Write a database's rows to a Parquet file, for DuckDB, pandas or R
///
/// A number is written twice: as exact text in `x`, and as a float in `x_float`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus export data/day3 --out day3.parquet
  gamecensus export data/day3 --where dicotic --select game,atomic_weight --out weights.parquet")]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write, ending in .parquet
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
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        if !self.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet"))
        {
            refuse!(
                "{} does not end in .parquet\nhelp: for CSV and other text, use `query --format`",
                self.out.display()
            );
        }
        let selection = self.source.open(self.convention.settings(self.notation), resources)?;
        let columns = match &self.select {
            Some(select) => plain_list("--select", select, &selection.database.context())?,
            None => selection.columns(None, TWO_PLAYER, FORMS)?,
        };
        let mut rows = 0;
        save(&self.out, |file| {
            let mut writer = ParquetWriter::new(
                file,
                &columns.iter().map(heading).collect_vec(),
                &selection.scope,
            )?;
            selection.scan().stream(
                &columns.iter().map(|column| &column.expression).collect_vec(),
                None,
                |batch| {
                    rows += batch[0].codes.len();
                    Ok(writer.write(&batch)?)
                },
            )?;
            Ok(writer.finish()?)
        })?;
        selection.close();
        remark!("Wrote {} rows to {}", grouped(rows), self.out.display());
        Ok(())
    }
}
