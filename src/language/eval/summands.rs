//! Sums that are not added up, as only their outcome, their mean or a comparison is asked for.

use std::ops::RangeInclusive;

use itertools::{Either, Itertools};

use super::evaluator::Pass;
use crate::games::limit::with_stack;
use crate::games::{Dyadic, Game, Outcome, Player, Store};
use crate::language::check::expression::Operation;
use crate::language::library::positions::named_position;
use crate::language::syntax::tree::{Comparator, Id};
use crate::language::{Expression, Fault, Machine, NoValue, Reads, Type, Value};
use crate::rules::{AnyRules, Position};

/// A multiple is taken apart if it has at most so many copies.
const MOST_COPIES: u64 = 1 << 12;
/// A few games that are born by this day are added up, as a query meets the same sums again.
const LAST_DAY_TO_ADD: u64 = 4;
const GAMES_TO_ADD: RangeInclusive<usize> = 3..=5;

#[derive(Clone, Default)]
pub(crate) struct Summands {
    games: Vec<Game>,
    /// Those that have not been valued, each with whether it is negated.
    positions: Vec<(AnyRules, Position, bool)>,
    /// It is kept once it is found.
    outcome: Option<Outcome>,
}

/// Whether adding these games up is likely to be quicker than playing in their sum.
fn are_few_and_small<'a>(games: impl Iterator<Item = &'a Game> + Clone, store: &Store) -> bool {
    let mut games = games.filter(|&&game| game != Game::ZERO);
    GAMES_TO_ADD.contains(&games.clone().count())
        && games.all(|&game| store.birthday(game) <= LAST_DAY_TO_ADD)
}

impl Summands {
    pub(crate) fn of_position(rules: &AnyRules, position: &Position) -> Self {
        Self { positions: vec![(rules.clone(), position.clone(), false)], ..Self::default() }
    }

    /// Adds some others, or takes them away.
    fn include(
        &mut self,
        others: Self,
        is_negated: bool,
        machine: &mut Machine<'_>,
    ) -> Result<(), Fault> {
        for game in others.games.into_iter().filter(|&game| game != Game::ZERO) {
            self.games.push(if is_negated { machine.kernel.neg(game)? } else { game });
        }
        let positions = others.positions.into_iter();
        self.positions.extend(positions.map(|(rules, it, sign)| (rules, it, sign != is_negated)));
        self.outcome = None;
        Ok(())
    }

    /// Replaces each position by its values, but for those of one ruleset.
    fn value_positions(
        &mut self,
        but: Option<&AnyRules>,
        machine: &mut Machine<'_>,
    ) -> Result<(), Fault> {
        let Machine { kernel, calculator, .. } = machine;
        let mut values = Vec::new();
        for (rules, position, is_negated) in self.positions.iter().filter(|it| Some(&it.0) != but) {
            for summand in position.summands() {
                let value =
                    calculator.value(kernel.store, rules, summand).map_err(|it| rules.fault(it))?;
                values.push(if *is_negated { kernel.neg(value)? } else { value });
            }
        }
        self.games.extend(values);
        self.positions.retain(|it| Some(&it.0) == but);
        Ok(())
    }

    /// Whether each of some players wins by moving first. A search can play in only one ruleset.
    fn wins(&mut self, players: &[Player], machine: &mut Machine<'_>) -> Result<Vec<bool>, Fault> {
        let largest = match self.positions.iter().map(|it| &it.0).all_equal() {
            true => self.positions.first(),
            false => self.positions.iter().max_by_key(|it| it.1.to_string().len()),
        };
        let Some(rules) = largest.map(|it| it.0.clone()) else {
            if are_few_and_small(self.games.iter(), machine.kernel.store) {
                let last = self.games.pop().expect("there are a few");
                self.games = vec![self.total(machine)?, last];
            }
            return Ok(players
                .iter()
                .map(|&it| machine.kernel.wins_sum(&self.games, it))
                .try_collect()?);
        };
        self.value_positions(Some(&rules), machine)?;
        let positions =
            self.positions.iter().map(|(_, position, is_negated)| (position, *is_negated));
        let wins = machine.calculator.wins(
            machine.kernel.store,
            &rules,
            (positions, &self.games),
            players,
        );
        wins.map_err(|error| rules.fault(error))
    }

    fn outcome(&mut self, machine: &mut Machine<'_>) -> Result<Outcome, Fault> {
        if let Some(outcome) = self.outcome {
            return Ok(outcome);
        }
        let wins = self.wins(&Player::BOTH, machine)?;
        Ok(*self.outcome.insert(Outcome::new(wins[0], wins[1])))
    }

    /// Whether the sum compares in this way with 0.
    fn against_zero(
        &mut self,
        comparator: Comparator,
        machine: &mut Machine<'_>,
    ) -> Result<bool, Fault> {
        let loser = match comparator {
            Comparator::AtMost => Player::Left,
            Comparator::AtLeast => Player::Right,
            _ => return Ok(comparator.accepts(self.outcome(machine)?.against_zero())),
        };
        Ok(!self.wins(&[loser], machine)?[0])
    }

    /// The game of a row. In misère play that is one position, as no sum is taken apart there.
    pub(crate) fn game(&mut self, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        match self.misere_position(machine) {
            Some((rules, position)) => machine.solve(rules, position).map_err(|it| rules.fault(it)),
            None => Ok(self.total(machine)?.into()),
        }
    }

    fn misere_position(&self, machine: &Machine<'_>) -> Option<(&AnyRules, &Position)> {
        machine.representation.universe()?;
        let [(rules, position, false)] = &self.positions[..] else {
            unreachable!("only a row's position is left unsolved in misère play")
        };
        Some((rules, position))
    }

    fn total(&mut self, machine: &mut Machine<'_>) -> Result<Game, Fault> {
        self.value_positions(None, machine)?;
        machine.kernel.total(self.games.iter().copied().map(Ok))
    }

    /// One column of the sum, which is its outcome or its mean.
    pub(super) fn column(&mut self, name: &str, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        if let Some((rules, position)) = self.misere_position(machine) {
            return machine.winner(rules, position).map_err(|error| rules.fault(error));
        } else if name == "outcome" {
            return self.outcome(machine).map(Value::Outcome);
        }
        self.value_positions(None, machine)?;
        let mut mean = Dyadic::ZERO;
        for &game in &self.games {
            mean = mean.checked_add(machine.kernel.thermograph(game)?.mean())?;
        }
        Ok(mean.into())
    }
}

/// Whether a column is one that [`Summands::column`] gives.
pub(super) fn needs_no_form(column: &str) -> bool {
    matches!(column, "outcome" | "mean")
}

impl Expression {
    /// Whether the row's game is of use to it only as [`Summands`]. This decides only how soon that is
    /// added up.
    pub(crate) fn needs_only_summands(&self) -> bool {
        let is_game =
            |id: Id| matches!(self.terms[id].operation, Operation::Column(it) if it.name == "game");
        let mut is_enough = !is_game(self.root);
        for (id, term) in self.terms.iter().enumerate() {
            let takes_summands = match term.operation {
                Operation::Column(column) => {
                    is_enough &= column.name == "game" || needs_no_form(column.name);
                    continue;
                }
                Operation::Compare(..) => true,
                Operation::Call(function, _) => {
                    matches!(function.name, "compare" | "confused") || self.is_sum(id)
                }
                _ => false,
            };
            term.operation
                .for_each_operand(|operand| is_enough &= takes_summands || !is_game(operand));
        }
        is_enough
    }

    /// Whether a term is a game that can be taken apart: a sum, a negative, a multiple or a position.
    pub(super) fn is_sum(&self, id: Id) -> bool {
        let Operation::Call(function, _) = self.terms[id].operation else { return false };
        function.result == Type::Game
            && matches!(function.name, "+" | "-" | "times" | "·" | "position")
    }
}

impl Pass<'_, '_> {
    /// Whether a term is a game that has not been added up.
    pub(super) fn has_summands(&mut self, mut id: Id) -> bool {
        // The negative of one game is quick to build, and then quicker to compare than to play.
        while let Operation::Call(function, operands) = &self.expression.terms[id].operation
            && let ("-", &[negated]) = (function.name, &operands[..])
        {
            id = negated;
        }
        match self.expression.terms[id].operation {
            Operation::Column(column) => column.name == "game" && self.row.summands().is_some(),
            _ => self.expression.is_sum(id),
        }
    }

    /// The summands of a term that is a game, unless it is none. `whole` is what is asked about them.
    pub(super) fn summands(&mut self, id: Id, whole: Id) -> Result<Option<Summands>, NoValue> {
        let expression = self.expression;
        let terms = &expression.terms;
        // A constant is added up only once, for all the rows.
        let is_kept = terms[id].reads == Reads::NOTHING && terms[whole].reads != Reads::NOTHING;
        let found = match &terms[id].operation {
            _ if is_kept || !self.has_summands(id) => Either::Left(self.term(id)?),
            Operation::Call(function, operands) => {
                let found = with_stack(|| self.summands_of_call(function.name, operands, whole));
                match found.map_err(|why| self.blamed(id, why))? {
                    Some(summands) => Either::Right(summands),
                    None => Either::Left(self.term(id)?),
                }
            }
            _ => return Ok(self.row.summands().cloned()),
        };
        Ok(match found {
            Either::Left(Value::None) => None,
            Either::Left(game) => {
                Some(Summands { games: vec![game.game()?], ..Summands::default() })
            }
            Either::Right(summands) => Some(summands),
        })
    }

    /// The summands of a call, unless it must be evaluated as usual.
    fn summands_of_call(
        &mut self,
        name: &str,
        operands: &[Id],
        whole: Id,
    ) -> Result<Option<Summands>, NoValue> {
        let is_game = |id: Id| self.expression.terms[id].result == Type::Game;
        let (first, term, copies) = match (name, operands) {
            ("position", _) => {
                let arguments = self.terms(operands)?;
                let named = (!arguments.contains(&Value::None)).then(|| named_position(&arguments));
                let named = named.transpose()?.filter(|(rules, _)| !rules.description().is_loopy);
                return Ok(named.map(|(rules, it)| Summands::of_position(&rules, &it)));
            }
            ("+", &[first, second]) => (Some(first), second, Some(1)),
            ("-", &[first, second]) => (Some(first), second, Some(-1)),
            ("-", &[only]) => (None, only, Some(-1)),
            (_, &[game, count]) if !is_game(count) => (None, game, self.copies(count)?),
            (_, &[count, game]) => (None, game, self.copies(count)?),
            _ => return Ok(None),
        };
        let first = first.map_or(Ok(Some(Summands::default())), |it| self.summands(it, whole))?;
        let Some((mut sum, copies)) = first.zip(copies.filter(|&copies| copies != 0)) else {
            return Ok(None);
        };
        let Some(term) = self.summands(term, whole)? else { return Ok(None) };
        let count = (term.games.len() + term.positions.len()) as u64;
        if copies.unsigned_abs() > 1
            && copies.unsigned_abs().saturating_mul(count.max(1)) > MOST_COPIES
        {
            return Ok(None);
        }
        for copy in std::iter::repeat_n(term, copies.unsigned_abs() as usize) {
            self.machine.kernel.step_counter.spend(1 + count as usize)?;
            sum.include(copy, copies < 0, self.machine)?;
        }
        Ok(Some(sum))
    }

    /// The value of a term, if that is an integer.
    fn copies(&mut self, id: Id) -> Result<Option<i64>, NoValue> {
        Ok(match self.term(id)? {
            Value::Game(game) => {
                self.machine.kernel.store.as_number(game).and_then(Dyadic::to_integer)
            }
            number => number.integer().ok(),
        })
    }

    /// Whether two terms are games, of which one has not been added up.
    pub(super) fn are_sums(&mut self, sides: [Id; 2]) -> bool {
        sides.iter().all(|&id| self.expression.terms[id].result == Type::Game)
            && sides.iter().any(|&id| self.has_summands(id))
    }

    /// The first of two games less the second, unless one is none.
    fn difference(&mut self, [first, second]: [Id; 2]) -> Result<Option<Summands>, NoValue> {
        let terms = &self.expression.terms;
        let whole = if terms[first].reads == Reads::NOTHING { second } else { first };
        let sides = self.summands(first, whole)?.zip(self.summands(second, whole)?);
        let Some(mut sides) = sides.map(<[Summands; 2]>::from) else { return Ok(None) };
        let games = sides.iter().flat_map(|side| &side.games);
        let are_small = are_few_and_small(games, self.machine.kernel.store);
        for side in sides.iter_mut().filter(|side| are_small && side.positions.is_empty()) {
            side.games = vec![side.total(self.machine)?];
        }
        let [mut difference, second] = sides;
        difference.include(second, true, self.machine)?;
        Ok(Some(difference))
    }

    /// Whether two games that [`Self::are_sums`] compare in this way, unless one is none.
    pub(super) fn compare_sums(
        &mut self,
        comparator: Comparator,
        sides: [Id; 2],
    ) -> Result<Option<bool>, NoValue> {
        let difference = self.difference(sides)?;
        Ok(difference.map(|mut it| it.against_zero(comparator, self.machine)).transpose()?)
    }

    /// `compare` or `confused` of two games that [`Self::are_sums`].
    pub(super) fn relate_sums(&mut self, function: &str, sides: [Id; 2]) -> Result<Value, NoValue> {
        let Some(mut difference) = self.difference(sides)? else { return Ok(Value::None) };
        let outcome = difference.outcome(self.machine)?;
        Ok(match function {
            "confused" => (outcome == Outcome::Next).into(),
            _ => Value::Relation(outcome.against_zero()),
        })
    }
}
