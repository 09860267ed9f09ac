//! Listing the transitive games born on a day, side by side.
//!
//! Say that `g` *precedes* `h` for Left when `g` is at most `h`, or at most a position that Left
//! reaches from `h`. On transitive games this order is total. Each game has exactly one form whose
//! sides are prefixes of the base, in Left's order and in Right's, that cannot grow: the next game
//! after each prefix is as good for that player as the form itself.
//!
//! An old game compares with such a form as the *types* of the prefixes decide, which is how many
//! old games they hold. So for each pair of types, each player's sides are found on their own, and
//! every pair of them is a game. A side's canonical options are the best of those in its prefix
//! that do not reverse, since what a bypass would bring is in the prefix already.

use itertools::Itertools;
use rayon::prelude::*;

use crate::birthday::sieve::{Base, Bounds, Relations, Shift, reserve_comparisons};
use crate::games::facts::{Side, Sides};
use crate::games::humanize::grouped;
use crate::games::{Player, bits};
use crate::runtime::{Engine, Result, refuse};

/// The most games born before yesterday. The work grows as the cube of their number.
const MAX_OLD_GAMES: usize = 2_500;
/// What a listed game takes, if its options are too many to be held in place.
const BYTES_PER_GAME: u64 = 128;

/// The base in one player's order.
struct Order {
    player: Player,
    games: Vec<u32>,
    /// The places of the old games, ascending.
    old_places: Vec<usize>,
    /// For each old game, how many old games precede it.
    old_ranks: Vec<usize>,
}

impl Order {
    fn new(base: &Base, relations: &Relations<'_>, old: usize, player: Player) -> Self {
        // For each old game, the games that precede it.
        let mut earlier: Vec<Vec<u64>> = Vec::new();
        let mut games = vec![None; base.len()];
        for game in 0..base.len() {
            let mut preceding = relations.row(game, player).to_vec();
            for &option in base.options(game, player as usize) {
                bits::add(&mut preceding, &earlier[option as usize]);
            }
            games[bits::count(&preceding) as usize - 1] = Some(game as u32);
            if game < old {
                earlier.push(preceding);
            }
        }
        let games: Vec<u32> = games.into_iter().collect::<Option<_>>().expect("the order is total");
        let old_places = games.iter().positions(|&game| (game as usize) < old).collect_vec();
        let mut old_ranks = vec![0; old];
        (0..old).for_each(|rank| old_ranks[games[old_places[rank]] as usize] = rank);
        Self { player, games, old_places, old_ranks }
    }
}

struct Search<'a> {
    bounds: &'a Bounds,
    base: &'a Base,
    relations: Relations<'a>,
    orders: [Order; 2],
    old: usize,
}

impl Search<'_> {
    /// For each player and old game, whether they like it at least as much as a form of these types.
    fn as_good(&self, types: [usize; 2]) -> [Vec<bool>; 2] {
        let mut as_good = [vec![false; self.old], vec![false; self.old]];
        for game in 0..self.old {
            for (player, opponent) in [(0, 1), (1, 0)] {
                let mut replies = self.base.options(game, opponent).iter();
                as_good[player][game] = self.orders[player].old_ranks[game] >= types[player]
                    && !replies.any(|&to| as_good[opponent][to as usize]);
            }
        }
        as_good
    }

    /// A player's canonical sides of one type, given the old games that would reverse a move.
    fn sides(&self, order: &Order, of_type: usize, reversing: &[bool]) -> Vec<Side> {
        let Order { player, games, old_places, .. } = order;
        let stays = |game: &u32| {
            let replies = self.base.options(*game as usize, player.opponent() as usize);
            !replies.iter().any(|&reply| reversing[reply as usize])
        };
        // No game is at most one that precedes it.
        let add = |side: &mut Side, game: u32| {
            let dominated = self.relations.row(game as usize, *player);
            side.retain(|other| !bits::get(dominated, *other as usize));
            side.push(game);
        };
        // Whatever precedes an old game is dominated by an old game, so those stand for the rest.
        let mut side = Side::new();
        let mut sides = Vec::new();
        let held = old_places[..of_type].iter().map(|&place| games[place]);
        held.filter(stays).for_each(|game| add(&mut side, game));
        let start = of_type.checked_sub(1).map_or(0, |last| old_places[last] + 1);
        for place in start..=old_places.get(of_type).copied().unwrap_or(games.len()) {
            // A next game that does not reverse is as good as the form, so this prefix cannot grow.
            if games.get(place).is_none_or(stays) {
                if side.len() <= self.bounds.limit(*player as usize) {
                    sides.push(side.iter().copied().sorted_unstable().collect());
                }
                if let Some(&game) = games.get(place) {
                    add(&mut side, game);
                }
            }
        }
        sides
    }

    fn both_sides(&self, types: [usize; 2]) -> [Vec<Side>; 2] {
        let as_good = self.as_good(types);
        [0, 1].map(|player| self.sides(&self.orders[player], types[player], &as_good[1 - player]))
    }
}

/// The transitive games born on the last day, in the order of rows.
pub(super) fn games(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Vec<Sides>> {
    let old = base.born_before(bounds.day - 1);
    if old > MAX_OLD_GAMES {
        let most = grouped(MAX_OLD_GAMES);
        refuse!("its options have {} options, and listing ends at {most}", grouped(old));
    }
    let _comparisons = reserve_comparisons(base.len(), engine)?;
    let relations = Relations::new(base, base.len(), Shift::None);
    let orders = Player::BOTH.map(|player| Order::new(base, &relations, old, player));
    let search = Search { bounds, base, relations, orders, old };
    let of_left_type = |left: usize| {
        engine.check_cancelled()?;
        let sides = (0..=old).map(|right| search.both_sides([left, right]));
        Ok(sides.filter(|sides| sides.iter().all(|sides| !sides.is_empty())).collect_vec())
    };
    let blocks: Vec<_> = (0..=old).into_par_iter().map(of_left_type).collect::<Result<_>>()?;
    let count: usize = blocks.iter().flatten().map(|[left, right]| left.len() * right.len()).sum();
    let _list =
        engine.reserve(format!("its {} games", grouped(count)), count as u64 * BYTES_PER_GAME)?;
    let is_fresh = |side: &Side| side.last().is_some_and(|&last| last as usize >= old);
    let mut rows = Vec::with_capacity(count);
    for [lefts, rights] in blocks.iter().flatten() {
        let pairs = lefts.iter().cartesian_product(rights);
        let fresh = pairs.filter(|(left, right)| is_fresh(left) || is_fresh(right));
        rows.extend(fresh.map(|(left, right)| Sides::from([left.clone(), right.clone()])));
    }
    rows.par_sort_unstable();
    Ok(rows)
}
