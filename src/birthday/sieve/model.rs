//! A day's games, reduced to the keys of their sides.
//!
//! A side has two keys. Its *admission key* is all that matters to whether a tuple of sides is a row,
//! and its *facts key* is all that matters to the row's facts. A family supplies both, and its
//! [`FamilyRules`] say what they mean. Everywhere else a key is just a number.
//!
//! A *head* is a side for every player but the last.

use std::collections::BTreeMap;

use super::automaton::{Automaton, AutomatonBuilder};
use super::sets::{SideSet, Walker};
use crate::games::facts::{Facts, Side};
use crate::games::multiplayer::MAX_PLAYERS;
use crate::games::{Limit, bits};
use crate::runtime::{Engine, Reservation, Result};

/// The two keys of a side. They sort by admission key first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SideKey {
    pub admission: u32,
    pub facts: u32,
}

/// An admission key or a facts key for each player.
pub(crate) type Keys = smallvec::SmallVec<[u32; MAX_PLAYERS]>;

/// A list of the last player's admission keys, in *words* of 64 that are tried at once. Bit `i` of
/// a word stands for its `i`-th key.
#[derive(Default)]
pub(crate) struct PackedKeys {
    pub(crate) admission_keys: Vec<u32>,
    /// For each word and each mark, the keys that have the mark. Only the sieves fill it.
    pub(super) marked: Vec<u64>,
    /// For each word, each reply and the keys that have it. Only the sieves fill it.
    pub(super) replies: Vec<Vec<(u32, u64)>>,
}

impl PackedKeys {
    /// Packs keys that each have a set of marks, which is `words` words long, and some replies.
    pub(super) fn with_marks<'a, R: Iterator<Item = u32>>(
        admission_keys: Vec<u32>,
        words: usize,
        marks_of: impl Fn(u32) -> &'a [u64],
        replies_of: impl Fn(u32) -> R,
    ) -> Self {
        let marks = 64 * words;
        let mut marked = vec![0; marks * bits::words(admission_keys.len())];
        let mut replies = Vec::new();
        for (word, keys) in admission_keys.chunks(64).enumerate() {
            let mut by_reply = BTreeMap::<u32, u64>::new();
            for (bit, &key) in keys.iter().enumerate() {
                bits::for_each(marks_of(key), |mark| marked[word * marks + mark] |= 1 << bit);
                replies_of(key).for_each(|reply| *by_reply.entry(reply).or_default() |= 1 << bit);
            }
            replies.push(by_reply.into_iter().collect());
        }
        Self { admission_keys, marked, replies }
    }
}

/// What a family makes of keys.
pub(crate) trait FamilyRules: Send + Sync + 'static {
    /// Some of the last player's admission keys, laid out so that all can be tried at once.
    fn pack(&self, admission_keys: Vec<u32>) -> PackedKeys {
        PackedKeys { admission_keys, ..PackedKeys::default() }
    }

    /// Which of the packed keys make a row when they follow the admission keys `head`, as a set of
    /// bits. A row is a game of the family that is born on this very day.
    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64>;

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit>;

    /// A number to cache the facts under, which is far cheaper to find than they are. Tuples of
    /// keys may have the same number only if they have the same facts.
    fn facts_cache_key(&self, _facts_keys: &[u32]) -> Option<u32> {
        None
    }
}

/// The rules where only the first side matters.
struct Impartial {
    is_row: Vec<bool>,
    facts: Box<dyn Fn(usize) -> Result<Facts, Limit> + Send + Sync>,
}

impl FamilyRules for Impartial {
    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        bits::those(packed.admission_keys.len(), |_| self.is_row[head[0] as usize])
    }

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        (self.facts)(facts_keys[0] as usize)
    }
}

/// One player's sides and their keys.
pub(crate) struct PlayerSides {
    pub set: SideSet,
    pub admission_keys: Automaton,
    pub facts_keys: Automaton,
}

pub(crate) struct Model {
    pub(crate) players: Vec<PlayerSides>,
    pub(crate) rules: Box<dyn FamilyRules>,
    /// Whether the first side stands for every player's. The only other side is then the empty one.
    pub(crate) is_impartial: bool,
    _memory: Reservation,
}

impl PlayerSides {
    #[inline]
    pub(super) fn step(&self, key: SideKey, game: usize) -> SideKey {
        SideKey {
            admission: self.admission_keys.step(key.admission, game),
            facts: self.facts_keys.step(key.facts, game),
        }
    }
}

impl Model {
    pub(crate) fn new(
        players: Vec<PlayerSides>,
        rules: impl FamilyRules,
        memory: Reservation,
    ) -> Self {
        Self { players, rules: Box::new(rules), is_impartial: false, _memory: memory }
    }

    /// The model of games in which every player has the same one of these sides. `is_row` says
    /// which admission keys make a row, and `facts` gives the facts of a facts key.
    pub(crate) fn impartial(
        sides: PlayerSides,
        is_row: Vec<bool>,
        facts: impl Fn(usize) -> Result<Facts, Limit> + Send + Sync + 'static,
        engine: &Engine,
    ) -> Result<Self> {
        let no_keys = || AutomatonBuilder { games: 0, limit: 0, engine }.any_member(|_| false);
        let set = SideSet { games: sides.set.games, limit: 0, beside: None };
        let empty = PlayerSides { set, admission_keys: no_keys()?, facts_keys: no_keys()? };
        let rules = Impartial { is_row, facts: Box::new(facts) };
        let model = Self::new(vec![sides, empty], rules, engine.empty_reservation());
        Ok(Self { is_impartial: true, ..model })
    }

    pub(crate) fn last_player(&self) -> &PlayerSides {
        &self.players[self.players.len() - 1]
    }

    /// A cursor at each side of a head.
    pub(crate) fn cursors(&self, head: &[Side]) -> Vec<Cursor<'_>> {
        self.players.iter().zip(head).map(|(sides, side)| Cursor::at(sides, side)).collect()
    }

    pub(crate) fn pack(&self, admission_keys: impl IntoIterator<Item = u32>) -> PackedKeys {
        self.rules.pack(admission_keys.into_iter().collect())
    }

    /// Visits the place of each packed key that makes a row when it follows `head`.
    #[inline]
    pub(crate) fn for_each_admitted(
        &self,
        head: &[u32],
        packed: &PackedKeys,
        visit: impl FnMut(usize),
    ) {
        bits::for_each(&self.rules.admitted(head, packed), visit);
    }

    pub(crate) fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        self.rules.facts(facts_keys)
    }
}

/// A [`Walker`] that keeps the keys of its side.
pub(crate) struct Cursor<'a> {
    sides: &'a PlayerSides,
    walker: Walker<'a>,
    /// The keys of each prefix of the side.
    keys: Vec<SideKey>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn at(sides: &'a PlayerSides, side: &[u32]) -> Self {
        let mut keys = vec![SideKey::default()];
        for (len, &game) in side.iter().enumerate() {
            keys.push(sides.step(keys[len], game as usize));
        }
        Self { sides, walker: Walker::at(&sides.set, side), keys }
    }

    #[inline]
    pub(crate) fn side(&self) -> &[u32] {
        &self.walker.side
    }

    #[inline]
    pub(crate) fn key(&self) -> SideKey {
        self.keys[self.side().len()]
    }

    /// After the last side it returns false, and is back at the empty side.
    #[inline]
    pub(crate) fn advance(&mut self) -> bool {
        let advanced = self.walker.advance();
        if let [stem @ .., last] = &self.walker.side[..] {
            self.keys.truncate(stem.len() + 1);
            self.keys.push(self.sides.step(self.keys[stem.len()], *last as usize));
        }
        advanced
    }
}

/// Moves to the next tuple of sides, and returns the first player whose side has changed.
#[inline]
pub(crate) fn advance_all(cursors: &mut [Cursor<'_>]) -> Option<usize> {
    cursors.iter_mut().rposition(Cursor::advance)
}
