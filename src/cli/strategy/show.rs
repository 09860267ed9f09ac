//! `gamecensus strategy show`.

use gamecensus::humanize::grouped;
use gamecensus::{Player, Result};

use super::display::Display;
use super::{Games, PlayerName};
use crate::cli::advice::refuse;

/// Show a winning strategy in H - G, or Right's refutation of G <= H
///
/// With one game, show a winning strategy in G for whichever player has one.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus strategy show -1 1/2
  gamecensus strategy show '*' '^'
  gamecensus strategy show '^ + *' --first left
  gamecensus strategy show '*+*' '*+*' --nth 81 --format json
  gamecensus strategy show 0 '^+^+*' --out strategy.svg")]
pub(super) struct Args {
    /// A game or a sum of games, taken as typed
    #[arg(value_name = "G")]
    game: String,
    /// The target of the arrow
    #[arg(value_name = "H")]
    target: Option<String>,
    /// Who starts, when there is one game [default: right]
    #[arg(long, value_enum, value_name = "PLAYER", ignore_case = true, conflicts_with = "target")]
    first: Option<PlayerName>,
    /// Show this one of Left's winning strategies, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nth: Option<u64>,
    #[command(flatten)]
    display: Display,
}

impl Args {
    pub(super) fn run(self, games: &mut Games<'_>) -> Result<()> {
        self.display.validate()?;
        let game = games.sum(&self.game)?;
        let (source, target) = match &self.target {
            Some(target) => (game, games.sum(target)?),
            None => (Vec::new(), game),
        };
        let category = &mut games.category;
        let sum = category.subtract(&target, &source)?;
        let starter = self.first.map_or(Player::Right, Player::from);
        let strategy = match self.nth {
            None => category.solve(&sum, starter)?,
            Some(nth) => match category.nth(&sum, starter, nth - 1)? {
                Some(strategy) => strategy,
                None => refuse!(
                    "there is no strategy {}: Left has {}",
                    grouped(nth),
                    grouped(category.count(&sum, starter)?)
                ),
            },
        };
        self.display.show(category, &source, &strategy)
    }
}
