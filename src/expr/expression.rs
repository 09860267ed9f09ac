//! Checked expressions: what they may mention, what they read, and how lists of them are parsed.

use std::ops::{BitOr, Range};
use std::sync::Arc;

use super::check::Checker;
use super::columns::Column;
use super::functions::Function;
use super::parser::Parser;
use super::syntax::{Comparator, Id, Node, Syntax};
use super::{Fault, SyntaxError, Type, Value};
use crate::notation::Plain;

/// What the names in an expression refer to.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    /// The number of players if games are forms, or `None` if they are two-player values.
    pub forms: Option<usize>,
    /// Whether there is a `game`, and so whether there are columns.
    pub has_game: bool,
    pub has_id: bool,
    pub variables: Vec<(String, Type)>,
}

impl Context {
    pub(crate) fn values() -> Self {
        Self { forms: None, has_game: false, has_id: false, variables: Vec::new() }
    }

    pub(crate) fn forms(players: usize) -> Self {
        Self { forms: Some(players), ..Self::values() }
    }

    pub(crate) fn with_game(self) -> Self {
        Self { has_game: true, ..self }
    }

    pub(crate) fn players(&self) -> usize {
        self.forms.unwrap_or(2)
    }

    /// The type of `game`.
    pub(crate) fn position(&self) -> Type {
        if self.forms.is_some() { Type::Form } else { Type::Game }
    }
}

/// The parts of a row that an expression depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reads(u8);

impl Reads {
    pub(crate) const NOTHING: Self = Self(0);
    /// Stored columns, which the row's class fixes.
    pub(crate) const FACTS: Self = Self(1);
    /// How the game compares with constants.
    pub(crate) const RIVALS: Self = Self(2);
    pub(crate) const ID: Self = Self(4);
    pub(crate) const GAME: Self = Self(8);
    pub(super) const VARIABLE: Self = Self(16);

    pub(crate) fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

impl BitOr for Reads {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    Any,
    All,
    Count,
    Min,
    Max,
}

pub(super) enum Operation {
    Constant(Value),
    /// Counted from the innermost.
    Variable(usize),
    Id,
    /// A column of the row.
    Column(&'static Column),
    /// A column of some other game.
    ColumnOf(&'static Column, Id),
    Call(&'static Function, Vec<Id>),
    Braces(Vec<Vec<Id>>),
    List(Vec<Id>),
    Convert(Id),
    Not(Id),
    /// `or` if the flag is true, and else `and`.
    Logic(bool, Id, Id),
    Compare(Comparator, Id, Id),
    Contains(Id, Id),
    /// Over a list, with a body that reads the innermost variable.
    Quantify(Quantifier, Id, Id),
}

pub(super) struct Term {
    pub operation: Operation,
    pub result: Type,
    pub reads: Reads,
    /// In the typed text.
    pub span: Range<usize>,
}

/// An expression whose types are right. It holds no handle, so any thread and store may run it.
pub(crate) struct Expression {
    pub(super) source: Arc<str>,
    pub(super) terms: Vec<Term>,
    pub(super) root: Id,
    /// The constants that `game` is compared with.
    pub(super) rivals: Vec<Id>,
    /// Whether it compares a temperature with -1, which no game has.
    pub tests_minus_one: bool,
    /// Whether it compares a number with a game such as `1/2^3` or `2*3`, which looks like one.
    pub tests_lookalike: bool,
}

/// What `--select` may compute over the rows of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Count,
    Min,
    Max,
    Distinct,
}

/// One entry of a list such as `--select`, `--by` or `--order`.
pub(crate) struct Item {
    /// As typed, or as given after `as`.
    pub name: String,
    pub expression: Expression,
    pub aggregate: Option<Aggregate>,
    pub descending: bool,
}

/// Reads a text with `read`, which must use all of it, and hands the result to `check`.
pub(super) fn parse<T, U>(
    text: &str,
    context: &Context,
    read: impl FnOnce(&mut Parser<'_>) -> Result<T, SyntaxError>,
    check: impl FnOnce(&Syntax<'_>, T) -> Result<U, SyntaxError>,
) -> Result<U, SyntaxError> {
    let source: Arc<str> = text.into();
    let plain = Plain::new(text).map_err(|bad| SyntaxError::new(&source, bad.span, bad.message))?;
    let syntax = Syntax { source, plain: &plain, nodes: Vec::with_capacity(text.len().min(256)) };
    let mut parser = Parser::new(syntax, context.forms);
    let parsed = read(&mut parser)?;
    check(&parser.finish()?, parsed)
}

impl Expression {
    pub(crate) fn of_type(
        text: &str,
        context: &Context,
        wanted: Type,
    ) -> Result<Self, SyntaxError> {
        parse(
            text,
            context,
            |parser| parser.expression(),
            |syntax, root| Checker::new(syntax, context).finish(root, Some(wanted)),
        )
    }

    /// An input of `eval`. A number or a name that no function made is meant as a position.
    pub(crate) fn input(text: &str, context: &Context) -> Result<Self, SyntaxError> {
        parse(
            text,
            context,
            |parser| parser.expression(),
            |syntax, root| {
                let expression = Checker::new(syntax, context).finish(root, None)?;
                let result = expression.result();
                let computed = || {
                    syntax
                        .nodes
                        .iter()
                        .any(|(node, _)| matches!(node, Node::Call(..) | Node::Name(_)))
                };
                let is_game = (result.is_number()
                    || result == Type::Game && context.forms.is_some())
                    && !computed();
                let is_unbarred = matches!(syntax.nodes[root].0, Node::List(_));
                if is_unbarred || is_game {
                    return Checker::new(syntax, context).finish(root, Some(context.position()));
                }
                Ok(expression)
            },
        )
    }

    /// Expressions between commas. Each may be followed by `as NAME`, or by `asc` or `desc`.
    pub(crate) fn list(text: &str, context: &Context) -> Result<Vec<Item>, SyntaxError> {
        let read = |parser: &mut Parser<'_>| {
            let mut items = Vec::new();
            loop {
                let root = parser.expression()?;
                let mut name = parser.syntax.span(root);
                if parser.keyword("as") {
                    name = parser.heading()?;
                }
                items.push((root, name, !parser.keyword("asc") && parser.keyword("desc")));
                if !parser.eat(",") {
                    return Ok(items);
                }
            }
        };
        parse(text, context, read, |syntax, items| {
            let check = |(root, name, descending)| {
                let (aggregate, inner) = aggregate(syntax, root);
                let checker = Checker::new(syntax, context);
                let expression = match inner {
                    Some(inner) => checker.finish(inner, None)?,
                    None => checker.finish_true(root),
                };
                Ok(Item {
                    name: text[syntax.plain.origin(name)].into(),
                    expression,
                    aggregate,
                    descending,
                })
            };
            items.into_iter().map(check).collect()
        })
    }

    pub(crate) fn result(&self) -> Type {
        self.terms[self.root].result
    }

    pub(crate) fn reads(&self) -> Reads {
        self.terms[self.root].reads
    }

    /// The names of the row's columns that it mentions.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.terms.iter().filter_map(|term| match term.operation {
            Operation::Column(column) => Some(column.name),
            Operation::Id => Some("id"),
            _ => None,
        })
    }

    /// Whether it is just this column.
    pub(crate) fn is_column(&self, name: &str) -> bool {
        self.terms.len() == 1 && self.columns().eq([name])
    }

    /// An error with its caret under the whole expression.
    pub(crate) fn blame(&self, fault: impl Into<Fault>) -> SyntaxError {
        let message = fault.into().to_string();
        SyntaxError::new(&self.source, self.terms[self.root].span.clone(), message)
    }
}

/// Splits `min(x)`, `max(x)`, `distinct(x)` and `count` into the aggregate and what it is over.
fn aggregate(syntax: &Syntax<'_>, root: Id) -> (Option<Aggregate>, Option<Id>) {
    let (name, arguments) = match &syntax.nodes[root].0 {
        Node::Name(name) => (name, &[][..]),
        Node::Call(name, arguments) => (name, &arguments[..]),
        _ => return (None, Some(root)),
    };
    match (&*name.to_ascii_lowercase(), arguments) {
        ("count", []) => (Some(Aggregate::Count), None),
        ("count", &[star]) if matches!(syntax.nodes[star].0, Node::UpStar(..)) => {
            (Some(Aggregate::Count), None)
        }
        ("min", &[inner]) => (Some(Aggregate::Min), Some(inner)),
        ("max", &[inner]) => (Some(Aggregate::Max), Some(inner)),
        ("distinct" | "count_distinct", &[inner]) => (Some(Aggregate::Distinct), Some(inner)),
        _ => (None, Some(root)),
    }
}
