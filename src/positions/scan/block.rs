//! Evaluating expressions on a block of positions, once for each set of rows that must agree.
//!
//! A condition is tried on the class of a value, then on the value, and only then on the row.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::level::{Level, PositionRow, reads_game};
use super::{PositionScan, Rows};
use crate::language::{
    Cell, Cells, Evaluator, Expression, Machine, Reads, SyntaxError, Type, Value,
};
use crate::positions::shard::Imported;
use crate::query::{Block, BlockProgress, Room};
use crate::runtime::Result;

const NO_EXAMPLE: u32 = u32::MAX;

pub(super) struct PositionBlock<'a, 'r, 's, 't> {
    pub scan: &'a PositionScan<'r>,
    pub rows: &'a Rows<'a>,
    pub machine: Machine<'s>,
    pub imported: Imported,
    pub room: Room,
    pub progress: &'a BlockProgress<'t>,
}

impl<'r> PositionBlock<'_, 'r, '_, '_> {
    fn all_rows(&self) -> std::ops::Range<u32> {
        0..self.rows.values.len() as u32
    }

    fn value_id(&self, row: u32) -> u32 {
        self.rows.palette[self.rows.values[row as usize] as usize]
    }

    fn level_of(&self, column: usize) -> Level {
        Level::of(self.scan.request.columns[column])
    }

    /// An example for each set of some rows that agree at a level, in the order of the rows. For each
    /// row, `note` is told the place of its example.
    #[inline]
    fn examples(
        &self,
        rows: impl ExactSizeIterator<Item = u32>,
        level: Level,
        mut note: impl FnMut(u32),
    ) -> Vec<u32> {
        let Rows { positions, values, palette, .. } = *self.rows;
        let mut examples = Vec::new();
        let mut take = |row: u32, place: &mut u32| {
            if *place == NO_EXAMPLE {
                *place = examples.len() as u32;
                examples.push(row);
            }
            note(*place);
        };
        if level == Level::Row {
            rows.for_each(|row| take(row, &mut { NO_EXAMPLE }));
        } else if level <= Level::Value && palette.len() <= 8 * rows.len() {
            let mut places = vec![NO_EXAMPLE; palette.len()];
            rows.for_each(|row| take(row, &mut places[values[row as usize] as usize]));
        } else {
            let mut places = FxHashMap::default();
            for row in rows {
                let cells = match level {
                    Level::ValueAndCells => self.scan.positions.cells(positions.get(row as usize)),
                    _ => 0,
                };
                take(row, places.entry((values[row as usize], cells)).or_insert(NO_EXAMPLE));
            }
        }
        examples
    }

    /// The examples, and the place among them of each row's.
    fn examples_and_places(&self, rows: &[u32], level: Level) -> (Vec<u32>, Vec<u32>) {
        let mut places = Vec::with_capacity(rows.len());
        (self.examples(rows.iter().copied(), level, |place| places.push(place)), places)
    }

    /// The examples, and how many of the rows each stands for.
    fn examples_and_weights(
        &self,
        rows: impl ExactSizeIterator<Item = u32>,
        level: Level,
    ) -> (Vec<u32>, Vec<u64>) {
        let mut weights = Vec::new();
        let examples = self.examples(rows, level, |place| match weights.get_mut(place as usize) {
            Some(weight) => *weight += 1,
            None => weights.push(1),
        });
        (examples, weights)
    }

    /// As much of a row as an expression reads, and as is known at a level.
    fn row(&mut self, row: u32, expression: &Expression, level: Level) -> Result<PositionRow<'r>> {
        self.progress.tick(&mut self.machine, || 0)?;
        let id = self.value_id(row);
        let values = &self.scan.values;
        let kernel = &mut self.machine.kernel;
        let facts = match expression.reads().has(Reads::FACTS) {
            true => Some(values.facts(id, kernel)?),
            false => None,
        };
        let game = match level > Level::Class && reads_game(expression) {
            true => Some(Value::from(values.game(id, kernel, &mut self.imported)?)),
            false => None,
        };
        Ok(PositionRow {
            positions: self.scan.positions,
            facts,
            game,
            id: (level > Level::Value).then(|| self.id(row)),
            code: (level > Level::Value).then(|| self.rows.positions.get(row as usize)),
        })
    }

    /// Evaluates an expression on a whole row. An error names the position.
    fn evaluate<T>(
        &mut self,
        row: u32,
        expression: &Expression,
        ask: impl FnOnce(&mut Machine<'_>, &mut PositionRow<'_>) -> Result<T, SyntaxError>,
    ) -> Result<T> {
        let mut known = self.row(row, expression, Level::Row)?;
        ask(&mut self.machine, &mut known).map_err(|error| {
            let position = self.scan.positions.position(self.rows.positions.get(row as usize));
            let help = format!(
                "the row is the position {position}; if it is an exception, an earlier condition can leave it out"
            );
            error.help(help).into()
        })
    }

    fn cell(
        &mut self,
        row: u32,
        expression: &Expression,
        evaluator: &mut Evaluator<'_>,
        ranked: bool,
    ) -> Result<Cell> {
        self.evaluate(row, expression, |machine, known| evaluator.cell(machine, known, ranked))
    }

    /// For each of some rows, the key under which an answer at this level is kept.
    fn keys(&self, rows: &[u32], level: Level) -> Result<Vec<u32>> {
        let ids = rows.iter().map(|&row| self.value_id(row));
        match level {
            Level::Class => ids.map(|id| self.scan.values.class(id)).collect(),
            _ => Ok(ids.collect()),
        }
    }

    /// Whether each of some rows meets the filter, where its value alone decides that.
    fn decisions(&mut self, filter: &Expression, rows: &[u32]) -> Result<Vec<Option<bool>>> {
        let scan = self.scan;
        let mut evaluator = Evaluator::new(filter);
        let mut decisions = vec![None; rows.len()];
        for (level, answers) in [Level::Class, Level::Value].into_iter().zip(&scan.decisions) {
            let open = decisions.iter().positions(Option::is_none).collect_vec();
            let open_rows = open.iter().map(|&index| rows[index]).collect_vec();
            let answers = answers.of(&self.keys(&open_rows, level)?, |index| {
                let mut row = self.row(open_rows[index], filter, level)?;
                Ok(evaluator.decides(&mut self.machine, &mut row).map_or(Cell::None, Cell::Bool))
            })?;
            for (place, index) in open.into_iter().enumerate() {
                if let Cell::Bool(holds) = *answers.get(place) {
                    decisions[index] = Some(holds);
                }
            }
        }
        Ok(decisions)
    }

    /// Whether each of some rows meets the filter.
    fn verdicts(&mut self, filter: &Expression, rows: &[u32]) -> Result<Vec<bool>> {
        let (values, places) = self.examples_and_places(rows, Level::Value);
        let decisions = self.decisions(filter, &values)?;
        let decision = |index: usize| decisions[places[index] as usize];
        let mut verdicts = (0..rows.len()).map(|index| decision(index) == Some(true)).collect_vec();

        let open = (0..rows.len()).filter(|&index| decision(index).is_none());
        let open_rows = open.clone().map(|index| rows[index]).collect_vec();
        let (examples, places) = self.examples_and_places(&open_rows, Level::of(filter));
        let mut evaluator = Evaluator::new(filter);
        let holds =
            |row| self.evaluate(row, filter, |machine, known| evaluator.holds(machine, known));
        let holds: Vec<bool> = examples.into_iter().map(holds).collect::<Result<_>>()?;
        open.zip(places).for_each(|(index, place)| verdicts[index] = holds[place as usize]);
        Ok(verdicts)
    }

    /// The cells of a column, for rows that already differ as far as it can tell.
    fn column(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let scan = self.scan;
        let level = self.level_of(column);
        let expression = scan.request.columns[column];
        let ranked = column < scan.request.ranked;
        let mut evaluator = Evaluator::new(expression);
        let is_small = expression.result().is_number() || expression.result() == Type::Bool;
        if level == Level::Class || level == Level::Value && is_small {
            let keys = self.keys(rows, level)?;
            let ask = |index: usize| self.cell(rows[index], expression, &mut evaluator, ranked);
            return scan.columns[column].of(&keys, ask);
        }
        let mut cells = Vec::new();
        for &row in rows {
            let cell = match scan.request.only_tells_games_apart(column) {
                true => u64::from(self.value_id(row)).into(),
                false => self.cell(row, expression, &mut evaluator, ranked)?,
            };
            cells.push(self.room.keep(cell)?);
        }
        Ok(Cells { cells, codes: (0..rows.len() as u32).collect() })
    }
}

/// Keeps the items whose verdicts are true.
fn retain<T>(items: &mut Vec<T>, verdicts: &[bool]) {
    let mut verdicts = verdicts.iter();
    items.retain(|_| verdicts.next() == Some(&true));
}

impl Block for PositionBlock<'_, '_, '_, '_> {
    fn id(&self, row: u32) -> u64 {
        self.rows.first_id + u64::from(row)
    }

    fn select(&mut self) -> Result<Vec<u32>> {
        let mut rows = self.all_rows().collect_vec();
        if let Some(filter) = self.scan.request.filter {
            let verdicts = self.verdicts(filter, &rows)?;
            retain(&mut rows, &verdicts);
        }
        Ok(rows)
    }

    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let (examples, mut places) = self.examples_and_places(rows, self.level_of(column));
        let Cells { cells, codes } = self.column(column, &examples)?;
        places.iter_mut().for_each(|place| *place = codes[*place as usize]);
        Ok(Cells { cells, codes: places })
    }

    fn weighted_cells(&mut self) -> Result<(Vec<Cells>, Vec<u64>)> {
        let filter = self.scan.request.filter;
        let columns = 0..self.scan.request.columns.len();
        let level = columns.clone().map(|column| self.level_of(column)).max();
        let level = level.unwrap_or(Level::Class).max(Level::Value);
        let (examples, weights) = match filter {
            None => self.examples_and_weights(self.all_rows(), level),
            // Rows that agree on the value then agree on the filter, so one pass over them is enough.
            Some(filter) if level == Level::Value && Level::of(filter) <= level => {
                let (mut examples, mut weights) = self.examples_and_weights(self.all_rows(), level);
                let verdicts = self.verdicts(filter, &examples)?;
                retain(&mut examples, &verdicts);
                retain(&mut weights, &verdicts);
                (examples, weights)
            }
            Some(_) => {
                let rows = self.select()?;
                self.examples_and_weights(rows.into_iter(), level)
            }
        };
        Ok((columns.map(|column| self.cells(column, &examples)).try_collect()?, weights))
    }

    fn take_failures(&mut self) -> Vec<SyntaxError> {
        Vec::new()
    }
}
