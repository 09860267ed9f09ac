//! Octal games: take `k` counters from one heap. Bits 1, 2 and 4 of digit `k` of the game's code
//! allow leaving the rest as no heap, as one heap, or as two.

use super::heaps::{Heaps, replaced, split};
use crate::games::Player;
use crate::rules::Ruleset;

/// The digits of the code, from the one before the point, which is 0 or 4.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Octal(pub Vec<u8>);

impl Ruleset for Octal {
    type Position = Heaps;

    fn moves(&self, heaps: &Heaps, _: Player, moves: &mut Vec<Heaps>) {
        for (index, &heap) in heaps.iter().enumerate() {
            for (rest, digit) in (0..=heap).rev().zip(&self.0) {
                if digit & if rest == 0 { 1 } else { 2 } != 0 {
                    moves.push(replaced(heaps, index, &[rest]));
                }
                if digit & 4 != 0 {
                    let halves = (1..=rest / 2).map(|small| [small, rest - small]);
                    moves.extend(halves.map(|halves| replaced(heaps, index, &halves)));
                }
            }
        }
    }

    fn split(&self, heaps: &Heaps, parts: &mut Vec<Heaps>) {
        split(heaps, parts);
    }

    fn is_impartial(&self) -> bool {
        true
    }
}
