//! `gamecensus eval`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::answer::{Line, answer_all};
use super::output::{Output, heading, remark};
use super::selection::plain_list;
use crate::error::{Error, Result, refuse};
use crate::expr::{Context, content};
use crate::notation::decode;
use crate::report::Format;

/// The lines that share one store and its memo tables.
const CHUNK: usize = 8192;

/// Evaluate games and expressions. With no input on a terminal, start a prompt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus eval '{1|0} + {1|0}' '^ + ^ + *' '-1/2*'
  gamecensus eval '{3||2|1}' --select 'game,temperature,mean,cool(game,1/2)'
  gamecensus eval 'heat(^, 2)' --notation latex
  gamecensus eval --players 3 '{0||}' 'lead(3, 1/2)' --select loser_set,value")]
pub(super) struct Args {
    /// Games or expressions, one row for each
    #[arg(value_name = "EXPR")]
    inputs: Vec<String>,
    /// Read one on each line of this file, or of stdin for -. A # starts a comment
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    players: Players,
    /// The expressions to print, in which `game` is the input [default: game]
    #[arg(long, value_name = "LIST")]
    select: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Players {
    /// Read forms for this many players, as they are. Bars then only separate players
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=6))]
    pub players: Option<u8>,
}

impl Players {
    pub(super) fn context(&self) -> Context {
        self.players.map_or(Context::values(), |players| Context::forms(players.into()))
    }
}

impl Args {
    fn read_file(&self) -> Result<(String, String)> {
        match &self.file {
            Some(path) if path.as_os_str() != "-" => {
                let bytes = std::fs::read(path).map_err(|error| {
                    Error::Input(format!("cannot read {}: {error}", path.display()))
                })?;
                Ok((path.display().to_string(), decode(&bytes)))
            }
            None if !self.inputs.is_empty() => Ok(Default::default()),
            _ => {
                let mut bytes = Vec::new();
                io::stdin()
                    .read_to_end(&mut bytes)
                    .map_err(Error::file("read", "stdin".as_ref()))?;
                Ok(("stdin".into(), decode(&bytes)))
            }
        }
    }

    pub(super) fn run(self) -> Result<()> {
        let (context, settings) = (self.players.context(), self.output.settings());
        let items = plain_list(
            "--select",
            self.select.as_deref().unwrap_or("game"),
            &context.clone().with_game(),
        )?;
        if self.inputs.is_empty() && self.file.is_none() && io::stdin().is_terminal() {
            return super::prompt::run(context, &items, settings);
        }
        let (name, text) = self.read_file()?;
        let numbered =
            text.lines().zip(1..).filter_map(|(line, number)| Some((content(line)?, Some(number))));
        let lines: Vec<Line<'_>> =
            self.inputs.iter().map(|input| (input.trim_start(), None)).chain(numbered).collect();

        // A calculator's plain answers need no heading.
        let is_bare = self.select.is_none() && self.output.format == Format::Table;
        let mut table = (!is_bare)
            .then(|| self.output.table(items.iter().map(heading).collect(), ""))
            .transpose()?;
        let (mut bare, mut failures) = (io::BufWriter::new(io::stdout()), 0);
        for wave in lines.chunks(2 * CHUNK * rayon::current_num_threads()) {
            let answers: Vec<_> = wave
                .par_chunks(CHUNK)
                .flat_map_iter(|chunk| answer_all(chunk, &context, &items, settings))
                .collect();
            for (answer, &(_, line)) in answers.into_iter().zip(wave) {
                match (answer, &mut table) {
                    (Ok(cells), Some(table)) => table.row(&cells)?,
                    (Ok(cells), None) => writeln!(bare, "{}", cells[0])?,
                    (Err(error), _) if lines.len() == 1 && line.is_none() => {
                        return Err(error.into());
                    }
                    (Err(error), _) => {
                        failures += 1;
                        remark!(
                            "error: {}",
                            line.into_iter().fold(error, |error, line| error.at(&name, line))
                        );
                    }
                }
            }
        }
        table.map_or_else(|| bare.flush(), |table| table.finish())?;
        if failures > 0 {
            refuse!("{failures} of the {} inputs could not be answered", lines.len());
        }
        Ok(())
    }
}
