//! A cheap order in which to decide the elements of a poset when counting its down-sets.
//!
//! The candidates are lexicographic: rank the irreducibles, take everything not above the first
//! before everything above it, and so on within each half. A local search over rankings lowers
//! a forecast of the work. Nothing here affects a count, only its cost.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Poset;

/// A linear extension, and a rough forecast of the work of counting along it.
pub(super) struct Schedule {
    pub order: Vec<usize>,
    pub forecast: f64,
}

/// The best schedule found in so many `trials`.
pub(super) fn schedule(poset: &Poset, trials: usize) -> Schedule {
    let mut ranking = poset.irreducibles();
    ranking.sort_by_key(|&j| std::cmp::Reverse(poset.above(j).count()));
    ranking.truncate(u64::BITS as usize);
    let ascending = poset.ascending();
    let schedule_for = |ranking: &[usize]| {
        let mut order = ascending.clone();
        order.sort_by_cached_key(|&x| {
            ranking.iter().fold(0, |key, &j| key << 1 | u64::from(poset.le(j, x)))
        });
        Schedule { forecast: forecast(poset, &order), order }
    };

    let mut best = schedule_for(&ranking);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..if ranking.len() > 1 { trials } else { 0 } {
        let mut changed = ranking.clone();
        let moved = changed.remove(rng.random_range(0..ranking.len()));
        changed.insert(rng.random_range(0..ranking.len()), moved);
        let candidate = schedule_for(&changed);
        if candidate.forecast <= best.forecast {
            ranking = changed;
            best = candidate;
        }
    }
    best
}

/// The states at any moment are about the up-sets of the *boundary*: the undecided elements that
/// cover a decided one. This guesses their number from its size and its typical level's width.
fn forecast(poset: &Poset, order: &[usize]) -> f64 {
    let mut reached = vec![false; poset.len()];
    let mut widths = vec![0_usize; poset.len()];
    let mut size = 0;
    let mut squares = 0;
    let mut work = 0.0;
    for &x in order {
        if reached[x] {
            let width = &mut widths[poset.height(x)];
            size -= 1;
            squares -= 2 * *width - 1;
            *width -= 1;
        }
        for &y in poset.upper_covers(x) {
            if !std::mem::replace(&mut reached[y], true) {
                let width = &mut widths[poset.height(y)];
                *width += 1;
                size += 1;
                squares += 2 * *width - 1;
            }
        }
        let width = squares.max(1) as f64 / size.max(1) as f64;
        work += (1.0 + size as f64 / width).powf(WIDTH_DISCOUNT * width);
    }
    work
}

/// Independent chains would have 1 here; the relations between them leave fewer up-sets.
const WIDTH_DISCOUNT: f64 = 0.75;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;
    use crate::birthday::posets::lattice::frontier::count_down_sets;

    #[test]
    fn a_plan_takes_far_less_work_than_going_level_by_level() {
        let (base, _) = base_of_day(4);
        let x = (0..base.len()).min_by_key(|&x| base.below(x).count().abs_diff(140)).unwrap();
        let poset = base.induced(base.below(x));
        let orders = [schedule(&poset, 200).order, poset.ascending()];
        let [scheduled, by_levels] = orders.map(|order| {
            let mut allowance = PLENTY;
            let count = count_down_sets(&poset, &order, &mut allowance).unwrap();
            (count, PLENTY.work - allowance.work)
        });
        assert_eq!(scheduled.0, by_levels.0);
        assert!(4 * scheduled.1 < by_levels.1, "{scheduled:?} against {by_levels:?}");
    }
}
