//! The built-in rulesets, one to a file, and the table that finds them by name.
//!
//! In each, `moves` is the rules as they are stated, and gives the very positions that players see.
//! All that is clever is in `split` and `representative`, which the tests check against `moves`.

mod colouring;

use std::sync::LazyLock;

use super::{AnyRules, ParseError};
use crate::games::humanize::closest;

/// Declares each module, and lists what its function `rules` gives.
macro_rules! table {
    ($($module:ident,)*) => {
        $(mod $module;)*

        /// Every built-in ruleset. One that takes arguments is here with an example of them.
        pub(super) static TABLE: LazyLock<Vec<AnyRules>> =
            LazyLock::new(|| vec![$($module::rules()),*]);
    };
}

table! {
    domineering,
    cram,
    clobber,
    konane,
    amazons,
    toads_and_frogs,
    snort,
    col,
    node_kayles,
    subtraction,
    octal,
}

/// A name up to any bracket.
fn stem(name: &str) -> &str {
    name.split_once('(').map_or(name, |(stem, _)| stem)
}

impl AnyRules {
    /// Reads a name, in any letter case, and with spaces, `_` or nothing for its hyphens.
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        let (typed, rest) = text.split_once('(').unwrap_or((text, ""));
        let letters = |name: &str| name.trim().to_lowercase().replace([' ', '_', '-'], "");
        let wanted = letters(typed).replace('ō', "o");
        let names = TABLE.iter().map(|rules| rules.description().name.as_str());
        let Some(place) = names.clone().position(|name| letters(stem(name)) == wanted) else {
            let guess = closest(typed.trim(), names).map(|name| format!("did you mean {name}? "));
            let help = format!("{}The rulesets are {}", guess.unwrap_or_default(), super::names());
            let problem = format!("there is no ruleset `{}`", text.trim());
            return Err(ParseError::new(0..typed.len(), problem).help(help));
        };
        let example = &TABLE[place];
        let name = &example.description().name;
        if !name.contains('(') && !text.contains('(') {
            return Ok(example.clone());
        }
        let arguments = rest.trim_end().strip_suffix(')');
        arguments.and_then(|arguments| example.with_arguments(arguments)).ok_or_else(|| {
            let problem = format!("{} takes {}", stem(name), example.description().arguments);
            ParseError::new(text.len() - rest.len()..text.len(), problem)
                .help(format!("write, for example, {name}"))
        })
    }
}
