//! Counting the impartial games of a day in misère play, from those of the day before last.
//!
//! A set of options that is not canonical reduces to exactly one game `H`. It is the options of `H`
//! and some of its *parents*, the games that have `H` as an option. So a day's count follows from
//! how many games the previous day has, and how many parents it has for each older game. Those
//! parents are counted in the same way in turn: they are all the sets, less the sets without `H`.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use crate::birthday::family::{Counted, Tally, count_too_long};
use crate::birthday::sieve::{Bounds, subsets};
use crate::games::facts::Facts;
use crate::games::misere::{Game, Kernel, Universe};
use crate::games::{Limit, Outcome, Player, Store};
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

/// An old game that a set may reduce to.
struct Simpler {
    options: usize,
    outcome: Outcome,
    parents: Count,
}

/// The games that options are drawn from.
#[derive(Default)]
struct Pool {
    games: Count,
    simpler: Vec<Simpler>,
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
        let mut pool = Self::default();
        let mut parents = rustc_hash::FxHashMap::<Game, Count>::default();
        for &game in games.iter().filter(|&&game| Some(game) != left_out) {
            let is_next = u8::from(kernel.outcome(game) == Outcome::Next);
            let add = |count: &mut Count| {
                count.all += 1_u8;
                count.next += is_next;
            };
            add(&mut pool.games);
            kernel.options(game, Player::Left).for_each(|to| add(parents.entry(to).or_default()));
        }
        for (game, parents) in parents {
            if !kernel.options(game, Player::Left).any(|option| Some(option) == left_out) {
                pool.simpler.push(Simpler::of(kernel, game, parents));
            }
        }
        pool
    }

    /// The games with up to `limit` options from among the listed ones.
    fn after(kernel: &Kernel<'_>, games: &[Game], limit: usize) -> Result<Self> {
        let all = Self::of(kernel, games, None).canonical_sets(limit)?;
        let simpler = |&game: &Game| -> Result<Simpler> {
            let without = Self::of(kernel, games, Some(game)).canonical_sets(limit)?;
            let parents = Count { all: &all.all - without.all, next: &all.next - without.next };
            Ok(Simpler::of(kernel, game, parents))
        };
        Ok(Self { simpler: games.iter().map(simpler).try_collect()?, games: all })
    }

    /// How many sets of up to `limit` of its games are canonical.
    fn canonical_sets(&self, limit: usize) -> Result<Count> {
        let mut all = sets(&self.games.all, limit)? + 1_u8;
        let mut previous = sets(&self.games.next, limit)?;
        for Simpler { options, outcome, parents } in &self.simpler {
            let room = limit.saturating_sub(*options);
            let mut reducible = sets(&parents.all, room)?;
            if *options == 0 {
                // A set that reduces to 0 needs a winning move.
                reducible -= sets(&parents.next, room)?;
            }
            if *outcome == Outcome::Previous {
                previous -= &reducible;
            }
            all -= reducible;
        }
        Ok(Count { next: &all - previous, all })
    }
}

impl Simpler {
    fn of(kernel: &Kernel<'_>, game: Game, parents: Count) -> Self {
        let options = kernel.options(game, Player::Left).len();
        Self { options, outcome: kernel.outcome(game), parents }
    }
}

/// The games with up to `limit` options from among these, unless there are too many sets to try.
fn list_next(
    kernel: &mut Kernel<'_>,
    games: &[Game],
    limit: usize,
) -> Result<Option<Vec<Game>>, Limit> {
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
    let mut born_by = vec![Count::default(), Pool::default().canonical_sets(0)?];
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
        born_by.push(pool.canonical_sets(bounds.narrowest_limit())?);
    }
    for (day, (before, now)) in (0..).zip(born_by.iter().tuple_windows()) {
        let all = &now.all - &before.all;
        let next = &now.next - &before.next;
        tally.add(&Facts::misere(day, Outcome::Previous), &(all - &next))?;
        tally.add(&Facts::misere(day, Outcome::Next), &next)?;
    }
    Ok(Counted::All)
}
