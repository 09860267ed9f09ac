//! `gamecensus info`.

use std::path::PathBuf;

use super::output::{Output, remark};
use crate::Info;
use crate::language::Cell;
use crate::runtime::Result;

/// Describe a database: its job, rows and digest, and how far a running or stopped job is
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gamecensus info data/day3 --format json")]
pub(super) struct Args {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self) -> Result<()> {
        describe(&Info::of(self.database)?, &self.output)
    }
}

pub(super) fn describe(info: &Info, output: &Output) -> Result<()> {
    let job = &info.job;
    let mut fields = vec![
        ("job", Cell::text(job)),
        ("kind", Cell::text(info.kind)),
        ("players", (job.players() as u64).into()),
        ("family", Cell::text(job.family())),
        ("day", u64::from(job.day()).into()),
        ("rows", info.rows.into()),
        ("complete", Cell::Bool(info.digest.is_some())),
        ("units_done", (info.units_done as u64).into()),
        ("units", (info.units as u64).into()),
        ("bytes", info.bytes.into()),
        ("packed", Cell::Bool(info.packed)),
        ("format_version", u64::from(info.format_version).into()),
        ("digest", info.digest.as_ref().map_or(Cell::None, Cell::text)),
    ];
    if let Some(ruleset) = job.ruleset() {
        fields.retain(|(name, _)| !["family", "day"].contains(name));
        fields.push(("ruleset", Cell::text(ruleset)));
    }
    fields.extend(job.is_misere().then(|| ("play", Cell::text("misere"))));
    fields.extend(info.figures.iter().map(|(name, text)| match (&**name, text.parse::<u64>()) {
        ("seed", Ok(seed)) => ("seed", seed.into()),
        (name, _) if text == "-" => (name, Cell::None),
        (name, _) => (name, Cell::Decimal(text.as_str().into())),
    }));
    output.record(fields, &job.to_string())?;
    if info.digest.is_none() {
        let percent = 100 * info.units_done / info.units.max(1);
        remark!(
            "Incomplete: {percent}% of the work units are done. Running the job again finishes it."
        );
    }
    Ok(())
}
