//! How much of a row an expression reads, and a row of which only so much is known.

use crate::games::facts::Facts;
use crate::language::{Expression, Fault, Machine, Reads, Row, Value};
use crate::rules::Positions;

/// The place of `cells` among the columns that a row gives. The other is `position`.
const CELLS: usize = 1;

/// The least that rows must share for an expression to be the same on them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Class,
    Value,
    ValueAndCells,
    Row,
}

impl Level {
    pub(super) fn of(expression: &Expression) -> Self {
        let of_given = |place| if place == CELLS { Self::ValueAndCells } else { Self::Row };
        let of_id = expression.reads().has(Reads::ID).then_some(Self::Row);
        let of_game = reads_game(expression).then_some(Self::Value);
        expression.given().map(of_given).chain(of_id).chain(of_game).max().unwrap_or(Self::Class)
    }
}

/// Whether it needs the value itself, and not only its stored columns.
pub(super) fn reads_game(expression: &Expression) -> bool {
    !expression.reads().within(Reads::FACTS | Reads::ID | Reads::GIVEN)
}

/// As much of a row as is known at some level.
pub(super) struct PositionRow<'a> {
    pub positions: &'a Positions,
    pub facts: Option<Facts>,
    pub game: Option<Value>,
    pub id: Option<u64>,
    /// The number that stands for its position.
    pub code: Option<u128>,
}

impl Row for PositionRow<'_> {
    fn facts(&self) -> Option<&Facts> {
        self.facts.as_ref()
    }

    fn id(&self) -> Option<u64> {
        self.id
    }

    fn game(&mut self, _: &mut Machine<'_>) -> Result<Value, Fault> {
        self.game.clone().ok_or(Fault::Unknown)
    }

    fn given(&self, place: usize) -> Option<Value> {
        Some(match place {
            CELLS => u64::from(self.positions.cells(self.code?)).into(),
            _ => self.positions.position(self.code?).to_string().as_str().into(),
        })
    }
}
