//! The scaffolds that games of a day can have, and the thermographs that pairs of them give.
//!
//! If `A` is the set of earlier games `<= G`, Right's options may be taken to be all the others. So
//! Right's scaffold is the least Left wall outside `A`. It is at least `w` exactly when `A` contains
//! the *threshold* of `w`: the games whose Left walls dip below `w`. Left's scaffold is the mirror
//! image of Right's in `-G`, so one numbering serves both.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::birthday::count::EarlierGames;
use crate::birthday::posets::lattice::BitSet;
use crate::games::{Player, Thermograph, Wall};
use crate::runtime::Result;

pub(super) struct Scaffolds {
    /// The threshold of each scaffold, from the smallest up. The first is empty.
    pub thresholds: Vec<BitSet>,
    /// Every thermograph that a pair gives, whether or not a game has that pair.
    pub thermographs: IndexSet<Thermograph, FxBuildHasher>,
    /// The number of the thermograph for each scaffold of Left's and each of Right's.
    pairs: Vec<usize>,
}

impl Scaffolds {
    pub fn new(earlier: &EarlierGames) -> Result<Self> {
        let len = earlier.order.len();
        let thermograph = |x: usize| &earlier.base.facts(x).two_player().thermograph;
        let wall = |x: usize| Thermograph::envelope([thermograph(x)], Player::Right);
        let walls: Vec<Wall> = (0..len).map(wall).flatten_ok().try_collect()?;

        let mut envelopes = BTreeSet::<Wall>::new();
        for wall in walls.iter().unique() {
            let least: Vec<_> =
                envelopes.iter().map(|other| wall.envelope(other, Player::Right)).try_collect()?;
            envelopes.extend(least.into_iter().chain([wall.clone()]));
        }
        let mut thresholds = Vec::new();
        for envelope in &envelopes {
            let mut dipping = Vec::new();
            for wall in walls.iter().unique() {
                if envelope.envelope(wall, Player::Right)? != *envelope {
                    dipping.push(wall);
                }
            }
            thresholds.push(BitSet::from_fn(len, |x| dipping.contains(&&walls[x])));
        }
        // Right has no options when `A` is everything.
        thresholds.push(BitSet::from_fn(len, |_| true));
        thresholds.sort_by_key(BitSet::count);

        let mut lefts = Vec::new();
        let mut rights = Vec::new();
        for threshold in &thresholds {
            let outside = (0..len).filter(|&x| !threshold.contains(x));
            let options = outside.unique_by(|&x| &walls[x]).collect_vec();
            let negatives = options.iter().map(|&x| thermograph(earlier.negative[x]));
            lefts.push(Thermograph::envelope(negatives, Player::Left)?);
            rights
                .push(Thermograph::envelope(options.into_iter().map(thermograph), Player::Right)?);
        }
        let mut thermographs = IndexSet::default();
        let mut pairs = Vec::new();
        for (left, right) in lefts.iter().cartesian_product(&rights) {
            let thermograph = Thermograph::from_envelopes(left.as_ref(), right.as_ref())?;
            pairs.push(thermographs.insert_full(thermograph).0);
        }
        Ok(Self { thresholds, thermographs, pairs })
    }

    pub fn thermograph(&self, left: usize, right: usize) -> usize {
        self.pairs[left * self.thresholds.len() + right]
    }

    /// The scaffolds that must be told apart to count the `wanted` thermographs.
    ///
    /// A scaffold is dropped if those kept below it have a greatest, and the two give the same
    /// results with every partner on either side. The thresholds kept are still closed under union.
    pub fn distinguished(&self, wanted: &[bool]) -> Vec<usize> {
        let all = 0..self.thresholds.len();
        let result =
            |left, right| Some(self.thermograph(left, right)).filter(|&number| wanted[number]);
        let results =
            |own| all.clone().map(|other| [result(own, other), result(other, own)]).collect_vec();
        let results = all.clone().map(results).collect_vec();
        let is_within =
            |a: usize, b: usize| self.thresholds[a].difference(&self.thresholds[b]).count() == 0;
        let mut kept = Vec::<usize>::new();
        for own in all.clone() {
            let below = kept.iter().copied().filter(|&other| is_within(other, own)).collect_vec();
            let greatest =
                below.last().filter(|&&last| below.iter().all(|&other| is_within(other, last)));
            if greatest.is_none_or(|&greatest| results[greatest] != results[own]) {
                kept.push(own);
            }
        }
        kept
    }
}
