//! Evaluating an expression on a block, with no more of each row than the expression needs.
//!
//! An expression's [`Reads`] say what it needs. The source gives each row a key that fixes that much
//! of it, and builds only that much of the first row with each key. A condition can also be tried on
//! less than it needs, which may already decide it.

use super::coded::Values;
use super::keys::Keys;
use super::worker::Worker;
use crate::games::facts::Facts;
use crate::language::{
    Evaluator, Expression, Fault, Machine, Reads, Row, Subexpression, SyntaxError, Value,
};
use crate::runtime::Result;

/// The least that rows must share for an expression to be the same on them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// The stored columns.
    Class,
    /// Those, and a summary of each player's options.
    Sides,
    Value,
    /// The value, and the id or a column that the source gives.
    Row,
}

impl Level {
    pub(crate) fn of(needs: Reads) -> Self {
        if needs.within(Reads::FACTS) {
            Self::Class
        } else if needs.within(Reads::SIDES) {
            Self::Sides
        } else if needs.has(Reads::ID | Reads::GIVEN | Reads::PARTNERS) {
            Self::Row
        } else {
            Self::Value
        }
    }
}

/// Whether a row's game must be built, for an expression that reads this.
pub(crate) fn needs_game(needs: Reads) -> bool {
    !needs.within(Reads::FACTS | Reads::ID | Reads::GIVEN)
}

/// As much of a row as was asked for. The rest is unknown.
pub(crate) struct PartialRow<'a> {
    pub facts: Option<&'a Facts>,
    pub id: Option<u64>,
    pub game: Option<&'a Value>,
    pub given: &'a dyn Fn(usize) -> Option<Value>,
}

impl Row for PartialRow<'_> {
    fn facts(&self) -> Option<&Facts> {
        self.facts
    }

    fn id(&self) -> Option<u64> {
        self.id
    }

    fn game(&mut self, _: &mut Machine<'_>) -> Result<Value, Fault> {
        self.game.cloned().ok_or(Fault::Unknown)
    }

    fn given(&self, place: usize) -> Option<Value> {
        (self.given)(place)
    }
}

/// A block whose rows are built only as far as they are needed. Lists of rows always ascend.
pub(crate) trait LazyRows<'a> {
    fn worker(&mut self) -> &mut Worker<'a>;

    /// Keys that two rows share only if they agree on `needs`, as far as `expression` can tell.
    fn keys(&mut self, expression: &'a Expression, needs: Reads, rows: &[u32]) -> Result<Keys<'a>>;

    /// Builds what `needs` names of a row, and calls `visit` on that.
    fn with_row<T>(
        &mut self,
        row: u32,
        needs: Reads,
        visit: impl FnOnce(&mut Machine<'a>, &mut PartialRow<'_>) -> T,
    ) -> Result<T>;

    /// Names a row in an error, as in "the row is the game *2".
    fn describe(&mut self, row: u32) -> Result<String>;

    /// Like [`Self::with_row`], for an evaluation. It counts as progress, and its error names the row.
    fn evaluate<T>(
        &mut self,
        row: u32,
        needs: Reads,
        evaluate: impl FnOnce(&mut Machine<'a>, &mut PartialRow<'_>) -> Result<T, SyntaxError>,
    ) -> Result<T> {
        match self.with_row(row, needs, evaluate)? {
            Ok(answer) => self.worker().count_evaluation().map(|()| answer),
            Err(error) => {
                let row = self.describe(row)?;
                let help =
                    format!("{row}; if it is an exception, an earlier condition can leave it out");
                Err(error.help(help).into())
            }
        }
    }

    /// The values of a subexpression on some rows.
    fn values(
        &mut self,
        expression: &'a Expression,
        subexpression: Subexpression,
        rows: &[u32],
    ) -> Result<Values> {
        let mut values = Values::default();
        if rows.is_empty() {
            return Ok(values);
        }
        let needs = expression.reads_in(subexpression);
        let mut evaluator = Evaluator::of_part(expression, subexpression);
        let keys = self.keys(expression, needs, rows)?;
        self.worker().charge(4 * keys.bound)?;
        values.codes = keys.evaluate_once(|place, _| {
            let value =
                self.evaluate(rows[place], needs, |machine, row| evaluator.value(machine, row))?;
            values.code(value, self.worker())
        })?;
        Ok(values)
    }

    /// Keeps the rows for which a subexpression of the filter holds.
    fn keep_where(
        &mut self,
        filter: &'a Expression,
        condition: Subexpression,
        rows: &mut Vec<u32>,
    ) -> Result<()> {
        self.values(filter, condition, rows)?.keep_where_true(rows);
        Ok(())
    }
}
