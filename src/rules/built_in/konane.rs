//! Konane: jump orthogonally over an enemy to an empty cell, and remove it. The jump may be
//! repeated, but never in another direction.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty, Left, Right};
use crate::rules::grid::{Bits, GridGame, Stones, Symmetries, View};
use crate::rules::{AnyRules, Description, Positions, Shape, Space, space};

pub(super) fn rules() -> AnyRules {
    Konane.into_rules(Description {
        start: None,
        other_letters: vec![('#', Blocked)],
        ..Description::new("konane", Shape::Grid, &[Empty, Left, Right])
    })
}

#[derive(Clone)]
struct Konane;

impl GridGame<3> for Konane {
    fn moves<B: Bits>(&self, board: View<'_, B, 3>, player: Player, moves: &mut Vec<Stones<B>>) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        for step in board.rook_steps() {
            let landing = |from: &B| from.shifted(step).and(enemy).shifted(step).and(board.empty());
            for mut to in landing(own).cells() {
                let from = to.shifted(-2 * step);
                let mut taken = B::default();
                while !to.is_empty() {
                    taken = taken.or(&to.shifted(-step));
                    let empty = board.empty().or(&from).or(&taken).without(&to);
                    let moved = own.without(&from).or(&to);
                    moves.push(board.with(player, empty, moved, enemy.without(&taken)));
                    to = landing(&to);
                }
            }
        }
    }

    /// Stones travel, so a board never falls apart. It has no summand once nobody can jump.
    fn split<B: Bits>(&self, board: View<'_, B, 3>, summands: &mut Vec<Stones<B>>) {
        let [empty, left, right] = &board.layers;
        let can_jump = |step: i32| {
            let over = left.shifted(step).and(right).or(&right.shifted(step).and(left));
            over.shifted(step).meets(empty)
        };
        if board.rook_steps().into_iter().any(can_jump) {
            summands.push(board.grid.clone());
        }
    }

    fn representative<B: Bits>(&self, summand: Stones<B>) -> (Stones<B>, bool) {
        summand.least(Symmetries::OF_STONES)
    }

    fn space(&self, positions: &Positions) -> Space {
        space::dense(self, positions)
    }
}
