//! Questions about a row's game that its stored facts answer, always or for many rows.
//!
//! A shortcut never changes an answer. It only spares building the game.

use super::check::{Checked, Checker};
use super::columns::COLUMNS;
use super::expression::Operation;
use super::syntax::{Comparator, Id};
use super::{Reads, Type, Value};
use crate::facts::ValueFacts;
use crate::{Dyadic, Outcome, Player, Relation, Temperature};

/// Whether two games are equal, where the facts about the row's game tell.
pub(super) type Hint = fn(&ValueFacts) -> Option<bool>;

/// How a game with this outcome compares with 0.
pub(super) fn against_zero(outcome: Outcome) -> Relation {
    Relation::new(outcome.wins_second(Player::Right), outcome.wins_second(Player::Left))
}

/// A game that is its own negative favours nobody, and its thermograph is its own mirror image.
fn is_own_negative(facts: &ValueFacts) -> Option<bool> {
    let [left, right] = Player::BOTH.map(|player| facts.thermograph.wall(player));
    let is_symmetric =
        left.corners().iter().map(|&(t, value)| (t, -value)).eq(right.corners().iter().copied());
    match facts.outcome {
        _ if facts.nimber => Some(true),
        Outcome::Next if is_symmetric => None,
        _ => Some(false),
    }
}

/// A game that is not hot reduces to a number.
fn is_reduced(facts: &ValueFacts) -> Option<bool> {
    let (temperature, zero) = (facts.thermograph.temperature(), Temperature::Finite(Dyadic::ZERO));
    (temperature <= zero).then_some(temperature < zero)
}

impl Checker<'_> {
    /// The row's `game` among two terms, if the other is the number 0.
    fn game_against_zero(&self, [a, b]: [Id; 2]) -> Option<Id> {
        let zero = Value::from(0_u64);
        let is_zero = |term: Id| matches!(&self.out.terms[term].operation, Operation::Constant(value) if *value == zero);
        let mut pairs = [(a, b), (b, a)].into_iter();
        let (game, _) =
            pairs.find(|&(game, other)| self.is_column(game, "game") && is_zero(other))?;
        self.context.representation.has_values().then_some(game)
    }

    /// Turns a term that is the row's game into its outcome.
    fn read_outcome_instead(&mut self, game: Id) {
        let outcome = COLUMNS.iter().find(|column| column.name == "outcome");
        let term = &mut self.out.terms[game];
        term.operation = Operation::Column(outcome.expect("it is a column"));
        (term.result, term.reads) = (Type::Outcome, Reads::FACTS);
    }

    /// `game >= 0` is `outcome in (L, P)`, and so on. No other term may use these two.
    pub(super) fn compare_with_zero(
        &mut self,
        comparator: Comparator,
        parts: [Id; 2],
        node: Id,
    ) -> Option<Id> {
        let game = self.game_against_zero(parts)?;
        let comparator = if game == parts[0] { comparator } else { comparator.mirrored() };
        self.read_outcome_instead(game);
        let outcomes = Outcome::ALL
            .into_iter()
            .filter(|&outcome| comparator.accepts(against_zero(outcome)))
            .map(|outcome| self.constant(Value::Outcome(outcome), Type::Outcome, node))
            .collect();
        Some(self.push(Operation::Among(game, outcomes), Type::Bool, &[game], node))
    }

    /// `compare(game, 0)` and `confused(game, 0)`, likewise.
    pub(super) fn call_with_zero(&mut self, name: &str, parts: &[Id], node: Id) -> Option<Checked> {
        let parts: [Id; 2] = parts.try_into().ok()?;
        let game = self.game_against_zero(parts)?;
        let symbol = match name {
            "confused" => "confused with 0",
            "compare" if game == parts[0] => "against 0",
            "compare" => "0 against",
            _ => return None,
        };
        self.read_outcome_instead(game);
        Some(self.operator(symbol, vec![game], node))
    }

    /// The hint for `game = -game` or `game = reduced(game)`, if these terms are one of those.
    pub(super) fn equality_hint(&self, [a, b]: [Id; 2]) -> Option<Hint> {
        let other = [(a, b), (b, a)].into_iter().find(|&(game, _)| self.is_column(game, "game"))?.1;
        match &self.out.terms[other].operation {
            Operation::Call(function, arguments)
                if function.result == Type::Game
                    && matches!(arguments[..], [only] if self.is_column(only, "game")) =>
            {
                match function.name {
                    "-" => Some(is_own_negative),
                    "reduced" => Some(is_reduced),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
