//! How games are laid out in the interning table.
//!
//! ```text
//! key of a compact game:   | Compact | number: 4 | ups: 2 | nimber: 2 |
//! key of any other game:   | Canonical | Left's count | Left's options ... | Right's ... |
//! payload of both:         | flags | Left stop: 4 | Right stop: 4 | birthday: 2 |
//! ```
//!
//! Options are sorted by id. A game that can be compact is never stored the other way.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use smallvec::SmallVec;

use super::{Compact, Player};
use crate::intern::{RecordKind, Table, Word};
use crate::limit::{Allowance, Budget, MAX_OPTIONS};
use crate::number::Cut;
use crate::{Dyadic, Limit};

/// With less memory than this, a store could do almost nothing.
const LEAST_BYTES: u64 = 4 << 20;
const PAYLOAD: usize = 11;
const LEFT_CUT_ABOVE: u32 = 1;
const RIGHT_CUT_ABOVE: u32 = 2;
const COMPACT: u32 = 4;
const DICOTIC: u32 = 8;

/// A two-player value: a handle to its canonical form. Equal games have equal handles.
///
/// A handle has meaning only in the [`Store`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game(pub(crate) u32);

impl Game {
    /// The game with no options, in every store.
    pub const ZERO: Self = Self(0);
}

/// The games and forms made so far. Any number of threads may share it, and none takes a lock.
pub struct Store {
    pub(crate) table: Table,
    allowance: Arc<Allowance>,
}

/// One player's options, borrowed from the store.
#[derive(Clone)]
pub(crate) struct Options<'s>(std::slice::Iter<'s, Word>);

impl Iterator for Options<'_> {
    type Item = Game;

    #[inline]
    fn next(&mut self) -> Option<Game> {
        self.0.next().map(|word| Game(word.get()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Options<'_> {}

#[inline]
fn dyadic(words: &[Word]) -> Dyadic {
    Dyadic::from_words(std::array::from_fn(|i| words[i].get()))
}

fn wide(words: &[Word]) -> u64 {
    u64::from(words[0].get()) | u64::from(words[1].get()) << 32
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

fn payload(flags: u32, [left, right]: [Cut; 2], birthday: u64) -> [u32; PAYLOAD] {
    let mut words = [0; PAYLOAD];
    words[0] = flags
        | (u32::from(left.above) * LEFT_CUT_ABOVE)
        | (u32::from(right.above) * RIGHT_CUT_ABOVE);
    words[1..5].copy_from_slice(&left.at.to_words());
    words[5..9].copy_from_slice(&right.at.to_words());
    words[9..].copy_from_slice(&halves(birthday));
    words
}

impl Default for Store {
    fn default() -> Self {
        Self::new()
    }
}

impl Store {
    /// An empty store. It grows as needed.
    pub fn new() -> Self {
        Self::with_limits(u64::MAX, Arc::default())
    }

    /// An empty store whose computations keep within some memory, and can be stopped.
    ///
    /// The store and the memo tables of all its kernels take at most `bytes`, or 4 MiB if that is
    /// more. A computation that needs more returns [`Limit::Memory`]. While `cancel` is set, any
    /// that runs for more than a moment returns [`Limit::Cancelled`]. After either, every handle
    /// is still good. Games are never freed, so a full store stays full.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use std::sync::atomic::{AtomicBool, Ordering};
    /// use gamecensus::{Kernel, Limit, Store};
    ///
    /// let cancel = Arc::new(AtomicBool::new(true));
    /// let store = Store::with_limits(64 << 20, Arc::clone(&cancel));
    /// let mut kernel = Kernel::new(&store);
    /// assert_eq!(kernel.parse("{1|0} + *50").unwrap_err().limit(), Some(Limit::Cancelled));
    /// cancel.store(false, Ordering::Relaxed);
    /// assert!(kernel.parse("{1|0} + *50").is_ok());
    /// ```
    pub fn with_limits(bytes: u64, cancel: Arc<AtomicBool>) -> Self {
        let bytes = bytes.max(LEAST_BYTES).try_into().unwrap_or(usize::MAX);
        let store =
            Self { table: Table::default(), allowance: Allowance::new(bytes, cancel).into() };
        assert_eq!(store.insert_compact(Compact::default()), Ok(Game::ZERO));
        store
    }

    /// A budget of steps for one thread, which also obeys this store's limits.
    pub(crate) fn new_budget(&self) -> Budget {
        Budget::new(&self.allowance)
    }

    /// Whether work that needs none of these games would do better in a new store: this one has
    /// used half of its memory, or some tens of megabytes.
    pub(crate) fn is_large(&self) -> bool {
        self.table.words_used() > 1 << 23 || self.allowance.is_half_used()
    }

    /// The id of a record, which is stored if it is new.
    pub(crate) fn intern(&self, key: &[u32], payload: &[u32]) -> Result<u32, Limit> {
        let limit = Cell::new(Limit::Store);
        let may_allocate = |bytes| {
            let taken = self.allowance.take(bytes);
            if !taken {
                limit.set(Limit::Memory);
            }
            taken
        };
        self.table.insert(key, payload, may_allocate).ok_or_else(|| limit.get())
    }

    /// The birthday of the canonical form.
    pub fn birthday(&self, game: Game) -> u64 {
        wide(&self.payload(game)[9..])
    }

    /// The number at which play stops when `player` starts.
    pub fn stop(&self, game: Game, player: Player) -> Dyadic {
        self.cuts(game)[player as usize].at
    }

    /// The number that the game equals, if it equals one.
    pub fn as_number(&self, game: Game) -> Option<Dyadic> {
        let [left, right] = self.cuts(game);
        (left < right).then_some(left.at)
    }

    /// Whether, in every follower, both players can move or neither can.
    pub fn is_dicotic(&self, game: Game) -> bool {
        self.payload(game)[0].get() & DICOTIC != 0
    }

    /// The number that the game is infinitesimally close to, if its stops agree.
    pub(crate) fn as_numberish(&self, game: Game) -> Option<Dyadic> {
        let [left, right] = self.cuts(game);
        (left.at == right.at).then_some(left.at)
    }

    pub(crate) fn as_nimber(&self, game: Game) -> Option<u64> {
        let compact = self.as_compact(game)?;
        (compact.number == Dyadic::ZERO && compact.ups == 0).then_some(compact.nimber)
    }

    #[inline]
    fn payload(&self, game: Game) -> &[Word; PAYLOAD] {
        self.table.payload(game.0)
    }

    /// The stops, each with a side: `G <= x` exactly for the numbers above the first cut, and `x <= G`
    /// exactly for those below the second.
    #[inline]
    pub(crate) fn cuts(&self, game: Game) -> [Cut; 2] {
        let words = self.payload(game);
        let cut =
            |at: &[Word], flag: u32| Cut { at: dyadic(at), above: words[0].get() & flag != 0 };
        [cut(&words[1..5], LEFT_CUT_ABOVE), cut(&words[5..9], RIGHT_CUT_ABOVE)]
    }

    #[inline]
    fn is_compact(&self, game: Game) -> bool {
        self.payload(game)[0].get() & COMPACT != 0
    }

    #[inline]
    pub(crate) fn as_compact(&self, game: Game) -> Option<Compact> {
        self.is_compact(game).then(|| {
            let key = self.table.key(game.0);
            Compact {
                number: dyadic(&key[1..5]),
                ups: wide(&key[5..7]) as i64,
                nimber: wide(&key[7..9]),
            }
        })
    }

    pub(crate) fn insert_compact(&self, compact: Compact) -> Result<Game, Limit> {
        let mut key = [RecordKind::Compact as u32; 9];
        key[1..5].copy_from_slice(&compact.number.to_words());
        key[5..7].copy_from_slice(&halves(compact.ups as u64));
        key[7..].copy_from_slice(&halves(compact.nimber));
        if let Some(id) = self.table.find(&key) {
            return Ok(Game(id));
        }
        let flags = COMPACT | (u32::from(compact.number == Dyadic::ZERO) * DICOTIC);
        self.insert(&key, &payload(flags, compact.cuts(), compact.birthday()))
    }

    /// Interns a form that is known to be canonical and no number, given its cuts.
    pub(super) fn insert_canonical(
        &self,
        left: &mut [Game],
        right: &mut [Game],
        cuts: [Cut; 2],
    ) -> Result<Game, Limit> {
        left.sort_unstable_by_key(|game| game.0);
        right.sort_unstable_by_key(|game| game.0);
        let options = || left.iter().chain(&*right).copied();
        if cuts[0].at == cuts[1].at && options().all(|game| self.is_compact(game)) {
            let compacts = |side: &[Game]| -> SmallVec<[Compact; 4]> {
                side.iter().filter_map(|&game| self.as_compact(game)).collect()
            };
            if let Some(compact) = Compact::recognize(&compacts(left), &compacts(right))? {
                return self.insert_compact(compact);
            }
        }
        let mut key =
            SmallVec::<[u32; 16]>::from_slice(&[RecordKind::Canonical as u32, left.len() as u32]);
        let mut flags = DICOTIC;
        let mut birthday = 0;
        for option in options() {
            let words = self.payload(option);
            key.push(option.0);
            flags &= words[0].get();
            birthday = wide(&words[9..]).max(birthday);
        }
        self.insert(&key, &payload(flags, cuts, birthday + 1))
    }

    fn insert(&self, key: &[u32], payload: &[u32]) -> Result<Game, Limit> {
        self.intern(key, payload).map(Game)
    }

    /// How many options the canonical form gives `player`. Nothing is expanded.
    pub(crate) fn option_count(&self, game: Game, player: Player) -> u64 {
        match self.as_compact(game) {
            Some(compact) => compact.option_count(player),
            None => Self::side(self.table.key(game.0), player).len() as u64,
        }
    }

    #[inline]
    fn side(key: &[Word], player: Player) -> Options<'_> {
        let (left, right) = key[2..].split_at(key[1].get() as usize);
        Options(player.orient(left, right).0.iter())
    }

    #[inline]
    pub(crate) fn options(&self, game: Game, player: Player) -> Result<Options<'_>, Limit> {
        let key = self.table.key(game.0);
        if key[0].get() == RecordKind::Canonical as u32 {
            Ok(Self::side(key, player))
        } else {
            self.compact_options(game, player)
        }
    }

    /// A compact game's options are listed when first asked for, and kept in a record of their own.
    fn compact_options(&self, game: Game, player: Player) -> Result<Options<'_>, Limit> {
        let key = [RecordKind::CompactOptions as u32, game.0, player as u32];
        let id = match self.table.find(&key) {
            Some(id) => id,
            None => {
                let compact = self.as_compact(game).expect("a handle names a game");
                if compact.option_count(player) > MAX_OPTIONS {
                    return Err(Limit::Options);
                }
                let mut options = Vec::new();
                for option in compact.options(player)? {
                    options.push(self.insert_compact(option)?.0);
                }
                self.insert(&key, &options)?.0
            }
        };
        Ok(Options(self.table.whole_payload(id).iter()))
    }
}
