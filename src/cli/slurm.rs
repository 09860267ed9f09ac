//! `gamecensus slurm`.

use std::io::Write;
use std::path::Path;

use super::arguments::Resources;
use super::count::OfCount;
use super::output::{quoted_path, remark, save_text};
use super::run::Target;
use crate::games::humanize::grouped;
use crate::runtime::work::slurm::{Requests, Scripts, Submission};
use crate::runtime::work::{CLUSTER_FOLDER, Runner, Tasks};
use crate::runtime::{Engine, Error, Result};

/// Slurm's `MaxJobCount`, unless a site has changed it.
const USUAL_MOST_JOBS: usize = 10_000;

/// Write sbatch scripts that spread a job over a Slurm cluster
///
/// They go in the database's folder, under slurm/: a job array in which each task makes and
/// verifies one part, and a job that then completes the database. Run again, it takes only the
/// parts that are neither finished nor in the queue.
#[derive(clap::Args)]
#[command(after_help = "Example:
  gamecensus slurm day4-1x1 --parts 4 --partition main --time 8:00:00 --cpus 16 --memory 8G")]
pub(super) struct Args {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub of: OfCount,
    /// How many tasks to share the job between
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    parts: u32,
    /// Submit the scripts with sbatch
    #[arg(long)]
    submit: bool,
    /// Slurm's partition
    #[arg(long, value_name = "NAME", value_parser = directive_value)]
    partition: Option<String>,
    /// Slurm's account
    #[arg(long, value_name = "NAME", value_parser = directive_value)]
    account: Option<String>,
    /// The time limit of each task, such as 8:00:00
    #[arg(long, value_name = "TIME", value_parser = directive_value)]
    time: Option<String>,
    /// The CPUs of each task, which runs one thread on each
    #[arg(long, alias = "cpus-per-task", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    cpus: Option<u16>,
    /// The most tasks that may run at once, which is Slurm's %N
    #[arg(long, alias = "throttle", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_running: Option<u32>,
}

fn is_plain(symbol: char) -> bool {
    symbol.is_ascii_alphanumeric() || "_-.,:@+/".contains(symbol)
}

/// A `#SBATCH` line has no reliable quoting, so what goes in one must need none.
fn directive_value(text: &str) -> Result<String, &'static str> {
    if !text.is_empty() && text.chars().all(is_plain) {
        Ok(text.into())
    } else {
        Err("use only letters, digits and _-.,:@+/")
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine, resources: &Resources) -> Result<()> {
        let (job, run) = self.target.load()?;
        if self.of.count {
            let kept = self.of.kept(engine, &job, self.target.out.as_deref())?;
            let work = kept.work(engine)?;
            return self.spread(
                Runner::new(engine, &work, &kept.folder),
                &job.to_toml(),
                resources,
            );
        }
        engine.with_runner(&job, &run, |runner| self.spread(runner, &job.to_toml(), resources))
    }

    /// Writes the scripts for any kind of work, and submits them if that is asked for.
    fn spread(&self, runner: Runner<'_>, job_file: &str, resources: &Resources) -> Result<()> {
        let tasks = Tasks { runner, parts: self.parts as usize };
        let folder = tasks.runner.folder;
        let all = tasks.all();
        let submission = Submission::plan(&tasks)?;
        let is_complete = folder.claim(&tasks.runner.work.manifest())?.complete;
        let busy_parts = all.iter().map(|task| task.part + 1).max().unwrap_or(0);
        if busy_parts < tasks.parts {
            remark!(
                "warning: this job has work for only {busy_parts} parts, so the others are left out"
            );
        }
        if submission.tasks.len() >= USUAL_MOST_JOBS {
            remark!(
                "warning: Slurm holds only {} jobs unless the site allows more, and each task counts as one",
                grouped(USUAL_MOST_JOBS)
            );
        }

        let program = resources.script.clone().map_or_else(std::env::current_exe, Ok);
        let program = program.map_err(Error::file("find", "this program".as_ref()))?;
        let name = self.target.name();
        let requests = self.requests(resources);
        let files = Scripts::new(&name, &program, &tasks, &requests)?.files(&submission);
        let scripts = folder.path.join(CLUSTER_FOLDER);
        std::fs::create_dir_all(&scripts).map_err(Error::file("make the folder", &scripts))?;
        save_if_changed(&scripts.join("job.toml"), job_file)?;
        files.iter().try_for_each(|(file, text)| save_if_changed(&scripts.join(file), text))?;

        let script = scripts.join("submit.sh");
        let live = submission.live_tasks;
        let mut share = format!("{} of {} tasks", submission.tasks.len(), all.len());
        if live > 0 {
            share += &format!(", beside {live} already in the queue,");
        }
        if submission.is_needless && is_complete {
            remark!("{} is complete, so there is nothing to submit.", folder.path.display());
        } else if submission.is_needless {
            remark!("All that is left to do is queued or running, so there is nothing to submit.");
        } else if self.submit {
            submit(&script)?;
            let folder = quoted_path(&folder.path);
            remark!(
                "{share} and the finishing job are submitted. `gamecensus info {folder}` shows how far they are."
            );
        } else {
            let script = quoted_path(&script);
            remark!(
                "{share} and the finishing job are to do. Submit them with --submit, or with:\n  bash {script}"
            );
        }
        let list =
            |(file, _): &(&str, _)| writeln!(std::io::stdout(), "{}", scripts.join(file).display());
        Ok(files.iter().try_for_each(list)?)
    }

    fn requests(&self, resources: &Resources) -> Requests {
        Requests {
            partition: self.partition.clone(),
            account: self.account.clone(),
            time: self.time.clone(),
            cpus: self.cpus.or(resources.threads),
            memory: resources.memory,
            most_running: self.max_running,
        }
    }
}

/// A task on another host may have the file open, and NFS would not forgive its being replaced.
fn save_if_changed(path: &Path, text: &str) -> Result<()> {
    let is_same = std::fs::read_to_string(path).is_ok_and(|old| old == text);
    if is_same { Ok(()) } else { save_text(path, text) }
}

fn submit(script: &Path) -> Result<()> {
    // The script's output is held back, so that a closed pipe cannot stop it halfway.
    let mut bash = std::process::Command::new("bash");
    bash.arg(script).stderr(std::process::Stdio::inherit());
    let output = bash.output().map_err(Error::file("run", script))?;
    drop(std::io::stdout().write_all(&output.stdout));
    if output.status.success() {
        return Ok(());
    }
    Err(Error::Failed(format!(
        "{} failed\nhelp: run this where sbatch works, such as the cluster's login node; if Slurm limits the jobs in its queue, use fewer --parts",
        script.display()
    )))
}
