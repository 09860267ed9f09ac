//! NoGo: place a stone, so that every group of either colour still touches an empty cell.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty, Left, Right};
use crate::rules::grid::{Bits, GridGame, Stones, Symmetries, View};
use crate::rules::{AnyRules, Description, Shape};

pub(super) fn rules() -> AnyRules {
    NoGo.into_rules(Description {
        other_letters: vec![('#', Blocked)],
        small_board: "a 3x4 board",
        ..Description::new("nogo", Shape::Grid, &[Left, Right, Empty])
    })
}

#[derive(Clone)]
struct NoGo;

/// Whether every group touches an empty cell.
fn is_legal<B: Bits>(board: &Stones<B>) -> bool {
    let beside_empty = board.beside(board.empty());
    Player::BOTH.into_iter().all(|player| {
        let stones = board.stones(player);
        stones.reach(beside_empty.and(stones), |cells| board.beside(cells)) == *stones
    })
}

impl GridGame<3> for NoGo {
    fn moves<B: Bits>(&self, board: View<'_, B, 3>, player: Player, moves: &mut Vec<Stones<B>>) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        let place = |cell: B| {
            board.with(player, board.empty().without(&cell), own.or(&cell), enemy.clone())
        };
        moves.extend(board.empty().cells().map(place).filter(is_legal));
    }

    /// Stones of different colours that touch have no effect on each other. Where a group touches no
    /// empty cell already, no move anywhere can mend that.
    fn split<B: Bits>(&self, board: View<'_, B, 3>, summands: &mut Vec<Stones<B>>) {
        if !is_legal(board.grid) {
            return;
        }
        let [empty, left, right] = &board.layers;
        let joined = |cells: &B| {
            let [with_left, with_right] = [left, right].map(|stones| {
                let side = stones.or(empty);
                board.beside(&cells.and(&side)).and(&side)
            });
            with_left.or(&with_right)
        };
        // The last empty cell of a part can never be filled.
        let parts = board.open().components(joined).filter(|part| part.and(empty).count() > 1);
        summands.extend(parts.map(|part| board.within(&part)));
    }

    fn representative<B: Bits>(&self, summand: Stones<B>) -> (Stones<B>, bool) {
        summand.least(Symmetries::OF_STONES)
    }
}
