//! A range of heaps. Each needs nearly all the smaller ones, so each unit is a stage.

use std::ops::RangeInclusive;

use smallvec::smallvec;

use super::{Board, Codes, Positions, Solved, Space, UnitSize};
use crate::games::{Game, Player, Store};
use crate::rules::heaps::{HeapGame, OnHeaps};
use crate::rules::search::Known;
use crate::rules::{Result, Ruleset};

const UNIT_HEAPS: u32 = 1 << 13;

pub(in crate::rules) struct HeapRange<G: HeapGame> {
    known: Known<OnHeaps<G>>,
    sizes: RangeInclusive<u32>,
    stages: Vec<Vec<UnitSize>>,
}

impl<G: HeapGame> HeapRange<G> {
    pub(in crate::rules) fn new(rules: OnHeaps<G>, positions: &Positions) -> Self {
        let Some(Board::Heaps { first, last }) = positions.board else {
            unreachable!("the board of a game on heaps is a range")
        };
        let mut range =
            Self { known: Known::new(rules, 0), sizes: first..=last, stages: Vec::new() };
        for stage in 0..=(last - first) / UNIT_HEAPS {
            let heaps = range.heaps(stage as usize);
            let mut moves = Vec::new();
            let middle = heaps.start().midpoint(*heaps.end()).min(1 << 16);
            range.known.rules.moves(&smallvec![middle], Player::Left, &mut moves);
            let rows = heaps.count() as u64;
            range.stages.push(vec![UnitSize {
                rows,
                saved: rows,
                values: if range.known.rules.is_impartial() { 0 } else { rows },
                cost: rows * (moves.len() as u64 + 1),
            }]);
        }
        range
    }

    fn heaps(&self, stage: usize) -> RangeInclusive<u32> {
        let first = self.sizes.start() + stage as u32 * UNIT_HEAPS;
        first..=(first + UNIT_HEAPS - 1).min(*self.sizes.end())
    }
}

impl<G: HeapGame> Space for HeapRange<G> {
    fn stages(&self) -> &[Vec<UnitSize>] {
        &self.stages
    }

    fn table_bytes(&self) -> u64 {
        u64::from(*self.sizes.end()) * Known::<OnHeaps<G>>::ENTRY_BYTES as u64
    }

    fn solve(&self, store: &Store, stage: usize, _: usize) -> Result<Solved> {
        let heaps = self.heaps(stage);
        self.known.climb_to(store, *heaps.start())?;
        let mut search = self.known.search(store);
        let mut solved = Solved::new(Codes::From((*heaps.start()).into()), 0);
        for (row, heap) in (0..).zip(heaps) {
            let place = solved.push(heap.into(), search.value(&smallvec![heap])?);
            solved.saved.push((row, place));
        }
        Ok(solved)
    }

    fn load(&self, store: &Store, stage: usize, _: usize, saved: &[(u32, Game)]) -> Result<()> {
        let first = *self.heaps(stage).start();
        let mut search = self.known.search(store);
        saved.iter().try_for_each(|&(row, value)| search.load(&smallvec![first + row], value))
    }
}
