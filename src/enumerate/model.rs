//! A day's games, reduced to classes of sides.
//!
//! A side's class has two parts. Its *gate* is all that matters to whether a tuple of sides is a
//! row, and its *tone* is all that matters to the row's facts. A family supplies both.

use itertools::Itertools;
use num_bigint::BigUint;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::sides::{SideSet, Walker};
use crate::Limit;
use crate::bits;
use crate::database::Side;
use crate::facts::Facts;
use crate::multiplayer::MAX_PLAYERS;
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    pub gate: u32,
    pub tone: u32,
}

/// A gate or a tone for each player.
pub(crate) type States = smallvec::SmallVec<[u32; MAX_PLAYERS]>;

/// A list of the last player's gates. Bit `i` of a word stands for the `i`-th of 64 of them.
#[derive(Default)]
pub(crate) struct Panel {
    pub(super) gates: Vec<u32>,
    /// For the sieve: for each word of gates and each old game, the gates that reach it.
    pub(super) reach: Vec<u64>,
    /// For the sieve: for each word of gates, each reply and the gates that have it.
    pub(super) replies: Vec<Vec<(u32, u64)>>,
}

/// What a family makes of classes.
pub(super) trait Judge: Send + Sync {
    /// Some of the last player's gates, laid out so that all can be tried at once.
    fn panel(&self, gates: Vec<u32>) -> Panel {
        Panel { gates, ..Panel::default() }
    }

    /// The places in the panel that make, with the other players' gates, a game of the family
    /// that is born on this very day.
    fn admitted(&self, head: &[u32], panel: &Panel) -> Vec<u64>;

    fn facts(&self, tones: &[u32]) -> Result<Facts, Limit>;

    /// A number that is far cheaper than the facts, and that only tones with equal facts share.
    fn likeness(&self, _tones: &[u32]) -> Option<u32> {
        None
    }
}

/// One player's sides and their classes.
pub(super) struct Seat {
    pub set: SideSet,
    pub gates: Automaton,
    pub tones: Automaton,
}

pub(crate) struct Model {
    pub(super) seats: Vec<Seat>,
    pub(super) judge: Box<dyn Judge>,
    /// Whether sides are any sets of games, rather than antichains.
    pub(super) free: bool,
}

impl Seat {
    #[inline]
    fn step(&self, class: Class, game: usize) -> Class {
        Class { gate: self.gates.step(class.gate, game), tone: self.tones.step(class.tone, game) }
    }

    /// How many sides have each class, in order of class.
    pub(super) fn tally(&self, progress: &dyn Progress) -> Vec<(Class, u64)> {
        type Tally = FxHashMap<Class, u64>;
        let games = if self.set.limit == 0 { 0 } else { self.set.games };
        let add_first = |mut tally: Tally, first: usize| {
            *tally.entry(self.step(Class::default(), first)).or_default() += 1;
            // Sides are counted by their stem's class and their last member, which is one increment each.
            let mut stems = FxHashMap::<Class, Vec<u64>>::default();
            self.set.for_each_stem(first, |walker| {
                let class = walker
                    .side
                    .iter()
                    .fold(Class::default(), |class, &game| self.step(class, game as usize));
                let lasts = stems.entry(class).or_insert_with(|| vec![0; games]);
                bits::for_each(walker.extensions(), |last| {
                    lasts[last] = lasts[last].wrapping_add(1)
                });
                true
            });
            for (stem, lasts) in stems {
                for (last, count) in lasts.into_iter().enumerate().filter(|last| last.1 > 0) {
                    *tally.entry(self.step(stem, last)).or_default() += count;
                }
            }
            progress.advance(1);
            tally
        };
        let merge = |a: Tally, b: Tally| {
            let (mut large, small) = if a.len() < b.len() { (b, a) } else { (a, b) };
            small.into_iter().for_each(|(class, count)| *large.entry(class).or_default() += count);
            large
        };
        let firsts = (0..games).into_par_iter().with_max_len(if self.set.limit > 2 {
            8
        } else {
            games.max(1)
        });
        let mut tally = firsts.fold(Tally::default, add_first).reduce(Tally::default, merge);
        *tally.entry(Class::default()).or_default() += 1;
        tally.into_iter().sorted_unstable().collect()
    }

    /// The tally where any set is a side. It visits no side, so they may be beyond number.
    fn tally_sets(&self) -> Vec<(Class, BigUint)> {
        // Sizes are told apart only where the limit can bind.
        let growth = usize::from(self.set.limit < self.set.games);
        let mut tally = FxHashMap::from_iter([((Class::default(), 0), BigUint::from(1_u8))]);
        for game in 0..self.set.games {
            let open = tally.iter().filter(|((_, size), _)| *size < self.set.limit);
            let grown = open.map(|(&(class, size), count)| {
                ((self.step(class, game), size + growth), count.clone())
            });
            for (key, count) in grown.collect_vec() {
                *tally.entry(key).or_default() += count;
            }
        }
        let by_class =
            tally.into_iter().map(|((class, _), count)| (class, count)).into_grouping_map().sum();
        by_class.into_iter().sorted_unstable().collect()
    }
}

impl Model {
    pub(crate) fn panel(&self, gates: impl IntoIterator<Item = u32>) -> Panel {
        self.judge.panel(gates.into_iter().collect())
    }

    /// Visits each place in the panel whose gate makes a row with the other players' gates.
    #[inline]
    pub(crate) fn for_each_admitted(&self, head: &[u32], panel: &Panel, visit: impl FnMut(usize)) {
        bits::for_each(&self.judge.admitted(head, panel), visit);
    }

    pub(crate) fn facts(&self, tones: &[u32]) -> Result<Facts, Limit> {
        self.judge.facts(tones)
    }

    /// For each player, how many sides have each class, in order of class.
    pub(crate) fn tallies(&self, progress: &dyn Progress) -> Vec<Vec<(Class, BigUint)>> {
        progress.begin(self.seats.iter().map(|seat| seat.set.games as u64).sum());
        let tally = |seat: &Seat| match self.free && seat.set.limit > 1 {
            true => seat.tally_sets(),
            false => seat
                .tally(progress)
                .into_iter()
                .map(|(class, count)| (class, count.into()))
                .collect(),
        };
        self.seats.iter().map(tally).collect()
    }
}

/// A [`Walker`] that keeps the class of its side.
pub(super) struct Cursor<'a> {
    seat: &'a Seat,
    walker: Walker<'a>,
    /// The class of each leading part of the side.
    classes: Vec<Class>,
}

impl<'a> Cursor<'a> {
    pub(super) fn at(seat: &'a Seat, side: &[u32]) -> Self {
        let mut classes = vec![Class::default()];
        side.iter()
            .enumerate()
            .for_each(|(len, &game)| classes.push(seat.step(classes[len], game as usize)));
        Self { seat, walker: Walker::at(&seat.set, side), classes }
    }

    #[inline]
    pub(super) fn side(&self) -> &[u32] {
        &self.walker.side
    }

    #[inline]
    pub(super) fn class(&self) -> Class {
        self.classes[self.side().len()]
    }

    /// After the last side it returns false, and is back at the empty side.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        let advanced = self.walker.advance();
        if let [stem @ .., last] = &self.walker.side[..] {
            self.classes.truncate(stem.len() + 1);
            self.classes.push(self.seat.step(self.classes[stem.len()], *last as usize));
        }
        advanced
    }
}

impl Model {
    /// A cursor at each of the first players' sides.
    pub(super) fn cursors(&self, sides: &[Side]) -> Vec<Cursor<'_>> {
        self.seats.iter().zip(sides).map(|(seat, side)| Cursor::at(seat, side)).collect()
    }
}

/// Moves to the next tuple of sides, and returns the first player whose side has changed.
#[inline]
pub(super) fn advance_all(cursors: &mut [Cursor<'_>]) -> Option<usize> {
    cursors.iter_mut().rposition(Cursor::advance)
}
