//! Evaluating expressions on a block of rows, once for each set of rows that must agree.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::signatures::Signatures;
use super::source::{Open, Source, Stretch};
use crate::Store;
use crate::database::{CodeSlice, Importer};
use crate::error::Result;
use crate::expr::{Cells, Evaluator, Expression, Fault, Machine, Reads, Row, Value};
use crate::facts::Facts;

/// What a filter makes of a class. 0 means that it has not been asked.
const FAILS: u8 = 1;
const HOLDS: u8 = 2;
const UNDECIDED: u8 = 3;
const UNSEEN: u32 = u32::MAX;

struct Stored<'a> {
    facts: Option<&'a Facts>,
    id: u64,
    game: Option<Value>,
}

impl Row for Stored<'_> {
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

/// Rows are counted from the start of the block.
pub(super) struct Block<'a, 's> {
    source: &'a Source<'a>,
    open: &'a Open,
    rows: Range<usize>,
    machine: Machine<'s>,
    importer: Importer<'a>,
    facts: FxHashMap<u32, Facts>,
}

/// The distinct values of an expression, and which of them each row has.
struct Values {
    distinct: IndexSet<Value, FxBuildHasher>,
    codes: Vec<u32>,
}

impl Values {
    fn code_of_true(&self) -> Option<u32> {
        self.distinct.get_index_of(&Value::Bool(true)).map(|code| code as u32)
    }
}

impl<'a, 's> Block<'a, 's> {
    pub(super) fn new(
        source: &'a Source<'a>,
        open: &'a Open,
        rows: Range<usize>,
        store: &'s Store,
    ) -> Self {
        let machine = Machine::new(store, &source.context, source.settings);
        let importer =
            Importer::new(source.base, source.context.position() == crate::expr::Type::Form);
        Self { source, open, rows, machine, importer, facts: FxHashMap::default() }
    }

    fn classes(&self) -> Result<CodeSlice<'a>> {
        self.open.shard.class_codes(self.rows.clone())
    }

    /// The row's position in the database.
    pub(super) fn id(&self, row: u32) -> u64 {
        self.open.first_id + self.rows.start as u64 + u64::from(row)
    }

    /// What the block's ranges alone make of the filter.
    fn decision(&mut self) -> Option<bool> {
        let Some(filter) = self.source.filter else { return Some(true) };
        let ids = self.id(0)..self.id(self.rows.len() as u32);
        Evaluator::new(filter).decides(
            &mut self.machine,
            &mut Stretch { summary: &self.open.shard.summary, ids, facts: None },
        )
    }

    #[inline(always)]
    fn class_decision(&mut self, filter: &mut Evaluator<'_>, class: u32) -> Result<u8> {
        // Relaxed: every thread that fills a slot fills it alike.
        match self.open.decisions[class as usize].load(Relaxed) {
            0 => self.decide_class(filter, class),
            known => Ok(known),
        }
    }

    #[inline(never)]
    fn decide_class(&mut self, filter: &mut Evaluator<'_>, class: u32) -> Result<u8> {
        let Open { shard, first_id, decisions } = self.open;
        let (facts, ids) = (shard.class(class)?, *first_id..first_id + shard.len() as u64);
        let decided = filter.decides(
            &mut self.machine,
            &mut Stretch { summary: &shard.summary, ids, facts: Some(&facts) },
        );
        let decision = decided.map_or(UNDECIDED, |holds| if holds { HOLDS } else { FAILS });
        decisions[class as usize].store(decision, Relaxed);
        Ok(decision)
    }

    /// The rows that meet the filter.
    pub(super) fn select(&mut self) -> Result<Vec<u32>> {
        let all = 0..self.rows.len() as u32;
        let decision = self.decision();
        let (None, Some(filter)) = (decision, self.source.filter) else {
            return Ok(if decision == Some(true) { all.collect() } else { Vec::new() });
        };
        if filter.reads().within(Reads::COMPARISONS) {
            let mut rows: Vec<u32> = all.collect();
            let values = self.values(filter, &rows)?;
            let (holds, mut codes) = (values.code_of_true(), values.codes.into_iter());
            rows.retain(|_| codes.next() == holds);
            return Ok(rows);
        }
        let (classes, mut evaluator) = (self.classes()?.to_vec(), Evaluator::new(filter));
        let (mut rows, mut undecided) = (Vec::new(), Vec::new());
        for (row, &class) in all.zip(&classes) {
            match self.class_decision(&mut evaluator, class)? {
                FAILS => continue,
                UNDECIDED => undecided.push(row),
                _ => {}
            }
            rows.push(row);
        }
        if !undecided.is_empty() {
            let values = self.values(filter, &undecided)?;
            let holds = values.code_of_true();
            let mut verdicts = undecided.iter().zip(values.codes).peekable();
            rows.retain(|row| {
                verdicts
                    .next_if(|verdict| verdict.0 == row)
                    .is_none_or(|(_, code)| Some(code) == holds)
            });
        }
        Ok(rows)
    }

    /// How many rows meet the filter.
    pub(super) fn count(&mut self) -> Result<u64> {
        match self.decision() {
            Some(holds) => Ok(u64::from(holds) * self.rows.len() as u64),
            None => Ok(self.census()?.iter().sum()),
        }
    }

    /// How many rows of each class meet the filter.
    pub(super) fn census(&mut self) -> Result<Vec<u64>> {
        let (classes, class_count) = (self.classes()?, self.open.shard.class_count());
        let mut filter = self.source.filter.map(Evaluator::new);
        if self.source.filter.is_none_or(|filter| filter.reads().within(Reads::FACTS)) {
            let (mut counts, mut decided) = (classes.histogram(class_count), true);
            for (class, count) in (0..).zip(&mut counts).filter(|(_, count)| **count > 0) {
                let decision = filter
                    .as_mut()
                    .map_or(Ok(HOLDS), |filter| self.class_decision(filter, class))?;
                decided &= decision != UNDECIDED;
                *count *= u64::from(decision == HOLDS);
            }
            if decided {
                return Ok(counts);
            }
        }
        let mut counts = vec![0; class_count];
        self.select()?.into_iter().for_each(|row| counts[classes.get(row as usize) as usize] += 1);
        Ok(counts)
    }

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

    /// The cells of an expression for some rows. With `ranked`, games can be sorted.
    pub(super) fn cells(
        &mut self,
        expression: &Expression,
        rows: &[u32],
        ranked: bool,
    ) -> Result<Cells> {
        let values = self.values(expression, rows)?;
        self.print(expression, values, ranked)
    }

    fn print(&mut self, expression: &Expression, values: Values, ranked: bool) -> Result<Cells> {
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

    fn values(&mut self, expression: &Expression, rows: &[u32]) -> Result<Values> {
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
            let mut known = vec![UNSEEN; self.open.shard.class_count()];
            for &row in rows {
                let known = &mut known[class_of(row).unwrap_or(0) as usize];
                if *known == UNSEEN {
                    *known = evaluate(self, row)?;
                }
                codes.push(*known);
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
        let (shard, id) = (&self.open.shard, self.id(row));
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
        let value = evaluator.value(&mut self.machine, &mut Stored { facts, id, game });
        value.or_else(|error| {
            let game = self
                .importer
                .game(&mut self.machine, &shard.sides_of(self.rows.start + row as usize)?)?;
            let name = self.machine.cell(&game, self.source.context.position(), false)?;
            Err(error
                .help(format!(
                    "the row is the game {name}; if it is an exception, an earlier condition can leave it out"
                ))
                .into())
        })
    }
}
