//! `gamecensus slurm`.

use std::io::{Write, stdout};

use gamecensus::humanize::grouped;
use gamecensus::{Engine, Error, Result, Slurm, SlurmScripts};

use super::arguments::Resources;
use super::count::OfCount;
use super::output::{quoted_path, remark};
use super::run::Target;

/// Slurm's `MaxJobCount`, unless a site has changed it.
const USUAL_MOST_JOBS: usize = 10_000;
const ON_FAILURE: &str = "help: run this where sbatch works, such as the cluster's login node; if Slurm limits the jobs in its queue, use fewer --parts";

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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    cpus: Option<u16>,
    /// The most tasks that may run at once, which is Slurm's %N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_running: Option<u32>,
}

fn directive_value(text: &str) -> Result<String> {
    Slurm::check_value(text).map(|()| text.into())
}

impl Args {
    pub(super) fn run(self, engine: &Engine, resources: &Resources) -> Result<()> {
        let (job, run) = self.target.load_to_keep()?;
        let program = resources.script.clone().map_or_else(std::env::current_exe, Ok);
        let not_found =
            |source| Error::File { action: "find", path: "this program".into(), source };
        let slurm = Slurm {
            name: self.target.name(),
            program: program.map_err(not_found)?,
            parts: self.parts as usize,
            partition: self.partition,
            account: self.account,
            time: self.time,
            cpus: self.cpus.or(resources.threads),
            memory: resources.memory,
            most_running: self.max_running,
        };
        let scripts = if self.of.count {
            self.of.work(engine, &job, self.target.out.as_deref())?.slurm(engine, &slurm)?
        } else {
            engine.slurm(&job, &run, &slurm)?
        };
        if scripts.busy_parts < slurm.parts {
            remark!(
                "warning: this job has work for only {} parts, so the others are left out",
                scripts.busy_parts
            );
        }
        if scripts.new_tasks >= USUAL_MOST_JOBS {
            remark!(
                "warning: Slurm holds only {} jobs unless the site allows more, and each task counts as one",
                grouped(USUAL_MOST_JOBS)
            );
        }
        conclude(&scripts, self.submit)?;
        for file in &scripts.files {
            writeln!(stdout(), "{}", file.display())?;
        }
        Ok(())
    }
}

/// Submits the scripts if that is asked for, and says what is left to do.
fn conclude(scripts: &SlurmScripts, submit: bool) -> Result<()> {
    let mut share = format!("{} of {} tasks", scripts.new_tasks, scripts.all_tasks);
    if scripts.live_tasks > 0 {
        share += &format!(", beside {} already in the queue,", scripts.live_tasks);
    }
    if scripts.is_needless && scripts.is_complete {
        remark!("{} is complete, so there is nothing to submit.", scripts.folder.display());
    } else if scripts.is_needless {
        remark!("All that is left to do is queued or running, so there is nothing to submit.");
    } else if submit {
        let ids =
            scripts.submit().map_err(|error| Error::Failed(format!("{error}\n{ON_FAILURE}")))?;
        drop(stdout().write_all(ids.as_bytes()));
        let folder = quoted_path(&scripts.folder);
        remark!(
            "{share} and the finishing job are submitted. `gamecensus info {folder}` shows how far they are."
        );
    } else {
        let [.., script] = &scripts.files;
        let script = quoted_path(script);
        remark!(
            "{share} and the finishing job are to do. Submit them with --submit, or with:\n  bash {script}"
        );
    }
    Ok(())
}
