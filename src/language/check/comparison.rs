//! Checking comparisons: which types may be compared, and which comparisons are likely mistakes.

use super::checker::{Checked, Checker};
use super::expression::Operation;
use crate::games::Dyadic;
use crate::language::syntax::tree::{Comparator, Id, Node};
use crate::language::{Pitfall, Reads, Type, Value};

/// Columns that some rows lack, each with the column that says whether a row has it.
const GUARDS: [(&str, &str); 2] = [("atomic_weight", "dicotic"), ("value", "number_game")];

/// Two terms, and the node that compares them.
#[derive(Clone, Copy)]
pub(super) struct Compared {
    pub comparator: Comparator,
    pub terms: [Id; 2],
    pub node: Id,
}

impl Checker<'_> {
    /// Whether a node is `form` or `form(g)`, which compare as trees.
    pub(super) fn is_tree(&self, node: Id) -> bool {
        matches!(self.syntax.node(node), Node::Name(name) | Node::Call(name, _) if name.eq_ignore_ascii_case("form"))
    }

    /// One side of a comparison. Opposite a tree, a sum is a tree too.
    fn operand(&mut self, node: Id, opposite: Id) -> Checked {
        if self.is_tree(opposite) { self.check_as(node, Type::Position) } else { self.check(node) }
    }

    /// The second side of a comparison, when `opposite` has been checked and gave `term`.
    pub(super) fn operand_opposite(&mut self, node: Id, opposite: Id, term: Id) -> Checked {
        if self.is_text_opposite(node, term) {
            self.check_as(node, Type::Text)
        } else {
            self.operand(node, opposite)
        }
    }

    /// Whether a node is to be read as text, because the term that it is compared with is text.
    pub(super) fn is_text_opposite(&self, node: Id, term: Id) -> bool {
        self.type_of(term) == Type::Text && self.syntax.quoted.contains_key(&node)
            || self.is_column_of_any_game(term, "propp") && self.propp_class(node).is_some()
    }

    fn is_column_of_any_game(&self, term: Id, name: &str) -> bool {
        match self.out.terms[term].operation {
            Operation::Column(column) | Operation::ColumnOf(column, _) => column.name == name,
            _ => false,
        }
    }

    /// Propp's outcome, if the node names one without quotes, as in `propp = Q`.
    pub(super) fn propp_class(&self, node: Id) -> Option<&'static str> {
        let Node::Name(name) = self.syntax.node(node) else { return None };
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

    /// Both sides of a comparison. One in quotation marks is checked last, as it may be text.
    pub(super) fn operands(&mut self, left: Id, right: Id) -> Checked<[Id; 2]> {
        let swapped = self.syntax.quoted.contains_key(&left);
        let [first, second] = if swapped { [right, left] } else { [left, right] };
        let known = self.operand(first, second)?;
        let other = self.operand_opposite(second, first, known)?;
        Ok(if swapped { [other, known] } else { [known, other] })
    }

    pub(super) fn comparison(&mut self, compared: Compared) -> Checked {
        let terms = self.comparable(compared)?;
        Ok(self.compare(Compared { terms, ..compared }))
    }

    /// The two terms, converted to the type in which they are compared.
    pub(super) fn comparable(&mut self, compared: Compared) -> Checked<[Id; 2]> {
        let Compared { comparator, terms: [left, right], node } = compared;
        let common = self.common_type(compared)?;
        self.check_list_of(common, node)?;
        let has_order = common.is_number() || matches!(common, Type::Game | Type::Misere);
        if !comparator.is_equality() && !has_order {
            let message = format!("{common} has no order here, so only = and != apply");
            return Err(self.error_at(node, message));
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

    fn common_type(&self, Compared { comparator, terms, node }: Compared) -> Checked<Type> {
        let [left, right] = terms.map(|term| self.type_of(term));
        let has_form = terms.iter().any(|&term| self.is_column_of_any_game(term, "form"));
        // Two-player games compare by value. Only `form` asks whether two trees are the same.
        let by_tree = self.context.players() > 2 || comparator.is_equality() && has_form;
        let has_game = left.is_position() || right.is_position();
        // In misère play, `1 > 0` asks about two games.
        let are_literals = || left.is_number() && right.is_number() && !self.syntax.has_name(node);
        let candidates = if self.is_misere() && (has_game || are_literals()) {
            [Type::Misere; 2]
        } else if has_game {
            [if by_tree { Type::Form } else { Type::Game }; 2]
        } else {
            [left, right]
        };
        let cost =
            |&to: &Type| Some(self.conversion_cost(left, to)? + self.conversion_cost(right, to)?);
        let cheapest = candidates.into_iter().filter(|to| cost(to).is_some()).min_by_key(cost);
        cheapest.ok_or_else(|| self.error_at(node, format!("cannot compare {left} with {right}")))
    }

    /// Whether a term is the row's game, as a two-player value.
    pub(super) fn is_row_value(&self, term: Id) -> bool {
        self.is_column(term, "game") && self.type_of(term) == Type::Game
    }

    /// The comparison of two terms that are [`Self::comparable`].
    pub(super) fn compare(&mut self, compared: Compared) -> Id {
        let Compared { comparator, terms: [left, right], node } = compared;
        if let Some(term) = self.compare_with_own_image(compared) {
            return term;
        }
        let term = self.push(Operation::Compare(comparator, left, right), Type::Bool, node);
        self.note_comparison(term, compared.terms);
        term
    }

    /// Notes that a term reads only how the row's game compares with a constant, if it does.
    pub(super) fn note_comparison(&mut self, term: Id, [left, right]: [Id; 2]) {
        for (column, other) in [(left, right), (right, left)] {
            if self.is_row_value(column) && self.out.terms[other].reads == Reads::NOTHING {
                self.out.compared_constants.push(other);
                self.out.terms[term].reads = Reads::COMPARISONS;
            }
        }
    }

    fn pitfall(&self, comparator: Comparator, term: Id, other: Id) -> Option<Pitfall> {
        let is_other = |wanted: Value| self.constant_of(other) == Some(&wanted);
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
