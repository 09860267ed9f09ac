//! Every filling of a board for dominoes. A unit carries those of its rows that are one region.
//!
//! A position here is its code: one bit for each empty cell, with no gaps between the board's rows.

use super::sweep;
use super::valuer::KnownRegions;
use crate::games::{Game, Limit, Store};
use crate::rules::AnyRules;
use crate::rules::built_in::{Cram, Domineering};
use crate::rules::calculator::Shared;
use crate::rules::grid::{Bits, Region};
use crate::rules::space::cut::Cut;
use crate::rules::space::{Positions, Solved, Space, UnitSize};

pub(in crate::rules::space) fn fillings(positions: &Positions) -> Box<dyn Space> {
    match positions.rules {
        AnyRules::Cram => Box::new(Fillings::new(Cram::default(), Cut::new(positions))),
        _ => Box::new(Fillings::new(Domineering::default(), Cut::new(positions))),
    }
}

pub(super) struct Fillings<R> {
    pub known: KnownRegions<u64, R>,
    pub cut: Cut,
    /// The cells that are not in the board's first column.
    pub later_columns: u64,
    stages: Vec<Vec<UnitSize>>,
}

/// About what share of a board's fillings are connected. It was fitted to the counts up to 6x6.
fn connected_share(cut: &Cut) -> f64 {
    let for_each_cell: f64 = match cut.columns.min(cut.cells / cut.columns) {
        1 => 0.65,
        2 => 0.83,
        3 => 0.885,
        _ => 0.903,
    };
    for_each_cell.powi(cut.cells as i32)
}

impl<R: Shared<Position = Region<u64>>> Fillings<R> {
    fn new(rules: R, cut: Cut) -> Self {
        let rows = 1 << cut.free_cells;
        let share = connected_share(&cut);
        let carried = (rows as f64 * share) as u64;
        let values = if rules.is_impartial() { 0 } else { carried / 16 };
        let stages =
            cut.stages(|stage| UnitSize { rows, carried, values, cost: rows * (2 + stage) });
        // A region has four reflections.
        let regions = ((1_u64 << cut.cells) as f64 * share) as u64 / 4;
        let is_later = |cell: &u32| !cell.is_multiple_of(cut.columns);
        let later_columns = (0..cut.cells).filter(is_later).map(|cell| 1 << cell).sum();
        Self { known: KnownRegions::new(rules, regions), cut, later_columns, stages }
    }

    /// The cells that share an edge with any of these.
    #[inline]
    pub(super) fn beside(&self, cells: u64) -> u64 {
        let sideways = (cells << 1 & self.later_columns) | (cells & self.later_columns) >> 1;
        sideways | cells << self.cut.columns | cells >> self.cut.columns
    }

    /// The cells that are connected to those of `start`.
    #[inline]
    pub(super) fn reach(&self, cells: u64, start: u64) -> u64 {
        cells.reach(start, |&reached| self.beside(reached))
    }

    #[inline]
    pub(super) fn grid(&self, mut cells: u64) -> Region<u64> {
        let Cut { columns, stride, .. } = self.cut;
        let mut spread = 0;
        let mut shift = 0;
        while cells != 0 {
            spread |= (cells & ((1 << columns) - 1)) << shift;
            cells >>= columns;
            shift += stride;
        }
        Region { layers: [spread], stride }
    }
}

impl<R: Shared<Position = Region<u64>>> Space for Fillings<R> {
    fn stages(&self) -> &[Vec<UnitSize>] {
        &self.stages
    }

    fn table_bytes(&self) -> u64 {
        self.known.table_bytes()
    }

    fn solve(&self, store: &Store, stage: usize, unit: usize) -> Result<Solved, Limit> {
        let fixed = self.cut.firsts[stage][unit];
        let valuer = self.known.valuer(store)?;
        let mut solved = sweep::solve(self, valuer, fixed)?;
        if stage + 1 == self.stages.len() {
            solved.carried.clear();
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
        let fixed = self.cut.firsts[stage][unit];
        let mut valuer = self.known.valuer(store)?;
        for &(row, value) in carried {
            let cells = fixed | u64::from(row);
            let region = valuer.look_for(self.grid(cells & self.beside(cells)));
            valuer.connected(region, |_| Ok(value))?;
        }
        Ok(())
    }
}
