//! One line of a file of games, or of the prompt: a game, a definition, or only a comment.

use std::sync::Arc;

use super::tokens::{closing_quote, spreadsheet_error, word_at};
use crate::games::facts::Representation;
use crate::language::{Context, Expression, Machine, SyntaxError, Type, Value};

/// The part of a line before any comment, if it holds anything.
///
/// A spreadsheet's `#NAME?` is no comment. It is kept, so that reading the line refuses it.
fn content(line: &str) -> Option<&str> {
    unless_blank(match line.find('#') {
        None => line,
        Some(_) => &line[..comment_start(line)],
    })
}

fn unless_blank(text: &str) -> Option<&str> {
    let is_visible = |next: char| !next.is_whitespace() && !matches!(next, '\u{feff}' | '\u{200b}');
    text.contains(is_visible).then(|| text.trim_end())
}

impl Context {
    /// The [`content`] of a line that is read here. In misère play a `#` that touches what is
    /// before it belongs to an impartial game, as in `*[2#0]`, so a comment needs a space first.
    /// Among positions `#` is a cell, and there are no comments.
    pub(crate) fn content<'a>(&self, line: &'a str) -> Option<&'a str> {
        if self.ruleset.is_some() {
            return unless_blank(line);
        }
        let before = content(line)?;
        let touches = |end: usize| line[end..].starts_with('#');
        if self.representation.universe().is_none() || !touches(before.len()) {
            return Some(before);
        }
        let is_comment = |&(at, _): &(usize, &str)| {
            at > before.len() && line[..at].ends_with(char::is_whitespace)
        };
        Some(
            line[..line.match_indices('#').find(is_comment).map_or(line.len(), |at| at.0)]
                .trim_end(),
        )
    }
}

fn comment_start(line: &str) -> usize {
    let mut rest = line;
    while let Some(next) = rest.chars().next()
        && (next != '#' || spreadsheet_error(rest).is_some())
    {
        rest = &rest[closing_quote(rest).map_or(next.len_utf8(), |close| close.end)..];
    }
    line.len() - rest.len()
}

/// Every word of a line, and so every name that it may mention.
pub(crate) fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = line.char_indices().find(|&(at, _)| !word_at(&line[at..]).is_empty())?.0;
        let word = word_at(&line[start..]);
        line = &line[start + word.len()..];
        Some(word)
    })
}

/// A line that names a value.
pub(crate) struct Definition<'a> {
    line: &'a str,
    /// Where the name begins in the line.
    start: usize,
    pub name: &'a str,
    pub value: &'a str,
}

/// The parts of `let name = value`, if the line is one.
pub(crate) fn definition(line: &str) -> Option<Definition<'_>> {
    let after = line.trim_start().strip_prefix("let")?;
    after.starts_with(char::is_whitespace).then(|| Definition::at(line, after))?
}

impl<'a> Definition<'a> {
    /// The parts of `name = value`, in which the prompt lets `let` be left off.
    pub(crate) fn at_prompt(line: &'a str) -> Option<Self> {
        definition(line).or_else(|| Self::at(line, line))
    }

    /// Reads the end of the line, from the name on.
    fn at(line: &'a str, end: &'a str) -> Option<Self> {
        let end = end.trim_start();
        let name = word_at(end);
        let value = end[name.len()..].trim_start().strip_prefix('=')?;
        let start = line.len() - end.len();
        (!name.is_empty() && !value.starts_with('=')).then(|| Self {
            line,
            start,
            name,
            value: value.trim(),
        })
    }

    /// Refuses a name that the reader would never look up, such as `v` or `and`.
    fn check_name(&self) -> Result<(), SyntaxError> {
        let name = self.name;
        let context = Context { variables: vec![(name.into(), Type::Bool)], ..Context::values() };
        Expression::of_type(name, &context, Type::Bool).map(drop).map_err(|_| {
            let message = format!("`{name}` has a meaning already, so it cannot be a name");
            SyntaxError::new(&Arc::from(self.line), self.start..self.start + name.len(), message)
                .help("choose another name; to compare, write ==")
        })
    }
}

impl Machine<'_> {
    /// The value of one input, and its type. All of it shares one limit on steps.
    pub(crate) fn read(
        &mut self,
        text: &str,
        context: &Context,
    ) -> Result<(Value, Type), SyntaxError> {
        if let Some(rules) = &context.ruleset {
            return Ok((self.read_position(rules, text)?.1.into(), Type::Game));
        }
        self.within_one_budget(|machine| {
            let plain = match context.representation {
                Representation::Values => machine.quick.read(&mut machine.kernel, text),
                Representation::Forms(_)
                | Representation::ImpartialForms(_)
                | Representation::Misere(_) => None,
            };
            if let Some(game) = plain {
                return Ok((game.into(), Type::Game));
            }
            let input = Expression::input(text, context)?;
            Ok((input.constant(machine)?, input.result()))
        })
    }

    /// Gives the name its value, for whatever this machine later reads in this context. A later
    /// definition of the same name hides this one. After an error, nothing has changed.
    pub(crate) fn define(
        &mut self,
        context: &mut Context,
        definition: &Definition<'_>,
    ) -> Result<(Value, Type), SyntaxError> {
        definition.check_name()?;
        let (value, of_type) = self.read(definition.value, context)?;
        context.variables.push((definition.name.into(), of_type));
        self.variables.push(value.clone());
        Ok((value, of_type))
    }
}
