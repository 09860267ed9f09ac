//! `gamecensus plot`.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::eval::Players;
use super::figure::{Look, has_extension, is_tikz};
use super::output::{Convention, remark, save_text};
use super::selection::{Condition, Selection, check_single};
use crate::api::Named;
use crate::census::widest_margin;
use crate::error::{Error, Result, refuse};
use crate::expr::Settings;
use crate::multiplayer::{Forms, Vector};
use crate::report::{self, Figure, FigureError, Hasse, Label, MOST_BARS, Mark, Positions};
use crate::words::grouped;
use crate::{Dyadic, Engine, Game, Kernel, Notation, Query, Source, Store, Value};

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
        /// A game's name in the legend. Give one for each game, in order [default: its value]
        #[arg(long = "name", value_name = "TEXT")]
        names: Vec<String>,
        /// The lowest temperature to draw, such as 0 or -1/2
        #[arg(long, value_name = "T", default_value = "-1")]
        lowest_temperature: String,
        #[command(flatten)]
        lettering: Lettering,
        #[command(flatten)]
        target: Target,
    },
    /// The tree of a game's canonical form, or with --players, of a form as it is
    #[command(after_help = "Example:\n  gamecensus plot tree '{1|^*}' --out tree.svg")]
    Tree {
        /// The game
        #[arg(value_name = "EXPR")]
        game: String,
        /// Draw each position once, however many lines of play reach it
        #[arg(long)]
        merge: bool,
        #[command(flatten)]
        players: Players,
        #[command(flatten)]
        target: Target,
    },
    /// The order among a source's games, or among the games given. It also writes .dot
    #[command(
        after_help = "Example:\n  gamecensus plot hasse data/day3 --where 'birthday <= 2' --out day2.svg"
    )]
    Hasse {
        #[command(flatten)]
        subjects: Subjects,
        #[command(flatten)]
        target: Target,
    },
    /// How many of a source's rows have each value of an expression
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
        lettering: Lettering,
        #[command(flatten)]
        target: Target,
    },
    /// The three-player number plane: one game with its options, or a source's values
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
    /// A database, a job or a file of games, or else the games themselves
    #[arg(value_name = "SOURCE|EXPR", required_unless_present = "db", conflicts_with = "db")]
    subjects: Vec<String>,
    /// A database, a job or a file of games, where its name could be read as a game
    #[arg(long, value_name = "SOURCE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    condition: Condition,
}

#[derive(clap::Args)]
struct Target {
    /// The file to write: .svg, or .tex for TikZ
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args)]
struct Lettering {
    /// In TikZ, take each name that has $ or \ in it as LaTeX
    #[arg(long)]
    raw_latex: bool,
}

impl Lettering {
    fn label(&self, name: &str, target: &Target) -> Result<Label> {
        if !(self.raw_latex && report::looks_like_latex(name)) {
            return Ok(Label::text(name));
        }
        if !is_tikz(&target.out)? {
            remark!("warning: SVG cannot set LaTeX, so {name} is shown as it is typed");
            return Ok(Label::text(name));
        }
        Ok(Label::raw_latex(name))
    }
}

impl From<FigureError> for Error {
    fn from(error: FigureError) -> Self {
        Self::Input(error.to_string())
    }
}

impl Target {
    /// `scope` says what the rows behind the figure were, if it is drawn from rows.
    fn save(&self, figure: Figure, scope: Option<&str>) -> Result<()> {
        scope.inspect(|scope| remark!("{scope}"));
        self.look.save(&scope.into_iter().fold(figure, Figure::with_note), &self.out)
    }
}

impl Subjects {
    /// The source and a query for its selected rows, or `None` if the subjects are games.
    fn selection(
        &self,
        players: Option<u8>,
        engine: &Engine,
    ) -> Result<Option<(Box<dyn Source>, Query)>> {
        let path = match &self.subjects[..] {
            [only] if Named::by(only.as_ref()).is_some() || self.condition.filter.is_some() => {
                Some(Path::new(only))
            }
            _ => self.db.as_deref(),
        };
        if path.is_none() && self.condition.filter.is_some() {
            refuse!("--where needs one database, job or file of games");
        }
        let settings = Settings { keeps_values: true, ..Settings::default() };
        path.map(|path| {
            self.condition.open(path, Players { players, misere: None }, engine, settings)
        })
        .transpose()
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let store = Store::new();
        let kernel = &mut Kernel::new(&store);
        match self.kind {
            Kind::Thermograph { games, names, lowest_temperature, lettering, target } => {
                if !names.is_empty() && names.len() != games.len() {
                    refuse!(
                        "--name is given for {} of {} games\nhelp: give it once for each game; an empty name leaves a game out of the legend",
                        names.len(),
                        games.len()
                    );
                }
                let mut graphs = Vec::new();
                for (index, text) in games.iter().enumerate() {
                    let game = kernel.parse(text.trim_start())?;
                    let label = match names.get(index) {
                        Some(name) => lettering.label(name, &target)?,
                        None => Label::game(kernel, game)?,
                    };
                    graphs.push((label, kernel.thermograph(game)?));
                }
                let lowest = temperature(kernel, &lowest_temperature)?;
                target.save(report::thermograph_figure(&graphs, lowest, target.look.page())?, None)
            }
            Kind::Tree { game, merge, players, target } => {
                if players.misere.is_some() {
                    refuse!(
                        "a tree is labelled with normal-play values\nhelp: for the bare tree, give the `form` that `eval --misere` prints to --players 2"
                    );
                }
                let positions = match players.players {
                    Some(players) => {
                        let mut forms = Forms::new(&store, players.into())
                            .map_err(|error| Error::Input(error.to_string()))?;
                        let form = forms.parse(game.trim_start())?;
                        Positions::of_form(&forms, form)?
                    }
                    None => {
                        let game = kernel.parse(game.trim_start())?;
                        Positions::of_game(kernel, game)?
                    }
                };
                tree(&positions, merge, &target)
            }
            Kind::Hasse { subjects, target } => hasse(kernel, &subjects, &target, engine),
            Kind::Histogram { selection, by, log, convention, lettering, target } => {
                let notation =
                    if is_tikz(&target.out)? { Notation::Latex } else { Notation::Unicode };
                let (source, query) = selection.open(engine, convention.settings(notation))?;
                check_single("--by", &by, &source.context())?;
                let refusal = format!(
                    "the figure is too large to draw: it has more than {MOST_BARS} bars\nhelp: narrow it with --where, or group by something coarser"
                );
                let query = Query { most_groups: Some((MOST_BARS, refusal)), ..query.group_by(by) };
                let answer = engine.query(&*source, &query)?;
                let bars = answer
                    .groups()
                    .iter()
                    .map(|group| (group.keys[0].clone(), group.count.clone()))
                    .collect_vec();
                check_some(&bars)?;
                let caveat: String = match source.known_rows().filter(|_| source.is_sample()) {
                    _ if source.is_partial() => " (partial database)".into(),
                    Some(draws) => {
                        let (draws, margin) = (grouped(draws), widest_margin(draws));
                        format!(" (sample of {draws}; each share ±{margin:.3} at 95%)")
                    }
                    None => String::new(),
                };
                target.save(
                    report::histogram_figure(
                        lettering.label(answer.columns()[0], &target)?.followed_by(&caveat),
                        &bars,
                        log,
                        target.look.page(),
                    )?,
                    Some(answer.scope()),
                )
            }
            Kind::Plane { subjects, target, .. } => {
                let (points, scope) = match subjects.selection(Some(3), engine)? {
                    Some((source, query)) => value_points(&*source, query, engine)
                        .map(|(points, scope)| (points, Some(scope)))?,
                    None => (game_points(&store, &subjects.subjects)?, None),
                };
                check_some(&points)?;
                target.save(report::plane_figure(&points, target.look.page())?, scope.as_deref())
            }
        }
    }
}

fn temperature(kernel: &mut Kernel<'_>, text: &str) -> Result<Dyadic> {
    let game = kernel.parse(text)?;
    match kernel.store.as_number(game) {
        Some(number) if number >= Dyadic::MINUS_ONE => Ok(number),
        _ => refuse!("--lowest-temperature must be a number that is at least -1, and not {text}"),
    }
}

fn tree(positions: &Positions, merge: bool, target: &Target) -> Result<()> {
    const ADVICE: &str = "help: --merge draws each position only once";
    let page = target.look.page();
    if merge {
        return target.save(positions.merged(page)?, None);
    }
    let figure = match positions.tree(page) {
        Err(error) if positions.is_worth_merging() => refuse!("{error}\n{ADVICE}"),
        other => other?,
    };
    let is_illegible = figure.illegible().is_some();
    target.save(figure, None)?;
    if is_illegible && positions.is_worth_merging() {
        remark!("{ADVICE}");
    }
    Ok(())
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
    // Each game of a database, with its id.
    let mut rows = Vec::new();
    let (games, scope): (Vec<Game>, _) = match subjects.selection(None, engine)? {
        Some((source, query)) => {
            // A list has no ids, and an incomplete database has none yet.
            let columns =
                if source.context().has_id { "canonical(game),id" } else { "canonical(game)" };
            let answer = engine.query(&*source, &query.select(columns).limit(MOST_GAMES + 1))?;
            let found = answer.rows(kernel.store)?;
            let with_id =
                |row: &Vec<Value>| Some((row[0].game()?, row.get(1)?.number()?.to_i64()? as u64));
            rows.extend(found.iter().filter_map(with_id));
            let games = found.iter().filter_map(|row| row[0].game()).collect_vec();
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
        return target.save(diagram.figure(target.look.page())?, scope.as_deref());
    }
    scope.inspect(|scope| remark!("{scope}"));
    save_text(&target.out, &diagram.dot(&rows))?;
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
    source: &dyn Source,
    query: Query,
    engine: &Engine,
) -> Result<(Vec<(Vector, Mark)>, String)> {
    let players = source.context().players();
    if players != 3 {
        refuse!("the plane is that of three players, and these games have {players}");
    }
    let answer = engine.query(source, &query.group_by("value"))?;
    let point = |row: Vec<Value>| match row.into_iter().next() {
        Some(Value::Vector(value)) => Some((value, Mark::Value)),
        _ => None,
    };
    Ok((answer.rows(&Store::new())?.into_iter().filter_map(point).collect(), answer.scope().into()))
}
