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

use crate::games::bits::{self, Matrix};

/// Exact counts may have this many bits, which is over 300,000 digits.
pub(crate) const MAX_BITS: u64 = 1 << 20;

/// How many sets of at most `limit` there are among `games`, unless that has too many digits.
pub(crate) fn subsets(games: &BigUint, limit: usize) -> Option<BigUint> {
    if *games <= limit.into() {
        return games
            .to_u64()
            .filter(|&games| games <= MAX_BITS)
            .map(|games| BigUint::one() << games);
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

/// The sets of at most `limit` games, all pairs of which may stand together.
#[derive(Clone)]
pub(crate) struct SideSet {
    pub games: usize,
    pub limit: usize,
    /// For each game, the later games that may stand beside it. `None` if all may.
    pub beside: Option<Arc<Matrix>>,
}

impl SideSet {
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
    pub(crate) fn large_side(&self) -> usize {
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
        let floor =
            subsets(&large_side.into(), self.limit).and_then(|floor| u64::try_from(floor).ok());
        let floor = floor.filter(|&floor| floor <= most)?;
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

    /// Visits the sides that begin with `first` and have room for one more, while `visit` agrees.
    pub(crate) fn for_each_stem(&self, first: usize, mut visit: impl FnMut(&Walker<'_>) -> bool) {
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
    /// For each leading part of the side that has room, the games that can come next.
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

    /// Moves to the next side, which differs only in its last member from a part of this one.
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
