//! Evaluating an expression on a block of stored rows, once for each set of rows that must agree.

use rustc_hash::FxHashMap;

use super::StoredBlock;
use super::signatures::Signatures;
use crate::games::Player;
use crate::games::facts::Facts;
use crate::language::{
    Cells, Evaluator, Expression, Fault, Machine, Reads, Row, Subexpression, Value,
};
use crate::query::Values;
use crate::runtime::Result;

/// What the facts of a class take in a block's table of them, beside the corners of their walls.
const FACTS_BYTES: u64 = 1024;
/// What a row that stands for others takes in the table of those.
const STAND_IN_BYTES: u64 = 160;

/// As much of one row as an expression reads.
struct StoredRow<'a> {
    facts: Option<&'a Facts>,
    id: u64,
    game: Option<Value>,
}

impl Row for StoredRow<'_> {
    fn facts(&self) -> Option<&Facts> {
        self.facts
    }

    fn id(&self) -> Option<u64> {
        Some(self.id)
    }

    fn game(&mut self, _: &mut Machine<'_>) -> Result<Value, Fault> {
        self.game.clone().ok_or(Fault::Unknown)
    }
}

impl<'a> StoredBlock<'a, '_> {
    /// The cells of an expression that reads only stored columns, for whole classes.
    pub(super) fn class_cells(
        &mut self,
        expression: &Expression,
        classes: &[u32],
    ) -> Result<Cells> {
        let mut evaluator = Evaluator::new(expression);
        let mut values = Values::for_rows(classes.len());
        for &class in classes {
            let value = evaluator.value(&mut self.machine, &mut &self.open.shard.class(class)?)?;
            let code = values.code(value, &mut self.room)?;
            values.codes.push(code);
            self.progress.tick(&mut self.machine, || 0)?;
        }
        self.print(expression, values, true)
    }

    /// The values as cells. With `ranked`, games can be sorted.
    pub(super) fn print(
        &mut self,
        expression: &Expression,
        values: Values,
        ranked: bool,
    ) -> Result<Cells> {
        values.into_cells(expression, ranked, &mut self.machine, &mut self.room)
    }

    /// The values of a part of one of the request's expressions.
    pub(super) fn values(
        &mut self,
        expression: &'a Expression,
        part: Subexpression,
        rows: &[u32],
    ) -> Result<Values> {
        let reads = expression.reads_in(part);
        let mut evaluator = Evaluator::of_part(expression, part);
        let Some(&last) = rows.last() else { return Ok(Values::for_rows(0)) };
        let mut values = Values::for_rows(0);
        let mut codes = Vec::with_capacity(rows.len());
        // Only the pages up to the last row are read, which matters under a small limit.
        let span = self.rows.start..self.rows.start + last as usize + 1;
        let classes = match reads.has(Reads::FACTS) || reads == Reads::NOTHING {
            true => Some(self.open.shard.class_codes(span.clone())?),
            false => None,
        };
        let class_of = |row: u32| classes.map(|classes| classes.get(row as usize));
        let mut signatures = match reads.within(Reads::SIDES) && !reads.within(Reads::FACTS) {
            true => Signatures::new(self, expression, reads, span)?,
            false => None,
        };
        let mut evaluate = |block: &mut Self, row: u32| -> Result<u32> {
            let value = block.value(&mut evaluator, reads, row, class_of(row))?;
            block.report_progress()?;
            values.code(value, &mut block.room)
        };
        if reads.within(Reads::FACTS) {
            let mut known = vec![None; self.open.shard.class_count()];
            for &row in rows {
                let known = &mut known[class_of(row).unwrap_or(0) as usize];
                codes.push(match *known {
                    Some(code) => code,
                    None => *known.insert(evaluate(self, row)?),
                });
            }
        } else if let Some(signatures) = &mut signatures {
            let mut known = FxHashMap::default();
            let mut previous = None;
            for &row in rows {
                let key = (signatures.of(self, row)?, class_of(row).unwrap_or(0));
                let code = match previous
                    .filter(|&(previous, _)| previous == key)
                    .map(|(_, code)| code)
                    .or_else(|| known.get(&key).copied())
                {
                    Some(code) => code,
                    None => {
                        self.room.add(STAND_IN_BYTES)?;
                        *known.entry(key).or_insert(evaluate(self, row)?)
                    }
                };
                previous = Some((key, code));
                codes.push(code);
            }
        } else {
            for &row in rows {
                codes.push(evaluate(self, row)?);
            }
        }
        values.codes = codes;
        Ok(values)
    }

    /// Counts one evaluation. A row is done when each expression that builds its game has had one.
    fn report_progress(&mut self) -> Result<()> {
        self.evaluations += 1;
        let Self { evaluations, reading, rows, .. } = self;
        self.progress.tick(&mut self.machine, || {
            let builds = |expression: &&Expression| expression.reads().has(Reads::GAME);
            let passes = reading.request.expressions().filter(builds).count().max(1);
            (*evaluations / passes as u64).min(rows.len() as u64)
        })
    }

    fn value(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        reads: Reads,
        row: u32,
        class: Option<u32>,
    ) -> Result<Value> {
        let shard = &self.open.shard;
        let id = self.first_id() + u64::from(row);
        if let Some(class) = class.filter(|class| !self.facts.contains_key(class)) {
            let facts = shard.class(class)?;
            let corners = facts.value.iter().flat_map(|value| {
                Player::BOTH.map(|player| value.thermograph.wall(player).corners().len() as u64)
            });
            self.room.add(FACTS_BYTES + 64 * corners.sum::<u64>())?;
            self.facts.insert(class, facts);
        }
        let game = match reads.within(Reads::FACTS | Reads::ID) {
            true => None,
            false => Some(
                self.importer
                    .game(&mut self.machine, &shard.sides_of(self.rows.start + row as usize)?)?,
            ),
        };
        let facts = class.map(|class| &self.facts[&class]);
        let value = evaluator.value(&mut self.machine, &mut StoredRow { facts, id, game });
        value.or_else(|error| {
            let game = self
                .importer
                .game(&mut self.machine, &shard.sides_of(self.rows.start + row as usize)?)?;
            let name = self.machine.cell(&game, self.reading.context.position(), false)?;
            Err(error
                .help(format!(
                    "the row is the game {name}; if it is an exception, an earlier condition can leave it out"
                ))
                .into())
        })
    }
}
