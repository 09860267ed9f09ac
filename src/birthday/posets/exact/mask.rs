//! Small sets and small posets, held in a few words so that they hash and compare quickly.

use std::array;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, Sub};

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::{ExactError, Result};
use crate::games::bits;

/// A subset of `0..Self::CAPACITY`.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Mask<const WORDS: usize = 3>([u64; WORDS]);

impl<const WORDS: usize> Mask<WORDS> {
    pub const CAPACITY: usize = 64 * WORDS;
    pub const EMPTY: Self = Self([0; WORDS]);

    pub fn of(members: impl Iterator<Item = usize>) -> Self {
        let mut mask = Self::EMPTY;
        members.for_each(|bit| bits::put(&mut mask.0, bit));
        mask
    }

    /// The numbers below `len` that pass a test.
    pub fn those(len: usize, test: impl Fn(usize) -> bool) -> Self {
        Self::of((0..len).filter(|&bit| test(bit)))
    }

    pub fn contains(&self, bit: usize) -> bool {
        bits::get(&self.0, bit)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.0.iter().fold(0, |len, word| len.wrapping_add(word.count_ones()))
    }

    pub fn first(&self) -> Option<usize> {
        bits::next(&self.0, 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.first(), |bit| bits::next(&self.0, bit + 1))
    }
}

impl<const WORDS: usize> BitOr for Mask<WORDS> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] | other.0[i]))
    }
}

impl<const WORDS: usize> BitAnd for Mask<WORDS> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] & other.0[i]))
    }
}

impl<const WORDS: usize> Sub for Mask<WORDS> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] & !other.0[i]))
    }
}

impl<const WORDS: usize> PartialEq for Mask<WORDS> {
    /// The derived test calls `memcmp`, which is slow for so few words.
    fn eq(&self, other: &Self) -> bool {
        Self(array::from_fn(|i| self.0[i] ^ other.0[i])).is_empty()
    }
}

impl<const WORDS: usize> Hash for Mask<WORDS> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|&word| state.write_u64(word));
    }
}

/// The members of a small set that a down-set must contain, and those that it must omit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::BitOr)]
pub(super) struct Forced {
    pub inside: Mask,
    pub outside: Mask,
}

impl Forced {
    pub const NOTHING: Self = Self { inside: Mask::EMPTY, outside: Mask::EMPTY };

    /// Whether a set contains all that it must, and nothing that it must omit.
    pub fn allows(&self, set: Mask) -> bool {
        ((self.inside - set) | (self.outside & set)).is_empty()
    }

    /// Whether no member is forced both ways.
    pub fn is_possible(&self) -> bool {
        (self.inside & self.outside).is_empty()
    }
}

/// A partial order on at most [`Mask::CAPACITY`] elements.
pub(crate) struct SmallPoset<const WORDS: usize = 3> {
    pub all: Mask<WORDS>,
    /// For each element, those `<=` it.
    pub below: Vec<Mask<WORDS>>,
    /// For each element, those `>=` it.
    pub above: Vec<Mask<WORDS>>,
}

/// The numbers of down-sets of some subsets of one [`SmallPoset`].
pub(crate) type Known<const WORDS: usize = 3> = FxHashMap<Mask<WORDS>, u128>;

impl<const WORDS: usize> SmallPoset<WORDS> {
    /// The order that `le` gives to `elements`, which are renumbered by their positions.
    pub fn new(elements: &[usize], le: impl Fn(usize, usize) -> bool) -> Self {
        let those =
            |test: &dyn Fn(usize) -> bool| Mask::those(elements.len(), |i| test(elements[i]));
        Self {
            all: those(&|_| true),
            below: elements.iter().map(|&x| those(&|y| le(y, x))).collect(),
            above: elements.iter().map(|&x| those(&|y| le(x, y))).collect(),
        }
    }

    /// As [`Self::new`], for elements that may be too many.
    pub fn try_new(elements: &[usize], le: impl Fn(usize, usize) -> bool) -> Result<Self> {
        let fits = elements.len() <= Mask::<WORDS>::CAPACITY;
        fits.then(|| Self::new(elements, le)).ok_or(ExactError::StepTooLarge)
    }

    /// The down-sets of the order that `subset` inherits, unless there are more than `most`.
    pub fn down_sets(&self, subset: Mask<WORDS>, most: usize) -> Option<Vec<Mask<WORDS>>> {
        let mut found = Vec::new();
        let mut open = vec![(Mask::EMPTY, subset)];
        while let Some((inside, undecided)) = open.pop() {
            match undecided.first() {
                Some(x) => open.extend([
                    (inside | (self.below[x] & undecided), undecided - self.below[x]),
                    (inside, undecided - self.above[x]),
                ]),
                None if found.len() == most => return None,
                None => found.push(inside),
            }
        }
        Some(found)
    }

    /// How many down-sets `subset` has, or `u128::MAX` if that is too many to say.
    ///
    /// A down-set omits `x` and all above it, or contains `x` and all below it. Splitting at a
    /// central `x` soon leaves pieces that are unrelated, and those multiply.
    pub fn count(&self, subset: Mask<WORDS>, known: &mut Known<WORDS>) -> u128 {
        if subset.len() < 2 {
            return u128::from(subset.len()) + 1;
        }
        if let Some(&count) = known.get(&subset) {
            return count;
        }
        let piece = self.first_piece(subset);
        let count = if piece == subset {
            let x = centre(self, subset);
            let omitting = self.count(subset - self.above[x], known);
            omitting.saturating_add(self.count(subset - self.below[x], known))
        } else {
            self.count(piece, known).saturating_mul(self.count(subset - piece, known))
        };
        known.insert(subset, count);
        count
    }

    /// The members of `subset` that a path of comparisons within it joins to its first.
    fn first_piece(&self, subset: Mask<WORDS>) -> Mask<WORDS> {
        let related = |x: usize| (self.below[x] | self.above[x]) & subset;
        let mut piece = subset.first().map_or(Mask::EMPTY, related);
        let mut visited = Mask::EMPTY;
        while piece != subset && piece != visited {
            let fresh = piece - visited;
            visited = piece;
            piece = fresh.iter().map(related).fold(piece, BitOr::bitor);
        }
        piece
    }
}

/// The member of `subset` with the most pairs of members on either side of it.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn centre<const WORDS: usize>(poset: &SmallPoset<WORDS>, subset: Mask<WORDS>) -> usize {
    let mut best = (0, 0);
    for (index, mut word) in subset.0.into_iter().enumerate() {
        while word != 0 {
            let x = 64 * index + word.trailing_zeros() as usize;
            best = best.max(((poset.below[x] & subset).len() * (poset.above[x] & subset).len(), x));
            word &= word - 1;
        }
    }
    best.1
}

/// Where each of `some` stands in `all`, which must hold them.
pub(super) fn positions(some: &[usize], all: &[usize]) -> Vec<usize> {
    some.iter().map(|x| all.iter().position(|y| x == y).expect("it is among them")).collect()
}
