//! Counting how many of a player's sides have each pair of keys.
//!
//! A *stem* is a side that has room for one more member. Sides are first counted by the keys of
//! their stem and by their last member, which costs one increment for each side. The automata then
//! take one step for each of those sums, rather than for each side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Model, PlayerSides, SideKey};
use crate::games::bits;
use crate::runtime::engine::Task;
use crate::runtime::{Engine, Reservation, Result, locked};

/// A thread empties its own tables when they pass these sizes.
const MOST_STEM_BYTES: usize = 12 << 20;
const MOST_OWN_KEYS: usize = 1 << 17;
/// What an entry of a tally costs, in its growing table or in the lists that are made from it.
const BYTES_PER_KEY: usize = 128;

type Tally = FxHashMap<SideKey, u64>;
/// How many sides have each pair of keys, in the order of the keys.
pub(crate) type KeyCounts<N = u64> = Vec<(SideKey, N)>;

impl PlayerSides {
    /// The tally of the sides, and the memory to work with it.
    pub(crate) fn tally(
        &self,
        engine: &Engine,
        task: &Task<'_>,
    ) -> Result<(KeyCounts, Reservation)> {
        let games = if self.set.limit == 0 { 0 } else { self.set.games };
        let shared =
            Mutex::new((Tally::from_iter([(SideKey::default(), 1)]), engine.empty_reservation()));
        let hand_in = |own: &mut Tally| {
            let (tally, memory) = &mut *locked(&shared);
            let bytes = (tally.len() + own.len()) * BYTES_PER_KEY;
            memory.resize_for("the tally of its sides", bytes as u64)?;
            own.drain().for_each(|(key, count)| *tally.entry(key).or_default() += count);
            Ok(())
        };
        let stem_bytes =
            if self.set.limit > 2 { MOST_STEM_BYTES.min(8 * games.pow(2)) } else { 0 } + 16 * games;
        let own_keys = games.saturating_pow(self.set.limit.min(3) as u32).min(MOST_OWN_KEYS)
            + games.min(MOST_OWN_KEYS);
        let each = (stem_bytes + 64 * own_keys) as u64;
        let most = (engine.available() / 2 / (each + 1)) as usize;
        let workers = engine.workers("counting its sides", each, most)?;
        // Relaxed: the counter only hands out distinct first members.
        let next = AtomicUsize::new(0);
        workers.for_each(0..workers.count, |_| {
            let mut own = Tally::default();
            let firsts = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for first in firsts.take_while(|&first| first < games) {
                let done =
                    self.tally_from(first, &mut own, &hand_in).and_then(|()| task.advance(1));
                // A failure stops the other threads too.
                done.inspect_err(|_| next.store(games, Relaxed))?;
            }
            hand_in(&mut own)
        })?;
        let (tally, memory) = shared.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        Ok((tally.into_iter().sorted_unstable().collect(), memory))
    }

    /// Adds the sides that begin with `first` to a thread's own tally, which it hands in when full.
    fn tally_from(
        &self,
        first: usize,
        own: &mut Tally,
        hand_in: &impl Fn(&mut Tally) -> Result<()>,
    ) -> Result<()> {
        let games = self.set.games;
        *own.entry(self.step(SideKey::default(), first)).or_default() += 1;
        let mut stems = FxHashMap::<SideKey, Vec<u64>>::default();
        let mut give_keys = |stems: &mut FxHashMap<SideKey, Vec<u64>>| {
            let mut stems = stems.drain();
            loop {
                if own.len() >= MOST_OWN_KEYS {
                    hand_in(own)?;
                }
                let Some((stem, lasts)) = stems.next() else { return Ok(()) };
                for (last, count) in lasts.into_iter().enumerate().filter(|last| last.1 > 0) {
                    *own.entry(self.step(stem, last)).or_default() += count;
                }
            }
        };
        let mut outcome = Ok(());
        self.set.for_each_stem(first, |walker| {
            let step = |key, &game: &u32| self.step(key, game as usize);
            let key = walker.side.iter().fold(SideKey::default(), step);
            let lasts = stems.entry(key).or_insert_with(|| vec![0; games]);
            bits::for_each(walker.extensions(), |last| lasts[last] = lasts[last].wrapping_add(1));
            if stems.len() * (8 * games + 96) > MOST_STEM_BYTES {
                outcome = give_keys(&mut stems);
            }
            outcome.is_ok()
        });
        outcome.and_then(|()| give_keys(&mut stems))
    }

    /// The tally where any set is a side. It visits no side, so there may be any number.
    fn tally_sets(&self, engine: &Engine) -> Result<(KeyCounts<BigUint>, Reservation)> {
        let mut memory = engine.empty_reservation();
        // Sizes are told apart only where the limit can bind.
        let growth = usize::from(self.set.limit < self.set.games);
        let mut tally = FxHashMap::from_iter([((SideKey::default(), 0), BigUint::from(1_u8))]);
        for game in 0..self.set.games {
            engine.check_cancelled()?;
            // One more game can double the entries, and a count has a bit for each game at most.
            let each = 2 * BYTES_PER_KEY + game.min(64 * self.set.limit.min(game)) / 4;
            memory.resize_for("the tally of its sides", (2 * tally.len() * each) as u64)?;
            let open = tally.iter().filter(|((_, size), _)| *size < self.set.limit);
            let grow = |(key, size)| (self.step(key, game), size + growth);
            for (key, count) in open.map(|(&at, count)| (grow(at), count.clone())).collect_vec() {
                *tally.entry(key).or_default() += count;
            }
        }
        let by_key =
            tally.into_iter().map(|((key, _), count)| (key, count)).into_grouping_map().sum();
        Ok((by_key.into_iter().sorted_unstable().collect(), memory))
    }
}

impl Model {
    /// The tally of each player's sides, and the memory that each holds.
    pub(crate) fn tallies(
        &self,
        engine: &Engine,
    ) -> Result<(Vec<KeyCounts<BigUint>>, Vec<Reservation>)> {
        let task = engine.task("", self.players.iter().map(|sides| sides.set.games as u64).sum());
        let tally = |sides: &PlayerSides| {
            if sides.set.beside.is_none() && sides.set.limit > 1 {
                return sides.tally_sets(engine);
            }
            let (tally, memory) = sides.tally(engine, &task)?;
            Ok((tally.into_iter().map(|(key, count)| (key, count.into())).collect(), memory))
        };
        self.players.iter().map(tally).collect()
    }
}
