//! `gamecensus verify`.

use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::Resources;
use super::meter::Meter;
use super::output::{Output, remark};
use crate::census::Draws;
use crate::database::{Folder, Manifest, Part};
use crate::enumerate::{Depth, Method, Plan, Producer, Run, verify};
use crate::error::{Error, Result};
use crate::expr::Cell;

const MOST_FAULTS_SHOWN: usize = 20;

/// Check every byte of a database against its checksums and its digest
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus verify data/day3
  gamecensus verify data/day3 --deep --all
  gamecensus verify data/day3 --repair")]
pub(super) struct Args {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
    /// Also recompute a seeded sample of rows with the general kernel
    #[arg(long)]
    deep: bool,
    /// Recompute every row
    #[arg(long)]
    all: bool,
    /// About how many rows --deep recomputes
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    rows: u64,
    /// Which rows --deep recomputes
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Make again whatever is damaged or missing
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let folder = super::signals::guarded(&self.database)?;
        let mut manifest =
            if self.repair { folder.recover_manifest()? } else { folder.manifest()? };
        let depth = match (self.all, self.deep) {
            (true, _) => Depth::All,
            (_, true) => Depth::Sample { rows: self.rows, seed: self.seed },
            _ => Depth::None,
        };
        let mut findings = verify(&folder, &manifest, depth, &Meter::new("shards"))?;
        if self.repair && !(findings.faults.is_empty() && manifest.complete) {
            if !manifest.complete {
                remark!("Repairing the manifest of {}", folder.path.display());
            }
            let parts = findings.faults.iter().map(|fault| fault.0).collect_vec();
            parts
                .iter()
                .take(MOST_FAULTS_SHOWN)
                .for_each(|&part| remark!("Repairing {}", folder.path_of(part).display()));
            repair(&folder, &manifest, &parts, resources.budget())?;
            manifest = folder.manifest()?;
            findings = verify(&folder, &manifest, depth, &Meter::new("shards"))?;
        }
        let strays =
            folder.parts()?.into_iter().filter(|&part| part >= Part::Unit(manifest.identity.units));
        let mut problems = strays
            .map(|part| {
                format!(
                    "{} is no part of this database: move it away",
                    folder.path_of(part).display()
                )
            })
            .collect_vec();
        problems.extend(
            (!manifest.complete).then(|| format!("{} is incomplete", folder.path.display())),
        );
        problems.extend(
            findings.faults.iter().map(|(_, fault)| fault.to_string().lines().take(1).collect()),
        );
        if !problems.is_empty() {
            let more = problems
                .len()
                .checked_sub(MOST_FAULTS_SHOWN + 1)
                .map(|more| format!("\n  and {} more", more + 1));
            return Err(Error::Failed(format!(
                "the database does not verify:\n  {}{}\nhelp: `gamecensus verify --repair` makes again what is damaged or missing",
                problems.iter().take(MOST_FAULTS_SHOWN).format("\n  "),
                more.unwrap_or_default()
            )));
        }
        let fields = vec![
            ("verified", Cell::Bool(true)),
            ("rows", manifest.rows.map_or(Cell::None, Cell::from)),
            ("rows_recomputed", findings.recomputed.into()),
            ("digest", manifest.digest.map_or(Cell::None, Cell::text)),
        ];
        self.output.record(fields, &manifest.identity.job.to_string())
    }
}

fn repair(folder: &Folder, manifest: &Manifest, parts: &[Part], memory: u64) -> Result<()> {
    let (job, meter) = (&manifest.identity.job, Meter::new("rows"));
    let producer: Box<dyn Producer> = match &manifest.identity.sample {
        Some(sample) => Box::new(Draws::new(job.day, sample.count, sample.seed, memory, &meter)?),
        None => Box::new(Plan::new(job, Method::Sieve, memory)?),
    };
    let sound = Part::all(manifest.identity.units)
        .find_map(|part| folder.inspect(manifest, part).ok().flatten());
    let packed = sound.is_some_and(|(_, _, packed)| packed);
    Run { producer: &*producer, folder, share: None, packed, memory, progress: &meter }.make(parts)
}
