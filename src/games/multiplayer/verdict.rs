//! Who loses a form: its loser set, its losers under each order of play, and its value.
//!
//! Together these are the form's [`Verdict`]. It depends only on the verdicts of the options, which
//! each player's [`Summary`] gathers, in any order and with any repeats.

use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Block, Failure, Form, Forms, Losers, MAX_PLAYERS, PlayerSet, Vector, decide};
use crate::games::limit::{ARC_BYTES, CountsSteps};
use crate::games::{Dyadic, Limit, bits};

/// All that the theory says about who loses a form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    pub(crate) loser_set: Option<PlayerSet>,
    pub(crate) losers: Losers,
    pub(crate) quasi_value: Option<Vector>,
    pub(crate) number_game: bool,
}

impl Verdict {
    /// The loser set. Most forms have none.
    pub fn loser_set(&self) -> Option<PlayerSet> {
        self.loser_set
    }

    /// The losers under each order of play.
    pub fn losers(&self) -> &Losers {
        &self.losers
    }

    /// The value, if the form is a number game.
    pub fn value(&self) -> Option<&Vector> {
        self.quasi_value().filter(|_| self.number_game)
    }

    /// The value, if the form is a quasi number game.
    pub fn quasi_value(&self) -> Option<&Vector> {
        self.quasi_value.as_ref()
    }

    /// The verdict on a form, from a summary of each player's options.
    pub(crate) fn new(sides: &[&Summary]) -> Result<Self, Limit> {
        let values: Option<SmallVec<[&[Vector]; MAX_PLAYERS]>> =
            sides.iter().map(|side| side.quasi_values.as_deref()).collect();
        let (quasi_value, failure) = values.map_or(Ok((None, None)), |values| decide(&values))?;
        let options_are_numbers = sides.iter().all(|side| side.number_games);
        Ok(Self {
            loser_set: loser_set(sides),
            losers: Losers(sides.iter().map(|side| side.block.clone()).collect()),
            number_game: options_are_numbers && quasi_value.is_some() && failure.is_none(),
            quasi_value,
        })
    }

    /// If some option has no quasi value, then neither has the form, and this is its loser set (empty
    /// if it has none). Otherwise `None`.
    pub(crate) fn loser_set_if_valueless(sides: &[&Summary]) -> Option<PlayerSet> {
        let is_valueless = sides.iter().any(|side| side.quasi_values.is_none());
        is_valueless.then(|| loser_set(sides).unwrap_or_default())
    }
}

/// Let `S` be the players `i` all of whose options have the loser set `{i}`. `S` is the loser set if
/// it is not empty, and for each `i` in `S`, each player `j` outside `S` has an option whose loser
/// set holds `i` and lies within `S` and `j`.
fn loser_set(sides: &[&Summary]) -> Option<PlayerSet> {
    let only_themselves = |player: usize| sides[player].loser_sets & !(1 << (1 << player)) == 0;
    let set = PlayerSet::of((0..sides.len()).filter(|&player| only_themselves(player)));
    let keeps_all_losing = |player: usize| {
        let mut kept = 0;
        bits::for_each(&[sides[player].loser_sets], |losers| {
            if losers as u8 & !(set.0 | 1 << player) == 0 {
                kept |= losers as u8;
            }
        });
        kept & set.0 == set.0
    };
    let holds = |player| set.contains(player) || keeps_all_losing(player);
    (set.0 != 0 && (0..sides.len()).all(holds)).then_some(set)
}

/// What matters to the verdict about one player's set of options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Summary {
    /// Bit `U` is set when an option has the loser set `U`, and bit 0 when one has none.
    loser_sets: u64,
    block: Block,
    /// The options' quasi values, sorted, if all have one.
    quasi_values: Option<Vec<Vector>>,
    number_games: bool,
}

impl Summary {
    /// The summary of no options.
    pub(crate) fn empty(players: usize, player: usize) -> Self {
        Self {
            loser_sets: 0,
            block: Block::stuck(players, player),
            quasi_values: Some(Vec::new()),
            number_games: true,
        }
    }

    pub(crate) fn block(&self) -> &Block {
        &self.block
    }

    /// The summary of one option.
    pub(crate) fn of(option: &Verdict, player: usize) -> Self {
        Self {
            loser_sets: 1 << option.loser_set.unwrap_or_default().0,
            block: Block::after(&option.losers, player),
            quasi_values: option.quasi_value().map(|value| vec![value.clone()]),
            number_games: option.number_game,
        }
    }

    /// The summary of the options of both.
    pub(crate) fn join(&self, other: &Self, player: usize) -> Self {
        let values = self.quasi_values.as_ref().zip(other.quasi_values.as_ref());
        Self {
            loser_sets: self.loser_sets | other.loser_sets,
            block: self.block.join(&other.block, player),
            quasi_values: values.map(|(a, b)| a.iter().merge(b).dedup().cloned().collect()),
            number_games: self.number_games && other.number_games,
        }
    }
}

impl Forms<'_> {
    /// The loser set, the losers under each order, and the value of a form.
    pub fn verdict(&mut self, form: Form) -> Result<Arc<Verdict>, Limit> {
        if let Some(verdict) = self.verdicts.get(&form) {
            return Ok(Arc::clone(verdict));
        }
        let sides = self.summaries(form)?;
        let verdict = Arc::new(Verdict::new(&sides.iter().collect_vec())?);
        let lists = size_of_val(&*verdict.losers.0) + self.players() * size_of::<Dyadic>();
        let bytes = 3 * ARC_BYTES + size_of::<Verdict>() + lists;
        self.verdicts.insert_owning(form, Arc::clone(&verdict), bytes, &self.step_counter)?;
        Ok(verdict)
    }

    fn summaries(&mut self, form: Form) -> Result<Vec<Summary>, Limit> {
        let players = self.players();
        self.descend(|forms| {
            let summarize = |player| {
                let mut summary = Summary::empty(players, player);
                for option in forms.options(form, player) {
                    summary = summary.join(&Summary::of(&*forms.verdict(option)?, player), player);
                    let values = summary.quasi_values.as_ref().map_or(0, Vec::len);
                    forms.step_counter.spend(32 + values)?;
                }
                Ok(summary)
            };
            (0..players).map(summarize).collect()
        })
    }

    /// Why a form is no number game, or `None` if it is one.
    pub(crate) fn failure(&mut self, form: Form) -> Result<Option<Failure>, Limit> {
        let sides = self.summaries(form)?;
        if let Some(player) = sides.iter().position(|side| !side.number_games) {
            return Ok(Some(Failure::Option(player + 1)));
        }
        let values = sides.iter().filter_map(|side| side.quasi_values.as_deref()).collect_vec();
        Ok(decide(&values)?.1)
    }
}
