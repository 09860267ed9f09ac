//! Approximately uniform random games born by a day.
//!
//! Every game is the end of a walk of its own, so no two rows share anything. On day 4 nearly
//! all games lie in two peaks, one the negative of the other. A walk forgets its start within a
//! peak in a few hundred sweeps, but does not cross. Negating each game on the toss of a coin
//! balances the peaks exactly, and a survey of the profile measures what lies between them.

use std::ops::Range;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::doubling::{Doubling, Options};
use super::mixing::Trace;
use super::profile::Survey;
use super::statistics::streams;
use super::walkers::{Diagram, Direction, LANES, Walkers};
use super::{LatticeError, Poset};

/// How many walks are made at once.
pub const BATCH: usize = LANES;

/// One random game, and what its walk adds to the evidence.
#[derive(Serialize, Deserialize)]
pub struct Draw {
    pub options: Options,
    pub trace: Trace,
}

/// Draws the games born by the day after a base, independently and with replacement.
pub struct Sampler<'a> {
    day: Doubling<'a>,
    diagram: Diagram,
    /// The length of every walk.
    pub sweeps: usize,
    seed: u64,
}

impl<'a> Sampler<'a> {
    /// `negative[k]` is the index of `-k`.
    pub fn new(base: &'a Poset, negative: &'a [usize], seed: u64) -> Result<Self, LatticeError> {
        let day = Doubling::after(base, negative)?;
        // On day 4 this is 16,788 sweeps: over thirty times what a walk takes to settle.
        let sweeps = 5 * day.doubled.len() + 2048;
        Ok(Self { diagram: Diagram::new(&day.doubled), day, sweeps, seed })
    }

    /// The batches with these numbers. Each has a random stream of its own, after the survey's.
    pub fn batches(&self, batches: Range<usize>) -> impl Iterator<Item = Vec<Draw>> {
        streams(self.seed).skip(1 + batches.start).take(batches.len()).map(|rng| self.draw(rng))
    }

    /// Draws a batch. Even lanes start from the empty down-set, and odd ones from the lowest
    /// third of the poset, which on day 4 is on the far side of the lower peak.
    fn draw(&self, mut rng: Xoshiro256PlusPlus) -> Vec<Draw> {
        let third = self.day.doubled.len() / 3;
        let mut walkers = Walkers::new(&self.diagram, |lane| if lane % 2 == 1 { third } else { 0 });
        walkers.sweep(Direction::Forward, self.sweeps / 2, &mut rng);
        let halfway = walkers.sizes();
        walkers.sweep(Direction::Forward, self.sweeps / 2, &mut rng);
        let draw = |lane| {
            let end = walkers.down_set(lane);
            let game = if rng.random() { self.day.negate(&end) } else { end };
            let trace = Trace { halfway: halfway[lane], size: game.count() };
            Draw { options: self.day.options(&game), trace }
        };
        (0..LANES).map(draw).collect()
    }

    /// The share of all games at each size, from the weighted walk that crosses between peaks.
    pub fn survey(&self) -> Vec<f64> {
        let rng = streams(self.seed).next().expect("the streams never end");
        let mut survey = Survey::new(&self.diagram, rng);
        survey.advance(survey.warm_up() * 2);
        survey.profile().symmetrized().shares()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;
    use crate::birthday::posets::lattice::mixing;

    fn draw(day: usize, count: usize, seed: u64) -> Vec<Options> {
        let (base, negative) = base_of_day(day);
        let sampler = Sampler::new(&base, &negative, seed).unwrap();
        let draws = sampler.batches(0..count.div_ceil(BATCH).max(1)).flatten();
        let (mut games, traces): (Vec<_>, Vec<_>) =
            draws.map(|draw| (draw.options, draw.trace)).unzip();
        let figures = mixing(&traces, &sampler.survey(), sampler.sweeps);
        assert!(figures.iter().all(|(_, figure)| figure.is_finite()));
        games.truncate(count);
        games
    }

    /// How many standard deviations Pearson's statistic is from its mean, for equally likely cells.
    fn chi_squared_z(counts: impl Iterator<Item = usize> + Clone, cells: usize) -> f64 {
        let total = counts.clone().sum::<usize>() as f64;
        let statistic =
            counts.map(|count| (count * count) as f64).sum::<f64>() * cells as f64 / total - total;
        let freedom = (cells - 1) as f64;
        (statistic - freedom) / (2.0 * freedom).sqrt()
    }

    #[test]
    fn is_uniform_on_the_known_days() {
        for (day, &games) in GAMES_BORN_BY.iter().enumerate().skip(1) {
            let (base, negative) = base_of_day(day);
            let all = Doubling::after(&base, &negative).unwrap();
            let counts = draw(day, 15 * games.max(200), 1).into_iter().counts();
            assert_eq!(counts.len(), games);
            let mut expected = down_sets(&all.doubled).into_iter().map(|game| all.options(&game));
            assert!(expected.all(|options| counts.contains_key(&options)));
            let z = chi_squared_z(counts.values().copied(), games);
            assert!(z.abs() < 4.0, "day {day}: {z}");
        }
    }

    #[test]
    fn rows_are_independent_within_and_across_batches() {
        let games = draw(2, 40 * LANES, 2);
        for lag in [1, 64, LANES] {
            let runs = games.chunks_exact(2 * lag);
            let pairs = runs.flat_map(|rows| rows[..lag].iter().zip(&rows[lag..])).counts();
            let z = chi_squared_z(pairs.values().copied(), GAMES_BORN_BY[2].pow(2));
            assert!(z.abs() < 4.0, "lag {lag}: {z}");
        }
    }

    #[test]
    fn the_seed_alone_decides_the_games() {
        let one = draw(3, 600, 1);
        let (base, negative) = base_of_day(3);
        let sampler = Sampler::new(&base, &negative, 1).unwrap();
        let second = sampler.batches(1..2).flatten().map(|draw| draw.options).collect_vec();
        assert_eq!(second, one[BATCH..2 * BATCH]);
        assert_eq!(draw(3, 10, 1), one[..10]);
        assert_ne!(draw(3, 10, 2), one[..10]);
    }

    #[test]
    fn the_smallest_requests_have_finite_evidence() {
        assert_eq!(draw(0, 2, 1), [Options::default(), Options::default()]);
        for (day, count) in [(0, 1), (1, 0), (2, 1)] {
            assert_eq!(draw(day, count, 1).len(), count);
        }
    }
}
