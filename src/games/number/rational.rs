//! Exact rationals of any size, which cost no allocation while they are small.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive};

use crate::games::{Dyadic, Limit};

/// An exact fraction. It prints in lowest terms, as `-2/3` or `5`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rational(Repr);

/// Always in lowest terms with a positive denominator, and `Small` whenever that fits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64, i64),
    Big(Arc<BigRational>),
}

impl Rational {
    pub(crate) const ZERO: Self = Self(Repr::Small(0, 1));

    /// The fraction `numerator / denominator`, or `None` if the denominator is 0.
    pub fn new(numerator: i64, denominator: i64) -> Option<Self> {
        Self::from(numerator).checked_div(&denominator.into())
    }

    /// From products of two `i64`, with a positive denominator.
    fn reduce(numerator: i128, denominator: i128) -> Self {
        let common = if denominator == 1 { 1 } else { numerator.gcd(&denominator) };
        let numerator = numerator / common;
        let denominator = denominator / common;
        match (numerator.try_into(), denominator.try_into()) {
            (Ok(numerator), Ok(denominator)) => Self(Repr::Small(numerator, denominator)),
            _ => Self(Repr::Big(BigRational::new_raw(numerator.into(), denominator.into()).into())),
        }
    }

    fn from_big(big: BigRational) -> Self {
        match big.numer().to_i64().zip(big.denom().to_i64()) {
            Some((numerator, denominator)) => Self(Repr::Small(numerator, denominator)),
            None => Self(Repr::Big(big.into())),
        }
    }

    /// As [`Self::new`], for parts of any size.
    pub fn from_parts(numerator: BigInt, denominator: BigInt) -> Option<Self> {
        let is_defined = denominator != BigInt::ZERO;
        is_defined.then(|| Self::from_big(BigRational::new(numerator, denominator)))
    }

    /// The numerator and the positive denominator, in lowest terms.
    pub fn to_parts(&self) -> (BigInt, BigInt) {
        self.to_big().into_raw()
    }

    fn to_big(&self) -> BigRational {
        match &self.0 {
            &Repr::Small(a, b) => BigRational::new_raw(a.into(), b.into()),
            Repr::Big(big) => BigRational::clone(big),
        }
    }

    fn both_small(&self, other: &Self) -> Option<[i128; 4]> {
        match (&self.0, &other.0) {
            (&Repr::Small(a, b), &Repr::Small(c, d)) => Some([a, b, c, d].map(i128::from)),
            _ => None,
        }
    }

    /// A whole number from its decimal digits.
    pub(crate) fn from_digits(digits: &str) -> Option<Self> {
        match digits.parse::<i64>() {
            Ok(small) => Some(small.into()),
            Err(_) => digits.parse::<BigUint>().ok().map(Self::from),
        }
    }

    pub(crate) fn checked_div(&self, other: &Self) -> Option<Self> {
        (*other != Self::ZERO).then(|| match self.both_small(other) {
            Some([a, b, c, d]) => Self::reduce(a * d * c.signum(), b * c.abs()),
            None => Self::from_big(self.to_big() / other.to_big()),
        })
    }

    /// The greatest integer that is not above it.
    pub(crate) fn floor(&self) -> Self {
        match &self.0 {
            &Repr::Small(numerator, denominator) => numerator.div_euclid(denominator).into(),
            Repr::Big(big) => Self::from_big(big.numer().div_floor(big.denom()).into()),
        }
    }

    pub(crate) fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, denominator) => *denominator == 1,
            Repr::Big(big) => big.denom().is_one(),
        }
    }

    /// An upper bound on the bits in its numerator, and on those in its denominator.
    pub(crate) fn bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(..) => i64::BITS.into(),
            Repr::Big(big) => big.numer().bits().max(big.denom().bits()),
        }
    }

    /// The same number, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(numerator, 1) => Some(numerator),
            _ => None,
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both parts are exact as floats, so the one division rounds correctly.
            Repr::Small(a, b) if a.unsigned_abs().max(b as u64) < 1 << 53 => a as f64 / b as f64,
            _ => self.to_big().to_f64().unwrap_or(f64::NAN),
        }
    }

    /// The same number as a dyadic, or `None` if its denominator is no power of two.
    pub(crate) fn to_dyadic(&self) -> Option<Result<Dyadic, Limit>> {
        match &self.0 {
            &Repr::Small(numerator, denominator) => (denominator.count_ones() == 1)
                .then(|| Dyadic::new(numerator.into(), denominator.ilog2())),
            Repr::Big(big) => (big.denom().magnitude().count_ones() == 1).then(|| {
                let exponent = u32::try_from(big.denom().bits() - 1).unwrap_or(u32::MAX);
                // A denominator that is too large is reported before a numerator that is.
                Dyadic::new(1, exponent)?;
                Dyadic::new(big.numer().to_i128().ok_or(Limit::Magnitude)?, exponent)
            }),
        }
    }
}

impl From<i64> for Rational {
    fn from(integer: i64) -> Self {
        Self(Repr::Small(integer, 1))
    }
}

impl From<u64> for Rational {
    fn from(integer: u64) -> Self {
        Self::reduce(integer.into(), 1)
    }
}

impl From<BigUint> for Rational {
    fn from(integer: BigUint) -> Self {
        Self::from_big(BigInt::from(integer).into())
    }
}

impl From<Dyadic> for Rational {
    fn from(dyadic: Dyadic) -> Self {
        Self::reduce(dyadic.numerator(), 1 << dyadic.exponent())
    }
}

impl Add for &Rational {
    type Output = Rational;
    fn add(self, other: Self) -> Rational {
        match self.both_small(other) {
            Some([a, b, c, d]) => Rational::reduce(a * d + c * b, b * d),
            None => Rational::from_big(self.to_big() + other.to_big()),
        }
    }
}

impl Mul for &Rational {
    type Output = Rational;
    fn mul(self, other: Self) -> Rational {
        match self.both_small(other) {
            Some([a, b, c, d]) => Rational::reduce(a * c, b * d),
            None => Rational::from_big(self.to_big() * other.to_big()),
        }
    }
}

impl Neg for &Rational {
    type Output = Rational;
    fn neg(self) -> Rational {
        match self.0 {
            Repr::Small(a, b) => Rational::reduce(-i128::from(a), b.into()),
            Repr::Big(_) => Rational::from_big(-self.to_big()),
        }
    }
}

impl Sub for &Rational {
    type Output = Rational;
    fn sub(self, other: Self) -> Rational {
        self.add(&other.neg())
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.both_small(other) {
            Some([a, b, c, d]) => (a * d).cmp(&(c * b)),
            // The crate's own comparison recurses once for each term of a continued fraction.
            None => {
                let (a, b) = (self.to_big(), other.to_big());
                (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))
            }
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(numerator, 1) => write!(f, "{numerator}"),
            Repr::Small(numerator, denominator) => write!(f, "{numerator}/{denominator}"),
            Repr::Big(big) => write!(f, "{big}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_small_path_agrees_with_big_fractions_at_the_edges() {
        let edges = [i64::MIN, i64::MIN + 1, -6, -1, 1, 4, i64::MAX];
        let all: Vec<Rational> =
            itertools::iproduct!(edges, edges).map(|(a, b)| Rational::new(a, b).unwrap()).collect();
        for (a, b) in itertools::iproduct!(&all, &all) {
            let (x, y) = (a.to_big(), b.to_big());
            assert_eq!(a + b, Rational::from_big(&x + &y));
            assert_eq!(a - b, Rational::from_big(&x - &y));
            assert_eq!(a * b, Rational::from_big(&x * &y));
            assert_eq!(a.checked_div(b), Some(Rational::from_big(&x / &y)));
            assert_eq!(a.cmp(b), x.cmp(&y));
        }
        assert_eq!(Rational::new(1, 0), None);
    }

    /// Neighbouring ratios of Fibonacci numbers share the longest continued fractions.
    #[test]
    fn close_fractions_of_any_length_are_compared_without_overflowing_the_stack() {
        let (mut a, mut b) = (BigInt::one(), BigInt::one());
        for _ in 0..60_000 {
            a += &b;
            std::mem::swap(&mut a, &mut b);
        }
        let ratio = |a, b| Rational::from_big(BigRational::new_raw(a, b));
        assert!(ratio(a.clone(), b.clone()) > ratio(b.clone(), a + b));
    }
}
