//! Reporting an error: its advice in the command's own words, and its exit status.

use gamecensus::{Error, Spelling};

use super::output::{quoted_path, remark};

const FLAGS: Spelling = Spelling {
    memory: "--memory",
    filter: "--where",
    by: "--by",
    select: "--select",
    order: "--order",
    limit: "--limit",
    out: "--out",
    packed: "--packed",
    partial: "--partial",
    game_column: "--game-column",
    encoding: "--encoding",
    merge: "--merge",
    depth: "--depth",
    players: "--players",
    misere: "--misere",
    ruleset: "--ruleset",
    with: "--with",
    file: "--file",
    json: "--format json",
    write_text: "`query --format`",
    write_arrow: "`gamecensus strategy show G H --format json`",
    run: "`gamecensus run`",
    repair: "`verify --repair`",
    recompute: "--deep or --all",
    repair_folder: |folder| format!("`gamecensus verify {} --repair`", quoted_path(folder)),
};

/// Prints an error and its advice.
pub(super) fn explain(error: &Error) {
    remark!("error: {error}");
    if let Some(advice) = error.advice(&FLAGS) {
        remark!("help: {advice}");
    }
}

/// Prints an error, and returns the exit status. `resumes` says whether finished work is kept.
pub(super) fn report(error: &Error, resumes: bool) -> u8 {
    explain(error);
    if resumes && matches!(error, Error::File { action: "write" | "make the folder", .. }) {
        remark!("help: finished work is kept; once this is mended, the same command resumes");
    }
    if error.is_failure() { 1 } else { 2 }
}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err(gamecensus::Error::Input(format!($($message)*)))
    };
}
pub(super) use refuse;
