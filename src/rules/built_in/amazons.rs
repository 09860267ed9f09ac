//! Amazons: move like a queen, and then shoot an arrow like a queen, which blocks its cell.

use std::marker::PhantomData;

use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Stones};

#[derive(Default)]
pub(crate) struct Amazons<B>(PhantomData<B>);

/// The cells that a queen reaches over empty cells.
#[inline]
fn queen_reach<B: Bits>(from: &B, empty: &B, steps: [i32; 8]) -> B {
    let mut reached = B::default();
    for step in steps {
        let mut cell = from.shifted(step).and(empty);
        while !cell.is_empty() {
            reached = reached.or(&cell);
            cell = cell.shifted(step).and(empty);
        }
    }
    reached
}

impl<B: Bits> Ruleset for Amazons<B> {
    type Position = Stones<B>;

    fn moves(&self, board: &Stones<B>, player: Player, moves: &mut Vec<Stones<B>>) {
        let own = board.stones(player);
        let enemy = board.stones(player.opponent());
        for from in own.cells() {
            for to in queen_reach(&from, board.empty(), board.queen_steps()).cells() {
                let empty = board.empty().or(&from).without(&to);
                let moved = own.without(&from).or(&to);
                for arrow in queen_reach(&to, &empty, board.queen_steps()).cells() {
                    moves.push(board.with(
                        player,
                        empty.without(&arrow),
                        moved.clone(),
                        enemy.clone(),
                    ));
                }
            }
        }
    }

    /// The parts are the rooms that have both an amazon and an empty cell.
    fn split(&self, board: &Stones<B>, parts: &mut Vec<Stones<B>>) {
        let rooms = board.open().components(|cells| board.around(cells));
        let alive =
            rooms.filter(|room| room.meets(board.empty()) && room.and(board.empty()) != *room);
        parts.extend(alive.map(|room| board.within(&room)));
    }

    fn representative(&self, part: Stones<B>) -> (Stones<B>, bool) {
        part.least_of_all()
    }
}
