//! An open database of games by birthday. It holds its base, and opens other shards as needed.

use super::{Sample, Shard};
use crate::birthday::job::Job;
use crate::runtime::storage::{Entry, FinishedUnits, ShardId};
use crate::runtime::{Engine, Result};

pub(crate) struct Database {
    pub job: Job,
    /// Set if the rows are random draws from the job's games, rather than all of them.
    pub sample: Option<Sample>,
    pub units: FinishedUnits,
    /// The games that its rows have as options.
    pub base: Shard,
}

impl Database {
    pub(crate) fn new(job: Job, sample: Option<Sample>, units: FinishedUnits) -> Result<Self> {
        let base = Shard::new(units.archive(ShardId::Base)?)?.for_players(job.players())?;
        Ok(Self { job, sample, units, base })
    }

    pub(crate) fn shard(&self, entry: &Entry) -> Result<Shard> {
        Shard::new(self.units.archive(ShardId::Unit(entry.unit))?)?.for_players(self.job.players())
    }

    /// As [`Self::shard`], for a scan that has reserved `planned` bytes for each shard that is open.
    pub(crate) fn shard_within(
        &self,
        entry: &Entry,
        planned: u64,
        engine: &Engine,
    ) -> Result<Shard> {
        let FinishedUnits { folder, manifest, .. } = &self.units;
        let archive =
            folder.archive_within(manifest, ShardId::Unit(entry.unit), planned, engine)?;
        Shard::new(archive)?.for_players(self.job.players())
    }
}
