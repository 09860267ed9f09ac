//! Comparisons: which types may be compared, and what the answer is.

use rustc_hash::FxHashSet;

use super::checker::{Checked, Checker};
use super::expression::Operation;
use crate::games::{Dyadic, Relation};
use crate::language::syntax::tree::{Comparator, Id, Node};
use crate::language::{Fault, Machine, Pitfall, Reads, Scalar, SyntaxError, Type, Value};

/// Columns that some rows lack, each with the column that says whether a row has it.
const GUARDS: [(&str, &str); 2] = [("atomic_weight", "dicotic"), ("value", "number_game")];

impl Comparator {
    /// The comparator that gives the same answer when its operands change places.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    /// Whether it holds between two things that are related in this way.
    pub(crate) fn accepts(self, relation: Relation) -> bool {
        match self {
            Self::Equal => relation == Relation::Equal,
            Self::Unequal => relation != Relation::Equal,
            Self::Less => relation == Relation::Less,
            Self::AtMost => matches!(relation, Relation::Less | Relation::Equal),
            Self::Greater => relation == Relation::Greater,
            Self::AtLeast => matches!(relation, Relation::Greater | Relation::Equal),
        }
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    /// `none` equals only itself, and is neither less nor greater than anything.
    pub(crate) fn holds(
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
            (&Value::Misere(a), &Value::Misere(b)) => {
                return Ok(self.accepts(machine.misere.compare(a, b)?));
            }
            _ => {}
        }
        machine.kernel.step_counter.spend(a.steps_to_compare() + b.steps_to_compare())?;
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
    pub(crate) fn holds_throughout(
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
    pub(crate) fn is_tree(&self, node: Id) -> bool {
        matches!(&self.syntax.nodes[node].0, Node::Name(name) | Node::Call(name, _) if name.eq_ignore_ascii_case("form"))
    }

    /// One side of a comparison. Opposite a tree, a sum is a tree too.
    pub(crate) fn operand(&mut self, node: Id, opposite: Id) -> Checked {
        if self.is_tree(opposite) { self.check_as(node, Type::Position) } else { self.check(node) }
    }

    /// Whether a node is in quotation marks and a term is text, so that the node is text too.
    pub(crate) fn is_text_opposite(&self, node: Id, term: Id) -> bool {
        self.type_of(term) == Type::Text && self.syntax.quoted.contains_key(&node)
            || self.is_propp(term) && self.propp_class(node).is_some()
    }

    fn is_propp(&self, term: Id) -> bool {
        matches!(self.out.terms[term].operation, Operation::Column(column) | Operation::ColumnOf(column, _) if column.name == "propp")
    }

    /// The class of Propp's that a node names, as the `Q` of `propp = Q` does with no quotes.
    pub(crate) fn propp_class(&self, node: Id) -> Option<&'static str> {
        let Node::Name(name) = &self.syntax.nodes[node].0 else { return None };
        // A user's own variable or column keeps its meaning, even if it is called `p` or `q`.
        let mut own = (self.context.variables.iter().map(|variable| &*variable.0))
            .chain(self.bound.iter().map(|variable| variable.0))
            .chain(self.context.given.iter().map(|given| &*given.name));
        if own.any(|own| own == &**name) {
            return None;
        }
        let classes = ["N", "O", "O1", "O2", "O3", "O4", "P", "Q"];
        classes.into_iter().find(|class| class.eq_ignore_ascii_case(name))
    }

    /// Both sides of a comparison. One in quotation marks waits for the type of the other.
    pub(crate) fn operands(&mut self, left: Id, right: Id) -> Result<[Id; 2], SyntaxError> {
        let swapped = self.syntax.quoted.contains_key(&left);
        let [first, second] = if swapped { [right, left] } else { [left, right] };
        let known = self.operand(first, second)?;
        let other = match self.is_text_opposite(second, known) {
            true => self.check_as(second, Type::Text)?,
            false => self.operand(second, first)?,
        };
        Ok(if swapped { [other, known] } else { [known, other] })
    }

    pub(crate) fn comparison(
        &mut self,
        comparator: Comparator,
        parts: [Id; 2],
        node: Id,
    ) -> Checked {
        let parts = self.comparable(comparator, parts, node)?;
        Ok(self.compare(comparator, parts, node))
    }

    /// The two terms, converted to the type in which they are compared.
    pub(crate) fn comparable(
        &mut self,
        comparator: Comparator,
        [left, right]: [Id; 2],
        node: Id,
    ) -> Result<[Id; 2], SyntaxError> {
        let types = [self.type_of(left), self.type_of(right)];
        let is_form = |term: Id| match self.out.terms[term].operation {
            Operation::Column(column) | Operation::ColumnOf(column, _) => column.name == "form",
            _ => false,
        };
        // Two-player games compare by value. Only `form` asks whether two trees are the same.
        let by_tree = self.context.players() > 2
            || comparator.is_equality() && (is_form(left) || is_form(right));
        // In misère play, `1 > 0` asks about two games.
        let are_games = types.iter().any(|of_type| of_type.is_position())
            || types.iter().all(|of_type| of_type.is_number()) && !self.syntax.has_name(node);
        let candidates = match types {
            _ if self.is_misere() && are_games => [Type::Misere; 2],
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
        self.check_list_of(common, node)?;
        let has_order = common.is_number() || matches!(common, Type::Game | Type::Misere);
        if !comparator.is_equality() && !has_order {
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
            let text = &self.syntax.source.as_bytes()[self.out.terms[term].span.clone()];
            text.windows(3).any(|three| matches!(three, [b'0'..=b'9', b'^' | b'*', b'0'..=b'9']))
        };
        let kept = [left, right].map(is_row_number);
        if kept[0] && is_lookalike(right) || kept[1] && is_lookalike(left) {
            self.out.pitfalls.push(Pitfall::Lookalike);
        }
        for (column, other) in [(left, right), (right, left)] {
            self.out.pitfalls.extend(self.pitfall(comparator, column, other));
        }
        Ok([
            if kept[0] { left } else { self.convert(left, common)? },
            if kept[1] { right } else { self.convert(right, common)? },
        ])
    }

    /// Whether a term is the row's game, as a two-player value.
    pub(crate) fn is_row_value(&self, term: Id) -> bool {
        self.is_column(term, "game") && self.type_of(term) == Type::Game
    }

    /// The comparison of two terms that are [`Self::comparable`].
    pub(crate) fn compare(&mut self, comparator: Comparator, parts: [Id; 2], node: Id) -> Id {
        let [left, right] = parts;
        if let Some(term) = self.compare_with_own_image(comparator, parts, node) {
            return term;
        }
        let term = self.push(Operation::Compare(comparator, left, right), Type::Bool, &parts, node);
        self.note_comparison(term, parts);
        term
    }

    /// Notes that a term reads only how the row's game compares with a constant, if it does.
    pub(crate) fn note_comparison(&mut self, term: Id, [left, right]: [Id; 2]) {
        for (column, other) in [(left, right), (right, left)] {
            if self.is_row_value(column) && self.out.terms[other].reads == Reads::NOTHING {
                self.out.compared_constants.push(other);
                self.out.terms[term].reads = Reads::COMPARISONS;
            }
        }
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
}
