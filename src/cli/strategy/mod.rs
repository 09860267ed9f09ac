//! `gamecensus strategy`.

mod compose;
mod count;
mod display;
mod play;
mod show;

use gamecensus::multiplayer::Form;
use gamecensus::strategy::Category;
use gamecensus::{Engine, Interpreter, Player, Result};

use super::selection::{Players, RulesetFlag};

/// Count, show, compose and play winning strategies
///
/// Games are taken exactly as typed, with nothing simplified. A name such as ^ or 1/2 stands for
/// its canonical form, and each term of a sum is a component of its own. An arrow from G to H is
/// a winning strategy for Left in H - G when Right starts: a proof that G <= H.
///
/// Under --ruleset, `play` moves on the board, and elsewhere a position stands for its canonical form.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus strategy count '*+*' '*+*'
  gamecensus strategy show 0 '^+^+*'
  gamecensus strategy compose -1 '*' 1
  gamecensus strategy play '*2 + ^ + {1|-1}'")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    ruleset: RulesetFlag,
}

#[derive(clap::Subcommand)]
enum Command {
    Count(count::Args),
    Show(show::Args),
    Compose(compose::Args),
    Play(play::Args),
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let opening = self.ruleset.opening(Players::default());
        let store = engine.store_for(&opening);
        let interpreter = engine.interpreter(&store, &opening)?;
        let ruleset = opening.ruleset_name()?;
        let games = &mut Games { category: Category::new(&store), ruleset, interpreter };
        match self.command {
            Command::Count(args) => args.run(games),
            Command::Show(args) => args.run(games),
            Command::Compose(args) => args.run(games),
            Command::Play(args) => args.run(&mut games.interpreter),
        }
    }
}

/// The games on a command line, and the category of their strategies.
struct Games<'s> {
    category: Category<'s>,
    ruleset: Option<String>,
    interpreter: Interpreter<'s>,
}

impl Games<'_> {
    /// The summands as they are typed. A position stands for its canonical form.
    fn sum(&mut self, text: &str) -> Result<Vec<Form>> {
        let Self { category, ruleset, interpreter } = self;
        Ok(match ruleset {
            Some(_) => vec![category.forms().canonical_form(interpreter.read_game(text)?)?],
            None => category.parse(text.trim_start())?,
        })
    }
}

/// A player, as a flag names one.
#[derive(Clone, Copy, clap::ValueEnum)]
enum PlayerName {
    Left,
    Right,
}

impl From<PlayerName> for Player {
    fn from(name: PlayerName) -> Self {
        Self::BOTH[name as usize]
    }
}
