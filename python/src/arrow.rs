//! Answers as streams of Arrow's batches, through its C interface.
//!
//! As in a Parquet export, an exact number is there twice: as text in `x`, and as a float in
//! `x_float`. So is an integer that needs more than 64 bits.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeListArray, LargeStringArray,
    RecordBatch, RecordBatchIterator, make_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use gamecensus::{Column, ColumnType, Error, Value};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::answer::{Answer, Heading};
use crate::convert::numbers_of;
use crate::errors::raise;
use crate::monitor::{Resources, Worker, locked, without_panic};

/// The columns that a consumer sees, and for each the answer's column that it comes from.
struct Layout {
    schema: SchemaRef,
    sources: Vec<usize>,
}

impl Layout {
    fn new(headings: &[Heading]) -> Self {
        let mut fields = Vec::new();
        let mut sources = Vec::new();
        for (source, heading) in headings.iter().enumerate() {
            let exact_and_float = vec![DataType::LargeUtf8, DataType::Float64];
            let (depth, leaves) = match heading.of_type {
                ColumnType::Bool => (0, vec![DataType::Boolean]),
                ColumnType::Integer if !heading.is_wide.load(Relaxed) => (0, vec![DataType::Int64]),
                ColumnType::Integer | ColumnType::Number => (0, exact_and_float),
                ColumnType::Estimate => (0, vec![DataType::Float64]),
                ColumnType::Texts => (1, vec![DataType::LargeUtf8]),
                ColumnType::Numbers => (1, exact_and_float),
                ColumnType::Wall => (2, exact_and_float),
                ColumnType::Players => (1, vec![DataType::Int64]),
                ColumnType::Losers => (2, vec![DataType::Int64]),
                _ => (0, vec![DataType::LargeUtf8]),
            };
            for (name, leaf) in [&heading.name, &heading.float_name].into_iter().zip(leaves) {
                let of_type = (0..depth).fold(leaf, |item, _| DataType::new_large_list(item, true));
                fields.push(Field::new(name, of_type, true));
                sources.push(source);
            }
        }
        Self { schema: Schema::new(fields).into(), sources }
    }

    fn batch(&self, columns: &[Column]) -> Result<RecordBatch, Error> {
        let fields = self.schema.fields().iter().zip(&self.sources);
        without_panic(|| {
            let arrays = fields.map(|(field, &source)| array(&columns[source], field.data_type()));
            let batch = arrays
                .collect::<Result<_, _>>()
                .and_then(|arrays| RecordBatch::try_new(Arc::clone(&self.schema), arrays));
            batch.map_err(|error| Error::Failed(error.to_string()))
        })
    }
}

/// Marks the integer columns that these rows show to be wide.
fn widen(headings: &[Heading], columns: &[Column]) {
    for (heading, column) in headings.iter().zip(columns) {
        let is_large =
            |entry| column.spelled(entry).number().is_some_and(|it| it.to_i64().is_none());
        let is_narrow = heading.of_type == ColumnType::Integer && !heading.is_wide.load(Relaxed);
        if is_narrow && column.integers().is_none() && (0..column.entries()).any(is_large) {
            heading.is_wide.store(true, Relaxed);
        }
    }
}

pub fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => Some(number.to_f64()),
        Value::MinusInfinity => Some(f64::NEG_INFINITY),
        Value::Infinity => Some(f64::INFINITY),
        &Value::Estimate(estimate) => Some(estimate),
        _ => None,
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        Value::MinusInfinity => Some("-inf".into()),
        Value::Infinity => Some("inf".into()),
        Value::Text(text) => Some(text.clone()),
        _ => None,
    }
}

fn integer(value: &Value) -> Option<i64> {
    value.number()?.to_i64()
}

fn members(value: &Value) -> Option<Vec<Value>> {
    Some(match value {
        Value::List(items) => items.clone(),
        &Value::Players(set) => {
            numbers_of(set).map(|number| Value::Number(number.into())).collect()
        }
        Value::Wall(wall) => (wall.corners().iter())
            .map(|&(t, value)| {
                Value::List(vec![Value::Number(t.into()), Value::Number(value.into())])
            })
            .collect(),
        _ => return None,
    })
}

/// An array with one row for each value.
fn array_of(values: &[Value], of_type: &DataType) -> ArrayRef {
    let values = values.iter();
    match of_type {
        DataType::LargeList(item) => {
            let lists: Vec<_> = values.map(members).collect();
            let offsets = OffsetBuffer::from_lengths(
                lists.iter().map(|list| list.as_ref().map_or(0, Vec::len)),
            );
            let present = lists.iter().map(Option::is_some).collect();
            let items: Vec<_> = lists.into_iter().flatten().flatten().collect();
            let items = array_of(&items, item.data_type());
            Arc::new(LargeListArray::new(Arc::clone(item), offsets, items, Some(present)))
        }
        DataType::Int64 => Arc::new(values.map(integer).collect::<Int64Array>()),
        DataType::Float64 => Arc::new(values.map(float).collect::<Float64Array>()),
        _ => Arc::new(values.map(text).collect::<LargeStringArray>()),
    }
}

/// Converts each of a column's entries once, and gives each row its own.
fn rows<T: Copy>(
    column: &Column,
    convert: impl Fn(&Value) -> T,
) -> impl ExactSizeIterator<Item = T> {
    let entries: Vec<T> =
        (0..column.entries()).map(|entry| convert(&column.spelled(entry))).collect();
    column.codes().iter().map(move |&code| entries[code as usize])
}

fn array(column: &Column, of_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let codes = column.codes().iter().map(|&code| code as usize);
    let truth = |value: &Value| if let &Value::Bool(truth) = value { Some(truth) } else { None };
    Ok(match of_type {
        DataType::Boolean => Arc::new(rows(column, truth).collect::<BooleanArray>()),
        DataType::Float64 => Arc::new(rows(column, float).collect::<Float64Array>()),
        DataType::Int64 => Arc::new(match column.integers() {
            Some(entries) => Int64Array::from_iter_values(codes.map(|code| entries[code])),
            None => rows(column, integer).collect(),
        }),
        DataType::LargeUtf8 => {
            let entries: Vec<_> = (0..column.entries()).map(|entry| column.text(entry)).collect();
            Arc::new(codes.map(|code| entries[code].as_deref()).collect::<LargeStringArray>())
        }
        lists => {
            let entries: Vec<_> =
                (0..column.entries()).map(|entry| column.spelled(entry)).collect();
            let entries = array_of(&entries, lists).to_data();
            let mut rows = MutableArrayData::new(vec![&entries], true, codes.len());
            for code in codes {
                rows.try_extend(0, code, code + 1)?;
            }
            make_array(rows.freeze())
        }
    })
}

/// The batches of a stream after its first, which are found as a consumer asks for them.
struct Rest {
    worker: Worker<Vec<Column>>,
    headings: Arc<[Heading]>,
    layout: Layout,
    /// The thread that asked for the stream. Any other must not wait for the GIL, since that
    /// thread may be holding it.
    owner: ThreadId,
}

impl Rest {
    fn columns(&mut self) -> Result<Option<Vec<Column>>, String> {
        if thread::current().id() != self.owner {
            return self.worker.next_unwatched().map_err(|error| error.to_string());
        }
        Python::attach(|py| {
            self.worker.next(py).map_err(|error| {
                // The interface carries only a message, so the signal is raised again for later.
                if error.is_instance_of::<PyKeyboardInterrupt>(py) {
                    drop(py.import("_thread").and_then(|it| it.call_method0("interrupt_main")));
                }
                error.to_string()
            })
        })
    }

    fn next(&mut self) -> Result<Option<RecordBatch>, String> {
        let Some(columns) = self.columns()? else { return Ok(None) };
        let fields = || self.layout.schema.fields().iter().zip(&self.layout.sources);
        widen(&self.headings, &columns);
        let is_too_narrow = |(field, source): &(&Arc<Field>, &usize)| {
            *field.data_type() == DataType::Int64 && self.headings[**source].is_wide.load(Relaxed)
        };
        match fields().find(is_too_narrow) {
            Some((field, _)) => Err(format!(
                "`{}` has an integer of more than 64 bits. Read the result again, and it will be exact text",
                field.name()
            )),
            None => self.layout.batch(&columns).map(Some).map_err(|error| error.to_string()),
        }
    }
}

/// Batches that can be handed over once.
#[pyclass(frozen, module = "gamecensus._native")]
pub struct Stream(Mutex<Option<FFI_ArrowArrayStream>>);

impl Stream {
    fn new(
        schema: SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
    ) -> Self {
        let reader = RecordBatchIterator::new(batches, schema);
        Self(Some(FFI_ArrowArrayStream::new(Box::new(reader))).into())
    }

    /// Finds all the rows now. It starts again if a late one proves a column wide.
    pub fn collect(
        py: Python<'_>,
        answer: &Answer,
        resources: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        'attempt: loop {
            let layout = Layout::new(&answer.headings);
            let mut batches = Vec::new();
            let mut worker = answer.start(false, None, resources.extract()?)?;
            while let Some(columns) = worker.next(py)? {
                widen(&answer.headings, &columns);
                if Layout::new(&answer.headings).schema != layout.schema {
                    continue 'attempt;
                }
                batches.push(py.detach(|| layout.batch(&columns)).map_err(raise)?);
            }
            return Ok(Self::new(layout.schema, batches.into_iter().map(Ok)));
        }
    }

    /// Finds the first batch now, which settles the types, and the others as they are read.
    pub fn lazy(py: Python<'_>, answer: &Answer, resources: Resources) -> PyResult<Self> {
        let mut worker = answer.start(false, None, resources)?;
        let first = worker.next(py)?;
        let headings = Arc::clone(&answer.headings);
        first.iter().for_each(|columns| widen(&headings, columns));
        let layout = Layout::new(&headings);
        let first =
            py.detach(|| first.map(|columns| layout.batch(&columns)).transpose()).map_err(raise)?;
        let schema = Arc::clone(&layout.schema);
        let mut rest = Rest { worker, headings, layout, owner: thread::current().id() };
        // The message becomes a C string.
        let failure =
            |message: String| ArrowError::ExternalError(message.replace('\0', " ").into());
        let rest = std::iter::from_fn(move || rest.next().map_err(failure).transpose());
        Ok(Self::new(schema, first.map(Ok).into_iter().chain(rest)))
    }
}

#[pymethods]
impl Stream {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer keep to its own schema.
        drop(requested_schema);
        let stream =
            locked(&self.0).take().ok_or_else(|| PyValueError::new_err("it has been read"))?;
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
