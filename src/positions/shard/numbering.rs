//! Giving ids to the values in a store: for good in a [`Numbering`], and within one row unit as
//! [`NewValues`].

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::spelling::spell;
use crate::games::{Game, Limit, Player, Store};

/// The ids of this many neighbouring slots are allocated together.
const PAGE: usize = 1 << 10;
const NO_ID: u32 = u32::MAX;

/// The values that have ids, as games of one store.
#[derive(Default)]
pub(crate) struct Numbering {
    games: Vec<Game>,
    /// The id of the game in each [slot](Game::slot). This takes a third of what a hash table would.
    pages: Vec<Option<Box<[u32; PAGE]>>>,
    pages_in_use: usize,
}

impl Numbering {
    pub fn heap_bytes(&self) -> usize {
        // A list that doubles is held one and a half times over while it moves.
        let lists =
            self.games.capacity() * size_of::<Game>() + self.pages.capacity() * size_of::<usize>();
        lists / 2 * 3 + self.pages_in_use * size_of::<[u32; PAGE]>()
    }

    /// The game of each id.
    pub fn games(&self) -> &[Game] {
        &self.games
    }

    #[inline]
    pub fn id(&self, game: Game) -> Option<u32> {
        let page = self.pages.get(game.slot() / PAGE)?.as_ref()?;
        Some(page[game.slot() % PAGE]).filter(|&id| id != NO_ID)
    }

    /// The id of a game, which gets the next one if it has none.
    #[inline]
    pub fn add(&mut self, game: Game) -> u32 {
        let page = game.slot() / PAGE;
        let place = game.slot() % PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        self.pages_in_use += usize::from(self.pages[page].is_none());
        let id = &mut self.pages[page].get_or_insert_with(|| Box::new([NO_ID; PAGE]))[place];
        if *id == NO_ID {
            *id = self.games.len() as u32;
            self.games.push(game);
        }
        *id
    }
}

/// The values of a row unit that have no ids yet. They get ids that follow on from those of a
/// [`Numbering`], and that hold only within the unit.
///
/// Numbers plus ups plus nimbers come first, and then the others by birthday, so options come before
/// their games. Values that tie are in the order of their spellings.
pub(crate) struct NewValues {
    pub games: Vec<Game>,
    /// The id of each value in the unit's palette.
    pub(super) palette: Vec<u32>,
    pub(super) spellings: Vec<u8>,
}

impl NewValues {
    /// What a value in a palette takes while it is numbered and written.
    pub const BYTES: usize = 200;

    /// Those of a palette's values and of their followers that `known` lacks.
    pub fn among(palette: &[Game], known: &Numbering, store: &Store) -> Result<Self, Limit> {
        let is_new = |game: &Game| known.id(*game).is_none();
        let mut new_ids = FxHashMap::<Game, u32>::default();
        let mut found = Vec::new();
        let mut due = palette.iter().copied().filter(is_new).collect_vec();
        while let Some(game) = due.pop() {
            if new_ids.insert(game, NO_ID).is_some() {
                continue;
            }
            if store.as_compact(game).is_some() {
                found.push((0, game));
                continue;
            }
            found.push((store.birthday(game), game));
            for player in Player::BOTH {
                due.extend(store.options(game, player)?.filter(is_new));
            }
        }
        found.sort_unstable_by_key(|&(day, _)| day);

        let id =
            |game, new_ids: &FxHashMap<Game, u32>| known.id(game).unwrap_or_else(|| new_ids[&game]);
        let mut games = Vec::with_capacity(found.len());
        let mut spellings = Vec::new();
        for same_day in found.chunk_by(|a, b| a.0 == b.0) {
            let mut spelled = Vec::with_capacity(same_day.len());
            for &(_, game) in same_day {
                spelled.push((spell(game, store, |option| id(option, &new_ids))?, game));
            }
            spelled.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            for (bytes, game) in spelled {
                new_ids.insert(game, (known.games.len() + games.len()) as u32);
                games.push(game);
                spellings.extend_from_slice(&bytes);
            }
        }
        let palette = palette.iter().map(|&game| id(game, &new_ids)).collect();
        Ok(Self { games, palette, spellings })
    }
}
