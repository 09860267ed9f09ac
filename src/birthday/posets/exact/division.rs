//! Divides the down-sets of a distributive lattice by their join, and by what they contain.
//!
//! A join-irreducible lies below the join of a down-set only if it is in the down-set. So asking
//! of the irreducibles finds the join, and asking of the greatest elements of a *threshold*, which
//! is any down-set, finds whether it is contained.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Tree};
use crate::birthday::posets::lattice::{BitSet, Poset};

/// What is known of all the down-sets in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kind {
    pub join: usize,
    /// The greatest threshold that they contain.
    pub threshold: usize,
}

/// A tree, and the kind of each of its labels.
pub(crate) struct Division {
    pub tree: Tree,
    pub kinds: Vec<Kind>,
}

impl Division {
    /// `thresholds` must hold the empty set, and the union of any two of its members.
    pub fn new(lattice: &Poset, step_of: &[usize], thresholds: &[BitSet]) -> Self {
        let irreducibles = lattice.irreducibles();
        let signature = |set: &BitSet| irreducibles.iter().map(|&x| set.contains(x)).collect_vec();
        let joins: FxHashMap<_, _> =
            (0..lattice.len()).map(|x| (signature(lattice.below(x)), x)).collect();
        let mut divider = Divider {
            lattice,
            step_of,
            irreducibles: &irreducibles,
            thresholds: &thresholds.iter().map(|set| (set, greatest(lattice, set))).collect_vec(),
            join_of: &|cell| joins[&signature(&cell.inside)],
            kinds: Vec::new(),
        };
        let by_size = (0..thresholds.len()).sorted_by_key(|&number| thresholds[number].count());
        let tree = divider.divide(&Cell::whole(lattice), &by_size.collect_vec());
        Self { tree, kinds: divider.kinds }
    }
}

fn greatest(lattice: &Poset, set: &BitSet) -> Vec<usize> {
    set.iter().filter(|&x| !lattice.upper_covers(x).iter().any(|&y| set.contains(y))).collect()
}

struct Divider<'a> {
    lattice: &'a Poset,
    step_of: &'a [usize],
    irreducibles: &'a [usize],
    /// Each with its greatest elements.
    thresholds: &'a [(&'a BitSet, Vec<usize>)],
    join_of: &'a dyn Fn(&Cell) -> usize,
    kinds: Vec<Kind>,
}

impl Divider<'_> {
    /// `candidates` are in order of size, and hold each threshold that `cell` might contain.
    fn divide(&mut self, cell: &Cell, candidates: &[usize]) -> Tree {
        let is_possible = |&number: &usize| !self.thresholds[number].0.meets(&cell.outside);
        let candidates = candidates.iter().copied().filter(is_possible).collect_vec();
        let tops = candidates.iter().flat_map(|&number| &self.thresholds[number].1);
        let open = tops.chain(self.irreducibles).copied().filter(|&x| !cell.decides(x));
        let Some(element) = open.min_by_key(|&x| (self.step_of[x], self.lattice.height(x), x))
        else {
            let threshold = *candidates.last().expect("the empty threshold is always contained");
            self.kinds.push(Kind { join: (self.join_of)(cell), threshold });
            return Tree::Count(self.kinds.len() - 1);
        };
        let branches = [false, true].map(|contained| {
            let part = cell.given(self.lattice, element, contained).expect("it was undecided");
            self.divide(&part, &candidates)
        });
        Tree::Split { element, branches: Box::new(branches) }
    }
}
