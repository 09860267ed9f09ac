//! `gamecensus eval`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::output::{Output, remark, stdout};
use super::selection::FileFlags;
pub(super) use super::selection::Players;
use crate::GameList;
use crate::games::Limit;
use crate::query::{RowSource, plain_list};
use crate::report::Format;
use crate::runtime::{Engine, Result, refuse};

/// Evaluate games and expressions. With no input on a terminal, start a prompt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus eval '{1|0} + {1|0}' '^ + ^ + *' '-1/2*'
  gamecensus eval '{3||2|1}' --select 'game,temperature,mean,cool(game,1/2)'
  gamecensus eval 'heat(^, 2)' --notation latex
  gamecensus eval --ruleset domineering '...|...' --select game,temperature
  gamecensus eval --misere dicotic '* + *' '{0,*|*}' --select game,outcome
  gamecensus eval --players 3 '{0||}' 'lead(3, 1/2)' --select loser_set,value")]
pub(super) struct Args {
    /// Games or expressions, one row for each
    #[arg(value_name = "EXPR")]
    inputs: Vec<String>,
    /// Read them from this file, or from stdin for -: one on each line, or a CSV or TSV table
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    file_flags: FileFlags,
    #[command(flatten)]
    players: Players,
    /// The expressions to print, in which `game` is the input [default: game]
    #[arg(long, value_name = "LIST")]
    select: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn is_prompt(&self) -> bool {
        self.inputs.is_empty() && self.file.is_none() && io::stdin().is_terminal()
    }

    fn list(&self, engine: &Engine) -> Result<GameList> {
        let file = self.file.as_deref().or(self.inputs.is_empty().then_some("-".as_ref()));
        self.file_flags.opening(self.players).list(&self.inputs, file, engine)
    }

    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let select = self.select.as_deref().unwrap_or("game");
        if self.is_prompt() {
            let items = plain_list(select, &self.players.context().with_game())?;
            let context = self.file_flags.ruleset.context(self.players.context())?;
            return super::prompt::run(engine, context, &items, self.output.settings());
        }
        let list = self.list(engine)?;
        plain_list(select, &list.context())?;
        let answer = engine.query(&list, &self.output.query().select(select))?;
        // A calculator's plain answers need no heading.
        let is_bare = self.select.is_none() && self.output.format == Format::Table;
        let is_lone_input = self.inputs.len() == 1 && self.file.is_none();
        let mut table =
            (!is_bare).then(|| self.output.table(answer.headings.clone(), "")).transpose()?;
        let mut failures = 0;
        let mut lacks_memory = false;
        answer.for_each_batch(|batch| {
            let batch = if is_lone_input { batch.without_failures()? } else { batch };
            let mut bare = io::BufWriter::new(stdout());
            for row in 0..batch.rows() {
                match &mut table {
                    Some(table) => table.row(&batch.row(row).cloned().collect::<Vec<_>>())?,
                    None => batch.row(row).try_for_each(|cell| writeln!(bare, "{cell}"))?,
                }
            }
            bare.flush()?;
            failures += batch.failures.len();
            lacks_memory |= batch.failures.iter().any(|it| it.limit() == Some(Limit::Memory));
            batch.failures.iter().for_each(|failure| remark!("error: {failure}"));
            Ok(())
        })?;
        table.map_or(Ok(()), |table| table.finish())?;
        if failures > 0 {
            let help = if lacks_memory { "\nhelp: raise --memory" } else { "" };
            refuse!(
                "{failures} of the {} inputs could not be answered{help}",
                list.known_rows().unwrap_or_default()
            );
        }
        Ok(())
    }
}
