//! The columns of a table beside its games: what each is called, and what its cells mean.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::numeral::{DecimalMark, number};
use crate::language::{Context, Type, Value};

/// What is put before a heading that cannot be a name as it is.
pub(crate) const PREFIX: &str = "label_";

/// What R, pandas, SQL, SAS, Julia, spreadsheets and people write for a missing value.
const MISSING_MARKS: &[&str] = &[
    "NA", "N/A", "n.a.", "NaN", "-NaN", "NaT", "None", "null", "missing", "\\N", ".", "?", "–",
    "—", "#NA", "#N/A N/A", "#NV", "#N/D", "#N/B", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
];

/// A database of listed positions stores this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Label {
    pub(super) name: String,
    /// Whether it has a heading or a filled cell.
    pub(super) is_shown: bool,
    pub(super) reading: Reading,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    Plain,
    Parameter,
    /// It names the ruleset of its row.
    Ruleset,
}

/// How the cells of a column are read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Reading {
    Integers(DecimalMark),
    Numbers(DecimalMark),
    Truths,
    Text,
    /// Text that may be meant as numbers, and so has no order. This says which cell is the cause.
    Doubtful(String),
}

/// Whether a cell is missing in any column. Our own tables write a dash.
pub(super) fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "#N/A" | "<NA>")
}

/// Whether a cell is missing unless its column is text, in which it may be a word.
pub(super) fn is_missing_mark(cell: &str) -> bool {
    MISSING_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

pub(super) fn truth(cell: &str) -> Option<bool> {
    [true, false]
        .into_iter()
        .find(|truth| cell.eq_ignore_ascii_case(if *truth { "true" } else { "false" }))
}

/// A name for the label under a heading, which is free in `context`. `column` counts from 1.
pub(super) fn free_name(heading: &str, column: usize, context: &Context) -> String {
    let words = heading.split(|next: char| !next.is_alphanumeric());
    let word = words.filter(|word| !word.is_empty()).join("_");
    let fallback = (1..).map(|repeat| format!("column{}{column}", "_".repeat(repeat)));
    let names = [word.clone(), format!("{PREFIX}{word}")].into_iter();
    let mut names = names.filter(|_| !word.is_empty()).chain(fallback);
    names.find(|name| context.is_free(name)).expect("the names never end")
}

impl Label {
    pub(crate) fn of_parameter(name: &str) -> Self {
        let reading = Reading::Integers(DecimalMark::Point);
        Self { name: name.into(), is_shown: true, reading, role: Role::Parameter }
    }

    pub(crate) fn of_rulesets(name: &str) -> Self {
        Self { name: name.into(), is_shown: true, reading: Reading::Text, role: Role::Ruleset }
    }

    /// A context that also has this column.
    pub(super) fn given_in(&self, context: Context) -> Context {
        let mut context = context.with_given(&self.name, self.of_type());
        let given = context.last_given();
        given.is_parameter = self.role == Role::Parameter;
        given.names_ruleset = self.role == Role::Ruleset;
        if let Reading::Doubtful(cause) = &self.reading {
            given.odd_cell = Some(cause.clone());
        }
        context
    }

    fn of_type(&self) -> Type {
        match self.reading {
            Reading::Integers(_) => Type::Integer,
            Reading::Numbers(_) => Type::Number,
            Reading::Truths => Type::Bool,
            Reading::Text | Reading::Doubtful(_) => Type::Text,
        }
    }

    /// A cell that is not of its column's type can only be the mark of a missing value.
    pub(super) fn value(&self, cell: &str) -> Value {
        match self.reading {
            Reading::Integers(mark) | Reading::Numbers(mark) => {
                number(cell, mark).map_or(Value::None, Value::Number)
            }
            Reading::Truths => truth(cell).into(),
            _ if is_blank(cell) => Value::None,
            Reading::Text | Reading::Doubtful(_) => cell.into(),
        }
    }
}
