//! Counting all misère games born by day 3, of which there are about 2^176.55.
//!
//! A game is a pair of antichains of the 256 games of day 2 in which no move reverses. The replies
//! are born by day 1, and no move reverses through an end, so only `1` and `*` can reverse a move of
//! Left's. Whether they do, and who wins, depends on a side only through its *type*: whether it is
//! empty, and which of six properties hold for all its members. A Right side has the type of its
//! conjugate. The sides with given properties are the antichains of the games that have them.
//!
//! The 225 games that are no ends form the [grid](super::grid): they rise with more Left options
//! and with fewer Right ones. The antichains of the 31 ends are few enough to try one by one.

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::grid::{Counter, Region};
use crate::birthday::family::{Counted, Tally};
use crate::birthday::posets::exact::Mask;
use crate::games::facts::Facts;
use crate::games::misere::{self, Game, Kernel, Universe};
use crate::games::{Outcome, Player, Relation, Store};
use crate::runtime::{Error, Result};

/// A set of properties, as bits.
type Properties = usize;

const NOT_AT_LEAST_ZERO: Properties = 1;
const NO_REPLY_ONE: Properties = 2;
const NO_REPLY_STAR: Properties = 4;
const REPLY_MINUS_ONE: Properties = 8;
const REPLY_STAR_OR_AT_MOST_ZERO: Properties = 16;
const RIGHT_WINS_FIRST: Properties = 32;
const EVERY_PROPERTY: Properties = 63;

/// One game of day 2.
struct Member {
    game: Game,
    /// Its Left options, and the games of day 1 that are not Right options, as sets of bits.
    place: (usize, usize),
    properties: Properties,
}

/// The games of day 2. Every form of that day is canonical.
fn day2(kernel: &mut Kernel<'_>) -> Result<Vec<Member>, misere::Error> {
    let zero = kernel.game(&[], &[])?;
    let one = kernel.game(&[zero], &[])?;
    let minus_one = kernel.game(&[], &[zero])?;
    let star = kernel.game(&[zero], &[zero])?;
    let side = |set: usize| -> Vec<Game> {
        let members = (0..4).filter(|bit| set >> bit & 1 == 1);
        members.map(|bit| [zero, one, minus_one, star][bit]).collect()
    };
    let member = |place: (usize, usize)| {
        let replies = side(!place.1);
        let game = kernel.game(&side(place.0), &replies)?;
        let against_zero = kernel.compare(game, zero)?;
        let is = |relation| against_zero == relation || against_zero == Relation::Equal;
        let holding = [
            (NOT_AT_LEAST_ZERO, !is(Relation::Greater)),
            (NO_REPLY_ONE, !replies.contains(&one)),
            (NO_REPLY_STAR, !replies.contains(&star)),
            (REPLY_MINUS_ONE, replies.contains(&minus_one)),
            (REPLY_STAR_OR_AT_MOST_ZERO, replies.contains(&star) || is(Relation::Less)),
            (RIGHT_WINS_FIRST, !kernel.outcome(game).wins_second(Player::Left)),
        ];
        let properties = holding.iter().filter(|holds| holds.1).map(|holds| holds.0).sum();
        Ok(Member { game, place, properties })
    };
    (0..16).cartesian_product(0..16).map(member).collect()
}

/// A set of the games of day 2.
type Set = Mask<4>;

/// Counts the antichains of `ends` that lie within `open`. Each is counted under the set of games
/// of the `grid` that could still join it.
fn extend(ends: &[usize], open: Set, beside: &[Set], counts: &mut FxHashMap<Set, u128>, grid: Set) {
    *counts.entry(open & grid).or_default() += 1;
    for (place, &end) in ends.iter().enumerate() {
        if open.contains(end) {
            extend(&ends[place + 1..], open & beside[end], beside, counts, grid);
        }
    }
}

/// How many antichains there are of each type, leaving out the empty one.
fn sides_by_type(members: &[Member], beside: &[Set], tally: &dyn Tally) -> Result<Vec<u128>> {
    let is_end = |member: &Member| member.place.0 == 0 || member.place.1 == 0b1111;
    let ends = members.iter().positions(is_end).collect_vec();
    let grid = Set::those(members.len(), |game| !is_end(&members[game]));
    let mut counter = Counter::default();
    let mut sides = Vec::new();
    for wanted in 0..=EVERY_PROPERTY {
        let having = Set::those(members.len(), |game| members[game].properties & wanted == wanted);
        let mut counts = FxHashMap::default();
        extend(&ends, having, beside, &mut counts, grid);
        let mut antichains = 0;
        for (open, ways) in counts {
            let region: Region = open.iter().map(|game| members[game].place).collect();
            antichains += ways * counter.antichains(region, tally.engine())?;
        }
        sides.push(antichains - 1);
    }
    // So far each count includes the sides that have further properties.
    for property in (0..EVERY_PROPERTY.count_ones()).map(|bit| 1 << bit) {
        for without in (0..=EVERY_PROPERTY).filter(|properties| properties & property == 0) {
            sides[without] -= sides[without | property];
        }
    }
    Ok(sides)
}

/// Whether a player with a side of type `own` has a reversible move. `None` is the empty side.
fn reverses(own: Option<Properties>, other: Option<Properties>) -> bool {
    let lacks = |property| own.is_some_and(|own| own & property == 0);
    let through_one = lacks(NO_REPLY_ONE) && other.is_none_or(|other| other & REPLY_MINUS_ONE != 0);
    let through_star =
        lacks(NO_REPLY_STAR) && other.is_some_and(|other| other & REPLY_STAR_OR_AT_MOST_ZERO != 0);
    lacks(NOT_AT_LEAST_ZERO) && (through_one || through_star)
}

pub(super) fn count(tally: &mut dyn Tally) -> Result<Counted> {
    let store = Store::new();
    let mut kernel = Kernel::new(&store, Universe::All);
    let failed = |error: misere::Error| Error::Failed(error.to_string());
    let members = day2(&mut kernel).map_err(failed)?;
    let mut beside = Vec::new();
    for member in &members {
        let relations = members.iter().map(|other| kernel.compare(member.game, other.game));
        let relations: Vec<Relation> = relations.try_collect().map_err(failed)?;
        beside.push(Set::those(members.len(), |other| relations[other] == Relation::Confused));
    }
    let sides = sides_by_type(&members, &beside, tally)?;
    let types = sides.into_iter().enumerate().map(|(of_type, sides)| (Some(of_type), sides));
    let types = types.chain([(None, 1)]).collect_vec();

    let mut by_outcome = [BigUint::ZERO; 4];
    let wins_first =
        |side: Option<Properties>| side.is_none_or(|side| side & RIGHT_WINS_FIRST == 0);
    for (&(left, lefts), &(right, rights)) in types.iter().cartesian_product(&types) {
        if !reverses(left, right) && !reverses(right, left) {
            let outcome = Outcome::new(wins_first(left), wins_first(right));
            by_outcome[outcome as usize] += BigUint::from(lefts) * rights;
        }
    }
    for Member { game, .. } in members {
        let outcome = kernel.outcome(game);
        tally.add(&Facts::misere(kernel.birthday(game), outcome), &1_u8.into())?;
        by_outcome[outcome as usize] -= 1_u8;
    }
    for (outcome, count) in Outcome::ALL.into_iter().zip(by_outcome) {
        tally.add(&Facts::misere(3, outcome), &count)?;
    }
    Ok(Counted::All)
}
