//! Where to cut a set of elements in two, so that the product of the halves' numbers of
//! down-sets overstates the whole's by little. Any cut gives a true bound; this is only advice.

use std::f64::consts::LN_2;

use super::Poset;
use super::bit_set::BitSet;

/// Two non-empty halves of `members`: those not above some irreducible, and the rest. In a
/// lattice there is such a cut for any two or more members.
pub(super) fn best_cut(
    poset: &Poset,
    irreducibles: &[usize],
    members: &BitSet,
) -> Option<[BitSet; 2]> {
    let whole = guess_ln_down_sets(poset, members);
    let cuts = irreducibles.iter().filter_map(|&j| {
        let upper = members.intersection(poset.above(j));
        let lower = members.difference(&upper);
        if upper.count() == 0 || lower.count() == 0 {
            return None;
        }
        let [a, b] = [&lower, &upper].map(|half| guess_ln_down_sets(poset, half));
        // The loss, for each unit by which the harder half is easier than the whole.
        let score = (a + b - whole) / (whole - a.max(b)).max(1e-3);
        Some((score, [lower, upper]))
    });
    cuts.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, halves)| halves)
}

/// Most down-sets are a random half of some wide level, with a few changes just above and below
/// it. An element with `d` covers in the level is free to change with probability `2^-d`.
fn guess_ln_down_sets(poset: &Poset, members: &BitSet) -> f64 {
    let freedom = |covers: &[usize]| {
        let degree = covers.iter().filter(|&&y| members.contains(y)).count();
        LN_2 / (1_u64 << degree.min(63)) as f64
    };
    let mut levels = Vec::new();
    for x in members.iter() {
        let height = poset.height(x);
        levels.resize(levels.len().max(height + 3), 0.0);
        levels[height] += freedom(poset.lower_covers(x));
        levels[height + 1] += LN_2;
        levels[height + 2] += freedom(poset.upper_covers(x));
    }
    let peak = levels.iter().copied().fold(0.0, f64::max);
    peak + levels.iter().map(|ln| (ln - peak).exp()).sum::<f64>().ln()
}
