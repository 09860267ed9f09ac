//! The flags that say which rows a command is about.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::ruleset::RulesetFlag;
use crate::games::facts::Representation;
use crate::games::misere::Universe;
use crate::language::{Context, Settings};
use crate::query::{Query, plain_list};
use crate::runtime::{Engine, Result, refuse};
use crate::{Opening, Source};

#[derive(clap::Args)]
pub(super) struct Selection {
    /// A database's folder, a job file, a ready job such as day3, a file of games, or - for stdin
    #[arg(value_name = "SOURCE")]
    source: PathBuf,
    #[command(flatten)]
    players: Players,
    #[command(flatten)]
    condition: Condition,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Players {
    /// Read forms for this many players, as they are. Bars then only separate players
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=6))]
    pub players: Option<u8>,
    /// Read games in misère play, to be compared and simplified in this universe
    #[arg(long, value_name = "UNIVERSE", conflicts_with = "players")]
    pub misere: Option<Universe>,
}

#[derive(clap::Args)]
pub(super) struct Condition {
    /// Pair each row with each game of another source, which NAME then means. It may be repeated
    #[arg(long = "with", value_name = "NAME=SOURCE", value_parser = parse_partner)]
    partners: Vec<(String, PathBuf)>,
    /// Only the rows for which this is true
    #[arg(long = "where", value_name = "EXPR")]
    pub filter: Option<String>,
    /// Answer from the rows that an incomplete database has so far
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    pub file: FileFlags,
}

/// How a file of games is written.
#[derive(clap::Args)]
pub(super) struct FileFlags {
    /// The heading of the games in a CSV or TSV file [default: game, or for a ruleset position]
    #[arg(long, value_name = "NAME")]
    game_column: Option<String>,
    /// The encoding of a file of games, such as utf-16le, if it is not recognized
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    pub ruleset: RulesetFlag,
}

fn parse_partner(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, source) = text.split_once('=').ok_or("write a name and a source, as in h=day2")?;
    Ok((name.trim().into(), source.trim().into()))
}

impl Players {
    pub(super) fn context(&self) -> Context {
        match (self.players, self.misere) {
            (Some(players), _) => Context::forms(players.into()),
            (None, Some(universe)) => Context::new(Representation::Misere(universe)),
            (None, None) => Context::values(),
        }
    }

    /// The flag that was given, if one was.
    pub(super) fn flag(&self) -> Option<String> {
        let players = self.players.map(|players| format!("--players {players}"));
        players.or(self.misere.map(|universe| format!("--misere {universe}")))
    }
}

impl FileFlags {
    pub(super) fn opening(&self, Players { players, misere }: Players) -> Opening {
        let game_column = self.game_column.clone();
        let encoding = self.encoding.clone();
        Opening {
            players: players.map(usize::from),
            misere,
            ruleset: self.ruleset.name.clone(),
            game_column,
            encoding,
            ..Opening::new()
        }
    }
}

impl Selection {
    /// The source, and a query for the selected rows.
    pub(super) fn open(
        &self,
        engine: &Engine,
        settings: Settings,
    ) -> Result<(Box<dyn Source>, Query)> {
        self.condition.open(&self.source, self.players, engine, settings)
    }
}

impl Condition {
    /// `players` says how the games of a file are read.
    pub(super) fn open(
        &self,
        path: &Path,
        players: Players,
        engine: &Engine,
        settings: Settings,
    ) -> Result<(Box<dyn Source>, Query)> {
        let opening = Opening { partial: self.partial, ..self.file.opening(players) };
        let paths = self.partners.iter().map(|(_, path)| &**path);
        if paths.clone().chain([path]).filter(|path| path.as_os_str() == "-").count() > 1 {
            refuse!("stdin can be only one of the sources\nhelp: save the games in a file");
        }
        let mut source = engine.open(path, &opening)?;
        if let Some(universe) = players.misere
            && source.row_source().context().representation.universe() != Some(universe)
        {
            refuse!(
                "--misere {universe} does not fit {}\nhelp: it is for files of games; a job file says play = \"misere\"",
                path.display()
            );
        }
        if let Some(rules) = self.file.ruleset.rules()?
            && source.row_source().context().ruleset.as_ref() != Some(&rules)
        {
            refuse!(
                "--ruleset {rules} does not fit {}\nhelp: it is for files of positions; a job file says ruleset = \"{rules}\"",
                path.display()
            );
        }
        if !self.partners.is_empty() {
            // Files that are paired with games for three or more players, or in misère play, hold such games too.
            let players = opening
                .players
                .or(Some(source.row_source().context().players()).filter(|&it| it > 2));
            let misere = source.row_source().context().representation.universe();
            let opening = Opening { players, misere, ..opening };
            let opened: Vec<_> = paths.map(|path| engine.open(path, &opening)).try_collect()?;
            let names = self.partners.iter().map(|(name, _)| &**name);
            source =
                engine.product(source, &names.zip(opened.iter().map(Box::as_ref)).collect_vec())?;
        }
        Ok((source, Query { filter: self.filter.clone(), settings, ..Query::new() }))
    }
}

/// Checks that a flag was given just one plain expression.
pub(super) fn check_single(flag: &str, text: &str, context: &Context) -> Result<()> {
    match plain_list(text, context)?.len() {
        1 => Ok(()),
        count => refuse!("{flag} takes one expression, but was given {count}"),
    }
}
