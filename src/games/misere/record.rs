//! How misère games are laid out in the interning table.
//!
//! ```text
//! key:      | Misere | universe | Left's count | Left's options ... | Right's ... |
//! payload:  | birthday | traits |
//! ```
//!
//! Options are sorted by id. A record is a tree and nothing more: the kernel also stores the trees
//! that it passes on the way to a canonical form, but never hands those out.

use smallvec::SmallVec;

use super::{Games, Kernel, Universe};
use crate::games::intern::RecordKind;
use crate::games::{Limit, Outcome, Player};

/// A game in misère play: a handle to its canonical form in one [`Universe`], or to its tree if that
/// universe has none. Games of one universe with canonical forms are equal exactly when their
/// handles are.
///
/// A handle has meaning only in the [`Store`](crate::Store) that made it. A kernel of another
/// universe takes it as a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game(pub(super) u32);

/// What is true of a tree, as a set of bits. The first three traits each have Left's bit and then
/// Right's.
#[derive(Clone, Copy)]
pub(super) struct Traits(u32);

impl Traits {
    const WINS_FIRST: u32 = 1;
    /// The player has no move in any follower.
    const DEAD_END: u32 = 1 << 2;
    /// It is the tree of an integer that is 0 or favours the player.
    const INTEGER: u32 = 1 << 4;
    const DICOTIC: u32 = 1 << 6;
    const DEAD_ENDING: u32 = 1 << 7;
    const IMPARTIAL: u32 = 1 << 8;
    /// It is the tree of a heap of Nim.
    const NIMBER: u32 = 1 << 9;

    fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    fn has_for(self, bit: u32, player: Player) -> bool {
        self.has(bit << player as u32)
    }

    pub(super) fn wins_first(self, player: Player) -> bool {
        self.has_for(Self::WINS_FIRST, player)
    }
}

impl<'s> Kernel<'s> {
    /// The tree with these options, with nothing simplified. It sorts them, and drops repeats.
    pub(super) fn tree(&mut self, sides: &mut [Games; 2]) -> Result<Game, Limit> {
        for side in &mut *sides {
            side.sort_unstable_by_key(|game| game.0);
            side.dedup();
        }
        let header = [RecordKind::Misere as u32, self.universe as u32, sides[0].len() as u32];
        let mut key = SmallVec::<[u32; 32]>::from_slice(&header);
        key.extend(sides.iter().flatten().map(|option| option.0));
        self.step_counter.spend(key.len())?;
        let tallest = sides.iter().flatten().map(|&option| self.birthday(option)).max();
        let birthday = tallest.map_or(0, |tallest| tallest + 1);
        self.store.intern(&key, &[birthday, self.traits_from(sides, birthday).0]).map(Game)
    }

    fn traits_from(&self, sides: &[Games; 2], birthday: u32) -> Traits {
        let options = sides.iter().flatten();
        let shared = Traits(options.fold(u32::MAX, |all, &option| all & self.traits(option).0));
        let mut traits = 0;
        let mut ends_are_dead = true;
        for player in Player::BOTH {
            let (own, other) = player.orient(&sides[0], &sides[1]);
            let wins_first = own.is_empty() || own.iter().any(|&to| self.is_won_by(to, player));
            let is_dead_end = own.is_empty() && shared.has_for(Traits::DEAD_END, player);
            let is_integer =
                own.len() <= 1 && other.is_empty() && shared.has_for(Traits::INTEGER, player);
            ends_are_dead &= is_dead_end || !own.is_empty();
            let bits = (u32::from(wins_first) * Traits::WINS_FIRST)
                | (u32::from(is_dead_end) * Traits::DEAD_END)
                | (u32::from(is_integer) * Traits::INTEGER);
            traits |= bits << player as u32;
        }
        let is_symmetric = sides[0] == sides[1];
        for (bit, holds) in [
            (Traits::DICOTIC, sides[0].is_empty() == sides[1].is_empty()),
            (Traits::DEAD_ENDING, ends_are_dead),
            (Traits::IMPARTIAL, is_symmetric),
            (Traits::NIMBER, is_symmetric && sides[0].len() == birthday as usize),
        ] {
            traits |= u32::from(holds && shared.has(bit)) * bit;
        }
        Traits(traits)
    }

    pub(super) fn traits(&self, game: Game) -> Traits {
        Traits(self.store.table.payload::<2>(game.0)[1].get())
    }

    /// Whether `player` wins by moving to this game.
    pub(super) fn is_won_by(&self, game: Game, player: Player) -> bool {
        !self.traits(game).wins_first(player.opponent())
    }

    /// Whether a kernel of this universe made the game.
    pub(super) fn is_own(&self, game: Game) -> bool {
        self.store.table.key(game.0)[1].get() == self.universe as u32
    }

    /// A player's options, in no set order.
    pub fn options(
        &self,
        game: Game,
        player: Player,
    ) -> impl ExactSizeIterator<Item = Game> + Clone + use<'s> {
        let key = self.store.table.key(game.0);
        let (left, right) = key[3..].split_at(key[2].get() as usize);
        player.orient(left, right).0.iter().map(|word| Game(word.get()))
    }

    /// Whether `player` has no move.
    pub(super) fn is_end(&self, game: Game, player: Player) -> bool {
        self.options(game, player).len() == 0
    }

    /// The height of the tree.
    pub fn birthday(&self, game: Game) -> u32 {
        self.store.table.payload::<2>(game.0)[0].get()
    }

    /// Who wins, when a player who cannot move wins. So 0 is [`Outcome::Next`].
    pub fn outcome(&self, game: Game) -> Outcome {
        let traits = self.traits(game);
        Outcome::new(traits.wins_first(Player::Left), traits.wins_first(Player::Right))
    }

    /// Whether the game's tree belongs to a universe.
    pub fn is_in(&self, game: Game, universe: Universe) -> bool {
        let traits = self.traits(game);
        match universe {
            Universe::All => true,
            Universe::Dicotic => traits.has(Traits::DICOTIC),
            Universe::DeadEnding => traits.has(Traits::DEAD_ENDING),
            Universe::Impartial => traits.has(Traits::IMPARTIAL),
            Universe::LeftDeadEnds => traits.has_for(Traits::DEAD_END, Player::Left),
        }
    }

    /// The size of the heap of Nim that has this tree, if one does.
    pub(crate) fn as_nimber(&self, game: Game) -> Option<u32> {
        self.traits(game).has(Traits::NIMBER).then(|| self.birthday(game))
    }

    /// The integer that has this tree, if one does.
    pub(crate) fn as_integer(&self, game: Game) -> Option<i64> {
        let traits = self.traits(game);
        let size = i64::from(self.birthday(game));
        let favoured =
            Player::BOTH.into_iter().find(|&player| traits.has_for(Traits::INTEGER, player))?;
        Some(favoured.orient(size, -size).0)
    }
}
