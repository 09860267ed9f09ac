//! Type checking: turns the nodes of the parse tree into typed terms.
//!
//! Every conversion, such as from a number to a game, becomes a term of its own, so that evaluation
//! meets no value of the wrong type. Each term also records which parts of a row it [`Reads`].

use itertools::Itertools;

use super::expression::{Operation, Term};
use crate::games::facts::Representation;
use crate::games::limit::with_stack;
use crate::games::{Player, Rational};
use crate::language::syntax::impartial::FROM_OPTIONS;
use crate::language::syntax::tree::{Binary, Id, Node, Syntax};
use crate::language::{Context, Counting, Expression, Reads, SyntaxError, Type, Value};

/// A term, or why there is none.
pub(crate) type Checked = Result<Id, SyntaxError>;

pub(crate) struct Checker<'a> {
    pub syntax: &'a Syntax<'a>,
    pub context: &'a Context,
    pub out: Expression,
    /// The variables that quantifiers have bound, outermost first.
    pub bound: Vec<(&'a str, Type)>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(syntax: &'a Syntax<'a>, context: &'a Context) -> Self {
        let terms = Vec::with_capacity(2 * syntax.nodes.len());
        let out = Expression {
            source: syntax.source.clone(),
            terms,
            root: 0,
            compared_constants: Vec::new(),
            probes: Vec::new(),
            counting: Counting::Nothing,
            pitfalls: Vec::new(),
        };
        Self { syntax, context, out, bound: Vec::new() }
    }

    pub(crate) fn finish(
        mut self,
        root: Id,
        wanted: Option<Type>,
    ) -> Result<Expression, SyntaxError> {
        self.out.root = match wanted {
            Some(wanted) => self.check_as(root, wanted)?,
            None => self.check(root)?,
        };
        if self.context.has_game {
            self.out.try_constants(self.context)?;
        }
        Ok(self.out)
    }

    /// The expression `true`, in the place of `node`.
    pub(crate) fn finish_true(mut self, node: Id) -> Expression {
        self.out.root = self.constant(true.into(), Type::Bool, node);
        self.out
    }

    pub(crate) fn type_of(&self, term: Id) -> Type {
        self.out.terms[term].result
    }

    pub(crate) fn error_at(&self, node: Id, message: impl Into<String>) -> SyntaxError {
        self.syntax.error(self.syntax.span(node), message)
    }

    /// Adds a term for `node`, which reads whatever its `parts` read.
    pub(crate) fn push(
        &mut self,
        operation: Operation,
        result: Type,
        parts: &[Id],
        node: Id,
    ) -> Id {
        let reads =
            parts.iter().fold(Reads::NOTHING, |reads, &part| reads | self.out.terms[part].reads);
        self.push_reading(operation, result, reads, node)
    }

    pub(crate) fn push_reading(
        &mut self,
        operation: Operation,
        result: Type,
        reads: Reads,
        node: Id,
    ) -> Id {
        let span = self.syntax.span(node);
        self.out.terms.push(Term { operation, result, reads, span });
        self.out.terms.len() - 1
    }

    pub(crate) fn constant(&mut self, value: Value, result: Type, node: Id) -> Id {
        self.push(Operation::Constant(value), result, &[], node)
    }

    /// The cost of using one type as another: 0 for no change, and `None` if it cannot be done.
    pub(crate) fn conversion_cost(&self, from: Type, to: Type) -> Option<u8> {
        let two = self.context.representation.has_values();
        match (from, to) {
            _ if from == to || from == Type::Nothing => Some(0),
            (_, Type::Position) if from.is_position() => Some(0),
            (Type::MisereForm, Type::Misere) => Some(0),
            (Type::Integer | Type::Number, Type::Misere) => Some(3),
            (_, Type::Position) => self.conversion_cost(from, self.context.position()),
            (Type::Integer, Type::Number) => Some(1),
            (Type::Integer | Type::Number, Type::Game) if two => Some(2),
            (Type::Integer | Type::Number, Type::Form) | (Type::Game, Type::Form) => Some(3),
            (Type::Form, Type::Game) if two => Some(8),
            (Type::Game | Type::Form, Type::Number) if two => Some(20),
            (Type::Integer | Type::Numbers, Type::Players) | (Type::Numbers, Type::Vector) => {
                Some(30)
            }
            _ => self.conversion_cost(from.member()?, to.member().filter(|to| to.is_position())?),
        }
    }

    pub(crate) fn convert(&mut self, term: Id, to: Type) -> Checked {
        let Term { result: from, reads, ref span, .. } = self.out.terms[term];
        let to = match (from, to) {
            (Type::Game | Type::Form, Type::Position) | (Type::Integer, Type::Number) => from,
            (_, Type::Position) => self.context.position(),
            _ => to,
        };
        if from == to {
            return Ok(term);
        }
        let span = span.clone();
        if to == Type::Misere
            && from.is_number()
            && let Some(game) = self.arithmetic_of_trees(term)
        {
            return game;
        }
        if self.conversion_cost(from, to).is_none() {
            let error = SyntaxError::new(
                &self.out.source,
                span.clone(),
                format!("expected {to}, but this is {from}"),
            );
            let is_unbarred = to.is_position() && self.out.source[span].starts_with('{');
            return Err(if is_unbarred {
                error.help("a game in braces needs a bar, as in {1|0}")
            } else {
                error
            });
        }
        self.out.terms.push(Term { operation: Operation::Convert(term), result: to, reads, span });
        Ok(self.out.terms.len() - 1)
    }

    pub(crate) fn check_as(&mut self, node: Id, wanted: Type) -> Checked {
        if wanted == Type::Text
            && let Some(text) = self.syntax.quoted.get(&node).copied().or(self.propp_class(node))
        {
            return Ok(self.constant(text.into(), Type::Text, node));
        }
        // Where a form is wanted, `1 - 1` is a sum of two trees and not the number 0.
        let forms = match self.context.representation {
            Representation::Values | Representation::Misere(_) => false,
            Representation::Forms(_) | Representation::ImpartialForms(_) => {
                matches!(wanted, Type::Form | Type::Position)
            }
        };
        let term = with_stack(|| match self.syntax.nodes[node].0 {
            Node::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) if forms => {
                let parts =
                    vec![self.check_as(left, Type::Form)?, self.check_as(right, Type::Form)?];
                self.operator(if operator == Binary::Add { "+" } else { "-" }, parts, node)
            }
            Node::Negate(inner) if forms => {
                let parts = vec![self.check_as(inner, Type::Form)?];
                self.operator("-", parts, node)
            }
            _ => self.check_node(node),
        })?;
        self.convert(term, wanted)
    }

    pub(crate) fn check(&mut self, node: Id) -> Checked {
        with_stack(|| self.check_node(node))
    }

    pub(crate) fn check_all(&mut self, nodes: &[Id]) -> Result<Vec<Id>, SyntaxError> {
        nodes.iter().map(|&node| self.check(node)).collect()
    }

    fn check_node(&mut self, node: Id) -> Checked {
        let number = |checker: &mut Self, number: &Rational| {
            let result = if number.is_integer() { Type::Integer } else { Type::Number };
            checker.constant(number.clone().into(), result, node)
        };
        let position = self.context.position();
        match &self.syntax.nodes[node].0 {
            Node::Number(value) => Ok(number(self, value)),
            Node::UpStar(..) | Node::Binary(Binary::Beside, ..) if self.is_misere() => {
                self.misere_name(node)
            }
            Node::UpStar(ups, heap) if *ups == Rational::ZERO && self.context.players() > 2 => {
                let parts = vec![number(self, heap)];
                self.operator("*", parts, node)
            }
            Node::UpStar(ups, nimber) => {
                let parts = vec![number(self, ups), number(self, nimber)];
                self.operator("^*", parts, node)
            }
            Node::Power { player, sum, n } => {
                let parts = vec![number(self, n)];
                let up = self.operator(if *sum { "^[]" } else { "^<>" }, parts, node)?;
                if *player == Player::Left { Ok(up) } else { self.operator("-", vec![up], node) }
            }
            Node::Name(name) => self.name(name, node),
            Node::Text(error) => Err(error.clone()),
            Node::Braces(lists) => {
                let mut reads = Reads::NOTHING;
                let mut option = |&option: &Id| {
                    self.check_as(option, position)
                        .inspect(|&term| reads = reads | self.out.terms[term].reads)
                };
                let sides = lists
                    .iter()
                    .map(|list| list.iter().map(&mut option).collect())
                    .try_collect()?;
                Ok(self.push_reading(Operation::Braces(sides), position, reads, node))
            }
            Node::List(items) => {
                let terms = self.check_all(items)?;
                self.list(terms, node)
            }
            Node::Call(name, options) if name == FROM_OPTIONS => {
                let parts = self.check_all(options)?;
                self.operator(name, parts, node)
            }
            Node::Call(name, arguments) => self.call(&name.to_ascii_lowercase(), arguments, node),
            &Node::Not(inner) => {
                let inner = self.check_as(inner, Type::Bool)?;
                Ok(self.push(Operation::Not(inner), Type::Bool, &[inner], node))
            }
            &Node::Negate(inner) => {
                let parts = vec![self.check(inner)?];
                self.operator("-", parts, node)
            }
            Node::Switch(inner) => {
                if !self.is_misere() {
                    self.need_two_players("+-", node)?;
                }
                let options = match &self.syntax.nodes[*inner].0 {
                    Node::List(items) => items,
                    _ => std::slice::from_ref(inner),
                };
                let terms: Vec<Id> =
                    options.iter().map(|&option| self.check_as(option, position)).try_collect()?;
                let list = self.list(terms, node)?;
                self.operator("+-", vec![list], node)
            }
            &Node::Binary(operator, left, right) => self.binary(operator, left, right, node),
        }
    }

    fn binary(&mut self, operator: Binary, left: Id, right: Id, node: Id) -> Checked {
        let symbol = match operator {
            Binary::Or | Binary::And => {
                let parts = [self.check_as(left, Type::Bool)?, self.check_as(right, Type::Bool)?];
                let join = if operator == Binary::Or { Operation::Or } else { Operation::And };
                return Ok(self.push(join(parts[0], parts[1]), Type::Bool, &parts, node));
            }
            Binary::Compare(comparator) => {
                let parts = self.operands(left, right)?;
                return match self.compare_with_zero(comparator, parts, node) {
                    Some(term) => Ok(term),
                    None => self.comparison(comparator, parts, node),
                };
            }
            Binary::In => return self.membership(left, right, node),
            Binary::OrdinalSum => return self.ordinal_sum(left, right, node),
            Binary::Beside => {
                let (first, last) = (self.check(left)?, self.check(right)?);
                if self.type_of(first).is_number() && self.syntax.has_name(left) {
                    let error = self.error_at(
                        right,
                        "`*` is always star and `^` is always up, never a product or a power",
                    );
                    return Err(
                        error.help("write times(2, x) to multiply, or x + *2 to add a nimber")
                    );
                }
                let parts = vec![self.convert(first, Type::Game)?, last];
                return self.operator("+", parts, node);
            }
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Divide => "/",
            Binary::Times => "·",
            Binary::Norton => ".",
            Binary::Index => "[]",
        };
        let parts = self.check_all(&[left, right])?;
        let is_misere = |&part: &Id| self.is_misere() && self.type_of(part).is_position();
        if operator == Binary::Subtract && parts.iter().any(is_misere) {
            return self.misere_difference([parts[0], parts[1]], node);
        }
        self.operator(symbol, parts, node)
    }

    /// `G:H` depends on the form of `G`, so a base in braces passes its options as they are typed.
    fn ordinal_sum(&mut self, base: Id, branch: Id, node: Id) -> Checked {
        self.need_two_players(":", node)?;
        let Node::Braces(lists) = &self.syntax.nodes[base].0 else {
            return self.call("ordinal_sum", &[base, branch], node);
        };
        let mut parts = Vec::new();
        for list in lists {
            let options = self.check_all(list)?;
            parts.push(self.list(options, base)?);
        }
        parts.push(self.check(branch)?);
        self.operator(":", parts, node)
    }

    pub(crate) fn list(&mut self, terms: Vec<Id>, node: Id) -> Checked {
        let types = || terms.iter().map(|&term| self.type_of(term));
        let member = [Type::Misere, Type::Form, Type::Game, Type::Outcome]
            .into_iter()
            .find(|&member| types().contains(&member));
        let member = member.unwrap_or(Type::Number);
        let terms: Vec<Id> =
            terms.into_iter().map(|term| self.convert(term, member)).try_collect()?;
        Ok(self.push(
            Operation::List(terms.clone()),
            member.list().unwrap_or(Type::Numbers),
            &terms,
            node,
        ))
    }
}
