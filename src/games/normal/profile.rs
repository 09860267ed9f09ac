//! A game's profile: sixteen small numbers that decide most comparisons in a few instructions.
//!
//! Let `C_k` be the sum of the switches `±t_1, ..., ±t_k`, a stack of *coupons*. The profile of `G`
//! is the two cuts of `G + C_k` for each `k` from 0 to 7. Each `C_k` is a game, so
//!
//! - if `G <= H`, each cut of `G + C_k` is at most that of `H + C_k`, and
//! - if a number lies between `G + C_k` and `H + C_k`, then `G <= H`.
//!
//! They sample the thermograph's walls, but need no thermograph. A player in `G + C_k` either moves
//! in `G` or takes the top coupon, so a profile follows from those of the options of any form.
//!
//! A cut is coded as `2 * 128 * x`, plus 1 if it is above `x`. A cut between two multiples of 1/128
//! gets the odd code between theirs. That rounding is monotone and commutes with adding a coupon,
//! so a code is exactly the rounded cut, and both rules above stay sound.

use wide::i16x8;

use super::Player;
use crate::games::Dyadic;
use crate::games::intern::Word;
use crate::games::number::Cut;

const GRID_BITS: u32 = 7;
/// The code of the cut just below 1.
const ONE: i16 = 2 << GRID_BITS;
/// No stop in any follower of a game with a profile is larger, so no code overflows.
const LARGEST: i16 = 100 * ONE;
/// The coupons `t_1 < ... < t_7`, which span the temperatures of most games that are played.
const COUPONS: [i16; 7] =
    [ONE / 8, 3 * ONE / 8, 5 * ONE / 8, 7 * ONE / 8, 9 * ONE / 8, 11 * ONE / 8, 15 * ONE / 8];

/// The coded Left cuts of `G + C_k`, and the Right ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Profile([i16x8; 2]);

/// The code of a cut and whether it is exact, unless the cut is too far from 0.
fn code(cut: Cut) -> Option<(i16, bool)> {
    let (floor, is_exact) = cut.at.floor_times_power(GRID_BITS);
    let code = i16::try_from(2 * floor + i128::from(cut.above || !is_exact)).ok()?;
    (-LARGEST..=LARGEST).contains(&code).then_some((code, is_exact))
}

impl Profile {
    pub(super) const WORDS: usize = 8;

    /// The envelope of no options: each player's first option will replace their half of it.
    pub(super) const NO_OPTIONS: Self =
        Self([i16x8::from_array([i16::MIN; 8]), i16x8::from_array([i16::MAX; 8])]);

    /// Whether these cuts can be coded with no rounding.
    pub(super) fn holds_exactly(cuts: [Cut; 2]) -> bool {
        cuts.into_iter().all(|cut| matches!(code(cut), Some((_, true))))
    }

    /// The profile of a game whose two stops are equal. Nobody moves in it while a coupon is left.
    pub(super) fn of_numberish([left, right]: [Cut; 2]) -> Option<Self> {
        let mut envelope = Self::NO_OPTIONS.0.map(i16x8::to_array);
        (envelope[0][0], envelope[1][0]) = (code(left)?.0, code(right)?.0);
        Some(Self(envelope.map(i16x8::from_array)).with_coupons())
    }

    /// Adds an option to an *envelope*, which is the best that each player gets by moving in `G`.
    #[inline]
    pub(super) fn include(&mut self, player: Player, option: &Self) {
        match player {
            Player::Left => self.0[0] = self.0[0].max(option.0[1]),
            Player::Right => self.0[1] = self.0[1].min(option.0[0]),
        }
    }

    /// The profile of a form that is no number, from the envelope of its options.
    #[inline]
    pub(super) fn with_coupons(self) -> Self {
        let [mut left, mut right] = self.0.map(i16x8::to_array);
        for (k, coupon) in COUPONS.into_iter().enumerate() {
            left[k + 1] = left[k + 1].max(right[k].wrapping_add(coupon));
            right[k + 1] = right[k + 1].min(left[k].wrapping_sub(coupon));
        }
        Self([left, right].map(i16x8::from_array))
    }

    /// Whether a number fits between the options in this envelope, which are narrow.
    #[inline]
    pub(super) fn has_gap(&self) -> bool {
        self.0[0].to_array()[0] < self.0[1].to_array()[0]
    }

    /// Whether another option in this envelope is better for `player` than `option`, by a number.
    #[inline]
    pub(super) fn outclasses(&self, player: Player, option: &Self) -> bool {
        // A number's Right cut is one code above its Left cut. Without this margin, a number
        // would outclass itself.
        let one = i16x8::splat(1);
        match player {
            Player::Left => self.0[0].simd_gt(option.0[0] + one).any(),
            Player::Right => option.0[1].simd_gt(self.0[1] + one).any(),
        }
    }

    /// Whether `G <= H` for the games with these profiles, if the profiles tell.
    #[inline]
    pub(super) fn le(&self, other: &Self) -> Option<bool> {
        let [left, right] = self.0;
        let [other_left, other_right] = other.0;
        if (left.simd_gt(other_left) | right.simd_gt(other_right)).any() {
            Some(false)
        } else {
            other_right.simd_gt(left).any().then_some(true)
        }
    }

    /// The cuts of the game itself, if they are known to be held exactly.
    #[inline]
    pub(super) fn cuts(&self) -> [Cut; 2] {
        self.0.map(|codes| {
            let code = codes.to_array()[0];
            Cut { at: Dyadic::small(code >> 1, GRID_BITS), above: code & 1 == 1 }
        })
    }

    pub(super) fn to_words(self) -> [u32; Self::WORDS] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    pub(super) fn from_words(words: &[Word; Self::WORDS]) -> Self {
        Self(bytemuck::cast(std::array::from_fn::<u32, { Self::WORDS }, _>(|i| words[i].get())))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::games::{Game, Kernel, Store};

    #[test]
    fn a_profile_is_the_rounded_cuts_of_the_game_plus_each_stack_of_coupons() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let mut stacks = vec![Game::ZERO];
        for coupon in COUPONS {
            let t = Dyadic::small(coupon / 2, GRID_BITS);
            let [high, low] = [t, -t].map(|t| kernel.number(t).unwrap());
            let switch = kernel.game(&[high], &[low]).unwrap();
            stacks.push(kernel.add(stacks[stacks.len() - 1], switch).unwrap());
        }
        let mut games: Vec<Game> = [(0, 0), (1, 0), (-2, 0), (3, 3), (-5, 3), (1, 9), (-77, 8)]
            .into_iter()
            .flat_map(|(top, exponent)| {
                let number = Dyadic::new(top, exponent).unwrap();
                [(0, 0), (0, 1), (2, 3)].map(|(ups, star)| kernel.number_up_star(number, ups, star))
            })
            .collect::<Result<_, _>>()
            .unwrap();
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..150 {
            let [a, b, c, d] = [(); 4].map(|()| games[random.random_range(0..games.len())]);
            games.push(kernel.game(&[a, b], &[c, d]).unwrap());
        }
        for game in games {
            let profile = store.head(game).profile().unwrap().0.map(i16x8::to_array);
            for (k, &stack) in stacks.iter().enumerate() {
                let cuts = store.cuts(kernel.add(game, stack).unwrap());
                assert_eq!(cuts.map(|cut| code(cut).unwrap().0), profile.map(|codes| codes[k]));
            }
        }
    }
}
