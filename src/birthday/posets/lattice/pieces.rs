//! Upper bounds on the numbers of down-sets of many subsets of one lattice.
//!
//! A down-set of a set is fixed by its parts in two halves, and those are down-sets of the
//! halves. So a *piece* is either counted exactly, or cut in two and bounded by the product.
//! Pieces are shared: counting one tightens every set that was cut into it.

use std::ops::Index;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::bit_set::BitSet;
use super::cut::best_cut;
use super::frontier::{Allowance, count_down_sets};
use super::schedule::schedule;
use super::{LatticeError, Poset};

/// Far more than a small piece needs.
const AMPLE: Allowance = Allowance { bytes: 1 << 20, work: 1 << 16 };

/// A piece's position. Its halves have earlier ones.
pub(super) type PieceId = usize;

pub(super) struct Piece {
    pub members: BitSet,
    /// At least the number of down-sets, and exactly that when there are no `halves`.
    pub bound: BigUint,
    halves: Option<[PieceId; 2]>,
}

impl Piece {
    /// The bound, rounded, for deciding what to count next.
    pub fn rough_bound(&self) -> f64 {
        self.bound.to_f64().unwrap_or(f64::INFINITY)
    }
}

pub(super) struct Pieces<'a> {
    lattice: &'a Poset,
    small: usize,
    irreducibles: Vec<usize>,
    pieces: Vec<Piece>,
    ids: FxHashMap<BitSet, PieceId>,
}

impl Index<PieceId> for Pieces<'_> {
    type Output = Piece;

    fn index(&self, id: PieceId) -> &Piece {
        &self.pieces[id]
    }
}

impl<'a> Pieces<'a> {
    /// Pieces of at most `small` elements, which must be one or more, will be counted at once.
    pub fn new(lattice: &'a Poset, small: usize) -> Self {
        let irreducibles = lattice.irreducibles();
        Self { lattice, small, irreducibles, pieces: Vec::new(), ids: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// The piece with these members, cut until its parts are small.
    pub fn insert(&mut self, members: BitSet) -> Result<PieceId, LatticeError> {
        if let Some(&id) = self.ids.get(&members) {
            return Ok(id);
        }
        let (bound, halves) = match self.count_if_small(&members) {
            Some(count) => (count, None),
            None => {
                let cut = best_cut(self.lattice, &self.irreducibles, &members);
                let [lower, upper] = cut.ok_or(LatticeError::NotALattice)?;
                let halves = [self.insert(lower)?, self.insert(upper)?];
                (self.product(halves), Some(halves))
            }
        };
        self.ids.insert(members.clone(), self.len());
        self.pieces.push(Piece { members, bound, halves });
        Ok(self.len() - 1)
    }

    fn count_if_small(&self, members: &BitSet) -> Option<BigUint> {
        let poset = (members.count() <= self.small).then(|| self.lattice.induced(members))?;
        let count = count_down_sets(&poset, &schedule(&poset, 0).order, &mut { AMPLE });
        count.ok().map(BigUint::from)
    }

    fn product(&self, [lower, upper]: [PieceId; 2]) -> BigUint {
        &self[lower].bound * &self[upper].bound
    }

    /// Records exact counts, and tightens every bound that rests on them.
    pub fn record(&mut self, counts: impl IntoIterator<Item = (PieceId, BigUint)>) {
        let mut changed = vec![false; self.len()];
        for (id, count) in counts {
            self.pieces[id].bound = count;
            self.pieces[id].halves = None;
            changed[id] = true;
        }
        for id in 0..self.len() {
            if let Some(halves) = self[id].halves
                && halves.iter().any(|&half| changed[half])
            {
                self.pieces[id].bound = self.product(halves);
                changed[id] = true;
            }
        }
    }

    /// The pieces that are next to count, being cut into two exact halves. Each comes with the
    /// sum of the `stakes` in the pieces that rest on it.
    pub fn candidates(&self, stakes: impl Iterator<Item = (PieceId, f64)>) -> Vec<(PieceId, f64)> {
        let mut stake = vec![0.0; self.len()];
        stakes.for_each(|(id, amount)| stake[id] += amount);
        let mut candidates = Vec::new();
        for id in (0..self.len()).rev() {
            let Some(halves) = self[id].halves else {
                continue;
            };
            halves.iter().for_each(|&half| stake[half] += stake[id]);
            if stake[id] > 0.0 && halves.iter().all(|&half| self[half].halves.is_none()) {
                candidates.push((id, stake[id]));
            }
        }
        candidates
    }

    /// The number of elements in the largest of the exactly counted pieces that bound this one.
    pub fn largest_exact_piece(&self, id: PieceId) -> usize {
        match self[id].halves {
            Some([a, b]) => self.largest_exact_piece(a).max(self.largest_exact_piece(b)),
            None => self[id].members.count(),
        }
    }
}
