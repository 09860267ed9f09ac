//! From text to checked expressions: a condition, an input of `eval`, or a list.

use super::checker::{Checked, Checker};
use crate::language::syntax::tree::{Id, Node, Syntax};
use crate::language::syntax::{Entry, parse, parse_list};
use crate::language::{Aggregate, Context, Expression, Item, Type};

impl Expression {
    pub(crate) fn of_type(text: &str, context: &Context, wanted: Type) -> Checked<Self> {
        let source = text.into();
        let (syntax, root) = parse(&source, context.representation)?;
        Checker::new(&syntax, context).finish(root, Some(wanted))
    }

    /// An input of `eval`. One with no function or variable in it, such as `1/2`, means a game.
    pub(crate) fn input(text: &str, context: &Context) -> Checked<Self> {
        let source = text.into();
        let (syntax, root) = parse(&source, context.representation)?;
        let expression = Checker::new(&syntax, context).finish(root, None)?;
        let result = expression.result();
        let is_convertible =
            result.is_number() || result == Type::Game && context.representation.is_forms();
        // A list such as `{1,0}` is meant as a game too, and its error says that it lacks a bar.
        let is_list = matches!(syntax.node(root), Node::List(_));
        if is_list || is_convertible && !syntax.has_name(root) {
            return Checker::new(&syntax, context).finish(root, Some(context.position()));
        }
        Ok(expression)
    }

    /// The items of a list such as `--select`.
    pub(crate) fn list(text: &str, context: &Context) -> Checked<Vec<Item>> {
        let source = text.into();
        let (syntax, entries) = parse_list(&source, context.representation)?;
        let mut items = Vec::new();
        for Entry { root, name, descending } in entries {
            let (aggregate, inner) = aggregate(&syntax, root);
            let checker = Checker::new(&syntax, context);
            let is_total = matches!(aggregate, Some(Aggregate::Sum | Aggregate::Avg));
            let expression = match inner {
                Some(inner) => checker.finish(inner, is_total.then_some(Type::Number))?,
                None => checker.finish_true(root),
            };
            items.push(Item { name, expression, aggregate, descending });
        }
        Ok(items)
    }
}

/// Splits `count`, or a call such as `min(x)`, into the aggregate and what it is over.
fn aggregate(syntax: &Syntax<'_>, root: Id) -> (Option<Aggregate>, Option<Id>) {
    let (name, arguments) = match syntax.node(root) {
        Node::Name(name) => (name, &[][..]),
        Node::Call(name, arguments) => (name, &arguments[..]),
        _ => return (None, Some(root)),
    };
    let aggregate = match (&*name.to_ascii_lowercase(), arguments) {
        ("count", []) => Aggregate::Count,
        ("count", &[star]) if matches!(syntax.node(star), Node::UpStar(..)) => Aggregate::Count,
        ("min", [_]) => Aggregate::Min,
        ("max", [_]) => Aggregate::Max,
        ("sum", [_]) => Aggregate::Sum,
        ("avg", [_]) => Aggregate::Avg,
        ("argmin", [_]) => Aggregate::ArgMin,
        ("argmax", [_]) => Aggregate::ArgMax,
        ("distinct", [_]) => Aggregate::Distinct,
        _ => return (None, Some(root)),
    };
    (Some(aggregate), (aggregate != Aggregate::Count).then(|| arguments[0]))
}
