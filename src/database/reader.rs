//! An open database. Opening reads the manifest and the base; shards are opened as they are needed.

use std::path::Path;

use super::{Folder, Manifest, Part, Shard, Summary};
use crate::error::{Error, Result};
use crate::expr::Context;
use crate::job::Job;
use crate::progress::grouped;

/// A shard that is there to be read.
pub(crate) struct Entry {
    pub unit: usize,
    pub summary: Summary,
    /// The id of its first row. In a partial database, ids have no meaning.
    pub first_id: u64,
}

pub(crate) struct Database {
    folder: Folder,
    pub manifest: Manifest,
    pub base: Shard,
    pub entries: Vec<Entry>,
    pub complete: bool,
}

impl Database {
    /// Without `partial`, a database that lacks any rows is refused.
    pub(crate) fn open(path: &Path, partial: bool) -> Result<Self> {
        let folder = Folder::new(path);
        let manifest = folder.manifest()?;
        let (units, present) = (manifest.identity.units, folder.parts()?);
        let is_present = |part: &Part| present.binary_search(part).is_ok();
        let missing = Part::all(units).find(|part| !is_present(part));
        let complete = manifest.complete && missing.is_none();
        match missing {
            _ if complete || partial && is_present(&Part::Base) => {}
            Some(part) if manifest.complete => return Err(folder.missing(part)),
            _ => {
                let done = Part::all(units).skip(1).filter(is_present).count();
                return Err(Error::Failed(format!(
                    "{} is incomplete: {done} of its {units} work units are done, and its manifest is not\n\
                     help: run its job again to finish it, or give a query --partial for the rows that are there",
                    path.display()
                )));
            }
        }
        let (mut entries, mut first_id) = (Vec::new(), 0);
        for unit in (0..units).filter(|&unit| is_present(&Part::Unit(unit))) {
            let summary = match manifest.shards.get(unit) {
                Some(summary) => summary.clone(),
                None => {
                    folder
                        .inspect(&manifest, Part::Unit(unit))?
                        .ok_or_else(|| folder.missing(Part::Unit(unit)))?
                        .0
                }
            };
            let next_id = first_id + summary.rows;
            entries.push(Entry { unit, summary, first_id });
            first_id = next_id;
        }
        Ok(Self { base: folder.shard(&manifest, Part::Base)?, folder, manifest, entries, complete })
    }

    pub(crate) fn job(&self) -> &Job {
        &self.manifest.identity.job
    }

    pub(crate) fn is_sample(&self) -> bool {
        self.manifest.identity.sample.is_some()
    }

    pub(crate) fn rows(&self) -> u64 {
        self.entries.last().map_or(0, |entry| entry.first_id + entry.summary.rows)
    }

    pub(crate) fn context(&self) -> Context {
        Context { has_id: self.complete, ..self.job().context() }
    }

    pub(crate) fn shard(&self, entry: &Entry) -> Result<Shard> {
        self.folder.shard(&self.manifest, Part::Unit(entry.unit))
    }

    /// What an answer from this database is an answer about.
    pub(crate) fn scope(&self) -> String {
        let (job, rows) = (self.job(), grouped(self.rows()));
        let digest = self.manifest.digest.as_deref().unwrap_or_default();
        match &self.manifest.identity.sample {
            _ if !self.complete => format!(
                "PARTIAL, not exhaustive: {rows} rows of {job}; incomplete, {} of {} work units, no digest",
                self.entries.len(),
                self.manifest.identity.units
            ),
            Some(sample) => format!(
                "Estimate from a sample, not exhaustive: {rows} approximately uniform draws from {job}, seed {}; digest {digest}",
                sample.seed
            ),
            None => format!("Exhaustive over {job}: {rows} rows, complete, digest {digest}"),
        }
    }
}
