//! The nim values of an impartial game's heaps, from 0 up, in an array.
//!
//! A heap's value is the least that none of its options has. Nearly all options come from splitting
//! it, and there are two ways to spare looking at each of those.
//!
//! **The sparse space** (Berlekamp, Conway and Guy). A [`Mask`] gives each heap a parity, and in many
//! games nearly all heaps have the same one. The others are *rare*. Two heaps that are not rare never
//! leave a *common* value, so the splits with a rare heap tell which common values are taken. This is
//! exact for any mask, and is quick for a good one.
//!
//! **Seeking.** The first few splits take most of the other values. Each one that is still missing
//! is then sought on its own, which compares many splits in each instruction.

use multiversion::multiversion;

use super::Cut;
use super::table::Terms;

/// A mask is first chosen at this many heaps, and then each time that they double.
const FIRST_MASK: usize = 64;
/// It is used only if at most one heap in this many is rare.
const HEAPS_FOR_A_RARE_ONE: usize = 3;
/// Splits are compared in runs of this many.
const RUN: usize = 128;
/// About so many are compared in the time that it takes to mark one.
const SPLITS_IN_A_STEP: usize = 16;
/// For each value that could be taken, this many splits are marked before any value is sought.
const MARKED_FOR_A_VALUE: usize = 2;

/// Which heaps are rare: those in which an even number of these bits are set.
#[derive(Clone, Copy)]
struct Mask {
    of_value: u16,
    /// 1 if the lowest bit of what a split of the heap leaves is among them, and else 0.
    of_rest: usize,
    /// What a split takes, or anything else of the same parity.
    taken: usize,
}

impl Mask {
    fn is_common(self, value: u16, heap: usize) -> bool {
        let bits = (value & self.of_value).count_ones() as usize;
        (bits ^ (heap ^ self.taken) & self.of_rest) & 1 == 1
    }
}

/// The ways to leave two heaps that add up to `rest`: the smaller has from 1 to `most` counters.
#[derive(Clone, Copy)]
struct Splits {
    rest: usize,
    most: usize,
}

pub(super) struct NimValues {
    values: Vec<u16>,
    /// The same from its end, so that both heaps of the next split are one place further on.
    backwards: Vec<u16>,
    /// A power of two that is more than each value.
    bound: usize,
    mask: Option<Mask>,
    /// Each rare heap but 0, with its value.
    rare: Vec<(u32, u16)>,
    /// 1 for each value that an option of the next heap is known to have.
    is_taken: Vec<u8>,
    splits: Vec<Splits>,
}

impl Terms for NimValues {
    fn new() -> Self {
        Self {
            values: Vec::new(),
            backwards: Vec::new(),
            bound: 1,
            mask: None,
            rare: Vec::new(),
            is_taken: Vec::new(),
            splits: Vec::new(),
        }
    }

    fn all(&self) -> &[u16] {
        &self.values
    }

    #[inline]
    fn push(&mut self, cuts: &[Vec<Cut>; 2]) -> Option<usize> {
        let heap = self.values.len();
        self.is_taken.clear();
        self.is_taken.resize(self.bound, 0);
        self.splits.clear();
        for &cut in &cuts[0] {
            match cut {
                Cut::Leave(rest) => self.is_taken[usize::from(self.values[rest as usize])] = 1,
                Cut::Split { rest, .. } => {
                    self.splits.push(Splits { rest: rest as usize, most: cut.splits() as usize })
                }
            }
        }
        if heap >= FIRST_MASK && heap.is_power_of_two() {
            self.choose_mask();
        }
        let mut steps = 0;
        let value = u16::try_from(self.least_not_taken(&mut steps)).ok()?;
        self.bound = self.bound.max((usize::from(value) + 1).next_power_of_two());
        if self.mask.is_some_and(|mask| !mask.is_common(value, heap)) {
            self.rare.push((heap as u32, value));
        }
        self.values.push(value);
        if heap == self.backwards.len() {
            self.backwards.splice(..0, std::iter::repeat_n(0, heap.max(1)));
        }
        let place = self.backwards.len() - 1 - heap;
        self.backwards[place] = value;
        Some(steps)
    }
}

impl NimValues {
    fn least_not_taken(&mut self, steps: &mut usize) -> usize {
        let heap = self.values.len();
        let mask = self.mask.filter(|mask| self.fits(*mask));
        let marked = MARKED_FOR_A_VALUE * self.bound;
        for index in 0..self.splits.len() {
            let splits = self.splits[index];
            self.mark_first(splits, marked);
            if mask.is_some() {
                self.mark_rare(splits);
            }
            *steps += marked.min(splits.most) + self.rare.len();
        }
        let is_missing = |&value: &usize| {
            let is_known = mask.is_some_and(|mask| mask.is_common(value as u16, heap));
            is_known || !self.seek(value as u16, marked + 1, steps)
        };
        memchr::memchr_iter(0, &self.is_taken).find(is_missing).unwrap_or(self.bound)
    }

    /// Whether a mask says the same of all the splits of the next heap.
    fn fits(&self, mask: Mask) -> bool {
        let taken = |splits: &Splits| self.values.len() - splits.rest;
        self.splits.iter().all(|splits| (taken(splits) ^ mask.taken) & mask.of_rest == 0)
    }

    /// Marks the values of the first so many splits.
    fn mark_first(&mut self, Splits { rest, most }: Splits, count: usize) {
        let larger = &self.backwards[self.backwards.len() - rest..];
        let is_taken = &mut *self.is_taken;
        for (small, large) in self.values[1..=most.min(count)].iter().zip(larger) {
            mark(is_taken, small ^ large);
        }
    }

    /// Marks the value of each split that has a rare heap and another.
    fn mark_rare(&mut self, Splits { rest, most }: Splits) {
        let smaller = self.rare.partition_point(|rare| (rare.0 as usize) < rest);
        let is_halving_barred = 2 * most + 2 == rest;
        let was_zero_taken = self.is_taken[0];
        let larger = &self.backwards[self.backwards.len() - rest..];
        let is_taken = &mut *self.is_taken;
        for &(heap, value) in &self.rare[..smaller] {
            // SAFETY: the list ascends from 1, so this heap is below `rest`, which is the slice's length.
            let other = unsafe { larger.get_unchecked((heap as usize).wrapping_sub(1)) };
            mark(is_taken, value ^ other);
        }
        // Two equal heaps leave 0. If that is no move, 0 must be sought, as it is never common here.
        if is_halving_barred {
            self.is_taken[0] = was_zero_taken;
        }
    }

    /// Whether a split whose smaller heap has at least `first` counters leaves this value.
    fn seek(&self, value: u16, first: usize, steps: &mut usize) -> bool {
        self.splits.iter().filter(|splits| first <= splits.most).any(|&Splits { rest, most }| {
            let larger = &self.backwards[self.backwards.len() - rest..];
            let found = find(value, &self.values[first..=most], &larger[first - 1..most]);
            *steps += found.unwrap_or(most) / SPLITS_IN_A_STEP;
            found.is_some()
        })
    }

    /// Takes the mask with the fewest rare heaps so far, which a Walsh-Hadamard transform finds.
    #[cold]
    fn choose_mask(&mut self) {
        let Some(splits) = self.splits.first() else { return };
        let taken = self.values.len() - splits.rest;
        // For each mask, the rare heaps less the others. The bit above the value's is the rest's.
        let mut excess = vec![0_i64; 2 * self.bound];
        for (heap, &value) in self.values.iter().enumerate() {
            excess[((heap ^ taken) & 1) * self.bound + usize::from(value)] += 1;
        }
        for half in (0..=self.bound.ilog2()).map(|bit| 1 << bit) {
            for low in (0..excess.len()).filter(|index| index & half == 0) {
                let [even, odd] = [excess[low], excess[low | half]];
                [excess[low], excess[low | half]] = [even + odd, even - odd];
            }
        }
        let mask_at = |index: usize| Mask {
            of_value: (index % self.bound) as u16,
            of_rest: index / self.bound,
            taken,
        };
        let fitting = (0..excess.len()).filter(|&index| self.fits(mask_at(index)));
        let best = fitting.min_by_key(|&index| excess[index]).expect("the empty mask fits");
        let rare_heaps = (self.values.len() as i64 + excess[best]) as usize / 2;
        let pays = rare_heaps * HEAPS_FOR_A_RARE_ONE <= self.values.len();
        self.mask = pays.then(|| mask_at(best));
        self.rare.clear();
        if let Some(mask) = self.mask {
            let heaps = (0..).zip(self.values.iter().copied()).skip(1);
            self.rare.extend(heaps.filter(|&(heap, value)| !mask.is_common(value, heap as usize)));
        }
    }
}

/// Marks a value. The list's length is a power of two above it, and saying so spares a check.
#[inline(always)]
fn mark(is_taken: &mut [u8], value: u16) {
    is_taken[usize::from(value) & (is_taken.len() - 1)] = 1;
}

/// About where two lists of one length first have items with this nim sum.
#[multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
fn find(sum: u16, one: &[u16], other: &[u16]) -> Option<usize> {
    // With no early exit, this becomes a few vector instructions.
    let has_sum = |one: &[u16], other: &[u16]| {
        one.iter().zip(other).fold(false, |is_found, (a, b)| is_found | (a ^ b == sum))
    };
    let (runs, end) = one.as_chunks::<RUN>();
    let (other_runs, other_end) = other.as_chunks::<RUN>();
    for (index, (run, other_run)) in runs.iter().zip(other_runs).enumerate() {
        if has_sum(run, other_run) {
            return Some(index * RUN);
        }
    }
    has_sum(end, other_end).then_some(one.len())
}
