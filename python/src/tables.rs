//! Tables by two keys.

use gamecensus::{Axis, CrossTable, Entries, Format, Notation, Query, Style, Whole};
use pyo3::prelude::*;

use crate::errors::{InputError, raise};
use crate::figures::Fingerprint;
use crate::interrupt::without_gil;
use crate::monitor::{Resources, on_engine};
use crate::source::{Question, Recipe};

/// `gamecensus._crosstabs.Layout`.
#[derive(FromPyObject)]
pub struct Layout {
    rows: String,
    columns: String,
    cell: Option<String>,
    cumulative: Choice,
    percent: Choice,
}

/// Whether to do something in the usual way, or else the name of a way to do it.
#[derive(FromPyObject)]
enum Choice {
    Whether(bool),
    Way(String),
}

/// `gamecensus._crosstabs.Look`.
#[derive(FromPyObject)]
pub struct Look {
    caption: Option<String>,
    label: Option<String>,
    abbreviate: Option<usize>,
    raw_latex: bool,
    standalone: bool,
    spreadsheet: bool,
    width: Option<f64>,
}

/// What a name stands for, among those that an argument may have.
fn named<T: Copy>(argument: &str, name: &str, meanings: &[(&str, T)]) -> PyResult<T> {
    let found = meanings.iter().find(|(known, _)| *known == name);
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<_> = meanings.iter().map(|(known, _)| format!("{known:?}")).collect();
        InputError::new_err(format!("{argument} is one of {}, and not {name:?}", names.join(", ")))
    })
}

impl Choice {
    fn among<T: Copy>(&self, argument: &str, usual: T, ways: &[(&str, T)]) -> PyResult<Option<T>> {
        match self {
            Self::Whether(is_wanted) => Ok(is_wanted.then_some(usual)),
            Self::Way(name) => named(argument, name, ways).map(Some),
        }
    }
}

const AXES: [(&str, Axis); 2] = [("rows", Axis::Rows), ("columns", Axis::Columns)];
const WHOLES: [(&str, Whole); 3] =
    [("row", Whole::Row), ("column", Whole::Column), ("all", Whole::All)];
const NOTATIONS: [(&str, Notation); 4] = [
    ("ascii", Notation::Ascii),
    ("unicode", Notation::Unicode),
    ("latex", Notation::Latex),
    ("cgsuite", Notation::Cgsuite),
];
const FORMATS: [(&str, Format); 7] = [
    ("table", Format::Table),
    ("tsv", Format::Tsv),
    ("csv", Format::Csv),
    ("json", Format::Json),
    ("jsonl", Format::Jsonl),
    ("markdown", Format::Markdown),
    ("latex", Format::Latex),
];

#[pyclass(frozen, module = "gamecensus._native")]
pub struct Crosstab(CrossTable);

#[pymethods]
impl Crosstab {
    #[getter]
    fn scope(&self) -> &str {
        self.0.scope()
    }

    /// The name of what its columns are by.
    #[getter]
    fn columns(&self) -> &str {
        self.0.names()[1]
    }

    #[getter]
    fn has_games(&self) -> bool {
        self.0.has_games()
    }

    /// Any games in it must have been spelled in this notation.
    fn text(&self, py: Python<'_>, format: &str, notation: &str, look: Look) -> PyResult<String> {
        let style = Style {
            format: named("format", format, &FORMATS)?,
            notation: named("notation", notation, &NOTATIONS)?,
            caption: look.caption,
            label: look.label,
            abbreviate: look.abbreviate,
            raw_latex: look.raw_latex,
            standalone: look.standalone,
            spreadsheet: look.spreadsheet,
            width: look.width,
            ..Style::default()
        };
        let mut text = Vec::new();
        without_gil(py, || self.0.write(&mut text, &style))?.map_err(raise)?;
        Ok(String::from_utf8(text)?)
    }
}

#[pyfunction]
pub fn tabulate(
    recipe: Recipe,
    question: Question,
    layout: Layout,
    notation: &str,
    earlier: Option<Fingerprint>,
    resources: Resources,
) -> PyResult<(Crosstab, Fingerprint)> {
    let Layout { rows, columns, cell, cumulative, percent } = layout;
    let cumulative = cumulative.among("cumulative", Axis::of_days(&columns), &AXES)?;
    let percent = percent.among("percent", Whole::usual(cumulative), &WHOLES)?;
    let style = Style {
        notation: named("notation", notation, &NOTATIONS)?,
        integers_at_minus_one: question.integers_at_minus_one,
        ..Style::default()
    };
    let query = Query::from(question).styled(&style);
    on_engine(resources, move |engine| {
        let source = recipe.open(engine)?;
        if let Some(earlier) = earlier {
            earlier.0.check(&*source)?;
        }
        let entries =
            cell.as_deref().map_or(Entries::Counts { cumulative, percent }, Entries::Values);
        let table = engine.table(&*source, &query, &rows, &columns, entries)?;
        Ok((Crosstab(table), Fingerprint(source.fingerprint()?)))
    })
}
