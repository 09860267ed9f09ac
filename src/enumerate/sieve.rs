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
//! The reduced family asks the same of `G` shifted by a tiny number, each way.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::automaton::Automaton;
use super::base::SideList;
use super::model::{Judge, Panel, Seat};
use super::relations::{Relations, Shift};
use super::scaffold::Scaffold;
use super::sides::SideSet;
use super::{Base, size};
use crate::bits::{self, Matrix};
use crate::database::Side;
use crate::error::{Result, refuse};
use crate::facts::{Facts, ValueFacts};
use crate::job::{Family, Job};
use crate::progress::grouped;
use crate::{Dyadic, Limit, Player, Temperature};

/// No budget allows more pairs of earlier games to be compared.
const MAX_COMPARISONS: u64 = 1 << 33;
const SHIFTS: [Shift; 3] =
    [Shift::None, Shift::Towards(Player::Left), Shift::Towards(Player::Right)];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Gate {
    occupied: bool,
    /// Whether a member was born yesterday.
    fresh: bool,
    /// For each shift in use, the old games that the player likes no better than some member.
    reach: SmallVec<[u64; 3]>,
    /// The opponent's best replies to the members.
    replies: Side,
    /// For the reduced family: the best stop that a member offers, and whether any is hot.
    stop: Option<Dyadic>,
    hot: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Tone {
    scaffold: Scaffold,
    dicotic: bool,
    /// The members as a set of nimbers, if they all are nimbers.
    nimbers: Option<u64>,
}

struct Sieve {
    family: Family,
    day: u32,
    /// The options of the old games.
    options: [SideList; 2],
    words: usize,
    gates: Vec<Vec<Gate>>,
    tones: Vec<Vec<Tone>>,
}

/// One Left gate against one word of Right gates, under one shift.
struct Word<'a> {
    options: &'a [SideList; 2],
    /// The old games that Left's side reaches.
    left: &'a [u64],
    /// For each old game, the Right gates that reach it.
    right: &'a [u64],
}

impl Word<'_> {
    /// Those of the `open` gates for which `player` likes the form at least as much as `other`.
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

impl Sieve {
    /// The gates in one word of a panel with which no move is reversible, when each player's
    /// moves are judged under that player's shift.
    fn irreversible(&self, left: &Gate, panel: &Panel, word: usize, shifts: [usize; 2]) -> u64 {
        let [for_left, for_right] = shifts.map(|shift| Word {
            options: &self.options,
            left: &left.reach[shift * self.words..],
            right: &panel.reach[64 * (word * left.reach.len() + shift * self.words)..],
        });
        let mut open = u64::MAX >> (64 * (word + 1)).saturating_sub(panel.gates.len());
        left.replies.iter().for_each(|&reply| open &= !for_left.is_as_good(0, reply, open));
        for &(reply, gates) in &panel.replies[word] {
            if open & gates != 0 {
                open &= !for_right.is_as_good(1, reply, open & gates);
            }
        }
        open
    }
}

impl Judge for Sieve {
    fn panel(&self, gates: Vec<u32>) -> Panel {
        let old = 64 * self.gates[1][0].reach.len();
        let (mut reach, mut replies) = (vec![0; old * bits::words(gates.len())], Vec::new());
        for (word, gates) in gates.chunks(64).enumerate() {
            let mut having = BTreeMap::<u32, u64>::new();
            for (bit, gate) in gates.iter().map(|&gate| &self.gates[1][gate as usize]).enumerate() {
                bits::for_each(&gate.reach, |game| reach[word * old + game] |= 1 << bit);
                gate.replies
                    .iter()
                    .for_each(|&reply| *having.entry(reply).or_default() |= 1 << bit);
            }
            replies.push(having.into_iter().collect());
        }
        Panel { gates, reach, replies }
    }

    fn admitted(&self, head: &[u32], panel: &Panel) -> Vec<u64> {
        let left = &self.gates[0][head[0] as usize];
        let admitted_in = |word: usize| {
            let canonical = self.irreversible(left, panel, word, [0, 0]);
            if self.family == Family::All && left.fresh {
                return canonical;
            }
            let reduced = if self.family == Family::Reduced {
                self.irreversible(left, panel, word, [1, 2])
            } else {
                0
            };
            let mut admitted = 0;
            bits::for_each(&[canonical], |bit| {
                let right = &self.gates[1][panel.gates[64 * word + bit] as usize];
                let is_member = match (self.family, left.stop.zip(right.stop)) {
                    (Family::Dicotic, _) => left.occupied && right.occupied,
                    (Family::Reduced, Some((high, low))) if high >= low => {
                        high > low && reduced >> bit & 1 == 1
                    }
                    // A reduced game that is not hot is a number.
                    _ => !left.hot && !right.hot,
                };
                admitted |= u64::from(is_member && (left.fresh || right.fresh)) << bit;
            });
            admitted
        };
        (0..panel.replies.len()).map(admitted_in).collect()
    }

    fn facts(&self, tones: &[u32]) -> Result<Facts, Limit> {
        let [left, right] = [0, 1].map(|player| &self.tones[player][tones[player] as usize]);
        let value = ValueFacts {
            dicotic: [left, right]
                .iter()
                .all(|side| side.dicotic && side.scaffold.envelope.is_some()),
            nimber: left.nimbers.is_some() && left.nimbers == right.nimbers,
            ..Scaffold::facts(&left.scaffold, &right.scaffold)?
        };
        Ok(Facts { birthday: self.day, value: Some(value), verdict: None })
    }
}

/// For each game, the later games that are confused with it.
fn confusions(base: &Base, family: Family, memory: u64) -> Result<Matrix> {
    let games = base.len();
    let pairs = (games as u64).pow(2);
    if pairs > memory.min(MAX_COMPARISONS) {
        refuse!(
            "its options come from {} games, which is too many to compare in pairs{}",
            grouped(games),
            if pairs > MAX_COMPARISONS { "" } else { " within --memory" }
        );
    }
    let mut beside = Matrix::new(games, games);
    for game in 0..games {
        beside.row_mut(game).copy_from_slice(&bits::full(games));
        bits::remove(beside.row_mut(game), &bits::full(game + 1));
    }
    for player in Player::BOTH {
        let order = Relations::new(
            base,
            games,
            if family == Family::Reduced { Shift::Towards(player) } else { Shift::None },
        );
        (0..games).for_each(|game| bits::remove(beside.row_mut(game), order.row(game, player)));
    }
    Ok(beside)
}

fn gates(
    job: &Job,
    base: &Base,
    orders: &[Relations<'_>],
    old: usize,
    player: Player,
) -> Result<(Automaton, Vec<Gate>)> {
    let opponent = player.opponent();
    let single = |game: usize| {
        let graph = &base.facts(game).two_player().thermograph;
        let reduced = job.family == Family::Reduced;
        let reach =
            |order: &Relations<'_>| std::mem::take(&mut order.compare(game)[player as usize]);
        Ok(Gate {
            occupied: true,
            fresh: game >= old,
            reach: orders.iter().flat_map(reach).collect(),
            replies: base.options(game, opponent as usize).into(),
            stop: reduced.then(|| graph.stop(opponent)),
            hot: reduced && graph.temperature() > Temperature::Finite(Dyadic::ZERO),
        })
    };
    let join = |a: &Gate, b: &Gate| {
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
        Ok(Gate {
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
    let empty =
        Gate { reach: smallvec::smallvec![0; orders.len() * bits::words(old)], ..Gate::default() };
    Automaton::new((base.len(), job.limit(player as usize)), empty, single, join)
}

fn tones(job: &Job, base: &Base, player: Player) -> Result<(Automaton, Vec<Tone>)> {
    let single = |game: usize| {
        let (birthday, value) = (base.facts(game).birthday, base.facts(game).two_player());
        let nimbers =
            value.nimber.then(|| 1_u64.checked_shl(birthday).ok_or(Limit::Options)).transpose()?;
        Ok(Tone { scaffold: Scaffold::of(value, player)?, dicotic: value.dicotic, nimbers })
    };
    let join = |a: &Tone, b: &Tone| {
        let nimbers = a.nimbers.zip(b.nimbers).map(|(a, b)| a | b);
        Ok(Tone {
            scaffold: a.scaffold.join(&b.scaffold, player)?,
            dicotic: a.dicotic && b.dicotic,
            nimbers,
        })
    };
    let empty = Tone { scaffold: Scaffold::default(), dicotic: true, nimbers: Some(0) };
    Automaton::new((base.len(), job.limit(player as usize)), empty, single, join)
}

pub(super) fn model(job: &Job, base: &Base, memory: u64) -> Result<(Vec<Seat>, Box<dyn Judge>)> {
    let pairs = job.widest_limit() > 1;
    let beside = pairs.then(|| confusions(base, job.family, memory)).transpose()?.map(Arc::new);
    let sets = [0, 1].map(|player| SideSet {
        games: base.len(),
        limit: job.limit(player),
        beside: beside.clone(),
    });
    size::check_sides(&sets)?;

    let old = base.born_before(job.day - 1);
    let shifts = &SHIFTS[..if job.family == Family::Reduced { 3 } else { 1 }];
    let orders: Vec<_> = shifts.iter().map(|&shift| Relations::new(base, old, shift)).collect();
    let options = [0, 1].map(|player| {
        let mut options = SideList::default();
        (0..old).for_each(|game| options.push(base.options(game, player)));
        options
    });
    let mut sieve = Sieve {
        family: job.family,
        day: job.day,
        options,
        words: bits::words(old),
        gates: Vec::new(),
        tones: Vec::new(),
    };
    let mut seats = Vec::new();
    for (player, set) in Player::BOTH.into_iter().zip(sets) {
        let (gates, tones) = (gates(job, base, &orders, old, player)?, tones(job, base, player)?);
        sieve.gates.push(gates.1);
        sieve.tones.push(tones.1);
        seats.push(Seat { set, gates: gates.0, tones: tones.0 });
    }
    Ok((seats, Box::new(sieve)))
}
