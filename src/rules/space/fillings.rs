//! Every filling of a board for Amazons, Clobber, Snort or Col, each valued by the general search. A unit carries those of
//! its rows that are one part.

use itertools::Itertools;

use super::cut::Cut;
use super::{Board, Codes, Positions, Solved, Space, UnitSize};
use crate::games::{Game, Limit, Store};
use crate::rules::AnyRules;
use crate::rules::calculator::{OnGrid, Shared, limit_of};
use crate::rules::grid::{Bits, Grid, Symmetries};
use crate::rules::search::{Known, Search};

pub(super) fn space(positions: &Positions) -> Box<dyn Space> {
    let graph = if let Some(Board::Graph(graph)) = &positions.board { Some(graph) } else { None };
    positions.rules.on_grid(graph, positions)
}

struct Fillings<R: Shared> {
    known: Known<R>,
    positions: Positions,
    cut: Cut,
    stages: Vec<Vec<UnitSize>>,
}

impl OnGrid<u64> for &Positions {
    type Output = Box<dyn Space>;

    fn call<R: Shared<Position = Grid<u64, N>>, const N: usize>(self, rules: R) -> Box<dyn Space> {
        let cut = Cut::new(self);
        let rows = (self.rules.symbols().len() as u64).pow(cut.free_cells);
        let values = rows / rows_for_each(&self.rules).1;
        let size = |stage| UnitSize { rows, carried: rows, values, cost: rows * (2 + stage) };
        let stages = cut.stages(size);
        let known = Known::new(rules, 0);
        Box::new(Fillings { known, positions: self.clone(), cut, stages })
    }
}

/// The fewest rows that were measured for each part that the search remembers, and for each value.
fn rows_for_each(rules: &AnyRules) -> (u64, u64) {
    match rules {
        AnyRules::Snort => (30, 300),
        AnyRules::Col => (30, 1000),
        AnyRules::Amazons => (8, 100),
        _ => (8, 25),
    }
}

impl<R: Shared<Position = Grid<u64, N>>, const N: usize> Fillings<R> {
    /// Whether a position is connected, and is the one that stands for its shifts and reflections.
    fn is_region(&self, grid: &Grid<u64, N>) -> bool {
        let cells = match self.positions.rules {
            AnyRules::Clobber => grid.open() & !grid.empty(),
            _ => grid.open(),
        };
        let neighbours = |cells: &u64| match self.positions.rules {
            AnyRules::Amazons => grid.around(cells),
            _ => grid.beside(cells),
        };
        if cells.components(neighbours).next() != Some(cells)
            || self.positions.max_cells.is_some_and(|most| cells.count_ones() > most)
        {
            return false;
        }
        let region = grid.within(&cells);
        let least = region.least(Symmetries { turns: false, recolours: false }).grid;
        let spots = |grid: &Grid<u64, N>| {
            let spot = |place| (place / grid.stride, place % grid.stride);
            grid.layers.map(|layer| layer.places().map(spot).collect_vec())
        };
        if least.stride == region.stride {
            least == region
        } else {
            spots(&least) == spots(&region)
        }
    }
}

impl<R: Shared<Position = Grid<u64, N>>, const N: usize> Space for Fillings<R> {
    fn stages(&self) -> &[Vec<UnitSize>] {
        &self.stages
    }

    fn table_bytes(&self) -> u64 {
        let rows: u64 = self.stages.iter().flatten().map(|unit| unit.rows).sum();
        rows / rows_for_each(&self.positions.rules).0 * Known::<R>::PART_BYTES as u64
    }

    fn solve(&self, store: &Store, stage: usize, unit: usize) -> Result<Solved, Limit> {
        let first = self.cut.firsts[stage][unit];
        let rows = self.stages[stage][unit].rows;
        let mut solved = match self.positions.regions {
            true => Solved::new(Codes::Listed(Vec::new()), 0),
            false => Solved::new(Codes::From(first), rows as usize),
        };
        let mut search = Search::new(store, &self.known);
        let is_last_stage = stage + 1 == self.stages.len();
        for (row, grid) in (0..rows).zip(self.cut.fillings_from(first)) {
            if !self.positions.regions || self.is_region(&grid) {
                let (value, parts) = search.value_and_parts(&grid).map_err(limit_of)?;
                let place = solved.push((first + row).into(), value);
                if parts == 1 && !is_last_stage {
                    solved.carried.push((row as u32, place));
                }
            }
        }
        Ok(solved)
    }

    fn remember(
        &self,
        store: &Store,
        stage: usize,
        unit: usize,
        carried: &[(u32, Game)],
    ) -> Result<(), Limit> {
        let first = self.cut.firsts[stage][unit];
        let mut search = Search::new(store, &self.known);
        let mut fillings = self.cut.fillings_from(first);
        let mut next_row = 0;
        for &(row, value) in carried {
            let grid = fillings.nth((row - next_row) as usize).expect("the fillings have no end");
            search.remember(&grid, value).map_err(limit_of)?;
            next_row = row + 1;
        }
        Ok(())
    }
}
