//! What `show` adds for a position: its board, and each player's best moves.

use itertools::Itertools;

use super::name_of;
use crate::cli::ruleset::drawing;
use crate::games::{Game, Player};
use crate::language::{Cell, Machine};
use crate::report::strategy::title;
use crate::rules::{AnyRules, Position};
use crate::runtime::Result;

/// On the screen, each player has at most this many moves, and a value this many characters.
const MOST_MOVES: usize = 12;
const MOST_CHARACTERS: usize = 80;

pub(super) struct Analysis {
    rules: AnyRules,
    position: Position,
    pub value: Game,
    /// Left's, and then Right's.
    best_moves: Vec<Vec<(Position, Game)>>,
}

impl Analysis {
    pub(super) fn new(rules: AnyRules, text: &str, machine: &mut Machine<'_>) -> Result<Self> {
        let (position, value) = machine.read_position(&rules, text)?;
        let Machine { calculator, kernel, .. } = machine;
        let best = |player| calculator.best_moves(kernel, (&rules, &position), player);
        let best_moves = Player::BOTH.into_iter().map(best).try_collect()?;
        Ok(Self { rules, position, value, best_moves })
    }

    /// A list of moves is its positions with spaces between them, since no position has one.
    pub(super) fn fields(&self) -> [(&'static str, Cell); 5] {
        let moves = |player: Player| match &self.best_moves[player as usize][..] {
            [] => Cell::None,
            moves => Cell::text(moves.iter().map(|option| &option.0).format(" ")),
        };
        [
            ("ruleset", Cell::text(&self.rules)),
            ("position", Cell::text(&self.position)),
            ("cells", self.position.cells().into()),
            ("left_best_moves", moves(Player::Left)),
            ("right_best_moves", moves(Player::Right)),
        ]
    }

    pub(super) fn screen(&self, machine: &mut Machine<'_>) -> String {
        let mut text = drawing(&self.position).map(|board| board + "\n\n").unwrap_or_default();
        for (player, moves) in Player::BOTH.into_iter().zip(&self.best_moves) {
            let none = if moves.is_empty() { ": none" } else { "" };
            text += &format!("{}'s best moves{none}\n", title(player));
            let shown = moves.iter().take(MOST_MOVES);
            let width = shown.clone().map(|option| option.0.to_string().len()).max().unwrap_or(0);
            for (option, value) in shown {
                let option = option.to_string();
                let wins = machine.kernel.store.outcome(*value).wins_second(player);
                let mut name = name_of(*value, machine).to_string();
                if let Some((end, _)) = name.char_indices().nth(MOST_CHARACTERS) {
                    name.replace_range(end.., " ...");
                }
                text += &format!(
                    "  {option:<width$}  {:<5}  {name}\n",
                    if wins { "wins" } else { "loses" }
                );
            }
            if let more @ 1.. = moves.len().saturating_sub(MOST_MOVES) {
                text += &format!("  and {more} more (--format json lists them all)\n");
            }
        }
        text + "\n"
    }
}
