//! Incentives, the Norton and Conway products, and the ordinal sum.

use rustc_hash::FxHashMap;

use super::{Compact, Game, Games, Kernel, MemoKey, Player};
use crate::games::limit::CountsSteps;
use crate::games::{Dyadic, Limit, Rational};

impl Kernel<'_> {
    /// The maximal incentives of the given players: `G^L - G` for Left, `G - G^R` for Right.
    pub fn incentives(&mut self, game: Game, players: &[Player]) -> Result<Vec<Game>, Limit> {
        self.descend(|kernel| {
            let mut incentives = Games::new();
            for &player in players {
                for option in kernel.moves(game, player)? {
                    let (plus, minus) = player.orient(option, game);
                    incentives.push(kernel.sub(plus, minus)?);
                }
            }
            kernel.keep_best(&mut incentives, Player::Left)?;
            Ok(incentives.into_vec())
        })
    }

    pub(crate) fn as_integer(&self, game: Game) -> Option<i64> {
        self.store.as_number(game).and_then(Dyadic::to_integer)
    }

    /// The Norton product of `game` by `unit`.
    pub fn norton(&mut self, game: Game, unit: Game) -> Result<Game, Limit> {
        if let Some(copies) = self.as_integer(game) {
            return self.times(copies, unit);
        }
        self.remember(MemoKey::Norton(game, unit), |kernel| {
            let products =
                kernel.map_options(game, |kernel, _, option| kernel.norton(option, unit))?;
            let mut sides = [Games::new(), Games::new()];
            for incentive in kernel.incentives(unit, &Player::BOTH)? {
                let gain = kernel.add(unit, incentive)?;
                for player in Player::BOTH {
                    for &product in &products[player as usize] {
                        sides[player as usize].push(kernel.add_for(product, player, gain)?);
                    }
                }
            }
            kernel.canonicalize(sides)
        })
    }

    /// The Conway product, on canonical forms. Unless both games are numbers, other forms of the
    /// same values may have another product.
    pub fn conway_product(&mut self, g: Game, h: Game) -> Result<Game, Limit> {
        let (g, h) = if g.0 <= h.0 { (g, h) } else { (h, g) };
        if g == Game::ZERO {
            return Ok(g);
        } else if let Some((g, h)) = self.store.as_number(g).zip(self.store.as_number(h)) {
            let product = &Rational::from(g) * &Rational::from(h);
            return self.number(product.to_dyadic().expect("dyadics multiply to a dyadic")?);
        }
        self.remember(MemoKey::Conway(g, h), |kernel| {
            let mut sides = [Games::new(), Games::new()];
            for (of_g, of_h) in itertools::iproduct!(Player::BOTH, Player::BOTH) {
                let owner = if of_g == of_h { Player::Left } else { Player::Right };
                for a in kernel.moves(g, of_g)? {
                    for b in kernel.moves(h, of_h)? {
                        // The option is aH + Gb - ab.
                        let a_h = kernel.conway_product(a, h)?;
                        let g_b = kernel.conway_product(g, b)?;
                        let sum = kernel.add(a_h, g_b)?;
                        let overlap = kernel.conway_product(a, b)?;
                        sides[owner as usize].push(kernel.sub(sum, overlap)?);
                    }
                }
            }
            kernel.canonicalize(sides)
        })
    }

    /// The ordinal sum `{left | right} : branch`, on that form as it is given. `known` holds the
    /// sums that have been found for it.
    pub(crate) fn ordinal_sum_of_form(
        &mut self,
        base: &[Games; 2],
        branch: Game,
        known: &mut FxHashMap<Game, Game>,
    ) -> Result<Game, Limit> {
        if let Some(&sum) = known.get(&branch) {
            return Ok(sum);
        }
        let sum = self.descend(|kernel| {
            let mut sides = kernel.map_options(branch, |kernel, _, option| {
                kernel.ordinal_sum_of_form(base, option, known)
            })?;
            sides.iter_mut().zip(base).for_each(|(side, options)| side.extend_from_slice(options));
            kernel.canonicalize(sides)
        })?;
        known.insert(branch, sum);
        Ok(sum)
    }

    /// The ordinal sum `base : branch`, on the canonical form of `base`.
    pub fn ordinal_sum(&mut self, base: Game, branch: Game) -> Result<Game, Limit> {
        if base == Game::ZERO || branch == Game::ZERO {
            return self.add(base, branch);
        }
        // `*a : *b` is `*(a + b)`, and the ordinal sum of integers of one sign is their sum.
        if let Some((a, b)) = self.store.as_nimber(base).zip(self.store.as_nimber(branch)) {
            return self.store.insert_compact(Compact::new(Dyadic::ZERO, 0, (a + b).into())?);
        }
        let integers = self.as_integer(base).zip(self.as_integer(branch));
        if integers.is_some_and(|(a, b)| a.signum() == b.signum()) {
            return self.add(base, branch);
        }
        self.remember(MemoKey::OrdinalSum(base, branch), |kernel| {
            let mut sides =
                kernel.map_options(branch, |kernel, _, option| kernel.ordinal_sum(base, option))?;
            for player in Player::BOTH {
                sides[player as usize].extend(kernel.moves(base, player)?);
            }
            kernel.canonicalize(sides)
        })
    }
}
