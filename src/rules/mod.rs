//! Games given by their moves, and the search that values their positions. No job is known here.

mod built_in;
mod builtin;
mod calculator;
mod forecast;
mod grid;
mod moves;
mod notation;
mod recent;
mod search;
mod solver;
mod space;
mod sums;

use std::fmt::Debug;
use std::hash::Hash;

pub(crate) use builtin::AnyRules;
pub(crate) use calculator::Calculator;
pub(crate) use notation::{Diagram, Graph, ParseError, Position, Symbol};
pub use solver::{SolveError, Solver};
pub(crate) use space::{Board, Codes, Positions, Solved, Space, UnitSize};

use crate::games::Player;

/// The rules of a two-player game in which the last player to move wins.
///
/// Only [`Self::moves`] is needed. The other methods save time, and a wrong one gives wrong values.
pub trait Ruleset {
    /// What a player faces. It prints with `Debug` in the error about a cycle of moves.
    type Position: Clone + Eq + Hash + Debug;

    /// Adds to the empty list `moves` each position that `player` can move to.
    fn moves(&self, position: &Self::Position, player: Player, moves: &mut Vec<Self::Position>);

    /// Adds to the empty list `parts` some positions whose sum has the value of this one.
    ///
    /// Each part is valued from its moves, and is not split again. A part in which nobody can ever
    /// move may be left out.
    fn split(&self, position: &Self::Position, parts: &mut Vec<Self::Position>) {
        parts.push(position.clone());
    }

    /// The part under which this one is remembered, such as the least of its reflections, and
    /// whether that one has the negative of its value, rather than the same.
    fn representative(&self, part: Self::Position) -> (Self::Position, bool) {
        (part, false)
    }

    /// Whether both players always have the same moves. Only Left's are then asked for.
    fn is_impartial(&self) -> bool {
        false
    }
}
