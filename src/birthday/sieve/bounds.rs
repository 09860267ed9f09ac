//! Which games of a family are wanted: for how many players, by which day, with how many options.

use crate::games::facts::Side;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub players: usize,
    pub day: u32,
    /// One limit for each player.
    pub max_options: Option<Vec<usize>>,
    /// Whether the limits bind every follower, and not only the game itself.
    pub hereditary: bool,
}

impl Bounds {
    /// The most options that a player may have.
    pub(crate) fn limit(&self, player: usize) -> usize {
        self.max_options.as_ref().map_or(usize::MAX, |limits| limits[player])
    }

    /// The most options that any player may have.
    pub(crate) fn widest_limit(&self) -> usize {
        (0..self.players).map(|player| self.limit(player)).max().unwrap_or(0)
    }

    /// The most options that every player may have, which is what binds an impartial game.
    pub(crate) fn narrowest_limit(&self) -> usize {
        (0..self.players).map(|player| self.limit(player)).min().unwrap_or(0)
    }

    /// Whether every follower is limited to one option for each player, or to none.
    pub(crate) fn is_narrowest(&self) -> bool {
        self.hereditary && self.widest_limit() <= 1
    }

    /// Whether each player's side is within that player's limit.
    pub(crate) fn allows(&self, sides: &[Side]) -> bool {
        sides.iter().enumerate().all(|(player, side)| side.len() <= self.limit(player))
    }

    /// The bounds on those options of these games that are born by `day`.
    pub(crate) fn options_by(&self, day: u32) -> Self {
        Self { day, max_options: self.max_options.clone().filter(|_| self.hereditary), ..*self }
    }
}
