//! Impartial forms, in which every player has the same options. The players take turns, and the
//! last to move wins.
//!
//! **Propp's outcome** says who can win against all the others. It is N, the next player, if some
//! option is P. The classes O1, O2, ... and last P each need all options in the class before, and 0
//! is P. Otherwise it is Q: nobody can. With three players the one class between is called O.
//!
//! **Li's outcome** has each player rank the last mover first, the one before second, and so on.
//! It is 0 for 0, and otherwise one more than the least among the options, modulo the number of
//! players. The winner makes the move with that number, where 0 means the previous player.

use super::{Form, Forms};
use crate::games::Limit;
use crate::games::limit::{CountsSteps, MAX_OPTIONS};

/// Who wins an impartial form, by Propp's rule and by Li's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Winners {
    pub(crate) players: u8,
    /// The turn of the player who can win alone, from 0 for the next. `players` if nobody can.
    pub(crate) propp: u8,
    pub(crate) li: u8,
}

/// The outcomes among the options of an impartial form, which decide its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reachable {
    /// Each field has one bit for each outcome that occurs.
    propp: u8,
    li: u8,
}

impl Reachable {
    pub(crate) fn of(option: Winners) -> Self {
        Self { propp: 1 << option.propp, li: 1 << option.li }
    }

    pub(crate) fn join(self, other: Self) -> Self {
        let li = self.li | other.li;
        // Only the least of Li's outcomes matters.
        Self { propp: self.propp | other.propp, li: li & li.wrapping_neg() }
    }

    /// The winners of the form with these options.
    pub(crate) fn winners(self, players: usize) -> Winners {
        let players = players as u8;
        let previous = players - 1;
        let next_after = |outcomes: u8| outcomes.trailing_zeros() as u8 + 1;
        let propp = match self.propp {
            0 => return Winners { players, propp: previous, li: 0 },
            outcomes if outcomes >> previous & 1 == 1 => 0,
            outcomes if outcomes.is_power_of_two() => next_after(outcomes).min(players),
            _ => players,
        };
        Winners { players, propp, li: next_after(self.li) % players }
    }
}

impl Winners {
    /// Propp's outcome: `N`, `O` or `O1` to `O4`, `P`, or `Q`.
    pub fn propp(self) -> &'static str {
        match self.propp {
            0 => "N",
            turn if turn == self.players => "Q",
            turn if turn == self.players - 1 => "P",
            _ if self.players == 3 => "O",
            turn => ["O1", "O2", "O3", "O4"][usize::from(turn) - 1],
        }
    }

    /// Li's outcome: which move the winner makes, from 1, or 0 for the previous player.
    pub fn li(self) -> usize {
        self.li.into()
    }
}

impl Forms<'_> {
    /// The form in which every player has these options.
    pub fn impartial(&mut self, options: &[Form]) -> Result<Form, Limit> {
        self.with_options(|_| options.iter().copied())
    }

    /// A heap of Nim, which any player may reduce to any smaller heap.
    pub fn nimber(&mut self, size: u64) -> Result<Form, Limit> {
        if size > MAX_OPTIONS {
            return Err(Limit::Options);
        }
        self.descend(|forms| {
            let mut smaller = Vec::new();
            for _ in 0..size {
                smaller.push(forms.impartial(&smaller)?);
            }
            forms.impartial(&smaller)
        })
    }

    /// Who wins, if the form is impartial.
    pub fn winners(&mut self, form: Form) -> Result<Option<Winners>, Limit> {
        if let Some(&known) = self.winners.get(&form) {
            return Ok(known);
        }
        let winners = self.descend(|forms| -> Result<_, Limit> {
            let players = forms.players();
            let options = forms.options(form, 0);
            forms.step_counter.spend(players * options.len())?;
            if !(1..players).all(|player| forms.options(form, player).eq(options.clone())) {
                return Ok(None);
            }
            let mut reachable = Reachable::default();
            for option in options {
                let Some(winners) = forms.winners(option)? else { return Ok(None) };
                reachable = reachable.join(Reachable::of(winners));
            }
            Ok(Some(reachable.winners(players)))
        })?;
        self.winners.insert(form, winners, &self.step_counter)?;
        Ok(winners)
    }
}
