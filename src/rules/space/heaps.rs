//! A range of heaps. Each needs nearly all the smaller ones, so each unit is a stage.

use std::ops::RangeInclusive;

use smallvec::smallvec;

use super::{Codes, Solved, Space, UnitSize};
use crate::games::{Game, Limit, Store};
use crate::rules::built_in::Heaps;
use crate::rules::calculator::{Shared, limit_of};
use crate::rules::search::{Known, Search};

const UNIT_HEAPS: u32 = 1 << 13;

pub(super) struct HeapRange<R: Shared> {
    known: Known<R>,
    sizes: RangeInclusive<u32>,
    stages: Vec<Vec<UnitSize>>,
}

impl<R: Shared<Position = Heaps>> HeapRange<R> {
    pub(super) fn new(rules: R, sizes: RangeInclusive<u32>) -> Self {
        let mut range = Self { known: Known::new(rules, 0), sizes, stages: Vec::new() };
        for stage in 0..=(range.sizes.end() - range.sizes.start()) / UNIT_HEAPS {
            let heaps = range.heaps(stage as usize);
            let mut moves = Vec::new();
            let middle = heaps.start().midpoint(*heaps.end()).min(1 << 16);
            range.known.rules.moves(&smallvec![middle], crate::games::Player::Left, &mut moves);
            let rows = heaps.count() as u64;
            range.stages.push(vec![UnitSize {
                rows,
                carried: rows,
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

impl<R: Shared<Position = Heaps>> Space for HeapRange<R> {
    fn stages(&self) -> &[Vec<UnitSize>] {
        &self.stages
    }

    fn table_bytes(&self) -> u64 {
        u64::from(*self.sizes.end()) * Known::<R>::PART_BYTES as u64
    }

    fn solve(&self, store: &Store, stage: usize, _: usize) -> Result<Solved, Limit> {
        let heaps = self.heaps(stage);
        let mut search = Search::new(store, &self.known);
        // Going up in steps keeps the search shallow.
        for heap in (0..*heaps.start()).step_by(1000) {
            search.value(&smallvec![heap]).map_err(limit_of)?;
        }
        let mut solved = Solved::new(Codes::From((*heaps.start()).into()), 0);
        for (row, heap) in (0..).zip(heaps) {
            let place = solved.push(heap.into(), search.value(&smallvec![heap]).map_err(limit_of)?);
            solved.carried.push((row, place));
        }
        Ok(solved)
    }

    fn remember(
        &self,
        store: &Store,
        stage: usize,
        _: usize,
        carried: &[(u32, Game)],
    ) -> Result<(), Limit> {
        let first = *self.heaps(stage).start();
        let mut search = Search::new(store, &self.known);
        let remember = |&(row, value)| search.remember(&smallvec![first + row], value);
        carried.iter().try_for_each(remember).map_err(limit_of)
    }
}
