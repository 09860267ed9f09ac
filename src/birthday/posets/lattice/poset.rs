//! Finite partial orders, held both as a relation and as a Hasse diagram.
//!
//! Elements are the numbers below some length. A *down-set* is a set that holds everything below
//! each of its members, and `y` *covers* `x` when `x < y` with nothing between them.

use std::cmp::Reverse;

use itertools::Itertools;

use super::LatticeError;
use super::bit_set::BitSet;

/// A partial order on `0..len`. The numbering need not respect the order.
#[derive(Clone, Debug)]
pub struct Poset {
    below: Vec<BitSet>,
    above: Vec<BitSet>,
    lower_covers: Vec<Vec<usize>>,
    upper_covers: Vec<Vec<usize>>,
    heights: Vec<usize>,
}

impl Poset {
    /// The order in which `a <= b` when `le(a, b)`, provided that it is a partial order.
    pub fn new(len: usize, le: impl Fn(usize, usize) -> bool) -> Result<Self, LatticeError> {
        let poset = Self::from_order(len, le);
        match (0..len).find(|&x| !poset.is_sound_at(x)) {
            Some(element) => Err(LatticeError::NotAPartialOrder { element }),
            None => Ok(poset),
        }
    }

    /// As [`Self::new`], for a relation that is a partial order by construction.
    pub(super) fn from_order(len: usize, le: impl Fn(usize, usize) -> bool) -> Self {
        let below = (0..len).map(|x| BitSet::from_fn(len, |y| le(y, x))).collect_vec();
        let sizes = below.iter().map(BitSet::count).collect_vec();
        let mut above = vec![BitSet::empty(len); len];
        let mut lower_covers = vec![Vec::new(); len];
        let mut upper_covers = vec![Vec::new(); len];
        let mut heights = vec![0; len];

        let descending = (0..len).sorted_by_key(|&x| Reverse(sizes[x])).collect_vec();
        for (position, &x) in descending.iter().enumerate().rev() {
            below[x].iter().for_each(|y| above[y].insert(x));
            // On the way down from `x`, whatever lies under no earlier cover is a cover.
            let mut uncovered = below[x].clone();
            for &y in &descending[position + 1..] {
                if uncovered.contains(y) {
                    uncovered = uncovered.difference(&below[y]);
                    lower_covers[x].push(y);
                    upper_covers[y].push(x);
                    heights[x] = heights[x].max(heights[y] + 1);
                }
            }
        }
        Self { below, above, lower_covers, upper_covers, heights }
    }

    /// Whether what lies below `x` is just `x` and what lies below its covers. If this holds
    /// everywhere, the relation is the reflexive and transitive closure of an acyclic diagram.
    fn is_sound_at(&self, x: usize) -> bool {
        let mut closure = BitSet::from_fn(self.len(), |y| y == x);
        self.lower_covers[x].iter().for_each(|&y| closure.add(&self.below[y]));
        closure == self.below[x]
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.below.len()
    }

    /// Whether `a <= b`.
    pub(crate) fn le(&self, a: usize, b: usize) -> bool {
        self.below[b].contains(a)
    }

    /// The elements `<= x`.
    pub(crate) fn below(&self, x: usize) -> &BitSet {
        &self.below[x]
    }

    /// The elements `>= x`.
    pub(crate) fn above(&self, x: usize) -> &BitSet {
        &self.above[x]
    }

    pub(crate) fn lower_covers(&self, x: usize) -> &[usize] {
        &self.lower_covers[x]
    }

    pub(crate) fn upper_covers(&self, x: usize) -> &[usize] {
        &self.upper_covers[x]
    }

    /// The elements that cover `x`, or that it covers.
    pub(crate) fn neighbours(&self, x: usize) -> impl Iterator<Item = usize> {
        self.lower_covers[x].iter().chain(&self.upper_covers[x]).copied()
    }

    /// The number of steps in a longest chain that ends at `x`.
    pub(crate) fn height(&self, x: usize) -> usize {
        self.heights[x]
    }

    /// Every element, each after all those below it.
    pub(crate) fn ascending(&self) -> Vec<usize> {
        (0..self.len()).sorted_by_key(|&x| self.heights[x]).collect()
    }

    /// Whether `order` lists every element once, after all those below it.
    pub(super) fn is_linear_extension(&self, order: &[usize]) -> bool {
        let mut listed = vec![false; self.len()];
        order.len() == self.len()
            && order.iter().all(|&x| {
                x < self.len()
                    && self.lower_covers[x].iter().all(|&y| listed[y])
                    && !std::mem::replace(&mut listed[x], true)
            })
    }

    /// The elements that cover exactly one other: in a lattice, the join-irreducibles.
    pub(crate) fn irreducibles(&self) -> Vec<usize> {
        (0..self.len()).filter(|&x| self.lower_covers[x].len() == 1).collect()
    }

    /// The order that `members` inherit, renumbered from zero.
    pub(crate) fn induced(&self, members: &BitSet) -> Self {
        let members = members.iter().collect_vec();
        Self::from_order(members.len(), |a, b| self.le(members[a], members[b]))
    }

    /// Whether there is a least element, and every two elements have a least upper bound.
    pub(super) fn is_lattice(&self) -> bool {
        // Renumbered upwards, the first upper bound is the only one that could be the least.
        let order = self.ascending();
        let sorted = Self::from_order(self.len(), |a, b| self.le(order[a], order[b]));
        let has_least = |set: BitSet| set.iter().next().is_some_and(|x| sorted.above[x] == set);
        has_least(BitSet::from_fn(self.len(), |_| true))
            && (sorted.above.iter().tuple_combinations()).all(|(a, b)| has_least(a.intersection(b)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;

    #[test]
    fn accepts_exactly_the_partial_orders() {
        for relation in 0..1_u32 << 16 {
            let le = |a: usize, b: usize| relation >> (4 * a + b) & 1 == 1;
            let is_order = itertools::iproduct!(0..4, 0..4, 0..4).all(|(a, b, c)| {
                (le(a, b) && le(b, a)) == (a == b) && (!(le(a, b) && le(b, c)) || le(a, c))
            });
            assert_eq!(Poset::new(4, le).is_ok(), is_order, "{relation:016b}");
        }
    }

    #[test]
    fn covers_have_nothing_between_them() {
        let poset = random_poset(70, 1);
        for (a, b) in itertools::iproduct!(0..70, 0..70) {
            let covers = (0..70).filter(|&x| poset.le(a, x) && poset.le(x, b)).count() == 2;
            assert_eq!(poset.lower_covers(b).contains(&a), covers);
            assert_eq!(poset.upper_covers(a).contains(&b), covers);
        }
    }

    #[test]
    fn upper_bounds_without_a_least_one_are_no_lattice() {
        let levels = [0, 1, 1, 2, 2, 3];
        assert!(!Poset::new(6, |a, b| a == b || levels[a] < levels[b]).unwrap().is_lattice());
        assert!(Poset::new(4, |a, b| a == b || levels[a] < levels[b]).unwrap().is_lattice());
    }
}
