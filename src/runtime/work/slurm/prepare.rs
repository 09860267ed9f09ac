//! Writing the scripts for a piece of work into its folder, and submitting them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Submission;
use super::scripts::Scripts;
use crate::runtime::storage::save;
use crate::runtime::work::{CLUSTER_FOLDER, Runner, Tasks};
use crate::runtime::{Error, Result, refuse};

/// How to spread work over a Slurm cluster. What is not given is left to the site.
#[derive(Clone, Debug, Default)]
pub struct Slurm {
    /// What the jobs are called in the queue.
    pub name: String,
    /// The `gamecensus` command, which each task runs.
    pub program: PathBuf,
    /// How many tasks share each stage of the work.
    pub parts: usize,
    /// Slurm's partition.
    pub partition: Option<String>,
    /// Slurm's account.
    pub account: Option<String>,
    /// The time limit of each task, such as `8:00:00`.
    pub time: Option<String>,
    /// The CPUs of each task.
    pub cpus: Option<u16>,
    /// The budget of a task, in bytes. Slurm is asked for more.
    pub memory: Option<u64>,
    /// The most tasks of a submission that may run at once.
    pub most_running: Option<u32>,
}

/// The scripts that do what is left of some work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlurmScripts {
    /// The work's folder.
    pub folder: PathBuf,
    /// The script of a task, that of the finishing job, and the one that submits them all.
    pub files: [PathBuf; 3],
    /// How many tasks the whole work has.
    pub all_tasks: usize,
    /// How many of them these scripts submit.
    pub new_tasks: usize,
    /// How many of them earlier submissions still have queued or running.
    pub live_tasks: usize,
    /// How many parts have any work.
    pub busy_parts: usize,
    /// Whether there is nothing to submit, not even the finishing job.
    pub is_needless: bool,
    /// Whether the folder is complete.
    pub is_complete: bool,
}

impl Slurm {
    /// Checks a partition, an account or a time. A `#SBATCH` line has no reliable quoting, so what
    /// goes in one must need none.
    pub fn check_value(text: &str) -> Result<()> {
        let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || "_-.,:@+/".contains(symbol);
        if text.is_empty() || !text.chars().all(is_plain) {
            refuse!("use only letters, digits and _-.,:@+/");
        }
        Ok(())
    }

    /// Writes the scripts for a runner's work, with `job_file` beside them.
    pub(crate) fn write(&self, runner: Runner<'_>, job_file: &str) -> Result<SlurmScripts> {
        if self.parts == 0 {
            refuse!("work needs at least one part");
        }
        for value in [&self.partition, &self.account, &self.time].into_iter().flatten() {
            Self::check_value(value)?;
        }
        let folder = runner.folder;
        let tasks = Tasks { runner, parts: self.parts };
        let submission = Submission::plan(&tasks)?;
        let is_complete = folder.claim(&tasks.runner.work.manifest())?.complete;
        let texts = Scripts::new(self, &tasks.runner)?.files(&submission);
        let scripts = folder.path.join(CLUSTER_FOLDER);
        std::fs::create_dir_all(&scripts).map_err(Error::file("make the folder", &scripts))?;
        save_if_changed(&scripts.join("job.toml"), job_file)?;
        for (name, text) in &texts {
            save_if_changed(&scripts.join(name), text)?;
        }
        let all = tasks.all();
        Ok(SlurmScripts {
            folder: folder.path.clone(),
            files: texts.map(|(name, _)| scripts.join(name)),
            all_tasks: all.len(),
            new_tasks: submission.tasks.len(),
            live_tasks: submission.live_tasks,
            busy_parts: all.iter().map(|task| task.part + 1).max().unwrap_or(0),
            is_needless: submission.is_needless,
            is_complete,
        })
    }
}

/// A task on another host may have the file open, and NFS would not forgive its being replaced.
fn save_if_changed(path: &Path, text: &str) -> Result<()> {
    if std::fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    save(path, |mut file| Ok(file.write_all(text.as_bytes())?))
}

impl SlurmScripts {
    /// Submits the jobs, and returns the lines that give their ids. Slurm's complaints go to stderr.
    pub fn submit(&self) -> Result<String> {
        let [.., script] = &self.files;
        let output = Command::new("bash").arg(script).stderr(Stdio::inherit()).output();
        let output = output.map_err(Error::file("run", script))?;
        if !output.status.success() {
            return Err(Error::Failed(format!("{} failed", script.display())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}
