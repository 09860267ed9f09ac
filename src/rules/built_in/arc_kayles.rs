//! Arc Kayles: remove both ends of an edge. On a grid this is Cram.

use super::node_kayles::NodeKayles;
use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty};
use crate::rules::grid::{Bits, GridGame, Region, View};
use crate::rules::{AnyRules, Description, Regions, Shape};

pub(super) fn rules() -> AnyRules {
    ArcKayles.into_rules(Description {
        regions: Some(Regions::OfCells),
        small_board: "a 5x5 board",
        ..Description::new("arc-kayles", Shape::GridOrGraph, &[Blocked, Empty])
    })
}

#[derive(Clone)]
struct ArcKayles;

impl GridGame<1> for ArcKayles {
    fn moves<B: Bits>(&self, board: View<'_, B, 1>, _: Player, moves: &mut Vec<Region<B>>) {
        let mut later = board.empty().clone();
        for cell in board.empty().cells() {
            later = later.without(&cell);
            for other in board.neighbours(&cell).and(&later).cells() {
                moves.push(board.within(&board.empty().without(&cell.or(&other))));
            }
        }
    }

    fn split<B: Bits>(&self, board: View<'_, B, 1>, summands: &mut Vec<Region<B>>) {
        let usable = board.neighbours(board.empty()).and(board.empty());
        summands.extend(board.connected(&usable).map(|cells| board.within(&cells)));
    }

    fn representative<B: Bits>(&self, summand: Region<B>) -> (Region<B>, bool) {
        NodeKayles.representative(summand)
    }

    fn is_impartial(&self) -> bool {
        true
    }
}
