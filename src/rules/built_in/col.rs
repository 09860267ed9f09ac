//! Col: place a stone on an empty cell or vertex that is next to none of one's own.

use super::Map;
use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Stones};

pub(crate) struct Col<B>(pub Map<B>);

impl<B: Bits> Ruleset for Col<B> {
    type Position = Stones<B>;

    fn moves(&self, board: &Stones<B>, player: Player, moves: &mut Vec<Stones<B>>) {
        self.0.place(board, [player, player], moves);
    }

    fn split(&self, board: &Stones<B>, parts: &mut Vec<Stones<B>>) {
        self.0.split(board, parts);
    }

    fn representative(&self, part: Stones<B>) -> (Stones<B>, bool) {
        self.0.representative(part)
    }
}
