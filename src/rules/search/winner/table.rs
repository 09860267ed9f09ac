//! Who wins the sums that have been searched. It keeps whole keys, and forgets once memory is short.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Large;
use super::values::Values;
use crate::games::Kernel;
use crate::games::caching::{prefer_huge_pages, prefetch};
use crate::games::limit::{Charge, ChargedMap};

const FIRST_BUCKETS: usize = 1 << 8;
/// A key has room for so many large summands beside the largest.
const MOST_OTHERS: usize = 2;

/// A sum with Left to move. Equal keys are equal games.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key<P> {
    hash: u32,
    values: Values,
    /// The names of the other large summands, and then zeros.
    others: [u32; MOST_OTHERS],
    /// The largest summand, and whether it is negated.
    largest: Option<(P, bool)>,
}

#[derive(Clone, Copy)]
struct Entry<P> {
    key: Key<P>,
    wins: bool,
    /// The logarithm of how many sums were searched for it.
    work: u8,
}

type Bucket<P> = [Option<Entry<P>>; 2];

/// What a key has only by name.
#[derive(PartialEq, Eq, Hash)]
enum Named<P> {
    Summand(P, bool),
    Pair(u32, u32),
}

pub(super) struct WinTable<P> {
    /// Their number is a power of two.
    buckets: Vec<Bucket<P>>,
    most_buckets: usize,
    _charge: Charge,
    inserts_before_growing: usize,
    /// Names are from 1 up, and none is ever forgotten.
    names: ChargedMap<Named<P>, u32>,
}

/// The bytes of the store that are free, but for an eighth that is left for the values of small summands.
fn room(kernel: &Kernel<'_>) -> usize {
    (kernel.store.most_bytes() / 8 * 7).saturating_sub(kernel.store.used_bytes() as usize)
}

impl<P: Copy + Eq + Hash> WinTable<P> {
    /// It claims up to half of the room at once, since the search for the value would take it all.
    pub fn new(kernel: &Kernel<'_>) -> Self {
        let bucket_bytes = size_of::<Bucket<P>>();
        let affordable = (room(kernel) / 2 / bucket_bytes).clamp(1, u32::MAX as usize);
        let claimed = 1 << affordable.ilog2();
        let mut charge = Charge::default();
        let is_granted = charge.grow(claimed * bucket_bytes, &kernel.step_counter);
        Self {
            buckets: vec![[None; 2]; FIRST_BUCKETS],
            most_buckets: if is_granted { claimed } else { 0 },
            _charge: charge,
            inserts_before_growing: FIRST_BUCKETS,
            names: ChargedMap::default(),
        }
    }

    fn name(&mut self, named: Named<P>, kernel: &Kernel<'_>) -> Option<u32> {
        if let Some(&name) = self.names.get(&named) {
            return Some(name);
        }
        if self.names.is_full() {
            let bytes = 3 * self.names.len() * size_of::<(Named<P>, u32)>();
            (bytes < room(kernel)).then(|| self.names.double(&kernel.step_counter).ok())??;
        }
        let name = u32::try_from(self.names.len() + 1).ok()?;
        self.names.insert(named, name);
        Some(name)
    }

    /// The key of some values and some large summands, which may all be negated. Its bucket is fetched.
    #[inline]
    pub fn key(
        &mut self,
        large: &[Large<P>],
        is_flipped: bool,
        values: Values,
        kernel: &Kernel<'_>,
    ) -> Option<Key<P>> {
        let signed = |it: &Large<P>| (it.position, it.is_negated != is_flipped);
        let mut others = [0; MOST_OTHERS];
        let mut largest = large.first().map(signed);
        if large.len() > 1 {
            let rank = |&at: &usize| (large[at].cells, FxBuildHasher.hash_one(signed(&large[at])));
            let first = (0..large.len()).max_by_key(rank)?;
            largest = Some(signed(&large[first]));
            let mut names = SmallVec::<[u32; 8]>::new();
            for (position, is_negated) in
                (0..large.len()).filter(|&at| at != first).map(|at| signed(&large[at]))
            {
                names.push(self.name(Named::Summand(position, is_negated), kernel)?);
            }
            names.sort_unstable_by_key(|&name| std::cmp::Reverse(name));
            while names.len() > MOST_OTHERS {
                let pair = Named::Pair(names.pop()?, names.pop()?);
                names.push(self.name(pair, kernel)?);
            }
            others[..names.len()].copy_from_slice(&names);
        }
        let hash =
            FxBuildHasher.hash_one((&largest, values, others)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let key = Key { hash: (hash >> 32) as u32, values, others, largest };
        self.bucket(&key).iter().for_each(|entry| prefetch(entry));
        Some(key)
    }

    #[inline]
    fn place(&self, key: &Key<P>) -> usize {
        key.hash as usize & (self.buckets.len() - 1)
    }

    #[inline]
    fn bucket(&self, key: &Key<P>) -> &Bucket<P> {
        &self.buckets[self.place(key)]
    }

    #[inline]
    pub fn get(&self, key: &Key<P>) -> Option<bool> {
        self.bucket(key).iter().flatten().find(|entry| entry.key == *key).map(|entry| entry.wins)
    }

    /// `work` is how many sums were searched for it.
    #[inline]
    pub fn insert(&mut self, key: Key<P>, wins: bool, work: u64) {
        self.put(Entry { key, wins, work: work.ilog2() as u8 });
        self.inserts_before_growing -= 1;
        if self.inserts_before_growing == 0 {
            self.grow();
        }
    }

    /// A bucket's first entry is the one that took the most work, and its second is the latest other.
    #[inline]
    fn put(&mut self, entry: Entry<P>) {
        let place = self.place(&entry.key);
        let [best, latest] = &mut self.buckets[place];
        if best.as_ref().is_some_and(|best| best.work > entry.work) {
            *latest = Some(entry);
        } else if let Some(former) = best.replace(entry) {
            *latest = Some(former);
        }
    }

    /// Doubles the buckets in place, if memory allows.
    #[cold]
    fn grow(&mut self) {
        let count = self.buckets.len();
        self.inserts_before_growing = count;
        if count >= self.most_buckets {
            return;
        }
        self.buckets.reserve_exact(count);
        prefer_huge_pages(self.buckets.spare_capacity_mut());
        self.buckets.resize(2 * count, [None; 2]);
        for place in 0..count {
            for entry in std::mem::take(&mut self.buckets[place]).into_iter().flatten() {
                self.put(entry);
            }
        }
    }
}
