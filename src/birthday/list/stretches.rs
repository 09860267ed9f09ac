//! Walking through all of a player's sides in order, with the walking itself done on all threads.
//!
//! Where a unit ends depends on where the one before it did, so units are cut by one thread. It
//! needs only the keys of each side, and other threads find those ahead of it, a stretch at a time.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::birthday::sieve::{Cursor, PlayerSides, SideKey, Walker};
use crate::games::facts::Side;
use crate::runtime::{Engine, Result};

/// The most sides in a stretch.
const LONGEST: usize = 1 << 18;
/// How many stretches each thread walks before they are all visited.
const AHEAD: usize = 4;
/// The sides are split by their first member into about this many ranges.
const RANGES: usize = 512;

/// Sides that follow one another.
pub(super) struct Stretch {
    start: Side,
    /// For each side, the place of its keys in the tally.
    pub keys: Vec<u32>,
    /// Where its range goes on, if the stretch was too long to reach the end of it.
    rest: Option<Side>,
}

impl Stretch {
    /// Walks from `start` to the first side whose first member is `end` or more.
    fn walk(sides: &PlayerSides, start: Side, end: u32, places: &FxHashMap<SideKey, u32>) -> Self {
        let mut cursor = Cursor::at(sides, &start);
        let mut keys = Vec::new();
        loop {
            keys.push(places[&cursor.key()]);
            if !cursor.advance() || cursor.side()[0] >= end {
                return Self { start, keys, rest: None };
            } else if keys.len() == LONGEST {
                return Self { start, keys, rest: Some(Side::from_slice(cursor.side())) };
            }
        }
    }

    /// Gives the side at each place of the stretch that is asked for. The places must ascend.
    pub(super) fn sides<'a>(&'a self, sides: &'a PlayerSides) -> impl FnMut(usize) -> Side + 'a {
        let mut walker = Walker::at(&sides.set, &self.start);
        let mut reached = 0;
        move |place| {
            for _ in std::mem::replace(&mut reached, place)..place {
                walker.advance();
            }
            Side::from_slice(&walker.side)
        }
    }
}

/// Calls `visit` on stretches that together are all the sides, in order. `tally` lists their keys.
pub(super) fn for_each_stretch(
    sides: &PlayerSides,
    tally: &[(SideKey, u64)],
    engine: &Engine,
    mut visit: impl FnMut(&Stretch),
) -> Result<()> {
    let places = tally.iter().map(|entry| entry.0).zip(0..).collect();
    let games = if sides.set.limit == 0 { 0 } else { sides.set.games };
    let step = games.div_ceil(RANGES).max(1);
    let range = |first: usize| (Side::from_slice(&[first as u32]), (first + step) as u32);
    let ranges = (0..games).step_by(step).map(range);
    // The empty side is a range of its own.
    let ranges = [(Side::new(), 0)].into_iter().chain(ranges).collect_vec();
    let longest = tally.iter().map(|entry| entry.1).sum::<u64>().min(LONGEST as u64);
    let each = 8 * longest * (AHEAD as u64 + 1);
    let workers = engine.workers("cutting it into work units", each, ranges.len())?;
    for wave in ranges.chunks(AHEAD * workers.count) {
        let walk =
            |(start, end): &(Side, u32)| Ok(Stretch::walk(sides, start.clone(), *end, &places));
        for (mut stretch, (_, end)) in workers.map(wave.iter(), walk)?.into_iter().zip(wave) {
            visit(&stretch);
            while let Some(rest) = stretch.rest.take() {
                engine.check_cancelled()?;
                stretch = Stretch::walk(sides, rest, *end, &places);
                visit(&stretch);
            }
        }
    }
    Ok(())
}
