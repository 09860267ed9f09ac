//! Konane: jump orthogonally over an enemy to an empty cell, and remove it. The jump may be
//! repeated, but never in another direction.

use std::marker::PhantomData;

use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Stones};

#[derive(Default)]
pub(crate) struct Konane<B>(PhantomData<B>);

impl<B: Bits> Ruleset for Konane<B> {
    type Position = Stones<B>;

    fn moves(&self, board: &Stones<B>, player: Player, moves: &mut Vec<Stones<B>>) {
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

    /// Stones travel, so a board never falls apart. It has no part once nobody can jump.
    fn split(&self, board: &Stones<B>, parts: &mut Vec<Stones<B>>) {
        let [empty, left, right] = &board.layers;
        let can_jump = |step: i32| {
            let over = left.shifted(step).and(right).or(&right.shifted(step).and(left));
            over.shifted(step).meets(empty)
        };
        if board.rook_steps().into_iter().any(can_jump) {
            parts.push(board.clone());
        }
    }

    fn representative(&self, part: Stones<B>) -> (Stones<B>, bool) {
        part.least_of_all()
    }
}
