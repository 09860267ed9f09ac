//! Approximately uniform random games of a day, as the rows of an ordinary database.
//!
//! A sample's manifest records how well its walks mixed, so they must all end before its first row
//! is written. They are therefore work of their own, in a scratch folder inside the database's.

mod walks;

use std::ops::Range;

use itertools::Itertools;

use self::walks::{BYTES_PER_DRAW, Walks, WalksOf};
use crate::birthday::count::EarlierGames;
use crate::birthday::posets::lattice::{Draw, Sampler};
use crate::birthday::shard::json::decode;
use crate::birthday::shard::{RowBuilder, Rows, Sample, Subject};
use crate::games::facts::Side;
use crate::games::{Player, Store};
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
        let sampler = Sampler::new(&earlier.order, &earlier.negative, seed)?;
        Runner::new(engine, &Walks { of, sampler }, &scratch).run("the random walks")?;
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
        let mut machine = earlier.job.machine(&store);
        let games = earlier.import(&mut machine)?;
        for first in wanted.clone().step_by(of.draws_per_unit()) {
            engine.check_cancelled()?;
            let walks = ShardId::Unit(1 + first / of.draws_per_unit());
            let draws: Vec<Draw> = decode(&self.scratch.archive(&self.walks, walks)?)?;
            for Draw { options, .. } in draws.iter().take(wanted.end - first) {
                let games_at = |side: &Vec<usize>| side.iter().map(|&place| games[place]).collect();
                let game =
                    machine.kernel.canonicalize([&options.left, &options.right].map(games_at))?;
                let side = |player| -> Result<Side> {
                    let places =
                        store.options(game, player)?.filter_map(|it| games.get_index_of(&it));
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
        let disk = size * BYTES_PER_DRAW;
        Needs { size, cost: size, memory: (24 << 20) + disk, disk }
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        Ok(Box::new(match shard {
            ShardId::Base => Rows::of_whole_base(&self.earlier.base),
            ShardId::Unit(unit) => self.rows_of(unit, inputs.engine)?,
        }))
    }
}
