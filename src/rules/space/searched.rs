//! Every filling of a board, each valued by the search. A unit saves those of its rows that are one
//! summand.

use super::cut::Cut;
use super::regions::regions;
use super::{Board, Codes, Positions, Solved, Space, UnitSize, Units};
use crate::games::{Game, Store};
use crate::rules::grid::{Grid, GridGame};
use crate::rules::search::Known;
use crate::rules::{Result, Shared};

/// The space of any game on a grid or a graph.
pub(crate) fn searched<const N: usize>(game: &impl GridGame<N>, positions: &Positions) -> Space {
    if positions.regions {
        return regions(game, positions);
    }
    let cut = Cut::new(positions);
    let rows = cut.unit_rows();
    let stages = cut.stages(|stage| UnitSize { rows, cost: rows * (2 + stage) });
    let rules = game.on::<u64>(positions.board.as_ref().and_then(Board::graph));
    let known = Known::new(rules.pooling(positions.rules.description().pools_moves));
    Space::new(stages, 0, Box::new(Fillings { known, cut }))
}

struct Fillings<R: Shared> {
    known: Known<R>,
    cut: Cut,
}

impl<R: Shared<Position = Grid<u64, N>>, const N: usize> Units for Fillings<R> {
    fn solve(&self, store: &Store, stage: usize, unit: usize) -> Result<Solved> {
        let first = self.cut.firsts[stage][unit];
        let rows = self.cut.unit_rows() as u32;
        let mut solved = Solved::new(Codes::From(first), rows as usize, store)?;
        let mut search = self.known.search(store);
        let is_last_stage = stage + 1 == self.cut.firsts.len();
        for (row, grid) in (0..rows).zip(self.cut.fillings_from(first)) {
            let (value, summands) = search.value_and_summands(&grid)?;
            let place = solved.push(0, value)?;
            if summands == 1 && !is_last_stage {
                solved.save(row, place)?;
            }
        }
        Ok(solved)
    }

    fn load(&self, store: &Store, stage: usize, unit: usize, saved: &[(u32, Game)]) -> Result<()> {
        let first = self.cut.firsts[stage][unit];
        let mut search = self.known.search(store);
        let mut fillings = self.cut.fillings_from(first);
        let mut next_row = 0;
        for &(row, value) in saved {
            let grid = fillings.nth((row - next_row) as usize).expect("the fillings have no end");
            search.load(&grid, value)?;
            next_row = row + 1;
        }
        Ok(())
    }
}
