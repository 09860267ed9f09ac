//! A count that is kept in a folder: choosing that folder, filling it, and checking it.

use std::path::{Path, PathBuf};

use super::units::decode;
use super::{CountSubject, DayCount, WholeDay, is_whole_day};
use crate::birthday::count::Question;
use crate::birthday::count::tally::Counts;
use crate::games::humanize::{bytes, grouped};
use crate::runtime::storage::{Folder, ShardId};
use crate::runtime::work::Depth;
use crate::runtime::work::{Completion, Faults, Inventory, Part, Runner, Work};
use crate::runtime::{Engine, Result, refuse};

/// A sample of a count is made again from the units that cost less than this, as they take seconds.
const QUICK_COST: u64 = 200_000_000;
/// Any list of counts takes less than this to read.
const READING_BYTES: u64 = 4 << 20;

/// The work that answers a question about a whole day, and where it is kept.
pub(crate) struct KeptCount {
    day: WholeDay,
    subject: CountSubject,
    pub folder: Folder,
}

impl KeptCount {
    /// With no `folder`, it is one under `data/` whose name depends on the work.
    /// If the folder already has a count that can answer the question, that is the work.
    pub(crate) fn new(question: &Question<'_>, folder: Option<&Path>) -> Result<Self> {
        if !is_whole_day(question.job) {
            refuse!(
                "only a count of all the games of day 2, 3 or 4 keeps its work in a folder, and this job is {}",
                question.job
            );
        }
        let day = WholeDay::new(question.job.day(), question.engine)?;
        let mut subject = day.subject_for(question)?;
        let usual = || Path::new("data").join(format!("day{}-{}", day.day(), subject.suffix()));
        let folder = Folder::new(folder.map_or_else(usual, PathBuf::from));
        if let Some(manifest) = folder.existing_manifest()? {
            match manifest.identity.subject::<CountSubject>() {
                Some(old) if old.covers(&subject) => subject = old,
                Some(old) => {
                    let problem = format!("holds the {} of day {}", old.kind(), old.count.day());
                    return Err(folder.occupied(format!(
                        "{problem}, which cannot answer this, so nothing was touched"
                    )));
                }
                None => return Err(folder.occupied("holds no count, so nothing was touched")),
            }
        }
        Ok(Self { day, subject, folder })
    }

    /// Cuts the work into units, which takes some seconds for day 4.
    pub(crate) fn work(&self, engine: &Engine) -> Result<DayCount> {
        DayCount::new(&self.day, self.subject.clone(), engine)
    }

    /// Does what is left of the work, or of one part of it.
    pub(crate) fn run(&self, engine: &Engine, part: Option<Part>) -> Result<Completion> {
        if self.folder.existing_manifest()?.is_some_and(|manifest| manifest.complete) {
            return Ok(Completion::Complete);
        }
        let work = self.work(engine)?;
        let runner = Runner { part, ..Runner::new(engine, &work, &self.folder) };
        let left = runner.missing()?.into_iter().map(|shard| work.needs(shard));
        let (reads, memory) =
            left.fold((0, 0), |(reads, most), unit| (reads + unit.size, unit.memory.max(most)));
        engine.note(&format!(
            "{} weights to read, at roughly 1.5 billion a minute on each thread, which needs {}. Finished work is kept in {}",
            grouped(reads),
            bytes(memory),
            self.folder.path.display()
        ));
        runner.run(format!("the {} of day {}", self.subject.kind(), self.day.day()))
    }

    /// Answers the question, once the folder is complete.
    pub(crate) fn answer(&self, question: &Question<'_>) -> Result<Counts> {
        self.day.answer(question, &self.folder)
    }

    pub(crate) fn intervals(&self) -> Result<Vec<super::Interval>> {
        self.day.intervals(&self.folder)
    }
}

impl CountSubject {
    /// Reads some shards, and counts again as many as `depth` asks. If they are all the shards and
    /// are sound, it tests the identities too. Returns how many counts were made again, and the faults.
    pub(crate) fn check(
        &self,
        inventory: &Inventory<'_>,
        depth: Depth,
        engine: &Engine,
    ) -> Result<(u64, Faults)> {
        let Inventory { folder, manifest, shards, .. } = inventory;
        let day = WholeDay::new(self.count.day(), engine)?;
        let work = (depth != Depth::Checksums)
            .then(|| DayCount::new(&day, self.clone(), engine))
            .transpose()?;
        let mut again = Vec::new();
        if let Some(work) = &work {
            folder.check_identity(manifest, &work.manifest())?;
            again.extend(
                shards
                    .iter()
                    .filter(|&&shard| depth == Depth::All || work.needs(shard).cost < QUICK_COST),
            );
            if let Depth::Sample { seed, .. } = depth {
                again =
                    again.get(seed as usize % again.len().max(1)).copied().into_iter().collect();
            }
        }
        let memory =
            again.iter().filter_map(|&shard| Some(work.as_ref()?.needs(shard).memory)).max();
        let memory = READING_BYTES + memory.unwrap_or(0);
        let found = inventory.check(engine, memory, |shard, archive| {
            match (shard, work.as_ref().filter(|_| again.contains(&shard))) {
                (ShardId::Unit(unit), Some(work)) => work.recount(unit, &archive, engine),
                _ => decode(&archive).map(|_| 0),
            }
        })?;
        if found.1.is_empty() && shards.len() > manifest.identity.units {
            day.census(folder, manifest)?;
        }
        Ok(found)
    }
}
