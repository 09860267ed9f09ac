//! Evidence that a sample is close to uniform.
//!
//! A game's *size* is that of its down-set, and its *offset* is the distance from there to the
//! middle size. Negation keeps the offset, so random negation cannot flatter a figure about it.

use itertools::Itertools;

use super::statistics::{correlation, mean, standard_error, z_score};

/// The sizes of one walk's down-set, half way through and in the game drawn.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Trace {
    pub halfway: usize,
    pub size: usize,
}

/// Figures on the walks behind a sample. With good mixing, correlations are within about
/// `2 / sqrt(walks)` of zero and the z-score is within about 2.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixing {
    /// The number of independent walks measured: the games asked for, rounded up to a batch.
    pub walks: usize,
    /// The length of each walk.
    pub sweeps: usize,
    /// The correlation between the offsets of successive rows.
    pub row_autocorrelation: f64,
    /// The correlation between a walk's offset half way through and at its end.
    pub halfway_autocorrelation: f64,
    /// The difference in mean offset between walks from the two starts, in standard errors.
    pub start_disagreement_z: f64,
    /// The mean offset of the games, and its standard error.
    pub mean_offset: f64,
    pub mean_offset_standard_error: f64,
    /// The mean offset according to a separate, weighted walk, which has an error of its own.
    pub surveyed_mean_offset: f64,
    /// The shares of games below and above the middle size.
    pub lower_peak_share: f64,
    pub upper_peak_share: f64,
    /// The share of all games of the day that the weighted walk finds between the thinnest
    /// sizes that part the peaks. The sample may miss these.
    pub mass_outside_peaks: f64,
}

impl Mixing {
    /// From walks that alternate between the two starts, and the surveyed share of each size.
    pub(super) fn new(traces: &[Trace], shares: &[f64], sweeps: usize) -> Self {
        let middle = shares.len() / 2;
        let offset = |size: usize| size.abs_diff(middle) as f64;
        let offsets = traces.iter().map(|trace| offset(trace.size)).collect_vec();
        let halfway = traces.iter().map(|trace| offset(trace.halfway)).collect_vec();
        let (even, odd): (Vec<_>, Vec<_>) = offsets.iter().copied().tuples::<(_, _)>().unzip();
        let share = |side| {
            traces.iter().filter(|trace| trace.size.cmp(&middle) == side).count() as f64
                / traces.len() as f64
        };
        Self {
            walks: traces.len(),
            sweeps,
            row_autocorrelation: correlation(&offsets[1..], &offsets[..offsets.len() - 1]),
            halfway_autocorrelation: correlation(&halfway, &offsets),
            start_disagreement_z: z_score(&even, &odd),
            mean_offset: mean(&offsets),
            mean_offset_standard_error: standard_error(&offsets),
            surveyed_mean_offset: shares
                .iter()
                .enumerate()
                .map(|(size, share)| share * offset(size))
                .sum(),
            lower_peak_share: share(std::cmp::Ordering::Less),
            upper_peak_share: share(std::cmp::Ordering::Greater),
            mass_outside_peaks: mass_between_valleys(shares),
        }
    }

    /// Every figure with its name, for reports.
    pub fn figures(&self) -> [(&'static str, f64); 11] {
        [
            ("walks", self.walks as f64),
            ("sweeps", self.sweeps as f64),
            ("row_autocorrelation", self.row_autocorrelation),
            ("halfway_autocorrelation", self.halfway_autocorrelation),
            ("start_disagreement_z", self.start_disagreement_z),
            ("mean_offset", self.mean_offset),
            ("mean_offset_standard_error", self.mean_offset_standard_error),
            ("surveyed_mean_offset", self.surveyed_mean_offset),
            ("lower_peak_share", self.lower_peak_share),
            ("upper_peak_share", self.upper_peak_share),
            ("mass_outside_peaks", self.mass_outside_peaks),
        ]
    }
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
    use super::*;

    fn mixing(trace: impl Fn(usize) -> (usize, usize)) -> Mixing {
        let traces =
            (0..100).map(trace).map(|(halfway, size)| Trace { halfway, size }).collect_vec();
        Mixing::new(&traces, &[1.0 / 201.0; 201], 1)
    }

    #[test]
    fn walks_that_stand_still_are_exposed() {
        let stuck = mixing(|row| (row, row));
        assert!(stuck.halfway_autocorrelation > 0.99 && stuck.row_autocorrelation > 0.99);
        assert_eq!((stuck.lower_peak_share, stuck.upper_peak_share), (1.0, 0.0));
    }

    #[test]
    fn walks_that_remember_their_start_are_exposed() {
        assert!(mixing(|row| (0, 40 * (row % 2) + row % 7)).start_disagreement_z > 10.0);
    }

    #[test]
    fn only_mass_behind_a_deep_valley_is_outside() {
        assert_eq!(mass_between_valleys(&[1.0, 500.0, 9.0, 1.0, 3.0, 1.0, 9.0, 500.0, 1.0]), 5.0);
        assert_eq!(mass_between_valleys(&[1.0, 5.0, 4.0, 5.0, 1.0]), 0.0);
        assert_eq!(mass_between_valleys(&[1.0]), 0.0);
    }
}
