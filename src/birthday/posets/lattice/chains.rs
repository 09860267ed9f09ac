//! Splitting a poset into as few chains as its width (Dilworth), by bipartite matching.
//!
//! Match each element with at most one above it and one below it. The matched pairs link up into
//! chains, and each pair saves one chain, so the largest matching leaves the fewest. The `frontier`
//! programme describes a state by one number for each chain, so few chains make small states.

use std::collections::VecDeque;

use super::Poset;
use super::bit_set::BitSet;

/// Disjoint ascending chains that cover the poset, as few as possible.
pub(super) fn fewest_chains(poset: &Poset) -> Vec<Vec<usize>> {
    // Each element's neighbours in its chain.
    let mut next = vec![None; poset.len()];
    let mut previous = vec![None; poset.len()];
    (0..poset.len()).for_each(|start| link(poset, start, &mut next, &mut previous));
    let bottoms = (0..poset.len()).filter(|&x| previous[x].is_none());
    bottoms.map(|bottom| std::iter::successors(Some(bottom), |&x| next[x]).collect()).collect()
}

/// Gives `start` a next element, if others can trade theirs to free one.
fn link(poset: &Poset, start: usize, next: &mut [Option<usize>], previous: &mut [Option<usize>]) {
    let mut seen = BitSet::empty(poset.len());
    let mut wanted_by = vec![start; poset.len()];
    let mut queue = VecDeque::from([start]);
    while let Some(x) = queue.pop_front() {
        for y in poset.above(x).difference(&seen).iter().filter(|&y| y != x) {
            seen.insert(y);
            wanted_by[y] = x;
            if let Some(owner) = previous[y] {
                queue.push_back(owner);
                continue;
            }
            let mut freed = Some(y);
            while let Some(y) = freed {
                previous[y] = Some(wanted_by[y]);
                freed = next[wanted_by[y]].replace(y);
            }
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;

    #[test]
    fn chains_partition_the_poset_and_are_as_few_as_its_widest_antichain() {
        for seed in 0..20 {
            let poset = random_poset(20, seed);
            let chains = fewest_chains(&poset);
            assert!(chains.iter().flatten().copied().sorted().eq(0..poset.len()));
            assert!(chains.iter().all(|chain| chain.is_sorted_by(|&a, &b| poset.le(a, b))));
            let maximal = |set: &BitSet| {
                set.iter().filter(|&x| poset.above(x).intersection(set).count() == 1).count()
            };
            assert_eq!(Some(chains.len()), down_sets(&poset).iter().map(maximal).max());
        }
    }
}
