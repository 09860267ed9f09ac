//! Domineering: cover two adjacent empty cells, Left vertically and Right horizontally.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty};
use crate::rules::grid::{Bits, GridGame, Region, Symmetries, View};
use crate::rules::{AnyRules, Description, Positions, Regions, Shape, Space, space};

pub(super) fn rules() -> AnyRules {
    Domineering.into_rules(Description {
        regions: Some(Regions::Grown),
        small_board: "a 5x5 board",
        ..Description::new("domineering", Shape::Grid, &[Blocked, Empty])
    })
}

#[derive(Clone)]
struct Domineering;

/// Adds each way to cover a cell and the one `step` places after it.
#[inline]
pub(super) fn cover<B: Bits>(region: &Region<B>, step: u32, moves: &mut Vec<Region<B>>) {
    let empty = region.empty();
    let step = step as i32;
    moves.extend(empty.and(&empty.shifted(-step)).cells().map(|cell| Region {
        layers: [empty.without(&cell).without(&cell.shifted(step))],
        stride: region.stride,
    }));
}

/// Adds each connected region of more than one cell.
#[inline]
pub(super) fn regions<B: Bits>(position: &Region<B>, summands: &mut Vec<Region<B>>) {
    let usable = position.empty().and(&position.beside(position.empty()));
    let regions = usable.components(|cells| usable.along_rows(position.beside(cells)));
    summands.extend(regions.map(|cells| Region { layers: [cells], stride: position.stride }));
}

impl GridGame<1> for Domineering {
    #[inline]
    fn moves<B: Bits>(&self, board: View<'_, B, 1>, player: Player, moves: &mut Vec<Region<B>>) {
        cover(&board, player.orient(board.stride, 1).0, moves);
    }

    #[inline]
    fn split<B: Bits>(&self, board: View<'_, B, 1>, summands: &mut Vec<Region<B>>) {
        regions(&board, summands);
    }

    #[inline]
    fn representative<B: Bits>(&self, summand: Region<B>) -> (Region<B>, bool) {
        summand.least(Symmetries::OF_DOMINEERING)
    }

    fn space(&self, positions: &Positions) -> Space {
        space::dominoes(self, positions)
    }
}
