//! Collecting the rows of a shard.
//!
//! Rows come in runs that share every side but the last. Many runs have the same tail of last
//! sides and classes, so a tail is listed once and copied when the columns are laid out.
//! Dictionaries are in order of first use, so equal rows give equal columns however they came.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::columns::{Body, Coded, Codes, Lists};
use super::{Side, Summary, classes};
use crate::expr::Facts;
use crate::multiplayer::Block;
use crate::{Dyadic, Player, Temperature};

/// The finished columns of a shard.
pub(crate) struct Rows {
    pub(super) body: Body,
    pub summary: Summary,
}

#[derive(Clone, Default)]
struct ListsBuilder {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl ListsBuilder {
    fn push(&mut self, fill: impl FnOnce(&mut Vec<u32>)) -> u32 {
        fill(&mut self.items);
        self.ends.push(self.items.len() as u32);
        self.ends.len() as u32 - 1
    }

    fn finish(&self) -> Lists {
        Lists { ends: Codes::of(&self.ends), items: Codes::of(&self.items) }
    }
}

pub(crate) struct Builder {
    sides: Vec<ListsBuilder>,
    classes: IndexSet<Facts, FxBuildHasher>,
    tail_sides: Vec<u32>,
    tail_classes: Vec<u32>,
    /// For each run, the codes of all sides but the last.
    heads: Vec<u32>,
    runs: Vec<Range<u32>>,
}

impl Builder {
    pub(crate) fn new(players: usize) -> Self {
        Self {
            sides: vec![ListsBuilder::default(); players],
            classes: IndexSet::default(),
            tail_sides: Vec::new(),
            tail_classes: Vec::new(),
            heads: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// The code for a side that no row has had yet, and that the next rows will have.
    #[inline]
    pub(crate) fn new_side(&mut self, player: usize, side: &[u32]) -> u32 {
        self.sides[player].push(|items| items.extend_from_slice(side))
    }

    /// The code for a class that the next rows will have.
    pub(crate) fn class(&mut self, facts: &Facts) -> u32 {
        let known = self.classes.get_index_of(facts);
        known.unwrap_or_else(|| self.classes.insert_full(facts.clone()).0) as u32
    }

    /// Where the next entry of a tail will be.
    pub(crate) fn tail_end(&self) -> u32 {
        self.tail_sides.len() as u32
    }

    #[inline]
    pub(crate) fn push_tail(&mut self, side: u32, class: u32) {
        self.tail_sides.push(side);
        self.tail_classes.push(class);
    }

    /// Adds one row for each entry of a tail, which is not empty.
    pub(crate) fn push_run(&mut self, head: &[u32], tail: Range<u32>) {
        self.heads.extend_from_slice(head);
        self.runs.push(tail);
    }

    pub(crate) fn finish(self) -> Rows {
        let last = self.sides.len() - 1;
        let rows: usize = self.runs.iter().map(Range::len).sum();
        let from_tails = |tails: &[u32], entries: usize| {
            let mut codes = Codes::new(entries.saturating_sub(1), rows);
            self.runs
                .iter()
                .for_each(|run| codes.extend(&tails[run.start as usize..run.end as usize]));
            codes
        };
        let side = |(player, dictionary): (usize, &ListsBuilder)| {
            let entries = dictionary.ends.len();
            if player == last {
                return Coded {
                    dictionary: dictionary.finish(),
                    codes: from_tails(&self.tail_sides, entries),
                };
            }
            let mut codes = Codes::new(entries.saturating_sub(1), rows);
            self.runs
                .iter()
                .zip(self.heads.chunks(last))
                .for_each(|(run, head)| codes.repeat(head[player], run.len()));
            Coded { dictionary: dictionary.finish(), codes }
        };
        let (mut class_bytes, mut block_bytes) = (ListsBuilder::default(), ListsBuilder::default());
        let mut blocks = IndexSet::<Block, FxBuildHasher>::default();
        for facts in &self.classes {
            class_bytes.push(|bytes| {
                classes::encode(facts, bytes, |block| blocks.insert_full(block.clone()).0)
            });
        }
        for block in &blocks {
            block_bytes.push(|bytes| bytes.extend(block.0.iter().map(|set| u32::from(set.0))));
        }
        let body = Body {
            sides: self.sides.iter().enumerate().map(side).collect(),
            classes: Coded {
                dictionary: class_bytes.finish(),
                codes: from_tails(&self.tail_classes, self.classes.len()),
            },
            blocks: block_bytes.finish(),
        };
        let first_side = |lists: &ListsBuilder| lists.items[..lists.ends[0] as usize].to_vec();
        let first = self
            .classes
            .first()
            .map(|facts| (facts.birthday, self.sides.iter().map(first_side).collect()));
        let summary =
            Summary { rows: rows as u64, digest: body.digest(), first, ranges: self.ranges() };
        Rows { body, summary }
    }

    fn ranges(&self) -> BTreeMap<String, [String; 2]> {
        fn range<T: Ord + Clone + ToString>(
            name: &str,
            values: impl Iterator<Item = T>,
        ) -> Option<(String, [String; 2])> {
            let (low, high) = values.minmax().into_option()?;
            Some((name.into(), [low.to_string(), high.to_string()]))
        }
        let graphs =
            || self.classes.iter().filter_map(|facts| Some(&facts.value.as_ref()?.thermograph));
        let ranges = [
            range("birthday", self.classes.iter().map(|facts| facts.birthday)),
            range::<Temperature>("temperature", graphs().map(|graph| graph.temperature())),
            range::<Dyadic>("mean", graphs().map(|graph| graph.mean())),
            range("left_stop", graphs().map(|graph| graph.stop(Player::Left))),
            range("right_stop", graphs().map(|graph| graph.stop(Player::Right))),
        ];
        ranges.into_iter().flatten().collect()
    }
}

/// Takes rows one at a time.
pub(crate) struct RowBuilder {
    builder: Builder,
    codes: Vec<FxHashMap<Side, u32>>,
}

impl RowBuilder {
    pub(crate) fn new(players: usize) -> Self {
        Self { builder: Builder::new(players), codes: vec![FxHashMap::default(); players] }
    }

    pub(crate) fn push(&mut self, sides: &[Side], facts: &Facts) {
        let builder = &mut self.builder;
        let code = |(player, (side, codes)): (usize, (&Side, &mut FxHashMap<Side, u32>))| {
            *codes.entry(side.clone()).or_insert_with(|| builder.new_side(player, side))
        };
        let codes: Side = sides.iter().zip(&mut self.codes).enumerate().map(code).collect();
        let (class, start) = (builder.class(facts), builder.tail_end());
        let (head, last) = codes.split_at(codes.len() - 1);
        builder.push_tail(last[0], class);
        match builder.runs.last_mut() {
            Some(run) if builder.heads.ends_with(head) => run.end += 1,
            _ => builder.push_run(head, start..start + 1),
        }
    }

    pub(crate) fn finish(self) -> Rows {
        self.builder.finish()
    }
}
