//! Partizan subtraction games: take from one heap an amount that is on one's own list.

use super::heaps::{Heaps, replaced, split};
use crate::games::Player;
use crate::rules::Ruleset;

/// Left's amounts and Right's, each positive and in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subtraction(pub [Vec<u32>; 2]);

impl Ruleset for Subtraction {
    type Position = Heaps;

    fn moves(&self, heaps: &Heaps, player: Player, moves: &mut Vec<Heaps>) {
        for (index, heap) in heaps.iter().enumerate() {
            let rests = self.0[player as usize].iter().map_while(|&take| heap.checked_sub(take));
            moves.extend(rests.map(|rest| replaced(heaps, index, &[rest])));
        }
    }

    fn split(&self, heaps: &Heaps, parts: &mut Vec<Heaps>) {
        split(heaps, parts);
    }

    fn is_impartial(&self) -> bool {
        self.0[0] == self.0[1]
    }
}
