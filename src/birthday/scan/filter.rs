//! Deciding the filter for a block of stored rows, at the coarsest level that can.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::{OpenShard, StoredBlock};
use crate::games::facts::Facts;
use crate::language::{Evaluator, Row, Scalar};
use crate::query::{Block, LazyRows, Level};
use crate::runtime::Result;
use crate::runtime::storage::Summary;

/// What a filter makes of a class, as a byte that threads share.
pub(super) const NOT_ASKED: u8 = 0;
const FAILS: u8 = 1;
const HOLDS: u8 = 2;
const UNDECIDED: u8 = 3;

/// Stands for all rows of a shard that have ids in a range, and perhaps one class.
pub(super) struct Stretch<'a> {
    pub summary: &'a Summary,
    pub ids: Range<u64>,
    pub facts: Option<&'a Facts>,
}

impl Row for Stretch<'_> {
    fn facts(&self) -> Option<&Facts> {
        self.facts
    }

    fn range(&self, column: &str) -> Option<[Scalar; 2]> {
        if column == "id" {
            let ends = [self.ids.start, self.ids.end.saturating_sub(1)];
            return Some(ends.map(|id| Scalar::Finite(id.into())));
        }
        let [low, high] = self.summary.ranges.get(column)?;
        Some([Scalar::parse(low)?, Scalar::parse(high)?])
    }
}

impl StoredBlock<'_> {
    /// What the block's ranges alone make of the filter.
    pub(super) fn block_decision(&mut self) -> Option<bool> {
        let Some(filter) = self.worker.request.filter else { return Some(true) };
        let ids = self.id(0)..self.id(self.rows.len() as u32);
        let mut stretch = Stretch { summary: self.open.shard.summary(), ids, facts: None };
        Evaluator::new(filter).decides(&mut self.worker.machine, &mut stretch)
    }

    #[inline(always)]
    fn class_decision(&mut self, filter: &mut Evaluator<'_>, class: u32) -> Result<u8> {
        // Relaxed: every thread that fills a slot fills it alike.
        match self.open.decisions[class as usize].load(Relaxed) {
            NOT_ASKED => self.decide_class(filter, class),
            known => Ok(known),
        }
    }

    #[inline(never)]
    fn decide_class(&mut self, filter: &mut Evaluator<'_>, class: u32) -> Result<u8> {
        let OpenShard { shard, first_id, decisions, .. } = self.open;
        let facts = shard.class(class)?;
        let ids = *first_id..first_id + shard.len() as u64;
        let mut stretch = Stretch { summary: shard.summary(), ids, facts: Some(&facts) };
        let decision = match filter.decides(&mut self.worker.machine, &mut stretch) {
            Some(true) => HOLDS,
            Some(false) => FAILS,
            None => UNDECIDED,
        };
        decisions[class as usize].store(decision, Relaxed);
        Ok(decision)
    }

    /// The rows that meet the filter.
    pub(super) fn selected_rows(&mut self) -> Result<Vec<u32>> {
        let all = 0..self.rows.len() as u32;
        let filter = match (self.block_decision(), self.worker.request.filter) {
            (None, Some(filter)) => filter,
            (Some(false), _) => return Ok(Vec::new()),
            _ => return Ok(all.collect()),
        };
        let conjuncts = filter.conjuncts();
        let is_by_sides = |&condition: &_| Level::of(filter.reads_in(condition)) == Level::Sides;
        if conjuncts.iter().all(is_by_sides) {
            let mut rows = all.collect();
            self.keep_where(filter, filter.whole(), &mut rows)?;
            return Ok(rows);
        }
        let classes = self.open.shard.class_codes(self.rows.clone())?.to_vec();
        let mut evaluator = Evaluator::new(filter);
        let mut rows = Vec::new();
        let mut undecided = Vec::new();
        for (row, class) in all.zip(classes) {
            match self.class_decision(&mut evaluator, class)? {
                HOLDS => rows.push(row),
                UNDECIDED => undecided.push(row),
                _ => {}
            }
        }
        if !is_by_sides(&filter.whole()) {
            for condition in conjuncts.into_iter().filter(is_by_sides) {
                // Out of its turn a condition may fail where it would never be asked, as 1/x does
                // after x != 0. Then it rules out no row.
                self.keep_where(filter, condition, &mut undecided).ok();
            }
        }
        self.keep_where(filter, filter.whole(), &mut undecided)?;
        Ok(if undecided.is_empty() { rows } else { itertools::merge(rows, undecided).collect() })
    }

    /// How many rows of each class meet the filter.
    pub(super) fn class_counts(&mut self) -> Result<Vec<u64>> {
        let classes = self.open.shard.class_codes(self.rows.clone())?;
        let class_count = self.open.shard.class_count();
        let Some(filter) = self.worker.request.filter else {
            return Ok(classes.histogram(class_count));
        };
        if Level::of(filter.reads()) == Level::Class {
            let mut evaluator = Evaluator::new(filter);
            let mut counts = classes.histogram(class_count);
            let mut is_decided = true;
            for (class, count) in (0..).zip(&mut counts).filter(|(_, count)| **count > 0) {
                let decision = self.class_decision(&mut evaluator, class)?;
                is_decided &= decision != UNDECIDED;
                *count *= u64::from(decision == HOLDS);
            }
            if is_decided {
                return Ok(counts);
            }
        }
        let mut counts = vec![0; class_count];
        for row in self.selected_rows()? {
            counts[classes.get(row as usize) as usize] += 1;
        }
        Ok(counts)
    }
}
