//! The games born by a day, as the down-sets of a poset on two copies of the day before.
//!
//! Each copy keeps the order of the base, and lower `a` is below upper `b` when `a <| b`. The
//! down-set of a game `G` holds lower `k` when `k <| G`, and upper `k` when `k <= G`. These
//! are the join-irreducibles of Fraser, Hirshberg and Wolfe.
//!
//! With `n` games in the base, lower `k` is element `k` and upper `k` is element `n + k`.

use super::bit_set::BitSet;
use super::{LatticeError, Poset};

/// A game, by options in the base. Each side is an increasing list of indices, and an
/// antichain; options may still be reversible.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Options {
    pub left: Vec<usize>,
    pub right: Vec<usize>,
}

/// Two copies of a base, whose down-sets are the games of the day after it.
pub(super) struct Doubling<'a> {
    base: &'a Poset,
    negative: &'a [usize],
    /// The poset whose down-sets are the games of this day.
    pub doubled: Poset,
}

impl<'a> Doubling<'a> {
    pub fn after(base: &'a Poset, negative: &'a [usize]) -> Result<Self, LatticeError> {
        check_negation(base, negative)?;
        let n = base.len();
        let doubled = Poset::from_order(2 * n, |a, b| match (a < n, b < n) {
            (true, true) => base.le(a, b),
            (true, false) => !base.le(b - n, a),
            (false, true) => false,
            (false, false) => base.le(a - n, b - n),
        });
        Ok(Self { base, negative, doubled })
    }

    /// The down-set of `-G`, from that of `G`: `k <| -G` exactly when `-k <= G` fails.
    pub fn negate(&self, game: &BitSet) -> BitSet {
        let n = self.base.len();
        let mirror = |x: usize| if x < n { n + self.negative[x] } else { self.negative[x - n] };
        BitSet::from_fn(2 * n, |x| !game.contains(mirror(x)))
    }

    /// Left's options are the greatest `k <| G`, and Right's the least `k` with `G <| k`.
    pub fn options(&self, game: &BitSet) -> Options {
        let base = self.base;
        let n = self.base.len();
        let for_left = |k: usize| game.contains(k);
        let for_right = |k: usize| !game.contains(n + k);
        let is_left =
            |&k: &usize| for_left(k) && !base.upper_covers(k).iter().any(|&y| for_left(y));
        let is_right =
            |&k: &usize| for_right(k) && !base.lower_covers(k).iter().any(|&y| for_right(y));
        Options { left: (0..n).filter(is_left).collect(), right: (0..n).filter(is_right).collect() }
    }
}

/// Checks that `negative` reverses the order of `base` and undoes itself.
pub(super) fn check_negation(base: &Poset, negative: &[usize]) -> Result<(), LatticeError> {
    let len = base.len();
    if negative.len() != len {
        return Err(LatticeError::NotANegation { element: len.min(negative.len()) });
    }
    let undoes_itself = |x: usize| negative.get(negative[x]) == Some(&x);
    let reverses =
        |x: usize| base.lower_covers(x).iter().all(|&y| base.le(negative[x], negative[y]));
    let culprit = (0..len).find(|&x| !undoes_itself(x));
    match culprit.or_else(|| (0..len).find(|&x| !reverses(x))) {
        Some(element) => Err(LatticeError::NotANegation { element }),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::birthday::posets::lattice::fixtures::*;

    #[test]
    fn down_sets_are_as_many_as_the_games() {
        for (day, &games) in GAMES_BORN_BY.iter().enumerate() {
            let (base, negative) = base_of_day(day);
            assert_eq!(down_sets(&Doubling::after(&base, &negative).unwrap().doubled).len(), games);
        }
    }

    #[test]
    fn inclusion_is_conways_order_on_the_options() {
        let (base, negative) = base_of_day(3);
        let day = Doubling::after(&base, &negative).unwrap();
        let games =
            down_sets(&day.doubled).into_iter().map(|set| (day.options(&set), set)).collect_vec();
        for ((g, g_set), (h, h_set)) in iproduct!(&games, games.iter().step_by(7)) {
            // `G <= H` when every `G^L <| H` and `G <|` every `H^R`.
            let le = g.left.iter().all(|&k| h_set.contains(k))
                && h.right.iter().all(|&k| !g_set.contains(base.len() + k));
            assert_eq!(le, g_set.difference(h_set).count() == 0);
        }
    }

    #[test]
    fn negation_swaps_and_negates_the_options() {
        let (base, negative) = base_of_day(3);
        let day = Doubling::after(&base, &negative).unwrap();
        let negated = |side: &[usize]| side.iter().map(|&k| negative[k]).sorted().collect();
        for game in down_sets(&day.doubled) {
            let Options { left, right } = day.options(&game);
            let expected = Options { left: negated(&right), right: negated(&left) };
            assert_eq!(day.options(&day.negate(&game)), expected);
        }
    }

    #[test]
    fn refuses_a_false_negation() {
        let chain = Poset::new(3, |a, b| a <= b).unwrap();
        assert_eq!(check_negation(&chain, &[2, 1, 0]), Ok(()));
        for wrong in [&[0, 1, 2][..], &[2, 1], &[2, 1, 9], &[1, 2, 0]] {
            assert!(check_negation(&chain, wrong).is_err(), "{wrong:?}");
        }
    }
}
