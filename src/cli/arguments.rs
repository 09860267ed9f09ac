//! Reading the arguments, where a game may begin with `-`, and the flags that every command takes.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};

use super::Cli;
use super::meter::Meter;
use crate::Engine;

const COMMANDS_THAT_TAKE_GAMES: [&str; 4] = ["eval", "show", "plot", "strategy"];

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct Resources {
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// The budget for anything that could outgrow memory, such as 500M or 8GiB [default: 2GiB]
    #[arg(long, alias = "mem", global = true, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
}

impl Resources {
    pub(super) fn engine(&self) -> Engine {
        let engine =
            Engine::new().with_progress(Meter).with_threads(self.threads.map_or(0, usize::from));
        self.memory.into_iter().fold(engine, Engine::with_memory)
    }
}

/// `K`, `M`, `G` and `T` are powers of 1024, as in Slurm, with or without `B` or `iB`.
fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    // Slurm would read such a number as MiB, and nobody means a budget of so few bytes.
    if unit.is_empty() && number.parse::<f64>().is_ok_and(|number| number < f64::from(16 << 20)) {
        return Err(format!(
            "a bare number counts bytes; write its unit, such as {number}M for MiB"
        ));
    }
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&known| known == unit.trim_end_matches('B').trim_end_matches('I'));
    let size = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024_f64.powi(power as i32));
    let size = size.filter(|size| (1024.0..1e18).contains(size));
    size.map(|size| size as u64)
        .ok_or_else(|| "write a size with its unit, such as 500M or 8GiB".into())
}

/// Lets every flag's value begin with `-`, and lists the flags that take a value.
fn loosen(command: clap::Command, flags: &mut Vec<String>) -> clap::Command {
    let loosen_flag = |argument: clap::Arg| match argument
        .get_long()
        .filter(|_| argument.get_action().takes_values())
    {
        Some(long) => {
            flags.push(format!("--{long}"));
            argument.allow_hyphen_values(true)
        }
        None => argument,
    };
    command.mut_args(loosen_flag).mut_subcommands(|subcommand| loosen(subcommand, flags))
}

/// Exits, as clap does, after printing help or a usage error.
pub(super) fn parse() -> Cli {
    let mut flags = Vec::new();
    let command = loosen(Cli::command(), &mut flags);
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // A leading space keeps `-1` and `-{1|0}` from being read as flags, and means nothing in a game.
    let start =
        words.iter().position(|word| COMMANDS_THAT_TAKE_GAMES.iter().any(|name| word == name));
    for index in start.map_or(0..0, |start| start + 1..words.len()) {
        let is_value = flags.iter().any(|flag| words[index - 1] == **flag);
        let is_game = |word: &&str| match word.as_bytes() {
            b"-h" | b"--" | [b'-', b'-', b'a'..=b'z', ..] => false,
            bytes => bytes.len() > 1 && bytes[0] == b'-',
        };
        if let Some(game) = words[index].to_str().filter(is_game).filter(|_| !is_value) {
            words[index] = format!(" {game}").into();
        }
    }
    Cli::from_arg_matches(&command.get_matches_from(words)).unwrap_or_else(|error| error.exit())
}
