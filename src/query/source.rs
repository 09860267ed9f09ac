//! What the blocks of a scan read from.

use std::ops::Range;
use std::sync::atomic::AtomicU8;

use crate::database::{Shard, Summary};
use crate::expr::{Context, Expression, Row, Scalar, Settings};
use crate::facts::Facts;

/// What every block of a scan shares.
#[derive(Clone)]
pub(super) struct Source<'a> {
    pub base: &'a Shard,
    pub context: Context,
    pub filter: Option<&'a Expression>,
    pub settings: Settings,
}

/// A shard under a scan.
pub(super) struct Open {
    pub shard: Shard,
    pub first_id: u64,
    /// What the filter makes of each class, once some block has asked.
    pub decisions: Vec<AtomicU8>,
}

impl Open {
    pub(super) fn new(shard: Shard, first_id: u64) -> Self {
        let decisions = (0..shard.class_count()).map(|_| AtomicU8::new(0)).collect();
        Self { shard, first_id, decisions }
    }

    pub(super) fn blocks(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = self.shard.len();
        (0..len).step_by(size).map(move |start| start..len.min(start.saturating_add(size)))
    }
}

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
        match column {
            "id" => Some(
                [self.ids.start, self.ids.end.saturating_sub(1)]
                    .map(|id| Scalar::Finite(id.into())),
            ),
            _ => self.summary.range(column),
        }
    }
}
