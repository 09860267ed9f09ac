//! The sieve: which pairs of antichains are canonical forms, with no game ever built.
//!
//! A reply that could reverse a move was born two days ago or earlier. For such an `h`,
//!
//! ```text
//! h <= G   when no G^R <= h, and no h^L has G <= h^L
//! G <= h   when no G^L >= h, and no h^R has h^R <= G
//! ```
//!
//! So a side matters only through the old games that it reaches, and the replies to it.
//! One Left side is tried against 64 Right sides at a time, one in each bit of a word.
//!
//! A family of values says through [`Restriction`] which of the canonical forms are its own. If it
//! ignores infinitesimals, the tests are made again with a tiny number added to `G`, and subtracted.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::automaton::{Automaton, AutomatonBuilder};
use super::base::SideList;
use super::model::{FamilyRules, PackedKeys, PlayerSides};
use super::relations::{Relations, Shift};
use super::scaffold::Scaffold;
use super::sets::antichains;
use super::{Base, Bounds, Model};
use crate::games::bits::{self};
use crate::games::facts::{Facts, Side};
use crate::games::{Dyadic, Limit, Player, Temperature};
use crate::runtime::{Engine, Result};

const SHIFTS: [Shift; 3] =
    [Shift::None, Shift::Towards(Player::Left), Shift::Towards(Player::Right)];

/// Which canonical forms belong to a family of two-player values.
pub(crate) trait Restriction: Send + Sync + 'static {
    /// Whether every canonical form belongs, so that `admits` need not be asked.
    const ADMITS_ALL: bool = false;
    /// Whether options are compared up to infinitesimals. Only then are `stop` and `hot` filled in.
    const IGNORES_INFINITESIMALS: bool = false;

    /// Whether the canonical form with these sides belongs, given that its options do.
    /// `is_irreversible` says that no move reverses even when infinitesimals are ignored.
    fn admits(left: &AdmissionKey, right: &AdmissionKey, is_irreversible: bool) -> bool;
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct AdmissionKey {
    /// Whether the side has any member.
    pub occupied: bool,
    /// Whether a member was born yesterday.
    fresh: bool,
    /// For each shift in use, the old games that the player likes no better than some member.
    reach: SmallVec<[u64; 3]>,
    /// The opponent's best replies to the members.
    replies: Side,
    /// The best stop that a member offers, and whether any member is hot.
    pub stop: Option<Dyadic>,
    pub hot: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FactsKey {
    scaffold: Scaffold,
    dicotic: bool,
    /// The members as a set of nimbers, if they all are nimbers.
    nimbers: Option<u64>,
}

struct Sieve<R> {
    restriction: PhantomData<R>,
    day: u32,
    /// The options of the old games.
    options: [SideList; 2],
    words: usize,
    admission_keys: Vec<Vec<AdmissionKey>>,
    facts_keys: Vec<Vec<FactsKey>>,
}

/// One Left admission key against one word of Right admission keys, under one shift.
struct Word<'a> {
    options: &'a [SideList; 2],
    /// The old games that Left's side reaches.
    left: &'a [u64],
    /// For each old game, the Right admission keys that reach it.
    right: &'a [u64],
}

impl Word<'_> {
    /// Those of the `open` admission keys for which `player` likes the form at least as much as `other`.
    fn is_as_good(&self, player: usize, other: u32, mut open: u64) -> u64 {
        match player {
            0 => open &= !self.right[other as usize],
            _ if bits::get(self.left, other as usize) => return 0,
            _ => {}
        }
        for &option in self.options[player].get(other as usize) {
            if open != 0 {
                open &= !self.is_as_good(1 - player, option, open);
            }
        }
        open
    }
}

impl<R> Sieve<R> {
    /// The admission keys in one word of `packed` with which no move is reversible, when each player's
    /// moves are judged under that player's shift.
    fn irreversible(
        &self,
        left: &AdmissionKey,
        packed: &PackedKeys,
        word: usize,
        shifts: [usize; 2],
    ) -> u64 {
        let [for_left, for_right] = shifts.map(|shift| Word {
            options: &self.options,
            left: &left.reach[shift * self.words..],
            right: &packed.marked[64 * (word * left.reach.len() + shift * self.words)..],
        });
        let mut open = u64::MAX >> (64 * (word + 1)).saturating_sub(packed.admission_keys.len());
        left.replies.iter().for_each(|&reply| open &= !for_left.is_as_good(0, reply, open));
        for &(reply, admission_keys) in &packed.replies[word] {
            if open & admission_keys != 0 {
                open &= !for_right.is_as_good(1, reply, open & admission_keys);
            }
        }
        open
    }
}

impl<R: Restriction> FamilyRules for Sieve<R> {
    fn pack(&self, admission_keys: Vec<u32>) -> PackedKeys {
        let meanings = &self.admission_keys[1];
        let reach = |key: u32| &meanings[key as usize].reach[..];
        let replies = |key: u32| meanings[key as usize].replies.iter().copied();
        PackedKeys::with_marks(admission_keys, meanings[0].reach.len(), reach, replies)
    }

    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        let left = &self.admission_keys[0][head[0] as usize];
        let admitted_in = |word: usize| {
            let irreversible = |shifts| self.irreversible(left, packed, word, shifts);
            let canonical = irreversible([0, 0]);
            if R::ADMITS_ALL && left.fresh {
                return canonical;
            }
            let reduced = if R::IGNORES_INFINITESIMALS { irreversible([1, 2]) } else { 0 };
            let mut admitted = 0;
            bits::for_each(&[canonical], |bit| {
                let right =
                    &self.admission_keys[1][packed.admission_keys[64 * word + bit] as usize];
                let is_member = R::admits(left, right, reduced >> bit & 1 == 1);
                admitted |= u64::from(is_member && (left.fresh || right.fresh)) << bit;
            });
            admitted
        };
        (0..packed.replies.len()).map(admitted_in).collect()
    }

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        let [left, right] =
            [0, 1].map(|player| &self.facts_keys[player][facts_keys[player] as usize]);
        let is_dicotic = |side: &FactsKey| side.dicotic && side.scaffold.envelope.is_some();
        let mut value = Scaffold::facts(&left.scaffold, &right.scaffold)?;
        value.dicotic = is_dicotic(left) && is_dicotic(right);
        value.nimber = left.nimbers.is_some() && left.nimbers == right.nimbers;
        Ok(Facts { value: Some(value), ..Facts::born_on(self.day) })
    }
}

fn admission_keys<R: Restriction>(
    builder: AutomatonBuilder<'_>,
    base: &Base,
    orders: &[Relations<'_>],
    old: usize,
    player: Player,
) -> Result<(Automaton, Vec<AdmissionKey>)> {
    let opponent = player.opponent();
    let single = |game: usize| {
        let graph = &base.facts(game).two_player().thermograph;
        let reduced = R::IGNORES_INFINITESIMALS;
        let reach =
            |order: &Relations<'_>| std::mem::take(&mut order.compare(game)[player as usize]);
        Ok(AdmissionKey {
            occupied: true,
            fresh: game >= old,
            reach: orders.iter().flat_map(reach).collect(),
            replies: base.options(game, opponent as usize).into(),
            stop: reduced.then(|| graph.stop(opponent)),
            hot: reduced && graph.temperature() > Temperature::Finite(Dyadic::ZERO),
        })
    };
    let join = |a: &AdmissionKey, b: &AdmissionKey| {
        // A reply reverses whenever one that is worse for the opponent does.
        let worse = |best: u32| orders[0].row(best as usize, opponent);
        let covers = |best: u32, reply: u32| bits::get(worse(best), reply as usize);
        let from_a = a.replies.iter().filter(|&&x| !b.replies.iter().any(|&y| covers(y, x)));
        let from_b =
            b.replies.iter().filter(|&&y| !a.replies.iter().any(|&x| x != y && covers(x, y)));
        let mut replies: Side = from_a.copied().collect();
        replies.extend(from_b.copied());
        replies.sort_unstable();
        let better = |a: Dyadic, b: Dyadic| player.orient(a.max(b), a.min(b)).0;
        Ok(AdmissionKey {
            occupied: a.occupied || b.occupied,
            fresh: a.fresh || b.fresh,
            reach: a.reach.iter().zip(&b.reach).map(|(a, b)| a | b).collect(),
            replies,
            stop: a.stop.into_iter().chain(b.stop).reduce(better),
            hot: a.hot || b.hot,
        })
    };
    let reach = SmallVec::from_elem(0, orders.len() * bits::words(old));
    let empty = AdmissionKey { reach, ..AdmissionKey::default() };
    let owned_bytes = 8 * empty.reach.len().next_power_of_two() + 32;
    builder.build(empty, owned_bytes, single, join)
}

fn facts_keys(
    builder: AutomatonBuilder<'_>,
    base: &Base,
    player: Player,
) -> Result<(Automaton, Vec<FactsKey>)> {
    let single = |game: usize| {
        let value = base.facts(game).two_player();
        let as_set = || 1_u64.checked_shl(base.facts(game).birthday).ok_or(Limit::Options);
        let nimbers = value.nimber.then(as_set).transpose()?;
        Ok(FactsKey { scaffold: Scaffold::of(value, player)?, dicotic: value.dicotic, nimbers })
    };
    let join = |a: &FactsKey, b: &FactsKey| {
        let nimbers = a.nimbers.zip(b.nimbers).map(|(a, b)| a | b);
        let scaffold = a.scaffold.join(&b.scaffold, player)?;
        Ok(FactsKey { scaffold, dicotic: a.dicotic && b.dicotic, nimbers })
    };
    let empty = FactsKey { scaffold: Scaffold::default(), dicotic: true, nimbers: Some(0) };
    builder.build(empty, 64, single, join)
}

/// The model of the family's games that are born on the last day of `bounds`.
pub(crate) fn model<R: Restriction>(
    bounds: &Bounds,
    base: &Base,
    engine: &Engine,
) -> Result<Model> {
    let games = base.len();
    let (sets, memory) = antichains(bounds, games, 0, engine, |later| {
        for player in Player::BOTH {
            let shift =
                if R::IGNORES_INFINITESIMALS { Shift::Towards(player) } else { Shift::None };
            let order = Relations::new(base, games, shift);
            (0..games).for_each(|game| bits::remove(later.row_mut(game), order.row(game, player)));
        }
        Ok(())
    })?;

    let old = base.born_before(bounds.day - 1);
    let shifts = &SHIFTS[..if R::IGNORES_INFINITESIMALS { 3 } else { 1 }];
    let orders: Vec<_> = shifts.iter().map(|&shift| Relations::new(base, old, shift)).collect();
    let mut sieve = Sieve::<R> {
        restriction: PhantomData,
        day: bounds.day,
        options: base.sides_of_first(old),
        words: bits::words(old),
        admission_keys: Vec::new(),
        facts_keys: Vec::new(),
    };
    let mut players = Vec::new();
    for (player, set) in Player::BOTH.into_iter().zip(sets) {
        let builder = AutomatonBuilder { games, limit: set.bound_on_members(), engine };
        let admission = || admission_keys::<R>(builder, base, &orders, old, player);
        let (admission, facts) = rayon::join(admission, || facts_keys(builder, base, player));
        let (admission_keys, admission_meanings) = admission?;
        let (facts_keys, facts_meanings) = facts?;
        sieve.admission_keys.push(admission_meanings);
        sieve.facts_keys.push(facts_meanings);
        players.push(PlayerSides { set, admission_keys, facts_keys });
    }
    Ok(Model::new(players, sieve, memory))
}
