//! The kinds of work that a folder can hold. A new kind adds a variant here, and the compiler then
//! names what `info`, `verify` and a repair need to know of it.

use crate::birthday::count::{CountSubject, DayCount, WholeDay};
use crate::birthday::job::Job;
use crate::birthday::list::{Depth, Listing, Method, RowChecker};
use crate::birthday::sample::Draws;
use crate::birthday::shard::Subject;
use crate::positions::{PositionChecker, PositionWork};
use crate::runtime::storage::{Folder, Manifest};
use crate::runtime::work::{Faults, Inventory, Work};
use crate::runtime::{Engine, Result};

pub(super) enum Kind {
    /// The rows of a job, or a sample of them.
    Rows(Subject),
    /// The numbers of down-sets that the exact count of a day is made from.
    Count(CountSubject),
}

impl Kind {
    pub(super) fn of(folder: &Folder, manifest: &Manifest) -> Result<Self> {
        match manifest.identity.subject() {
            Some(count) => Ok(Self::Count(count)),
            None => Subject::of(folder, manifest).map(Self::Rows),
        }
    }

    pub(super) fn job(&self) -> &Job {
        match self {
            Self::Rows(subject) => &subject.job,
            Self::Count(subject) => &subject.count,
        }
    }

    /// What `info` calls it.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Rows(Subject { sample: None, .. }) => "exhaustive",
            Self::Rows(Subject { sample: Some(_), .. }) => "approximately uniform sample",
            Self::Count(subject) => subject.kind(),
        }
    }

    /// The named figures that only this kind has. `-` stands for one that is not defined.
    pub(super) fn figures(&self) -> Vec<(String, String)> {
        match self {
            Self::Rows(Subject { sample: None, .. }) | Self::Count(_) => Vec::new(),
            Self::Rows(Subject { sample: Some(sample), .. }) => {
                [vec![("seed".into(), sample.seed.to_string())], sample.evidence.clone()].concat()
            }
        }
    }

    /// Checks some shards. Returns how many rows were computed again, and the faulty shards.
    pub(super) fn check(
        &self,
        inventory: &Inventory<'_>,
        depth: Depth,
        engine: &Engine,
    ) -> Result<(u64, Faults)> {
        match self {
            Self::Rows(Subject { job: Job { positions: Some(positions), .. }, .. }) => {
                let stored = (inventory.folder, inventory.manifest);
                let checker = PositionChecker::new(positions, stored, depth, engine)?;
                let check = |shard, archive| checker.check(shard, archive, engine);
                inventory.check(engine, checker.memory(), check)
            }
            Self::Rows(subject) => {
                let checker = RowChecker::new(subject, inventory.folder, inventory.manifest, depth);
                let check = |shard, archive| checker.check(shard, archive, engine);
                inventory.check(engine, checker.memory(), check)
            }
            Self::Count(subject) => subject.check(inventory, depth, engine),
        }
    }

    /// Calls `run` on the work that makes the folder's shards.
    pub(super) fn with_work(
        &self,
        folder: &Folder,
        engine: &Engine,
        run: impl FnOnce(&dyn Work) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Rows(Subject { job, sample: None }) => match &job.positions {
                Some(positions) => {
                    PositionWork::with(job, positions, Method::Sieve, engine, |work| run(work))
                }
                None => run(&Listing::new(job, Method::Sieve, engine)?),
            },
            Self::Rows(Subject { job, sample: Some(sample) }) => {
                run(&Draws::new(job.day(), sample.count, sample.seed, folder, engine)?)?;
                Draws::clear_away(folder);
                Ok(())
            }
            Self::Count(subject) => {
                let day = WholeDay::new(subject.count.day(), engine)?;
                run(&DayCount::new(&day, subject.clone(), engine)?)
            }
        }
    }
}
