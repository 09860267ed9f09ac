//! Fully expanded forms: only braces, bars, commas and `0`, with options sorted bytewise.

use std::hash::Hash;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Notation;
use crate::limit::{Budget, Budgeted, MAX_LENGTH};
use crate::multiplayer::{Form, Forms};
use crate::{Game, Limit, Player, Store};

/// The expanded text of a form.
pub(crate) fn expand(forms: &Forms<'_>, form: Form, notation: Notation) -> Result<String, Limit> {
    let options = |form, player| Ok(forms.options(form, player).collect());
    Expansion::text(forms.players(), &options, form, notation)
}

/// The expanded text of a game's canonical form.
pub(crate) fn expand_game(store: &Store, game: Game, notation: Notation) -> Result<String, Limit> {
    let options = |game, player: usize| Ok(store.options(game, Player::BOTH[player])?.collect());
    Expansion::text(2, &options, game, notation)
}

type OptionsOf<'a, T> = &'a dyn Fn(T, usize) -> Result<Vec<T>, Limit>;

struct Expansion<'a, T> {
    players: usize,
    options: OptionsOf<'a, T>,
    texts: FxHashMap<T, Rc<str>>,
}

impl<'a, T: Copy + Eq + Hash> Expansion<'a, T> {
    fn text(
        players: usize,
        options: OptionsOf<'a, T>,
        root: T,
        notation: Notation,
    ) -> Result<String, Limit> {
        let mut expansion = Self { players, options, texts: FxHashMap::default() };
        let text = expansion.ascii(&mut Budget::default(), root)?;
        Ok(match notation {
            Notation::Latex => text
                .replace('{', "\\{")
                .replace('}', "\\}")
                .replace('|', "\\,|\\,")
                .replace("\\,\\,", "\\,"),
            _ => text.to_string(),
        })
    }

    fn ascii(&mut self, budget: &mut Budget, position: T) -> Result<Rc<str>, Limit> {
        if let Some(text) = self.texts.get(&position) {
            return Ok(Rc::clone(text));
        }
        let text: Rc<str> = budget.descend(|budget| {
            let (mut sides, mut length) = (Vec::new(), 0);
            for player in 0..self.players {
                let mut side = Vec::new();
                for option in (self.options)(position, player)? {
                    side.push(self.ascii(budget, option)?);
                    length += side[side.len() - 1].len() + 1;
                }
                if length > MAX_LENGTH {
                    return Err(Limit::Length);
                }
                side.sort_unstable();
                sides.push(side.join(","));
            }
            budget.spend(length / 4)?;
            Ok(if length == 0 {
                "0".into()
            } else {
                format!("{{{}}}", sides.iter().format("|")).into()
            })
        })?;
        self.texts.insert(position, Rc::clone(&text));
        Ok(text)
    }
}
