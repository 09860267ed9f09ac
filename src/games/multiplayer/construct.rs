//! Making forms from forms and from numbers: sums, permutations, inverses, and number games.

use itertools::Itertools;

use super::form::MemoKey;
use super::{Error, Form, Forms, MAX_PLAYERS, Vector};
use crate::games::limit::CountsSteps;
use crate::games::{Dyadic, Limit};

impl Forms<'_> {
    /// The sum: a player moves in either form.
    pub fn add(&mut self, g: Form, h: Form) -> Result<Form, Limit> {
        if g == self.zero() {
            return Ok(h);
        } else if h == self.zero() {
            return Ok(g);
        }
        self.remember(MemoKey::Add(g, h), |forms| {
            forms.build(|forms, player| {
                let in_g = forms.options(g, player).map(|option| (option, h));
                let in_h = forms.options(h, player).map(|option| (g, option));
                in_g.chain(in_h).map(|(g, h)| forms.add(g, h)).collect()
            })
        })
    }

    /// The sum of `term(index)` over the indices.
    pub(crate) fn sum(
        &mut self,
        indices: impl IntoIterator<Item = usize>,
        term: impl Fn(&mut Self, usize) -> Result<Form, Limit>,
    ) -> Result<Form, Limit> {
        self.descend(|forms| {
            indices.into_iter().try_fold(forms.zero(), |total, index| {
                forms.step_counter.spend(4)?;
                let term = term(forms, index)?;
                forms.add(total, term)
            })
        })
    }

    /// The form in which player `images[i]` has the moves that player `i` had, throughout.
    pub fn permute(&mut self, form: Form, images: &[usize]) -> Result<Form, Error> {
        self.check_entries(images.len())?;
        if !images.iter().copied().sorted().eq(0..self.players()) {
            return Err(Error::Permutation);
        }
        let mut sources = [0; MAX_PLAYERS];
        for (player, &image) in (0..).zip(images) {
            sources[image] = player;
        }
        Ok(self.permuted(form, sources)?)
    }

    fn permuted(&mut self, form: Form, sources: [u8; MAX_PLAYERS]) -> Result<Form, Limit> {
        self.remember(MemoKey::Permute(form, sources), |forms| {
            forms.build(|forms, player| {
                let options = forms.options(form, sources[player].into());
                options.map(|option| forms.permuted(option, sources)).collect()
            })
        })
    }

    /// The sum of the form's other cyclic shifts. Added to a number game, it gives the value zero
    /// (Corollary 9). For two players it is the negative.
    pub fn inverse(&mut self, form: Form) -> Result<Form, Limit> {
        let players = self.players();
        self.sum(1..players, |forms, shift| {
            forms.permuted(form, std::array::from_fn(|player| ((player + shift) % players) as u8))
        })
    }

    /// The number game in which `player` leads everyone else by `moves` (Lemma 11).
    pub fn lead(&mut self, player: usize, moves: Dyadic) -> Result<Form, Error> {
        if player >= self.players() {
            return Err(Error::NoSuchPlayer(player));
        }
        Ok(self.lead_form(player, moves)?)
    }

    fn lead_form(&mut self, leader: usize, moves: Dyadic) -> Result<Form, Limit> {
        self.remember(MemoKey::Lead(leader, moves), |forms| {
            if moves < Dyadic::ZERO {
                let others = (0..forms.players()).filter(|&other| other != leader);
                return forms.sum(others, |forms, other| forms.lead_form(other, -moves));
            }
            let (less, more) = moves.parents()?;
            forms.build(|forms, player| {
                let remaining = if player == leader { less } else { more.map(|more| -more) };
                remaining.into_iter().map(|moves| forms.lead_form(player, moves)).collect()
            })
        })
    }

    /// A number game of the given value (Theorem 10). It need not be the earliest.
    pub fn with_value(&mut self, value: &Vector) -> Result<Form, Error> {
        self.check_entries(value.players())?;
        let last = value.least().players().next().unwrap_or(0);
        let lead = |it: &mut Self, player| it.lead_form(player, value.difference(player, last)?);
        Ok(self.sum(0..self.players(), lead)?)
    }
}
