//! What can go wrong with jobs, databases and queries.
//!
//! A message says what happened, and names no flag. [`Error::advice`] names them, as each front end
//! spells them.

use std::io;
use std::path::{Path, PathBuf};

use crate::games::humanize::{bytes, grouped};
use crate::games::{Limit, multiplayer, strategy};
use crate::language::SyntaxError;
use crate::rules::SolveError;

/// The result of anything that an [`Engine`](crate::Engine) is asked.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an [`Engine`](crate::Engine) could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's fields are explained by its message")]
pub enum Error {
    /// The request is wrong in a way that has no variant of its own.
    #[error("{0}")]
    Input(String),
    /// As [`Self::Input`], with advice that names a flag or an argument.
    #[error("{problem}")]
    Advised { problem: String, advice: fn(&Spelling) -> String },
    /// The request is right, and failed in a way that has no variant of its own.
    #[error("{0}")]
    Failed(String),
    /// An expression or a job file cannot be read, or an expression has no value.
    #[error(transparent)]
    Syntax(SyntaxError),
    /// A computation would have passed one of the limits within which answers are exact.
    #[error(transparent)]
    Limit(Limit),
    /// A program's own rules have failed with an error of their own, or play need not end.
    #[error(transparent)]
    Search(SolveError),
    /// [`Engine::cancel`](crate::Engine::cancel) was called. Finished work units are kept.
    #[error("the work was cancelled")]
    Cancelled,
    /// An entry of a query is in a clause that cannot take it.
    #[error("`{item}` {problem}")]
    Misplaced { item: String, problem: Misplacement },
    /// The job cannot finish. With `over_budget`, more memory may be all that it lacks.
    #[error("this job is too large and cannot finish: {reason}\njob: {job}")]
    TooLarge { job: String, reason: String, advice: String, over_budget: bool },
    /// A step of the work does not fit in what is left of the memory budget.
    #[error("{what} would take {}, which the memory budget of {} has no room for", bytes(*needed), bytes(*budget))]
    OutOfMemory { what: String, needed: u64, budget: u64 },
    /// A query has more groups than the memory budget holds.
    #[error("the groups need more than the memory budget of {}", bytes(*budget))]
    TooManyGroups { budget: u64 },
    /// A query must sort more rows than the memory budget holds.
    #[error("sorting these rows needs more than the memory budget of {}", bytes(*budget))]
    TooManyToSort { budget: u64 },
    /// A query needs the rows of a job that has no database, and they are too many to make for it.
    #[error(
        "this question needs every row of {job}, and it has {rows}: the limit without a database is {}",
        grouped(most)
    )]
    TooManyToMake { job: String, rows: String, most: u64 },
    /// The work would not fit on the disk, so it was not begun.
    #[error("there is not enough space on the disk of {}: the job needs about {}, and {} is free", path.display(), bytes(*needed), bytes(*free))]
    DiskFull { path: PathBuf, needed: u64, free: u64, packed: bool },
    /// There is no database at this path.
    #[error("{} is no gamecensus database", path.display())]
    NotADatabase { path: PathBuf },
    /// The folder for the output holds something else. Nothing in it was changed.
    #[error("{} {problem}", path.display())]
    Occupied { path: PathBuf, problem: String },
    /// The database's job has not run to its end.
    #[error("{} is incomplete: {done} of its {units} work units are done, and its manifest is not", path.display())]
    Incomplete { path: PathBuf, done: usize, units: usize },
    /// A file of a database is missing, or is not what was written.
    #[error("{} {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },
    /// A check of a database found these faults.
    #[error("the database does not verify:\n  {}", first_few(problems))]
    Unverified { path: PathBuf, problems: Vec<String> },
    /// A later release wrote this file.
    #[error("{} has format version {found}, which is newer than this gamecensus reads (up to version {newest})", path.display())]
    NewerFormat { path: PathBuf, found: u64, newest: u32 },
    /// The system refused an action on a file.
    #[error("cannot {action} {}: {source}", path.display())]
    File { action: &'static str, path: PathBuf, source: io::Error },
    /// An answer could not be written out.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

/// What a front end calls the things that advice names: its flags, or its arguments.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "most fields are named after the command's flags")]
pub struct Spelling {
    pub memory: &'static str,
    pub filter: &'static str,
    pub by: &'static str,
    pub select: &'static str,
    pub order: &'static str,
    pub limit: &'static str,
    pub out: &'static str,
    pub packed: &'static str,
    pub partial: &'static str,
    pub game_column: &'static str,
    pub encoding: &'static str,
    pub merge: &'static str,
    pub depth: &'static str,
    pub players: &'static str,
    pub misere: &'static str,
    pub ruleset: &'static str,
    pub with: &'static str,
    /// How to read games from a file.
    pub file: &'static str,
    /// How to ask for a strategy as JSON.
    pub json: &'static str,
    /// What writes an answer as text.
    pub write_text: &'static str,
    /// What writes the file of an arrow.
    pub write_arrow: &'static str,
    /// What runs a job.
    pub run: &'static str,
    /// What repairs a folder.
    pub repair: &'static str,
    /// What has a check or a repair compute rows again.
    pub recompute: &'static str,
    /// What repairs one folder.
    pub repair_folder: fn(&Path) -> String,
}

impl Spelling {
    /// An option with its value, as in `--players 3` or `encoding="utf-8"`.
    pub(crate) fn set(option: &str, value: impl ToString) -> String {
        let value = value.to_string();
        match option.ends_with('=') {
            true if value.parse::<u64>().is_ok() => format!("{option}{value}"),
            true => format!("{option}{value:?}"),
            false => format!("{option} {value}"),
        }
    }
}

/// What is wrong with the place of an entry in a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misplacement {
    /// Groups show and sort by only their keys and their aggregates.
    #[error("can differ within a group")]
    VariesInGroup,
    /// Rows that are not grouped have no aggregates to sort by.
    #[error("can order only groups")]
    OrdersOnlyGroups,
    /// Only an order has a direction.
    #[error("is followed by `desc`, which has a meaning only in an order")]
    HasDirection,
    /// Only the columns and the order of a query may be aggregates.
    #[error("is an aggregate, and only plain expressions are taken here")]
    IsAggregate,
}

fn first_few(problems: &[String]) -> String {
    const SHOWN: usize = 20;
    match problems.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => {
            format!("{}\n  and {} more", shown.join("\n  "), rest.len())
        }
        _ => problems.join("\n  "),
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        if limit == Limit::Cancelled { Self::Cancelled } else { Self::Limit(limit) }
    }
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        match error.search_error() {
            Some(cause) => Self::Search(cause.clone()),
            None if error.limit() == Some(Limit::Cancelled) => Self::Cancelled,
            None => Self::Syntax(error),
        }
    }
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Limit(limit) => limit.into(),
            other => Self::Search(other),
        }
    }
}

impl From<strategy::Error> for Error {
    fn from(error: strategy::Error) -> Self {
        match error {
            strategy::Error::Limit(limit) => limit.into(),
            other => Self::Input(other.to_string()),
        }
    }
}

impl From<multiplayer::Error> for Error {
    fn from(error: multiplayer::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl Error {
    /// The limit that a computation would have passed, if that is what went wrong.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::Limit(limit) => Some(*limit),
            Self::Syntax(error) => error.limit(),
            _ => None,
        }
    }

    /// Whether a sound request failed. Any other error is a request that is wrong or asks too much.
    pub fn is_failure(&self) -> bool {
        matches!(
            self,
            Self::Failed(_)
                | Self::Cancelled
                | Self::DiskFull { .. }
                | Self::Incomplete { .. }
                | Self::Damaged { .. }
                | Self::Unverified { .. }
                | Self::File { .. }
                | Self::Output(_)
        )
    }

    pub(crate) fn damaged(path: &Path, problem: impl ToString) -> Self {
        Self::Damaged { path: path.into(), problem: problem.to_string() }
    }

    /// For `map_err`: says what was being done to which file.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }
}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::runtime::error::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
