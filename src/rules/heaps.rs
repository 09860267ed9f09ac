//! Games on heaps: a move is made in one heap, and each heap is a summand.

use std::ops::RangeInclusive;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::search::{Known, Table};
use super::space::heap_range;
use super::{
    AnyRules, Description, Position, PositionSolver, Positions, Result, Rules, Ruleset, Space,
    movers,
};
use crate::games::{Dyadic, Game, Kernel, Limit, Player, Store};

/// The sizes of some heaps.
pub(crate) type Heaps = SmallVec<[u32; 2]>;

/// A game on heaps, with its arguments.
pub(super) trait HeapGame: Clone + Send + Sync + 'static {
    /// Calls `leave` with the heaps that each move leaves in place of this one.
    fn moves(&self, heap: u32, player: Player, leave: impl FnMut(&[u32]));

    fn is_impartial(&self) -> bool;

    /// Whether it is Nim, whose heaps are the nimbers by definition.
    fn is_nim(&self) -> bool {
        false
    }

    /// No move that leaves a heap takes less than the first. From a large heap, some take no more
    /// than the last. Both are positive.
    fn amounts(&self) -> RangeInclusive<u32>;

    fn into_rules(self, description: Description) -> AnyRules {
        let game = OnHeaps { game: self, pools_moves: description.pools_moves };
        let description = Description { is_impartial: game.is_impartial(), ..description };
        AnyRules(Arc::new(HeapRules { description, game }))
    }
}

/// A game on heaps as a [`Ruleset`].
#[derive(Clone)]
pub(super) struct OnHeaps<G> {
    game: G,
    /// As in [`Description`].
    pools_moves: bool,
}

impl<G: HeapGame> Ruleset for OnHeaps<G> {
    type Position = Heaps;

    fn moves(&self, heaps: &Heaps, player: Player, moves: &mut Vec<Heaps>) {
        for &mover in movers(player, self.pools_moves) {
            for (index, &heap) in heaps.iter().enumerate() {
                self.game.moves(heap, mover, |left| {
                    moves.push(match heaps.len() {
                        1 => Heaps::from_slice(left),
                        _ => [&heaps[..index], left, &heaps[index + 1..]].concat().into(),
                    });
                });
            }
        }
    }

    fn split(&self, heaps: &Heaps, summands: &mut Vec<Heaps>) {
        summands.extend(heaps.iter().filter(|&&heap| heap > 0).map(|&heap| smallvec![heap]));
    }

    fn is_impartial(&self) -> bool {
        self.pools_moves || self.game.is_impartial()
    }
}

impl<G: HeapGame> Known<OnHeaps<G>> {
    /// Values the heaps on the way up to this one, a smallest move apart. Each search then finds
    /// nearly all its options known, and needs only small stacks.
    pub(super) fn climb_to(&self, store: &Store, heap: u32) -> Result<()> {
        let step = *self.rules.game.amounts().start();
        let is_new = |steps: &u32| self.values.get(&smallvec![heap - steps * step]).is_none();
        let new_steps = (1..=heap / step).take_while(is_new).count() as u32;
        let mut search = self.search(store);
        for steps in (1..=new_steps).rev() {
            search.value(&smallvec![heap - steps * step])?;
        }
        Ok(())
    }
}

fn heaps_of(position: &Position) -> &Heaps {
    let Position::Heaps(heaps) = position else { unreachable!("a game on heaps reads only heaps") };
    heaps
}

impl<G: HeapGame> PositionSolver for Known<OnHeaps<G>> {
    fn value(&self, store: &Store, position: &Position, _: usize) -> Result<Game> {
        let heaps = heaps_of(position);
        if self.rules.game.is_nim() {
            let nim_sum = heaps.iter().fold(0, |sum, heap| sum ^ heap);
            return Ok(Kernel::new(store).number_up_star(Dyadic::ZERO, 0, nim_sum.into())?);
        }
        let largest = heaps.iter().copied().max().unwrap_or(0);
        let shortest_line = largest / self.rules.game.amounts().end();
        if shortest_line as usize > store.most_bytes() / Self::ENTRY_BYTES {
            return Err(Limit::Memory.into());
        }
        for &heap in heaps {
            self.climb_to(store, heap)?;
        }
        self.search(store).value(heaps)
    }
}

struct HeapRules<G> {
    game: OnHeaps<G>,
    description: Description,
}

impl<G: HeapGame> Rules for HeapRules<G> {
    fn description(&self) -> &Description {
        &self.description
    }

    fn described_as(&self, description: Description) -> AnyRules {
        self.game.game.clone().into_rules(description)
    }

    fn options(&self, position: &Position, player: Player) -> Result<Vec<Position>> {
        let heaps = heaps_of(position);
        let has_few_moves = self.description.recurrence.is_some_and(|it| !it.splits);
        if !has_few_moves && position.cells() > super::MOST_OPTIONS as u64 {
            return Err(Limit::Options.into());
        }
        let mut moves = Vec::new();
        self.game.moves(heaps, player, &mut moves);
        Ok(moves.into_iter().map(Position::Heaps).collect())
    }

    fn solver(&self) -> Box<dyn PositionSolver> {
        Box::new(Known::new(self.game.clone()))
    }

    fn space(&self, positions: &Positions) -> Space {
        heap_range(self.game.clone(), positions)
    }
}
