//! Snort and Col: place a stone on an empty cell or vertex. In Snort it must be next to no enemy
//! stone, and in Col next to none of one's own.
//!
//! In a summand, the stones are gone and only their effect is left: an empty cell that is also in a
//! player's layer is one that lies beside a stone of theirs.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty, Left, Right};
use crate::rules::grid::{Bits, GridGame, Stones, Symmetries, View};
use crate::rules::{AnyRules, Description, Regions, Shape};

pub(super) fn snort() -> AnyRules {
    Colouring { avoids_enemy: true }.named("snort")
}

pub(super) fn col() -> AnyRules {
    Colouring { avoids_enemy: false }.named("col")
}

#[derive(Clone)]
struct Colouring {
    /// Whether a stone must keep away from the enemy's, rather than from its owner's.
    avoids_enemy: bool,
}

impl Colouring {
    fn named(self, name: &str) -> AnyRules {
        self.into_rules(Description {
            regions: Some(Regions::OfCells),
            ..Description::new(name, Shape::GridOrGraph, &[Blocked, Left, Right, Empty])
        })
    }
}

/// The empty cells that lie beside a stone of `owner`.
#[inline]
fn touched<B: Bits>(board: &View<'_, B, 3>, owner: Player) -> B {
    let layer = board.stones(owner);
    board.neighbours(&layer.without(board.empty())).or(layer).and(board.empty())
}

impl GridGame<3> for Colouring {
    fn moves<B: Bits>(&self, board: View<'_, B, 3>, player: Player, moves: &mut Vec<Stones<B>>) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        let avoided = if self.avoids_enemy { player.opponent() } else { player };
        moves.extend(board.empty().without(&touched(&board, avoided)).cells().map(|cell| {
            board.with(player, board.empty().without(&cell), own.or(&cell), enemy.without(&cell))
        }));
    }

    /// The summands are the connected sets of cells that somebody may still use.
    fn split<B: Bits>(&self, board: View<'_, B, 3>, summands: &mut Vec<Stones<B>>) {
        let [left, right] = Player::BOTH.map(|owner| touched(&board, owner));
        let usable = board.empty().without(&left.and(&right));
        let marked = board.with(Player::Left, usable, left, right);
        summands.extend(board.connected(marked.empty()).map(|cells| marked.within(&cells)));
    }

    fn representative<B: Bits>(&self, summand: Stones<B>) -> (Stones<B>, bool) {
        summand.least(Symmetries::OF_STONES)
    }

    fn representative_on_graph<B: Bits>(&self, mut summand: Stones<B>) -> (Stones<B>, bool) {
        // The counts come first, as they do not depend on how the vertices are numbered.
        let [left, right] = Player::BOTH.map(|it| (summand.stones(it).count(), summand.stones(it)));
        let is_recoloured = right < left;
        if is_recoloured {
            summand.layers.swap(1, 2);
        }
        (summand, is_recoloured)
    }
}
