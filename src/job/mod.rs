//! Jobs: which games a database holds.

mod file;
mod ready;

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub(crate) use ready::load;

use crate::SyntaxError;
use crate::expr::{Context, Expression, Type};

/// A set of games that is closed under taking options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Family {
    All,
    Dicotic,
    Reduced,
    Numbers,
    Forms,
}

impl Family {
    const NAMES: [(&str, Self); 5] = [
        ("all", Self::All),
        ("dicotic", Self::Dicotic),
        ("reduced", Self::Reduced),
        ("numbers", Self::Numbers),
        ("forms", Self::Forms),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// A job, in a normal form: files that mean the same give equal jobs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Job {
    pub players: usize,
    pub family: Family,
    pub day: u32,
    /// One limit for each player.
    pub max_options: Option<Vec<usize>>,
    pub hereditary: bool,
    pub keep: Option<String>,
}

impl Job {
    /// All two-player games born by a day.
    pub(crate) fn all(day: u32) -> Self {
        Self {
            players: 2,
            family: Family::All,
            day,
            max_options: None,
            hereditary: false,
            keep: None,
        }
    }

    /// Whether a row is a tree as it is, rather than a canonical form.
    pub(crate) fn lists_forms(&self) -> bool {
        self.family == Family::Forms || self.players > 2
    }

    /// What expressions about this job's rows may mention.
    pub(crate) fn context(&self) -> Context {
        if self.lists_forms() { Context::forms(self.players) } else { Context::values() }
            .with_game()
    }

    pub(crate) fn keep_expression(&self) -> Result<Option<Expression>, SyntaxError> {
        self.keep
            .as_ref()
            .map(|keep| Expression::of_type(keep, &self.context(), Type::Bool))
            .transpose()
    }

    /// The most options that a player may have in a row.
    pub(crate) fn limit(&self, player: usize) -> usize {
        self.max_options.as_ref().map_or(usize::MAX, |limits| limits[player])
    }

    /// The most options that any player may have in a row.
    pub(crate) fn widest_limit(&self) -> usize {
        (0..self.players).map(|player| self.limit(player)).max().unwrap_or(0)
    }

    /// Whether the rows, before any `keep`, are all the two-player numbers born by its day.
    pub(crate) fn has_every_number(&self) -> bool {
        self.family == Family::Numbers && self.players == 2 && self.limit(0).min(self.limit(1)) > 0
    }

    /// The job whose rows, born by `day`, are the options of this job's rows.
    pub(crate) fn options_by(&self, day: u32) -> Self {
        let max_options = self.max_options.clone().filter(|_| self.hereditary);
        Self { day, max_options, keep: None, ..*self }
    }

    /// Each key and its value, as a job file spells them.
    fn entries(&self) -> [(&'static str, Option<String>); 6] {
        [
            ("players", Some(self.players.to_string())),
            ("family", Some(format!("\"{}\"", self.family.name()))),
            ("day", Some(self.day.to_string())),
            ("max_options", self.max_options.as_ref().map(|limits| format!("{limits:?}"))),
            ("hereditary", Some(self.hereditary.to_string())),
            ("keep", self.keep.as_ref().map(|keep| toml::Value::from(&**keep).to_string())),
        ]
    }

    pub(crate) fn to_toml(&self) -> String {
        self.entries()
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)))
            .collect()
    }

    /// One line for each key on which a new job differs from this one.
    pub(crate) fn differences(&self, new: &Self) -> String {
        let spell = |value: Option<String>| value.unwrap_or_else(|| "not set".into());
        let changed = self.entries().into_iter().zip(new.entries()).filter(|(old, new)| old != new);
        changed
            .map(|((key, old), (_, new))| {
                format!("  {key}: was {}, is now {}", spell(old), spell(new))
            })
            .join("\n")
    }
}

/// Says in words what the rows are.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.family, self.players) {
            (Family::All, _) => write!(f, "all games"),
            (Family::Dicotic | Family::Reduced, _) => write!(f, "all {} games", self.family.name()),
            (Family::Numbers, 2) => write!(f, "all numbers"),
            (Family::Numbers, players) => write!(f, "all values of {players}-player numbers"),
            (Family::Forms, players) => write!(f, "all {players}-player forms"),
        }?;
        write!(f, " born by day {}", self.day)?;
        if let Some(limits) = &self.max_options {
            write!(
                f,
                " with max_options {limits:?}{}",
                if self.hereditary { ", hereditary" } else { "" }
            )?;
        }
        self.keep.iter().try_for_each(|keep| write!(f, ", keeping only {keep}"))
    }
}
