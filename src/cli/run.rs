//! `gamecensus run`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use gamecensus::humanize::{bytes, counted};
use gamecensus::misere::Universe;
use gamecensus::{
    Completion, Database, Engine, Info, Job, Method, Part, Play, Query, Result, Run, Source, Style,
    usual_folder,
};

use super::advice::refuse;
use super::meter::{duration, log};
use super::output::{quoted_path, remark};
use super::selection::{BoardFlags, FamilyFlags, RulesetFlag};

/// Past this, the closing summary would take a noticeable time to scan.
const MOST_ROWS_SUMMARIZED: u64 = 2_000_000_000;

/// Enumerate a job's games into a database, or finish one that was begun
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus run day3
  gamecensus run jobs/day4-1x1.toml --out data/slice --method intern
  gamecensus run day4-1x1 --part 0/4 --packed
  gamecensus run --ruleset clobber '(xo)^n' --for n=1..8 --out data/strips")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    run_flags: RunFlags,
}

/// A job, and where and how its database is kept.
#[derive(clap::Args)]
pub(super) struct Target {
    #[command(flatten)]
    pub job: JobFlags,
    /// The database's folder [default: data/<job name>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write compressed shards, as `pack` would make them
    #[arg(long)]
    pub packed: bool,
}

/// A job by its file, or by flags that stand for its keys.
#[derive(clap::Args)]
pub(super) struct JobFlags {
    /// A job file, or the name of a ready job such as day3. With --ruleset and --for, a position
    #[arg(value_name = "JOB", required_unless_present_any = ["board", "max_cells"])]
    #[arg(conflicts_with_all = ["board", "regions", "max_cells"])]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    ruleset: RulesetFlag,
    /// With --ruleset, play in misère, in this universe
    #[arg(long, value_name = "UNIVERSE", requires = "name")]
    misere: Option<Universe>,
    #[command(flatten)]
    family: FamilyFlags,
    #[command(flatten)]
    boards: BoardFlags,
}

#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// How to find the games. Both methods give the same database
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: Method,
    /// Do only part I of N, counted from 0. A plain run then completes the database
    #[arg(long, value_name = "I/N")]
    pub part: Option<Part>,
}

impl JobFlags {
    /// Reads the job. If it is given a database instead, the error says how to read that, and then `more`.
    pub(super) fn load(&self, more: &str) -> Result<Job> {
        let parameters = &self.family.parameters;
        let job = match (&self.path, &self.ruleset.name, self.boards.boards()) {
            (Some(path), None, _) if parameters.is_empty() => match Job::load(path) {
                Err(error) if path.join("manifest.json").exists() => refuse!(
                    "{error}\nhelp: `gamecensus query {} --count` counts a database's rows{more}",
                    quoted_path(path)
                ),
                job => job,
            },
            (Some(position), Some(ruleset), _) if !parameters.is_empty() => {
                Job::of_family(ruleset, &position.to_string_lossy(), parameters)
            }
            (None, Some(ruleset), Some(boards)) if parameters.is_empty() => boards.job(ruleset),
            _ => refuse!(
                "a job is a file, or --ruleset with a board, or --ruleset with a position and --for"
            ),
        }?;
        self.misere.map_or(Ok(job.clone()), |universe| job.in_misere(universe))
    }

    /// The name of the job's file, if it has one.
    fn name(&self) -> Option<String> {
        let path = self.path.as_ref().filter(|_| self.ruleset.name.is_none())?;
        Some(path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }
}

impl Target {
    /// The job's name, which its folder has by default.
    pub(super) fn name(&self) -> String {
        let of_folder = || Some(self.out.as_ref()?.file_name()?.to_string_lossy().into_owned());
        self.job.name().or_else(of_folder).unwrap_or("unnamed-job".into())
    }

    pub(super) fn load(&self) -> Result<(Job, Run)> {
        let folder = self.out.clone().unwrap_or_else(|| usual_folder(self.name()));
        let job = self.job.load(". To work on it, name its job and give the folder to --out")?;
        Ok((job, Run { packed: self.packed, ..Run::into_folder(folder) }))
    }

    /// As [`Self::load`], for work that is kept. A job with no name then needs a folder.
    pub(super) fn load_to_keep(&self) -> Result<(Job, Run)> {
        let loaded = self.load()?;
        if self.out.is_none() && self.job.name().is_none() {
            refuse!("a job that is given by flags has no name\nhelp: give its folder to --out");
        }
        Ok(loaded)
    }
}

impl RunFlags {
    pub(super) fn apply(&self, run: Run) -> Run {
        Run { part: self.part, ..run.method(self.method) }
    }
}

/// Says what is left to do after a run of one part.
pub(super) fn report_part(part: Part, completion: Completion, folder: &Path) {
    match completion {
        Completion::WaitingForParts => remark!(
            "Part {part} is done up to a stage that needs the other parts. Once those are as far, run it again."
        ),
        _ => remark!(
            "Part {part} is done. Once all parts are in {}, a run without --part completes it.",
            folder.display()
        ),
    }
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let started = Instant::now();
        let (job, run) = self.target.load_to_keep()?;
        let run = self.run_flags.apply(run);
        let completion = engine.run(&job, &run)?;
        let took = duration(started.elapsed().as_secs_f64());
        log(&format!("finished in {took}"));
        match run.part {
            Some(part) => report_part(part, completion, &run.folder),
            None => summarize(&run.folder, &took, engine).unwrap_or_else(|error| {
                let folder = run.folder.display();
                remark!("warning: {folder} is complete, but cannot be summarized: {error}");
            }),
        }
        Ok(())
    }
}

fn summarize(folder: &Path, took: &str, engine: &Engine) -> Result<()> {
    let database = Database::open(folder)?;
    let job = database.job();
    let (key, question) = match database.play() {
        _ if job.is_loopy() && job.ruleset().is_some() => ("outcome", "--by stopper,loopfree"),
        _ if job.is_loopy() => ("outcome", "--by vertices,loopfree"),
        _ if !database.has_values() => ("outcome", "--limit 20"),
        Play::Misere(_) => ("outcome", "--by birthday,outcome"),
        Play::Forms(_) if job.family() == "impartial" => ("propp", "--by birthday,li"),
        Play::Forms(3..) => ("loser_set", "--by birthday,number_game"),
        _ => ("temperature", "--order 'temperature desc' --limit 5"),
    };
    if database.rows() <= MOST_ROWS_SUMMARIZED {
        let style = Style::default();
        let query = Query::new().group_by(key).styled(&style);
        let mut text = Vec::new();
        engine.clone().with_progress(()).query(&database, &query)?.write(&mut text, &style)?;
        remark!("{}", String::from_utf8_lossy(&text));
    }
    let size = bytes(Info::of(folder)?.bytes);
    let noun = if job.ruleset().is_some() { "position" } else { "game" };
    remark!("{} in {} ({size}, {took})", counted(database.rows(), noun), folder.display());
    remark!("{}", database.scope());
    remark!("Try next:\n  gamecensus query {} {question}", quoted_path(folder));
    Ok(())
}
