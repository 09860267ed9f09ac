//! What the jobs of a cluster run. A folder's manifest says what its work is, so a task needs
//! nothing but the folder, and is the same for every kind of work.

use std::path::Path;

use super::Info;
use super::contents::FolderContents;
use crate::runtime::storage::Folder;
use crate::runtime::work::Depth;
use crate::runtime::work::{Inventory, Runner, Task, Tasks};
use crate::runtime::{Engine, Error, Result};

/// Between them, the tasks recompute the rows that `verify --deep` does.
const DEPTH: Depth = Depth::Sample { rows: 200_000, seed: 1 };

impl Engine {
    /// Makes and verifies the shards of one task, for work that is split into `parts`.
    pub(crate) fn run_task(
        &self,
        path: &Path,
        parts: usize,
        task: Task,
        packed: bool,
    ) -> Result<()> {
        let folder = Folder::new(path);
        let manifest = folder.manifest()?;
        let contents = FolderContents::of(&folder, &manifest)?;
        contents.with_work(
            &folder,
            self,
            Box::new(|work| {
                let runner = Runner { packed, ..Runner::new(self, work, &folder) };
                Tasks { runner, parts }.run(task, |shards| {
                    let inventory = Inventory::of(&folder, &manifest, shards.to_vec());
                    let (rows, faults) = contents.check(&inventory, DEPTH, self)?;
                    if !faults.is_empty() {
                        let problems = faults.iter().map(|(_, fault)| fault.to_string()).collect();
                        return Err(Error::Unverified { path: path.into(), problems });
                    }
                    self.note(&format!(
                        "verified {} shards, and recomputed {rows} rows",
                        shards.len()
                    ));
                    Ok(())
                })
            }),
        )
    }

    /// Completes a folder whose tasks have all been made and verified.
    pub(crate) fn finish_tasks(&self, path: &Path, parts: usize) -> Result<Info> {
        let folder = Folder::new(path);
        FolderContents::of(&folder, &folder.manifest()?)?.with_work(
            &folder,
            self,
            Box::new(|work| Tasks { runner: Runner::new(self, work, &folder), parts }.finish()),
        )?;
        Info::of(path)
    }
}
