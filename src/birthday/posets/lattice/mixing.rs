//! Evidence that a sample is close to uniform.
//!
//! A game's *size* is that of its down-set, and its *offset* is the distance from there to the
//! middle size. Negation keeps the offset, so negating at random cannot hide poor mixing from it.

use itertools::Itertools;

use super::statistics::{correlation, mean, standard_error, z_score};

/// The sizes of one walk's down-set, half way through and in the game drawn.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Trace {
    pub halfway: usize,
    pub size: usize,
}

/// Named figures on walks of `sweeps` sweeps that alternate between the two starts. `shares` is the
/// share of each size, as a separate, weighted walk has surveyed it. With good mixing, correlations
/// are within about `2 / sqrt(walks)` of zero and the z-score is within about 2.
pub fn mixing(traces: &[Trace], shares: &[f64], sweeps: usize) -> [(&'static str, f64); 11] {
    let middle = shares.len() / 2;
    let offset = |size: usize| size.abs_diff(middle) as f64;
    let offsets = traces.iter().map(|trace| offset(trace.size)).collect_vec();
    let halfway = traces.iter().map(|trace| offset(trace.halfway)).collect_vec();
    let (even, odd): (Vec<_>, Vec<_>) = offsets.iter().copied().tuples::<(_, _)>().unzip();
    let surveyed = shares.iter().enumerate().map(|(size, share)| share * offset(size));
    let walks = traces.len() as f64;
    let below = traces.iter().filter(|trace| trace.size < middle).count();
    let above = traces.iter().filter(|trace| trace.size > middle).count();
    [
        // The games asked for, rounded up to a batch.
        ("walks", walks),
        ("sweeps", sweeps as f64),
        ("row_autocorrelation", correlation(&offsets[1..], &offsets[..offsets.len() - 1])),
        ("halfway_autocorrelation", correlation(&halfway, &offsets)),
        // The difference in mean offset between walks from the two starts, in standard errors.
        ("start_disagreement_z", z_score(&even, &odd)),
        ("mean_offset", mean(&offsets)),
        ("mean_offset_standard_error", standard_error(&offsets)),
        // The survey has an error of its own.
        ("surveyed_mean_offset", surveyed.sum()),
        ("lower_peak_share", below as f64 / walks),
        ("upper_peak_share", above as f64 / walks),
        // The share of all games that lie between the peaks, which the sample may miss.
        ("mass_outside_peaks", mass_between_valleys(shares)),
    ]
}

/// A dip to more than this fraction of the peak's height is no obstacle to a walk.
const DEEP_VALLEY: f64 = 0.01;

/// The mass of a symmetric profile from the valley after its first peak to the mirror image.
fn mass_between_valleys(shares: &[f64]) -> f64 {
    let lower_half = &shares[..=shares.len() / 2];
    let peak = lower_half.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    let valley =
        peak + lower_half[peak..].iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    if shares[valley] > DEEP_VALLEY * shares[peak] {
        return 0.0;
    }
    shares[valley..shares.len() - valley].iter().sum()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn figures(trace: impl Fn(usize) -> Trace) -> HashMap<&'static str, f64> {
        mixing(&(0..100).map(trace).collect_vec(), &[1.0 / 201.0; 201], 1).into()
    }

    #[test]
    fn walks_that_stand_still_are_exposed() {
        let stuck = figures(|row| Trace { halfway: row, size: row });
        assert!(stuck["halfway_autocorrelation"] > 0.99 && stuck["row_autocorrelation"] > 0.99);
        assert_eq!((stuck["lower_peak_share"], stuck["upper_peak_share"]), (1.0, 0.0));
    }

    #[test]
    fn walks_that_remember_their_start_are_exposed() {
        let biased = figures(|row| Trace { halfway: 0, size: 40 * (row % 2) + row % 7 });
        assert!(biased["start_disagreement_z"] > 10.0);
    }

    #[test]
    fn only_mass_behind_a_deep_valley_is_outside() {
        assert_eq!(mass_between_valleys(&[1.0, 500.0, 9.0, 1.0, 3.0, 1.0, 9.0, 500.0, 1.0]), 5.0);
        assert_eq!(mass_between_valleys(&[1.0, 5.0, 4.0, 5.0, 1.0]), 0.0);
        assert_eq!(mass_between_valleys(&[1.0]), 0.0);
    }
}
