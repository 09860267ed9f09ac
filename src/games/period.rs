//! The period of a sequence, as far as its terms show one.
//!
//! A sequence has *period* `p` and *saltus* `s` from index `m` if `a(n + p) = a(n) + s` for all `n` from
//! `m` on. The least such `m` is its *preperiod*.

use super::Rational;

/// A term, as a number and what is left of it without that. A term that is no number has the level 0.
pub(crate) struct Term<T> {
    pub level: Rational,
    pub rest: T,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub length: usize,
    /// The place of the first term from which it holds.
    pub start: usize,
    pub saltus: Rational,
    pub is_proved: bool,
}

/// For each `p`, how many of the last items equal the one `p` places before. This is the Z-algorithm,
/// read from the end.
pub(crate) fn matches_at_end<T: PartialEq>(items: &[T]) -> Vec<usize> {
    let len = items.len();
    let from_end = |index: usize| &items[len - 1 - index];
    let mut matched = vec![0; len + 1];
    // The match so far that reaches furthest.
    let mut known = 0..0;
    for shift in 1..len {
        let mut count = match known.contains(&shift) {
            true => matched[shift - known.start].min(known.end - shift),
            false => 0,
        };
        while shift + count < len && from_end(count) == from_end(shift + count) {
            count += 1;
        }
        matched[shift] = count;
        if shift + count > known.end {
            known = shift..shift + count;
        }
    }
    matched
}

/// The shortest period that `proves` accepts, given its length and its start. Failing that, the
/// shortest that comes round at least twice, and holds over at least half of the terms.
pub(crate) fn find<T: PartialEq>(
    terms: &[Term<T>],
    proves: impl Fn(usize, usize) -> bool,
) -> Option<Period> {
    let rests: Vec<&T> = terms.iter().map(|term| &term.rest).collect();
    let steps: Vec<Rational> =
        terms.windows(2).map(|two| &two[1].level + &-&two[0].level).collect();
    let same_rests = matches_at_end(&rests);
    let same_steps = matches_at_end(&steps);
    let last = terms.len().checked_sub(1)?;
    let mut seen = None;
    for length in 1..terms.len() {
        let repeated = same_rests[length].min(same_steps[length] + 1);
        if repeated == 0 {
            continue;
        }
        let start = terms.len() - length - repeated;
        let saltus = &terms[last].level + &-&terms[last - length].level;
        // Any two levels differ by some saltus, so the first pair of terms is no evidence for one.
        let evidence = repeated - usize::from(saltus != Rational::ZERO);
        if saltus == Rational::ZERO && proves(length, start) {
            return Some(Period { length, start, saltus, is_proved: true });
        } else if seen.is_none() && evidence >= length.max(2) && 2 * start <= terms.len() {
            seen = Some(Period { length, start, saltus, is_proved: false });
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn matches_are_those_that_plain_comparison_counts() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for len in 1..200 {
            let items: Vec<bool> =
                (0..len).map(|at| at % 3 == 0 || random.random_ratio(1, 20)).collect();
            for (shift, &count) in matches_at_end(&items).iter().enumerate().skip(1) {
                let pairs = items.iter().rev().zip(items.iter().rev().skip(shift));
                assert_eq!(count, pairs.take_while(|(a, b)| a == b).count());
            }
        }
    }

    #[test]
    fn a_saltus_is_found_after_its_preperiod() {
        let levels = [9_i64, 9, 0, 0, 1, 1, 2, 2, 3, 3, 4];
        let terms = levels.map(|level| Term { level: level.into(), rest: () });
        let period = Period { length: 2, start: 2, saltus: 1_i64.into(), is_proved: false };
        assert_eq!(find(&terms, |_, _| false), Some(period));
    }
}
