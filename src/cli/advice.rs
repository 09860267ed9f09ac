//! What to do about an error, in the command line's own words, and the exit status that it earns.

use std::path::Path;

use super::output::quoted_path;
use crate::games::Limit;
use crate::runtime::{Error, Misplacement};

/// 2 for a request that is wrong or asks too much, and 1 for one that failed.
pub(super) fn exit_status(error: &Error) -> u8 {
    match error {
        Error::Input(_)
        | Error::Syntax(_)
        | Error::Limit(_)
        | Error::Misplaced { .. }
        | Error::TooLarge { .. }
        | Error::OutOfMemory { .. }
        | Error::TooManyGroups { .. }
        | Error::TooManyToSort { .. }
        | Error::TooManyToMake { .. }
        | Error::NotADatabase { .. }
        | Error::Occupied { .. }
        | Error::NewerFormat { .. } => 2,
        Error::Failed(_)
        | Error::Cancelled
        | Error::DiskFull { .. }
        | Error::Incomplete { .. }
        | Error::Damaged { .. }
        | Error::Unverified { .. }
        | Error::File { .. }
        | Error::Output(_) => 1,
    }
}

fn repair(folder: &Path) -> String {
    format!(
        "`gamecensus verify {} --repair` makes again what is damaged or missing",
        quoted_path(folder)
    )
}

/// `resumes` says whether the command that failed keeps its finished work.
pub(super) fn advice(error: &Error, resumes: bool) -> Option<String> {
    Some(match error {
        Error::Misplaced { item, problem } => match problem {
            Misplacement::VariesInGroup => format!("add it to --by, or ask for min({item}), max({item}) or distinct({item})"),
            Misplacement::OrdersOnlyGroups => "add --by".into(),
            Misplacement::HasDirection => format!("give a query --order '{item} desc'"),
            Misplacement::IsAggregate => "an aggregate belongs in a query's --select or --order".into(),
        },
        Error::TooLarge { advice, over_budget: true, .. } => format!("raise --memory, or {advice}"),
        Error::TooLarge { advice, .. } => advice.clone(),
        Error::OutOfMemory { .. } | Error::Limit(Limit::Memory) => "raise --memory".into(),
        Error::Syntax(error) if error.limit() == Some(Limit::Memory) => "raise --memory".into(),
        Error::TooManyGroups { .. } => "group by fewer values, narrow --where, or raise --memory".into(),
        Error::TooManyToSort { .. } => "add --limit, narrow --where, raise --memory, or `export` to Parquet and sort there".into(),
        Error::TooManyToMake { .. } => "`run` the job and query its database, or group by what can be counted: the stored columns, each player's options, and comparisons with constant games".into(),
        Error::DiskFull { packed, .. } => {
            let pack = if *packed { "" } else { ", or pass --packed, which needs far less" };
            format!("free some space, or give --out a folder on a larger disk{pack}")
        }
        Error::NotADatabase { path } if Path::new("data").join(path).join("manifest.json").exists() => {
            format!("did you mean data/{}?", path.display())
        }
        Error::NotADatabase { .. } => "`gamecensus run` makes one from a job; a query also takes a job file, a ready job such as day3, or a file of games".into(),
        Error::Occupied { .. } => "give --out a new or empty folder".into(),
        Error::Incomplete { .. } => "run its job again to finish it, or give a query --partial for the rows that are there".into(),
        Error::Damaged { path, .. } => repair(path.parent().filter(|folder| folder.is_dir())?),
        Error::Unverified { path, .. } => repair(path),
        Error::NewerFormat { .. } => "install a newer gamecensus; if no newer one wrote this file, delete it and repair its folder with `verify --repair`".into(),
        Error::File { action: "write" | "make the folder", .. } if resumes => "finished work is kept; once this is mended, the same command resumes".into(),
        Error::Input(_) | Error::Failed(_) | Error::Syntax(_) | Error::Limit(_) | Error::Cancelled | Error::File { .. } | Error::Output(_) => return None,
    })
}
