//! The command line, which only reads flags and prints. The work itself is the library's.
//!
//! Data goes to stdout, and progress and remarks to stderr. Each command has one file.

mod advice;
mod allocator;
mod arguments;
mod count;
mod estimate;
mod eval;
mod export;
mod figure;
mod info;
mod meter;
mod output;
mod pack;
mod period;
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
mod task;
mod verify;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use gamecensus::{Engine, Error, Interpreter, Result};

pub use allocator::CountingAllocator;
use arguments::Resources;
use output::remark;

const RULES: &str = include_str!("rules.txt");

/// Enumerate combinatorial games by birthday, by board or by family, and query their values. Bring
/// your own game as a few lines of TOML: `gamecensus help rules` shows how.
#[derive(Parser)]
#[command(
    name = "gamecensus",
    version,
    after_help = "Start with:
  gamecensus run day3
  gamecensus query data/day3 --by temperature
  gamecensus show '{3||2|1}'
  gamecensus query --ruleset clobber '(xo)^n' --for n=1..8 --select n,outcome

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
    Period(period::Args),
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
    #[command(hide = true)]
    Task(task::Args),
    Count(count::Args),
    Sample(sample::Args),
    Estimate(estimate::Args),
    Strategy(strategy::Args),
    /// List every column and function of the expression language
    #[command(after_help = Interpreter::help() + "\n\nExample:\n  gamecensus help expressions")]
    Expressions,
    /// Show how to write a game of your own as a rules file
    #[command(after_help = RULES.to_owned() + "\nExample:\n  gamecensus help rules")]
    Rules,
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  gamecensus completions bash")]
    Completions {
        /// The shell to write for
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect(), None).into()
}

/// Runs a command line, and returns the exit status. It takes over the signals, and may exit.
/// `script` is what starts the command again, if that is not this process's own executable.
pub fn run(words: Vec<OsString>, script: Option<PathBuf>) -> u8 {
    let Cli { command, mut resources } = arguments::parse(words);
    resources.script = script;
    resources.memory = resources.memory.or_else(|| count::usual_memory(command.counted_job()?));
    let engine = resources.engine();
    allocator::limit_heap(engine.budget());
    let resumes = command.resumes();
    let outcome = dispatch(command, &engine, &resources);
    meter::stop();
    drop(io::stdout().flush());
    if std::env::var_os("GAMECENSUS_PEAK_HEAP").is_some() {
        remark!("peak heap: {} bytes", allocator::peak_heap());
    }
    match outcome {
        Ok(()) => 0,
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => advice::report(&error, resumes),
    }
}

impl Command {
    /// The job whose count it is about.
    fn counted_job(&self) -> Option<&std::path::Path> {
        match self {
            Self::Count(args) => args.job.path.as_deref(),
            Self::Plan(args) if args.of.count => args.target.job.path.as_deref(),
            Self::Slurm(args) if args.of.count => args.target.job.path.as_deref(),
            _ => None,
        }
    }

    /// Whether it keeps its finished work when it is stopped.
    fn resumes(&self) -> bool {
        match self {
            Self::Count(args) => args.keeps_work(),
            Self::Run(_) | Self::Task(_) | Self::Sample(_) | Self::Pack(_) | Self::Unpack(_) => {
                true
            }
            _ => false,
        }
    }
}

fn dispatch(command: Command, engine: &Engine, resources: &Resources) -> Result<()> {
    // The prompt keeps Ctrl-C for itself, and has no long work to show.
    if !matches!(&command, Command::Eval(args) if args.is_prompt()) {
        signals::watch(command.resumes())
            .map_err(|error| Error::Failed(format!("cannot start the thread that watches for signals: {error}\nhelp: the system limits threads (ulimit -u), memory (ulimit -v) and open files (ulimit -n)")))?;
        meter::start();
    }
    match command {
        Command::Run(args) => args.run(engine),
        Command::Query(args) => args.run(engine),
        Command::Table(args) => args.run(engine),
        Command::Period(args) => args.run(engine),
        Command::Eval(args) => args.run(engine),
        Command::Show(args) => args.run(engine),
        Command::Plot(args) => args.run(engine),
        Command::Export(args) => args.run(engine),
        Command::Info(args) => args.run(),
        Command::Verify(args) => args.run(engine),
        Command::Pack(args) => args.run(engine, true),
        Command::Unpack(args) => args.run(engine, false),
        Command::Plan(args) => args.run(engine),
        Command::Slurm(args) => args.run(engine, resources),
        Command::Task(args) => args.run(engine),
        Command::Count(args) => args.run(engine),
        Command::Sample(args) => args.run(engine),
        Command::Estimate(args) => args.run(engine),
        Command::Strategy(args) => args.run(engine),
        Command::Expressions => Ok(writeln!(output::stdout(), "{}", Interpreter::help())?),
        Command::Rules => Ok(write!(output::stdout(), "{RULES}")?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gamecensus", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
