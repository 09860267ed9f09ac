//! The moves of a built-in ruleset or of a rules file, with positions as text.

use crate::games::Player;
use crate::rules::{AnyRules, Shape};
use crate::runtime::Result;

/// What the positions of a ruleset are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayedOn {
    /// Lists of numbers.
    Heaps,
    /// Grids or graphs, with no stones of the players'.
    Cells,
    /// Grids or graphs, with stones.
    Stones,
    /// Graphs with coloured edges.
    Edges,
}

impl PlayedOn {
    /// That of the ruleset with this name, or in this rules file.
    pub fn of(ruleset: &str) -> Result<Self> {
        let rules = AnyRules::read(ruleset)?;
        Ok(match rules.description().shape {
            Shape::Heaps | Shape::Vector(_) => Self::Heaps,
            Shape::Picture => Self::Edges,
            _ if rules.description().has_stones() => Self::Stones,
            _ => Self::Cells,
        })
    }
}

/// The positions that a player can move to, each once. `ruleset` is a name, or a rules file.
///
/// ```
/// use gamecensus::{Player, ruleset};
///
/// assert_eq!(ruleset::options("clobber", "xoo", Player::Left)?, [".xo"]);
/// # Ok::<(), gamecensus::Error>(())
/// ```
pub fn options(ruleset: &str, position: &str, player: Player) -> Result<Vec<String>> {
    let rules = AnyRules::read(ruleset)?;
    let moves = rules.moves(&rules.read_position(position)?, player)?;
    Ok(moves.iter().map(ToString::to_string).collect())
}
