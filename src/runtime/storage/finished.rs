//! The finished units of a folder, which are what a database reads its rows from.

use std::fmt::Display;

use super::{Archive, Folder, Manifest, ShardId, Summary};
use crate::games::humanize::counted;
use crate::runtime::{Error, Result};

/// A unit that is there to be read.
pub(crate) struct Entry {
    pub unit: usize,
    pub summary: Summary,
    /// The id of its first row. In a partial database, ids have no meaning.
    pub first_id: u64,
}

/// Opening this reads the manifest and lists the folder. Shards are opened as they are needed.
pub(crate) struct FinishedUnits {
    pub folder: Folder,
    pub manifest: Manifest,
    /// In the order of their units.
    pub entries: Vec<Entry>,
    /// Whether they are all the units of the work.
    pub complete: bool,
}

impl FinishedUnits {
    /// Refuses a folder that lacks any unit, unless it may be `partial`.
    pub(crate) fn open(folder: Folder, manifest: Manifest, partial: bool) -> Result<Self> {
        let present = folder.shards()?;
        let is_present = |shard: &ShardId| present.binary_search(shard).is_ok();
        let units = manifest.identity.units;
        let finished = (0..units).filter(|&unit| is_present(&ShardId::Unit(unit)));
        let missing = manifest.identity.shards().find(|shard| !is_present(shard));
        let complete = manifest.complete && missing.is_none();
        match missing {
            _ if complete || partial && is_present(&ShardId::Base) => {}
            Some(shard) if manifest.complete => return Err(folder.missing(shard)),
            _ => {
                return Err(Error::Incomplete { path: folder.path, done: finished.count(), units });
            }
        }
        let mut entries = Vec::new();
        let mut first_id = 0;
        for unit in finished {
            let summary = match manifest.shards.get(unit) {
                Some(summary) => summary.clone(),
                None => folder.stored(&manifest, ShardId::Unit(unit))?.summary,
            };
            let next_id = first_id + summary.rows;
            entries.push(Entry { unit, summary, first_id });
            first_id = next_id;
        }
        Ok(Self { folder, manifest, entries, complete })
    }

    pub(crate) fn digest(&self) -> Option<&str> {
        self.manifest.digest.as_deref().filter(|_| self.complete)
    }

    pub(crate) fn rows(&self) -> u64 {
        self.entries.last().map_or(0, |entry| entry.first_id + entry.summary.rows)
    }

    pub(crate) fn archive(&self, shard: ShardId) -> Result<Archive> {
        self.folder.archive(&self.manifest, shard)
    }

    /// The heap that the base takes, and that the shard with the most rows does while it is read.
    /// That one stands for all, so that a short query of a large database opens few files.
    pub(crate) fn heap_bytes(&self) -> Result<[u64; 2]> {
        let held = |shard| Ok::<_, Error>(self.folder.stored(&self.manifest, shard)?.heap_bytes);
        let longest = self.entries.iter().max_by_key(|entry| entry.summary.rows);
        Ok([held(ShardId::Base)?, longest.map_or(Ok(0), |entry| held(ShardId::Unit(entry.unit)))?])
    }

    /// What an answer from these units is an answer about, if they list a job.
    pub(crate) fn scope(&self, job: impl Display) -> String {
        let rows = counted(self.rows(), "row");
        match self.digest() {
            Some(digest) => {
                format!("Exhaustive over {job}: {rows}, complete, digest {digest}")
            }
            None => format!(
                "PARTIAL, not exhaustive: {rows} of {job}; incomplete, {} of {} work units, no digest",
                self.entries.len(),
                self.manifest.identity.units
            ),
        }
    }
}
