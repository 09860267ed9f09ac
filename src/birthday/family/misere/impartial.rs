//! Which sets of options are canonical impartial games in misère play.
//!
//! A set reduces to an old game `H` when it has all the options of `H`, and each of its other
//! members has `H` as an option. If `H` is 0, one of its members must also be a P-position. So a set
//! matters by the old games that it may still reduce to, and by which of their options it has.

use itertools::Itertools;

use crate::birthday::sieve::{AutomatonBuilder, Base, Bounds, Model, Moves, PlayerSides, SideSet};
use crate::games::facts::{Facts, Side};
use crate::games::{Outcome, Player};
use crate::runtime::{Engine, Result};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct AdmissionKey {
    /// Whether a member was born yesterday.
    fresh: bool,
    /// The old games `H` for which each member is an option of `H` or has `H` as an option. It is
    /// `None` for the empty set.
    simpler: Option<Side>,
    /// The members that are options of any of those.
    kept: Side,
    /// Whether 0 is among those, and some member is a P-position.
    wins: bool,
}

pub(super) fn model(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Model> {
    let old = base.born_before(bounds.day - 1);
    let limit = bounds.narrowest_limit();
    let set = SideSet { games: base.len(), limit, beside: None };
    set.check_count()?;
    let options = |game: u32| base.options(game as usize, 0);
    // A set that reduces to `H` has more members than `H` has options.
    let has_room = |&game: &u32| options(game).len() < limit;
    let pairs = |h: u32| options(h).iter().map(move |&to| (to, h));
    let parents = (0..old as u32).filter(has_room).flat_map(pairs).into_group_map();
    let key = |fresh: bool, simpler: Side, members: Side, wins: bool| {
        let is_kept = |member: &u32| simpler.iter().any(|&h| options(h).contains(member));
        let kept = members.into_iter().filter(is_kept).collect();
        AdmissionKey { fresh, kept, wins: wins && simpler.contains(&0), simpler: Some(simpler) }
    };
    let single = |game: usize| {
        let wins = base.facts(game).of_misere() == Outcome::Previous;
        let member = game as u32;
        let below = options(member).iter().copied().filter(has_room);
        let simpler = below.chain(parents.get(&member).into_iter().flatten().copied()).collect();
        Ok(key(game >= old, simpler, Side::from_slice(&[member]), wins))
    };
    let join = |a: &AdmissionKey, b: &AdmissionKey| {
        let Some((first, second)) = a.simpler.as_ref().zip(b.simpler.as_ref()) else {
            return Ok(if a.simpler.is_some() { a } else { b }.clone());
        };
        let simpler = first.iter().copied().filter(|h| second.contains(h)).collect();
        let members = a.kept.iter().merge(&b.kept).dedup().copied().collect();
        Ok(key(a.fresh || b.fresh, simpler, members, a.wins || b.wins))
    };
    let is_row = |key: &AdmissionKey| {
        let reduces_to = |&h: &u32| {
            options(h).iter().all(|option| key.kept.contains(option)) && (h != 0 || key.wins)
        };
        key.fresh && !key.simpler.iter().flatten().any(reduces_to)
    };
    let builder = AutomatonBuilder { games: base.len(), limit, engine };
    let (admission_keys, keys) = builder.build(AdmissionKey::default(), 128, single, join)?;
    let (facts_keys, moves) = Moves::automaton(builder, base, Player::Left)?;
    let sides = PlayerSides { set, admission_keys, facts_keys };
    let day = bounds.day;
    let facts = move |key: usize| Ok(Facts::misere(day, Moves::outcome(moves[key], moves[key])));
    Model::impartial(sides, keys.iter().map(is_row).collect(), facts, engine)
}
