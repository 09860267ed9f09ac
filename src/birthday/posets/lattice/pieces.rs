//! Upper bounds on the numbers of down-sets of many subsets of one lattice.
//!
//! A down-set of a set is fixed by its parts in two halves, and those are down-sets of the
//! halves. So a *piece* is either counted exactly, or cut in two and bounded by the product.
//! Pieces are shared: counting one tightens every set that was cut into it.

use std::f64::consts::LN_2;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::bit_set::BitSet;
use super::frontier::{Allowance, count_down_sets};
use super::schedule::schedule;
use super::statistics::ln_sum;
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

#[derive(derive_more::Deref)]
pub(super) struct Pieces<'a> {
    lattice: &'a Poset,
    small: usize,
    irreducibles: Vec<usize>,
    #[deref]
    pieces: Vec<Piece>,
    ids: FxHashMap<BitSet, PieceId>,
}

impl<'a> Pieces<'a> {
    /// Pieces of at most `small` elements, which must be one or more, will be counted at once.
    pub fn new(lattice: &'a Poset, small: usize) -> Self {
        let irreducibles = lattice.irreducibles();
        Self { lattice, small, irreducibles, pieces: Vec::new(), ids: FxHashMap::default() }
    }

    /// The piece with these members, cut until its parts are small.
    pub fn insert(&mut self, members: BitSet) -> Result<PieceId, LatticeError> {
        if let Some(&id) = self.ids.get(&members) {
            return Ok(id);
        }
        let (bound, halves) = match self.count_if_small(&members) {
            Some(count) => (count, None),
            None => {
                let [lower, upper] = self.best_cut(&members).ok_or(LatticeError::NotALattice)?;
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

    /// Two non-empty halves of `members`: those not above some irreducible, and the rest. In a
    /// lattice there is such a cut for any two or more members. Any cut gives a true bound, and the
    /// best is the one whose product overstates the whole by least.
    fn best_cut(&self, members: &BitSet) -> Option<[BitSet; 2]> {
        let whole = guess_ln_down_sets(self.lattice, members);
        let cuts = self.irreducibles.iter().filter_map(|&j| {
            let upper = members.intersection(self.lattice.above(j));
            let lower = members.difference(&upper);
            if upper.count() == 0 || lower.count() == 0 {
                return None;
            }
            let [a, b] = [&lower, &upper].map(|half| guess_ln_down_sets(self.lattice, half));
            // The loss, for each unit by which the harder half is easier than the whole.
            let score = (a + b - whole) / (whole - a.max(b)).max(1e-3);
            Some((score, [lower, upper]))
        });
        cuts.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, halves)| halves)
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
            let Some(halves) = self[id].halves else { continue };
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
    ln_sum(&levels)
}
