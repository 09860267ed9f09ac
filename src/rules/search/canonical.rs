//! Canonical forms in normal play, as what a search finds.

use smallvec::SmallVec;

use super::{Evaluator, Recent, SharedMap, Sides, Table};
use crate::games::limit::CountsSteps;
use crate::games::{Dyadic, Game, Kernel, Limit};

/// Sums of the games of one store. Unlike those that a kernel remembers, none is ever forgotten.
pub(crate) type Sums = SharedMap<[Game; 2], Game>;

pub(crate) struct Canonical<'a> {
    sums: &'a Sums,
    recent_sums: Recent<[Game; 2], Game>,
}

#[inline]
fn ordered(g: Game, h: Game) -> [Game; 2] {
    if g.0 <= h.0 { [g, h] } else { [h, g] }
}

fn shared_sum(sums: &Sums, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<Game, Limit> {
    let pair = ordered(g, h);
    if pair[0] == Game::ZERO {
        return Ok(pair[1]);
    } else if let Some(sum) = sums.get(&pair) {
        return Ok(sum);
    }
    let sum = kernel.descend(|kernel| {
        kernel.add_by_options(g, h, |kernel, g, h| shared_sum(sums, kernel, g, h))
    })?;
    sums.insert(pair, sum, kernel)?;
    Ok(sum)
}

impl<'a> Canonical<'a> {
    /// One thread's evaluator, which caches 2 to the power `bits` sums.
    pub fn new(sums: &'a Sums, bits: u32) -> Self {
        Self { sums, recent_sums: Recent::new(bits) }
    }

    #[inline]
    pub fn add(&mut self, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<Game, Limit> {
        let pair = ordered(g, h);
        if pair[0] == Game::ZERO {
            return Ok(pair[1]);
        }
        self.recent_sums.get_or_compute(pair, || shared_sum(self.sums, kernel, g, h))
    }
}

impl Evaluator for Canonical<'_> {
    type Value = Game;

    const SPLITS: bool = true;

    /// If both players have the same nimbers as options, it is the least nimber that is none of them.
    #[inline]
    fn evaluate(&mut self, kernel: &mut Kernel<'_>, sides: Sides<'_, Game>) -> Result<Game, Limit> {
        let right = sides.right.unwrap_or(sides.left);
        if sides.right.is_some_and(|right| right != sides.left) {
            return kernel.game(sides.left, right);
        }
        let mut is_taken = SmallVec::<[bool; 64]>::from_elem(false, sides.left.len() + 1);
        for &option in sides.left {
            let Some(nimber) = kernel.store.as_nimber(option) else {
                return kernel.game(sides.left, right);
            };
            if let Some(is_taken) = is_taken.get_mut(nimber as usize) {
                *is_taken = true;
            }
        }
        let least = is_taken.iter().take_while(|&&is_taken| is_taken).count();
        kernel.number_up_star(Dyadic::ZERO, 0, least as u64)
    }

    #[inline]
    fn sum(&mut self, kernel: &mut Kernel<'_>, values: &[Game]) -> Result<Game, Limit> {
        // The newest value is likely the largest, so it is added last, and only once.
        let Some((&first, rest)) = values.split_first() else { return Ok(Game::ZERO) };
        let mut newest = first;
        let mut others = Game::ZERO;
        for &value in rest {
            let [older, newer] = ordered(value, newest);
            others = self.add(kernel, others, older)?;
            newest = newer;
        }
        self.add(kernel, newest, others)
    }

    #[inline]
    fn negative(&mut self, kernel: &mut Kernel<'_>, value: Game) -> Result<Game, Limit> {
        kernel.neg(value)
    }

    fn grow_cache(&mut self, bits: u32) {
        self.recent_sums = Recent::new(bits);
    }
}
