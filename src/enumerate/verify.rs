//! Checking a database: every byte against its checksum, and rows against the general kernel.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::direct::game_of_row;
use crate::Store;
use crate::database::{Folder, Importer, Manifest, Part, Shard};
use crate::error::{Error, Result};
use crate::expr::{Evaluator, Input, Machine, Settings};
use crate::job::Job;
use crate::progress::Progress;

/// A store serves this many rows.
const BATCH: usize = 1 << 14;

/// Which rows to recompute.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    None,
    Sample { rows: u64, seed: u64 },
    All,
}

/// What a check found.
#[derive(Default)]
pub(crate) struct Findings {
    pub faults: Vec<(Part, Error)>,
    pub recomputed: u64,
}

/// Checks every shard that the manifest calls for.
pub(crate) fn verify(
    folder: &Folder,
    manifest: &Manifest,
    depth: Depth,
    progress: &dyn Progress,
) -> Result<Findings> {
    let (job, parts) = (&manifest.identity.job, Part::all(manifest.identity.units).collect_vec());
    let open = |part| {
        folder.shard(manifest, part).and_then(|shard| shard.verified().map(drop).map(|()| shard))
    };
    let base = open(Part::Base).ok();
    let check = |(number, &part): (usize, &Part)| -> Result<u64> {
        let shard = open(part)?;
        let Some(base) = &base else { return Ok(0) };
        let rows = match depth {
            Depth::None => Vec::new(),
            Depth::Sample { rows, seed }
                if rows.div_ceil(parts.len() as u64) < shard.len() as u64 =>
            {
                let mut random = Xoshiro256PlusPlus::seed_from_u64(seed ^ (number as u64) << 32);
                (0..rows.div_ceil(parts.len() as u64))
                    .map(|_| random.random_range(0..shard.len()))
                    .sorted()
                    .dedup()
                    .collect()
            }
            _ => (0..shard.len()).collect_vec(),
        };
        let is_sample = manifest.identity.sample.is_some();
        let job = if part == Part::Base { &job.options_by(job.day) } else { job };
        rows.par_chunks(BATCH)
            .try_for_each(|rows| recompute(job, base, &shard, rows, !is_sample))?;
        Ok(rows.len() as u64)
    };
    progress.begin(parts.len() as u64);
    let results: Vec<_> = parts
        .par_iter()
        .enumerate()
        .with_max_len(1)
        .map(check)
        .inspect(|_| progress.advance(1))
        .collect();
    let mut findings = Findings::default();
    for (&part, result) in parts.iter().zip(results) {
        match result {
            Ok(rows) => findings.recomputed += rows,
            Err(fault @ Error::Damaged { .. }) => findings.faults.push((part, fault)),
            Err(error) => return Err(error),
        }
    }
    Ok(findings)
}

fn recompute(job: &Job, base: &Shard, shard: &Shard, rows: &[usize], ordered: bool) -> Result<()> {
    let (store, context, keep) = (Store::new(), job.context(), job.keep_expression()?);
    let mut machine = Machine::new(&store, &context, Settings::default());
    let (mut importer, mut keep) =
        (Importer::new(base, job.lists_forms()), keep.as_ref().map(Evaluator::new));
    let mut previous = None;
    shard.for_each(rows.iter().copied(), |row, sides, facts| {
        let wrong = |problem: &str| Err(shard.damaged(format!("is wrong: row {row} {problem}")));
        importer.options(&mut machine, &sides)?;
        let Some(game) = game_of_row(job, &mut machine, &sides, |index| importer.known(index))?
        else {
            return wrong("is not a canonical form of the job's family");
        };
        if machine.facts(&game)? != *facts {
            return wrong("has stored columns that differ from the kernel's");
        }
        let is_kept = keep.as_mut().map_or(Ok(true), |keep| {
            keep.holds(&mut machine, &mut Input(game, context.position()))
        })?;
        if !is_kept
            || facts.birthday > job.day
            || (0..job.players).any(|player| sides[player].len() > job.limit(player))
        {
            return wrong("is outside the job");
        }
        let key = Some((facts.birthday, sides));
        if ordered && key <= previous {
            return wrong("is repeated or out of order");
        }
        previous = key;
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{RowBuilder, Side};
    use crate::enumerate::{Base, Method};

    /// Checksums cannot see these faults, as a wrong program would sum its own wrong rows.
    #[test]
    fn recomputing_catches_rows_that_are_wrong_under_sound_checksums() {
        let job = Job::all(2);
        let base = Base::of(&job, Method::Sieve, u64::MAX).unwrap();
        let (base_shard, one) = (base.rows(0..base.len()).into_shard().unwrap(), 2);
        let check = |rows: &[([&[u32]; 2], usize)]| {
            let mut builder = RowBuilder::new(2);
            rows.iter().for_each(|(sides, like)| {
                builder.push(&sides.map(Side::from_slice), base.facts(*like))
            });
            let shard = builder.finish().into_shard().unwrap();
            recompute(&job, &base_shard, &shard, &(0..rows.len()).collect_vec(), true)
                .map_err(|error| error.to_string())
        };
        assert_eq!(check(&[([&[0], &[]], one)]), Ok(()));
        assert!(check(&[([&[0], &[0]], one)]).unwrap_err().contains("stored columns"));
        assert!(check(&[([&[0, 1], &[]], one)]).unwrap_err().contains("canonical"));
        assert!(check(&[([&[0], &[]], one), ([&[0], &[]], one)]).unwrap_err().contains("repeated"));
    }
}
