//! `gamecensus run`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::arguments::Resources;
use super::meter::{Meter, duration, log, spinning};
use super::output::{heading, quoted, remark};
use crate::database::{Database, Folder, Part};
use crate::enumerate::{Method, Plan, Producer, Run, Share};
use crate::error::{Error, Result};
use crate::expr::{Cell, Expression, Kind, Settings};
use crate::job::{self, Job};
use crate::progress::{bytes, grouped};
use crate::query::Scan;
use crate::report::{Heading, Style, Table};

/// Past this, the closing summary would take a noticeable time to scan.
const MOST_ROWS_SUMMARIZED: u64 = 2_000_000_000;

/// Enumerate a job's games into a database, or finish one that was begun
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus run day3
  gamecensus run jobs/day4-1x1.toml --out data/slice --method intern
  gamecensus run day4-1x1 --part 0/4 --packed")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    manner: Manner,
}

/// A job, and where and how its database is kept.
#[derive(clap::Args)]
pub(super) struct Target {
    /// A job file, or the name of a ready job such as day3
    job: PathBuf,
    /// The database's folder [default: data/<job name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write compressed shards, as `pack` would make them
    #[arg(long)]
    pub packed: bool,
}

#[derive(clap::Args)]
pub(super) struct Manner {
    /// How to find the games. Both methods give the same database
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: Method,
    /// Do only share I of N, counted from 0. A plain run then completes the database
    #[arg(long, value_name = "I/N")]
    pub part: Option<Share>,
}

impl Target {
    /// The job's name, the job, and the folder, which is free or holds this same job.
    pub(super) fn load(&self) -> Result<(String, Job, PathBuf)> {
        let (name, job) = job::load(&self.job)?;
        let folder = Folder::new(self.out.clone().unwrap_or_else(|| Path::new("data").join(&name)));
        if let Some(manifest) = folder.vacancy()? {
            folder.check_job(&manifest, &job, None)?;
        }
        Ok((name, job, folder.path))
    }
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let started = Instant::now();
        let (_, job, path) = self.target.load()?;
        let folder = super::signals::guarded(&path)?;
        super::selection::hint(job.keep_expression()?.as_ref(), &job, Settings::default());
        let plan =
            spinning("Planning", || Plan::new(&job, self.manner.method, resources.budget()))?;
        let (meter, share) = (Meter::new("rows"), self.manner.part);
        let run = Run {
            producer: &plan,
            folder: &folder,
            share,
            packed: self.target.packed,
            memory: resources.budget(),
            progress: &meter,
        };
        let missing = run.missing()?;
        let (to_do, units) =
            (missing.iter().filter(|&&part| part != Part::Base).count(), plan.identity().units);
        log(&format!("{job}: {to_do} of {units} work units to do"));
        run.make(&missing).map_err(|error| match error {
            Error::File { .. } => Error::Failed(format!("{error}\nhelp: finished work is kept; once this is mended, the same command resumes")),
            other => other,
        })?;
        meter.clear();
        let took = duration(started.elapsed().as_secs_f64());
        log(&format!("finished in {took}"));
        match share {
            Some(share) => remark!(
                "Part {share} is done. Once all parts are in {}, a run without --part completes it.",
                path.display()
            ),
            None => summarize(&folder, &took, resources)?,
        }
        Ok(())
    }
}

fn summarize(folder: &Folder, took: &str, resources: &Resources) -> Result<()> {
    let database = Database::open(&folder.path, false)?;
    let size = |part| folder.path_of(part).metadata().map_or(0, |file| file.len());
    let size = bytes(Part::all(database.entries.len()).map(size).sum());
    let (key, question) = match database.job().players {
        2 => ("temperature", "--where 'temperature > 0' --order 'temperature desc' --limit 5"),
        _ => ("loser_set", "--where number_game --by value"),
    };
    if database.rows() <= MOST_ROWS_SUMMARIZED {
        let (keys, settings) = (Expression::list(key, &database.context())?, Settings::default());
        let scan = Scan {
            database: &database,
            filter: None,
            settings,
            memory: resources.budget().max(1 << 26),
            progress: &(),
        };
        let mut text = Vec::new();
        let mut table = Table::new(
            &mut text,
            &Style::default(),
            vec![heading(&keys[0]), Heading::new("count", Kind::Integer)],
            "",
        )?;
        for group in scan.groups(&[&keys[0].expression], &[])? {
            table.row(&[group.keys[0].clone(), Cell::from(group.count)])?;
        }
        table.finish()?;
        remark!("{}", String::from_utf8_lossy(&text));
    }
    remark!("{} games in {} ({size}, {took})", grouped(database.rows()), folder.path.display());
    remark!("{}", database.scope());
    remark!("Try next:\n  gamecensus query {} {question}", quoted(&folder.path.to_string_lossy()));
    Ok(())
}
