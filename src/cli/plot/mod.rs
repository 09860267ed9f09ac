//! `gamecensus plot`.

mod board;
mod hasse;
mod plane;
mod subjects;

use std::path::PathBuf;

use super::eval::Players;
use super::figure::{Look, is_tikz};
use super::output::{Convention, remark};
use super::ruleset::{GameReader, RulesetFlag, own_store};
use super::selection::{Selection, check_single};
use crate::games::multiplayer::Forms;
use crate::games::{Dyadic, Kernel, Notation};
use crate::report;
use crate::report::{Figure, Label, Positions};
use crate::runtime::{Engine, Error, Result, refuse};
use subjects::Subjects;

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
        ruleset: RulesetFlag,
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

impl Target {
    /// `scope` says what the rows behind the figure were, if it is drawn from rows.
    fn save(&self, figure: Figure, scope: Option<&str>) -> Result<()> {
        scope.inspect(|scope| remark!("{scope}"));
        self.look.save(&scope.into_iter().fold(figure, Figure::with_note), &self.out)
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let rules = match &self.kind {
            Kind::Thermograph { ruleset, .. } => ruleset.rules()?,
            Kind::Tree { ruleset, players, .. } => ruleset.context(players.context())?.ruleset,
            Kind::Hasse { subjects, .. } => subjects.rules()?,
            Kind::Board(_) | Kind::Histogram { .. } | Kind::Plane { .. } => None,
        };
        let store = own_store(engine, rules.is_some());
        let reader = &mut GameReader::new(rules, &store, engine);
        let kernel = &mut Kernel::new(&store);
        match self.kind {
            Kind::Thermograph { games, names, lowest_temperature, lettering, target, .. } => {
                if !names.is_empty() && names.len() != games.len() {
                    refuse!(
                        "--name is given for {} of {} games\nhelp: give it once for each game; an empty name leaves a game out of the legend",
                        names.len(),
                        games.len()
                    );
                }
                let mut graphs = Vec::new();
                for (index, text) in games.iter().enumerate() {
                    let game = reader.game(text)?;
                    let label = match names.get(index) {
                        Some(name) => lettering.label(name, &target)?,
                        None => Label::game(kernel, game)?,
                    };
                    graphs.push((label, kernel.thermograph(game)?));
                }
                let lowest = temperature(kernel, &lowest_temperature)?;
                target.save(report::thermograph_figure(&graphs, lowest, target.look.page())?, None)
            }
            Kind::Tree { game, merge, players, target, .. } => {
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
                    None => Positions::of_game(kernel, reader.game(&game)?)?,
                };
                tree(&positions, merge, &target)
            }
            Kind::Board(args) => args.draw(kernel, engine),
            Kind::Hasse { subjects, target } => hasse::draw(reader, &subjects, &target, engine),
            Kind::Histogram { selection, by, log, convention, lettering, target } => {
                let notation =
                    if is_tikz(&target.out)? { Notation::Latex } else { Notation::Unicode };
                let (source, query) = selection.open(engine, convention.settings(notation))?;
                check_single("--by", &by, &source.row_source().context())?;
                let label = |name: &str| lettering.label(name, &target);
                let (figure, scope) = engine.draw_histogram(
                    &*source,
                    query.group_by(by),
                    label,
                    log,
                    target.look.page(),
                )?;
                target.save(figure, Some(&scope))
            }
            Kind::Plane { subjects, target, .. } => plane::draw(&store, &subjects, &target, engine),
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
