//! What every format is told about a table: its look, and its headings.

use rustc_hash::FxHashSet;

use crate::games::Notation;
use crate::language::Kind;
use crate::report::BoardReader;

/// A way to print a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for a terminal.
    #[default]
    Table,
    /// Tab-separated, with one header row.
    Tsv,
    /// Comma-separated, with one header row.
    Csv,
    /// An array of objects.
    Json,
    /// One object a line.
    Jsonl,
    /// A pipe table.
    Markdown,
    /// A booktabs table.
    Latex,
    /// A b-file for the OEIS: two columns of whole numbers, with no header.
    Bfile,
}

/// How results are written.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The format of a table.
    pub format: Format,
    /// How games are spelled. An answer follows this if its query was [`styled`](crate::Query::styled).
    pub notation: Notation,
    /// Whether an integer's temperature is -1, rather than minus infinity. This too needs `styled`.
    pub integers_at_minus_one: bool,
    /// Whether [`Format::Table`] has no heading, and each cell on a line of its own.
    pub bare: bool,
    /// The caption of a table for people.
    pub caption: Option<String>,
    /// The key for LaTeX's `\ref`.
    pub label: Option<String>,
    /// Whether LaTeX output is a whole document.
    pub standalone: bool,
    /// Whether TSV and CSV guard the cells that a spreadsheet would misread.
    pub spreadsheet: bool,
    /// Whether the caption is the user's own LaTeX, and so is each column name that has `$` or `\`.
    pub raw_latex: bool,
    /// In a table for people, a game of more characters than this gets a short name, and a line in a
    /// legend under the table.
    pub abbreviate: Option<usize>,
    /// The width in points of the text that a LaTeX table must fit, if it is not the usual one.
    pub width: Option<f64>,
    /// It is called with the width in points of a LaTeX table that cannot be made to fit.
    pub too_wide: Option<fn(f64)>,
}

impl Style {
    /// Whether a column's name is to be passed on as LaTeX. The names that the program gives, such
    /// as `left_stop`, never are.
    pub(crate) fn is_raw(&self, name: &str) -> bool {
        self.raw_latex && looks_like_latex(name)
    }
}

/// Whether a name has mathematics or a command in it.
pub(crate) fn looks_like_latex(name: &str) -> bool {
    name.contains(['$', '\\'])
}

/// The name of a column, and what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Heading {
    pub name: String,
    pub kind: Kind,
    /// If its texts are positions, how LaTeX is to read and draw them.
    pub boards: Option<BoardReader>,
    /// Whether its texts are outcomes, which are set in calligraphic letters.
    pub has_outcomes: bool,
    /// Whether it is a parameter of a family, whose name is set in italics.
    pub is_parameter: bool,
}

impl Heading {
    pub(crate) fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, boards: None, has_outcomes: false, is_parameter: false }
    }

    /// Whether the column is set flush right.
    pub(crate) fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Number | Kind::Decimal)
    }
}

/// The formats that align their columns take the widths from this many rows.
pub(crate) const FIRST_BATCH: usize = 4096;

/// The names, with `_2`, `_3` and so on after those that repeat an earlier one.
pub(crate) fn distinct(names: Vec<String>) -> Vec<String> {
    let given: FxHashSet<String> = names.iter().cloned().collect();
    let mut used = FxHashSet::default();
    let rename = |name: String| {
        let mut renamed = name.clone();
        let mut copy = 1;
        while (copy > 1 && given.contains(&renamed)) || !used.insert(renamed.clone()) {
            copy += 1;
            renamed = format!("{name}_{copy}");
        }
        renamed
    };
    names.into_iter().map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_names_become_distinct() {
        let names = ["a", "a", "a_2", "a"].map(String::from).into();
        assert_eq!(distinct(names), ["a", "a_3", "a_2", "a_4"]);
    }
}
