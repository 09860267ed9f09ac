//! Running a job. Threads, resuming and clusters are one thing: making the shards that are missing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::panic::resume_unwind;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::{self, ScopedJoinHandle};

use itertools::Itertools;
use rayon::prelude::*;

use super::Forecast;
use crate::database::{Folder, Identity, Manifest, Part, Rows};
use crate::error::{Error, Result};
use crate::progress::{Progress, bytes};

/// No kind of row takes more on disk. A job that fits at this rate needs no closer look.
const MOST_BYTES_PER_ROW: u64 = 64;
/// The threads that wait for the disk. They are few, as each one costs address space.
const WAITERS: usize = 3;

/// Something that can make any shard of a database, always the same.
pub(crate) trait Producer: Sync {
    fn identity(&self) -> Identity;

    fn expected_rows(&self, part: Part) -> u64;

    /// How long a unit takes, against the others. It depends on the job alone.
    fn cost(&self, unit: usize) -> u64 {
        self.expected_rows(Part::Unit(unit))
    }

    /// Which of `count` shares has each unit: the costliest first, each to the share with least.
    fn owners(&self, count: usize) -> Vec<usize> {
        let mut owners = vec![0; self.identity().units];
        let mut loads: BinaryHeap<_> =
            (0..count.min(owners.len())).map(|share| Reverse((0, share))).collect();
        for unit in (0..owners.len()).sorted_by_key(|&unit| Reverse(self.cost(unit))) {
            if let Some(mut least) = loads.peek_mut() {
                let Reverse((load, share)) = &mut *least;
                (*load, owners[unit]) = (*load + self.cost(unit) + 1, *share);
            }
        }
        owners
    }

    /// How many shards may be in the making at once.
    fn workers(&self, memory: u64) -> usize;

    /// Does now the work that the first unit would otherwise do for all.
    fn prepare(&self) {}

    fn produce(&self, part: Part) -> Result<Rows>;
}

/// Share `I` of `N` of the work units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Share {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let share = numbers.map(|(index, count)| Self { index, count });
        share
            .filter(|share| share.index < share.count)
            .ok_or_else(|| "write I/N with I from 0 to N - 1, such as 0/4 or 3/4".into())
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

pub(crate) struct Run<'a> {
    pub producer: &'a dyn Producer,
    pub folder: &'a Folder,
    pub share: Option<Share>,
    pub packed: bool,
    pub memory: u64,
    pub progress: &'a dyn Progress,
}

impl Run<'_> {
    /// Calls `work` on each part, in order, on as many threads as memory allows. What it returns
    /// only waits for the disk, so an idle waiter takes that over if there is one.
    pub(super) fn on_workers<Wait: FnOnce() -> Result<()> + Send>(
        &self,
        parts: &[Part],
        work: impl Fn(Part) -> Result<Wait> + Sync,
    ) -> Result<()> {
        // Relaxed: the counter only hands out distinct parts.
        let next = AtomicUsize::new(0);
        let stop = |_: &Error| next.store(parts.len(), Relaxed);
        // With no room in the channel, sending succeeds only while a waiter is receiving.
        let (sender, receiver) = mpsc::sync_channel::<Wait>(0);
        let receiver = Mutex::new(receiver);
        let waiter = || {
            let receive = || receiver.lock().ok()?.recv().ok();
            std::iter::from_fn(receive).try_for_each(|wait| wait()).inspect_err(stop)
        };
        let worker = |sender: &mut SyncSender<Wait>, _| {
            while let Some(&part) = parts.get(next.fetch_add(1, Relaxed)) {
                let hand_over = |wait| match sender.try_send(wait) {
                    Ok(()) => Ok(()),
                    Err(TrySendError::Full(wait) | TrySendError::Disconnected(wait)) => wait(),
                };
                work(part).and_then(hand_over).inspect_err(stop)?;
            }
            Ok(())
        };
        let workers = (0..self.workers()).into_par_iter().with_max_len(1);
        thread::scope(|scope| {
            // A waiter that cannot be started is not missed, as the workers then wait themselves.
            let waiters = (0..WAITERS)
                .filter_map(|_| thread::Builder::new().spawn_scoped(scope, waiter).ok())
                .collect_vec();
            let worked = workers.try_for_each_with(sender, worker);
            let join = |waiter: ScopedJoinHandle<'_, _>| {
                waiter.join().unwrap_or_else(|panic| resume_unwind(panic))
            };
            worked.and(waiters.into_iter().try_for_each(join))
        })
    }

    pub(super) fn workers(&self) -> usize {
        self.producer.workers(self.memory).min(rayon::current_num_threads())
    }

    /// The shards of this run's share, in order. Each share has the base, so any one can be queried.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let Some(Share { index, count }) = self.share else {
            return Part::all(self.producer.identity().units).collect();
        };
        let owners = self.producer.owners(count);
        [Part::Base]
            .into_iter()
            .chain(owners.into_iter().positions(|owner| owner == index).map(Part::Unit))
            .collect()
    }

    /// The shards of this run's share that are not in the folder. A damaged one is an error.
    pub(crate) fn missing(&self) -> Result<Vec<Part>> {
        let parts = self.parts();
        let Some(manifest) = self.folder.vacancy()? else { return Ok(parts) };
        let mut missing = Vec::new();
        for part in parts {
            if self.folder.inspect(&manifest, part)?.is_none() {
                missing.push(part);
            }
        }
        Ok(missing)
    }

    pub(crate) fn check_space(&self, parts: &[Part]) -> Result<()> {
        let rows: u64 = parts.iter().map(|&part| self.producer.expected_rows(part)).sum();
        let Some(free) =
            self.folder.free_space().filter(|&free| free < rows.saturating_mul(MOST_BYTES_PER_ROW))
        else {
            return Ok(());
        };
        let needed = Forecast::measure(self, parts, 4)?.bytes;
        if needed > free {
            let pack = if self.packed { "" } else { ", or pass --packed, which needs far less" };
            return Err(Error::Failed(format!(
                "there is not enough space on the disk of {}: the job needs about {}, and {} is free\nhelp: free some space, or give --out a folder on a larger disk{pack}",
                self.folder.path.display(),
                bytes(needed),
                bytes(free)
            )));
        }
        Ok(())
    }

    /// Makes these shards. A run of the whole job then completes the manifest.
    pub(crate) fn make(&self, parts: &[Part]) -> Result<()> {
        let identity = self.producer.identity();
        let own = self.parts();
        let is_own_unit = |part: Part| own[1..].binary_search(&part).is_ok();
        self.folder.tidy(|part| self.share.is_none() || part.is_some_and(is_own_unit))?;
        self.check_space(parts)?;
        let manifest = self.folder.claim(&identity)?;
        let rows = |part| if part == Part::Base { 0 } else { self.producer.expected_rows(part) };
        self.progress.begin(parts.iter().copied().map(rows).sum());
        self.on_workers(parts, |part| {
            let draft = self.folder.draft_shard(
                &identity,
                part,
                &self.producer.produce(part)?,
                self.packed,
            )?;
            let (progress, rows) = (self.progress, rows(part));
            Ok(move || draft.publish(true).map(|()| progress.advance(rows)))
        })?;
        if self.share.is_some() {
            return Ok(());
        }
        let summary = |part| {
            Ok(self.folder.inspect(&manifest, part)?.ok_or_else(|| self.folder.missing(part))?.0)
        };
        let mut shards = Part::all(identity.units).map(summary).collect::<Result<Vec<_>>>()?;
        if !manifest.complete {
            let base = shards.remove(0);
            self.folder.write_manifest(&Manifest::complete(identity, base, shards), true)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Database;
    use crate::enumerate::{Method, Plan};
    use crate::job::Job;

    #[test]
    fn a_fault_at_any_write_sync_or_rename_is_reported_and_resumed_from() {
        let plan = Plan::new(&Job::all(3), Method::Sieve, u64::MAX).unwrap();
        for packed in [false, true] {
            let run = |folder: &Folder| {
                let run = Run {
                    producer: &plan,
                    folder,
                    share: None,
                    packed,
                    memory: u64::MAX,
                    progress: &(),
                };
                run.make(&run.missing()?)
            };
            let clean = tempfile::tempdir().unwrap();
            let whole = Folder::new(clean.path());
            run(&whole).unwrap();
            let steps = whole.publisher.steps.load(Relaxed);
            assert!(steps >= 20, "five files take at least four steps each");
            for step in 0..steps {
                let scratch = tempfile::tempdir().unwrap();
                let mut folder = Folder::new(scratch.path());
                folder.publisher.faulty_step = Some(step);
                assert!(
                    run(&folder).unwrap_err().to_string().contains("injected fault"),
                    "step {step}"
                );
                assert!(
                    Database::open(scratch.path(), false)
                        .ok()
                        .is_none_or(|database| database.rows() == 1474)
                );
                run(&folder).unwrap();
                assert_eq!(folder.manifest().unwrap(), whole.manifest().unwrap());
                assert_eq!(scratch.path().read_dir().unwrap().count(), 4);
            }
        }
    }
}
