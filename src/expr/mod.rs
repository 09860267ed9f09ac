//! The one expression language of `eval`, of queries, and of a job's `keep`.

mod cell;

pub(crate) use cell::{Cell, Cells, Kind, Rank, Scalar};
