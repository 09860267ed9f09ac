//! What the jobs of a cluster run. A folder's manifest says what its work is, so a task needs
//! nothing but the folder, and is the same for every kind of work.

use std::num::NonZeroUsize;
use std::path::Path;

use super::contents::FolderContents;
use super::{Info, Job, Run};
use crate::runtime::storage::{Folder, ShardId};
use crate::runtime::work::slurm::{Slurm, SlurmScripts};
use crate::runtime::work::{Depth, Inventory, Part, Runner, Task, Tasks, Work};
use crate::runtime::{Engine, Error, Result};

/// Between them, the tasks recompute the rows that `verify --deep` does.
const DEPTH: Depth = Depth::Sample { rows: 200_000, seed: 1 };

impl Engine {
    /// Writes the scripts that spread a run over a Slurm cluster, under `slurm/` in its folder.
    /// They take only the tasks that are neither finished nor in the queue.
    pub fn slurm(&self, job: &Job, run: &Run, slurm: &Slurm) -> Result<SlurmScripts> {
        self.with_runner(job, run, |runner| slurm.write(runner, &job.to_toml()))
    }

    /// Makes and verifies one part of one stage, in a folder that [`Self::slurm`] has prepared.
    pub fn run_task(&self, path: &Path, part: Part, stage: usize, packed: bool) -> Result<()> {
        let task = Task { stage, part: part.index };
        let folder = Folder::new(path);
        let manifest = folder.manifest()?;
        let contents = FolderContents::of(&folder, &manifest)?;
        let verify = |shards: &[ShardId]| {
            let inventory = Inventory::of(&folder, &manifest, shards.to_vec());
            let (rows, faults) = contents.check(&inventory, DEPTH, self)?;
            if !faults.is_empty() {
                let problems = faults.iter().map(|(_, fault)| fault.to_string()).collect();
                return Err(Error::Unverified { path: path.into(), problems });
            }
            self.note(&format!("verified {} shards, and recomputed {rows} rows", shards.len()));
            Ok(())
        };
        let run = |work: &dyn Work| {
            let runner = Runner { packed, ..Runner::new(self, work, &folder) };
            Tasks { runner, parts: part.count }.run(task, verify)
        };
        contents.with_work(&folder, self, Box::new(run))
    }

    /// Completes a folder whose tasks have all been made and verified.
    pub fn finish_tasks(&self, path: &Path, parts: NonZeroUsize) -> Result<Info> {
        let parts = parts.get();
        let folder = Folder::new(path);
        FolderContents::of(&folder, &folder.manifest()?)?.with_work(
            &folder,
            self,
            Box::new(|work| Tasks { runner: Runner::new(self, work, &folder), parts }.finish()),
        )?;
        Info::of(path)
    }
}
