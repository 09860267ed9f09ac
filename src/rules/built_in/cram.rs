//! Cram: cover two adjacent empty cells, either way.

use super::domineering::{cover, regions};
use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty};
use crate::rules::grid::{Bits, GridGame, Region, Symmetries, View};
use crate::rules::{AnyRules, Description, Positions, Regions, Shape, Space, space};

pub(super) fn rules() -> AnyRules {
    Cram.into_rules(Description {
        regions: Some(Regions::Grown),
        small_board: "a 5x5 board",
        ..Description::new("cram", Shape::Grid, &[Blocked, Empty])
    })
}

#[derive(Clone)]
struct Cram;

impl GridGame<1> for Cram {
    fn moves<B: Bits>(&self, board: View<'_, B, 1>, _: Player, moves: &mut Vec<Region<B>>) {
        cover(&board, board.stride, moves);
        cover(&board, 1, moves);
    }

    fn split<B: Bits>(&self, board: View<'_, B, 1>, summands: &mut Vec<Region<B>>) {
        regions(&board, summands);
    }

    fn representative<B: Bits>(&self, summand: Region<B>) -> (Region<B>, bool) {
        summand.least(Symmetries::OF_SQUARE)
    }

    fn is_impartial(&self) -> bool {
        true
    }

    fn space(&self, positions: &Positions) -> Space {
        space::dominoes(self, positions)
    }
}
