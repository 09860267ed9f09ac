//! Random walks on the down-sets of a poset, 256 at a time.
//!
//! Each element has one bit in each of 256 lanes, and each lane is one walker's down-set.
//! To *toggle* an element is to add or remove it if the result is a down-set. That permutes
//! the down-sets, so any sequence of toggles chosen without looking at the walker preserves
//! the uniform distribution. A *sweep* goes through the elements and toggles each with
//! probability 3/4; this keeps a walker going the way it was, and so beats a fair coin.

use std::array;

use derive_more::{BitAnd, BitOr, BitXor, Not};
use itertools::Itertools;
use multiversion::multiversion;
use rand::Rng;

use super::Poset;
use super::bit_set::BitSet;
use crate::games::bits;

/// The number of walkers that move together.
pub(super) const LANES: usize = 256;
/// The width of the grid in which sites are arranged to share random bits.
const COLUMNS: usize = 32;

/// One bit for each walker.
#[derive(Clone, Copy, BitAnd, BitOr, BitXor, Not)]
#[repr(C, align(32))]
pub(super) struct Lanes(u64, u64, u64, u64);

impl Lanes {
    const NONE: Self = Self(0, 0, 0, 0);
    const ALL: Self = Self(!0, !0, !0, !0);

    pub fn from_fn(mut bit: impl FnMut(usize) -> bool) -> Self {
        let mut word = |w: usize| (0..64).fold(0, |bits, i| bits | u64::from(bit(64 * w + i)) << i);
        Self(word(0), word(1), word(2), word(3))
    }

    fn random(rng: &mut impl Rng) -> Self {
        Self(rng.next_u64(), rng.next_u64(), rng.next_u64(), rng.next_u64())
    }

    fn words(self) -> [u64; 4] {
        [self.0, self.1, self.2, self.3]
    }
}

/// The Hasse diagram, laid out for sweeping. A *site* is an element's place in the sweep.
pub(super) struct Diagram {
    elements: Vec<usize>,
    /// Each element's position in an ascending order. Those below any rank form a down-set.
    pub ranks: Vec<usize>,
    /// The sites of the lower covers and then of the upper covers, of each site in turn.
    covers: Vec<usize>,
    /// For each site, where in `covers` its lower covers start, its upper ones start, and both end.
    spans: Vec<[usize; 3]>,
}

impl Diagram {
    pub fn new(poset: &Poset) -> Self {
        // Even heights go before odd ones, so that a toggle seldom waits for the one before it.
        // Equal degrees go together, so that the loops over covers are predictable.
        let shape =
            |x| (poset.height(x) % 2, poset.lower_covers(x).len(), poset.upper_covers(x).len());
        let elements = (0..poset.len()).sorted_by_key(|&x| shape(x)).collect_vec();
        let site_of = (0..poset.len()).sorted_by_key(|&site| elements[site]).collect_vec();
        let mut covers = Vec::new();
        let mut spans = Vec::new();
        for &x in &elements {
            let start = covers.len();
            let lower = poset.lower_covers(x);
            let upper = poset.upper_covers(x);
            covers.extend(lower.iter().chain(upper).map(|&y| site_of[y]));
            spans.push([start, start + lower.len(), covers.len()]);
        }
        let ascending = poset.ascending();
        let ranks = (0..poset.len()).sorted_by_key(|&position| ascending[position]).collect();
        Self { elements, ranks, covers, spans }
    }

    /// The walkers that hold all the lower covers of `site` and none of the upper ones.
    #[inline(always)]
    fn free(&self, site: usize, held: &[Lanes]) -> Lanes {
        let [start, middle, end] = self.spans[site];
        let mut free = Lanes::ALL;
        for &lower in &self.covers[start..middle] {
            free = free & held[lower];
        }
        for &upper in &self.covers[middle..end] {
            free = free & !held[upper];
        }
        free
    }
}

/// The order in which a sweep takes the sites. Each is the other's time reversal.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// [`LANES`] down-sets, each on a walk of its own.
pub(super) struct Walkers<'a> {
    diagram: &'a Diagram,
    held: Vec<Lanes>,
    saved: Vec<Lanes>,
}

impl<'a> Walkers<'a> {
    /// Each lane starts with the `size(lane)` elements of lowest rank.
    pub fn new(diagram: &'a Diagram, size: impl Fn(usize) -> usize) -> Self {
        let holders = |&x: &usize| Lanes::from_fn(|lane| diagram.ranks[x] < size(lane));
        let held = diagram.elements.iter().map(holders).collect_vec();
        Self { diagram, saved: held.clone(), held }
    }

    pub fn sweep(&mut self, direction: Direction, times: usize, rng: &mut impl Rng) {
        let mut rows = vec![Lanes::NONE; self.held.len().div_ceil(COLUMNS)];
        for _ in 0..times {
            rows.fill_with(|| Lanes::random(rng));
            let columns = array::from_fn(|_| Lanes::random(rng));
            sweep(self.diagram, &mut self.held, &rows, &columns, direction);
        }
    }

    /// Keeps the moves made since the last call in the `accepted` lanes, and undoes the rest.
    pub fn settle(&mut self, accepted: Lanes) {
        settle(&mut self.held, &mut self.saved, accepted);
    }

    pub fn down_set(&self, lane: usize) -> BitSet {
        let mut set = BitSet::empty(self.held.len());
        for (&element, held) in self.diagram.elements.iter().zip(&self.held) {
            if bits::get(&held.words(), lane) {
                set.insert(element);
            }
        }
        set
    }

    /// The number of elements that each walker holds.
    pub fn sizes(&self) -> [usize; LANES] {
        count_lanes(&mut self.held.clone())
    }

    /// The numbers of elements that each walker could add, and could remove.
    pub fn moves(&self) -> [[usize; LANES]; 2] {
        moves(self.diagram, &self.held).map(|mut sites| count_lanes(&mut sites))
    }
}

/// Toggles each site unless the coins of both its row and its column are set.
///
/// The choices must ignore the walker, but not one another, so a few coins serve all the sites.
/// A sweep can still skip no site, any one site or all of them, and such sweeps generate every
/// toggle: the walk reaches all down-sets, and is aperiodic.
#[multiversion(targets("x86_64+avx2"))]
fn sweep(
    diagram: &Diagram,
    held: &mut [Lanes],
    rows: &[Lanes],
    columns: &[Lanes; COLUMNS],
    direction: Direction,
) {
    for step in 0..held.len() {
        let site = if direction == Direction::Forward { step } else { held.len() - 1 - step };
        let skipped = rows[site / COLUMNS] & columns[site % COLUMNS];
        held[site] = held[site] ^ (diagram.free(site, held) & !skipped);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn settle(held: &mut [Lanes], saved: &mut [Lanes], accepted: Lanes) {
    for (held, saved) in held.iter_mut().zip(saved) {
        *saved = (*held & accepted) | (*saved & !accepted);
        *held = *saved;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn moves(diagram: &Diagram, held: &[Lanes]) -> [Vec<Lanes>; 2] {
    let mut addable = held.to_vec();
    let mut removable = held.to_vec();
    for (site, (addable, removable)) in addable.iter_mut().zip(&mut removable).enumerate() {
        let free = diagram.free(site, held);
        *addable = free & !*addable;
        *removable = free & *removable;
    }
    [addable, removable]
}

/// For each lane, the number of `rows` in which it is set. The rows are overwritten.
#[multiversion(targets("x86_64+avx2"))]
fn count_lanes(mut rows: &mut [Lanes]) -> [usize; LANES] {
    let mut counts = [0; LANES];
    // Each pass adds the rows up for one binary digit, and leaves the carries for the next.
    for place in 0.. {
        let Some(&last) = rows.last() else { break };
        let mut digit = if rows.len() % 2 == 1 { last } else { Lanes::NONE };
        let pairs = rows.len() / 2;
        for pair in 0..pairs {
            let a = rows[2 * pair];
            let b = rows[2 * pair + 1];
            rows[pair] = (a & b) | (digit & (a ^ b));
            digit = digit ^ a ^ b;
        }
        rows = &mut rows[..pairs];
        for (counts, word) in counts.chunks_exact_mut(64).zip(digit.words()) {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count |= ((word >> bit & 1) as usize) << place;
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;
    use crate::birthday::posets::lattice::statistics::streams;

    #[test]
    fn every_lane_sweeps_as_one_walker_would() {
        let poset = random_poset(70, 1);
        let diagram = Diagram::new(&poset);
        let mut rng = streams(1).next().unwrap();
        let mut walkers = Walkers::new(&diagram, |lane| lane % 71);
        for direction in [Direction::Forward, Direction::Backward, Direction::Forward] {
            let rows: [_; 3] = array::from_fn(|_| Lanes::random(&mut rng));
            let columns = array::from_fn(|_| Lanes::random(&mut rng));
            let mut sites = diagram.elements.iter().enumerate().collect_vec();
            if direction == Direction::Backward {
                sites.reverse();
            }
            let slowly = |lane| {
                let skipped = |site: usize| rows[site / COLUMNS] & columns[site % COLUMNS];
                let toggles = sites.iter().filter(|it| !bits::get(&skipped(it.0).words(), lane));
                toggles.fold(walkers.down_set(lane), |set, &(_, &x)| {
                    toggled(&poset, &set, x).unwrap_or(set)
                })
            };
            let expected = (0..LANES).step_by(5).map(slowly).collect_vec();
            sweep(&diagram, &mut walkers.held, &rows, &columns, direction);
            let found = (0..LANES).step_by(5).map(|lane| walkers.down_set(lane));
            assert_eq!(found.collect_vec(), expected);
        }
    }

    #[test]
    fn sizes_and_moves_are_counted_in_every_lane() {
        let poset = random_poset(37, 2);
        let diagram = Diagram::new(&poset);
        let mut walkers = Walkers::new(&diagram, |_| 0);
        walkers.sweep(Direction::Forward, 20, &mut streams(1).next().unwrap());
        walkers.settle(Lanes::from_fn(|lane| lane % 3 > 0));
        let sizes = walkers.sizes();
        let [addable, removable] = walkers.moves();
        for lane in 0..LANES {
            let set = walkers.down_set(lane);
            let free = (0..poset.len()).filter(|&x| toggled(&poset, &set, x).is_some());
            let (held, lacked): (Vec<_>, Vec<_>) = free.partition(|&x| set.contains(x));
            assert_eq!(sizes[lane], set.count());
            assert_eq!([addable[lane], removable[lane]], [lacked.len(), held.len()]);
            assert_eq!(set.count() > 0, lane % 3 > 0);
        }
    }

    fn toggled(poset: &Poset, set: &BitSet, x: usize) -> Option<BitSet> {
        let other = BitSet::from_fn(poset.len(), |y| set.contains(y) != (y == x));
        let is_down_set = other.iter().all(|y| poset.below(y).difference(&other).count() == 0);
        is_down_set.then_some(other)
    }
}
