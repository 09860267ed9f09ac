//! Dyadic rationals: fractions whose denominator is a power of two.
//!
//! They are held in fixed point, with 64 bits after the point, so that comparing and adding are
//! single integer operations. An operation whose result does not fit returns a [`Limit`].

use std::fmt;
use std::hash::{Hash, Hasher};

use derive_more::Neg;

use crate::games::Limit;
use crate::games::intern::Word;

const FRACTION_BITS: u32 = 64;
const UNIT: i128 = 1 << FRACTION_BITS;
/// Magnitudes stay below this, so negating is safe and one addition cannot overflow.
const BOUND: u128 = 1 << (62 + FRACTION_BITS);

/// An exact dyadic rational, below 2^62 in size, with a denominator of at most 2^64.
///
/// ```
/// use gamecensus::Dyadic;
/// let x = Dyadic::new(6, 3)?; // 6 / 2^3
/// assert_eq!(x.checked_add(Dyadic::ONE)?.to_string(), "7/4");
/// # Ok::<(), gamecensus::Limit>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Neg)]
pub struct Dyadic(i128);

impl Hash for Dyadic {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // A fraction's bits are at the top of its word, where a multiplying hash would lose them.
        hasher.write_u64((self.0 as u64).swap_bytes());
        hasher.write_u64((self.0 >> FRACTION_BITS) as u64);
    }
}

impl Dyadic {
    /// The number 0.
    pub const ZERO: Self = Self(0);
    /// The number 1.
    pub const ONE: Self = Self(UNIT);
    pub(crate) const MINUS_ONE: Self = Self(-UNIT);

    /// The number `numerator / 2^exponent`.
    #[inline]
    pub fn new(numerator: i128, exponent: u32) -> Result<Self, Limit> {
        if numerator == 0 {
            return Ok(Self::ZERO);
        }
        let common = numerator.trailing_zeros().min(exponent);
        let shift = FRACTION_BITS.checked_sub(exponent - common).ok_or(Limit::Denominator)?;
        let reduced = numerator >> common;
        let raw = reduced << shift;
        if raw >> shift == reduced { Self::from_raw(raw) } else { Err(Limit::Magnitude) }
    }

    /// The numerator in lowest terms.
    pub fn numerator(self) -> i128 {
        self.0 >> (FRACTION_BITS - self.exponent())
    }

    /// The denominator in lowest terms is 2 to this power.
    pub fn exponent(self) -> u32 {
        FRACTION_BITS.saturating_sub(self.0.trailing_zeros())
    }

    /// Whether the denominator is 1.
    pub fn is_integer(self) -> bool {
        self.0 & (UNIT - 1) == 0
    }

    /// The exact sum.
    #[inline]
    pub fn checked_add(self, other: Self) -> Result<Self, Limit> {
        Self::from_raw(self.0 + other.0)
    }

    /// The exact difference.
    #[inline]
    pub fn checked_sub(self, other: Self) -> Result<Self, Limit> {
        Self::from_raw(self.0 - other.0)
    }

    /// The nearest float, for drawing and export.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / UNIT as f64
    }

    #[inline]
    fn from_raw(raw: i128) -> Result<Self, Limit> {
        if raw.unsigned_abs() < BOUND { Ok(Self(raw)) } else { Err(Limit::Magnitude) }
    }

    pub(crate) fn half(self) -> Result<Self, Limit> {
        if self.0 & 1 == 0 { Ok(Self(self.0 >> 1)) } else { Err(Limit::Denominator) }
    }

    /// Moves towards `goal` by the distance between `start` and `now`, but not past it.
    pub(crate) fn towards(self, goal: Self, start: Self, now: Self) -> Self {
        let distance = (now.0 - start.0).abs();
        Self(self.0 + (goal.0 - self.0).clamp(-distance, distance))
    }

    /// The number `numerator / 2^exponent`, for an exponent of at most 64.
    #[inline]
    pub(crate) fn small(numerator: i16, exponent: u32) -> Self {
        Self(i128::from(numerator) << (FRACTION_BITS - exponent))
    }

    /// The floor of this number times `2^exponent`, and whether that product is whole.
    #[inline]
    pub(crate) fn floor_times_power(self, exponent: u32) -> (i128, bool) {
        (self.0 >> (FRACTION_BITS - exponent), self.0 & ((UNIT >> exponent) - 1) == 0)
    }

    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub(crate) fn to_integer(self) -> Option<i64> {
        self.is_integer().then_some((self.0 >> FRACTION_BITS) as i64)
    }

    /// The Left and Right options of this number's canonical form.
    pub(crate) fn parents(self) -> Result<(Option<Self>, Option<Self>), Limit> {
        let step = Self(UNIT >> self.exponent());
        let fraction = !self.is_integer();
        let left = (fraction || self.0 > 0).then(|| self.checked_sub(step));
        let right = (fraction || self.0 < 0).then(|| self.checked_add(step));
        Ok((left.transpose()?, right.transpose()?))
    }

    pub(crate) fn birthday(self) -> u64 {
        let whole = (self.0.unsigned_abs() >> FRACTION_BITS) as u64;
        match self.exponent() {
            0 => whole,
            exponent => whole + 1 + u64::from(exponent),
        }
    }

    /// The simplest number between two cuts, if there is one. A missing cut is no bound.
    pub(crate) fn simplest(low: Option<Cut>, high: Option<Cut>) -> Result<Option<Self>, Limit> {
        if low.zip(high).is_some_and(|(low, high)| low >= high) {
            return Ok(None);
        }
        let far = BOUND as i128 + UNIT;
        let least = low.map_or(-far, |cut| cut.at.0 + i128::from(cut.above));
        let most = high.map_or(far, |cut| cut.at.0 - i128::from(!cut.above));
        let simplest_positive = |least: i128, most: i128| {
            let ceiling = (least + UNIT - 1) & !(UNIT - 1);
            if ceiling <= most {
                return ceiling;
            }
            let spare_bits = ((least - 1) ^ most).ilog2();
            most >> spare_bits << spare_bits
        };
        let raw = match (least, most) {
            _ if least > most => return Err(Limit::Denominator),
            (1.., _) => simplest_positive(least, most),
            (_, ..0) => -simplest_positive(-most, -least),
            _ => 0,
        };
        Self::from_raw(raw).map(Some)
    }

    /// Four words, least significant first, for the interning table.
    pub(crate) fn to_words(self) -> [u32; 4] {
        [0, 32, 64, 96].map(|shift| (self.0 >> shift) as u32)
    }

    /// Reads back what [`Self::to_words`] gave.
    #[inline]
    pub(crate) fn read(words: &[Word]) -> Self {
        Self::from_words(std::array::from_fn(|i| words[i].get()))
    }

    #[inline]
    fn from_words([a, b, c, d]: [u32; 4]) -> Self {
        let pair = |low: u32, high: u32| u128::from(u64::from(low) | u64::from(high) << 32);
        Self((pair(a, b) | pair(c, d) << 64) as i128)
    }
}

impl From<i32> for Dyadic {
    fn from(integer: i32) -> Self {
        Self(i128::from(integer) << FRACTION_BITS)
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exponent() {
            0 => write!(f, "{}", self.numerator()),
            exponent => write!(f, "{}/{}", self.numerator(), 1u128 << exponent),
        }
    }
}

impl fmt::Debug for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A gap in the number line, just above or just below a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cut {
    pub at: Dyadic,
    pub above: bool,
}

impl Cut {
    pub(crate) fn above(at: Dyadic) -> Self {
        Self { at, above: true }
    }

    pub(crate) fn below(at: Dyadic) -> Self {
        Self { at, above: false }
    }

    /// The greatest integer below the cut.
    pub(crate) fn floor(self) -> Result<Dyadic, Limit> {
        Dyadic::from_raw((self.at.0 - i128::from(!self.above)) & !(UNIT - 1))
    }

    /// The least integer above the cut.
    pub(crate) fn ceiling(self) -> Result<Dyadic, Limit> {
        self.floor()?.checked_add(Dyadic::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sixteenths(n: i128) -> Dyadic {
        Dyadic::new(n, 4).unwrap()
    }

    #[test]
    fn the_simplest_number_is_the_earliest_born() {
        let cuts: Vec<_> = (-10..=10)
            .flat_map(|n| [Cut::below(sixteenths(4 * n)), Cut::above(sixteenths(4 * n))])
            .map(Some)
            .chain([None])
            .collect();
        for &low in &cuts {
            for &high in &cuts {
                let earliest = (-80..=80)
                    .map(sixteenths)
                    .filter(|&x| low.is_none_or(|low| low <= Cut::below(x)))
                    .filter(|&x| high.is_none_or(|high| Cut::above(x) <= high))
                    .min_by_key(|x| x.birthday());
                assert_eq!(Dyadic::simplest(low, high), Ok(earliest), "{low:?} {high:?}");
            }
        }
    }

    #[test]
    fn nothing_wraps_or_rounds() {
        let large = Dyadic::new((1 << 62) - 1, 0).unwrap();
        let small = Dyadic::new(1, 64).unwrap();
        assert_eq!(large.checked_add(Dyadic::ONE), Err(Limit::Magnitude));
        assert_eq!((-large).checked_sub(large), Err(Limit::Magnitude));
        assert_eq!(Dyadic::new(i128::MIN, 0), Err(Limit::Magnitude));
        assert_eq!(Dyadic::new(1, 65), Err(Limit::Denominator));
        assert_eq!(Dyadic::new(2, 65), Ok(small));
        assert_eq!(small.half(), Err(Limit::Denominator));
        let between = Dyadic::simplest(Some(Cut::above(Dyadic::ZERO)), Some(Cut::below(small)));
        assert_eq!(between, Err(Limit::Denominator));
        let past = Dyadic::simplest(Some(Cut::above(large)), None);
        assert_eq!(past, Err(Limit::Magnitude));
        assert_eq!(small.to_string(), "1/18446744073709551616");
        assert_eq!(Dyadic::from_words((-small).to_words()), -small);
    }
}
