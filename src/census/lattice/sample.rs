//! Approximately uniform random games born by a day.
//!
//! Every game is the end of a walk of its own, so no two rows share anything. On day 4 nearly
//! all games lie in two peaks, one the negative of the other. A walk forgets its start within a
//! peak in a few hundred sweeps, but does not cross. Negating each game on the toss of a coin
//! balances the peaks exactly, and a survey of the profile measures what lies between them.

use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::day::{Day, Options};
use super::mixing::{Mixing, Trace};
use super::profile::Survey;
use super::statistics::streams;
use super::walkers::{Diagram, Direction, LANES, Walkers};
use super::{LatticeError, Poset};

/// Random games, and the evidence that they are close to uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// In the order drawn. A larger sample from the same seed starts with the same games.
    pub games: Vec<Options>,
    pub mixing: Mixing,
}

/// Draws `count` games born by the day after `base`, independently and with replacement.
///
/// `negative[k]` is the index of `-k`, and `progress` hears the number of games drawn so far.
pub fn sample(
    base: &Poset,
    negative: &[usize],
    count: usize,
    seed: u64,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Sample, LatticeError> {
    let sampler = Sampler::new(Day::after(base, negative)?);
    let mut draws = Vec::new();
    // Whole batches are drawn, so that even one game comes with evidence from many walks.
    let batches = count.div_ceil(LANES).max(1);
    draws
        .try_reserve_exact(batches.saturating_mul(LANES))
        .map_err(|_| LatticeError::SampleTooLarge { count })?;
    draws.resize_with(batches * LANES, Default::default);

    let mut streams = streams(seed);
    let survey_stream = streams.next().expect("the streams never end");
    let jobs = draws.chunks_mut(LANES).zip(streams).collect_vec();
    let drawn = AtomicU64::new(0);
    let draw = |(batch, rng)| {
        sampler.draw(batch, rng);
        // Relaxed: the counter orders nothing else.
        let so_far = drawn.fetch_add(LANES as u64, Ordering::Relaxed) + LANES as u64;
        progress(so_far.min(count as u64));
    };
    let (shares, ()) =
        rayon::join(|| sampler.survey(survey_stream), || jobs.into_par_iter().for_each(draw));

    let (mut games, traces): (Vec<_>, Vec<_>) = draws.into_iter().unzip();
    games.truncate(count);
    Ok(Sample { games, mixing: Mixing::new(&traces, &shares, sampler.sweeps) })
}

struct Sampler<'a> {
    day: Day<'a>,
    diagram: Diagram,
    /// The length of every walk.
    sweeps: usize,
}

impl<'a> Sampler<'a> {
    fn new(day: Day<'a>) -> Self {
        // On day 4 this is 16,788 sweeps: over thirty times what a walk takes to settle.
        let sweeps = 5 * day.doubled.len() + 2048;
        Self { diagram: Diagram::new(&day.doubled), day, sweeps }
    }

    /// Fills a batch. Even lanes start from the empty down-set, and odd ones from the lowest
    /// third of the poset, which on day 4 is on the far side of the lower peak.
    fn draw(&self, batch: &mut [(Options, Trace)], mut rng: Xoshiro256PlusPlus) {
        let (poset, ranks) = (&self.day.doubled, self.day.doubled.ranks());
        let mut walkers =
            Walkers::new(&self.diagram, |lane, x| lane % 2 == 1 && ranks[x] < poset.len() / 3);
        walkers.sweep(Direction::Forward, self.sweeps / 2, &mut rng);
        let halfway = walkers.sizes();
        walkers.sweep(Direction::Forward, self.sweeps / 2, &mut rng);
        for (lane, row) in batch.iter_mut().enumerate() {
            let end = walkers.down_set(lane);
            let game = if rng.random() { self.day.negate(&end) } else { end };
            *row = (self.day.options(&game), Trace { halfway: halfway[lane], size: game.count() });
        }
    }

    /// The share of all games at each size, from the weighted walk that crosses between peaks.
    fn survey(&self, rng: Xoshiro256PlusPlus) -> Vec<f64> {
        let mut survey = Survey::new(&self.day.doubled, &self.diagram, rng);
        survey.advance(survey.warm_up() * 2);
        survey.profile().symmetrized().shares()
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::*;

    fn draw(day: usize, count: usize, seed: u64) -> Sample {
        let (base, negative) = base_of_day(day);
        sample(&base, &negative, count, seed, &|_| ()).unwrap()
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
            let all = Day::after(&base, &negative).unwrap();
            let counts = draw(day, 15 * games.max(200), 1).games.into_iter().counts();
            assert_eq!(counts.len(), games);
            assert!(
                down_sets(&all.doubled).iter().all(|game| counts.contains_key(&all.options(game)))
            );
            let z = chi_squared_z(counts.values().copied(), games);
            assert!(z.abs() < 4.0, "day {day}: {z}");
        }
    }

    #[test]
    fn rows_are_independent_within_and_across_batches() {
        let games = draw(2, 40 * LANES, 2).games;
        for lag in [1, 64, LANES] {
            let pairs = games
                .chunks_exact(2 * lag)
                .flat_map(|rows| rows[..lag].iter().zip(&rows[lag..]))
                .counts();
            let z = chi_squared_z(pairs.values().copied(), GAMES_BORN_BY[2].pow(2));
            assert!(z.abs() < 4.0, "lag {lag}: {z}");
        }
    }

    #[test]
    fn the_seed_alone_decides_the_games() {
        let [one, three] = [1, 3].map(|threads| with_threads(threads, || draw(3, 600, 1)));
        assert_eq!(one, three);
        assert_eq!(draw(3, 10, 1).games, one.games[..10]);
        assert_ne!(draw(3, 10, 2).games, one.games[..10]);
    }

    #[test]
    fn the_smallest_requests_have_finite_evidence() {
        assert_eq!(draw(0, 2, 1).games, [Options::default(), Options::default()]);
        for (day, count) in [(0, 1), (1, 0), (2, 1)] {
            let sample = draw(day, count, 1);
            assert_eq!(sample.games.len(), count);
            assert!(sample.mixing.figures().iter().all(|(_, figure)| figure.is_finite()));
        }
    }

    #[test]
    fn refuses_a_sample_that_cannot_be_held() {
        let (base, negative) = base_of_day(1);
        let count = usize::MAX;
        assert_eq!(
            sample(&base, &negative, count, 1, &|_| ()),
            Err(LatticeError::SampleTooLarge { count })
        );
    }
}
