//! The flags that say which rows a command is about.

use std::path::{Path, PathBuf};

use gamecensus::misere::Universe;
use gamecensus::{Boards, Engine, Opening, Play, Query, Result, Source, ruleset};
use itertools::Itertools;

use super::advice::refuse;

#[derive(clap::Args)]
pub(super) struct Selection {
    /// A database's folder, a job file, a ready job such as day3, a file of games, or - for stdin.
    /// With --for it may be a template, such as '(xo)^n'
    #[arg(value_name = "SOURCE", required_unless_present_any = ["board", "max_cells"])]
    #[arg(conflicts_with_all = ["board", "regions", "max_cells"])]
    source: Option<PathBuf>,
    #[command(flatten)]
    players: Players,
    #[command(flatten)]
    condition: Condition,
}

#[derive(Clone, Copy, Default, clap::Args)]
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
    #[command(flatten)]
    pub family: FamilyFlags,
    #[command(flatten)]
    pub boards: BoardFlags,
}

#[derive(clap::Args)]
pub(super) struct FamilyFlags {
    /// One row for each value of a parameter: n=1..30, n=2,3,5 or b=1..a. The last varies fastest
    #[arg(long = "for", value_name = "NAME=A..B")]
    pub parameters: Vec<String>,
}

/// The keys of a ruleset's job, in place of its file.
#[derive(clap::Args)]
pub(super) struct BoardFlags {
    /// With --ruleset, take every position of this board: 3x4, a graph, or heaps such as 0..30
    #[arg(long, value_name = "SIZE")]
    board: Option<String>,
    /// Take only the connected positions, one of each set of shifts and reflections
    #[arg(long)]
    regions: bool,
    /// Take only the regions of up to this many cells
    #[arg(long, value_name = "N")]
    max_cells: Option<String>,
}

impl FamilyFlags {
    pub(super) fn apply(&self, opening: Opening) -> Opening {
        Opening { parameters: self.parameters.clone(), ..opening }
    }
}

impl BoardFlags {
    /// The boards, if any of these flags was given.
    pub(super) fn boards(&self) -> Option<Boards> {
        let regions = self.regions || self.max_cells.is_some();
        let boards =
            Boards { board: self.board.clone(), regions, max_cells: self.max_cells.clone() };
        (self.board.is_some() || regions).then_some(boards)
    }
}

/// How a file of games is written.
#[derive(clap::Args)]
pub(super) struct FileFlags {
    /// The heading of the games in a CSV or TSV file [default: game, or for a ruleset position]
    #[arg(long, value_name = "NAME")]
    game_column: Option<String>,
    /// The encoding of a file of games, such as utf-16le, if it is neither UTF-8 nor Windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    ruleset: RulesetFlag,
}

#[derive(clap::Args)]
pub(super) struct RulesetFlag {
    #[arg(long = "ruleset", global = true, value_name = "NAME|FILE")]
    #[arg(help = format!("Read each game as a position of your own game in a rules file, such as my.toml, or of one of these: {}", ruleset::names()))]
    pub name: Option<String>,
}

fn parse_partner(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, source) = text.split_once('=').ok_or("write a name and a source, as in h=day2")?;
    Ok((name.trim().into(), source.trim().into()))
}

impl Players {
    pub(super) fn play(&self) -> Play {
        match (self.players, self.misere) {
            (Some(players), _) => Play::Forms(players.into()),
            (None, Some(universe)) => Play::Misere(universe),
            (None, None) => Play::Normal,
        }
    }

    /// The flag that was given, if one was.
    pub(super) fn flag(&self) -> Option<String> {
        let players = self.players.map(|players| format!("--players {players}"));
        players.or(self.misere.map(|universe| format!("--misere {universe}")))
    }
}

impl RulesetFlag {
    pub(super) fn opening(&self, players: Players) -> Opening {
        Opening { play: players.play(), ruleset: self.name.clone(), ..Opening::new() }
    }
}

impl FileFlags {
    pub(super) fn opening(&self, players: Players) -> Opening {
        Opening {
            game_column: self.game_column.clone(),
            encoding: self.encoding.clone(),
            ..self.ruleset.opening(players)
        }
    }
}

impl Selection {
    /// The source, and a query for the selected rows.
    pub(super) fn open(&self, engine: &Engine) -> Result<(Box<dyn Source>, Query)> {
        self.condition.open(self.source.as_deref(), self.players, engine)
    }
}

impl Condition {
    /// `players` says how the games of a file are read. With no path, the source is the boards.
    pub(super) fn open(
        &self,
        path: Option<&Path>,
        players: Players,
        engine: &Engine,
    ) -> Result<(Box<dyn Source>, Query)> {
        let opening =
            Opening { partial: self.partial, ..self.family.apply(self.file.opening(players)) };
        let paths = self.partners.iter().map(|(_, path)| &**path);
        if paths.chain(path).filter(|path| path.as_os_str() == "-").count() > 1 {
            refuse!("stdin can be only one of the sources\nhelp: save the games in a file");
        }
        let partners = self.partners.iter().map(|(name, path)| (&**name, &**path)).collect_vec();
        let source = match (path, self.boards.boards()) {
            (Some(path), None) => engine.open(path, &opening)?,
            (None, Some(boards)) => engine.open_boards(&boards, &opening)?,
            _ => refuse!("give either a source, or --board or --max-cells"),
        };
        let source = engine.pair(source, &partners, &opening)?;
        let mut query = Query::new();
        query.filter = self.filter.clone();
        Ok((source, query))
    }
}

/// Checks that a flag was given just one plain expression, and gives its name.
pub(super) fn check_single(flag: &str, text: &str, source: &dyn Source) -> Result<String> {
    match &source.column_names(text)?[..] {
        [name] => Ok(name.clone()),
        names => refuse!("{flag} takes one expression, but was given {}", names.len()),
    }
}
