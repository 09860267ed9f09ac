//! The one query engine: filtering, grouping and ordering rows on all threads.
//!
//! Rows come from a [`RowSource`], such as a database or a list of games, one block at a time. Each
//! block has a store of games of its own, so memory does not grow with the rows. A [`Scan`] visits
//! the blocks, and no answer depends on the threads or on where the blocks are cut.

mod group;
mod hints;
mod list;
mod order;
mod question;
mod scan;
mod source;
mod stored;

pub(crate) use group::Group;
pub(crate) use hints::give_hints;
pub use list::GameList;
pub(crate) use list::answer;
pub use question::Query;
pub(crate) use question::{Grouping, Shape, plain_list};
pub(crate) use scan::{Batch, Scan};
pub(crate) use source::RowSource;
pub(crate) use stored::rows_where;
