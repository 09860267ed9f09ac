//! `gamecensus strategy`.

mod compose;
mod count;
mod display;
mod play;
mod show;

use crate::error::{Error, Result};
use crate::strategy::{self, Category};
use crate::{Player, Store};

/// Count, show, compose and play winning strategies
///
/// Games are taken exactly as typed, with nothing simplified. A name such as ^ or 1/2 stands for
/// its canonical form, and each term of a sum is a component of its own. An arrow from G to H is
/// a winning strategy for Left in H - G when Right starts: a proof that G <= H.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus strategy count '*+*' '*+*'
  gamecensus strategy show 0 '^+^+*'
  gamecensus strategy compose -1 '*' 1
  gamecensus strategy play '*2 + ^ + {1|-1}'")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Count(count::Args),
    Show(show::Args),
    Compose(compose::Args),
    Play(play::Args),
}

impl Args {
    pub(super) fn run(self) -> Result<()> {
        let store = Store::new();
        let category = &mut Category::new(&store);
        match self.command {
            Command::Count(args) => args.run(category),
            Command::Show(args) => args.run(category),
            Command::Compose(args) => args.run(category),
            Command::Play(args) => args.run(category),
        }
    }
}

impl From<strategy::Error> for Error {
    fn from(error: strategy::Error) -> Self {
        Self::Input(error.to_string())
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
