//! Node Kayles: remove an empty vertex or cell, and all its neighbours.

use crate::games::Player;
use crate::rules::Symbol::{Blocked, Empty};
use crate::rules::grid::{Bits, GridGame, Map, Region, Symmetries};
use crate::rules::{AnyRules, Description, Positions, Regions, Shape, Space, space};

pub(super) fn rules() -> AnyRules {
    NodeKayles.into_rules(Description {
        regions: Some(Regions::OfCells),
        small_board: "a 5x5 board",
        ..Description::new("node-kayles", Shape::GridOrGraph, &[Blocked, Empty])
    })
}

#[derive(Clone)]
struct NodeKayles;

impl GridGame<1> for NodeKayles {
    fn moves<B: Bits>(
        &self,
        map: &Map<B>,
        board: &Region<B>,
        _: Player,
        moves: &mut Vec<Region<B>>,
    ) {
        for cell in board.empty().cells() {
            let removed = map.beside(board, &cell).or(&cell);
            moves.push(board.within(&board.empty().without(&removed)));
        }
    }

    fn split<B: Bits>(&self, map: &Map<B>, board: &Region<B>, summands: &mut Vec<Region<B>>) {
        let components = board.empty().components(|cells| map.beside(board, cells));
        summands.extend(components.map(|cells| board.within(&cells)));
    }

    fn representative<B: Bits>(&self, map: &Map<B>, summand: Region<B>) -> (Region<B>, bool) {
        match map {
            Map::Grid => (summand.least(Symmetries { turns: true, recolours: false }).grid, false),
            Map::Graph(_) => (summand, false),
        }
    }

    fn is_impartial(&self) -> bool {
        true
    }

    fn space(&self, positions: &Positions) -> Box<dyn Space> {
        space::searched(self, positions, space::RowsForEach { summand: 4, value: 1 << 16 })
    }
}
