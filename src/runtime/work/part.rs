//! Splitting work between processes that never talk to each other.
//!
//! The parts of a split are disjoint, and together they are the whole. Each process works out the
//! same split for itself, from the work and the number of parts alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

use itertools::Itertools;

use super::Work;
use crate::runtime::storage::ShardId;
use crate::runtime::{Error, Result};

/// One of several shares of a job's work units. It is written `I/N`, with `I` counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{index}/{count}")]
pub struct Part {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

fn no_such_part() -> Error {
    Error::Input("write I/N with I from 0 to N - 1, such as 0/4 or 3/4".into())
}

impl Part {
    /// Part `index` of `count`. It is an error unless `index < count`.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if index < count { Ok(Self { index, count }) } else { Err(no_such_part()) }
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (index, count) = text.split_once('/').ok_or_else(no_such_part)?;
        let number = |text: &str| text.trim().parse().map_err(|_| no_such_part());
        Self::new(number(index)?, number(count)?)
    }
}

/// Which of `parts` parts has each unit. In each stage, the costliest unit that is left goes to the
/// part that has least.
pub(crate) fn owners(work: &dyn Work, parts: usize) -> Vec<usize> {
    let cost = |unit| work.needs(ShardId::Unit(unit)).cost;
    let mut owners = Vec::new();
    for stage in work.stages() {
        owners.resize(stage.end, 0);
        let mut loads: BinaryHeap<_> =
            (0..parts.min(stage.len())).map(|part| Reverse((0, part))).collect();
        for unit in stage.sorted_by_cached_key(|&unit| Reverse(cost(unit))) {
            if let Some(mut least) = loads.peek_mut() {
                let Reverse((load, part)) = &mut *least;
                *load += u128::from(cost(unit)) + 1;
                owners[unit] = *part;
            }
        }
    }
    owners
}
