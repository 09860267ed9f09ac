//! Writing a huge count as a short signed sum of powers of two, such as `2^65536-2^65528`.

use num_bigint::{BigInt, BigUint};

/// A count with fewer bits, which is about 60 digits, is better in digits.
const LEAST_BITS: u64 = 200;
const MOST_TERMS: u64 = 100;
/// The terms below this power are added up into one plain number.
const LEAST_POWER: u64 = 32;

/// The count as such a sum, if it is long and the sum is short. `latex` asks for maths mode.
pub(crate) fn as_powers_of_two(count: &BigUint, latex: bool) -> Option<String> {
    // The shortest sum has a term just below each bit in which the count differs from its triple.
    let triple = count * 3_u8;
    let terms = &triple ^ count;
    if count.bits() < LEAST_BITS || terms.count_ones() > MOST_TERMS {
        return None;
    }
    let term = |bit: u64| (if triple.bit(bit) { 1_i64 } else { -1 }, bit - 1);
    let mut terms = (1..terms.bits()).rev().filter(|&bit| terms.bit(bit)).map(term).peekable();
    let mut text = String::new();
    let mut rest = BigInt::ZERO;
    while let Some((sign, mut power)) = terms.next() {
        if power < LEAST_POWER {
            rest += sign << power;
            continue;
        }
        let is_first = text.is_empty();
        if !is_first {
            text += if sign < 0 { "-" } else { "+" };
        }
        if !is_first && terms.next_if_eq(&(-sign, power - 2)).is_some() {
            text += if latex { "3 \\cdot " } else { "3*" };
            power -= 2;
        }
        text += &if latex { format!("2^{{{power}}}") } else { format!("2^{power}") };
    }
    Some(if rest == BigInt::ZERO { text } else { format!("{text}{rest:+}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_count_with_a_short_sum_is_written_as_one() {
        let power = |exponent: u32| BigUint::from(1_u8) << exponent;
        let written = |count: BigUint| as_powers_of_two(&count, false);
        assert_eq!(written(power(300)).unwrap(), "2^300");
        assert_eq!(written(power(300) - power(298) - 126_u8).unwrap(), "2^300-2^298-126");
        let count = power(900) - power(500) * 3_u8 + power(40) + 21_u8;
        assert_eq!(as_powers_of_two(&count, true).unwrap(), "2^{900}-3 \\cdot 2^{500}+2^{40}+21");
        assert_eq!(written(count).unwrap(), "2^900-3*2^500+2^40+21");
        assert_eq!(written(power(100)), None);
        assert_eq!(written(BigUint::from(3_u8).pow(1000)), None);
    }
}
