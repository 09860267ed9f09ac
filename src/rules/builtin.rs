//! The built-in rulesets by name: what each is called, and what its positions are written with.

use std::fmt;

use itertools::Itertools;

use super::Symbol::{Blocked, Empty, Left, Right};
use super::built_in::{Octal, Subtraction};
use super::{ParseError, Symbol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AnyRules {
    Domineering,
    Cram,
    Clobber,
    Konane,
    Amazons,
    ToadsAndFrogs,
    Snort,
    Col,
    Subtraction(Subtraction),
    Octal(Octal),
}

const ON_BOARDS: [(&str, AnyRules); 8] = [
    ("domineering", AnyRules::Domineering),
    ("cram", AnyRules::Cram),
    ("clobber", AnyRules::Clobber),
    ("konane", AnyRules::Konane),
    ("amazons", AnyRules::Amazons),
    ("toads-and-frogs", AnyRules::ToadsAndFrogs),
    ("snort", AnyRules::Snort),
    ("col", AnyRules::Col),
];
const SUBTRACTION: &str = "subtraction(1,3|2,3)";
const OCTAL: &str = "octal(0.77)";

impl AnyRules {
    /// Reads a name, in any letter case, and with spaces or `_` for its hyphens.
    pub(crate) fn parse(text: &str) -> Result<Self, ParseError> {
        let (name, rest) = text.split_once('(').unwrap_or((text, ""));
        let whole_name = 0..name.len();
        let name = name.trim().to_lowercase().replace([' ', '_'], "-").replace('ō', "o");
        let arguments = rest.trim_end().strip_suffix(')');
        let wrong = |problem: &str, example: &str| {
            ParseError::new(text.len() - rest.len()..text.len(), problem)
                .help(format!("write, for example, {example}"))
        };
        match ON_BOARDS.into_iter().find(|known| known.0.replace('-', "") == name.replace('-', ""))
        {
            Some((_, builtin)) if !text.contains('(') => Ok(builtin),
            Some((name, _)) => Err(wrong(&format!("{name} takes nothing in brackets"), name)),
            None if name == "subtraction" => arguments.and_then(subtraction).ok_or_else(|| {
                wrong(
                    "subtraction takes Left's positive amounts, then `|` and Right's",
                    SUBTRACTION,
                )
            }),
            None if name == "octal" => arguments.and_then(octal).ok_or_else(|| {
                wrong("octal takes a code: 0 or 4, a point, and digits from 0 to 7", OCTAL)
            }),
            None => {
                let names = ON_BOARDS.map(|known| known.0).into_iter().chain([SUBTRACTION, OCTAL]);
                let near = names.clone().find(|known| strsim::jaro_winkler(known, &name) > 0.8);
                let guess = near.map(|near| format!("did you mean {near}? ")).unwrap_or_default();
                Err(ParseError::new(whole_name, format!("there is no ruleset `{}`", text.trim()))
                    .help(format!("{guess}The rulesets are {}", names.format(", "))))
            }
        }
    }

    /// The symbols that a board is filled with. Moves lead towards the earlier ones.
    pub(crate) fn symbols(&self) -> &'static [Symbol] {
        match self {
            Self::Domineering | Self::Cram => &[Blocked, Empty],
            Self::Clobber | Self::Konane | Self::ToadsAndFrogs => &[Empty, Left, Right],
            Self::Amazons => &[Blocked, Empty, Left, Right],
            Self::Snort | Self::Col => &[Blocked, Left, Right, Empty],
            Self::Subtraction(_) | Self::Octal(_) => &[],
        }
    }

    /// Whether a position may have this symbol.
    pub(super) fn reads(&self, symbol: Symbol) -> bool {
        self.symbols().contains(&symbol) || *self == Self::Konane
    }

    /// A board whose positions are each valued within a second or so.
    pub(crate) fn small_board(&self) -> &'static str {
        match self {
            Self::Domineering | Self::Cram => "a 5x5 board",
            Self::Clobber | Self::Snort | Self::Col | Self::Konane => "a 4x4 board",
            Self::Amazons => "a 3x4 board",
            Self::ToadsAndFrogs => "a 1x16 board",
            Self::Subtraction(_) | Self::Octal(_) => "a heap of 1000",
        }
    }

    pub(crate) fn has_heaps(&self) -> bool {
        self.symbols().is_empty()
    }

    pub(crate) fn has_graphs(&self) -> bool {
        matches!(self, Self::Snort | Self::Col)
    }

    pub(crate) fn has_dominoes(&self) -> bool {
        matches!(self, Self::Domineering | Self::Cram)
    }
}

/// With no `|`, both players have the same amounts.
fn subtraction(arguments: &str) -> Option<AnyRules> {
    let amounts = |list: &str| -> Option<Vec<u32>> {
        let amounts = list.split(',').filter(|_| !list.trim().is_empty());
        let amounts = amounts.map(|amount| amount.trim().parse().ok().filter(|&amount| amount > 0));
        Some(amounts.collect::<Option<Vec<_>>>()?.into_iter().sorted().dedup().collect())
    };
    let (left, right) = arguments.split_once('|').unwrap_or((arguments, arguments));
    let lists = [amounts(left)?, amounts(right)?];
    lists.iter().any(|list| !list.is_empty()).then_some(AnyRules::Subtraction(Subtraction(lists)))
}

fn octal(code: &str) -> Option<AnyRules> {
    let (whole, fraction) = code.trim().split_once('.')?;
    let first = match whole {
        "" | "0" => 0,
        "4" => 4,
        _ => return None,
    };
    let digits = fraction.trim_end_matches('0').chars().map(|digit| Some(digit.to_digit(8)? as u8));
    Some(AnyRules::Octal(Octal([Some(first)].into_iter().chain(digits).collect::<Option<_>>()?)))
}

/// The one spelling that a database records.
impl fmt::Display for AnyRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subtraction(Subtraction([left, right])) => {
                write!(f, "subtraction({}|{})", left.iter().format(","), right.iter().format(","))
            }
            Self::Octal(Octal(digits)) => {
                write!(f, "octal({}.{})", digits[0], digits[1..].iter().format(""))
            }
            _ => ON_BOARDS
                .iter()
                .filter(|known| known.1 == *self)
                .try_for_each(|known| f.write_str(known.0)),
        }
    }
}
