//! The ready jobs, which are built into the binary, and finding a job by its path or its name.

use std::path::Path;

use itertools::Itertools;

use super::Job;
use crate::error::{Error, Result, refuse};
use crate::notation::decode;

macro_rules! ready {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../jobs/", $name, ".toml")))),*]
    };
}

const READY: &[(&str, &str)] = ready![
    "day2",
    "day3",
    "day4-1x1",
    "day4-2x1",
    "day4-2x2",
    "day4-3x2",
    "day4-3x3",
    "day4-3x3-hot",
    "day4-4x4",
    "day5-1x1-hereditary",
    "day6-1x1-hereditary",
    "dicotic-day4",
    "reduced-day4",
    "numbers-day10",
    "forms-day2",
    "players3-day2",
    "players3-day3-1x1x1",
    "players3-numbers-day5",
    "players4-day2",
    "players6-day2-1each",
];

/// The name and the job of a file, or of a ready job if there is no such file.
pub(crate) fn load(path: &Path) -> Result<(String, Job)> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let shown = path.display().to_string();
    if path.exists() && !path.is_dir() {
        let bytes = std::fs::read(path).map_err(Error::file("read", path))?;
        return Ok((name, Job::parse(&shown, &decode(&bytes))?));
    }
    let bare = shown.strip_prefix("jobs/").unwrap_or(&shown);
    match READY.iter().find(|ready| ready.0 == bare.strip_suffix(".toml").unwrap_or(bare)) {
        Some((_, text)) => Ok((name, Job::parse(&shown, text)?)),
        None if path.is_dir() => refuse!(
            "{shown} is a folder, and a job is a file or a name\n\
             help: to work on a database, name its job, and give the folder to --out"
        ),
        None => refuse!(
            "there is no job file {shown}, and no ready job of that name\nhelp: the ready jobs are {}",
            READY.iter().map(|ready| ready.0).format(", ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_jobs_is_a_ready_job_and_survives_being_written_out() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/jobs")).unwrap();
        for entry in folder {
            let (name, job) = load(&entry.unwrap().path()).unwrap();
            assert_eq!(load(Path::new(&name)).unwrap().1, job);
            assert_eq!(Job::parse("", &job.to_toml()).unwrap(), job);
        }
    }
}
