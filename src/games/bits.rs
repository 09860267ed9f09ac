//! Bit sets as slices of words. The loops use AVX2 where the processor has it.

use multiversion::multiversion;

pub(crate) fn words(bits: usize) -> usize {
    bits.div_ceil(64)
}

#[inline]
pub(crate) fn get(set: &[u64], bit: usize) -> bool {
    set[bit / 64] >> (bit % 64) & 1 == 1
}

#[inline]
pub(crate) fn put(set: &mut [u64], bit: usize) {
    set[bit / 64] |= 1 << (bit % 64);
}

/// The set of the numbers below `len` that pass a test.
pub(crate) fn those(len: usize, test: impl Fn(usize) -> bool) -> Vec<u64> {
    let mut set = vec![0; words(len)];
    for bit in (0..len).filter(|&bit| test(bit)) {
        put(&mut set, bit);
    }
    set
}

/// The set of all numbers below `len`.
pub(crate) fn full(len: usize) -> Vec<u64> {
    (0..words(len)).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(len)).collect()
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn remove(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(a, b)| *a &= !b);
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn add(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(a, b)| *a |= b);
}

/// Keeps only the members that are in the other set too.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn keep(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(a, b)| *a &= b);
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn intersect(into: &mut [u64], a: &[u64], b: &[u64]) {
    into.iter_mut().zip(a.iter().zip(b)).for_each(|(into, (a, b))| *into = a & b);
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
pub(crate) fn count(set: &[u64]) -> u64 {
    set.iter().fold(0, |count, word| count.wrapping_add(word.count_ones().into()))
}

/// Calls `visit` on each member, ascending.
#[inline]
pub(crate) fn for_each(set: &[u64], mut visit: impl FnMut(usize)) {
    for (index, mut word) in set.iter().copied().enumerate() {
        while word != 0 {
            visit((index << 6) | word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
        }
    }
}

/// The least member that is at least `from`.
#[inline]
pub(crate) fn next(set: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut word = set.get(index)? & u64::MAX << (from % 64);
    while word == 0 {
        index += 1;
        word = *set.get(index)?;
    }
    Some(index * 64 + word.trailing_zeros() as usize)
}

/// Sets of one size, laid end to end.
pub(crate) struct Matrix {
    pub words: usize,
    bits: Vec<u64>,
}

impl Matrix {
    pub(crate) fn new(rows: usize, columns: usize) -> Self {
        Self { words: words(columns), bits: vec![0; rows * words(columns)] }
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.words..][..self.words]
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.bits[row * self.words..][..self.words]
    }
}
