//! Counting the transitive games of a day from the order of the day before last.
//!
//! A game is one pair of lengths `(i, j)` that cannot grow: Left's options are the first `i` games
//! of the previous day, Right's are the negatives of the first `j`, and the next game after each
//! prefix is as good for that player as the game itself. The day's own order is `i` rising, then
//! `j` falling. A prefix's *type* is how many of its games were born before that previous day.
//!
//! A game outside Left's prefix is at least the form unless one of its Right options is at most the
//! form. Those options are older, and compare with the form as the two types alone decide.

use std::ops::Range;

use itertools::Itertools;
use multiversion::multiversion;
use rayon::prelude::*;

use crate::games::{Outcome, bits};
use crate::runtime::{Engine, Result};

/// The next day would need the order of day 5 as a table, which is far too large.
pub(super) const LAST_DAY: u32 = 6;
/// Taking this many types at a time keeps what they read of the others in the cache.
const BAND: usize = 64;

/// The games born by some day, in order.
struct Day {
    /// The type of each prefix.
    types: Vec<usize>,
    /// The place of each game's negative.
    negatives: Vec<usize>,
    /// For each length `u` and each place, the first place from there on whose game has no more
    /// than `u` Right options. The end of the day counts as such a place.
    next_within: Vec<Vec<u16>>,
    /// For each pair of types, the previous day's [`Self::first_above`].
    earlier: Vec<Vec<usize>>,
}

impl Day {
    /// The day before day 0, which has no games.
    fn before_all() -> Self {
        let types = vec![0];
        Self { types, negatives: Vec::new(), next_within: vec![vec![0]], earlier: vec![vec![0]] }
    }

    fn len(&self) -> usize {
        self.negatives.len()
    }

    /// The first place whose game is at least the form with prefixes of these lengths.
    #[inline]
    fn first_above(&self, i: usize, j: usize) -> usize {
        self.next_within[self.earlier[self.types[j]][self.types[i]]][i].into()
    }

    /// Whether neither prefix can grow.
    #[inline]
    fn is_game(&self, i: usize, j: usize) -> bool {
        self.first_above(i, j) == i && self.first_above(j, i) == j
    }

    /// The place of 0. No game comes after a greater one, so it is the first that is at least `{|}`.
    /// A player wins moving first exactly when their prefix holds it.
    fn zero(&self) -> usize {
        self.first_above(0, 0)
    }

    fn next(&self) -> Self {
        let lengths = 0..=self.len();
        let pairs = lengths.clone().cartesian_product(lengths.clone().rev());
        let games = pairs.filter(|&(i, j)| self.is_game(i, j)).map(|(i, j)| [i, j]).collect_vec();
        let place_of = |[i, j]: [usize; 2]| games.partition_point(|g| (g[0], j) < (i, g[1]));
        // An old game's prefixes end just before it.
        let is_old = |&[i, j]: &[usize; 2]| self.negatives.get(i) == Some(&j);
        let counted = games.iter().scan(0, |old, game| {
            *old += usize::from(is_old(game));
            Some(*old)
        });
        let next_within = |u: usize| {
            let mut next = vec![games.len() as u16; games.len() + 1];
            for place in (0..games.len()).rev() {
                next[place] = if games[place][1] <= u { place as u16 } else { next[place + 1] };
            }
            next
        };
        let firsts = |i: usize| lengths.clone().map(|j| self.first_above(i, j)).collect();
        Self {
            types: [0].into_iter().chain(counted).collect(),
            negatives: games.iter().map(|&[i, j]| place_of([j, i])).collect(),
            next_within: lengths.clone().map(next_within).collect(),
            earlier: lengths.clone().map(firsts).collect(),
        }
    }
}

/// All the prefixes of the next day that have one type. Each is named by the game that follows it.
struct Prefixes {
    /// The lengths of those games' Right prefixes, as sets. They come from at most two lengths of
    /// the Left prefix, with one set for each.
    lengths: [Vec<u64>; 2],
    /// For each word of the sets, how many members they have before it.
    before: Vec<u32>,
}

impl Prefixes {
    /// Their next games run from just after one game of `day` up to the next, or up to the end.
    fn of_type(day: &Day, of_type: usize) -> Self {
        let count = day.len() + 1;
        let after_previous = bits::those(count, |j| {
            of_type > 0 && j < day.negatives[of_type - 1] && day.is_game(of_type - 1, j)
        });
        let end = day.negatives.get(of_type).copied();
        let up_to_next = bits::those(count, |j| j >= end.unwrap_or(0) && day.is_game(of_type, j));
        // The whole day is a prefix too, and can never grow.
        let whole = u32::from(end.is_none());
        let before = after_previous.iter().zip(&up_to_next).scan(whole, |sum, (a, b)| {
            Some(std::mem::replace(sum, *sum + a.count_ones() + b.count_ones()))
        });
        Self { before: before.collect(), lengths: [after_previous, up_to_next] }
    }

    /// How many have a next game with no more than `u` Right options.
    #[inline]
    fn within(&self, u: usize) -> u64 {
        let in_word = |set: &Vec<u64>| (set[u / 64] << (63 - u % 64)).count_ones();
        (self.before[u / 64] + in_word(&self.lengths[0]) + in_word(&self.lengths[1])).into()
    }
}

/// The games in which the lesser of the two types is one of `lesser`, for each outcome.
#[multiversion(targets("x86_64+popcnt"))]
fn band(day: &Day, prefixes: &[Prefixes], lesser: Range<usize>) -> [u64; 4] {
    let mut counts = [0; 4];
    let zero = day.zero();
    for t in lesser.start..prefixes.len() {
        for s in lesser.start..lesser.end.min(t + 1) {
            let games = prefixes[s].within(day.first_above(t, s))
                * prefixes[t].within(day.first_above(s, t));
            counts[Outcome::new(s > zero, t > zero) as usize] += games;
            // Their negatives have the types the other way round.
            counts[Outcome::new(t > zero, s > zero) as usize] += if s < t { games } else { 0 };
        }
    }
    counts
}

/// How many games are born by two days after this one, for each outcome.
fn two_days_on(day: &Day, engine: &Engine) -> Result<[u64; 4]> {
    let types = day.len() + 1;
    let prefixes: Vec<_> = (0..types).into_par_iter().map(|s| Prefixes::of_type(day, s)).collect();
    let band = |first: usize| {
        engine.check_cancelled()?;
        Ok(band(day, &prefixes, first..types.min(first + BAND)))
    };
    let sum = |a: [u64; 4], b: [u64; 4]| Ok(std::array::from_fn(|outcome| a[outcome] + b[outcome]));
    (0..types).into_par_iter().step_by(BAND).map(band).try_reduce(|| [0; 4], sum)
}

/// For each day up to `last`, how many games are born by it with each of [`Outcome::ALL`].
pub(super) fn born_by_each_day(last: u32, engine: &Engine) -> Result<Vec<[u64; 4]>> {
    // Day 0 has the game 0, and day 1 brings one game of each other outcome.
    let mut counts = vec![Outcome::ALL.map(|outcome| (outcome == Outcome::Previous).into())];
    counts.extend((last > 0).then_some([1; 4]));
    let mut day = Day::before_all();
    for _ in 2..=last {
        day = day.next();
        counts.push(two_days_on(&day, engine)?);
    }
    Ok(counts)
}
