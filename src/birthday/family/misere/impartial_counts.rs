//! Counting the impartial games of a day in misère play, from those of the day before last.
//!
//! A set of options that is not canonical reduces to exactly one game `H`. It is the options of `H`
//! and some of its *parents*, the games that have `H` as an option. So a day's count follows from
//! how many games the previous day has, and how many parents it has for each older game. Those
//! parents are counted in the same way in turn: they are all the sets, less the sets without `H`.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use rustc_hash::FxHashMap;

use crate::birthday::family::{Counted, Tally, count_too_long};
use crate::birthday::sieve::{Bounds, subsets};
use crate::games::facts::Facts;
use crate::games::misere::{Game, Kernel, Universe};
use crate::games::{Outcome, Player, Store};
use crate::runtime::Result;

/// The most sets of options that are tried when a day is listed. The work grows as its square.
const MAX_SETS: u32 = 2_000;
/// Day 6 is a power of two with 4,171,780 bits, less a few others.
const MAX_BITS: u32 = 1 << 23;

/// A number of games, and how many of them are N-positions.
#[derive(Clone, Default)]
struct Count {
    all: BigUint,
    next: BigUint,
}

/// The games that options are drawn from.
#[derive(Default)]
struct Pool {
    games: Count,
    /// Each old game that a set may reduce to, and its parents.
    parents: FxHashMap<Game, Count>,
}

/// How many sets of 1 to `limit` there are among some games.
fn sets(games: &BigUint, limit: usize) -> Result<BigUint> {
    let all = match games.to_u32().filter(|&games| games as usize <= limit && games <= MAX_BITS) {
        Some(games) => BigUint::one() << games,
        None => subsets(games, limit).ok_or_else(count_too_long)?,
    };
    Ok(all - 1_u8)
}

impl Pool {
    /// Some listed games, without the one that is `left_out`.
    fn of(kernel: &Kernel<'_>, games: &[Game], left_out: Option<Game>) -> Self {
        let options = |game| kernel.options(game, Player::Left);
        let mut pool = Self::default();
        for &game in games.iter().filter(|&&game| Some(game) != left_out) {
            let is_next = u8::from(kernel.outcome(game) == Outcome::Next);
            let add = |count: &mut Count| {
                count.all += 1_u8;
                count.next += is_next;
            };
            add(&mut pool.games);
            options(game).for_each(|to| add(pool.parents.entry(to).or_default()));
        }
        pool.parents.retain(|&game, _| options(game).all(|option| Some(option) != left_out));
        pool
    }

    /// The games with up to `limit` options from among the listed ones.
    fn after(kernel: &Kernel<'_>, games: &[Game], limit: usize) -> Result<Self> {
        let all = Self::of(kernel, games, None).canonical_sets(kernel, limit)?;
        let parents = |&game: &Game| -> Result<_> {
            let without = Self::of(kernel, games, Some(game)).canonical_sets(kernel, limit)?;
            Ok((game, Count { all: &all.all - without.all, next: &all.next - without.next }))
        };
        Ok(Self { parents: games.iter().map(parents).try_collect()?, games: all })
    }

    /// How many sets of up to `limit` of its games are canonical.
    fn canonical_sets(&self, kernel: &Kernel<'_>, limit: usize) -> Result<Count> {
        let mut all = sets(&self.games.all, limit)? + 1_u8;
        let mut previous = sets(&self.games.next, limit)?;
        for (&game, parents) in &self.parents {
            let options = kernel.options(game, Player::Left).len();
            let room = limit.saturating_sub(options);
            let mut reducible = sets(&parents.all, room)?;
            if options == 0 {
                // A set that reduces to 0 needs a winning move.
                reducible -= sets(&parents.next, room)?;
            }
            if kernel.outcome(game) == Outcome::Previous {
                previous -= &reducible;
            }
            all -= reducible;
        }
        Ok(Count { next: &all - previous, all })
    }
}

/// The games with up to `limit` options from among these, unless there are too many sets to try.
fn list_next(kernel: &mut Kernel<'_>, games: &[Game], limit: usize) -> Result<Option<Vec<Game>>> {
    if subsets(&games.len().into(), limit).is_none_or(|sets| sets > MAX_SETS.into()) {
        return Ok(None);
    }
    let sets =
        (0..=limit.min(games.len())).flat_map(|size| games.iter().copied().combinations(size));
    let next: Vec<Game> = sets.map(|set| kernel.impartial(&set)).try_collect()?;
    Ok(Some(next.into_iter().unique().collect()))
}

pub(super) fn count(bounds: &Bounds, tally: &mut dyn Tally) -> Result<Counted> {
    let store = Store::new();
    let mut kernel = Kernel::new(&store, Universe::Impartial);
    let inherited = bounds.options_by(bounds.day).narrowest_limit();
    let mut born_by = vec![Count::default(), Pool::default().canonical_sets(&kernel, 0)?];
    // The games born by two days before the one that is counted.
    let mut games = Vec::new();
    for day in 1..=bounds.day {
        tally.engine().check_cancelled()?;
        if day > 1 {
            let Some(next) = list_next(&mut kernel, &games, inherited)? else {
                return Ok(Counted::Nothing);
            };
            games = next;
        }
        let pool = Pool::after(&kernel, &games, inherited)?;
        born_by.push(pool.canonical_sets(&kernel, bounds.narrowest_limit())?);
    }
    for (day, (before, now)) in (0..).zip(born_by.iter().tuple_windows()) {
        let all = &now.all - &before.all;
        let next = &now.next - &before.next;
        tally.add(&Facts::misere(day, Outcome::Previous), &(all - &next))?;
        tally.add(&Facts::misere(day, Outcome::Next), &next)?;
    }
    Ok(Counted::All)
}
