//! `gamecensus slurm`.

use std::io::Write;
use std::path::Path;

use itertools::Itertools;

use super::arguments::Resources;
use super::output::{quoted, remark, save_text};
use super::run::Target;
use crate::Engine;
use crate::error::{Error, Result, refuse};
use crate::storage::ShardId;
use crate::work::{Work, owners};

/// Slurm's array indices end at 1000 by default, so more parts take several arrays.
const ARRAY: usize = 1000;

/// Write sbatch scripts that spread a job over a Slurm cluster
///
/// They go in the database's folder, under slurm/: a job array with one task for each part, and a
/// job that then completes and verifies the database. Run again, it takes only unfinished parts.
#[derive(clap::Args)]
#[command(after_help = "Example:
  gamecensus slurm day4-1x1 --parts 4 --partition main --time 8:00:00 --cpus 16 --memory 8G")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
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

fn shell_path(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(Error::file("find", path))?;
    let Some(text) = absolute.to_str() else {
        refuse!("{} is not valid UTF-8, so no script can name it", path.display())
    };
    Ok(quoted(text))
}

/// Slurm's spelling of a set of indices: `0-3,7`.
fn index_list(indices: impl Iterator<Item = usize>) -> String {
    let runs = indices
        .map(|index| (index, index))
        .coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
    runs.map(
        |(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") },
    )
    .join(",")
}

impl Args {
    pub(super) fn run(self, engine: &Engine, resources: &Resources) -> Result<()> {
        let (job, run) = self.target.load()?;
        let (name, path) = (self.target.name(), run.folder.clone());
        let (listing, folder) = engine.listing(&job, &run)?;
        let missing = run.runner(engine, &listing, &folder).missing()?;
        let (count, units) = (self.parts as usize, listing.unit_count());
        let owners = owners(&listing, count);
        let owner = |shard: &ShardId| {
            if let ShardId::Unit(unit) = shard { Some(owners[*unit]) } else { None }
        };
        let unfinished = if missing.len() > units {
            (0..count).collect()
        } else {
            missing.iter().filter_map(owner).sorted().dedup().collect_vec()
        };
        let complete = folder.claim(&listing.manifest())?.complete && missing.is_empty();
        if count > units {
            remark!(
                "warning: this job has only {units} work units, so {} of the parts have nothing to do",
                count - units
            );
        }

        let scripts = path.join("slurm");
        std::fs::create_dir_all(&scripts).map_err(Error::file("make the folder", &scripts))?;
        save_text(&scripts.join("job.toml"), &job.to_toml())?;
        let files = self.scripts(&name, &path, &unfinished, resources)?;
        files.iter().try_for_each(|(file, text)| save_text(&scripts.join(file), text))?;
        let submit = scripts.join("submit.sh");
        match (complete, self.submit) {
            (true, _) => remark!("{} is complete, so there is nothing to submit.", path.display()),
            (_, false) => remark!(
                "{} of {count} parts are to do. Submit them with --submit, or with:\n  bash {}",
                unfinished.len(),
                shell_path(&submit)?
            ),
            (_, true) => {
                // The script's output is held back, so that a closed pipe cannot stop it halfway.
                let mut bash = std::process::Command::new("bash");
                let output = bash
                    .arg(&submit)
                    .stderr(std::process::Stdio::inherit())
                    .output()
                    .map_err(Error::file("run", &submit))?;
                drop(std::io::stdout().write_all(&output.stdout));
                if !output.status.success() {
                    return Err(Error::Failed(format!(
                        "sbatch failed in {}\nhelp: run this where sbatch works, such as the cluster's login node",
                        submit.display()
                    )));
                }
                remark!(
                    "Submitted {} of {count} parts. `gamecensus info {}` shows how far they are.",
                    unfinished.len(),
                    shell_path(&path)?
                );
            }
        }
        Ok(files.iter().try_for_each(|(file, _)| {
            writeln!(std::io::stdout(), "{}", scripts.join(file).display())
        })?)
    }

    fn scripts(
        &self,
        name: &str,
        database: &Path,
        unfinished: &[usize],
        resources: &Resources,
    ) -> Result<[(&'static str, String); 3]> {
        let name =
            name.replace(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '-', "_");
        let cpus = self.cpus.or(resources.threads);
        let requests = [
            ("partition", self.partition.clone()),
            ("account", self.account.clone()),
            ("time", self.time.clone()),
            ("cpus-per-task", cpus.map(|cpus| cpus.to_string())),
            (
                "mem",
                resources.memory.map(|memory| match memory % (1 << 30) {
                    0 => format!("{}G", memory >> 30),
                    _ => format!("{}M", memory.div_ceil(1 << 20)),
                }),
            ),
        ];
        let requests: String = requests
            .into_iter()
            .filter_map(|(key, value)| Some(format!("#SBATCH --{key}={}\n", value?)))
            .collect();
        let program = shell_path(
            &std::env::current_exe().map_err(Error::file("find", "this program".as_ref()))?,
        )?;
        let (scripts, job) =
            (shell_path(&database.join("slurm"))?, shell_path(&database.join("slurm/job.toml"))?);
        let budget = resources
            .memory
            .map(|memory| format!(" --memory {}K", memory >> 10))
            .unwrap_or_default();
        let names = format!(
            "set -euo pipefail\n\ngamecensus={program}\njob={job}\ndatabase={}\nresources=(--threads \"${{SLURM_CPUS_PER_TASK:-1}}\"{budget})\n",
            shell_path(database)?
        );
        let run = format!(
            "\"$gamecensus\" run \"$job\" --out \"$database\" \"${{resources[@]}}\"{}",
            if self.target.packed { " --packed" } else { "" }
        );
        let arrays = unfinished
            .chunk_by(|a, b| a / ARRAY == b / ARRAY)
            .map(|parts| {
                (parts[0] / ARRAY * ARRAY, index_list(parts.iter().map(|part| part % ARRAY)))
            })
            .collect_vec();
        let first_array = arrays
            .first()
            .filter(|array| array.0 == 0)
            .map(|array| format!("#SBATCH --array={}\n", array.1))
            .unwrap_or_default();
        let parts = format!(
            "#!/bin/bash\n# One task for each part of the job. An argument, if given, is added to the task's index.\n\
             #SBATCH --job-name={name}\n#SBATCH --output=part-%A-%a.log\n{first_array}{requests}{names}\n\
             exec {run} \\\n    --part \"$((${{1:-0}} + SLURM_ARRAY_TASK_ID))/{}\"\n",
            self.parts
        );
        let finish = format!(
            "#!/bin/bash\n# Completes the manifest once all parts are done, and checks the database.\n\
             #SBATCH --job-name={name}-finish\n#SBATCH --output=finish-%j.log\n{requests}{names}\n\
             {run}\n\"$gamecensus\" verify \"$database\" --deep \"${{resources[@]}}\"\n"
        );
        let submissions = arrays.iter().map(|(offset, indices)| {
            format!("id=$(sbatch --parsable --array={indices} parts.sbatch {offset})\necho \"Submitted the array ${{id%%;*}}\"\nafter+=\":${{id%%;*}}\"\n")
        });
        let (after, wait) = match arrays.is_empty() {
            true => ("", ""),
            false => ("after=afterok\n", " --dependency=\"$after\" --kill-on-invalid-dep=yes"),
        };
        let submit = format!(
            "#!/bin/bash\n# Submits the parts that were unfinished when this was written, and then the finishing job.\n\
             # If a part fails, the finishing job is cancelled: run `gamecensus slurm` again.\n\
             set -euo pipefail\ncd {scripts}\n\n{after}{}sbatch{wait} finish.sbatch\n",
            submissions.format("")
        );
        Ok([("parts.sbatch", parts), ("finish.sbatch", finish), ("submit.sh", submit)])
    }
}
