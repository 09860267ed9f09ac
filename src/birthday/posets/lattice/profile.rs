//! The *profile* of a poset: how many down-sets it has of each size, estimated by random walks.
//!
//! Let `N(k)` down-sets have `k` elements. Counting in two ways the pairs of them that differ
//! in one element gives
//!
//! ```text
//! N(k) * (mean number of addable elements at k) = N(k+1) * (mean number of removable ones at k+1)
//! ```
//!
//! and `N(0) = 1`. The means are over uniform down-sets of one size, so the walk may favour
//! sizes as it likes. It weights size `k` by the latest estimate of `1 / N(k)`, which makes all
//! sizes equally likely and so carries it over the thin levels between peaks.
//!
//! While that estimate is poor, walkers would desert the sizes that it overrates. So each is
//! also tethered to the size that it started at, by a Gaussian weight that widens with time.

use std::collections::VecDeque;

use itertools::{Itertools, izip};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::statistics::ln_sum;
use super::walkers::{Diagram, Direction, LANES, Lanes, Walkers};

/// Proposals in a step, of one sweep each. The measurement that ends a step costs about two.
const PROPOSALS_PER_STEP: usize = 4;
/// Epochs double in length. Keeping three discards the first eighth to quarter of a survey.
const EPOCHS_KEPT: usize = 3;
/// Steps between revisions of the weights, once the first short epochs are over.
const STEPS_PER_REVISION: u64 = 64;
/// The standard deviation of the tether, in elements: at first, and its growth in each step.
const TETHER_START: f64 = 8.0;
const TETHER_GROWTH: f64 = 0.05;

/// The natural logarithm of the number of down-sets of each size.
pub(super) struct Profile(pub Vec<f64>);

impl Profile {
    /// The better estimate that holds when an order-reversing bijection makes `N(k) = N(n-k)`.
    pub fn symmetrized(self) -> Self {
        Self(izip!(&self.0, self.0.iter().rev()).map(|(a, b)| (a + b) / 2.0).collect())
    }

    /// The share of all down-sets that has each size.
    pub fn shares(&self) -> Vec<f64> {
        let total = ln_sum(&self.0);
        self.0.iter().map(|ln| (ln - total).exp()).collect()
    }
}

/// What the walkers saw at one size.
#[derive(Clone, Copy, Default)]
struct Tally {
    visits: usize,
    addable: usize,
    removable: usize,
}

/// A tally for each size, of the steps from `start` until the next epoch.
struct Epoch {
    start: u64,
    tallies: Vec<Tally>,
}

/// One independent run of the weighted walk.
pub(super) struct Survey<'a> {
    walkers: Walkers<'a>,
    sizes: [usize; LANES],
    homes: [usize; LANES],
    rng: Xoshiro256PlusPlus,
    weights: Profile,
    /// Newest first.
    epochs: VecDeque<Epoch>,
    steps: u64,
}

impl<'a> Survey<'a> {
    /// Spreads the walkers evenly over the sizes.
    pub fn new(diagram: &'a Diagram, rng: Xoshiro256PlusPlus) -> Self {
        let len = diagram.ranks.len();
        let walkers = Walkers::new(diagram, |lane| lane * (len + 1) / LANES);
        Self {
            sizes: walkers.sizes(),
            homes: walkers.sizes(),
            walkers,
            rng,
            weights: Profile(vec![0.0; len + 1]),
            epochs: VecDeque::new(),
            steps: 0,
        }
    }

    /// The number of first steps that only tune the weights: 1,024 on day 4. Until about half
    /// way through them the walkers remember their start, and the profile comes out too low.
    pub fn warm_up(&self) -> u64 {
        (self.weights.0.len() as u64 / 3).max(64).next_power_of_two()
    }

    pub fn advance(&mut self, steps: u64) {
        (0..steps).for_each(|_| self.step());
    }

    fn step(&mut self) {
        if self.steps.is_power_of_two() || self.steps.is_multiple_of(STEPS_PER_REVISION) {
            self.weights = self.profile_since(0);
        }
        if self.steps.is_power_of_two() || self.steps == 0 {
            let tallies = vec![Tally::default(); self.weights.0.len()];
            self.epochs.push_front(Epoch { start: self.steps, tallies });
            self.epochs.truncate(EPOCHS_KEPT);
        }
        for _ in 0..PROPOSALS_PER_STEP {
            self.propose();
        }
        let [addable, removable] = self.walkers.moves();
        for (size, addable, removable) in izip!(self.sizes, addable, removable) {
            let tally = &mut self.epochs[0].tallies[size];
            tally.visits += 1;
            tally.addable += addable;
            tally.removable += removable;
        }
        self.steps += 1;
    }

    /// One Metropolis move. Sweeping in a random direction makes the proposal symmetric.
    fn propose(&mut self) {
        let direction = if self.rng.random() { Direction::Forward } else { Direction::Backward };
        self.walkers.sweep(direction, 1, &mut self.rng);
        let proposed = self.walkers.sizes();
        let ln_count = &self.weights.0;
        let slack = TETHER_START + TETHER_GROWTH * self.steps as f64;
        let accepted = Lanes::from_fn(|lane| {
            let stretch = |size: usize| size.abs_diff(self.homes[lane]) as f64 / slack;
            let energy = |size: usize| ln_count[size] + stretch(size).powi(2) / 2.0;
            let odds = (energy(self.sizes[lane]) - energy(proposed[lane])).exp();
            let accept = self.rng.random::<f64>() < odds;
            if accept {
                self.sizes[lane] = proposed[lane];
            }
            accept
        });
        self.walkers.settle(accepted);
    }

    /// The estimate from the steps after the warm-up.
    pub fn profile(&self) -> Profile {
        self.profile_since(self.warm_up())
    }

    fn profile_since(&self, start: u64) -> Profile {
        let epochs = self.epochs.iter().filter(|epoch| epoch.start >= start);
        let len = self.weights.0.len() - 1;
        let mean = |size: usize, moves: fn(&Tally) -> usize| {
            let tallies = epochs.clone().map(|epoch| &epoch.tallies[size]);
            let visits: usize = tallies.clone().map(|tally| tally.visits).sum();
            (visits > 0).then(|| tallies.map(moves).sum::<usize>() as f64 / visits as f64)
        };
        let ln_ratios = (0..len)
            .map(|size| match (mean(size, |t| t.addable), mean(size + 1, |t| t.removable)) {
                (Some(up), Some(down)) => (up / down).ln(),
                // A size that nobody has visited lately keeps its last estimate.
                _ => self.weights.0[size + 1] - self.weights.0[size],
            })
            .collect_vec();
        // There is one down-set of full size, so whatever the ratios sum to is error.
        let drift = ln_ratios.iter().sum::<f64>() / len as f64;
        let mut ln_counts = vec![0.0; len + 1];
        for (size, ln_ratio) in ln_ratios.iter().enumerate() {
            ln_counts[size + 1] = ln_counts[size] + ln_ratio - drift;
        }
        Profile(ln_counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::Poset;
    use crate::birthday::posets::lattice::fixtures::*;
    use crate::birthday::posets::lattice::statistics::streams;

    /// An antichain of 12 under a chain of 6 under an antichain of 10: two unequal peaks, with
    /// levels a thousand times thinner between them.
    #[test]
    fn weighs_peaks_on_either_side_of_a_bottleneck() {
        let level = |x: usize| x.clamp(11, 18);
        let poset = Poset::new(28, |a, b| a == b || level(a) < level(b)).unwrap();
        let diagram = Diagram::new(&poset);
        let mut survey = Survey::new(&diagram, streams(1).next().unwrap());
        survey.advance(256);
        let exact = down_sets(&poset).iter().counts_by(|set| set.count());
        for (size, ln_count) in survey.profile().0.into_iter().enumerate() {
            assert!((ln_count - (exact[&size] as f64).ln()).abs() < 0.05, "size {size}");
        }
    }
}
