//! Handing Arrow's batches to another library, through its C interface.

use std::sync::Mutex;
use std::thread;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::monitor::{Worker, locked};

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

    /// Finds all the batches now.
    pub fn collect(
        py: Python<'_>,
        schema: SchemaRef,
        mut worker: Worker<RecordBatch>,
    ) -> PyResult<Self> {
        let mut batches = Vec::new();
        while let Some(batch) = worker.next(py)? {
            batches.push(Ok(batch));
        }
        Ok(Self::new(schema, batches.into_iter()))
    }

    /// Finds the first batch now, so that an early error has its own type, and the others as they
    /// are read.
    pub fn lazy(
        py: Python<'_>,
        schema: SchemaRef,
        mut worker: Worker<RecordBatch>,
    ) -> PyResult<Self> {
        let first = worker.next(py)?;
        let owner = thread::current().id();
        let rest = std::iter::from_fn(move || {
            // Any other thread must not wait for the GIL, since the owner may be holding it.
            let next = if thread::current().id() == owner {
                Python::attach(|py| next_watched(py, &mut worker)).map_err(failure)
            } else {
                worker.next_unwatched().map_err(failure)
            };
            next.transpose()
        });
        Ok(Self::new(schema, first.map(Ok).into_iter().chain(rest)))
    }
}

/// The interface carries only a message, so after Ctrl-C the signal is raised again for later.
fn next_watched(py: Python<'_>, worker: &mut Worker<RecordBatch>) -> PyResult<Option<RecordBatch>> {
    worker.next(py).inspect_err(|error| {
        if error.is_instance_of::<PyKeyboardInterrupt>(py) {
            drop(py.import("_thread").and_then(|it| it.call_method0("interrupt_main")));
        }
    })
}

/// An error whose message can become a C string.
fn failure(error: impl ToString) -> ArrowError {
    ArrowError::ExternalError(error.to_string().replace('\0', " ").into())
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
