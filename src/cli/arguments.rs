//! Reading the arguments, where a game may begin with `-`, and the flags that every command takes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches};
use gamecensus::Engine;
use gamecensus::humanize::parse_size;

use super::Cli;
use super::meter::Meter;

const COMMANDS_THAT_TAKE_GAMES: [&str; 8] =
    ["eval", "show", "plot", "strategy", "query", "table", "export", "period"];

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct Resources {
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// The budget for anything that could outgrow memory, such as 500M or 8GiB [default: half of the memory that this process may use]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// What starts the command, if that is not this process's own executable.
    #[arg(skip)]
    pub script: Option<PathBuf>,
}

impl Resources {
    pub(super) fn engine(&self) -> Engine {
        let mut threads = self.threads.map(usize::from);
        if let Some(most) = super::allocator::most_threads() {
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            threads = Some(threads.unwrap_or_else(cores).min(most));
        }
        let engine = Engine::new().with_progress(Meter).with_threads(threads.unwrap_or(0));
        match self.memory {
            Some(bytes) => engine.with_memory(bytes),
            None => engine,
        }
    }
}

/// The flags that take a value, in a command and in all its subcommands.
fn flags_with_values(command: &clap::Command) -> Vec<OsString> {
    let own = command.get_arguments().filter(|argument| argument.get_action().takes_values());
    let own = own.filter_map(clap::Arg::get_long).map(|long| format!("--{long}").into());
    own.chain(command.get_subcommands().flat_map(flags_with_values)).collect()
}

/// Whether a word is shaped like `--limit` or `--limit=3`.
fn is_long_flag(word: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_plain && matches!(name.as_bytes(), [b'-', b'-', b'a'..=b'z', ..])
}

/// Exits, as clap does, after printing help or a usage error.
pub(super) fn parse(words: Vec<OsString>) -> Cli {
    let command = Cli::command();
    let flags = flags_with_values(&command);
    let mut takes_games = false;
    let mut read = Vec::<OsString>::new();
    for word in words {
        let text = word.to_string_lossy();
        let is_negative = text.starts_with('-') && !is_long_flag(&text);
        match read.last_mut() {
            // clap takes a value that begins with `-` only when it is joined to its flag.
            Some(flag) if is_negative && flags.contains(flag) => {
                flag.push("=");
                flag.push(word);
            }
            // A leading space keeps `-{1|0}` from being read as a flag, and means nothing in a game.
            _ if is_negative && takes_games && !["-", "-h", "--"].contains(&&*text) => {
                read.push(format!(" {text}").into());
            }
            _ => {
                takes_games |= COMMANDS_THAT_TAKE_GAMES.contains(&&*text);
                read.push(word);
            }
        }
    }
    Cli::from_arg_matches(&command.get_matches_from(read)).unwrap_or_else(|error| error.exit())
}
