//! `gamecensus plot`.

mod board;
mod rows;
mod subjects;

use std::path::PathBuf;

use gamecensus::multiplayer::Forms;
use gamecensus::{
    Dyadic, Engine, Figure, Game, Hasse, Interpreter, Kernel, Notation, Opening, Play, Plot,
    Result, Store, loopy, save,
};
use itertools::Itertools;

use super::advice::refuse;
use super::figure::{Look, is_tikz};
use super::output::{Convention, has_extension, remark};
use super::selection::{Players, RulesetFlag, Selection, check_single};
use subjects::Subjects;

/// Draw a figure, as SVG or TikZ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus plot thermograph '{2||0|-1}' '+-1' --out thermograph.svg
  gamecensus plot tree '{1|^*}' --out tree.tex --standalone
  gamecensus plot hasse data/day3 --where 'birthday <= 2' --out day2.dot
  gamecensus plot histogram data/day3 --by temperature --out temperatures.svg
  gamecensus plot sequence --ruleset kayles n --for n=0..100 --x n --y nim_value --out kayles.svg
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
        ruleset: RulesetFlag,
        #[command(flatten)]
        lettering: Lettering,
        #[command(flatten)]
        target: Target,
    },
    /// The tree of a game's canonical form, of a form as it is, or of a position's boards. A loopy game is drawn as its graph
    #[command(after_help = "Examples:
  gamecensus plot tree '{1|^*}' --out tree.svg
  gamecensus plot tree '{upon|hot}' --out graph.svg
  gamecensus plot tree --ruleset clobber xoxo --boards --merge --out clobber.svg
  gamecensus plot tree --ruleset domineering '...|...' --boards --depth 1 --out options.tex")]
    Tree {
        /// The game
        #[arg(value_name = "EXPR")]
        game: String,
        /// Draw each position once, however many lines of play reach it
        #[arg(long)]
        merge: bool,
        /// Draw every move of the --ruleset, and each position as its board with its value
        #[arg(long)]
        boards: bool,
        /// Stop each line of play after this many moves
        #[arg(long, value_name = "N", requires = "boards")]
        depth: Option<usize>,
        #[command(flatten)]
        ruleset: RulesetFlag,
        #[command(flatten)]
        players: Players,
        #[command(flatten)]
        target: Target,
    },
    /// Positions of a ruleset as boards, each with its value
    #[command(after_help = "Examples:
  gamecensus plot board --ruleset amazons 'x..|.#.|..o' --out board.svg
  gamecensus plot board domineering-4x5 --order 'temperature desc' --limit 6 --out hottest.svg")]
    Board(board::Args),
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
    /// A point for each row, such as a nim value against a parameter
    #[command(after_help = "Examples:
  gamecensus plot sequence --ruleset kayles n --for n=0..100 --x n --y nim_value --out kayles.svg
  gamecensus plot sequence day3 --x mean --y temperature --out points.tex")]
    Sequence(rows::Sequence),
    /// A grid by two expressions, with each cell coloured by a third
    #[command(after_help = "Example:
  gamecensus plot grid '{a|b}' --for a=0..9 --for b=0..9 --x a --y b --colour outcome --out a.svg")]
    Grid(rows::Grid),
    /// The three-player number plane: one game with its options, or a source's values
    #[command(after_help = "Example:\n  gamecensus plot plane 'lead(3, 1/2)' --out plane.svg")]
    Plane {
        #[command(flatten)]
        subjects: Subjects,
        #[command(flatten)]
        target: Target,
    },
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

impl Target {
    /// How to draw a figure with these names in it. Only TikZ can take them as LaTeX.
    fn plot(&self, lettering: &Lettering, names: &[String]) -> Result<Plot> {
        let plot = Plot { raw_latex: lettering.raw_latex, ..self.look.plot() };
        if is_tikz(&self.out)? {
            return Ok(plot);
        }
        for name in names.iter().filter(|name| plot.is_latex(name)) {
            remark!("warning: SVG cannot set LaTeX, so {name} is shown as it is typed");
        }
        Ok(self.look.plot())
    }

    fn save(&self, figure: &Figure) -> Result<()> {
        report_scope(figure.note());
        self.look.save(figure, &self.out)
    }
}

/// Says what the rows behind a figure were, if it is drawn from rows.
fn report_scope(scope: &str) {
    if !scope.is_empty() {
        remark!("{scope}");
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        match self.kind {
            Kind::Thermograph { games, names, lowest_temperature, ruleset, lettering, target } => {
                if !names.is_empty() && names.len() != games.len() {
                    refuse!(
                        "--name is given for {} of {} games\nhelp: give it once for each game; an empty name leaves a game out of the legend",
                        names.len(),
                        games.len()
                    );
                }
                let opening = ruleset.opening(Players::default());
                let store = engine.store_for(&opening);
                let kernel = &mut Kernel::new(&store);
                let games = read_games(&games, &opening, &store, engine)?;
                let name = |index| names.get(index).map(String::as_str);
                let named = games.into_iter().zip((0..).map(name)).collect_vec();
                let lowest_temperature = Some(temperature(&store, &lowest_temperature)?);
                let plot = Plot { lowest_temperature, ..target.plot(&lettering, &names)? };
                target.save(&plot.thermographs(kernel, &named)?)
            }
            Kind::Tree { game, merge, boards, depth, ruleset, players, target } => {
                let plot = Plot { merged: merge, depth, ..target.look.plot() };
                let opening = ruleset.opening(players);
                target.save(&match boards {
                    true => plot.tree_of_boards(engine, &opening, &game)?,
                    false => tree(&game, &opening, plot, engine)?,
                })
            }
            Kind::Board(args) => args.draw(engine),
            Kind::Hasse { subjects, target } => hasse(&subjects, &target, engine),
            Kind::Histogram { selection, by, log, convention, lettering, target } => {
                let notation =
                    if is_tikz(&target.out)? { Notation::Latex } else { Notation::Unicode };
                let (source, query) = selection.open(engine)?;
                let name = check_single("--by", &by, &*source)?;
                let query = query.group_by(by).styled(&convention.style(notation));
                let plot = Plot { log_scale: log, ..target.plot(&lettering, &[name])? };
                target.save(&plot.histogram(engine, &*source, &query, notation)?)
            }
            Kind::Sequence(args) => args.draw(engine),
            Kind::Grid(args) => args.draw(engine),
            Kind::Plane { subjects, target } => {
                target.save(&plane(&subjects, target.look.plot(), engine)?)
            }
        }
    }
}

fn read_games(
    texts: &[String],
    opening: &Opening,
    store: &Store,
    engine: &Engine,
) -> Result<Vec<Game>> {
    let mut interpreter = engine.interpreter(store, opening)?;
    texts.iter().map(|text| interpreter.read_game(text)).collect()
}

fn read_loopy(interpreter: &mut Interpreter<'_>, text: &str) -> Result<loopy::Game> {
    match interpreter.read(text)?.loopy() {
        Some(game) => Ok(game),
        None => refuse!("`{}` is no two-player value", text.trim()),
    }
}

fn temperature(store: &Store, text: &str) -> Result<Dyadic> {
    match store.as_number(Kernel::new(store).parse(text)?) {
        Some(number) if number >= Dyadic::new(-1, 0)? => Ok(number),
        _ => refuse!("--lowest-temperature must be a number that is at least -1, and not {text}"),
    }
}

fn tree(text: &str, opening: &Opening, plot: Plot, engine: &Engine) -> Result<Figure> {
    let store = engine.store_for(opening);
    let mut interpreter = engine.interpreter(&store, opening)?;
    match opening.play {
        Play::Misere(_) => refuse!(
            "a tree is labelled with normal-play values\nhelp: for the bare tree, give the `form` that `eval --misere` prints to --players 2"
        ),
        Play::Forms(players) => {
            let mut forms = Forms::new(&store, players)?;
            let form = forms.parse(text.trim_start())?;
            plot.tree_of_form(&forms, form)
        }
        _ => plot.graph(&mut loopy::Kernel::new(&store), read_loopy(&mut interpreter, text)?),
    }
}

fn hasse(subjects: &Subjects, target: &Target, engine: &Engine) -> Result<()> {
    let opening = subjects.opening(Players::default());
    let store = engine.store_for(&opening);
    let kernel = &mut Kernel::new(&store);
    let hasse = match subjects.selection(Players::default(), engine)? {
        Some((source, query)) => Hasse::of_rows(engine, &*source, &query, kernel)?,
        None => {
            let interpreter = &mut engine.interpreter(&store, &opening)?;
            let games = subjects.subjects.iter().map(|text| read_loopy(interpreter, text));
            Hasse::new(kernel, &games.collect::<Result<Vec<_>>>()?)?
        }
    };
    if !has_extension(&target.out, "dot") {
        return target.save(&target.look.plot().hasse(&hasse)?);
    }
    report_scope(hasse.scope());
    save(&target.out, &hasse.dot())?;
    remark!("Wrote {}", target.out.display());
    Ok(())
}

fn plane(subjects: &Subjects, plot: Plot, engine: &Engine) -> Result<Figure> {
    let opening = subjects.opening(Players::default());
    if opening.ruleset_name()?.is_some() {
        refuse!("the plane is that of three players, and a ruleset has two");
    }
    let three = Players { players: Some(3), misere: None };
    if let Some((source, query)) = subjects.selection(three, engine)? {
        return plot.plane(engine, &*source, &query);
    }
    let [text] = &subjects.subjects[..] else {
        refuse!("the plane shows one game, or one database")
    };
    let store = engine.store_for(&opening);
    let mut forms = Forms::new(&store, 3)?;
    let form = forms.parse(text.trim_start())?;
    let figure = plot.plane_of_form(&mut forms, form)?;
    if let Some(reason) = forms.why_no_number(form)? {
        remark!("This is only a quasi number game, and is drawn at its quasi value: {reason}");
    }
    Ok(figure)
}
