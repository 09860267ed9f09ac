//! Comparisons: which types may be compared, and what the answer is.

use rustc_hash::FxHashSet;

use super::check::{Checked, Checker};
use super::expression::Operation;
use super::syntax::{Comparator, Id, Node};
use super::{Fault, Machine, Pitfall, Reads, Scalar, Type, Value};
use crate::Dyadic;

/// Columns that some rows lack, each with the column that says whether a row has it.
const GUARDS: [(&str, &str); 2] = [("atomic_weight", "dicotic"), ("value", "number_game")];

impl Comparator {
    /// The comparator that gives the same answer when its operands change places.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    /// `none` equals only itself, and is neither less nor greater than anything.
    pub(super) fn holds(
        self,
        machine: &mut Machine<'_>,
        a: &Value,
        b: &Value,
    ) -> Result<bool, Fault> {
        match (a, b) {
            (Value::Number(Scalar::Finite(_)), Value::Game(_)) => {
                let a = machine.convert(a.clone(), Type::Game)?;
                return self.holds(machine, &a, b);
            }
            // An infinity is beyond every game, as it is beyond 0.
            (Value::Number(_), Value::Game(_)) => {
                return self.holds(machine, a, &Dyadic::ZERO.into());
            }
            (Value::Game(_), Value::Number(_)) => return self.mirrored().holds(machine, b, a),
            _ => {}
        }
        let equal = match (a, b) {
            (Value::List(a), Value::List(b)) => {
                FxHashSet::from_iter(&**a) == FxHashSet::from_iter(&**b)
            }
            _ => a == b,
        };
        let (low, high) = match self {
            Self::Equal | Self::Unequal => return Ok(equal == (self == Self::Equal)),
            Self::Less | Self::Greater if equal => return Ok(false),
            Self::Less | Self::AtMost => (a, b),
            Self::Greater | Self::AtLeast => (b, a),
        };
        Ok(match (low, high) {
            (Value::Number(low), Value::Number(high)) => low <= high,
            (&Value::Game(low), &Value::Game(high)) => machine.kernel.le(low, high)?,
            _ => false,
        })
    }

    /// The answer that every number from `low` to `high` gives against `other`, if they agree.
    pub(super) fn holds_throughout(
        self,
        [low, high]: &[Scalar; 2],
        other: &Scalar,
    ) -> Option<bool> {
        let test = |x: &Scalar| match self {
            Self::Equal => x == other,
            Self::Unequal => x != other,
            Self::Less => x < other,
            Self::AtMost => x <= other,
            Self::Greater => x > other,
            Self::AtLeast => x >= other,
        };
        let straddles = self.is_equality() && low < other && other < high;
        (!straddles && test(low) == test(high)).then(|| test(low))
    }
}

impl Checker<'_> {
    /// Whether a node is `form` or `form(g)`, which compare as trees.
    fn is_tree(&self, node: Id) -> bool {
        matches!(&self.syntax.nodes[node].0, Node::Name(name) | Node::Call(name, _) if name.eq_ignore_ascii_case("form"))
    }

    /// One side of a comparison. Opposite a tree, a sum is a tree too.
    pub(super) fn operand(&mut self, node: Id, opposite: Id) -> Checked {
        if self.is_tree(opposite) { self.check_as(node, Type::Position) } else { self.check(node) }
    }

    pub(super) fn comparison(
        &mut self,
        comparator: Comparator,
        left: Id,
        right: Id,
        node: Id,
    ) -> Checked {
        let types = [self.type_of(left), self.type_of(right)];
        let is_form = |term: Id| match self.out.terms[term].operation {
            Operation::Column(column) | Operation::ColumnOf(column, _) => column.name == "form",
            _ => false,
        };
        // Two-player games compare by value. Only `form` asks whether two trees are the same.
        let by_tree = self.context.players() > 2
            || comparator.is_equality() && (is_form(left) || is_form(right));
        let candidates = match types {
            _ if types.iter().any(|of_type| of_type.is_position()) => {
                [if by_tree { Type::Form } else { Type::Game }; 2]
            }
            _ => types,
        };
        let cost = |to: Type| {
            Some((self.conversion_cost(types[0], to)? + self.conversion_cost(types[1], to)?, to))
        };
        let Some((_, common)) = candidates.into_iter().filter_map(cost).min_by_key(|pair| pair.0)
        else {
            return Err(
                self.error_at(node, format!("cannot compare {} with {}", types[0], types[1]))
            );
        };
        if !comparator.is_equality() && !common.is_number() && common != Type::Game {
            return Err(
                self.error_at(node, format!("{common} has no order here, so only = and != apply"))
            );
        }
        // A row's number may be infinite, which is no game, so it is compared as it is.
        let is_row_number = |term: Id| {
            common == Type::Game
                && self.type_of(term).is_number()
                && self.out.terms[term].reads != Reads::NOTHING
        };
        let is_lookalike = |term: Id| {
            let text = &self.out.source.as_bytes()[self.out.terms[term].span.clone()];
            text.windows(3).any(|three| matches!(three, [b'0'..=b'9', b'^' | b'*', b'0'..=b'9']))
        };
        let kept = [left, right].map(is_row_number);
        if kept[0] && is_lookalike(right) || kept[1] && is_lookalike(left) {
            self.out.pitfalls.push(Pitfall::Lookalike);
        }
        for (column, other) in [(left, right), (right, left)] {
            self.out.pitfalls.extend(self.pitfall(comparator, column, other));
        }
        let parts = [
            if kept[0] { left } else { self.convert(left, common)? },
            if kept[1] { right } else { self.convert(right, common)? },
        ];
        let term =
            self.push(Operation::Compare(comparator, parts[0], parts[1]), Type::Bool, &parts, node);
        for (column, other) in [(parts[0], parts[1]), (parts[1], parts[0])] {
            if self.is_column(column, "game")
                && common == Type::Game
                && self.out.terms[other].reads == Reads::NOTHING
            {
                self.out.compared_constants.push(other);
                self.out.terms[term].reads = Reads::COMPARISONS;
            }
        }
        Ok(term)
    }

    fn pitfall(&self, comparator: Comparator, term: Id, other: Id) -> Option<Pitfall> {
        let is_other = |wanted: Value| match &self.out.terms[other].operation {
            Operation::Constant(value) => *value == wanted,
            _ => false,
        };
        if self.is_column(term, "temperature") {
            return (comparator.is_equality() && is_other(Dyadic::MINUS_ONE.into()))
                .then_some(Pitfall::MinusOne);
        }
        let (column, guard) =
            GUARDS.into_iter().find(|(column, _)| self.is_column(term, column))?;
        (comparator == Comparator::Unequal && !is_other(Value::None))
            .then_some(Pitfall::Missing { column, guard })
    }

    /// `x in (a, b)` is `x = a or x = b`. Anything else on the right is a list or a set of players.
    pub(super) fn membership(&mut self, item_node: Id, list: Id, node: Id) -> Checked {
        let item = self.check(item_node)?;
        if let Node::List(members) = &self.syntax.nodes[list].0 {
            let mut found = self.push(Operation::Constant(false.into()), Type::Bool, &[], node);
            for &member in members {
                let member = self.operand(member, item_node)?;
                let test = self.comparison(Comparator::Equal, item, member, node)?;
                found = self.push(Operation::Or(found, test), Type::Bool, &[found, test], node);
            }
            return Ok(found);
        }
        let mut list = self.check(list)?;
        if self.type_of(list) == Type::Forms
            && self.context.players() == 2
            && !self.is_tree(item_node)
        {
            list = self.convert(list, Type::Games)?;
        }
        let member = match self.type_of(list) {
            Type::Players => Type::Players,
            other => match other.member() {
                Some(member) => member,
                None => return self.comparison(Comparator::Equal, item, list, node),
            },
        };
        let item = self.convert(item, member)?;
        Ok(self.push(Operation::Contains(list, item), Type::Bool, &[list, item], node))
    }
}
