//! An open database. Opening reads the manifest and the base; shards are opened as they are needed.

use std::path::Path;

use super::{Shard, Subject, Summary};
use crate::birthday::job::Job;
use crate::games::humanize::grouped;
use crate::language::Context;
use crate::positions::shard::{self as positions, Dictionaries, RowUnit};
use crate::rules::Positions;
use crate::runtime::storage::{Folder, Manifest, ShardId};
use crate::runtime::{Engine, Error, Result};

/// A shard that is there to be read.
pub(crate) struct Entry {
    pub unit: usize,
    pub summary: Summary,
    /// The id of its first row. In a partial database, ids have no meaning.
    pub first_id: u64,
}

/// How the rows of a database are stored.
pub(crate) enum Layout {
    /// As their options, which are games of this base.
    Sides(Shard),
    /// As positions of a ruleset, with the ids of their values.
    Positions(Positions),
}

/// The rows that a run or a sample has stored in a folder.
pub struct Database {
    folder: Folder,
    manifest: Manifest,
    subject: Subject,
    pub(crate) layout: Layout,
    pub(crate) entries: Vec<Entry>,
    pub(crate) complete: bool,
}

impl Database {
    /// Opens a database, and refuses one that lacks any rows.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref(), false)
    }

    /// Opens the rows that a database has so far. Unless that is all of them, they have no ids.
    pub fn open_partial(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref(), true)
    }

    fn new(path: &Path, partial: bool) -> Result<Self> {
        let folder = Folder::new(path);
        let manifest = folder.manifest()?;
        let subject = Subject::of(&folder, &manifest)?;
        let present = folder.shards()?;
        let is_present = |shard: &ShardId| present.binary_search(shard).is_ok();
        let units = manifest.identity.units;
        let units_here = (0..units).filter(|&unit| is_present(&ShardId::Unit(unit)));
        let missing = manifest.identity.shards().find(|shard| !is_present(shard));
        let complete = manifest.complete && missing.is_none();
        match missing {
            _ if complete || partial && is_present(&ShardId::Base) => {}
            Some(shard) if manifest.complete => return Err(folder.missing(shard)),
            _ => {
                return Err(Error::Incomplete {
                    path: path.into(),
                    done: units_here.count(),
                    units,
                });
            }
        }
        let mut entries = Vec::new();
        let mut first_id = 0;
        for unit in units_here {
            let summary = match manifest.shards.get(unit) {
                Some(summary) => summary.clone(),
                None => folder.stored(&manifest, ShardId::Unit(unit))?.summary,
            };
            let next_id = first_id + summary.rows;
            entries.push(Entry { unit, summary, first_id });
            first_id = next_id;
        }
        let layout = match &subject.job.positions {
            Some(positions) => {
                // Until a unit's stage has its dictionary, its values have no ids.
                let dictionaries = positions::dictionary_units(&folder, &manifest)?;
                let first_missing =
                    dictionaries.iter().position(|&it| !is_present(&ShardId::Unit(it)));
                let done = &dictionaries[..first_missing.unwrap_or(dictionaries.len())];
                entries.retain(|entry| done.last().is_some_and(|&last| entry.unit <= last));
                Layout::Positions(positions.clone())
            }
            None => {
                let base = Shard::new(folder.archive(&manifest, ShardId::Base)?)?;
                Layout::Sides(base.for_players(subject.job.players())?)
            }
        };
        Ok(Self { folder, manifest, subject, layout, entries, complete })
    }

    /// The job whose games it holds, or was drawn from.
    pub fn job(&self) -> &Job {
        &self.subject.job
    }

    /// Whether its rows are random draws, rather than all the games of its job.
    pub fn is_sample(&self) -> bool {
        self.subject.sample.is_some()
    }

    /// The hash of its rows, which is the same however they were made. A partial database has none.
    pub fn digest(&self) -> Option<&str> {
        self.manifest.digest.as_deref().filter(|_| self.complete)
    }

    /// How many rows it has.
    pub fn rows(&self) -> u64 {
        self.entries.last().map_or(0, |entry| entry.first_id + entry.summary.rows)
    }

    pub(crate) fn context(&self) -> Context {
        Context { has_id: self.complete, ..self.job().context() }
    }

    /// For a database of positions.
    pub(crate) fn dictionaries(&self, engine: &Engine) -> Result<Dictionaries> {
        Dictionaries::open(&self.folder, &self.manifest, engine)
    }

    /// For a database of positions.
    pub(crate) fn row_unit(&self, entry: &Entry) -> Result<RowUnit> {
        RowUnit::open(self.folder.archive(&self.manifest, ShardId::Unit(entry.unit))?)
    }

    pub(crate) fn shard(&self, entry: &Entry) -> Result<Shard> {
        Shard::new(self.folder.archive(&self.manifest, ShardId::Unit(entry.unit))?)?
            .for_players(self.job().players())
    }

    /// As [`Self::shard`], for a scan that has reserved `planned` bytes for each shard that is open.
    pub(crate) fn shard_within(
        &self,
        entry: &Entry,
        planned: u64,
        engine: &Engine,
    ) -> Result<Shard> {
        let shard = ShardId::Unit(entry.unit);
        Shard::new(self.folder.archive_within(&self.manifest, shard, planned, engine)?)?
            .for_players(self.job().players())
    }

    /// The heap that the base takes, and that the shard with the most rows does while it is read.
    /// That one stands for all, so that a short query of a large database opens few files.
    pub(crate) fn heap_bytes(&self) -> Result<[u64; 2]> {
        let held = |shard| Ok::<_, Error>(self.folder.stored(&self.manifest, shard)?.heap_bytes);
        let longest = self.entries.iter().max_by_key(|entry| entry.summary.rows);
        Ok([held(ShardId::Base)?, longest.map_or(Ok(0), |entry| held(ShardId::Unit(entry.unit)))?])
    }

    /// What an answer from this database is an answer about.
    pub(crate) fn scope(&self) -> String {
        let job = self.job();
        let rows = grouped(self.rows());
        let digest = self.digest().unwrap_or_default();
        match &self.subject.sample {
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
