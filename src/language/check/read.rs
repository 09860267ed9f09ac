//! From text to checked expressions: a condition, an input of `eval`, or a list.

use std::sync::Arc;

use super::checker::Checker;
use crate::games::facts::Representation;
use crate::language::syntax::cursor::Parser;
use crate::language::syntax::tokens::Symbol;
use crate::language::syntax::tree::{Id, Node, Syntax};
use crate::language::{Aggregate, Context, Expression, Item, SyntaxError, Type};

/// Reads a text with `read`, which must use all of it, and hands the result to `check`.
pub(crate) fn parse<T, U>(
    text: &str,
    context: &Context,
    read: impl FnOnce(&mut Parser<'_>) -> Result<T, SyntaxError>,
    check: impl FnOnce(&Syntax<'_>, T) -> Result<U, SyntaxError>,
) -> Result<U, SyntaxError> {
    let source: Arc<str> = text.into();
    let mut parser = Parser::new(&source, context.representation)?;
    let parsed = read(&mut parser)?;
    parser.expect_stop()?;
    check(&parser.syntax, parsed)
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
            |parser| parser.whole(),
            |syntax, root| Checker::new(syntax, context).finish(root, Some(wanted)),
        )
    }

    /// An input of `eval`. A number or a name that no function made is meant as a position.
    pub(crate) fn input(text: &str, context: &Context) -> Result<Self, SyntaxError> {
        parse(
            text,
            context,
            |parser| parser.whole(),
            |syntax, root| {
                let expression = Checker::new(syntax, context).finish(root, None)?;
                let result = expression.result();
                let needs_conversion = match context.representation {
                    Representation::Values | Representation::Misere(_) => result.is_number(),
                    Representation::Forms(_) | Representation::ImpartialForms(_) => {
                        result.is_number() || result == Type::Game
                    }
                };
                let is_game = needs_conversion && !syntax.has_name(root);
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
                let name = match parser.keyword("as") {
                    true => parser.heading()?.to_owned(),
                    false => text[parser.syntax.span(root)].to_owned(),
                };
                items.push((root, name, !parser.keyword("asc") && parser.keyword("desc")));
                if !parser.eat(Symbol::Mark(',')) {
                    return Ok(items);
                }
            }
        };
        parse(text, context, read, |syntax, items| {
            let check = |(root, name, descending)| {
                let (aggregate, inner) = aggregate(syntax, root);
                let checker = Checker::new(syntax, context);
                let is_total = matches!(aggregate, Some(Aggregate::Sum | Aggregate::Avg));
                let expression = match inner {
                    Some(inner) if is_total => checker.finish(inner, Some(Type::Number))?,
                    Some(inner) => checker.finish(inner, None)?,
                    None => checker.finish_true(root),
                };
                Ok(Item { name, expression, aggregate, descending })
            };
            items.into_iter().map(check).collect()
        })
    }
}

/// Splits `count`, or a call such as `min(x)`, into the aggregate and what it is over.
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
        ("sum", &[inner]) => (Some(Aggregate::Sum), Some(inner)),
        ("avg", &[inner]) => (Some(Aggregate::Avg), Some(inner)),
        ("argmin", &[inner]) => (Some(Aggregate::ArgMin), Some(inner)),
        ("argmax", &[inner]) => (Some(Aggregate::ArgMax), Some(inner)),
        ("distinct" | "count_distinct", &[inner]) => (Some(Aggregate::Distinct), Some(inner)),
        _ => (None, Some(root)),
    }
}
