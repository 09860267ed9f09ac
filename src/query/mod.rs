//! The one query engine: filtering, grouping and ordering rows on all threads.
//!
//! Rows come from a [`RowSource`], such as a database, a list of games or a product, one block at a time. Each
//! block has a store of games of its own, so memory does not grow with the rows. A [`Scan`] visits
//! the blocks, and no answer depends on the threads or on where the blocks are cut.

mod aggregate;
mod coded;
mod confidence;
mod group;
mod hints;
mod list;
mod order;
mod question;
mod request;
mod scan;
mod source;
mod tuples;

pub(crate) use aggregate::Observation;
pub(crate) use coded::Values;
pub(crate) use confidence::{interval, widest_margin};
pub(crate) use group::{Group, Groups};
pub(crate) use hints::{give_hints, give_label_hints};
pub use list::GameList;
pub(crate) use list::{FileFormat, answer};
pub use question::Query;
pub(crate) use question::{Grouping, Shape, plain_list};
pub(crate) use request::{BlockProgress, Request, Room, footprint};
pub(crate) use scan::{Batch, Scan};
pub(crate) use source::{
    Block, MOST_ROWS, RowSource, Segment, Segments, row_by_row, usual_columns,
    usual_position_columns,
};
pub(crate) use tuples::Product;
