//! What Snort and Col share: placing stones on a map, where a stone forbids its neighbours.
//!
//! In a part, the stones are gone and only their effect is left: an empty cell that is also in a
//! player's layer is one that lies beside a stone of theirs.

use crate::games::Player;
use crate::rules::grid::{Bits, Stones};

/// Which cells are neighbours.
#[derive(Default)]
pub(crate) enum Map<B> {
    #[default]
    Grid,
    /// The neighbours of each vertex.
    Graph(Vec<B>),
}

impl<B: Bits> Map<B> {
    #[inline]
    fn beside(&self, board: &Stones<B>, cells: &B) -> B {
        match self {
            Self::Grid => board.beside(cells),
            Self::Graph(neighbours) => cells
                .places()
                .fold(B::default(), |all, vertex| all.or(&neighbours[vertex as usize])),
        }
    }

    /// The empty cells that lie beside a stone of `owner`.
    #[inline]
    fn touched(&self, board: &Stones<B>, owner: Player) -> B {
        let layer = board.stones(owner);
        self.beside(board, &layer.without(board.empty())).or(layer).and(board.empty())
    }

    /// Adds each way for `player` to place a stone beside no stone of `avoided`.
    pub(super) fn place(
        &self,
        board: &Stones<B>,
        [player, avoided]: [Player; 2],
        moves: &mut Vec<Stones<B>>,
    ) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        moves.extend(board.empty().without(&self.touched(board, avoided)).cells().map(|cell| {
            board.with(player, board.empty().without(&cell), own.or(&cell), enemy.without(&cell))
        }));
    }

    /// The parts are the connected sets of cells that somebody may still use.
    pub(super) fn split(&self, board: &Stones<B>, parts: &mut Vec<Stones<B>>) {
        let [left, right] = Player::BOTH.map(|owner| self.touched(board, owner));
        let usable = board.empty().without(&left.and(&right));
        let marked = board.with(Player::Left, usable, left, right);
        let components = marked.empty().components(|cells| self.beside(board, cells));
        parts.extend(components.map(|cells| marked.within(&cells)));
    }

    pub(super) fn representative(&self, mut part: Stones<B>) -> (Stones<B>, bool) {
        if let Self::Grid = self {
            return part.least_of_all();
        }
        let is_recoloured = part.stones(Player::Right) < part.stones(Player::Left);
        part.layers[1..].sort_unstable();
        (part, is_recoloured)
    }
}
