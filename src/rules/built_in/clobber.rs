//! Clobber: move a stone onto an orthogonally adjacent enemy, which is removed.

use std::marker::PhantomData;

use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Stones};

#[derive(Default)]
pub(crate) struct Clobber<B>(PhantomData<B>);

impl<B: Bits> Ruleset for Clobber<B> {
    type Position = Stones<B>;

    fn moves(&self, board: &Stones<B>, player: Player, moves: &mut Vec<Stones<B>>) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        for step in board.rook_steps() {
            for to in own.shifted(step).and(enemy).cells() {
                let from = to.shifted(-step);
                let moved = own.without(&from).or(&to);
                moves.push(board.with(player, board.empty().or(&from), moved, enemy.without(&to)));
            }
        }
    }

    /// No stone ever enters an empty cell, so the parts are the groups that have both colours.
    fn split(&self, board: &Stones<B>, parts: &mut Vec<Stones<B>>) {
        let [_, left, right] = &board.layers;
        let groups = left.or(right).components(|cells| board.beside(cells));
        let alive = groups.filter(|group| group.meets(left) && group.meets(right));
        parts.extend(alive.map(|group| board.within(&group)));
    }

    fn representative(&self, part: Stones<B>) -> (Stones<B>, bool) {
        part.least_of_all()
    }
}
