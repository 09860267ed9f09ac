//! Random games of a day, as the rows of an ordinary database.
//!
//! A sample's manifest records how well its walks mixed, so they must all end before its first row
//! is written. They are therefore work of their own, in a scratch folder inside the database's.

use std::ops::Range;

use itertools::Itertools;

use super::walks::{BYTES_PER_DRAW, Walks, WalksOf, decode};
use crate::birthday::count::EarlierGames;
use crate::birthday::posets::lattice::Draw;
use crate::birthday::shard::{RowBuilder, Rows, Sample, Subject};
use crate::games::facts::Side;
use crate::games::{Player, Store};
use crate::language::{Machine, Settings};
use crate::runtime::storage::{Contents, Folder, Manifest, SCRATCH, ShardId};
use crate::runtime::work::{Inputs, Needs, Runner, Work};
use crate::runtime::{Engine, Result};

/// Part of the format. It is a multiple of the draws in a unit of the walks.
const ROWS_PER_UNIT: usize = 1 << 14;

/// A sample whose walks have ended. Its rows are in the order that they were drawn.
pub(crate) struct Draws {
    earlier: EarlierGames,
    of: WalksOf,
    evidence: Vec<(String, String)>,
    scratch: Folder,
    walks: Manifest,
}

impl Draws {
    /// Runs the walks for the sample in `folder`, or finishes those that were begun.
    pub(crate) fn new(
        day: u32,
        count: u64,
        seed: u64,
        folder: &Folder,
        engine: &Engine,
    ) -> Result<Self> {
        let of = WalksOf { day, count, seed };
        // A count far too large is refused before its units are even listed.
        drop(engine.reserve("the evidence on this many draws", count.saturating_mul(64))?);
        let earlier = EarlierGames::new(day, engine)?;
        let scratch = Folder::new(folder.path.join(SCRATCH));
        Runner::new(engine, &Walks::new(&earlier, of)?, &scratch).run("the random walks")?;
        let walks = scratch.manifest()?;
        let evidence = decode(&scratch.archive(&walks, ShardId::Unit(of.evidence_unit()))?)?;
        Ok(Self { earlier, of, evidence, scratch, walks })
    }

    /// Which draws a unit holds.
    fn draws_of(&self, unit: usize) -> Range<usize> {
        unit * ROWS_PER_UNIT..(self.of.count as usize).min((unit + 1) * ROWS_PER_UNIT)
    }

    fn rows_of(&self, unit: usize, engine: &Engine) -> Result<Rows> {
        let Self { earlier, of, .. } = self;
        let wanted = self.draws_of(unit);
        let mut rows = RowBuilder::new(2);
        let store = Store::new();
        let mut machine = Machine::new(&store, &earlier.job.context(), Settings::default());
        let games = earlier.import(&mut machine)?;
        for first in wanted.clone().step_by(of.draws_per_unit()) {
            engine.check_cancelled()?;
            let archive = self
                .scratch
                .archive(&self.walks, ShardId::Unit(1 + first / of.draws_per_unit()))?;
            for draw in decode::<Vec<Draw>>(&archive)?.iter().take(wanted.end - first) {
                let options = [&draw.options.left, &draw.options.right];
                let game = machine.kernel.canonicalize(
                    options.map(|side| side.iter().map(|&place| games[place]).collect()),
                )?;
                let side = |player| -> Result<Side> {
                    let places = store
                        .options(game, player)?
                        .filter_map(|option| games.get_index_of(&option));
                    Ok(places.map(|place| place as u32).sorted().collect())
                };
                let sides = [side(Player::Left)?, side(Player::Right)?];
                rows.push(&sides, &machine.facts(&game.into())?);
            }
        }
        Ok(rows.finish())
    }

    /// Removes the walks of the sample in `folder`, which is complete.
    pub(crate) fn clear_away(folder: &Folder) {
        // If they cannot be removed they do no harm, as nothing reads them again.
        drop(std::fs::remove_dir_all(folder.path.join(SCRATCH)));
    }
}

impl Work for Draws {
    fn manifest(&self) -> Manifest {
        let sample =
            Sample { count: self.of.count, seed: self.of.seed, evidence: self.evidence.clone() };
        let subject = Subject { job: self.earlier.job.clone(), sample: Some(sample) };
        subject.manifest((self.of.count as usize).div_ceil(ROWS_PER_UNIT), ROWS_PER_UNIT as u32)
    }

    fn stages(&self) -> Vec<Range<usize>> {
        std::iter::once(0..(self.of.count as usize).div_ceil(ROWS_PER_UNIT)).collect_vec()
    }

    fn noun(&self) -> &'static str {
        "rows"
    }

    fn needs(&self, shard: ShardId) -> Needs {
        let size = match shard {
            ShardId::Base => 0,
            ShardId::Unit(unit) => self.draws_of(unit).len() as u64,
        };
        Needs {
            size,
            cost: size,
            memory: (24 << 20) + size * BYTES_PER_DRAW,
            disk: size * BYTES_PER_DRAW,
        }
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        let base = &self.earlier.base;
        Ok(Box::new(match shard {
            ShardId::Base => Rows::of_base(base, 0..base.len()),
            ShardId::Unit(unit) => self.rows_of(unit, inputs.engine)?,
        }))
    }
}
