//! The exact number of down-sets of a poset, by dynamic programming along a frontier.
//!
//! Elements are decided from the bottom up, and leaving one out rules out everything above it.
//! All that matters about a *past*, the decisions so far, is which undecided elements it rules out.
//! Pasts that agree on that are counted as one *state*. With the poset split into chains, a state
//! is a *ceiling* for each chain: the position of its first undecided element that is ruled
//! out, or its length if there is none.

use std::array;
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Poset;
use super::chains::fewest_chains;

/// The most chains that a state can describe.
const MAX_CHAINS: usize = 128;

/// Why a count was given up. No count is ever approximate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Refusal {
    NotALinearExtension,
    /// The poset cannot be split into [`MAX_CHAINS`] chains of at most 255 elements.
    TooWide,
    Overflow,
    OutOfMemory,
    OutOfWork,
}

/// What a count may still use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// The memory for states.
    pub bytes: u64,
    /// The number of states, summed over the elements decided. It falls as the count proceeds.
    pub work: u64,
}

/// Counts the down-sets of `poset`. The `order` of deciding affects only the cost.
pub(super) fn count_down_sets(
    poset: &Poset,
    order: &[usize],
    allowance: &mut Allowance,
) -> Result<u128, Refusal> {
    if !poset.is_linear_extension(order) {
        return Err(Refusal::NotALinearExtension);
    }
    let chains = fewest_chains(poset);
    let chains = chains.iter().flat_map(|chain| chain.chunks(u8::MAX.into())).collect_vec();
    match chains.len() {
        0..=16 => count_along::<16>(poset, order, &chains, allowance),
        17..=32 => count_along::<32>(poset, order, &chains, allowance),
        33..=48 => count_along::<48>(poset, order, &chains, allowance),
        49..=64 => count_along::<64>(poset, order, &chains, allowance),
        65..=MAX_CHAINS => count_along::<MAX_CHAINS>(poset, order, &chains, allowance),
        _ => Err(Refusal::TooWide),
    }
}

/// A position in each of `W` chains.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ceilings<const W: usize>([u8; W]);

impl<const W: usize> Ceilings<W> {
    /// In each chain, the number of elements before the first that fails the test.
    fn while_true(chains: &[&[usize]], test: impl Fn(usize) -> bool) -> Self {
        let position = |chain: &&[usize]| chain.partition_point(|&x| test(x)) as u8;
        Self(array::from_fn(|index| chains.get(index).map_or(0, position)))
    }

    /// Lowers the ceilings to `limit`, but forgets whatever lies under `floor`.
    fn lowered(mut self, limit: &Self, floor: &Self) -> Self {
        for chain in 0..W {
            self.0[chain] = self.0[chain].min(limit.0[chain]).max(floor.0[chain]);
        }
        self
    }
}

fn count_along<const W: usize>(
    poset: &Poset,
    order: &[usize],
    chains: &[&[usize]],
    allowance: &mut Allowance,
) -> Result<u128, Refusal> {
    let mut decided = Ceilings([0; W]);
    let mut states = vec![(Ceilings::<W>::while_true(chains, |_| true), 1)];
    let mut next = Frontier::new(allowance.bytes);
    for &x in order {
        let work = states.len() as u64;
        allowance.work = allowance.work.checked_sub(work).ok_or(Refusal::OutOfWork)?;
        let chain = chains.iter().position(|chain| chain.contains(&x)).expect("x is in a chain");
        let not_above = Ceilings::while_true(chains, |y| !poset.le(x, y));
        decided.0[chain] += 1;

        next.prepare(states.len());
        for (state, ways) in states.drain(..) {
            let without = state.lowered(&not_above, &decided);
            if without == state {
                // Everything over `x` is ruled out already, so both choices lead here.
                next.add(state, sum(ways, ways)?)?;
                continue;
            }
            next.add(without, ways)?;
            if state.0[chain] >= decided.0[chain] {
                // Taking `x` changes nothing, and no other past leads here.
                next.push(state, ways)?;
            }
        }
        std::mem::swap(&mut states, &mut next.states);
    }
    states.iter().try_fold(0, |total, &(_, ways)| sum(total, ways))
}

fn sum(a: u128, b: u128) -> Result<u128, Refusal> {
    a.checked_add(b).ok_or(Refusal::Overflow)
}

/// States with their numbers of pasts, gathered within a strict limit on memory.
///
/// States stay in order of arrival, so that neighbours tend to lower to the same state and find
/// it in the cache. A general hash map would scatter them, and is several times slower.
struct Frontier<const W: usize> {
    states: Vec<(Ceilings<W>, u128)>,
    /// An open-addressed table of positions in `states`, at most half full.
    index: Vec<u32>,
    max_states: usize,
}

impl<const W: usize> Frontier<W> {
    const VACANT: u32 = u32::MAX;

    fn new(bytes: u64) -> Self {
        // A state needs room in this list and in the last one, and up to four slots of the index.
        let each = 2 * size_of::<(Ceilings<W>, u128)>() + 4 * size_of::<u32>();
        let max_states = (bytes / each as u64).min(Self::VACANT.into()) as usize;
        Self { states: Vec::new(), index: Vec::new(), max_states }
    }

    /// Makes room for the successors of so many states. The list must be empty.
    fn prepare(&mut self, parents: usize) {
        let slots = (2 * parents).next_power_of_two();
        renew(&mut self.states, self.max_states.min(slots));
        renew(&mut self.index, slots);
        self.index.resize(slots, Self::VACANT);
    }

    /// Adds pasts to a state that may have been added before.
    fn add(&mut self, state: Ceilings<W>, ways: u128) -> Result<(), Refusal> {
        let mask = self.index.len() - 1;
        let mut slot = FxBuildHasher.hash_one(state.0) as usize & mask;
        while self.index[slot] != Self::VACANT {
            let (other, total) = &mut self.states[self.index[slot] as usize];
            if *other == state {
                *total = sum(*total, ways)?;
                return Ok(());
            }
            slot = (slot + 1) & mask;
        }
        self.index[slot] = self.states.len() as u32;
        self.push(state, ways)
    }

    /// Adds a state that will not be looked up.
    fn push(&mut self, state: Ceilings<W>, ways: u128) -> Result<(), Refusal> {
        if self.states.len() >= self.max_states {
            return Err(Refusal::OutOfMemory);
        }
        self.states.push((state, ways));
        Ok(())
    }
}

/// Empties a list and ensures its capacity, never holding an old and a new buffer at once.
fn renew<T>(list: &mut Vec<T>, capacity: usize) {
    list.clear();
    if list.capacity() < capacity {
        *list = Vec::new();
        list.reserve_exact(capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;
    use crate::birthday::posets::lattice::schedule::schedule;

    fn count(poset: &Poset, mut allowance: Allowance) -> Result<u128, Refusal> {
        count_down_sets(poset, &schedule(poset, 20).order, &mut allowance)
    }

    #[test]
    fn agrees_with_listing_in_any_order() {
        for seed in 0..60 {
            let poset = random_poset(seed as usize / 2, seed);
            let expected = Ok(down_sets(&poset).len() as u128);
            assert_eq!(count(&poset, PLENTY), expected);
            assert_eq!(count_down_sets(&poset, &poset.ascending(), &mut { PLENTY }), expected);
        }
    }

    #[test]
    fn finds_the_dedekind_numbers() {
        for (n, &dedekind) in DEDEKIND[..=6].iter().enumerate() {
            assert_eq!(count(&boolean_lattice(n), PLENTY), Ok(dedekind));
        }
    }

    #[test]
    fn handles_every_width_and_long_chains() {
        for len in [16, 17, 33, 49, 65, 127] {
            assert_eq!(count(&antichain(len), PLENTY), Ok(1 << len));
        }
        let grid = Poset::new(2 * 300, |a, b| a % 2 <= b % 2 && a / 2 <= b / 2).unwrap();
        assert_eq!(count(&grid, PLENTY), Ok(302 * 301 / 2));
    }

    #[test]
    fn refuses_rather_than_approximates() {
        assert_eq!(count(&antichain(128), PLENTY), Err(Refusal::Overflow));
        assert_eq!(count(&antichain(129), PLENTY), Err(Refusal::TooWide));
        let cube = boolean_lattice(5);
        assert_eq!(count(&cube, Allowance { bytes: 1000, ..PLENTY }), Err(Refusal::OutOfMemory));
        assert_eq!(count(&cube, Allowance { work: 100, ..PLENTY }), Err(Refusal::OutOfWork));
        for order in [&[1, 0][..], &[0], &[0, 0], &[0, 2]] {
            let result = count_down_sets(&boolean_lattice(1), order, &mut { PLENTY });
            assert_eq!(result, Err(Refusal::NotALinearExtension));
        }
    }
}
