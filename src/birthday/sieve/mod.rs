//! Building a day's games from the games before it, without building any one game.
//!
//! A *side* is one player's set of options, drawn from the [`Base`] of earlier games. A game born
//! on the day is a tuple of sides. There are far too many tuples to try, but few *keys*: short
//! summaries of a side that are all that matters about it. A [`Model`] gives each side its keys,
//! and says which tuples of keys are games and what their facts are.
//!
//! The families put these pieces together. Nothing here knows which families there are.

mod automaton;
mod base;
mod bounds;
pub(crate) mod misere;
mod misere_order;
mod model;
pub(crate) mod normal;
mod relations;
mod scaffold;
mod sets;
mod tally;

pub(crate) use automaton::{Automaton, AutomatonBuilder};
pub(crate) use base::{Base, SideList};
pub(crate) use bounds::Bounds;
pub(crate) use misere::Moves;
pub(crate) use model::{
    Cursor, FamilyRules, Keys, Model, PackedKeys, PlayerSides, SideKey, advance_all,
};
pub(crate) use relations::{Relations, Shift};
pub(crate) use scaffold::{Scaffold, value_facts};
pub(crate) use sets::{MAX_BITS, SideSet, Walker, reserve_comparisons, subsets};
pub(crate) use tally::KeyCounts;
