//! The last player's sides, held in memory and indexed by their keys. All units share them.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::birthday::sieve::{Cursor, Model, PackedKeys, PlayerSides, SideKey, SideList};
use crate::games::humanize::grouped;
use crate::runtime::{Engine, Reservation, Result, refuse};

/// The last player's sides that are in any row, in order, and indexed by key.
pub(super) struct LastSides {
    pub sides: SideList,
    pub facts_keys: Vec<u32>,
    /// Each pair of keys, and where its sides are in `by_key`. Without a `keep`, all the facts keys
    /// of one admission key share a group.
    pub groups: Vec<(SideKey, Range<usize>)>,
    pub by_key: Vec<u32>,
    /// The admission keys, and where each one's groups are.
    pub packed: PackedKeys,
    pub admission_keys: Vec<Range<usize>>,
    pub facts_key_count: usize,
}

impl LastSides {
    /// Reserves the memory for `count` of a player's sides.
    pub(super) fn reserve(sides: &PlayerSides, count: u64, engine: &Engine) -> Result<Reservation> {
        let members = sides.set.most_members() as u64;
        let held = format!(
            "the last player's {} sets of options (only those are held, so put the larger limit first)",
            grouped(count)
        );
        if count.saturating_mul(members) > u32::MAX.into() {
            refuse!("{held} are too many to hold");
        }
        engine.reserve(held, count.saturating_mul(16 + 8 * members))
    }

    /// Refuses sides that are surely too many, before any time is spent on them. The first of two
    /// players' sides are walked and never held, and a `keep` may thin out the second's.
    pub(super) fn check_before_cutting(model: &Model, keeps: bool, engine: &Engine) -> Result<()> {
        let held = match &model.players[..] {
            [_, _] if keeps => &[],
            [_, right] => std::slice::from_ref(right),
            all => all,
        };
        let check = |sides: &PlayerSides| {
            Self::reserve(sides, sides.set.count(u64::MAX).unwrap_or(u64::MAX), engine).map(drop)
        };
        held.iter().try_for_each(check)
    }

    pub(super) fn new(model: &Model, live: &[(SideKey, u64)], keeps: bool) -> Self {
        let mut groups: Vec<(SideKey, Range<usize>)> = Vec::new();
        let mut group_of = FxHashMap::default();
        for &(key, count) in live {
            let shared = SideKey { facts: if keeps { key.facts } else { 0 }, ..key };
            let end = groups.last().map_or(0, |group| group.1.end);
            match groups.last_mut() {
                Some(group) if group.0 == shared => group.1.end += count as usize,
                _ => groups.push((shared, end..end + count as usize)),
            }
            group_of.insert(key, groups.len() - 1);
        }
        let mut next = groups.iter().map(|group| group.1.start).collect_vec();
        let mut by_key = vec![0; groups.last().map_or(0, |group| group.1.end)];
        let mut sides = SideList::default();
        let mut facts_keys = Vec::with_capacity(by_key.len());
        let mut cursor = Cursor::at(model.last_player(), &[]);
        while sides.len() < by_key.len() {
            if let Some(&group) = group_of.get(&cursor.key()) {
                by_key[next[group]] = sides.len() as u32;
                next[group] += 1;
                sides.push(cursor.side());
                facts_keys.push(cursor.key().facts);
            }
            cursor.advance();
        }
        let facts_key_count = facts_keys.iter().max().map_or(0, |&key| key as usize + 1);
        let mut admission_keys: Vec<Range<usize>> = Vec::new();
        for run in groups.chunk_by(|a, b| a.0.admission == b.0.admission) {
            let start = admission_keys.last().map_or(0, |before| before.end);
            admission_keys.push(start..start + run.len());
        }
        let packed = model.pack(admission_keys.iter().map(|run| groups[run.start].0.admission));
        Self { sides, facts_keys, groups, by_key, packed, admission_keys, facts_key_count }
    }
}
