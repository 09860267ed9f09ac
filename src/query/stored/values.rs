//! Evaluating an expression on a block of stored rows, once for each set of rows that must agree.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::StoredBlock;
use super::signatures::Signatures;
use crate::error::Result;
use crate::expr::{Cells, Evaluator, Expression, Fault, Machine, Reads, Row, Value};
use crate::facts::Facts;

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

/// The distinct values of an expression, and which of them each row has.
pub(super) struct Values {
    distinct: IndexSet<Value, FxBuildHasher>,
    pub codes: Vec<u32>,
}

impl Values {
    pub(super) fn code_of_true(&self) -> Option<u32> {
        self.distinct.get_index_of(&Value::Bool(true)).map(|code| code as u32)
    }
}

impl StoredBlock<'_, '_> {
    /// The cells of an expression that reads only stored columns, for whole classes.
    pub(super) fn class_cells(
        &mut self,
        expression: &Expression,
        classes: &[u32],
    ) -> Result<Cells> {
        let mut evaluator = Evaluator::new(expression);
        let mut values =
            Values { distinct: IndexSet::default(), codes: Vec::with_capacity(classes.len()) };
        for &class in classes {
            let value = evaluator.value(&mut self.machine, &mut &self.open.shard.class(class)?)?;
            values.codes.push(values.distinct.insert_full(value).0 as u32);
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
        let cell = |value| {
            self.machine
                .cell(value, expression.result(), ranked)
                .map_err(|limit| expression.blame(limit))
        };
        Ok(Cells {
            cells: values.distinct.iter().map(cell).collect::<Result<_, _>>()?,
            codes: values.codes,
        })
    }

    pub(super) fn values(&mut self, expression: &Expression, rows: &[u32]) -> Result<Values> {
        let (reads, mut evaluator) = (expression.reads(), Evaluator::new(expression));
        let (mut distinct, mut codes) = (IndexSet::default(), Vec::with_capacity(rows.len()));
        let Some(&last) = rows.last() else { return Ok(Values { distinct, codes }) };
        // Only the pages up to the last row are read, which matters under a small limit.
        let span = self.rows.start..self.rows.start + last as usize + 1;
        let classes = match reads.within(Reads::COMPARISONS | Reads::ID | Reads::GAME) {
            true => None,
            false => Some(self.open.shard.class_codes(span.clone())?),
        };
        let class_of = |row: u32| classes.map(|classes| classes.get(row as usize));
        let mut signatures =
            match reads.within(Reads::FACTS | Reads::COMPARISONS) && !reads.within(Reads::FACTS) {
                true => {
                    let constants = evaluator.compared_constants(&mut self.machine)?;
                    Signatures::new(constants, &mut self.machine.kernel, &self.open.shard, span)?
                }
                false => None,
            };
        let mut evaluate = |block: &mut Self, row: u32| -> Result<u32> {
            let value = block.value(&mut evaluator, reads, row, class_of(row))?;
            Ok(distinct.insert_full(value).0 as u32)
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
            let (mut known, mut previous) = (FxHashMap::default(), None);
            for &row in rows {
                let signature = signatures.of(&mut self.machine, &mut self.importer, row)?;
                let key = (signature, class_of(row).unwrap_or(0));
                let code = match previous
                    .filter(|&(previous, _)| previous == key)
                    .map(|(_, code)| code)
                    .or_else(|| known.get(&key).copied())
                {
                    Some(code) => code,
                    None => *known.entry(key).or_insert(evaluate(self, row)?),
                };
                previous = Some((key, code));
                codes.push(code);
            }
        } else {
            for &row in rows {
                codes.push(evaluate(self, row)?);
            }
        }
        Ok(Values { distinct, codes })
    }

    fn value(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        reads: Reads,
        row: u32,
        class: Option<u32>,
    ) -> Result<Value> {
        let (shard, id) = (&self.open.shard, self.first_id() + u64::from(row));
        if let Some(class) = class.filter(|class| !self.facts.contains_key(class)) {
            self.facts.insert(class, shard.class(class)?);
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
