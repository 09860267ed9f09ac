//! The search for a cheap order of elimination.
//!
//! The elements are given in *fibres*, and each step eliminates one. A step costs the number of
//! down-sets of the elements that are then active, which depends only on the set of fibres gone.
//! So the cheapest order is a shortest path, from no fibres to all of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::ExactError;
use super::mask::{Known, Mask, SmallPoset};
use crate::birthday::posets::lattice::{BitSet, Poset};

/// An order with more active elements than this is not worth having.
const WORDS: usize = 5;

/// The cheapest order of `fibres` that starts with the first, and its cost.
/// A fibre waits until it is active, unless none is.
pub(crate) fn cheapest_order(
    poset: &Poset,
    fibres: &[Vec<usize>],
) -> Result<(Vec<usize>, u128), ExactError> {
    let mut paths = BinaryHeap::from([Reverse((0, Vec::new()))]);
    let mut reached = FxHashSet::from_iter([BitSet::empty(fibres.len())]);
    while let Some(Reverse((cost, path))) = paths.pop() {
        if path.len() == fibres.len() {
            return Ok((path, cost));
        }
        let active = active_after(poset, fibres, &path);
        let waiting = (0..fibres.len()).filter(|fibre| !path.contains(fibre));
        let mut choices = waiting
            .clone()
            .filter(|&fibre| fibres[fibre].iter().any(|x| active.contains(x)))
            .collect_vec();
        choices.extend(waiting.take(usize::from(choices.is_empty())));
        for fibre in choices {
            // Every step into a set costs the same, so the first path to reach it is the cheapest.
            let path = [&path[..], &[fibre]].concat();
            if !reached.insert(BitSet::from_fn(fibres.len(), |fibre| path.contains(&fibre))) {
                continue;
            }
            let active = active_after(poset, fibres, &path);
            if active.len() <= Mask::<WORDS>::CAPACITY {
                let order = SmallPoset::<WORDS>::new(&active, |a, b| poset.le(a, b));
                paths.push(Reverse((
                    order.count(order.all, &mut Known::default()).saturating_add(cost),
                    path,
                )));
            }
        }
    }
    Err(ExactError::StepTooLarge)
}

fn active_after(poset: &Poset, fibres: &[Vec<usize>], path: &[usize]) -> Vec<usize> {
    let mut gone = BitSet::empty(poset.len());
    path.iter().flat_map(|&fibre| &fibres[fibre]).for_each(|&x| gone.insert(x));
    let neighbours = |x: usize| poset.lower_covers(x).iter().chain(poset.upper_covers(x));
    (0..poset.len())
        .filter(|&x| !gone.contains(x) && neighbours(x).any(|&y| gone.contains(y)))
        .collect()
}
