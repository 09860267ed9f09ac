//! The images of a pattern, and the transformations under which a game's moves stay the same.
//!
//! If a transformation takes each player's patterns to that player's own, it keeps every value. If it
//! takes them to the opponent's, it negates every value. Patterns are compared as they are written,
//! so a symmetry may be missed, but none is ever claimed falsely.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::pattern::{Block, Cell, Pattern};
use crate::rules::Symbol;
use crate::rules::grid::Symmetries;

/// The directions in which a move that is written once may be made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Turns {
    #[default]
    All,
    /// Reflections, but rows never become columns.
    Flips,
    None,
}

impl Turns {
    /// Some patterns in all these directions, in order and each once.
    pub fn images(self, patterns: &[Pattern]) -> Vec<Pattern> {
        let allowed = match self {
            Self::All => Symmetries::OF_SQUARE.allowed,
            Self::Flips => Symmetries::REFLECTIONS.allowed,
            Self::None => 1,
        };
        let transformations = (0..u16::BITS).filter(|number| allowed >> number & 1 == 1);
        transformations.flat_map(|number| transformed(patterns, number)).sorted().dedup().collect()
    }
}

/// The symmetries of a game, given each player's patterns in order.
pub(super) fn symmetries([left, right]: &[Vec<Pattern>; 2]) -> Symmetries {
    let mut found = Symmetries { allowed: 0, negating: 0 };
    for number in 0..u16::BITS {
        let images = [transformed(left, number), transformed(right, number)];
        if images.iter().eq([left, right]) {
            found.allowed |= 1 << number;
        } else if images.iter().eq([right, left]) {
            found.allowed |= 1 << number;
            found.negating |= 1 << number;
        }
    }
    found
}

/// The images of some patterns under one transformation, in order.
fn transformed(patterns: &[Pattern], number: u32) -> Vec<Pattern> {
    let image = |pattern: &Pattern| {
        let mut image = pattern.clone();
        if number & Symmetries::TURN != 0 {
            image.blocks.iter_mut().for_each(turn);
            image.is_vertical = !image.is_vertical && image.blocks.len() > 1;
        }
        if number & Symmetries::FLIP != 0 {
            image.blocks.iter_mut().for_each(|block| block.rows.reverse());
        }
        let rows = image.blocks.iter_mut().flat_map(|block| &mut block.rows);
        for row in rows {
            if number & Symmetries::MIRROR != 0 {
                row.reverse();
            }
            if number & Symmetries::RECOLOUR != 0 {
                row.iter_mut().for_each(recolour);
            }
        }
        let along_its_line = if image.is_vertical { Symmetries::FLIP } else { Symmetries::MIRROR };
        if number & along_its_line != 0 {
            image.blocks.reverse();
        }
        image
    };
    patterns.iter().map(image).sorted().collect()
}

fn turn(block: &mut Block) {
    let column = |x: usize| block.rows.iter().map(|row| row[x]).collect();
    block.rows = (0..block.rows[0].len()).map(column).collect();
}

fn recolour(cell: &mut Cell) {
    let other = |symbol| match symbol {
        Symbol::Left => Symbol::Right,
        Symbol::Right => Symbol::Left,
        same => same,
    };
    cell.accepts = cell.accepts.members().map(other).collect();
    cell.writes = cell.writes.map(other);
}
