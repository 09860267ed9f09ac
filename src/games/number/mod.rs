//! Exact numbers. No operation rounds or wraps: it gives the exact result, or an error.
//!
//! A [`Dyadic`] is a number that a finite game can equal, in fixed point. A [`Rational`] has any
//! size and any denominator, and serves for counts, averages and the values of n-player games.

mod dyadic;
mod powers;
mod rational;

pub(crate) use dyadic::Cut;
pub use dyadic::Dyadic;
pub(crate) use powers::as_powers_of_two;
pub use rational::Rational;
