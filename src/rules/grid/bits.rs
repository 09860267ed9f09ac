//! Sets of cells, as the bits of one word, of two, or of as many as it takes.

use std::fmt::Debug;
use std::hash::Hash;

use num_bigint::BigUint;

/// A set of cells. Each ruleset is written once, for every width of set.
pub(crate) trait Bits:
    Clone + Default + Ord + Hash + Debug + From<u64> + Send + Sync + 'static
{
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn without(&self, other: &Self) -> Self;

    /// Each cell moved this many places up. A cell that leaves the word is lost.
    fn shifted(&self, places: i32) -> Self;

    /// The place of the first cell.
    fn first(&self) -> Option<u32>;

    /// How many places there are, up to and with the last cell.
    fn span(&self) -> u32;

    /// The first 64 places.
    fn low_word(&self) -> u64;

    /// The first `len` places in reverse order. There are no cells beyond them.
    fn reversed(&self, len: u32) -> Self {
        self.places().fold(Self::default(), |set, place| set.or(&Self::cell(len - 1 - place)))
    }

    #[inline]
    fn cell(place: u32) -> Self {
        Self::from(1).shifted(place as i32)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        !self.and(other).is_empty()
    }

    /// The places of its cells, in ascending order.
    #[inline]
    fn places(&self) -> impl Iterator<Item = u32> + use<Self> {
        let mut rest = self.clone();
        std::iter::from_fn(move || {
            rest.first().inspect(|&place| rest = rest.without(&Self::cell(place)))
        })
    }

    /// Each of its cells, as a set.
    #[inline]
    fn cells(&self) -> impl Iterator<Item = Self> + use<Self> {
        self.places().map(Self::cell)
    }

    /// The cells of this set that steps within it can reach from `start`.
    #[inline]
    fn reach(&self, start: Self, neighbours: impl Fn(&Self) -> Self) -> Self {
        let mut reached = start;
        loop {
            let more = neighbours(&reached).and(self).or(&reached);
            if more == reached {
                return reached;
            }
            reached = more;
        }
    }

    /// Its connected components.
    #[inline]
    fn components<F: Fn(&Self) -> Self>(
        &self,
        neighbours: F,
    ) -> impl Iterator<Item = Self> + use<Self, F> {
        let mut rest = self.clone();
        std::iter::from_fn(move || {
            let component = rest.reach(Self::cell(rest.first()?), &neighbours);
            rest = rest.without(&component);
            Some(component)
        })
    }
}

macro_rules! word_of_bits {
    ($word:ty) => {
        impl Bits for $word {
            #[inline]
            fn and(&self, other: &Self) -> Self {
                self & other
            }

            #[inline]
            fn or(&self, other: &Self) -> Self {
                self | other
            }

            #[inline]
            fn without(&self, other: &Self) -> Self {
                self & !other
            }

            #[inline]
            fn shifted(&self, places: i32) -> Self {
                let by = places.unsigned_abs();
                if places >= 0 { self.unbounded_shl(by) } else { self.unbounded_shr(by) }
            }

            #[inline]
            fn first(&self) -> Option<u32> {
                (*self != 0).then(|| self.trailing_zeros())
            }

            #[inline]
            fn span(&self) -> u32 {
                Self::BITS - self.leading_zeros()
            }

            #[inline]
            fn low_word(&self) -> u64 {
                *self as u64
            }

            #[inline]
            fn reversed(&self, len: u32) -> Self {
                self.reverse_bits().unbounded_shr(Self::BITS - len)
            }
        }
    };
}

word_of_bits!(u64);
word_of_bits!(u128);

impl Bits for BigUint {
    fn and(&self, other: &Self) -> Self {
        self & other
    }

    fn or(&self, other: &Self) -> Self {
        self | other
    }

    fn without(&self, other: &Self) -> Self {
        (self & other) ^ self
    }

    fn shifted(&self, places: i32) -> Self {
        if places >= 0 { self << places.unsigned_abs() } else { self >> places.unsigned_abs() }
    }

    fn first(&self) -> Option<u32> {
        self.trailing_zeros().map(|place| place as u32)
    }

    fn span(&self) -> u32 {
        self.bits() as u32
    }

    fn low_word(&self) -> u64 {
        self.iter_u64_digits().next().unwrap_or(0)
    }
}
