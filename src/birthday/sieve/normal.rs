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
//! A family of values says through [`Restriction`] which of the canonical forms are its own. One that
//! ignores infinitesimals has the same asked of `G` shifted by a tiny number, each way.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use smallvec::SmallVec;

use super::automaton::Automaton;
use super::base::SideList;
use super::model::{FamilyRules, PackedKeys, PlayerSides};
use super::relations::{Relations, Shift};
use super::scaffold::Scaffold;
use super::sets::SideSet;
use super::{Base, Bounds, Model};
use crate::games::bits::{self, Matrix};
use crate::games::facts::{Facts, Side, ValueFacts};
use crate::games::humanize::grouped;
use crate::games::{Dyadic, Limit, Player, Temperature};
use crate::runtime::{Engine, Reservation, Result, refuse};

/// No budget allows more pairs of earlier games to be compared.
const MAX_COMPARISONS: u64 = 1 << 33;
/// The most sides of one player that can be walked through: under a minute's work to count.
const MAX_SIDES: u64 = 1 << 33;
const SHIFTS: [Shift; 3] =
    [Shift::None, Shift::Towards(Player::Left), Shift::Towards(Player::Right)];

/// Which canonical forms belong to a family of two-player values.
pub(crate) trait Restriction: Send + Sync + 'static {
    /// Whether every canonical form belongs, so that `admits` need not be asked.
    const ADMITS_ALL: bool;
    /// Whether options are compared up to infinitesimals. Only then are `stop` and `hot` filled in.
    const IGNORES_INFINITESIMALS: bool;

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
            right: &packed.reach[64 * (word * left.reach.len() + shift * self.words)..],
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
        let old = 64 * self.admission_keys[1][0].reach.len();
        let mut reach = vec![0; old * bits::words(admission_keys.len())];
        let mut replies = Vec::new();
        for (word, admission_keys) in admission_keys.chunks(64).enumerate() {
            let mut having = BTreeMap::<u32, u64>::new();
            for (bit, admission_key) in admission_keys
                .iter()
                .map(|&admission_key| &self.admission_keys[1][admission_key as usize])
                .enumerate()
            {
                bits::for_each(&admission_key.reach, |game| reach[word * old + game] |= 1 << bit);
                admission_key
                    .replies
                    .iter()
                    .for_each(|&reply| *having.entry(reply).or_default() |= 1 << bit);
            }
            replies.push(having.into_iter().collect());
        }
        PackedKeys { admission_keys, reach, replies }
    }

    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        let left = &self.admission_keys[0][head[0] as usize];
        let admitted_in = |word: usize| {
            let canonical = self.irreversible(left, packed, word, [0, 0]);
            if R::ADMITS_ALL && left.fresh {
                return canonical;
            }
            let reduced = if R::IGNORES_INFINITESIMALS {
                self.irreversible(left, packed, word, [1, 2])
            } else {
                0
            };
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
        let value = ValueFacts {
            dicotic: [left, right]
                .iter()
                .all(|side| side.dicotic && side.scaffold.envelope.is_some()),
            nimber: left.nimbers.is_some() && left.nimbers == right.nimbers,
            ..Scaffold::facts(&left.scaffold, &right.scaffold)?
        };
        Ok(Facts { value: Some(value), ..Facts::born_on(self.day) })
    }
}

/// Reserves the memory for comparing some games in pairs.
pub(crate) fn reserve_comparisons(games: usize, engine: &Engine) -> Result<Reservation> {
    let pairs = (games as u64).pow(2);
    if pairs > MAX_COMPARISONS {
        refuse!(
            "its options come from {} games, which is too many to compare in pairs",
            grouped(games)
        );
    }
    engine.reserve(format!("comparing its {} options in pairs", grouped(games)), pairs)
}

/// For each game, the later games that are confused with it.
fn confusions<R: Restriction>(base: &Base, engine: &Engine) -> Result<Matrix> {
    let games = base.len();
    let _memory = reserve_comparisons(games, engine)?;
    let mut beside = Matrix::new(games, games);
    for game in 0..games {
        beside.row_mut(game).copy_from_slice(&bits::full(games));
        bits::remove(beside.row_mut(game), &bits::full(game + 1));
    }
    for player in Player::BOTH {
        let order = Relations::new(
            base,
            games,
            if R::IGNORES_INFINITESIMALS { Shift::Towards(player) } else { Shift::None },
        );
        (0..games).for_each(|game| bits::remove(beside.row_mut(game), order.row(game, player)));
    }
    Ok(beside)
}

fn admission_keys<R: Restriction>(
    members: usize,
    base: &Base,
    orders: &[Relations<'_>],
    old: usize,
    player: Player,
    engine: &Engine,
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
        let covers = |best: u32, reply: u32| {
            bits::get(orders[0].row(best as usize, opponent), reply as usize)
        };
        let mut replies: Side = a
            .replies
            .iter()
            .copied()
            .filter(|&x| !b.replies.iter().any(|&y| covers(y, x)))
            .collect();
        replies.extend(
            b.replies
                .iter()
                .copied()
                .filter(|&y| !a.replies.iter().any(|&x| x != y && covers(x, y))),
        );
        replies.sort_unstable();
        Ok(AdmissionKey {
            occupied: a.occupied || b.occupied,
            fresh: a.fresh || b.fresh,
            reach: a.reach.iter().zip(&b.reach).map(|(a, b)| a | b).collect(),
            replies,
            stop: a
                .stop
                .into_iter()
                .chain(b.stop)
                .reduce(|a, b| player.orient(a.max(b), a.min(b)).0),
            hot: a.hot || b.hot,
        })
    };
    let empty = AdmissionKey {
        reach: smallvec::smallvec![0; orders.len() * bits::words(old)],
        ..AdmissionKey::default()
    };
    let owned_bytes = 8 * empty.reach.len().next_power_of_two() + 32;
    Automaton::new((base.len(), members), (empty, owned_bytes), single, join, engine)
}

fn facts_keys(
    members: usize,
    base: &Base,
    player: Player,
    engine: &Engine,
) -> Result<(Automaton, Vec<FactsKey>)> {
    let single = |game: usize| {
        let birthday = base.facts(game).birthday;
        let value = base.facts(game).two_player();
        let nimbers =
            value.nimber.then(|| 1_u64.checked_shl(birthday).ok_or(Limit::Options)).transpose()?;
        Ok(FactsKey { scaffold: Scaffold::of(value, player)?, dicotic: value.dicotic, nimbers })
    };
    let join = |a: &FactsKey, b: &FactsKey| {
        let nimbers = a.nimbers.zip(b.nimbers).map(|(a, b)| a | b);
        Ok(FactsKey {
            scaffold: a.scaffold.join(&b.scaffold, player)?,
            dicotic: a.dicotic && b.dicotic,
            nimbers,
        })
    };
    let empty = FactsKey { scaffold: Scaffold::default(), dicotic: true, nimbers: Some(0) };
    Automaton::new((base.len(), members), (empty, 64), single, join, engine)
}

pub(super) fn check_sides(sets: &[SideSet; 2]) -> Result<()> {
    let widest = if sets[0].limit < sets[1].limit { &sets[1] } else { &sets[0] };
    if widest.count(MAX_SIDES).is_none() {
        let sides = grouped(MAX_SIDES);
        let games = grouped(widest.games);
        refuse!(
            "one player alone has more than {sides} sets of options among the {games} earlier games"
        );
    }
    Ok(())
}

/// The model of the family's games that are born on the last day of `bounds`.
pub(crate) fn model<R: Restriction>(
    bounds: &Bounds,
    base: &Base,
    engine: &Engine,
) -> Result<Model> {
    let has_pairs = bounds.widest_limit() > 1;
    let beside = has_pairs.then(|| confusions::<R>(base, engine)).transpose()?.map(Arc::new);
    let matrix_bytes = if has_pairs { (base.len() as u64).pow(2) / 8 } else { 0 };
    let memory = engine.reserve("the order among its options", matrix_bytes)?;
    let sets = [0, 1].map(|player| SideSet {
        games: base.len(),
        limit: bounds.limit(player),
        beside: beside.clone(),
    });
    check_sides(&sets)?;

    let old = base.born_before(bounds.day - 1);
    let shifts = &SHIFTS[..if R::IGNORES_INFINITESIMALS { 3 } else { 1 }];
    let orders: Vec<_> = shifts.iter().map(|&shift| Relations::new(base, old, shift)).collect();
    let options = [0, 1].map(|player| base.sides_of_first(old, player));
    let mut sieve = Sieve::<R> {
        restriction: PhantomData,
        day: bounds.day,
        options,
        words: bits::words(old),
        admission_keys: Vec::new(),
        facts_keys: Vec::new(),
    };
    let mut players = Vec::new();
    for (player, set) in Player::BOTH.into_iter().zip(sets) {
        let members = set.bound_on_members();
        let (admission, facts) = rayon::join(
            || admission_keys::<R>(members, base, &orders, old, player, engine),
            || facts_keys(members, base, player, engine),
        );
        let (admission_keys, admission_meanings) = admission?;
        let (facts_keys, facts_meanings) = facts?;
        sieve.admission_keys.push(admission_meanings);
        sieve.facts_keys.push(facts_meanings);
        players.push(PlayerSides { set, admission_keys, facts_keys });
    }
    Ok(Model { players, rules: Box::new(sieve), free: false, is_impartial: false, _memory: memory })
}
