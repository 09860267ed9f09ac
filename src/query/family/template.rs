//! A text with holes, where a parameter or a formula in brackets stands for a number.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::Parameters;
use super::formula::{Formula, Formulas};
use crate::language::{SyntaxError, words};

/// What a template is for. That decides where a hole can be, and how its number is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// A number is in brackets, so that `2*n` is never read as the game `2*3`.
    Game,
    Position,
    /// Only what is in the brackets after the name can be a hole.
    Ruleset,
    /// A path, or the value of a job's key.
    Name,
}

enum Hole {
    Parameter(usize),
    Formula(Formula),
}

pub(crate) struct Template {
    text: String,
    /// That of the end of the text so far. In a game, what is in quotes is a position.
    setting: Setting,
    /// Each hole, after the text before it, and whether it is in a game.
    holes: Vec<(String, Hole, bool)>,
    end: String,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphabetic()
}

/// The length of the group in brackets at the start of a text.
fn group_length(text: &str, [open, close]: [char; 2]) -> Option<usize> {
    let mut depth = 0;
    let inside = text.strip_prefix(open)?;
    let end = inside.find(|letter| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        depth < 0
    });
    Some(end? + 2)
}

const BEFORE_ARGUMENT: [char; 4] = ['(', ',', '|', ';'];

/// The formula that is one argument, as `n+1` is in `bipartite(n,n+1)`, and its length.
fn argument_at(rest: &str, names: &[String]) -> Option<(Hole, usize)> {
    let mut depth = 0;
    let length = rest.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth < 0 || depth == 0 && BEFORE_ARGUMENT.contains(&letter)
    })?;
    let argument = &rest[..length];
    let is_arithmetic = has_parameter(argument, names) && !names.iter().any(|it| it == argument);
    let formula = is_arithmetic.then(|| Formula::if_number(argument, names).ok())??;
    Some((Hole::Formula(formula), length))
}

fn has_parameter(text: &str, names: &[String]) -> bool {
    words(text).any(|word| names.iter().any(|name| name == word))
}

impl Template {
    pub(crate) fn new(
        text: &str,
        parameters: &Parameters,
        setting: Setting,
    ) -> Result<Self, SyntaxError> {
        let names = parameters.names().map(String::from).collect_vec();
        let mut template =
            Self { text: text.into(), setting, holes: Vec::new(), end: String::new() };
        let mut at = match setting {
            Setting::Ruleset if text.to_lowercase().contains(".toml") => text.len(),
            Setting::Ruleset => text.find('(').unwrap_or(text.len()),
            _ => 0,
        };
        template.end = text[..at].into();
        let mut is_in_call = false;
        while let Some(letter) = text[at..].chars().next() {
            let begins_argument = is_in_call && template.end.trim_end().ends_with(BEFORE_ARGUMENT);
            let argument = begins_argument.then(|| argument_at(&text[at..], &names)).flatten();
            let found = if argument.is_some() {
                argument
            } else {
                template.hole_at(&text[at..], &names)?
            };
            let Some((hole, length)) = found else {
                match (letter, template.setting) {
                    ('"', Setting::Game) => template.setting = Setting::Position,
                    ('"', _) => template.setting = setting,
                    ('(', Setting::Position | Setting::Ruleset) => {
                        is_in_call = template.ends_with_function()
                    }
                    (')', _) => is_in_call = false,
                    _ => {}
                }
                template.end.push(letter);
                at += letter.len_utf8();
                continue;
            };
            let is_digit = |letter: char| letter.is_ascii_digit();
            let is_call = letter == '(' && template.ends_with_function();
            let follows_number =
                template.end.ends_with(is_digit) || template.end.is_empty() && template.has_holes();
            if !is_call && follows_number || text[at + length..].starts_with(is_digit) {
                let error = SyntaxError::new(
                    &text.into(),
                    at..at + length,
                    "this would run into another number",
                );
                return Err(error.help("write arithmetic in brackets, as in (2*n+1)"));
            }
            let mut before = std::mem::take(&mut template.end);
            if is_call {
                before.push('(');
                template.end.push(')');
            } else if before.ends_with(',') && template.setting == Setting::Position {
                // Without this, two heaps could look like one number, as 1,234 does.
                before.push(' ');
            }
            template.holes.push((before, hole, template.setting == Setting::Game));
            at += length;
        }
        Ok(template)
    }

    /// Whether the text so far ends with a name that takes arguments, such as `cycle`.
    fn ends_with_function(&self) -> bool {
        let letters = self.end.chars().rev().take_while(|&letter| is_in_word(letter)).count();
        letters > 1 && self.setting != Setting::Name
    }

    /// The hole at the start of the rest of the text, and its length.
    fn hole_at(&self, rest: &str, names: &[String]) -> Result<Option<(Hole, usize)>, SyntaxError> {
        let is_exponent = self.setting != Setting::Game && self.end.ends_with('^');
        let braces =
            group_length(rest, ['{', '}']).filter(|_| is_exponent || self.setting == Setting::Name);
        if let Some(length) = group_length(rest, ['(', ')']).or(braces) {
            let inside = &rest[1..length - 1];
            let read = if is_exponent { Formula::new } else { Formula::if_number };
            return match has_parameter(inside, names).then(|| read(inside, names)) {
                Some(Ok(formula)) => Ok(Some((Hole::Formula(formula), length))),
                Some(Err(error)) if is_exponent => Err(error),
                _ => Ok(None),
            };
        }
        let begins_number = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_digit() || "({".contains(first))
                || names.iter().any(|name| text.starts_with(name))
        };
        // A single letter may touch a parameter: the x of a size, or the name of a graph.
        let before = match self.setting {
            Setting::Game => self.end.strip_suffix('v'),
            _ => self.end.strip_suffix(['x', 'X', 'K', 'P', 'C']),
        };
        let is_in_name =
            |letter: char| is_in_word(letter) || self.setting == Setting::Game && letter == '_';
        let stands_alone = |name: &String| {
            rest.strip_prefix(name).is_some_and(|after| {
                let is_size = self.setting != Setting::Game
                    && after.strip_prefix(['x', 'X']).is_some_and(begins_number);
                is_exponent || is_size || !after.starts_with(is_in_name)
            })
        };
        if before.unwrap_or(&self.end).ends_with(is_in_name) {
            return Ok(None);
        }
        let longest =
            names.iter().enumerate().filter(|it| stands_alone(it.1)).max_by_key(|it| it.1.len());
        Ok(longest.map(|(index, name)| (Hole::Parameter(index), name.len())))
    }

    pub(crate) fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    /// Whether it may change with the parameter that has this place and this name.
    pub(crate) fn mentions(&self, place: usize, name: &str) -> bool {
        self.holes.iter().any(|(_, hole, _)| match hole {
            &Hole::Parameter(index) => index == place,
            Hole::Formula(formula) => formula.mentions(name),
        })
    }

    /// About the most bytes that it has once it is filled.
    pub(super) fn most_bytes(&self) -> usize {
        self.text.len() + 24 * self.holes.len()
    }

    /// The text for some values of the parameters.
    pub(super) fn fill(
        &self,
        formulas: &mut Formulas<'_>,
        values: &[i64],
    ) -> Result<String, SyntaxError> {
        let mut text = String::new();
        for (before, hole, is_in_game) in &self.holes {
            text += before;
            let number = match hole {
                &Hole::Parameter(index) => values[index].into(),
                Hole::Formula(formula) if *is_in_game => formulas.number(formula, values)?,
                Hole::Formula(formula) => formulas.integer(formula, values)?.into(),
            };
            let is_count =
                number.to_i64().is_some_and(|whole| whole >= 0) && ends_with_counted_sign(&text);
            let written = match *is_in_game && !is_count {
                true => write!(text, "({number})"),
                false => write!(text, "{number}"),
            };
            written.expect("a string takes any text");
        }
        Ok(text + &self.end)
    }
}

/// Whether a game's text ends with a star or an arrow that a count may follow, as in `{*` or `^[`,
/// rather than with an operator, as in `2*`.
fn ends_with_counted_sign(text: &str) -> bool {
    let text = text.strip_suffix(['[', '<']).unwrap_or(text);
    let before = text.trim_end_matches(['*', '∗', '^', 'v', '↑', '↓']);
    let follows_operand =
        before.trim_end().ends_with(|last: char| last.is_alphanumeric() || ")}]".contains(last));
    before.len() < text.len() && !follows_operand
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
