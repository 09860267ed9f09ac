//! Deciding the filter for a block of stored rows, at the coarsest level that can.

use std::sync::atomic::Ordering::Relaxed;

use super::{Open, StoredBlock, Stretch};
use crate::birthday::shard::CodeSlice;
use crate::language::{Evaluator, Expression, Reads, Subexpression};
use crate::runtime::Result;

/// What a filter makes of a class, as a byte that threads share.
pub(super) const NOT_ASKED: u8 = 0;
const FAILS: u8 = 1;
const HOLDS: u8 = 2;
const UNDECIDED: u8 = 3;

impl<'a> StoredBlock<'a, '_> {
    fn classes(&self) -> Result<CodeSlice<'a>> {
        self.open.shard.class_codes(self.rows.clone())
    }

    /// What the block's ranges alone make of the filter.
    fn decision(&mut self) -> Option<bool> {
        let Some(filter) = self.reading.request.filter else { return Some(true) };
        let ids = self.first_id()..self.first_id() + self.rows.len() as u64;
        Evaluator::new(filter).decides(
            &mut self.machine,
            &mut Stretch { summary: self.open.shard.summary(), ids, facts: None },
        )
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
        let Open { shard, first_id, decisions } = self.open;
        let facts = shard.class(class)?;
        let ids = *first_id..first_id + shard.len() as u64;
        let decided = filter.decides(
            &mut self.machine,
            &mut Stretch { summary: shard.summary(), ids, facts: Some(&facts) },
        );
        let decision = decided.map_or(UNDECIDED, |holds| if holds { HOLDS } else { FAILS });
        decisions[class as usize].store(decision, Relaxed);
        Ok(decision)
    }

    /// The rows that meet the filter.
    pub(super) fn selected_rows(&mut self) -> Result<Vec<u32>> {
        let all = 0..self.rows.len() as u32;
        let decision = self.decision();
        let (None, Some(filter)) = (decision, self.reading.request.filter) else {
            return Ok(if decision == Some(true) { all.collect() } else { Vec::new() });
        };
        let conjuncts = filter.conjuncts();
        let is_by_sides = |&part: &Subexpression| {
            filter.reads_in(part).within(Reads::SIDES)
                && !filter.reads_in(part).within(Reads::FACTS)
        };
        if conjuncts.iter().all(is_by_sides) {
            let mut rows = all.collect();
            return self.keep_where(filter, filter.whole(), &mut rows).map(|()| rows);
        }
        let classes = self.classes()?.to_vec();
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
            for part in conjuncts.into_iter().filter(is_by_sides) {
                // Out of its turn a condition may fail where it would never be asked, as 1/x does
                // after x != 0. Then it rules out no row.
                self.keep_where(filter, part, &mut undecided).ok();
            }
        }
        self.keep_where(filter, filter.whole(), &mut undecided)?;
        Ok(if undecided.is_empty() { rows } else { itertools::merge(rows, undecided).collect() })
    }

    /// Keeps the rows for which a part of the filter holds.
    fn keep_where(
        &mut self,
        filter: &'a Expression,
        part: Subexpression,
        rows: &mut Vec<u32>,
    ) -> Result<()> {
        self.values(filter, part, rows).map(|values| values.keep_where_true(rows))
    }

    /// How many rows meet the filter.
    pub(super) fn count(&mut self) -> Result<u64> {
        match self.decision() {
            Some(holds) => Ok(u64::from(holds) * self.rows.len() as u64),
            None => Ok(self.class_counts()?.iter().sum()),
        }
    }

    /// How many rows of each class meet the filter.
    pub(super) fn class_counts(&mut self) -> Result<Vec<u64>> {
        let classes = self.classes()?;
        let class_count = self.open.shard.class_count();
        let mut filter = self.reading.request.filter.map(Evaluator::new);
        if self.reading.request.filter.is_none_or(|filter| filter.reads().within(Reads::FACTS)) {
            let mut counts = classes.histogram(class_count);
            let mut decided = true;
            for (class, count) in (0..).zip(&mut counts).filter(|(_, count)| **count > 0) {
                let decision = filter
                    .as_mut()
                    .map_or(Ok(HOLDS), |filter| self.class_decision(filter, class))?;
                decided &= decision != UNDECIDED;
                *count *= u64::from(decision == HOLDS);
            }
            if decided {
                return Ok(counts);
            }
        }
        let mut counts = vec![0; class_count];
        self.selected_rows()?
            .into_iter()
            .for_each(|row| counts[classes.get(row as usize) as usize] += 1);
        Ok(counts)
    }
}
