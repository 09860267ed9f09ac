//! Posets for the tests, and slow, obvious ways to learn about them.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Poset;
use super::bit_set::BitSet;
use super::doubling::Doubling;
use super::frontier::{Allowance, count_down_sets};

pub(super) const PLENTY: Allowance = Allowance { bytes: 1 << 30, work: u64::MAX };

pub fn count_along_a_frontier(poset: &Poset) -> u128 {
    count_down_sets(poset, &poset.ascending(), &mut { PLENTY }).unwrap()
}

/// Every down-set, by deciding on the elements from the bottom up.
pub fn down_sets(poset: &Poset) -> Vec<BitSet> {
    let mut sets = vec![BitSet::empty(poset.len())];
    for x in poset.ascending() {
        for index in 0..sets.len() {
            let mut larger = sets[index].clone();
            larger.insert(x);
            if poset.below(x).iter().all(|y| larger.contains(y)) {
                sets.push(larger);
            }
        }
    }
    sets
}

/// The order and the negation of the games born before `day`, in a scrambled numbering.
pub fn base_of_day(day: usize) -> (Poset, Vec<usize>) {
    if day == 0 {
        return (antichain(0), Vec::new());
    }
    let (base, negative) = base_of_day(day - 1);
    let yesterday = Doubling::after(&base, &negative).unwrap();
    let mut games = down_sets(&yesterday.doubled);
    games.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    let order = Poset::new(games.len(), |a, b| games[a].iter().all(|x| games[b].contains(x)));
    let index = |game: BitSet| games.iter().position(|other| *other == game).unwrap();
    (order.unwrap(), games.iter().map(|game| index(yesterday.negate(game))).collect())
}

/// The subsets of `n` things. Its number of down-sets is the Dedekind number `M(n)`.
pub fn boolean_lattice(n: usize) -> Poset {
    Poset::new(1 << n, |a, b| a & !b == 0).unwrap()
}

/// The published Dedekind numbers `M(0)` to `M(8)`.
pub const DEDEKIND: [u128; 9] =
    [2, 3, 6, 20, 168, 7581, 7_828_354, 2_414_682_040_998, 56_130_437_228_687_557_907_788];

/// The published numbers of games born by days 0 to 3.
pub const GAMES_BORN_BY: [usize; 4] = [1, 4, 22, 1474];

/// Random points of a cube, ordered by all three coordinates: seldom graded or self-dual.
pub fn random_poset(len: usize, seed: u64) -> Poset {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let points = (0..len).map(|_| rng.random::<[u32; 3]>()).collect_vec();
    Poset::new(len, |a, b| (0..3).all(|axis| points[a][axis] <= points[b][axis])).unwrap()
}

pub fn antichain(len: usize) -> Poset {
    Poset::new(len, |a, b| a == b).unwrap()
}
