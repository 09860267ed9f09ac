//! A rigorous upper bound on the number of games born by a day.
//!
//! A game is fixed by the down-set `A` of base games below it and the up-set `U` of those above
//! it. With `x` the join of `A`, `A` lies in `bottom..x` and `U` in `x..top`, and negation turns
//! `U` into a down-set of `bottom..-x`. So, with `D` counting down-sets, there are at most
//!
//! ```text
//! sum over x of D(bottom..x) * D(bottom..-x)
//! ```
//!
//! games. Each `D` is bounded by a product of exact counts of [`Pieces`]. Floating point decides
//! which pieces to count, and never enters the bound.
//!
//! The counts are made in one fixed sequence, whatever the budget and the number of threads.
//! The budget only says where to stop, so a larger one never gives a weaker bound.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rayon::prelude::*;

use super::doubling::check_negation;
use super::frontier::{Allowance, Refusal, count_down_sets};
use super::pieces::{PieceId, Pieces};
use super::schedule::schedule;
use super::{LatticeError, Poset};

/// Memory for everything but the frontiers: the table of pieces, their posets and their schedules.
const OVERHEAD_BYTES: u64 = 16 << 20;
/// The budget also limits time: this many bytes allow one unit of [`Allowance::work`].
const BYTES_PER_WORK: u64 = 4;
/// Pieces counted at once. They share the memory equally.
const BATCH: usize = 4;
/// A piece of at most this many elements is too cheap to be worth scheduling.
const SMALL: usize = 48;

/// An upper bound, and how it was made up.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub value: BigUint,
    /// The number of terms in the sum: one for each game of the base.
    pub terms: usize,
    /// The number of elements in the largest piece whose exact count enters the sum.
    pub largest_piece: usize,
}

/// Bounds the number of games born by the day after `base`, within `memory_bytes`.
///
/// `negative[k]` is the index of `-k`, and `progress` hears the fraction of the work done.
/// If it answers false, the bound is left as it is by then, which is true but weaker.
pub fn upper_bound(
    base: &Poset,
    negative: &[usize],
    memory_bytes: u64,
    progress: &(dyn Fn(f64) -> bool + Sync),
) -> Result<Bound, LatticeError> {
    check_negation(base, negative)?;
    let too_little =
        LatticeError::TooLittleMemory { needed: OVERHEAD_BYTES, allowed: memory_bytes };
    let spare_bytes = memory_bytes.checked_sub(OVERHEAD_BYTES).ok_or(too_little)?;
    let mut sum = Sum::new(base, negative, SMALL)?;
    sum.tighten(spare_bytes, progress);
    progress(1.0);
    Ok(sum.bound())
}

/// The sum over the base, as tight as it has been made so far.
struct Sum<'a> {
    base: &'a Poset,
    pieces: Pieces<'a>,
    /// The two factors of each term.
    terms: Vec<[PieceId; 2]>,
    /// For each piece, work that has proved too little to count it.
    too_little_work: Vec<u64>,
}

impl<'a> Sum<'a> {
    fn new(base: &'a Poset, negative: &[usize], small: usize) -> Result<Self, LatticeError> {
        if base.len() > 0 && !base.is_lattice() {
            return Err(LatticeError::NotALattice);
        }
        let mut pieces = Pieces::new(base, small);
        let ideals: Vec<_> =
            (0..base.len()).map(|x| pieces.insert(base.below(x).clone())).try_collect()?;
        let terms = (0..base.len()).map(|x| [ideals[x], ideals[negative[x]]]).collect();
        Ok(Self { base, too_little_work: vec![0; pieces.len()], pieces, terms })
    }

    /// Counts ever larger pieces, until all are exact or the budget ends.
    fn tighten(&mut self, bytes: u64, progress: &(dyn Fn(f64) -> bool + Sync)) {
        let budget = bytes / BYTES_PER_WORK;
        let mut spent = 0;
        while spent < budget && progress(spent as f64 / budget as f64) {
            let batch = self.most_rewarding();
            let attempts: Vec<_> =
                batch.par_iter().map(|&id| self.attempt(id, bytes / BATCH as u64)).collect();
            let mut counts = Vec::new();
            let mut stop = batch.is_empty();
            for (id, (outcome, work)) in batch.into_iter().zip(attempts) {
                spent += work;
                match outcome {
                    Ok(count) => counts.push((id, count.into())),
                    Err(Refusal::OutOfWork) => self.too_little_work[id] = self.cost(id),
                    Err(_) => stop = true,
                }
            }
            self.pieces.record(counts);
            if stop {
                return;
            }
        }
    }

    /// The pieces on which most of the sum rests, for the cost of counting them.
    fn most_rewarding(&self) -> Vec<PieceId> {
        // Second factors need no stake of their own: each is first in the term of `-x`.
        let size = |id: PieceId| self.rough_bound(id);
        let stakes = self.terms.iter().map(|&[a, b]| (a, size(a) * size(b)));
        let candidates = self.pieces.candidates(stakes).into_iter();
        let rewards = candidates.map(|(id, stake)| (id, stake / self.cost(id) as f64));
        rewards.k_largest_by(BATCH, |a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id).collect()
    }

    /// A piece's bound, rounded, for deciding what to count next.
    fn rough_bound(&self, id: PieceId) -> f64 {
        self.pieces[id].bound.to_f64().unwrap_or(f64::INFINITY)
    }

    /// A guess at the work of counting a piece. A good order has about the square root of the
    /// number of down-sets, and every failure quadruples the guess.
    fn cost(&self, id: PieceId) -> u64 {
        let guess = (self.rough_bound(id).sqrt() / 4.0) as u64;
        guess.max(10_000).max(self.too_little_work[id].saturating_mul(4))
    }

    /// Tries to count a piece at not much more than its guessed cost. Also returns the work done.
    fn attempt(&self, id: PieceId, bytes: u64) -> (Result<u128, Refusal>, u64) {
        let poset = self.base.induced(&self.pieces[id].members);
        let cost = self.cost(id);
        let trial_work = 2 * poset.len() as u64;
        let trials = (cost / 10 / trial_work).min(3000);
        let schedule = schedule(&poset, trials as usize);
        let planning = (trials + 1) * trial_work;
        if schedule.forecast > 4.0 * cost as f64 {
            return (Err(Refusal::OutOfWork), planning);
        }
        let work = cost.saturating_mul(8);
        let mut allowance = Allowance { bytes, work };
        let outcome = count_down_sets(&poset, &schedule.order, &mut allowance);
        (outcome, planning + (work - allowance.work))
    }

    fn bound(&self) -> Bound {
        let value = |&[a, b]: &[PieceId; 2]| &self.pieces[a].bound * &self.pieces[b].bound;
        let largest = self.terms.iter().flatten().map(|&id| self.pieces.largest_exact_piece(id));
        Bound {
            // An empty base has no join to sum over, and is followed by the one game 0.
            value: self.terms.iter().map(value).sum::<BigUint>().max(BigUint::from(1_u8)),
            terms: self.terms.len(),
            largest_piece: largest.max().unwrap_or(0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;

    /// The sum over intervals, by listing down-sets and without negation.
    fn sum_by_listing(base: &Poset) -> BigUint {
        let count = |members| down_sets(&base.induced(members)).len();
        (0..base.len()).map(|x| BigUint::from(count(base.below(x)) * count(base.above(x)))).sum()
    }

    #[test]
    fn bounds_the_known_days() {
        for (day, &games) in GAMES_BORN_BY.iter().enumerate() {
            let (base, negative) = base_of_day(day);
            let bound = upper_bound(&base, &negative, 1 << 30, &|_| true).unwrap();
            assert!(bound.value >= games.into());
            assert_eq!(bound.value, if day == 0 { games.into() } else { sum_by_listing(&base) });
        }
    }

    #[test]
    fn cut_pieces_tighten_to_the_exact_sum_as_the_budget_grows() {
        let (base, negative) = base_of_day(3);
        let bounds = [0, 1 << 14, 1 << 16, 1 << 17, 1 << 18, 1 << 30].map(|bytes| {
            let mut sum = Sum::new(&base, &negative, 1).unwrap();
            sum.tighten(bytes, &|_| true);
            sum.bound().value
        });
        assert!(bounds.iter().rev().is_sorted() && bounds.iter().dedup().count() > 2, "{bounds:?}");
        assert_eq!(bounds.last(), Some(&sum_by_listing(&base)));
    }

    #[test]
    fn the_thread_count_changes_nothing() {
        let base = boolean_lattice(6);
        let negative = (0..base.len()).rev().collect_vec();
        let [one, three] = [1, 3].map(|threads| {
            let mut sum = Sum::new(&base, &negative, 4).unwrap();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| sum.tighten(1 << 18, &|_| true));
            sum.bound()
        });
        assert!(one.largest_piece > 4 && one.largest_piece < base.len(), "{one:?}");
        assert_eq!(one, three);
    }

    #[test]
    fn day_4_is_below_a_googol_even_with_little_memory() {
        let (base, negative) = base_of_day(4);
        let bound = upper_bound(&base, &negative, 20 << 20, &|_| true).unwrap();
        let published_lower_bound: BigUint =
            "29247125847589399267405782004907476922410".parse().unwrap();
        assert!((published_lower_bound..BigUint::from(10_u8).pow(100)).contains(&bound.value));
    }

    #[test]
    fn refuses_what_it_cannot_bound() {
        let unordered = upper_bound(&antichain(2), &[0, 1], 1 << 30, &|_| true);
        assert_eq!(unordered, Err(LatticeError::NotALattice));
        let (base, negative) = base_of_day(2);
        let starved = upper_bound(&base, &negative, 1000, &|_| true);
        assert!(matches!(starved, Err(LatticeError::TooLittleMemory { allowed: 1000, .. })));
    }
}
