//! `gamecensus strategy`.

mod board;
mod compose;
mod count;
mod display;
mod play;
mod show;

use super::ruleset::{GameReader, RulesetFlag, own_store};
use crate::games::Player;
use crate::games::strategy::Category;
use crate::runtime::{Engine, Result};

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
        let rules = self.ruleset.rules()?;
        let store = own_store(engine, rules.is_some());
        let reader = &mut GameReader::new(rules, &store, engine);
        let category = &mut Category::new(&store);
        match self.command {
            Command::Count(args) => args.run(category, reader),
            Command::Show(args) => args.run(category, reader),
            Command::Compose(args) => args.run(category, reader),
            Command::Play(args) => match &reader.rules {
                Some(rules) => board::play(&args, rules, &mut reader.machine),
                None => args.run(category),
            },
        }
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
