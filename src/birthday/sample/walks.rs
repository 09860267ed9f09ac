//! The random walks behind a sample, as work that can be stopped and resumed.
//!
//! In the first stage, unit 0 surveys the day and each later unit walks some batches. The one unit of
//! the second stage reads them all, and sums up the evidence that the walks have mixed. Each walk has
//! a random stream of its own, so the seed alone decides the games.

use std::ops::Range;

use serde::Serialize;

use crate::birthday::posets::lattice::{BATCH, Draw, Sampler, mixing};
use crate::birthday::shard::json::{decode, encode};
use crate::runtime::Result;
use crate::runtime::storage::{Contents, Identity, Manifest, ShardId};
use crate::runtime::work::{Inputs, Needs, Work};

/// The first version of the format holds only rows of games.
const FORMAT_VERSION: u32 = 2;
/// A drawn game takes less than this, as a list of options and as text.
pub(super) const BYTES_PER_DRAW: u64 = 4_000;

#[derive(Clone, Copy, Serialize)]
pub(super) struct WalksOf {
    pub day: u32,
    pub count: u64,
    pub seed: u64,
}

impl WalksOf {
    /// Whole batches are drawn, so that even one game comes with evidence from many walks.
    fn batches(self) -> usize {
        self.count.div_ceil(BATCH as u64).max(1) as usize
    }

    /// Units are short enough to lose little to a kill, and few enough to cost little to publish.
    fn batches_per_unit(self) -> usize {
        (self.batches() / 256).next_power_of_two().min(16)
    }

    pub(super) fn draws_per_unit(self) -> usize {
        self.batches_per_unit() * BATCH
    }

    /// The unit that sums up the evidence. Those before it, but for the first, hold the draws.
    pub(super) fn evidence_unit(self) -> usize {
        1 + self.batches().div_ceil(self.batches_per_unit())
    }

    fn batches_of(self, unit: usize) -> Range<usize> {
        (unit - 1) * self.batches_per_unit()..self.batches().min(unit * self.batches_per_unit())
    }
}

pub(super) struct Walks<'a> {
    pub of: WalksOf,
    pub sampler: Sampler<'a>,
}

fn spell(figure: f64) -> String {
    match figure.abs() {
        size if !size.is_finite() => "-".into(),
        size if size.fract() == 0.0 => format!("{figure}"),
        size if size < 1e-3 => format!("{figure:.1e}"),
        _ => format!("{figure:.4}"),
    }
}

impl Walks<'_> {
    fn evidence(&self, inputs: &Inputs<'_>) -> Result<Vec<(&'static str, String)>> {
        let mut traces = Vec::with_capacity(self.of.batches() * BATCH);
        for unit in 1..self.of.evidence_unit() {
            inputs.engine.check_cancelled()?;
            let draws: Vec<Draw> = decode(&inputs.archive(unit)?)?;
            traces.extend(draws.into_iter().map(|draw| draw.trace));
        }
        let shares: Vec<u64> = decode(&inputs.archive(0)?)?;
        let shares: Vec<f64> = shares.into_iter().map(f64::from_bits).collect();
        let figures = mixing(&traces, &shares, self.sampler.sweeps);
        Ok(figures.map(|(name, figure)| (name, spell(figure))).into())
    }
}

impl Work for Walks<'_> {
    fn manifest(&self) -> Manifest {
        let subject = serde_json::json!({ "walks": self.of });
        let identity =
            Identity::new(&subject, self.of.evidence_unit() + 1, self.of.draws_per_unit() as u32);
        Manifest::begun(FORMAT_VERSION, identity)
    }

    fn stages(&self) -> Vec<Range<usize>> {
        let evidence = self.of.evidence_unit();
        vec![0..evidence, evidence..evidence + 1]
    }

    fn noun(&self) -> &'static str {
        "games"
    }

    fn needs(&self, shard: ShardId) -> Needs {
        let one_unit = self.of.draws_per_unit() as u64 * BYTES_PER_DRAW;
        let (size, memory) = match shard {
            ShardId::Base | ShardId::Unit(0) => (0, 4 << 20),
            // The statistics hold a few numbers for each walk.
            ShardId::Unit(unit) if unit == self.of.evidence_unit() => {
                (0, one_unit + (64 * BATCH as u64).saturating_mul(self.of.batches() as u64))
            }
            ShardId::Unit(unit) => {
                ((self.of.batches_of(unit).len() * BATCH) as u64, one_unit + (1 << 20))
            }
        };
        Needs { size, cost: size, memory, disk: size * BYTES_PER_DRAW }
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        match shard {
            ShardId::Base => encode(&(), 0),
            // A float goes through text as its bits, so that nothing is rounded.
            ShardId::Unit(0) => {
                encode(&self.sampler.survey().into_iter().map(f64::to_bits).collect::<Vec<_>>(), 0)
            }
            ShardId::Unit(unit) if unit == self.of.evidence_unit() => {
                encode(&self.evidence(inputs)?, 0)
            }
            ShardId::Unit(unit) => {
                let mut draws = Vec::new();
                for batch in self.sampler.batches(self.of.batches_of(unit)) {
                    inputs.engine.check_cancelled()?;
                    draws.extend(batch);
                }
                encode(&draws, draws.len())
            }
        }
    }
}
