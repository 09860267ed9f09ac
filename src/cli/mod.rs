//! The command line. Data goes to stdout, and progress and remarks to stderr.

mod allocator;
mod answer;
mod arguments;
mod count;
mod estimate;
mod eval;
mod export;
mod info;
mod meter;
mod output;
mod pack;
mod plan;
mod plot;
mod prompt;
mod query;
mod run;
mod sample;
mod selection;
mod show;
mod signals;
mod slurm;
mod strategy;
mod table;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use arguments::Resources;
use output::remark;

/// Enumerate combinatorial games by birthday, and query their temperatures and outcomes.
#[derive(Parser)]
#[command(
    name = "gamecensus",
    version,
    after_help = "Start with:
  gamecensus run day3
  gamecensus query data/day3 --by temperature
  gamecensus show '{3||2|1}'

Exit status: 0 on success, 2 for bad input, 1 for any other failure."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Query(query::Args),
    Table(table::Args),
    Eval(eval::Args),
    Show(show::Args),
    Plot(plot::Args),
    Export(export::Args),
    Info(info::Args),
    Verify(verify::Args),
    /// Compress a database in place. It answers the same queries, with the same digest
    #[command(after_help = "Example:\n  gamecensus pack data/day3")]
    Pack(pack::Args),
    /// Undo `pack`, so that queries read the database in place again
    #[command(after_help = "Example:\n  gamecensus unpack data/day3")]
    Unpack(pack::Args),
    Plan(plan::Args),
    Slurm(slurm::Args),
    Count(count::Args),
    Sample(sample::Args),
    Estimate(estimate::Args),
    Strategy(strategy::Args),
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  gamecensus completions bash")]
    Completions {
        /// The shell to write for
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    allocator::keep_freed_memory();
    let Cli { command, resources } = arguments::parse();
    let status = match resources.start().and_then(|()| dispatch(command, &resources)) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(error) => {
            remark!("error: {error}");
            if matches!(error, Error::Input(_) | Error::Syntax(_) | Error::Limit(_)) {
                2
            } else {
                1
            }
        }
    };
    ExitCode::from(status)
}

fn dispatch(command: Command, resources: &Resources) -> Result<()> {
    match command {
        Command::Run(args) => args.run(resources),
        Command::Query(args) => args.run(resources),
        Command::Table(args) => args.run(resources),
        Command::Eval(args) => args.run(),
        Command::Show(args) => args.run(),
        Command::Plot(args) => args.run(resources),
        Command::Export(args) => args.run(resources),
        Command::Info(args) => args.run(),
        Command::Verify(args) => args.run(resources),
        Command::Pack(args) => args.run(true),
        Command::Unpack(args) => args.run(false),
        Command::Plan(args) => args.run(resources),
        Command::Slurm(args) => args.run(resources),
        Command::Count(args) => args.run(resources),
        Command::Sample(args) => args.run(resources),
        Command::Estimate(args) => args.run(resources),
        Command::Strategy(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Cli as clap::CommandFactory>::command(),
                "gamecensus",
                &mut script,
            );
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
