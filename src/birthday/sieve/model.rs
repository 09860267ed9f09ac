//! A day's games, reduced to the keys of their sides.
//!
//! A side has two keys. Its *admission key* is all that matters to whether a tuple of sides is a row,
//! and its *facts key* is all that matters to the row's facts. A family supplies both, and its
//! [`FamilyRules`] say what they mean. Everywhere else a key is just a number.
//!
//! A *head* is a side for every player but the last.

use super::automaton::Automaton;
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

/// A list of the last player's admission keys. Bit `i` of a word stands for the `i`-th of 64 of them.
#[derive(Default)]
pub(crate) struct PackedKeys {
    pub(crate) admission_keys: Vec<u32>,
    /// For a sieve: for each word of admission keys and each old game or mark, those that have it.
    pub(crate) reach: Vec<u64>,
    /// For the sieve: for each word of admission keys, each reply and the admission keys that have it.
    pub(crate) replies: Vec<Vec<(u32, u64)>>,
}

/// What a family makes of keys.
pub(crate) trait FamilyRules: Send + Sync {
    /// Some of the last player's admission keys, laid out so that all can be tried at once.
    fn pack(&self, admission_keys: Vec<u32>) -> PackedKeys {
        PackedKeys { admission_keys, ..PackedKeys::default() }
    }

    /// The places in the packed keys that make, with the other players' admission keys, a game of the family
    /// that is born on this very day.
    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64>;

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit>;

    /// A number that is far cheaper than the facts, and that only facts keys with equal facts share.
    fn facts_cache_key(&self, _facts_keys: &[u32]) -> Option<u32> {
        None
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
    /// Whether sides are any sets of games, rather than antichains.
    pub(crate) free: bool,
    /// Whether the first side stands for every player's. The only other side is then the empty one.
    pub(crate) is_impartial: bool,
    pub(crate) _memory: Reservation,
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
    /// The model of impartial games with any `limit` of `games` games as options. `keys` gives the
    /// admission keys and the facts keys of those sets, and the rules that read them.
    pub(crate) fn impartial(
        games: usize,
        limit: usize,
        engine: &Engine,
        keys: impl FnOnce() -> Result<([Automaton; 2], Box<dyn FamilyRules>)>,
    ) -> Result<Self> {
        let sets = [limit, 0].map(|limit| SideSet { games, limit, beside: None });
        super::normal::check_sides(&sets)?;
        let [set, no_set] = sets;
        let ([admission_keys, facts_keys], rules) = keys()?;
        let no_keys = || {
            Automaton::new((0, 0), ((), 0), |_| Ok(()), |_, _| Ok(()), engine).map(|keys| keys.0)
        };
        let players = vec![
            PlayerSides { set, admission_keys, facts_keys },
            PlayerSides { set: no_set, admission_keys: no_keys()?, facts_keys: no_keys()? },
        ];
        Ok(Self {
            players,
            rules,
            free: true,
            is_impartial: true,
            _memory: engine.empty_reservation(),
        })
    }

    pub(crate) fn pack(&self, admission_keys: impl IntoIterator<Item = u32>) -> PackedKeys {
        self.rules.pack(admission_keys.into_iter().collect())
    }

    /// Visits each place in the packed keys whose admission key makes a row with the other players' admission keys.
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
    /// The keys of each leading part of the side.
    keys: Vec<SideKey>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn at(sides: &'a PlayerSides, side: &[u32]) -> Self {
        let mut keys = vec![SideKey::default()];
        side.iter()
            .enumerate()
            .for_each(|(len, &game)| keys.push(sides.step(keys[len], game as usize)));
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

impl Model {
    /// A cursor at each of the first players' sides.
    pub(crate) fn cursors(&self, head: &[Side]) -> Vec<Cursor<'_>> {
        self.players.iter().zip(head).map(|(sides, side)| Cursor::at(sides, side)).collect()
    }
}

/// Moves to the next tuple of sides, and returns the first player whose side has changed.
#[inline]
pub(crate) fn advance_all(cursors: &mut [Cursor<'_>]) -> Option<usize> {
    cursors.iter_mut().rposition(Cursor::advance)
}
