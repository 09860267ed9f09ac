//! Sets of elements of a poset, one bit each: owned values over the loops of [`crate::games::bits`].

use crate::games::bits;

/// A subset of `0..len`. Sets that are combined or compared must share their `len`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BitSet(Box<[u64]>);

impl BitSet {
    pub fn empty(len: usize) -> Self {
        Self(vec![0; bits::words(len)].into())
    }

    pub fn from_fn(len: usize, member: impl Fn(usize) -> bool) -> Self {
        Self(bits::those(len, member).into())
    }

    pub fn insert(&mut self, x: usize) {
        bits::put(&mut self.0, x);
    }

    pub fn contains(&self, x: usize) -> bool {
        bits::get(&self.0, x)
    }

    pub fn count(&self) -> usize {
        bits::count(&self.0) as usize
    }

    /// The members, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(bits::next(&self.0, 0), |x| bits::next(&self.0, x + 1))
    }

    /// Whether the two sets have a member in common.
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    /// Inserts every member of `other`.
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & !b).collect())
    }
}
