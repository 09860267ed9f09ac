//! Comparing one game with many, a word of them at a time.
//!
//! `k <= G` unless some `G^R <= k`, or `G <= k^L` for some `k^L`. The first is a union of rows that
//! are already known. For the second, each `j` with `G <= j` strikes out all games with the Left
//! option `j`. Taking `j` in order of birth, its own bit is final when it is reached.

use super::Base;
use crate::games::bits::{self, Matrix};
use crate::games::{Dyadic, Player, Temperature};

/// What is added to a game before it is compared: nothing, or a number too small to name.
/// With one, the comparison ignores infinitesimals.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shift {
    None,
    Towards(Player),
}

/// Compares any game of the base with each of its first `len` games, which must include the options
/// of every game that is compared.
pub(crate) struct Relations<'b> {
    base: &'b Base,
    len: usize,
    shift: Shift,
    /// For each player and each game `j`, the games in which that player can move to `j`.
    parents: [Matrix; 2],
    /// One more than the last game that is an option of any of the first `len`.
    options: usize,
    /// [`Self::compare`] for each of the first `len` games.
    rows: [Matrix; 2],
}

impl<'b> Relations<'b> {
    pub(crate) fn new(base: &'b Base, len: usize, shift: Shift) -> Self {
        let all_options =
            (0..len).flat_map(|game| [0, 1].map(|player| base.options(game, player))).flatten();
        let options = all_options.max().map_or(0, |&last| last as usize + 1);
        let parents = base.parents(options, len);
        let rows = [0, 1].map(|_| Matrix::new(len, len));
        let mut relations = Self { base, len, shift, parents, options, rows };
        for game in 0..len {
            for (row, rows) in relations.compare(game).iter().zip(&mut relations.rows) {
                rows.row_mut(game).copy_from_slice(row);
            }
        }
        relations
    }

    /// The games that `player` likes no better than `game`, which is one of the first `len`.
    #[inline]
    pub(crate) fn row(&self, game: usize, player: Player) -> &[u64] {
        self.rows[player as usize].row(game)
    }

    /// The games that are at most the shifted game, and those that are at least it.
    pub(super) fn compare(&self, game: usize) -> [Vec<u64>; 2] {
        let graph = |game| &self.base.facts(game).two_player().thermograph;
        if let Shift::Towards(favoured) = self.shift
            && graph(game).temperature() < Temperature::Finite(Dyadic::ZERO)
        {
            // A shifted number is compared with other games by their stops alone.
            return Player::BOTH.map(|player| {
                bits::those(self.len, |other| {
                    let (low, high) = player.orient(graph(other).stop(player), graph(game).mean());
                    low < high || low == high && player == favoured
                })
            });
        }
        let mut sets = Player::BOTH.map(|player| {
            let mut set = bits::full(self.len);
            let opponent = player.opponent();
            for &option in self.base.options(game, opponent as usize) {
                bits::remove(&mut set, self.row(option as usize, opponent));
            }
            set
        });
        for option in 0..self.options {
            for player in [0, 1] {
                if bits::get(&sets[1 - player], option) {
                    bits::remove(&mut sets[player], self.parents[player].row(option));
                }
            }
        }
        sets
    }
}
