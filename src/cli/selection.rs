//! The flags that say which rows a command is about.

use std::path::{Path, PathBuf};

use crate::error::{Result, refuse};
use crate::expr::{Context, Settings};
use crate::query::plain_list;
use crate::{Database, Query};

#[derive(clap::Args)]
pub(super) struct Selection {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
    #[command(flatten)]
    condition: Condition,
}

#[derive(clap::Args)]
pub(super) struct Condition {
    /// Only the rows for which this is true
    #[arg(long = "where", value_name = "EXPR")]
    pub filter: Option<String>,
    /// Answer from the rows that an incomplete database has so far
    #[arg(long)]
    partial: bool,
}

impl Selection {
    /// The database, and a query for the selected rows.
    pub(super) fn open(&self, settings: Settings) -> Result<(Database, Query)> {
        self.condition.open(&self.database, settings)
    }
}

impl Condition {
    pub(super) fn open(&self, path: &Path, settings: Settings) -> Result<(Database, Query)> {
        let database =
            if self.partial { Database::open_partial(path) } else { Database::open(path) };
        Ok((database?, Query { filter: self.filter.clone(), settings, ..Query::new() }))
    }
}

/// Checks that a flag was given just one plain expression.
pub(super) fn check_single(flag: &str, text: &str, context: &Context) -> Result<()> {
    match plain_list(text, context)?.len() {
        1 => Ok(()),
        count => refuse!("{flag} takes one expression, but was given {count}"),
    }
}
