//! The sides that one player may have: walking through them, and counting them.
//!
//! A side is an ascending list of places in the base, and sides come in lexicographic order. Rows
//! are stored in this order, so it is part of the format.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use rayon::prelude::*;

use super::Bounds;
use crate::games::bits::{self, Matrix};
use crate::games::facts::Side;
use crate::games::humanize::grouped;
use crate::runtime::{Engine, Reservation, Result, refuse};

/// No budget allows more pairs of earlier games to be compared.
const MAX_COMPARISONS: u64 = 1 << 33;
/// The most sides of one player that can be walked through: under a minute's work to count.
const MAX_SIDES: u64 = 1 << 33;
/// Exact counts may have this many bits, which is over 300,000 digits.
pub(crate) const MAX_BITS: u64 = 1 << 20;

/// How many sets of at most `limit` there are among `games`, unless that has too many digits.
pub(crate) fn subsets(games: &BigUint, limit: usize) -> Option<BigUint> {
    if *games <= limit.into() {
        let games = games.to_u64().filter(|&games| games <= MAX_BITS)?;
        return Some(BigUint::one() << games);
    }
    (games.bits().saturating_mul(limit as u64) <= MAX_BITS).then(|| {
        let mut choices = BigUint::one();
        let mut total = BigUint::one();
        for size in 0..limit {
            choices = choices * (games - size) / (size + 1);
            total += &choices;
        }
        total
    })
}

/// Reserves the memory for comparing some games in pairs.
pub(crate) fn reserve_comparisons(games: usize, engine: &Engine) -> Result<Reservation> {
    let pairs = (games as u64).pow(2);
    let games = grouped(games);
    if pairs > MAX_COMPARISONS {
        refuse!("its options come from {games} games, which is too many to compare in pairs");
    }
    engine.reserve(format!("comparing its {games} options in pairs"), pairs)
}

/// The sides of Left and of Right that are antichains of `games` games, and a reservation for their
/// order and for `extra_bytes` more.
///
/// `remove_comparable` is given, for each game, the set of all later games. It must remove those
/// that are comparable with the game. It is not called if no side can have two members.
pub(super) fn antichains(
    bounds: &Bounds,
    games: usize,
    extra_bytes: u64,
    engine: &Engine,
    remove_comparable: impl FnOnce(&mut Matrix) -> Result<()>,
) -> Result<([SideSet; 2], Reservation)> {
    let mut beside = None;
    let mut bytes = extra_bytes;
    if bounds.widest_limit() > 1 {
        let _comparisons = reserve_comparisons(games, engine)?;
        let mut later = Matrix::new(games, games);
        for game in 0..games {
            later.row_mut(game).copy_from_slice(&bits::full(games));
            bits::remove(later.row_mut(game), &bits::full(game + 1));
        }
        remove_comparable(&mut later)?;
        beside = Some(Arc::new(later));
        bytes += (games as u64).pow(2) / 8;
    }
    let memory = engine.reserve("the order among its options", bytes)?;
    let up_to = |limit| SideSet { games, limit, beside: beside.clone() };
    up_to(bounds.widest_limit()).check_count()?;
    Ok(([up_to(bounds.limit(0)), up_to(bounds.limit(1))], memory))
}

/// The sets of at most `limit` games, all pairs of which may stand together.
#[derive(Clone)]
pub(crate) struct SideSet {
    pub games: usize,
    pub limit: usize,
    /// For each game, the later games that may stand beside it. `None` if all may.
    pub beside: Option<Arc<Matrix>>,
}

impl SideSet {
    /// Refuses sides that are too many to walk through.
    pub(crate) fn check_count(&self) -> Result<()> {
        if self.count(MAX_SIDES).is_some() {
            return Ok(());
        }
        let sets = format!("more than {} sets of options", grouped(MAX_SIDES));
        refuse!("one player alone has {sets} among the {} earlier games", grouped(self.games))
    }

    /// About how many members the largest side has.
    pub(crate) fn most_members(&self) -> usize {
        if self.limit > 2 { self.limit.min(self.large_side()) } else { self.limit }
    }

    /// No side has more members than this. It has at most one from each *chain*, which is a set of
    /// games of which no two may stand together, and the games are put into chains greedily.
    pub(crate) fn bound_on_members(&self) -> usize {
        let Some(beside) = &self.beside else { return self.limit.min(self.games) };
        // For each chain, the later games that may stand beside a member, and so cannot join it.
        let mut chains: Vec<Vec<u64>> = Vec::new();
        for game in 0..self.games {
            match chains.iter().position(|barred| !bits::get(barred, game)) {
                Some(chain) => bits::add(&mut chains[chain], beside.row(game)),
                None if chains.len() == self.limit => break,
                None => chains.push(beside.row(game).to_vec()),
            }
        }
        chains.len()
    }

    /// The size of one large side, found greedily. Each of its subsets is a side too.
    fn large_side(&self) -> usize {
        let Some(beside) = &self.beside else { return self.games };
        let mut partners = vec![0_usize; self.games];
        for game in 0..self.games {
            partners[game] += bits::count(beside.row(game)) as usize;
            bits::for_each(beside.row(game), |other| partners[other] += 1);
        }
        let mut side: Vec<usize> = Vec::new();
        for game in (0..self.games).sorted_by_key(|&game| std::cmp::Reverse(partners[game])) {
            if side.iter().all(|&other| bits::get(beside.row(game.min(other)), game.max(other))) {
                side.push(game);
            }
        }
        side.len()
    }

    /// How many sides there are, or `None` if they are more than `most`.
    pub(crate) fn count(&self, most: u64) -> Option<u64> {
        // Finding a large side pays only where walking through the sides could take long.
        let large_side =
            if self.limit > 2 || self.beside.is_none() { self.large_side() } else { 0 };
        let floor = subsets(&large_side.into(), self.limit)?.to_u64()?;
        if floor > most {
            return None;
        }
        if self.beside.is_none() {
            return Some(floor);
        }
        let total = AtomicU64::new(1 + if self.limit > 0 { self.games as u64 } else { 0 });
        (0..self.games).into_par_iter().try_for_each(|first| {
            let mut count = 0;
            self.for_each_stem(first, |walker| {
                count += bits::count(walker.extensions());
                count <= most
            });
            (total.fetch_add(count, Relaxed) + count <= most).then_some(())
        })?;
        Some(total.into_inner())
    }

    /// The sides in order, from `first` to the last.
    pub(crate) fn sides_from<'a>(&'a self, first: &[u32]) -> impl Iterator<Item = Side> + use<'a> {
        let mut walker = Walker::at(self, first);
        let next = move |_: &Side| walker.advance().then(|| Side::from_slice(&walker.side));
        std::iter::successors(Some(Side::from_slice(first)), next)
    }

    /// Visits the sides that begin with `first` and have room for one more, while `visit` agrees.
    pub(super) fn for_each_stem(&self, first: usize, mut visit: impl FnMut(&Walker<'_>) -> bool) {
        if self.limit < 2 {
            return;
        }
        let mut walker = Walker::at(self, &[first as u32]);
        while visit(&walker) && walker.advance_within(self.limit - 1) && walker.side.len() > 1 {}
    }
}

/// A place in the order of sides.
pub(crate) struct Walker<'a> {
    set: &'a SideSet,
    pub side: Vec<u32>,
    /// For each prefix of the side that is shorter than the limit, the games that can come next.
    extensions: Vec<u64>,
    words: usize,
}

impl<'a> Walker<'a> {
    pub(crate) fn at(set: &'a SideSet, side: &[u32]) -> Self {
        let extensions = bits::full(set.games);
        let mut walker = Self { set, side: Vec::new(), words: extensions.len(), extensions };
        side.iter().for_each(|&game| walker.push(game as usize));
        walker
    }

    /// The games that can be added to the side, which has room.
    #[inline]
    pub(crate) fn extensions(&self) -> &[u64] {
        &self.extensions[self.side.len() * self.words..][..self.words]
    }

    #[inline]
    fn push(&mut self, game: usize) {
        self.side.push(game as u32);
        if self.side.len() < self.set.limit {
            let start = self.side.len() * self.words;
            if self.extensions.len() == start {
                self.extensions.resize(start + self.words, 0);
            }
            let (before, after) =
                self.extensions[start - self.words..][..2 * self.words].split_at_mut(self.words);
            match &self.set.beside {
                Some(beside) => bits::intersect(after, before, beside.row(game)),
                None => {
                    after.copy_from_slice(before);
                    after[..game / 64].fill(0);
                    after[game / 64] &= u64::MAX << (game % 64) << 1;
                }
            }
        }
    }

    /// Moves to the next side, which is a prefix of this one and then one more member.
    /// After the last side it returns false, and is back at the empty side.
    #[inline]
    pub(crate) fn advance(&mut self) -> bool {
        self.advance_within(self.set.limit)
    }

    #[inline]
    fn advance_within(&mut self, limit: usize) -> bool {
        let mut next =
            if self.side.len() < limit { bits::next(self.extensions(), 0) } else { None };
        loop {
            if let Some(game) = next {
                self.push(game);
                return true;
            }
            let Some(last) = self.side.pop() else { return false };
            next = bits::next(self.extensions(), last as usize + 1);
        }
    }
}
