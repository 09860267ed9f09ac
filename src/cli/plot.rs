//! `gamecensus plot`.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::eval::Players;
use super::output::{Convention, remark, save_text};
use super::selection::{Condition, Selection, check_single};
use crate::census::widest_margin;
use crate::error::{Error, Result, refuse};
use crate::expr::Settings;
use crate::multiplayer::{Forms, Vector};
use crate::report::{self, Figure, FigureError, Hasse, Label, Mark};
use crate::words::grouped;
use crate::{Database, Engine, Game, Kernel, Notation, Query, Store, Value};

/// No diagram can hold more, so no more are read.
const MOST_GAMES: u64 = 2_000;

/// Draw a figure, as SVG or TikZ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus plot thermograph '{2||0|-1}' '+-1' --out thermograph.svg
  gamecensus plot tree '{1|^*}' --out tree.tex --standalone
  gamecensus plot hasse data/day3 --where 'birthday <= 2' --out day2.dot
  gamecensus plot histogram data/day3 --by temperature --out temperatures.svg
  gamecensus plot plane 'lead(3, 1/2)' --out plane.svg")]
pub(super) struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// The thermographs of one or more games, overlaid
    #[command(
        after_help = "Example:\n  gamecensus plot thermograph '{2||0|-1}' '+-1' --out thermograph.svg"
    )]
    Thermograph {
        /// The games
        #[arg(value_name = "EXPR", required = true)]
        games: Vec<String>,
        #[command(flatten)]
        target: Target,
    },
    /// The tree of a game's canonical form, or with --players, of a form as it is
    #[command(after_help = "Example:\n  gamecensus plot tree '{1|^*}' --out tree.svg")]
    Tree {
        /// The game
        #[arg(value_name = "EXPR")]
        game: String,
        #[command(flatten)]
        players: Players,
        #[command(flatten)]
        target: Target,
    },
    /// The order among a database's games, or among the games given. It also writes .dot
    #[command(
        after_help = "Example:\n  gamecensus plot hasse data/day3 --where 'birthday <= 2' --out day2.svg"
    )]
    Hasse {
        #[command(flatten)]
        subjects: Subjects,
        #[command(flatten)]
        target: Target,
    },
    /// How many of a database's rows have each value of an expression
    #[command(
        after_help = "Example:\n  gamecensus plot histogram data/day3 --by mean --log --out means.svg"
    )]
    Histogram {
        #[command(flatten)]
        selection: Selection,
        /// One bar for each value of this
        #[arg(long, value_name = "EXPR", default_value = "temperature")]
        by: String,
        /// Put the counts on a logarithmic scale
        #[arg(long)]
        log: bool,
        #[command(flatten)]
        convention: Convention,
        #[command(flatten)]
        target: Target,
    },
    /// The three-player number plane: one game with its options, or a database's values
    #[command(after_help = "Example:\n  gamecensus plot plane 'lead(3, 1/2)' --out plane.svg")]
    Plane {
        #[command(flatten)]
        subjects: Subjects,
        /// The plane is always that of three players
        #[arg(long, value_name = "N", value_parser = ["3"], hide = true)]
        players: Option<String>,
        #[command(flatten)]
        target: Target,
    },
}

/// A database, or games.
#[derive(clap::Args)]
struct Subjects {
    /// A database's folder, or games
    #[arg(value_name = "DB|EXPR", required_unless_present = "db", conflicts_with = "db")]
    subjects: Vec<String>,
    /// A database's folder, where its name could be read as a game
    #[arg(long, value_name = "DB")]
    db: Option<PathBuf>,
    #[command(flatten)]
    condition: Condition,
}

#[derive(clap::Args)]
struct Target {
    /// The file to write: .svg, or .tex for TikZ
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Make TikZ a whole document
    #[arg(long)]
    standalone: bool,
}

impl From<FigureError> for Error {
    fn from(error: FigureError) -> Self {
        Self::Input(error.to_string())
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether a figure's file is TikZ rather than SVG.
pub(super) fn is_tikz(path: &Path) -> Result<bool> {
    let tikz = has_extension(path, "tex") || has_extension(path, "tikz");
    if !tikz && !has_extension(path, "svg") {
        refuse!(
            "this figure cannot be written to {}\nhelp: end it in .svg, or in .tex for TikZ; a Hasse diagram may also end in .dot",
            path.display()
        );
    }
    Ok(tikz)
}

pub(super) fn save_figure(figure: &Figure, path: &Path, standalone: bool) -> Result<()> {
    save_text(path, &if is_tikz(path)? { figure.tikz(standalone) } else { figure.svg() })?;
    remark!("Wrote {}", path.display());
    Ok(())
}

impl Target {
    /// `scope` says what the rows behind the figure were, if it is drawn from rows.
    fn save(&self, figure: Figure, scope: Option<&str>) -> Result<()> {
        scope.inspect(|scope| remark!("{scope}"));
        save_figure(&scope.into_iter().fold(figure, Figure::with_note), &self.out, self.standalone)
    }
}

impl Subjects {
    /// The database and a query for its selected rows, or `None` if the subjects are games.
    fn selection(&self) -> Result<Option<(Database, Query)>> {
        let folder = match &self.subjects[..] {
            [only] if Path::new(only).is_dir() || self.condition.filter.is_some() => {
                Some(Path::new(only))
            }
            _ => self.db.as_deref(),
        };
        if folder.is_none() && self.condition.filter.is_some() {
            refuse!("--where needs one database");
        }
        let settings = Settings { keeps_values: true, ..Settings::default() };
        folder.map(|folder| self.condition.open(folder, settings)).transpose()
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let store = Store::new();
        let kernel = &mut Kernel::new(&store);
        match self.kind {
            Kind::Thermograph { games, target } => {
                let graph = |text: &String| -> Result<_> {
                    let game = kernel.parse(text.trim_start())?;
                    Ok((Label::game(kernel, game)?, kernel.thermograph(game)?))
                };
                target.save(
                    report::thermograph_figure(
                        &games.iter().map(graph).collect::<Result<Vec<_>>>()?,
                    )?,
                    None,
                )
            }
            Kind::Tree { game, players, target } => {
                let tree = match players.players {
                    Some(players) => {
                        let mut forms = Forms::new(&store, players.into())
                            .map_err(|error| Error::Input(error.to_string()))?;
                        let form = forms.parse(game.trim_start())?;
                        report::form_tree(&forms, form)?
                    }
                    None => kernel
                        .parse(game.trim_start())
                        .map(|game| report::game_tree(kernel, game))??,
                };
                target.save(report::tree_figure(&tree)?, None)
            }
            Kind::Hasse { subjects, target } => hasse(kernel, &subjects, &target, engine),
            Kind::Histogram { selection, by, log, convention, target } => {
                let notation =
                    if is_tikz(&target.out)? { Notation::Latex } else { Notation::Unicode };
                let (database, query) = selection.open(convention.settings(notation))?;
                check_single("--by", &by, &database.context())?;
                let answer = engine.query(&database, &query.group_by(by))?;
                let bars = answer
                    .groups()
                    .iter()
                    .map(|group| (group.keys[0].clone(), group.count.clone()))
                    .collect_vec();
                check_some(&bars)?;
                let caveat: String = match database.complete {
                    false => " (partial database)".into(),
                    true if database.is_sample() => {
                        let (draws, margin) =
                            (grouped(database.rows()), widest_margin(database.rows()));
                        format!(" (sample of {draws}; each share ±{margin:.3} at 95%)")
                    }
                    true => String::new(),
                };
                target.save(
                    report::histogram_figure(&[answer.columns()[0], &caveat].concat(), &bars, log)?,
                    Some(answer.scope()),
                )
            }
            Kind::Plane { subjects, target, .. } => {
                let (points, scope) = match subjects.selection()? {
                    Some((database, query)) => value_points(&database, query, engine)
                        .map(|(points, scope)| (points, Some(scope)))?,
                    None => (game_points(&store, &subjects.subjects)?, None),
                };
                check_some(&points)?;
                target.save(report::plane_figure(&points)?, scope.as_deref())
            }
        }
    }
}

fn check_some<T>(things: &[T]) -> Result<()> {
    if things.is_empty() {
        refuse!("there is nothing to draw: the selection is empty");
    }
    Ok(())
}

fn hasse(
    kernel: &mut Kernel<'_>,
    subjects: &Subjects,
    target: &Target,
    engine: &Engine,
) -> Result<()> {
    let (games, scope): (Vec<Game>, _) = match subjects.selection()? {
        Some((database, query)) => {
            let answer =
                engine.query(&database, &query.select("canonical(game)").limit(MOST_GAMES + 1))?;
            let games =
                answer.rows(kernel.store)?.iter().filter_map(|row| row[0].game()).collect_vec();
            if games.len() as u64 > MOST_GAMES {
                refuse!(
                    "this selection is too large for a Hasse diagram: the limit is {} games\nhelp: narrow it with --where",
                    grouped(MOST_GAMES)
                );
            }
            (games, Some(answer.scope().to_owned()))
        }
        None => (
            subjects.subjects.iter().map(|text| kernel.parse(text.trim_start())).try_collect()?,
            None,
        ),
    };
    check_some(&games)?;
    let diagram = Hasse::new(kernel, &games.into_iter().unique().collect_vec())?;
    if !has_extension(&target.out, "dot") {
        return target.save(diagram.figure()?, scope.as_deref());
    }
    scope.inspect(|scope| remark!("{scope}"));
    save_text(&target.out, &diagram.dot())?;
    remark!("Wrote {}", target.out.display());
    Ok(())
}

fn game_points(store: &Store, texts: &[String]) -> Result<Vec<(Vector, Mark)>> {
    let [text] = texts else { refuse!("the plane shows one game, or one database") };
    let mut forms = Forms::new(store, 3).map_err(|error| Error::Input(error.to_string()))?;
    let form = forms.parse(text.trim_start())?;
    if let Some(failure) = forms.failure(form)? {
        match forms.verdict(form)?.quasi_value() {
            Some(_) => remark!(
                "This is only a quasi number game, and is drawn at its quasi value: {failure}"
            ),
            None => {
                refuse!("this game has no place in the plane, as it is no number game: {failure}")
            }
        }
    }
    let options = (0..3).flat_map(|player| {
        forms.options(form, player).map(move |option| (option, Mark::Option(player)))
    });
    let mut points = Vec::new();
    for (form, mark) in [(form, Mark::Game)].into_iter().chain(options).collect_vec() {
        points.extend(forms.verdict(form)?.quasi_value().map(|value| (value.clone(), mark)));
    }
    Ok(points)
}

/// A point for each value among the selected rows, and what those rows were.
fn value_points(
    database: &Database,
    query: Query,
    engine: &Engine,
) -> Result<(Vec<(Vector, Mark)>, String)> {
    if database.job().players() != 3 {
        refuse!("the plane is that of three players, and this database holds {}", database.job());
    }
    let answer = engine.query(database, &query.group_by("value"))?;
    let point = |row: Vec<Value>| match row.into_iter().next() {
        Some(Value::Vector(value)) => Some((value, Mark::Value)),
        _ => None,
    };
    Ok((answer.rows(&Store::new())?.into_iter().filter_map(point).collect(), answer.scope().into()))
}
