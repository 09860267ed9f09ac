//! `gamecensus export`.

use std::path::PathBuf;

use super::output::{Convention, remark};
use super::selection::Selection;
use crate::games::Notation;
use crate::games::facts::Representation;
use crate::games::humanize::grouped;
use crate::query::usual_columns;
use crate::runtime::{Engine, Result, refuse};

const TWO_PLAYER: &str = "game,birthday,outcome,temperature,mean,left_stop,right_stop,integer,number,nimber,numberish,infinitesimal,dicotic";
const FORMS: &str = "game,birthday,loser_set,losers,value,quasi_value,number_game";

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
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        if !self.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet"))
        {
            refuse!(
                "{} does not end in .parquet\nhelp: for CSV and other text, use `query --format`",
                self.out.display()
            );
        }
        let (source, query) =
            self.selection.open(engine, self.convention.settings(self.notation))?;
        // The stored columns take the place of those that a query would show of the game.
        let context = source.row_source().context();
        let stored = match context.representation {
            Representation::Values | Representation::Forms(2) => TWO_PLAYER,
            Representation::Forms(_) => FORMS,
            Representation::ImpartialForms(_) | Representation::Misere(_) => {
                usual_columns(&context)
            }
        };
        let usual = source.row_source().usual_columns().replace(usual_columns(&context), stored);
        let answer = engine.query(&*source, &query.select(self.select.unwrap_or(usual)))?;
        let rows = answer.export(&self.out)?;
        remark!("{}\nWrote {} rows to {}", answer.scope(), grouped(rows), self.out.display());
        Ok(())
    }
}
