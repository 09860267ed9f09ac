//! Type checking: resolves names, picks among a function's signatures, and adds conversions.

use itertools::Itertools;

use super::arithmetic::OPERATORS;
use super::columns::{COLUMNS, Column, OPTIONS_OF, Source};
use super::expression::{Operation, Quantifier, Term};
use super::functions::{FUNCTIONS, Function};
use super::machine::RELATIONS;
use super::syntax::{Binary, Id, Node, Syntax};
use super::{Context, Expression, Reads, Scalar, SyntaxError, Type, Value};
use crate::limit::with_stack;
use crate::{Outcome, Player, Rational};

const LOOPY: [&str; 8] = ["pass", "on", "off", "dud", "over", "under", "upon", "downon"];
const QUANTIFIERS: [(&str, Quantifier); 5] = [
    ("any", Quantifier::Any),
    ("all", Quantifier::All),
    ("count", Quantifier::Count),
    ("min", Quantifier::Min),
    ("max", Quantifier::Max),
];

/// A term, or why there is none.
pub(super) type Checked = Result<Id, SyntaxError>;

pub(super) struct Checker<'a> {
    pub syntax: &'a Syntax<'a>,
    pub context: &'a Context,
    pub out: Expression,
    /// The variables that quantifiers have bound, outermost first.
    bound: Vec<(&'a str, Type)>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(syntax: &'a Syntax<'a>, context: &'a Context) -> Self {
        let terms = Vec::with_capacity(2 * syntax.nodes.len());
        let out = Expression {
            source: syntax.source.clone(),
            terms,
            root: 0,
            rivals: Vec::new(),
            tests_minus_one: false,
        };
        Self { syntax, context, out, bound: Vec::new() }
    }

    pub(super) fn finish(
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
    pub(super) fn finish_true(mut self, node: Id) -> Expression {
        self.out.root = self.constant(true.into(), Type::Bool, node);
        self.out
    }

    pub(super) fn type_of(&self, term: Id) -> Type {
        self.out.terms[term].result
    }

    pub(super) fn error_at(&self, node: Id, message: impl Into<String>) -> SyntaxError {
        self.syntax.error(self.syntax.span(node), message)
    }

    /// Adds a term for `node`, which reads whatever its `parts` read.
    pub(super) fn push(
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

    pub(super) fn push_reading(
        &mut self,
        operation: Operation,
        result: Type,
        reads: Reads,
        node: Id,
    ) -> Id {
        let span = self.syntax.plain.origin(self.syntax.span(node));
        self.out.terms.push(Term { operation, result, reads, span });
        self.out.terms.len() - 1
    }

    fn constant(&mut self, value: Value, result: Type, node: Id) -> Id {
        self.push(Operation::Constant(value), result, &[], node)
    }

    /// The cost of using one type as another: 0 for no change, and `None` if it cannot be done.
    pub(super) fn distance(&self, from: Type, to: Type) -> Option<u8> {
        let two = self.context.players() == 2;
        match (from, to) {
            _ if from == to || from == Type::Nothing => Some(0),
            (Type::Game | Type::Form, Type::Position) => Some(0),
            (_, Type::Position) => self.distance(from, self.context.position()),
            (Type::Integer, Type::Number) => Some(1),
            (Type::Integer | Type::Number, Type::Game) if two => Some(2),
            (Type::Integer | Type::Number, Type::Form) | (Type::Game, Type::Form) => Some(3),
            (Type::Form, Type::Game) if two => Some(8),
            (Type::Game | Type::Form, Type::Number) if two => Some(20),
            (Type::Integer | Type::Numbers, Type::Players) | (Type::Numbers, Type::Vector) => {
                Some(30)
            }
            _ => self.distance(from.member()?, to.member().filter(|to| to.is_position())?),
        }
    }

    pub(super) fn convert(&mut self, term: Id, to: Type) -> Checked {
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
        if self.distance(from, to).is_none() {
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

    pub(super) fn check_as(&mut self, node: Id, wanted: Type) -> Checked {
        // Where a form is wanted, `1 - 1` is a sum of two trees and not the number 0.
        let forms = wanted == Type::Form && self.context.forms.is_some();
        let term = with_stack(|| match self.syntax.nodes[node].0 {
            Node::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) if forms => {
                let parts = vec![self.check_as(left, wanted)?, self.check_as(right, wanted)?];
                self.operator(if operator == Binary::Add { "+" } else { "-" }, parts, node)
            }
            Node::Negate(inner) if forms => {
                let parts = vec![self.check_as(inner, wanted)?];
                self.operator("-", parts, node)
            }
            _ => self.check_node(node),
        })?;
        self.convert(term, wanted)
    }

    pub(super) fn check(&mut self, node: Id) -> Checked {
        with_stack(|| self.check_node(node))
    }

    fn check_all(&mut self, nodes: &[Id]) -> Result<Vec<Id>, SyntaxError> {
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
                self.need_two_players("+-", node)?;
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
                let logic = Operation::Logic(operator == Binary::Or, parts[0], parts[1]);
                return Ok(self.push(logic, Type::Bool, &parts, node));
            }
            Binary::Compare(comparator) => {
                let (left, right) = (self.check(left)?, self.check(right)?);
                return self.comparison(comparator, left, right, node);
            }
            Binary::In => return self.membership(left, right, node),
            Binary::Times => return self.call("times", &[left, right], node),
            Binary::Beside => {
                let (first, last) = (self.check(left)?, self.check(right)?);
                let is_literal = matches!(self.syntax.nodes[left].0, Node::Number(_));
                if self.type_of(first).is_number()
                    && !is_literal
                    && self.syntax.plain.text[self.syntax.span(left)].contains(char::is_alphabetic)
                {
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
            Binary::Index => "[]",
        };
        let parts = self.check_all(&[left, right])?;
        self.operator(symbol, parts, node)
    }

    fn list(&mut self, terms: Vec<Id>, node: Id) -> Checked {
        let types = || terms.iter().map(|&term| self.type_of(term));
        let member = [Type::Form, Type::Game, Type::Outcome]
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

    fn need_two_players(&self, name: &str, node: Id) -> Result<(), SyntaxError> {
        match self.context.players() {
            2 => Ok(()),
            players => Err(self
                .error_at(node, format!("`{name}` applies only to two-player games, and these have {players} players"))
                .help("the columns for any number of players are id, game, form, birthday, loser_set, losers, value, quasi_value and number_game")),
        }
    }

    fn name(&mut self, name: &str, node: Id) -> Checked {
        let declared = self.context.variables.iter().map(|(name, of_type)| (&**name, *of_type));
        let mut variables = declared.chain(self.bound.iter().copied()).rev().enumerate();
        if let Some((depth, (_, of_type))) = variables.find(|(_, variable)| variable.0 == name) {
            return Ok(self.push_reading(
                Operation::Variable(depth),
                of_type,
                Reads::VARIABLE,
                node,
            ));
        }
        if let Some(&outcome) =
            Outcome::ALL.iter().find(|outcome| outcome.letter().eq_ignore_ascii_case(name))
        {
            return Ok(self.constant(Value::Outcome(outcome), Type::Outcome, node));
        }
        let lower = name.to_ascii_lowercase();
        if let Some(&(_, relation)) = RELATIONS.iter().find(|relation| relation.0 == lower) {
            return Ok(self.constant(Value::Relation(relation), Type::Relation, node));
        }
        let (value, result) = match (&*lower, COLUMNS.iter().find(|column| column.name == lower)) {
            ("true" | "false", _) => ((lower == "true").into(), Type::Bool),
            ("none" | "null", _) => (Value::None, Type::Nothing),
            ("inf" | "infinity", _) => (Value::Number(Scalar::Infinity), Type::Number),
            ("id", _) if self.context.has_id => {
                return Ok(self.push_reading(Operation::Id, Type::Integer, Reads::ID, node));
            }
            ("id", _) => {
                return Err(self.error_at(
                    node,
                    "`id` is a row's place in a database, so only a query on a complete one has it",
                ));
            }
            (_, Some(column)) if self.context.has_game => return self.column(column, node),
            (_, Some(_)) => {
                return Err(self
                    .error_at(node, format!("there is no game here for `{name}` to describe"))
                    .help(format!("write {lower}(GAME), or use --select")));
            }
            _ if LOOPY.contains(&&*lower) => {
                return Err(self.error_at(node, "loopy games are not supported"));
            }
            _ => return Err(self.unknown("column or name", name, node)),
        };
        Ok(self.constant(value, result, node))
    }

    fn unknown(&self, what: &str, name: &str, node: Id) -> SyntaxError {
        let start = self.syntax.span(node).start;
        let start = start
            + self.syntax.plain.text[start..]
                .to_ascii_lowercase()
                .find(&name.to_ascii_lowercase())
                .unwrap_or(0);
        let error =
            self.syntax.error(start..start + name.len(), format!("there is no {what} `{name}`"));
        let columns = || COLUMNS.iter().map(|column| column.name);
        let known = columns()
            .chain(FUNCTIONS.iter().map(|function| function.name))
            .chain(["any", "all", "id"]);
        let likeness = |known: &str| strsim::jaro_winkler(known, &name.to_ascii_lowercase());
        match known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if nearest.eq_ignore_ascii_case(name) => {
                error.help(format!("it is a function: write {nearest}(...)"))
            }
            Some(nearest) if likeness(nearest) > 0.78 => {
                error.help(format!("did you mean `{nearest}`?"))
            }
            _ if self.context.has_game => {
                error.help(format!("the columns are {}", columns().format(", ")))
            }
            _ => error,
        }
    }

    fn result_for(result: Type, position: Type) -> Type {
        match result {
            Type::Position => position,
            Type::Positions => position.list().unwrap_or(Type::Games),
            other => other,
        }
    }

    fn column(&mut self, column: &'static Column, node: Id) -> Checked {
        if column.argument() == Type::Game {
            self.need_two_players(column.name, node)?;
        }
        let reads = match column.source {
            Source::Value(_) | Source::Birthday => Reads::FACTS,
            Source::Verdict(_) if self.context.forms.is_some() => Reads::FACTS,
            _ => Reads::GAME,
        };
        let result = Self::result_for(column.result, self.context.position());
        Ok(self.push_reading(Operation::Column(column), result, reads, node))
    }

    pub(super) fn is_column(&self, term: Id, name: &str) -> bool {
        matches!(self.out.terms[term].operation, Operation::Column(column) if column.name == name)
    }

    fn call(&mut self, name: &str, arguments: &[Id], node: Id) -> Checked {
        if let Some(&(_, quantifier)) = QUANTIFIERS.iter().find(|quantifier| quantifier.0 == name) {
            if let &[binder, body] = arguments
                && let Node::Binary(Binary::In, variable, list) = self.syntax.nodes[binder].0
            {
                return self.quantify(quantifier, variable, list, body, node);
            } else if matches!(quantifier, Quantifier::Any | Quantifier::All) {
                let help =
                    format!("write it like {name}(x in options: temperature(x) > temperature)");
                return Err(self
                    .error_at(node, format!("`{name}` needs a variable, a list and a condition"))
                    .help(help));
            }
        }
        let column = COLUMNS.iter().find(|column| column.name == name);
        if let (Some(column), &[argument]) = (column, arguments) {
            if column.argument() == Type::Game {
                self.need_two_players(name, node)?;
            }
            let wanted = if column.argument() == Type::Form { Type::Form } else { Type::Position };
            let game = self.check_as(argument, wanted)?;
            if self.is_column(game, "game") {
                return self.column(column, node);
            }
            let result = Self::result_for(column.result, self.type_of(game));
            return Ok(self.push(Operation::ColumnOf(column, game), result, &[game], node));
        }
        let signatures = FUNCTIONS
            .iter()
            .chain([&OPTIONS_OF])
            .filter(|function| function.name == name)
            .collect_vec();
        let parts = match signatures[..] {
            [] if column.is_some() => {
                return Err(self.error_at(node, format!("`{name}` takes one game")));
            }
            [] => return Err(self.unknown("function", name, node)),
            [only] if only.parameters == [Type::Vector] && arguments.len() > 1 => {
                let coordinates = self.check_all(arguments)?;
                vec![self.list(coordinates, node)?]
            }
            _ => self.check_all(arguments)?,
        };
        self.apply(name, signatures.into_iter(), parts, node)
    }

    fn operator(&mut self, symbol: &str, parts: Vec<Id>, node: Id) -> Checked {
        let signatures = OPERATORS.iter().filter(|operator| operator.name == symbol);
        self.apply(symbol, signatures, parts, node)
    }

    /// Calls the signature that needs the least conversion.
    fn apply(
        &mut self,
        name: &str,
        signatures: impl Iterator<Item = &'static Function> + Clone,
        mut parts: Vec<Id>,
        node: Id,
    ) -> Checked {
        let cost = |function: &Function| -> Option<u8> {
            let pairs = parts.iter().zip(function.parameters);
            pairs.map(|(&part, &to)| self.distance(self.type_of(part), to)).sum()
        };
        let mut fitting =
            signatures.clone().filter(|function| function.parameters.len() == parts.len());
        let best = fitting
            .clone()
            .filter_map(|function| Some((cost(function)?, function)))
            .min_by_key(|pair| pair.0);
        let Some(function) = best
            .map(|pair| pair.1)
            .or_else(|| fitting.find(|function| function.parameters[0] != Type::Integer))
        else {
            let usage = signatures
                .map(|function| function.parameters.iter().join(", "))
                .unique()
                .join("; or ");
            return Err(self.error_at(node, format!("`{name}` takes {usage}")));
        };
        if function.result == Type::Game || function.parameters.contains(&Type::Game) {
            let typed = &self.syntax.plain.text[self.syntax.span(node)];
            self.need_two_players(if name.starts_with('^') { typed } else { name }, node)?;
        }
        for (part, &to) in parts.iter_mut().zip(function.parameters) {
            *part = self.convert(*part, to)?;
        }
        let result = Self::result_for(function.result, self.type_of(parts[0]));
        Ok(self.push(Operation::Call(function, parts.clone()), result, &parts, node))
    }

    fn quantify(
        &mut self,
        quantifier: Quantifier,
        variable: Id,
        list: Id,
        body: Id,
        node: Id,
    ) -> Checked {
        let Node::Name(name) = &self.syntax.nodes[variable].0 else {
            return Err(self.error_at(variable, "expected a name for the variable, such as x"));
        };
        let items = self.check(list)?;
        let Some(member) = self.type_of(items).member() else {
            return Err(self
                .error_at(list, format!("expected a list, but this is {}", self.type_of(items))));
        };
        let (wanted, result) = match quantifier {
            Quantifier::Any | Quantifier::All => (Type::Bool, Type::Bool),
            Quantifier::Count => (Type::Bool, Type::Integer),
            Quantifier::Min | Quantifier::Max => (Type::Number, Type::Number),
        };
        self.bound.push((name, member));
        let body = self.check_as(body, wanted)?;
        self.bound.pop();
        Ok(self.push(Operation::Quantify(quantifier, items, body), result, &[items, body], node))
    }
}
