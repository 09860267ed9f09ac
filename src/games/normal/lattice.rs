//! The games born by day `n` form a distributive lattice (Calistrate, Paulhus and Wolfe).
//!
//! Everything here is found from the games born by the day before, so day 4 needs only the 1,474
//! games of day 3. Below, `k` is any of those earlier games, and `a <| b` means that `a >= b` fails.

use super::{Game, Games, Kernel, Player};
use crate::games::limit::{CountsSteps, reachable};
use crate::games::{Dyadic, Limit};

/// The lattice of one day. The games given to its methods must be born by that day.
pub(crate) struct Lattice {
    day: u8,
    /// The games born by the day before.
    earlier: Vec<Game>,
    /// The games with exactly one lower cover: each `k`, and each `{k | 1 - n}`.
    irreducibles: Vec<Game>,
}

impl Lattice {
    /// The last day that has a lattice here. The next would need a list of all the games born by day 4.
    pub(crate) const LAST_DAY: u8 = 4;

    /// The lattice of day 0, which is the one game 0.
    pub(crate) fn first() -> Self {
        Self { day: 0, earlier: Vec::new(), irreducibles: Vec::new() }
    }

    /// The lattice of the next day.
    pub(crate) fn next(&self, kernel: &mut Kernel<'_>) -> Result<Self, Limit> {
        let least = kernel.number(Dyadic::from(-i32::from(self.day)))?;
        // Every game of this day is reached from the least by a chain of covers.
        let earlier = reachable(least, |game, found| {
            found.extend(self.upper_covers(kernel, game)?);
            Ok(())
        })?;
        let mut irreducibles = earlier.clone();
        for &game in &earlier {
            irreducibles.push(kernel.game(&[game], &[least])?);
        }
        Ok(Self { day: self.day + 1, earlier, irreducibles })
    }

    pub(crate) fn is_join_irreducible(&self, game: Game) -> bool {
        self.irreducibles.contains(&game)
    }

    /// The least game of the day that is at least `g` and `h`: `{k <| g or k <| h | g <| k and h <| k}`.
    pub(crate) fn join(&self, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<Game, Limit> {
        kernel.step_counter.spend(4 * self.earlier.len())?;
        let mut left = Games::new();
        let mut right = Games::new();
        for &k in self.earlier.iter().rev() {
            if !kernel.le(g, k)? || !kernel.le(h, k)? {
                left.push(k);
            }
        }
        for &k in &self.earlier {
            if !kernel.le(k, g)? && !kernel.le(k, h)? {
                right.push(k);
            }
        }
        // The earlier games ascend, so each side lists its best first, and the rest are soon dropped.
        kernel.game(&left, &right)
    }

    pub(crate) fn meet(&self, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<Game, Limit> {
        let minus_g = kernel.neg(g)?;
        let minus_h = kernel.neg(h)?;
        let join = self.join(kernel, minus_g, minus_h)?;
        kernel.neg(join)
    }

    /// The length of a chain of covers from the least game, which is the number of
    /// join-irreducibles that are at most this game.
    pub(crate) fn rank(&self, kernel: &mut Kernel<'_>, game: Game) -> Result<u64, Limit> {
        kernel.step_counter.spend(2 * self.earlier.len())?;
        let mut rank = 0;
        for &k in &self.earlier {
            rank += u64::from(!kernel.le(game, k)?) + u64::from(kernel.le(k, game)?);
        }
        Ok(rank)
    }

    /// The games just above this one. Take the join-irreducibles that are not at most the game:
    /// the covers are its joins with the minimal ones.
    pub(crate) fn upper_covers(&self, kernel: &mut Kernel<'_>, game: Game) -> Result<Games, Limit> {
        kernel.descend(|kernel| {
            kernel.step_counter.spend(self.irreducibles.len())?;
            let mut outside = Games::new();
            for &irreducible in &self.irreducibles {
                if !kernel.le(irreducible, game)? {
                    outside.push(irreducible);
                }
            }
            kernel.remove_dominated(&mut outside, Player::Right, Kernel::le)?;
            outside.into_iter().map(|irreducible| self.join(kernel, game, irreducible)).collect()
        })
    }

    pub(crate) fn lower_covers(&self, kernel: &mut Kernel<'_>, game: Game) -> Result<Games, Limit> {
        let negative = kernel.neg(game)?;
        self.upper_covers(kernel, negative)?.into_iter().map(|cover| kernel.neg(cover)).collect()
    }
}
