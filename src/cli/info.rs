//! `gamecensus info`.

use std::path::PathBuf;

use super::output::{Output, remark};
use crate::database::{FORMAT_VERSION, Folder, Part};
use crate::error::Result;
use crate::expr::Cell;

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
        describe(&Folder::new(self.database), &self.output)
    }
}

pub(super) fn describe(folder: &Folder, output: &Output) -> Result<()> {
    let manifest = folder.manifest()?;
    let (job, units) = (&manifest.identity.job, manifest.identity.units);
    let (mut rows, mut done, mut bytes, mut packed, mut missing) =
        (0_u64, 0_u64, 0_u64, true, None);
    for part in Part::all(units) {
        let Some((summary, size, is_packed)) = folder.inspect(&manifest, part)? else {
            missing = missing.or(Some(part));
            continue;
        };
        (bytes, packed) = (bytes + size, packed && is_packed);
        if part != Part::Base {
            (rows, done) = (rows + summary.rows, done + 1);
        }
    }
    let complete = manifest.complete && missing.is_none();
    let sample = manifest.identity.sample.as_ref();
    let mut fields = vec![
        ("job", Cell::text(job)),
        (
            "kind",
            Cell::text(if sample.is_some() {
                "approximately uniform sample"
            } else {
                "exhaustive"
            }),
        ),
        ("players", (job.players as u64).into()),
        ("family", Cell::text(job.family.name())),
        ("day", u64::from(job.day).into()),
        ("rows", rows.into()),
        ("complete", Cell::Bool(complete)),
        ("units_done", done.into()),
        ("units", (units as u64).into()),
        ("bytes", bytes.into()),
        ("packed", Cell::Bool(packed && bytes > 0)),
        ("format_version", u64::from(FORMAT_VERSION).into()),
        ("digest", manifest.digest.as_ref().filter(|_| complete).map_or(Cell::None, Cell::text)),
    ];
    if let Some(sample) = sample {
        let figure = |text: &String| {
            if text == "-" { Cell::None } else { Cell::Decimal(text.as_str().into()) }
        };
        fields.push(("seed", sample.seed.into()));
        fields.extend(sample.evidence.iter().map(|(name, text)| (&**name, figure(text))));
    }
    output.record(fields, &job.to_string())?;
    match missing {
        Some(part) if manifest.complete => return Err(folder.missing(part)),
        _ if complete => {}
        _ => remark!(
            "Incomplete: {}% of the work units are done. Running the job again finishes it.",
            100 * done / units as u64
        ),
    }
    Ok(())
}
