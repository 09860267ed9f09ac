//! The search for a cheap order of elimination.
//!
//! The elements are given in *fibres*, and each step eliminates one. A step costs the number of
//! down-sets of the elements that are then active, which depends only on the set of fibres gone.
//! So the cheapest order is a shortest path, from no fibres to all of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::mask::{Known, SmallPoset};
use super::{ExactError, Result};
use crate::birthday::posets::lattice::{BitSet, Poset};

/// Orders whose active elements do not fit in this many words are too costly to consider.
const WORDS: usize = 5;

/// The cheapest order of `fibres` that starts with the first, and its cost.
/// A fibre waits until it is active, unless none is.
pub(crate) fn cheapest_order(poset: &Poset, fibres: &[Vec<usize>]) -> Result<(Vec<usize>, u128)> {
    let mut paths = BinaryHeap::from([Reverse((0, Vec::new()))]);
    let mut reached = FxHashSet::from_iter([BitSet::empty(fibres.len())]);
    while let Some(Reverse((cost, path))) = paths.pop() {
        if path.len() == fibres.len() {
            return Ok((path, cost));
        }
        let active = active_after(poset, fibres, &path);
        let waiting = (0..fibres.len()).filter(|fibre| !path.contains(fibre));
        let is_active = |&fibre: &usize| fibres[fibre].iter().any(|x| active.contains(x));
        let mut choices = waiting.clone().filter(is_active).collect_vec();
        if choices.is_empty() {
            choices.extend(waiting.take(1));
        }
        for fibre in choices {
            // Every step into a set costs the same, so the first path to reach it is the cheapest.
            let path = [&path[..], &[fibre]].concat();
            if !reached.insert(BitSet::from_fn(fibres.len(), |fibre| path.contains(&fibre))) {
                continue;
            }
            let active = active_after(poset, fibres, &path);
            if let Ok(order) = SmallPoset::<WORDS>::try_new(&active, |a, b| poset.le(a, b)) {
                let weights = order.count(order.all, &mut Known::default());
                paths.push(Reverse((weights.saturating_add(cost), path)));
            }
        }
    }
    Err(ExactError::StepTooLarge)
}

fn active_after(poset: &Poset, fibres: &[Vec<usize>], path: &[usize]) -> Vec<usize> {
    let mut gone = BitSet::empty(poset.len());
    path.iter().flat_map(|&fibre| &fibres[fibre]).for_each(|&x| gone.insert(x));
    let is_active = |&x: &usize| !gone.contains(x) && poset.neighbours(x).any(|y| gone.contains(y));
    (0..poset.len()).filter(is_active).collect()
}
