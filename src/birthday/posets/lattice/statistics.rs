//! Independent random streams, and summaries of what they yield.
//!
//! One seed gives any number of streams that never overlap. Each walk or survey owns one, so no
//! result depends on the number of threads.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Generators whose outputs never overlap. Work is tied to a stream, never to a thread.
pub(super) fn streams(seed: u64) -> impl Iterator<Item = Xoshiro256PlusPlus> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        rng.jump();
        rng.clone()
    })
}

/// The logarithm of the sum of the numbers that have these logarithms.
pub(super) fn ln_sum(lns: &[f64]) -> f64 {
    let peak = lns.iter().copied().fold(0.0, f64::max);
    peak + lns.iter().map(|ln| (ln - peak).exp()).sum::<f64>().ln()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard error of the mean of two or more independent values.
pub(super) fn standard_error(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    (comoment(values, values) / (count * (count - 1.0))).sqrt()
}

/// Pearson's correlation, or zero when either list is constant.
pub(super) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let scale = (comoment(a, a) * comoment(b, b)).sqrt();
    if scale > 0.0 { comoment(a, b) / scale } else { 0.0 }
}

/// How many standard errors the first mean is above the second, or zero when nothing varies.
pub(super) fn z_score(a: &[f64], b: &[f64]) -> f64 {
    let error = standard_error(a).hypot(standard_error(b));
    let difference = mean(a) - mean(b);
    if difference == 0.0 { 0.0 } else { difference / error }
}

fn comoment(a: &[f64], b: &[f64]) -> f64 {
    let mean_a = mean(a);
    let mean_b = mean(b);
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum()
}
