//! What a query can be put to.

use super::{Database, Job};
use crate::query::{GameList, RowSource};

/// What a [`Query`](crate::Query) can be put to. [`Engine::open`](crate::Engine::open) gives one
/// for any path.
#[expect(private_bounds, reason = "the trait is sealed, so that how rows are read can change")]
pub trait Source: HasRows + Send + Sync {}

impl Source for Database {}
impl Source for GameList {}
impl Source for Rows {}

pub(crate) trait HasRows {
    fn row_source(&self) -> &dyn RowSource;

    fn into_row_source(self: Box<Self>) -> Box<dyn RowSource>;

    /// The job whose rows it would have to make, so that a count of classes may be better.
    fn unlisted_job(&self) -> Option<&Job> {
        None
    }
}

/// A source that has no public type of its own: a product, or a job with no database.
pub(super) struct Rows {
    pub rows: Box<dyn RowSource>,
    pub unlisted_job: Option<Job>,
}

impl HasRows for Rows {
    fn row_source(&self) -> &dyn RowSource {
        &*self.rows
    }

    fn into_row_source(self: Box<Self>) -> Box<dyn RowSource> {
        self.rows
    }

    fn unlisted_job(&self) -> Option<&Job> {
        self.unlisted_job.as_ref()
    }
}

impl HasRows for Database {
    fn row_source(&self) -> &dyn RowSource {
        &*self.stored
    }

    fn into_row_source(self: Box<Self>) -> Box<dyn RowSource> {
        self.stored
    }
}

impl HasRows for GameList {
    fn row_source(&self) -> &dyn RowSource {
        self
    }

    fn into_row_source(self: Box<Self>) -> Box<dyn RowSource> {
        self
    }
}
