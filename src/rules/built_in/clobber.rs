//! Clobber: move a stone onto an orthogonally adjacent enemy, which is removed.

use crate::games::Player;
use crate::rules::Symbol::{Empty, Left, Right};
use crate::rules::grid::{Bits, GridGame, Stones, Symmetries, View};
use crate::rules::{AnyRules, Description, Regions, Shape, Start};

pub(super) fn rules() -> AnyRules {
    Clobber.into_rules(Description {
        start: Some(Start::Chequered),
        moves_need_empty_cells: false,
        regions: Some(Regions::OfStones),
        ..Description::new("clobber", Shape::Grid, &[Empty, Left, Right])
    })
}

#[derive(Clone)]
struct Clobber;

impl GridGame<3> for Clobber {
    fn moves<B: Bits>(&self, board: View<'_, B, 3>, player: Player, moves: &mut Vec<Stones<B>>) {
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

    /// No stone ever enters an empty cell, so the summands are the groups that have both colours.
    fn split<B: Bits>(&self, board: View<'_, B, 3>, summands: &mut Vec<Stones<B>>) {
        let [_, left, right] = &board.layers;
        let stones = left.or(right);
        let groups = board.connected(&stones);
        let alive = groups.filter(|group| group.meets(left) && group.meets(right));
        summands.extend(alive.map(|group| board.within(&group)));
    }

    fn representative<B: Bits>(&self, summand: Stones<B>) -> (Stones<B>, bool) {
        summand.least(Symmetries::OF_STONES)
    }
}
