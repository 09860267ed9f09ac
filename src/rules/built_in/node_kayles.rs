//! Node Kayles: remove an empty vertex or cell, and all its neighbours.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty};
use crate::rules::grid::{Bits, GridGame, Region, Symmetries, View};
use crate::rules::{AnyRules, Description, Regions, Shape};

pub(super) fn rules() -> AnyRules {
    NodeKayles.into_rules(Description {
        regions: Some(Regions::OfCells),
        small_board: "a 5x5 board",
        ..Description::new("node-kayles", Shape::GridOrGraph, &[Blocked, Empty])
    })
}

#[derive(Clone)]
pub(super) struct NodeKayles;

impl GridGame<1> for NodeKayles {
    fn moves<B: Bits>(&self, board: View<'_, B, 1>, _: Player, moves: &mut Vec<Region<B>>) {
        for cell in board.empty().cells() {
            let removed = board.neighbours(&cell).or(&cell);
            moves.push(board.within(&board.empty().without(&removed)));
        }
    }

    fn split<B: Bits>(&self, board: View<'_, B, 1>, summands: &mut Vec<Region<B>>) {
        summands.extend(board.connected(board.empty()).map(|cells| board.within(&cells)));
    }

    fn representative<B: Bits>(&self, summand: Region<B>) -> (Region<B>, bool) {
        summand.least(Symmetries::OF_SQUARE)
    }

    fn is_impartial(&self) -> bool {
        true
    }
}
