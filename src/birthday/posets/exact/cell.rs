//! Which down-sets to count: cells, and trees that divide the down-sets into cells.

use super::mask::{Forced, Mask};
use crate::birthday::posets::lattice::{BitSet, Poset};

/// The down-sets that contain some elements and omit some others.
///
/// `inside` is a down-set, `outside` is an up-set and they are disjoint, so no cell is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cell {
    pub inside: BitSet,
    pub outside: BitSet,
}

impl Cell {
    /// Every down-set.
    pub fn whole(poset: &Poset) -> Self {
        Self { inside: BitSet::empty(poset.len()), outside: BitSet::empty(poset.len()) }
    }

    pub fn decides(&self, element: usize) -> bool {
        self.inside.contains(element) || self.outside.contains(element)
    }

    /// The part of this cell that contains `element`, or that omits it, unless that is empty.
    pub fn given(&self, poset: &Poset, element: usize, contained: bool) -> Option<Self> {
        self.fixing(poset, &[element], Mask::those(1, |_| contained))
    }

    /// The part of this cell that contains just `value` among `elements`, unless that is empty.
    pub fn fixing(&self, poset: &Poset, elements: &[usize], value: Mask) -> Option<Self> {
        let mut cell = self.clone();
        for (bit, &x) in elements.iter().enumerate() {
            match value.contains(bit) {
                true if !cell.outside.contains(x) => cell.inside.add(poset.below(x)),
                false if !cell.inside.contains(x) => cell.outside.add(poset.above(x)),
                _ => return None,
            }
        }
        Some(cell)
    }

    /// What the cell says of `elements`, by their positions.
    pub(super) fn forced(&self, elements: &[usize]) -> Forced {
        let among = |set: &BitSet| Mask::those(elements.len(), |bit| set.contains(elements[bit]));
        Forced { inside: among(&self.inside), outside: among(&self.outside) }
    }
}

/// A division of down-sets into cells, by asking of one element after another.
///
/// Along every path, elements must come in the order of their elimination. Cells then share the
/// work of all the steps before they diverge.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tree {
    /// Count these down-sets, under this label.
    Count(usize),
    /// These down-sets are not wanted.
    Skip,
    /// The down-sets that omit `element`, and those that contain it.
    Split { element: usize, branches: Box<[Tree; 2]> },
}

impl Tree {
    /// The branches of a split, each with its share of `cell`, unless that is empty.
    fn branches(&self, poset: &Poset, cell: &Cell) -> impl Iterator<Item = (&Self, Cell)> {
        [false, true].into_iter().filter_map(move |contained| {
            let Self::Split { element, branches } = self else { return None };
            Some((&branches[usize::from(contained)], cell.given(poset, *element, contained)?))
        })
    }

    /// Follows the splits on the elements that are `due`, and gives the subtrees that are left to
    /// count, with their parts of `cell`.
    pub fn descend<'a>(
        &'a self,
        poset: &Poset,
        cell: Cell,
        due: &impl Fn(usize) -> bool,
    ) -> Vec<(&'a Self, Cell)> {
        match self {
            Self::Skip => Vec::new(),
            Self::Split { element, .. } if due(*element) => {
                let branches = self.branches(poset, &cell);
                branches.flat_map(|(tree, cell)| tree.descend(poset, cell, due)).collect()
            }
            _ => vec![(self, cell)],
        }
    }

    /// Skips the labels that are not wanted, and so any split that leads to no others.
    pub fn prune(&mut self, is_wanted: &impl Fn(usize) -> bool) {
        let is_idle = match self {
            Self::Count(label) => !is_wanted(*label),
            Self::Skip => true,
            Self::Split { branches, .. } => {
                branches.iter_mut().for_each(|tree| tree.prune(is_wanted));
                **branches == [Self::Skip, Self::Skip]
            }
        };
        if is_idle {
            *self = Self::Skip;
        }
    }

    /// The least cell that holds all the down-sets of `cell` that are counted, if any are.
    /// A count within it leaves out the unwanted down-sets from its first step on.
    pub fn narrow(&self, poset: &Poset, cell: Cell) -> Option<Cell> {
        if let Self::Count(_) = self {
            return Some(cell);
        }
        let parts = self.branches(poset, &cell).filter_map(|(tree, cell)| tree.narrow(poset, cell));
        parts.reduce(|a, b| Cell {
            inside: a.inside.intersection(&b.inside),
            outside: a.outside.intersection(&b.outside),
        })
    }

    /// Whether every path asks of elements in the order of their steps, none before step `first`.
    pub fn follows(&self, step_of: &[usize], first: usize) -> bool {
        let Self::Split { element, branches } = self else { return true };
        step_of[*element] >= first
            && branches.iter().all(|tree| tree.follows(step_of, step_of[*element]))
    }

    /// Calls `visit` on the element of each split.
    pub fn for_each_split(&self, visit: &mut impl FnMut(usize)) {
        if let Self::Split { element, branches } = self {
            visit(*element);
            branches.iter().for_each(|tree| tree.for_each_split(visit));
        }
    }
}
