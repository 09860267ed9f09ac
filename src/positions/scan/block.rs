//! A run of positions as a block: their keys at each level, and building one of them.
//!
//! A condition is tried on the class of a value, then on the value, and only then on the row.

use itertools::Itertools;

use super::{CELLS, PositionScan, Rows, given_of, needs_own_row};
use crate::language::{Cell, Cells, Evaluator, Expression, Machine, Reads, Type, Value};
use crate::positions::shard::Imported;
use crate::query::{Block, Keys, LazyRows, Level, PartialRow, Worker, needs_game};
use crate::runtime::Result;

pub(super) struct PositionBlock<'a> {
    pub scan: &'a PositionScan<'a>,
    pub rows: &'a Rows<'a>,
    pub worker: Worker<'a>,
    pub imported: Imported,
}

impl<'a> PositionBlock<'a> {
    fn value_id(&self, row: u32) -> u32 {
        self.rows.palette[self.rows.values[row as usize] as usize]
    }

    /// Each row's place in the palette.
    fn all_value_keys(&self) -> Keys<'a> {
        Keys::new(self.rows.values, self.rows.palette.len())
    }

    /// Keys that fix the value of each row, and with `by_cells` also its number of cells.
    fn value_keys(&mut self, rows: &[u32], by_cells: bool) -> Result<Keys<'a>> {
        let keys = self.all_value_keys().of_rows(rows);
        if !by_cells {
            return keys.compact(&mut self.worker.memory);
        }
        let cells = |&row: &u32| self.scan.positions.cells(self.rows.positions.get(row as usize));
        let cells = rows.iter().map(cells).collect_vec();
        let bound = cells.iter().max().map_or(0, |&most| most as usize + 1);
        keys.and(&Keys::new(cells, bound), &mut self.worker.memory)
    }

    /// For each of some rows, the key under which the scan keeps an answer at this level.
    fn scan_keys(&self, rows: &[u32], level: Level) -> Result<Vec<u32>> {
        let key = |id| if level == Level::Class { self.scan.values.class(id) } else { Ok(id) };
        rows.iter().map(|&row| key(self.value_id(row))).collect()
    }

    /// Whether each of some rows meets the filter, where its class or its value decides that.
    fn decisions(&mut self, filter: &Expression, rows: &[u32]) -> Result<Vec<Option<bool>>> {
        let of_value = filter.reads().without(Reads::ID | Reads::GIVEN);
        let of_class = if of_value.has(Reads::FACTS) { Reads::FACTS } else { Reads::NOTHING };
        let levels = [(Level::Class, of_class), (Level::Value, of_value)];
        let mut evaluator = Evaluator::new(filter);
        let mut decisions = vec![None; rows.len()];
        for ((level, known), answers) in levels.into_iter().zip(&self.scan.decisions) {
            let open = decisions.iter().positions(Option::is_none).collect_vec();
            let open_rows = open.iter().map(|&index| rows[index]).collect_vec();
            let answers = answers.get_or_compute(&self.scan_keys(&open_rows, level)?, |index| {
                let decision = self.evaluate(open_rows[index], known, |machine, row| {
                    Ok(evaluator.decides(machine, row))
                })?;
                Ok(decision.map_or(Cell::None, Cell::Bool))
            })?;
            for (place, index) in open.into_iter().enumerate() {
                if let Cell::Bool(holds) = *answers.get(place) {
                    decisions[index] = Some(holds);
                }
            }
        }
        Ok(decisions)
    }

    /// Those of some rows that meet the filter.
    fn filtered(&mut self, rows: Vec<u32>) -> Result<Vec<u32>> {
        let Some(filter) = self.scan.request.filter else { return Ok(rows) };
        let (firsts, groups) = self.value_keys(&rows, false)?.groups(&rows)?;
        let decisions = self.decisions(filter, &firsts)?;
        let mut holding = Vec::new();
        let mut undecided = Vec::new();
        for (row, group) in rows.into_iter().zip(groups) {
            match decisions[group as usize] {
                Some(true) => holding.push(row),
                Some(false) => {}
                None => undecided.push(row),
            }
        }
        self.keep_where(filter, filter.whole(), &mut undecided)?;
        Ok(itertools::merge(holding, undecided).collect())
    }
}

impl<'a> LazyRows<'a> for PositionBlock<'a> {
    fn worker(&mut self) -> &mut Worker<'a> {
        &mut self.worker
    }

    fn keys(&mut self, expression: &'a Expression, needs: Reads, rows: &[u32]) -> Result<Keys<'a>> {
        if needs_own_row(expression) {
            return Ok(Keys::distinct(rows.len()));
        }
        self.value_keys(rows, needs.has(Reads::GIVEN))
    }

    fn with_row<T>(
        &mut self,
        row: u32,
        needs: Reads,
        visit: impl FnOnce(&mut Machine<'a>, &mut PartialRow<'_>) -> T,
    ) -> Result<T> {
        let PositionScan { positions, values, context, .. } = self.scan;
        let id = needs.has(Reads::ID).then(|| self.id(row));
        let value = self.value_id(row);
        let kernel = &mut self.worker.machine.kernel;
        let facts = if needs.has(Reads::FACTS) { Some(values.facts(value, kernel)?) } else { None };
        let game = needs_game(needs).then(|| values.game(value, kernel, &mut self.imported));
        let game = game.transpose()?.map(Value::from);
        let code = needs.has(Reads::GIVEN).then(|| self.rows.positions.get(row as usize));
        let given = &|place| match place {
            CELLS => Some(u64::from(positions.cells(code?)).into()),
            _ => Some(given_of(&positions.position(code?), &context.given[place])),
        };
        let mut known = PartialRow { facts: facts.as_ref(), id, game: game.as_ref(), given };
        Ok(visit(&mut self.worker.machine, &mut known))
    }

    fn describe(&mut self, row: u32) -> Result<String> {
        let position = self.scan.positions.position(self.rows.positions.get(row as usize));
        Ok(format!("the row is the position {position}"))
    }
}

impl Block for PositionBlock<'_> {
    fn id(&self, row: u32) -> u64 {
        self.rows.first_id + u64::from(row)
    }

    fn select(&mut self) -> Result<Vec<u32>> {
        self.filtered((0..self.rows.values.len() as u32).collect())
    }

    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let scan = self.scan;
        let expression = scan.request.columns[column];
        let needs = expression.reads();
        let ranked = column < scan.request.ranked;
        let mut evaluator = Evaluator::new(expression);
        let mut cell = |block: &mut Self, row| {
            block.evaluate(row, needs, |machine, row| evaluator.cell(machine, row, ranked))
        };
        let keys = self.keys(expression, needs, rows)?;
        let level = Level::of(needs);
        let is_small = expression.result().is_number() || expression.result() == Type::Bool;
        if level == Level::Class || level < Level::Row && is_small {
            let (firsts, groups) = keys.groups(rows)?;
            let keys = self.scan_keys(&firsts, level)?;
            let Cells { cells, codes } =
                scan.columns[column].get_or_compute(&keys, |group| cell(self, firsts[group]))?;
            let codes = groups.into_iter().map(|group| codes[group as usize]).collect();
            return Ok(Cells { cells, codes });
        }
        let is_only_counted = scan.request.only_tells_games_apart(column);
        let mut cells = Vec::new();
        let codes = keys.evaluate_once(|place, _| {
            let row = rows[place];
            let id = || u64::from(self.value_id(row)).into();
            let cell = if is_only_counted { id() } else { cell(self, row)? };
            self.worker.keep(cell, &mut cells)
        })?;
        Ok(Cells { cells, codes })
    }

    fn weighted_cells(&mut self) -> Result<Option<(Vec<Cells>, Vec<u64>)>> {
        let request = self.scan.request;
        if request.columns.iter().any(|column| needs_own_row(column)) {
            return Ok(None);
        }
        let firsts: Vec<u32>;
        let weights;
        if request.expressions().all(|expression| Level::of(expression.reads()) < Level::Row) {
            // Rows that share a value agree on the filter too, so only one of them need be tried.
            let tallies = self.all_value_keys().compact(&mut self.worker.memory)?.tally(|_| 1);
            firsts = self.filtered(tallies.iter().map(|&(row, _)| row as u32).collect())?;
            let mut kept = firsts.iter().peekable();
            let is_kept = |&&(row, _): &&(usize, u64)| kept.next_if_eq(&&(row as u32)).is_some();
            weights = tallies.iter().filter(is_kept).map(|&(_, weight)| weight).collect();
        } else {
            let rows = self.select()?;
            let tallies = self.value_keys(&rows, request.reads.has(Reads::GIVEN))?.tally(|_| 1);
            (firsts, weights) = tallies.into_iter().map(|(at, weight)| (rows[at], weight)).unzip();
        }
        Ok(Some((self.columns(0..request.columns.len(), &firsts)?, weights)))
    }
}
