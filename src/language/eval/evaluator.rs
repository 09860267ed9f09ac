//! Evaluating a checked expression against a row.
//!
//! A [`Row`] may stand for many rows, such as a whole shard or a class, and then knows only what they
//! share. A condition on it is true, false or unknown. It is true or false only if it is so for every
//! row that it stands for, which is what lets a query skip them all.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assemble::braces;
use super::comparison::Members;
use crate::games::facts::Facts;
use crate::games::limit::with_stack;
use crate::games::{Game, Limit, Store};
use crate::language::check::expression::{Operation, Quantifier};
use crate::language::syntax::tree::{Comparator, Id};
use crate::language::{
    Cell, Context, Expression, Fault, Machine, NoValue, Reads, Scalar, Settings, Subexpression,
    SyntaxError, Type, Value,
};

/// Evaluating one term takes about as long as this many look-ups, and so does each item of a list.
const TERM_STEPS: usize = 2;
/// The memory for [`Expression::try_constants`]. A constant that needs more is not tried.
const TRIAL_BYTES: u64 = 32 << 20;

/// What an expression may ask of a row. A stand-in for many rows answers only what they share.
pub(crate) trait Row {
    fn facts(&self) -> Option<&Facts> {
        None
    }

    fn id(&self) -> Option<u64> {
        None
    }

    /// The least and greatest values of a numeric column.
    fn range(&self, _column: &str) -> Option<[Scalar; 2]> {
        None
    }

    fn game(&mut self, _machine: &mut Machine<'_>) -> Result<Value, Fault> {
        Err(Fault::Unknown)
    }

    /// The column at this place among those that the context says are given.
    fn given(&self, _place: usize) -> Option<Value> {
        None
    }

    /// These players' options as a list, if the row has them without its game.
    fn options(&self, _players: Range<usize>) -> Option<Value> {
        None
    }
}

/// No row at all.
impl Row for () {}

/// Every row of one class.
impl Row for &Facts {
    fn facts(&self) -> Option<&Facts> {
        Some(self)
    }
}

/// A game that someone typed, and the type that games have here.
pub(crate) struct Input(pub Value, pub Type);

impl Row for Input {
    fn game(&mut self, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        machine.convert(self.0.clone(), self.1)
    }
}

impl Expression {
    /// Evaluates the constant terms, so that one such as `{2/3|}` fails before any row is read.
    pub(crate) fn try_constants(&self, context: &Context) -> Result<(), SyntaxError> {
        let mut constants =
            (0..self.terms.len()).filter(|&id| self.terms[id].reads == Reads::NOTHING).peekable();
        if constants.peek().is_none() {
            return Ok(());
        }
        let store = Store::with_limits(TRIAL_BYTES, Default::default());
        let mut evaluator = Evaluator::new(self);
        let tried =
            Machine::new(&store, context, Settings::default()).within_one_budget(|machine| {
                constants.try_for_each(|id| evaluator.term(id, machine, &mut ()).map(drop))
            });
        match tried.map_err(|why| evaluator.explain(why)) {
            Err(error) if error.limit() == Some(Limit::Memory) => Ok(()),
            tried => tried,
        }
    }

    /// The value of an expression that reads no row.
    pub(crate) fn constant(&self, machine: &mut Machine<'_>) -> Result<Value, SyntaxError> {
        Evaluator::new(self).value(machine, &mut ())
    }
}

/// Evaluates one expression on many rows, with one machine. Constant terms are computed once.
///
/// Each row has one limit on steps, for all the terms and all the turns of any loop.
pub(crate) struct Evaluator<'e> {
    expression: &'e Expression,
    /// The subexpression that is evaluated.
    root: Id,
    constants: Vec<Option<Value>>,
    /// The set of each `in` term that has been met.
    sets: FxHashMap<Id, Members>,
}

impl<'e> Evaluator<'e> {
    pub(crate) fn new(expression: &'e Expression) -> Self {
        Self::of_part(expression, expression.whole())
    }

    pub(crate) fn of_part(expression: &'e Expression, root: Subexpression) -> Self {
        let constants = vec![None; expression.terms.len()];
        Self { expression, root: root.0, constants, sets: FxHashMap::default() }
    }

    pub(crate) fn value(
        &mut self,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<Value, SyntaxError> {
        let root = self.root;
        let value = machine.within_one_budget(|machine| self.term(root, machine, row));
        value.map_err(|why| self.explain(why))
    }

    pub(crate) fn cell(
        &mut self,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
        ranked: bool,
    ) -> Result<Cell, SyntaxError> {
        let value = self.value(machine, row)?;
        let cell = machine.cell(&value, self.expression.result(), ranked);
        cell.map_err(|limit| self.expression.blame(limit))
    }

    pub(crate) fn holds(
        &mut self,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<bool, SyntaxError> {
        Ok(self.value(machine, row)? == Value::Bool(true))
    }

    /// Whether a condition holds, if what the row knows is enough to tell. An error counts as not
    /// knowing, since no actual row may ever cause it.
    pub(crate) fn decides(&mut self, machine: &mut Machine<'_>, row: &mut dyn Row) -> Option<bool> {
        machine.within_one_budget(|machine| self.is_true(self.root, machine, row)).ok()
    }

    /// The constants that `game` is compared with.
    pub(crate) fn compared_constants(
        &mut self,
        machine: &mut Machine<'_>,
    ) -> Result<Vec<Game>, SyntaxError> {
        let constants = self.terms(&self.expression.compared_constants, machine, &mut ());
        let constants = constants.map_err(|why| self.explain(why))?;
        Ok(constants.iter().filter_map(|value| value.game().ok()).collect())
    }

    /// The values of the expression's probes on one option, or `None` if one of them fails.
    pub(crate) fn probes(&mut self, machine: &mut Machine<'_>, option: Value) -> Option<Vec<Cell>> {
        let expression = self.expression;
        machine.variables.push(option);
        let cells = machine.within_one_budget(|machine| {
            let probe = |&id: &Id| {
                let value = self.term(id, machine, &mut ()).ok()?;
                machine.cell(&value, expression.terms[id].result, false).ok()
            };
            expression.probes.iter().map(probe).collect()
        });
        machine.variables.pop();
        cells
    }

    fn explain(&self, why: NoValue) -> SyntaxError {
        match why {
            NoValue::Error(error) => error,
            NoValue::Fault(fault) => self.expression.blame(fault),
            NoValue::Unknown => self.expression.blame(Fault::Unknown),
        }
    }

    fn term(
        &mut self,
        id: Id,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<Value, NoValue> {
        let term = &self.expression.terms[id];
        if let Operation::Constant(value) = &term.operation {
            return Ok(value.clone());
        }
        if let Some(value) = &self.constants[id] {
            return Ok(value.clone());
        }
        let value = with_stack(|| self.operate(id, machine, row)).map_err(|why| match why {
            NoValue::Fault(fault) => NoValue::Error(self.expression.blame_term(id, &fault)),
            other => other,
        })?;
        if term.reads == Reads::NOTHING {
            self.constants[id] = Some(value.clone());
        }
        Ok(value)
    }

    fn terms(
        &mut self,
        ids: &[Id],
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<SmallVec<[Value; 4]>, NoValue> {
        let mut values = SmallVec::new();
        for &id in ids {
            values.push(self.term(id, machine, row)?);
        }
        Ok(values)
    }

    fn operate(
        &mut self,
        id: Id,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<Value, NoValue> {
        let term = &self.expression.terms[id];
        let value = match term.operation {
            Operation::Constant(ref value) => value.clone(),
            Operation::Variable(depth) => {
                machine.variables[machine.variables.len() - 1 - depth].clone()
            }
            Operation::Id => row.id().ok_or(NoValue::Unknown)?.into(),
            Operation::Column(column) => {
                match row.facts().and_then(|facts| column.read(facts, machine.settings)) {
                    Some(value) => value,
                    None => row.game(machine).and_then(|game| column.compute(machine, game))?,
                }
            }
            Operation::Given(place) => row.given(place).ok_or(NoValue::Unknown)?,
            Operation::Options(ref players, list) => match row.options(players.clone()) {
                Some(options) => options,
                None => self.term(list, machine, row)?,
            },
            Operation::ColumnOf(column, game) => {
                let game = self.term(game, machine, row)?;
                column.compute(machine, game)?
            }
            Operation::Call(function, ref arguments) => {
                match self.terms(arguments, machine, row)? {
                    arguments if arguments.contains(&Value::None) => Value::None,
                    arguments => {
                        let steps = arguments.iter().map(Value::steps_to_compare).sum();
                        machine.kernel.step_counter.spend(steps)?;
                        (function.call)(machine, &arguments)?
                    }
                }
            }
            Operation::Braces(ref lists) => {
                let mut sides = SmallVec::<[_; 2]>::new();
                for list in lists {
                    sides.push(self.terms(list, machine, row)?);
                }
                braces(machine, &sides, term.result)?
            }
            Operation::List(ref items) => self.terms(items, machine, row)?.into_iter().collect(),
            Operation::Convert(inner) => {
                let value = self.term(inner, machine, row)?;
                machine.convert(value, term.result)?
            }
            Operation::Not(inner) => (!self.is_true(inner, machine, row)?).into(),
            Operation::Or(left, right) => self.either_is(true, left, right, machine, row)?.into(),
            Operation::And(left, right) => {
                (!self.either_is(false, left, right, machine, row)?).into()
            }
            Operation::Compare(comparator, left, right) => {
                self.compare(comparator, [left, right], machine, row)?.into()
            }
            Operation::Hinted(hint, sides) => {
                match row.facts().and_then(|facts| hint(facts.value.as_ref()?)) {
                    Some(equal) => equal.into(),
                    None => self.compare(Comparator::Equal, sides, machine, row)?.into(),
                }
            }
            Operation::Among(item, ref members) => {
                self.among(id, item, members, machine, row)?.into()
            }
            Operation::Contains(list, item) => {
                match (self.term(list, machine, row)?, self.term(item, machine, row)?) {
                    (Value::Players(set), Value::Players(some)) => set.0 & some.0 == some.0,
                    (Value::List(items), item) => {
                        machine.kernel.step_counter.spend(items.len() / 4)?;
                        items.contains(&item)
                    }
                    _ => false,
                }
                .into()
            }
            Operation::Quantify(quantifier, list, body) => match self.term(list, machine, row)? {
                Value::List(items) => self.quantify(quantifier, &items, body, machine, row)?,
                _ => Value::None,
            },
        };
        machine.kernel.step_counter.spend(TERM_STEPS * (1 + value.items()))?;
        Ok(value)
    }

    /// A condition that is `none` is not true.
    fn is_true(
        &mut self,
        id: Id,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<bool, NoValue> {
        Ok(self.term(id, machine, row)? == Value::Bool(true))
    }

    /// Whether one of two conditions has the `wanted` truth. The second can settle that even if
    /// the first is unknown.
    fn either_is(
        &mut self,
        wanted: bool,
        first: Id,
        second: Id,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<bool, NoValue> {
        let mut matches = |id| Ok(self.is_true(id, machine, row)? == wanted);
        match matches(first) {
            Ok(found) => Ok(found || matches(second)?),
            Err(NoValue::Unknown) if matches!(matches(second), Ok(true)) => Ok(true),
            Err(why) => Err(why),
        }
    }

    /// If one side is unknown, the range of its column may still settle the comparison.
    fn compare(
        &mut self,
        comparator: Comparator,
        sides: [Id; 2],
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<bool, NoValue> {
        let (unknown, comparator, known) = match sides.map(|id| self.term(id, machine, row)) {
            [Ok(a), Ok(b)] => return Ok(comparator.holds(machine, &a, &b)?),
            [Err(NoValue::Unknown), Ok(Value::Number(known))] => (sides[0], comparator, known),
            [Ok(Value::Number(known)), Err(NoValue::Unknown)] => {
                (sides[1], comparator.mirrored(), known)
            }
            [Err(why), _] | [_, Err(why)] => return Err(why),
        };
        let range = self.range(unknown, machine, row).ok_or(NoValue::Unknown)?;
        comparator.holds_throughout(&range, &known).ok_or(NoValue::Unknown)
    }

    /// Whether `item` is among the `members` of the term `id`. A range may settle this too.
    fn among(
        &mut self,
        id: Id,
        item: Id,
        members: &[Id],
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<bool, NoValue> {
        if !self.sets.contains_key(&id) {
            let members = Members::new(self.terms(members, machine, row)?);
            self.sets.insert(id, members);
        }
        match self.term(item, machine, row) {
            Ok(value) => Ok(self.sets[&id].contains(&value)),
            Err(NoValue::Unknown) => self
                .range(item, machine, row)
                .and_then(|range| self.sets[&id].contains_throughout(&range))
                .ok_or(NoValue::Unknown),
            Err(why) => Err(why),
        }
    }

    /// The least and greatest values of a term, if it is a column whose range the row knows.
    fn range(&self, id: Id, machine: &Machine<'_>, row: &dyn Row) -> Option<[Scalar; 2]> {
        let range = match self.expression.terms[id].operation {
            Operation::Id => row.range("id"),
            Operation::Column(column) => row.range(column.name),
            _ => None,
        };
        // Only temperatures are ever infinite, so the convention leaves other ranges as they are.
        range.map(|ends| ends.map(|end| machine.settings.temperature(end)))
    }

    fn quantify(
        &mut self,
        quantifier: Quantifier,
        items: &[Value],
        body: Id,
        machine: &mut Machine<'_>,
        row: &mut dyn Row,
    ) -> Result<Value, NoValue> {
        let mut count = 0_u64;
        let mut best = None;
        for item in items {
            machine.kernel.step_counter.spend(TERM_STEPS)?;
            machine.variables.push(item.clone());
            let value = self.term(body, machine, row);
            machine.variables.pop();
            let value = value?;
            machine.kernel.step_counter.spend(value.steps_to_compare())?;
            let is_true = value == Value::Bool(true);
            match (quantifier, value) {
                (Quantifier::Any, _) if is_true => return Ok(true.into()),
                (Quantifier::All, _) if !is_true => return Ok(false.into()),
                (Quantifier::Min, Value::Number(next)) => {
                    best = best.into_iter().chain([next]).min()
                }
                (Quantifier::Max, Value::Number(next)) => best = best.max(Some(next)),
                _ => count += u64::from(is_true),
            }
        }
        Ok(match quantifier {
            Quantifier::Any | Quantifier::All => (quantifier == Quantifier::All).into(),
            Quantifier::Count => count.into(),
            Quantifier::Min | Quantifier::Max => best.map_or(Value::None, Value::Number),
        })
    }
}
