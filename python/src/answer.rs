//! Answers, and reading them a batch at a time.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use gamecensus::{Column, ColumnType, Engine, Error, Fingerprint, Job, Play, Query};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::arrow::{Signals, Stream};
use crate::convert::to_python;
use crate::errors::raise;
use crate::games::STORE;
use crate::monitor::{Resources, Worker, on_engine};
use crate::source::{Question, Recipe};

#[derive(Clone)]
enum Rows {
    Held(Arc<gamecensus::Answer<'static>>),
    /// These are found each time that they are read, from a source that must not have changed.
    Lazy(Arc<Recipe>, Fingerprint, Query),
}

impl Rows {
    fn with_answer<T>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&gamecensus::Answer<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match self {
            Self::Held(answer) => work(answer),
            Self::Lazy(recipe, fingerprint, query) => {
                let source = recipe.open(engine)?;
                fingerprint.check(&*source)?;
                work(&engine.query(&*source, query)?)
            }
        }
    }
}

#[pyclass(frozen, module = "gamecensus._native")]
pub struct Answer {
    #[pyo3(get)]
    columns: Vec<String>,
    types: Arc<[ColumnType]>,
    play: Play,
    #[pyo3(get)]
    scope: String,
    rows: Rows,
    /// Its fields as Arrow has them, once a reader has asked.
    schema: OnceLock<SchemaRef>,
}

impl Answer {
    /// `lazy` says how to find the rows again, if the answer does not hold them.
    fn new(answer: gamecensus::Answer<'_>, lazy: Option<Rows>) -> Self {
        Self {
            columns: answer.distinct_names(),
            types: answer.types().into(),
            play: answer.play(),
            scope: answer.scope().into(),
            rows: match answer.into_held() {
                Some(held) => Rows::Held(held.into()),
                None => lazy.expect("a count is held"),
            },
            schema: OnceLock::new(),
        }
    }

    fn schema(&self, resources: Resources) -> PyResult<SchemaRef> {
        if let Some(schema) = self.schema.get() {
            return Ok(Arc::clone(schema));
        }
        let rows = self.rows.clone();
        let schema = on_engine(resources, move |engine| {
            rows.with_answer(engine, |answer| answer.arrow_schema())
        })?;
        Ok(Arc::clone(self.schema.get_or_init(|| schema)))
    }

    /// Begins to find the rows as Arrow's batches.
    fn record_batches(&self, resources: Resources) -> PyResult<(SchemaRef, Worker<RecordBatch>)> {
        let schema = self.schema(resources.clone())?;
        let its_schema = Arc::clone(&schema);
        let rows = self.rows.clone();
        let worker = Worker::start(resources, move |engine, outlet| {
            rows.with_answer(engine, |answer| {
                answer.for_each_record_batch(its_schema, |batch| outlet.send(batch))
            })
        });
        Ok((schema, worker?))
    }
}

#[pymethods]
impl Answer {
    /// The type of each column, by name.
    #[getter]
    fn types(&self) -> Vec<String> {
        self.types.iter().map(|of_type| format!("{of_type:?}")).collect()
    }

    /// The names in a data frame: that of each column, followed by that of its floats if it has them.
    fn fields(&self, resources: Resources) -> PyResult<Vec<String>> {
        let schema = self.schema(resources)?;
        Ok(schema.fields().iter().map(|field| field.name().clone()).collect())
    }

    #[getter]
    fn held_rows(&self) -> Option<usize> {
        match &self.rows {
            Rows::Held(answer) => answer.held_rows(),
            Rows::Lazy(..) => None,
        }
    }

    /// Begins to find the rows, or the first `limit` of them if they are not held.
    fn read(&self, with_games: bool, limit: Option<u64>, resources: Resources) -> PyResult<Reader> {
        let rows = match (self.rows.clone(), limit) {
            (Rows::Lazy(recipe, fingerprint, query), Some(limit)) => {
                Rows::Lazy(recipe, fingerprint, query.limit(limit))
            }
            (rows, _) => rows,
        };
        let types = Arc::clone(&self.types);
        let play = self.play;
        let worker = Worker::start(resources, move |engine, outlet| {
            rows.with_answer(engine, |answer| {
                answer.for_each_columns(with_games, |columns| {
                    outlet.send(Batch { columns, types: Arc::clone(&types), play, with_games })
                })
            })
        });
        worker.map(Reader)
    }

    /// All the rows as Arrow's batches, found now.
    fn collect(&self, py: Python<'_>, resources: Resources) -> PyResult<Stream> {
        let (schema, worker) = self.record_batches(resources)?;
        Stream::collect(py, schema, worker)
    }

    /// The rows as Arrow's batches, found as they are read.
    fn stream(&self, py: Python<'_>, signals: Signals, resources: Resources) -> PyResult<Stream> {
        let (schema, worker) = self.record_batches(resources)?;
        Stream::lazy(py, schema, worker, signals)
    }

    fn export(&self, path: PathBuf, resources: Resources) -> PyResult<u64> {
        let rows = self.rows.clone();
        on_engine(resources, move |engine| rows.with_answer(engine, |answer| answer.export(path)))
    }
}

#[pyfunction]
pub fn period(
    template: Option<String>,
    recipe: Recipe,
    of: Option<String>,
    resources: Resources,
) -> PyResult<Answer> {
    on_engine(resources, move |engine| {
        let answer = engine.period(template.as_deref(), &recipe.opening(engine), of.as_deref())?;
        Ok(Answer::new(answer, None))
    })
}

#[pyfunction]
pub fn period_along(
    recipe: Recipe,
    columns: Vec<String>,
    of: Option<String>,
    resources: Resources,
) -> PyResult<Answer> {
    on_engine(resources, move |engine| {
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        let answer = engine.period_along(&*recipe.open(engine)?, &columns, of.as_deref())?;
        Ok(Answer::new(answer, None))
    })
}

#[pyfunction]
pub fn ask(recipe: Recipe, question: Question, resources: Resources) -> PyResult<Answer> {
    on_engine(resources, move |engine| {
        let source = recipe.open(engine)?;
        let query = question.into();
        let answer = engine.query(&*source, &query)?;
        // Whoever reads a lazy answer may hold the GIL meanwhile.
        if recipe.calls_python() {
            return Ok(Answer::new(answer.held(engine)?, None));
        }
        Ok(Answer::new(answer, Some(Rows::Lazy(recipe.into(), source.fingerprint()?, query))))
    })
}

#[pyfunction]
pub fn count(
    job: &str,
    question: Question,
    out: Option<PathBuf>,
    resources: Resources,
) -> PyResult<Answer> {
    let job: Job = job.parse().map_err(raise)?;
    let query: Query = question.into();
    on_engine(resources.or_memory(job.memory_to_count()), move |engine| {
        let answer = match out {
            Some(folder) => engine.count_in(&job, &query, folder)?,
            None => engine.count(&job, &query)?,
        };
        Ok(Answer::new(answer, None))
    })
}

/// An iterator over the batches of an answer.
#[pyclass(module = "gamecensus._native")]
pub struct Reader(Worker<Batch>);

#[pymethods]
impl Reader {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Batch>> {
        self.0.next(py)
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
        let mut entries = Vec::new();
        for (place, column) in self.columns.iter().enumerate() {
            let code = column.codes().get(row);
            let code = code.ok_or_else(|| PyIndexError::new_err("there is no such row"))?;
            entries.push(self.entry(py, place, *code as usize)?);
        }
        PyTuple::new(py, entries)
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
        Ok(bytes(py, &self.column(column)?.floats()))
    }
}
