//! Answers, and reading them a batch at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gamecensus::{Column, ColumnType, Engine, Error, Job, Play, Query, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::arrow::{Stream, float};
use crate::convert::to_python;
use crate::errors::raise;
use crate::games::STORE;
use crate::monitor::{Resources, Worker, on_engine};
use crate::source::{Question, Recipe};

/// One column of an answer.
pub struct Heading {
    pub name: String,
    /// The name of the column that holds the same numbers as floats, if one is wanted.
    pub float_name: String,
    pub of_type: ColumnType,
    /// Whether its integers are known to need more than 64 bits. Relaxed: it guards no other data.
    pub is_wide: AtomicBool,
}

#[derive(Clone)]
enum Rows {
    Held(Arc<gamecensus::Answer<'static>>),
    /// These are found each time that they are read.
    Lazy(Arc<Recipe>, Query),
}

impl Rows {
    fn with_answer<T>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&gamecensus::Answer<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match self {
            Self::Held(answer) => work(answer),
            Self::Lazy(recipe, query) => work(&engine.query(&*recipe.open(engine)?, query)?),
        }
    }
}

#[pyclass(frozen, module = "gamecensus._native")]
pub struct Answer {
    pub headings: Arc<[Heading]>,
    play: Play,
    #[pyo3(get)]
    scope: String,
    rows: Rows,
}

/// For each column of a held answer, whether its integers or their sum can pass 64 bits. A data
/// frame would let that sum wrap in silence.
fn wide_columns(answer: &gamecensus::Answer<'_>) -> Result<Vec<bool>, Error> {
    let mut totals = vec![0_u128; answer.types().len()];
    if answer.held_rows().is_some() {
        answer.for_each_columns(false, |columns| {
            for (total, column) in totals.iter_mut().zip(&columns) {
                for &code in column.codes() {
                    if let Value::Number(number) = column.spelled(code as usize) {
                        *total += u128::from(number.to_i64().map_or(u64::MAX, i64::unsigned_abs));
                    }
                }
            }
            Ok(())
        })?;
    }
    let is_wide = |(total, &of_type)| of_type == ColumnType::Integer && total > i64::MAX as u128;
    Ok(totals.into_iter().zip(answer.types()).map(is_wide).collect())
}

impl Answer {
    /// `lazy` says how to find the rows again, if the answer does not hold them.
    fn new(answer: gamecensus::Answer<'_>, lazy: Option<Rows>) -> Result<Self, Error> {
        let columns = answer.columns();
        let mut names = answer.distinct_names(columns.iter().map(|name| format!("{name}_float")));
        let float_names = names.split_off(columns.len());
        let kinds = answer.types().iter().zip(wide_columns(&answer)?);
        let heading = |((name, float_name), (&of_type, is_wide)): (_, (_, bool))| Heading {
            name,
            float_name,
            of_type,
            is_wide: is_wide.into(),
        };
        Ok(Self {
            headings: names.into_iter().zip(float_names).zip(kinds).map(heading).collect(),
            play: answer.play(),
            scope: answer.scope().into(),
            rows: answer
                .into_held()
                .map(|held| Rows::Held(held.into()))
                .or(lazy)
                .expect("a count is held"),
        })
    }

    /// Begins to find the rows, or the first `limit` of them if they are not held.
    pub fn start(
        &self,
        with_games: bool,
        limit: Option<u64>,
        resources: Resources,
    ) -> PyResult<Worker<Vec<Column>>> {
        let rows = match (self.rows.clone(), limit) {
            (Rows::Lazy(recipe, query), Some(limit)) => Rows::Lazy(recipe, query.limit(limit)),
            (rows, _) => rows,
        };
        Worker::start(resources, move |engine, outlet| {
            rows.with_answer(engine, |answer| {
                answer.for_each_columns(with_games, |columns| outlet.send(columns))
            })
        })
    }
}

#[pymethods]
impl Answer {
    /// For each column: its name, that of its floats, its type, and whether it is wide.
    #[getter]
    fn headings(&self) -> Vec<(&str, &str, String, bool)> {
        let all = self.headings.iter();
        all.map(|it| {
            (&*it.name, &*it.float_name, format!("{:?}", it.of_type), it.is_wide.load(Relaxed))
        })
        .collect()
    }

    #[getter]
    fn held_rows(&self) -> Option<usize> {
        match &self.rows {
            Rows::Held(answer) => answer.held_rows(),
            Rows::Lazy(..) => None,
        }
    }

    fn read(&self, with_games: bool, limit: Option<u64>, resources: Resources) -> PyResult<Reader> {
        let worker = self.start(with_games, limit, resources)?;
        let types = self.headings.iter().map(|heading| heading.of_type).collect();
        Ok(Reader { worker, types, play: self.play, with_games })
    }

    /// All the rows as Arrow's batches, found now.
    fn collect(&self, py: Python<'_>, resources: &Bound<'_, PyAny>) -> PyResult<Stream> {
        Stream::collect(py, self, resources)
    }

    /// The rows as Arrow's batches, found as they are read.
    fn stream(&self, py: Python<'_>, resources: Resources) -> PyResult<Stream> {
        Stream::lazy(py, self, resources)
    }

    fn export(&self, py: Python<'_>, path: PathBuf, resources: Resources) -> PyResult<u64> {
        let rows = self.rows.clone();
        on_engine(py, resources, move |engine| {
            rows.with_answer(engine, |answer| answer.export(path))
        })
    }
}

#[pyfunction]
pub fn ask(
    py: Python<'_>,
    recipe: Recipe,
    question: Question,
    resources: Resources,
) -> PyResult<Answer> {
    on_engine(py, resources, move |engine| {
        let source = recipe.open(engine)?;
        let query = question.into();
        Answer::new(engine.query(&*source, &query)?, Some(Rows::Lazy(recipe.into(), query)))
    })
}

#[pyfunction]
pub fn count(
    py: Python<'_>,
    job: &str,
    question: Question,
    out: Option<PathBuf>,
    resources: Resources,
) -> PyResult<Answer> {
    let (job, query): (Job, Query) = (job.parse().map_err(raise)?, question.into());
    on_engine(py, resources.or_memory(job.memory_to_count()), move |engine| {
        let answer = match out {
            Some(folder) => engine.count_in(&job, &query, folder)?,
            None => engine.count(&job, &query)?,
        };
        Answer::new(answer, None)
    })
}

/// An iterator over the batches of an answer.
#[pyclass(module = "gamecensus._native")]
pub struct Reader {
    worker: Worker<Vec<Column>>,
    types: Arc<[ColumnType]>,
    play: Play,
    with_games: bool,
}

#[pymethods]
impl Reader {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Batch>> {
        let types = Arc::clone(&self.types);
        let play = self.play;
        let with_games = self.with_games;
        Ok(self.worker.next(py)?.map(|columns| Batch { columns, types, play, with_games }))
    }
}

/// Some rows of an answer.
#[pyclass(frozen, module = "gamecensus._native")]
pub struct Batch {
    columns: Vec<Column>,
    types: Arc<[ColumnType]>,
    play: Play,
    with_games: bool,
}

fn bytes<'py>(py: Python<'py>, numbers: &[impl bytemuck::NoUninit]) -> Bound<'py, PyBytes> {
    PyBytes::new(py, bytemuck::cast_slice(numbers))
}

impl Batch {
    fn column(&self, column: usize) -> PyResult<&Column> {
        self.columns.get(column).ok_or_else(|| PyIndexError::new_err("there is no such column"))
    }

    fn entry<'py>(
        &self,
        py: Python<'py>,
        column: usize,
        entry: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let cells = &self.columns[column];
        let of_type = self.types[column];
        let value = match (self.with_games, of_type) {
            (true, _) => cells.value(entry, &STORE).map_err(raise)?,
            (false, ColumnType::Text) => return cells.text(entry).into_bound_py_any(py),
            (false, _) => cells.spelled(entry),
        };
        to_python(py, &value, (self.play, of_type))
    }
}

#[pymethods]
impl Batch {
    fn __len__(&self) -> usize {
        self.columns.first().map_or(0, |column| column.codes().len())
    }

    fn row<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Bound<'py, PyTuple>> {
        let entry = |(place, column): (usize, &Column)| match column.codes().get(row) {
            Some(&code) => self.entry(py, place, code as usize),
            None => Err(PyIndexError::new_err("there is no such row")),
        };
        PyTuple::new(py, self.columns.iter().enumerate().map(entry).collect::<PyResult<Vec<_>>>()?)
    }

    /// The number of each row's entry in a column, as 32-bit integers.
    fn codes<'py>(&self, py: Python<'py>, column: usize) -> PyResult<Bound<'py, PyBytes>> {
        Ok(bytes(py, self.column(column)?.codes()))
    }

    fn entries<'py>(&self, py: Python<'py>, column: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        (0..self.column(column)?.entries()).map(|entry| self.entry(py, column, entry)).collect()
    }

    /// The entries as 64-bit integers, if each is one.
    fn integers<'py>(
        &self,
        py: Python<'py>,
        column: usize,
    ) -> PyResult<Option<Bound<'py, PyBytes>>> {
        Ok(self.column(column)?.integers().map(|integers| bytes(py, &integers)))
    }

    /// The entries as floats, with NaN for none.
    fn floats<'py>(&self, py: Python<'py>, column: usize) -> PyResult<Bound<'py, PyBytes>> {
        let column = self.column(column)?;
        let floats =
            (0..column.entries()).map(|entry| float(&column.spelled(entry)).unwrap_or(f64::NAN));
        Ok(bytes(py, &floats.collect::<Vec<_>>()))
    }
}
