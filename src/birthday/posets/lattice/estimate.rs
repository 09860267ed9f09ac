//! The number of games born by a day, estimated by independent surveys of its profile.
//!
//! Each survey estimates how many games there are of each size (see `profile`), and adds those up.
//! Surveys share nothing, so the spread of their totals gives an honest standard error.

use std::f64::consts::LN_10;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;

use super::doubling::Doubling;
use super::profile::{Profile, Survey};
use super::statistics::{ln_sum, mean, standard_error, streams};
use super::walkers::Diagram;
use super::{LatticeError, Poset};

/// Enough runs for a steady standard error, and few enough that each is long.
const RUNS: usize = 12;
/// Steps that each run takes between looks at the clock.
const STEPS_PER_ROUND: u64 = 128;
/// A standard error, in log10, that is not worth improving on.
const PRECISE_ENOUGH: f64 = 1e-3;

/// A statistical estimate of a count.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The mean over the runs of the logarithm of the count.
    pub log10: f64,
    /// The standard error of that mean, from the spread of the runs.
    pub log10_standard_error: f64,
    /// The number of independent runs.
    pub runs: usize,
}

/// Estimates the number of games born by the day after `base`, in about `seconds` or less.
///
/// However short the limit, the runs finish their warm-up, without which the error would not be
/// honest. `negative[k]` is the index of `-k`, and `progress` hears the fraction of the time used.
/// The runs end early if it answers false.
pub fn estimate(
    base: &Poset,
    negative: &[usize],
    seconds: f64,
    seed: u64,
    progress: &(dyn Fn(f64) -> bool + Sync),
) -> Result<Estimate, LatticeError> {
    let start = Instant::now();
    let limit = Duration::try_from_secs_f64(seconds).unwrap_or_default();
    if limit.is_zero() {
        return Err(LatticeError::BadTimeLimit { found: seconds });
    }
    let day = Doubling::after(base, negative)?;
    let estimate = estimate_down_sets(&day.doubled, Profile::symmetrized, seed, |so_far| {
        let used = start.elapsed().div_duration_f64(limit);
        !progress(used.min(1.0)) || used >= 1.0 || so_far.log10_standard_error <= PRECISE_ENOUGH
    });
    progress(1.0);
    Ok(estimate)
}

/// Estimates the number of down-sets of any poset, until the estimate is good `enough`.
/// Each run's profile goes through `improve`, which applies any symmetry that is known.
fn estimate_down_sets(
    poset: &Poset,
    improve: fn(Profile) -> Profile,
    seed: u64,
    enough: impl Fn(&Estimate) -> bool,
) -> Estimate {
    let diagram = Diagram::new(poset);
    let mut surveys = streams(seed).take(RUNS).map(|rng| Survey::new(&diagram, rng)).collect_vec();
    surveys.par_iter_mut().for_each(|survey| survey.advance(survey.warm_up()));
    loop {
        let advance = |survey: &mut Survey| {
            survey.advance(STEPS_PER_ROUND);
            ln_sum(&improve(survey.profile()).0) / LN_10
        };
        let runs: Vec<f64> = surveys.par_iter_mut().map(advance).collect();
        let log10 = mean(&runs);
        let log10_standard_error = standard_error(&runs);
        let estimate = Estimate { log10, log10_standard_error, runs: RUNS };
        if enough(&estimate) {
            return estimate;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::identity;

    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;

    fn assert_close(estimate: &Estimate, truth: f64) {
        let error = (estimate.log10 - truth.log10()).abs();
        assert!(error <= 4.0 * estimate.log10_standard_error + 1e-12, "{estimate:?} for {truth}");
    }

    #[test]
    fn finds_the_known_days_without_using_up_the_time() {
        for (day, &games) in GAMES_BORN_BY.iter().enumerate() {
            let (base, negative) = base_of_day(day);
            let estimate = estimate(&base, &negative, 1e9, 1, &|_| true).unwrap();
            assert_close(&estimate, games as f64);
        }
    }

    #[test]
    fn finds_the_dedekind_numbers() {
        for (n, &dedekind) in DEDEKIND.iter().enumerate() {
            let enough = |so_far: &Estimate| so_far.log10_standard_error < 0.01;
            let estimate = estimate_down_sets(&boolean_lattice(n), identity, 1, enough);
            println!("M({n}) is 10^{:.4}: {estimate:.4?}", (dedekind as f64).log10());
            assert_close(&estimate, dedekind as f64);
        }
    }

    #[test]
    fn errors_match_their_standard_errors_on_irregular_posets() {
        let square = |seed| {
            let poset = random_poset(24, seed);
            let estimate = estimate_down_sets(&poset, identity, seed, |_| true);
            let error = estimate.log10 - (down_sets(&poset).len() as f64).log10();
            (error / estimate.log10_standard_error).powi(2)
        };
        let squares = (0..12).map(square).collect_vec();
        assert!((0.25..3.0).contains(&mean(&squares)), "{squares:?}");
    }

    #[test]
    fn refuses_a_senseless_time_limit() {
        let (base, negative) = base_of_day(1);
        for seconds in [0.0, -1.0, f64::NAN, f64::INFINITY] {
            let result = estimate(&base, &negative, seconds, 1, &|_| true);
            assert!(matches!(result, Err(LatticeError::BadTimeLimit { .. })));
        }
    }
}
