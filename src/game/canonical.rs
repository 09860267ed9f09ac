//! Canonical form: remove dominated options and bypass reversible ones, until neither is left.
//!
//! The options that come in are canonical already, since they are handles. A form that equals a
//! number is recognized from its options' cuts first, and is never simplified.

use rustc_hash::FxHashMap;

use super::order::{CHEAP_STEPS, le_by_cuts};
use super::{Game, Games, Kernel, Player};
use crate::limit::Budgeted;
use crate::number::Cut;
use crate::{Dyadic, Limit};

/// What the cuts of a form's options say about it.
enum Shape {
    /// It equals the simplest number that fits between its options.
    Number(Dyadic),
    /// It is no number, and has these cuts.
    Other([Cut; 2]),
}

/// A form that is being simplified. It has no handle yet, and is no number.
struct Draft {
    sides: [Games; 2],
    cuts: [Cut; 2],
    /// Costly comparisons with the form. Simplifying keeps its value, so they stay true.
    known: FxHashMap<(Player, Game), bool>,
}

impl Kernel<'_> {
    /// The game `{left | right}`. The options may repeat, and may be dominated or reversible.
    pub fn game(&mut self, left: &[Game], right: &[Game]) -> Result<Game, Limit> {
        self.canonicalize([Games::from_slice(left), Games::from_slice(right)])
    }

    pub(crate) fn canonicalize(&mut self, mut sides: [Games; 2]) -> Result<Game, Limit> {
        let cuts = match self.shape(&sides[0], &sides[1])? {
            Shape::Other(cuts) => cuts,
            Shape::Number(number) => return self.number(number),
        };
        self.descend(|kernel| {
            for player in Player::BOTH {
                kernel.remove_dominated(&mut sides[player as usize], player, Self::le)?;
            }
            let mut draft = Draft { sides, cuts, known: FxHashMap::default() };
            for player in Player::BOTH {
                let bypassed = kernel.bypass(
                    &draft.sides[player as usize].clone(),
                    player,
                    |kernel, reply| kernel.draft_is_as_good(&mut draft, player, reply),
                )?;
                if let Some(mut side) = bypassed {
                    kernel.remove_dominated(&mut side, player, Self::le)?;
                    draft.sides[player as usize] = side;
                }
            }
            let [left, right] = &mut draft.sides;
            kernel.store.insert_canonical(left, right, cuts)
        })
    }

    /// The game of a form that is known to be canonical already.
    pub(crate) fn adopt(&mut self, [mut left, mut right]: [Games; 2]) -> Result<Game, Limit> {
        match self.shape(&left, &right)? {
            Shape::Other(cuts) => self.store.insert_canonical(&mut left, &mut right, cuts),
            Shape::Number(number) => self.number(number),
        }
    }

    #[inline]
    fn shape(&self, left: &[Game], right: &[Game]) -> Result<Shape, Limit> {
        let low = left.iter().map(|&option| self.store.cuts(option)[1]).max();
        let high = right.iter().map(|&option| self.store.cuts(option)[0]).min();
        if let Some((low, high)) = low.zip(high).filter(|(low, high)| low >= high) {
            return Ok(Shape::Other([low, high]));
        }
        Ok(Shape::Number(Dyadic::simplest(low, high)?.expect("the cuts leave a gap")))
    }

    /// Keeps the options that are best for `player` under the order `le`, once each.
    pub(crate) fn remove_dominated(
        &mut self,
        options: &mut Games,
        player: Player,
        le: impl Fn(&mut Self, Game, Game) -> Result<bool, Limit>,
    ) -> Result<(), Limit> {
        let no_better = |kernel: &mut Self, a, b| {
            let (a, b) = player.orient(a, b);
            le(kernel, a, b)
        };
        let mut kept = options.len().min(1);
        let slots = options.as_mut_slice();
        'options: for next in 1..slots.len() {
            let option = slots[next];
            self.budget.spend(2 * kept)?;
            let mut index = 0;
            while index < kept {
                if no_better(self, option, slots[index])? {
                    continue 'options;
                } else if no_better(self, slots[index], option)? {
                    kept -= 1;
                    slots[index] = slots[kept];
                } else {
                    index += 1;
                }
            }
            slots[kept] = option;
            kept += 1;
        }
        options.truncate(kept);
        Ok(())
    }

    /// Replaces each option that has a reply which `reverses` it by `player`'s options from that
    /// reply. Returns `None` if no option is reversible.
    #[inline]
    pub(super) fn bypass(
        &mut self,
        options: &[Game],
        player: Player,
        mut reverses: impl FnMut(&mut Self, Game) -> Result<bool, Limit>,
    ) -> Result<Option<Games>, Limit> {
        let (mut kept, mut added) = (Games::new(), Games::new());
        let mut given = options.iter().copied();
        let mut changed = false;
        'options: while let Some(option) = given.next().or_else(|| added.pop()) {
            for reply in self.moves(option, player.opponent())? {
                if reverses(self, reply)? {
                    added.extend(self.moves(reply, player)?);
                    changed = true;
                    continue 'options;
                }
            }
            kept.push(option);
        }
        Ok(changed.then_some(kept))
    }

    /// Whether `player` likes the draft at least as much as `other`: for Left, `other <= draft`.
    fn draft_is_as_good(
        &mut self,
        draft: &mut Draft,
        player: Player,
        other: Game,
    ) -> Result<bool, Limit> {
        let (low, high) = player.orient(self.store.cuts(other), draft.cuts);
        if let Some(known) = le_by_cuts(low, high) {
            return Ok(known);
        }
        if let Some(&known) = draft.known.get(&(player, other)) {
            return Ok(known);
        }
        let opponent = player.opponent();
        self.budget.spend(draft.sides[opponent as usize].len())?;
        for &option in &draft.sides[opponent as usize] {
            let (low, high) = player.orient(option, other);
            if self.le(low, high)? {
                return Ok(false);
            }
        }
        self.descend(|kernel| {
            let start = kernel.budget.steps();
            let mut result = true;
            for option in kernel.moves(other, player)? {
                if kernel.draft_is_as_good(draft, opponent, option)? {
                    result = false;
                    break;
                }
            }
            if kernel.budget.steps() - start > CHEAP_STEPS {
                draft.known.insert((player, other), result);
            }
            Ok(result)
        })
    }
}
