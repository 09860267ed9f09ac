//! `gamecensus eval`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

use super::output::{Output, heading, remark};
use super::selection::plain_list;
use crate::error::{Error, Result, refuse};
use crate::expr::{
    Cell, Context, Evaluator, Expression, Fault, Input, Item, Machine, QuickReader, Settings, Type,
};
use crate::notation::decode;
use crate::report::Format;
use crate::{Store, SyntaxError};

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

/// One input, and its line if it comes from a file.
type Line<'a> = (&'a str, Option<usize>);

/// The part of a line before any comment, if it holds anything.
pub(super) fn content(line: &str) -> Option<&str> {
    let text = line.split('#').next().unwrap_or(line).trim_end();
    text.contains(|symbol: char| {
        !symbol.is_whitespace() && !matches!(symbol, '\u{feff}' | '\u{200b}')
    })
    .then_some(text)
}

/// The cells of one input, or why there are none.
pub(super) fn answer(
    input: &mut Input,
    of_type: Type,
    columns: &mut [(&Item, Evaluator<'_>)],
    machine: &mut Machine<'_>,
) -> Result<Vec<Cell>, Fault> {
    let cell = |(item, column): &mut (&Item, Evaluator<'_>)| match item.expression.is_column("game")
    {
        // An input that is no game, such as a comparison, prints as what it is.
        true => Ok(machine.cell(&input.0, of_type, false)?),
        false => column.cell(machine, input, false).map_err(|error| {
            Fault::new(format_args!("cannot find `{}`: {}", item.name, error.message()))
        }),
    };
    columns.iter_mut().map(cell).collect()
}

fn answer_all(
    lines: &[Line<'_>],
    context: &Context,
    items: &[Item],
    settings: Settings,
) -> Vec<Result<Vec<Cell>, SyntaxError>> {
    let mut answers = Vec::with_capacity(lines.len());
    while answers.len() < lines.len() {
        let store = Store::new();
        let mut machine = Machine::new(&store, context, settings);
        let mut columns =
            items.iter().map(|item| (item, Evaluator::new(&item.expression))).collect_vec();
        let mut quick = QuickReader::default();
        // A huge computation leaves a huge store, so the next line gets a new one.
        while answers.len() < lines.len() && !store.table.is_large() {
            let text = lines[answers.len()].0;
            let plain =
                context.forms.is_none().then(|| quick.read(&mut machine.kernel, text)).flatten();
            let read = match plain {
                Some(game) => Ok((game.into(), Type::Game)),
                None => Expression::input(text, context)
                    .and_then(|input| Ok((input.constant(&mut machine)?, input.result()))),
            };
            answers.push(read.and_then(|(value, of_type)| {
                let cells = answer(
                    &mut Input(value, context.position()),
                    of_type,
                    &mut columns,
                    &mut machine,
                );
                cells.map_err(|fault| {
                    SyntaxError::new(&text.into(), 0..text.len(), fault.to_string())
                })
            }));
        }
    }
    answers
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
