//! Headings of a table that have another meaning in a query.

use itertools::Itertools;

use super::Query;
use super::list::LABEL_PREFIX;
use crate::language::{Context, Expression, Item, Type, words};
use crate::runtime::{Engine, Result, refuse};

/// Checks the words of a query that are also headings of its table. One such as `mean` is still
/// computed from the game, and a hint says so. A constant is refused where it could be the column.
pub(crate) fn check_headings(query: &Query, context: &Context, engine: &Engine) -> Result<()> {
    let mut hints = Vec::new();
    for clause in query.texts() {
        for word in words(clause) {
            let label = format!("{LABEL_PREFIX}{word}");
            if word == "game" || context.given_place(&label).is_none() {
                continue;
            } else if is_ambiguous(word, clause, context) {
                refuse!(
                    "`{word}` is both a constant and a heading of the file\nhelp: write `{label}` for the column, or change the heading"
                );
            }
            hints.push(format!(
                "`{word}` has its usual meaning here. The file's own column is `{label}`"
            ));
        }
        check_letter_case(clause, context)?;
    }
    hints.iter().unique().for_each(|hint| engine.hint(hint));
    Ok(())
}

/// Refuses `n` on its own where a label is called `N`, or the reverse, since that is the outcome.
fn check_letter_case(clause: &str, context: &Context) -> Result<()> {
    for Item { expression, .. } in Expression::list(clause, context).unwrap_or_default() {
        let word = expression.text();
        if let (Type::Outcome, Some(place)) = (expression.result(), context.given_place(word)) {
            let label = &context.given[place].name;
            refuse!("`{word}` is an outcome\nhelp: write `{label}` for the file's column");
        }
    }
    Ok(())
}

/// Whether a word is a constant that the clause would accept in the place of a column. A game such
/// as `v`, or `inf`, passes for a number anywhere. An outcome such as `N` passes only on its own.
fn is_ambiguous(word: &str, clause: &str, context: &Context) -> bool {
    let constant = Expression::input(word, &Context::values()).ok();
    let Some(constant) = constant.filter(|_| word.starts_with(char::is_alphabetic)) else {
        return false;
    };
    let stands_alone = |items: Vec<Item>| items.iter().any(|item| item.expression.text() == word);
    matches!(constant.result(), Type::Game | Type::Number)
        || Expression::list(clause, context).is_ok_and(stands_alone)
}
