//! Making databases: running a job, forecasting that run, and drawing a sample.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::birthday::job::Job;
use crate::birthday::list::{Listing, Method, RowCount};
use crate::birthday::sample::Draws;
use crate::birthday::shard::{Database, Sample, Subject};
use crate::language::Settings;
use crate::positions::PositionWork;
use crate::query::give_hints;
use crate::runtime::storage::{Folder, ShardId};
use crate::runtime::work::{Completion, Part, Runner, Work};
use crate::runtime::{Engine, Result, refuse};

/// Where and how work is run. None of this changes what the work gives.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) folder: PathBuf,
    pub(crate) packed: bool,
    pub(crate) method: Method,
    pub(crate) part: Option<Part>,
}

impl Run {
    /// Runs all the work into a folder that is new or empty, or that holds the same work.
    pub fn into_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), packed: false, method: Method::default(), part: None }
    }

    /// Writes compressed shards, as [`Engine::pack`] would make them.
    pub fn packed(self) -> Self {
        Self { packed: true, ..self }
    }

    /// Finds the games by this method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Does only one part of the work. Parts may run at once, on any hosts that share the folder.
    pub fn part(self, part: Part) -> Self {
        Self { part: Some(part), ..self }
    }

    pub(crate) fn runner<'a>(
        &self,
        engine: &'a Engine,
        work: &'a dyn Work,
        folder: &'a Folder,
    ) -> Runner<'a> {
        Runner { engine, work, folder, part: self.part, packed: self.packed }
    }
}

/// What a run will cost. Its bytes and its time are estimates, from rehearsing a few work units.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Forecast {
    /// The rows that it will have, or `None` if no typical unit could be rehearsed in time.
    pub rows: Option<u64>,
    /// Whether `rows` is exact, rather than an estimate.
    pub rows_are_exact: bool,
    /// How many work units it has.
    pub units: usize,
    /// How many of them were rehearsed.
    pub units_rehearsed: usize,
    /// The rows that those had.
    pub rows_rehearsed: u64,
    /// Its size on disk, or `None` if no typical unit could be rehearsed in time.
    pub bytes: Option<u64>,
    /// The free bytes on its disk, if the system tells.
    pub free_bytes: Option<u64>,
    /// An upper bound on its heap.
    pub memory: u64,
    /// How many work units are made at once.
    pub threads: usize,
    /// Its time. Where `bytes` is `None`, this is only a lower bound.
    pub seconds: f64,
}

impl Forecast {
    /// Rehearses a runner's work, whose setting up began at `started`. `expected` are the rows
    /// that the work itself foresees, if its figure is better than a rehearsal's.
    pub(crate) fn of(
        runner: &Runner<'_>,
        started: Instant,
        expected: Option<RowCount>,
    ) -> Result<Self> {
        let setup = started.elapsed().as_secs_f64();
        let shards = runner.shards();
        let rehearsal = runner.rehearse(&shards, expected.is_none())?;
        let units = shards.len() - 1;
        let foreseen = || shards.iter().map(|&shard: &ShardId| runner.work.needs(shard).size).sum();
        let (rows, rows_are_exact) = match expected {
            Some(RowCount::Exact) => (Some(foreseen()), true),
            _ if rehearsal.units_seen == units => (Some(rehearsal.rows_seen), true),
            Some(_) => (Some(foreseen()), false),
            None => (rehearsal.rows, false),
        };
        Ok(Self {
            rows,
            rows_are_exact,
            units,
            units_rehearsed: rehearsal.units_seen,
            rows_rehearsed: rehearsal.rows_seen,
            bytes: rehearsal.bytes,
            free_bytes: runner.folder.free_space(),
            memory: runner.engine.budget() - runner.engine.available() + rehearsal.memory,
            threads: rehearsal.workers,
            seconds: setup + rehearsal.seconds,
        })
    }
}

impl Engine {
    /// Lists a job's games in a database, or finishes one that was begun.
    ///
    /// A run may be cancelled or killed at any moment. The next one keeps every finished work unit.
    pub fn run(&self, job: &Job, run: &Run) -> Result<Completion> {
        self.with_runner(job, run, |runner| runner.run(job))
    }

    /// Calls `task` on a runner of the job.
    pub(crate) fn with_runner<T>(
        &self,
        job: &Job,
        run: &Run,
        task: impl FnOnce(Runner<'_>) -> Result<T>,
    ) -> Result<T> {
        let folder = self.folder_for(job, run)?;
        let task = |work: &dyn Work| task(run.runner(self, work, &folder));
        let outcome = match &job.positions {
            Some(positions) => {
                PositionWork::with(job, positions, run.method, self, |work| task(work))
            }
            None => Listing::new(job, run.method, self).and_then(|listing| task(&listing)),
        };
        outcome.map_err(|error| job.locate(error))
    }

    /// Says what [`Self::run`] would cost, in a few seconds and without keeping anything.
    pub fn plan(&self, job: &Job, run: &Run) -> Result<Forecast> {
        let started = Instant::now();
        let folder = self.folder_for(job, run)?;
        if let Some(positions) = &job.positions {
            let rows = if positions.is_counted() { RowCount::Exact } else { RowCount::Estimate };
            return PositionWork::with(job, positions, run.method, self, |work| {
                let runner = run.runner(self, work, &folder);
                let forecast = Forecast::of(&runner, started, job.keep.is_none().then_some(rows))?;
                // The store is given all the memory that is left, and may need much less.
                Ok(Forecast { memory: forecast.memory - work.spare_memory(), ..forecast })
            });
        }
        let listing = Listing::new(job, run.method, self).map_err(|error| job.locate(error))?;
        let expected = match listing.accuracy {
            // With more than two players, only the sum over all units is known beforehand.
            RowCount::Exact if run.part.is_some() && job.players() > 2 => Some(RowCount::Estimate),
            RowCount::Exact => Some(RowCount::Exact),
            // Any other figure leaves the job's `keep` out of account.
            _ if job.condition().is_some() => None,
            accuracy => Some(accuracy),
        };
        Forecast::of(&run.runner(self, &listing, &folder), started, expected)
            .map_err(|error| job.locate(error))
    }

    /// The folder of a run, which is free or holds this same job.
    fn folder_for(&self, job: &Job, run: &Run) -> Result<Folder> {
        let folder = Folder::new(&run.folder);
        Subject { job: job.clone(), sample: None }.check_folder(&folder)?;
        give_hints(
            job.keep_expression()?.as_ref(),
            job.family.guaranteed_column(),
            Settings::default(),
            self,
        );
        Ok(folder)
    }

    /// Draws `count` approximately uniform games born by a day up to 4, with replacement, into a
    /// database. The seed alone decides the games. It resumes as [`Self::run`] does.
    pub fn sample(
        &self,
        day: u32,
        count: u64,
        seed: u64,
        folder: impl AsRef<Path>,
    ) -> Result<Database> {
        if count == 0 {
            refuse!("a sample needs at least one draw");
        }
        let folder = Folder::new(folder.as_ref());
        let subject = Subject {
            job: Job::all(day),
            sample: Some(Sample { count, seed, evidence: Vec::new() }),
        };
        subject.check_folder(&folder)?;
        let draw = || {
            Runner::new(self, &Draws::new(day, count, seed, &folder, self)?, &folder)
                .run("the sample")
        };
        // Another run that completes the sample first clears away the walks that this one reads.
        let database = Database::open(&folder.path).or_else(|_| match draw() {
            Ok(_) => Database::open(&folder.path),
            Err(error) => Database::open(&folder.path).map_err(|_| error),
        })?;
        Draws::clear_away(&folder);
        Ok(database)
    }
}
