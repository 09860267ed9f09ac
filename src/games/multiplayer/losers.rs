//! Who loses under each order of play.
//!
//! The first player `f` loses when `f` loses in every option of theirs, and another player loses
//! when they lose in some option of `f`. In an option, play goes on in the same order with `f` last.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use derive_more::Display;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::MAX_PLAYERS;

/// A set of players. It prints as their numbers from 1, such as `23`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlayerSet(pub(crate) u8);

impl PlayerSet {
    /// Whether the set holds this player, counted from 0.
    pub fn contains(self, player: usize) -> bool {
        player < MAX_PLAYERS && self.0 >> player & 1 == 1
    }

    /// The members, counted from 0.
    pub fn players(self) -> impl Iterator<Item = usize> {
        (0..MAX_PLAYERS).filter(move |&player| self.contains(player))
    }

    pub(crate) fn of(players: impl IntoIterator<Item = usize>) -> Self {
        Self(players.into_iter().fold(0, |set, player| set | 1 << player))
    }
}

impl fmt::Display for PlayerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.players().try_for_each(|player| write!(f, "{}", player + 1))
    }
}

/// Every order of play, in lexicographic order.
pub(crate) struct Orders {
    pub list: Vec<Vec<usize>>,
    /// For each order with its first player moved to the end: its block, and its index in that.
    rotated: Vec<(usize, usize)>,
}

pub(crate) fn orders(players: usize) -> &'static Orders {
    static TABLES: [OnceLock<Orders>; MAX_PLAYERS + 1] = [const { OnceLock::new() }; _];
    TABLES[players].get_or_init(|| {
        let list: Vec<Vec<usize>> = (0..players).permutations(players).collect();
        let block = list.len() / players;
        let rotate = |order: &Vec<usize>| {
            let next = [&order[1..], &order[..1]].concat();
            (next[0], list.partition_point(|other| *other < next) % block)
        };
        Orders { rotated: list.iter().map(rotate).collect(), list }
    })
}

/// The losers under the orders that begin with one player. Only that player's options matter.
///
/// It stores its hash, as it is hashed for every class of row and may be 120 bytes long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    /// It comes first, so that it is compared first.
    hash: u64,
    sets: Arc<[u8]>,
}

impl Hash for Block {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

impl Block {
    /// From the bits of each order's set of losers.
    pub(crate) fn new(sets: impl IntoIterator<Item = u8>) -> Self {
        let sets: Arc<[u8]> = sets.into_iter().collect();
        Self { hash: FxBuildHasher.hash_one(&sets), sets }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.sets
    }

    /// For a player with no option.
    pub(super) fn stuck(players: usize, player: usize) -> Self {
        Self::new(std::iter::repeat_n(1 << player, (1..players).product()))
    }

    /// For a player whose only option has these losers.
    pub(super) fn after(option: &Losers, player: usize) -> Self {
        let len = option.0[0].sets.len();
        let rotated = &orders(option.0.len()).rotated[player * len..][..len];
        Self::new(rotated.iter().map(|&(first, index)| option.0[first].sets[index]))
    }

    /// For a player who may choose from two sets of options.
    pub(super) fn join(&self, other: &Self, player: usize) -> Self {
        let own = 1 << player;
        Self::new(self.sets.iter().zip(&*other.sets).map(|(a, b)| (a | b) & !own | a & b))
    }
}

/// The losers under each order of play: the players whom the rest, together, can force to lose.
///
/// It prints one set for each order, with the orders taken lexicographically.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
#[display("{}", self.iter().format(" "))]
pub struct Losers(pub(crate) Arc<[Block]>);

impl Losers {
    /// The losers under one order, or `None` unless the order names each player once.
    pub fn under(&self, order: &[usize]) -> Option<PlayerSet> {
        let index =
            orders(self.0.len()).list.binary_search_by(|other| other[..].cmp(order)).ok()?;
        let block = &self.0[order[0]].sets;
        Some(PlayerSet(block[index % block.len()]))
    }

    /// The losers under every order, with the orders taken lexicographically.
    pub fn iter(&self) -> impl Iterator<Item = PlayerSet> {
        self.0.iter().flat_map(|block| block.sets.iter().copied().map(PlayerSet))
    }
}
