//! Comparing one misère game with many, a word of them at a time.
//!
//! Written for Left, `G >= h` has three parts, as in [`crate::games::misere`]:
//!
//! 1. Each `G^R` *guards* `h`: it is at least some `h^R`, or has a Left option that is at least `h`.
//! 2. Each `h^L` is at most some `G^L`, or has a Right option that is at most `G`. Taking those
//!    `h^L` in order of birth, the bits of their options are final when they are reached.
//! 3. The proviso. Left's *claim* on `h` holds for `G` too, and Right's on `G` holds for `h` too.
//!    Among all games a claim is having no move, and among dicots it is winning when moving first.

use super::Base;
use crate::games::Player;
use crate::games::bits::{self, Matrix};
use crate::games::misere::Universe;

impl Base {
    /// Whether the order is that of dicots. Left dead ends are ordered as all games are.
    pub(super) fn is_misere_dicotic(&self) -> bool {
        self.representation.universe() == Some(Universe::Dicotic)
    }

    pub(super) fn has_claim(&self, game: usize, player: Player) -> bool {
        match self.is_misere_dicotic() {
            true => !self.facts(game).of_misere().wins_second(player.opponent()),
            false => self.options(game, player as usize).is_empty(),
        }
    }
}

/// Compares any game of the base with each of its first `len` games, which include every option.
pub(super) struct MisereOrder<'b> {
    base: &'b Base,
    len: usize,
    /// How many games are born before the base's last day. Only those can be options.
    old: usize,
    /// For each player, the games on which they have a claim.
    claims: [Vec<u64>; 2],
    /// For each player and each old game, the games in which that player can move to it.
    parents: [Matrix; 2],
    /// [`Self::no_better`] and [`Self::guarded`], for each player and each old game.
    rows: [Matrix; 2],
    guards: [Matrix; 2],
}

impl<'b> MisereOrder<'b> {
    pub(super) fn new(base: &'b Base, old: usize, len: usize) -> Self {
        let matrices = || [0, 1].map(|_| Matrix::new(old, len));
        let claims =
            Player::BOTH.map(|player| bits::those(len, |game| base.has_claim(game, player)));
        let parents = base.parents(old, len);
        let mut order =
            Self { base, len, old, claims, parents, rows: matrices(), guards: matrices() };
        for game in 0..old {
            for player in Player::BOTH {
                let row = order.no_better(game, player);
                let guarded = order.guarded(game, player, &row);
                order.rows[player as usize].row_mut(game).copy_from_slice(&row);
                order.guards[player as usize].row_mut(game).copy_from_slice(&guarded);
            }
        }
        order
    }

    fn options(&self, game: usize, player: Player) -> impl Iterator<Item = usize> {
        self.base.options(game, player as usize).iter().map(|&option| option as usize)
    }

    /// The games that `player` likes no better than some option of theirs in `game`.
    fn reached(&self, game: usize, player: Player) -> Vec<u64> {
        let mut reached = vec![0; bits::words(self.len)];
        for option in self.options(game, player) {
            bits::add(&mut reached, self.rows[player as usize].row(option));
        }
        reached
    }

    /// The games that `game` guards for `player`, as a move of the opponent's. `no_better` must be
    /// [`Self::no_better`] of the same game and player.
    pub(super) fn guarded(&self, game: usize, player: Player, no_better: &[u64]) -> Vec<u64> {
        let mut guarded = self.reached(game, player);
        for option in (0..self.old).filter(|&option| bits::get(no_better, option)) {
            bits::add(&mut guarded, self.parents[player.opponent() as usize].row(option));
        }
        guarded
    }

    /// The games that `player` likes no better than `game`.
    pub(super) fn no_better(&self, game: usize, player: Player) -> Vec<u64> {
        let mut set = bits::full(self.len);
        let opponent = player.opponent();
        if !self.base.has_claim(game, player) {
            bits::remove(&mut set, &self.claims[player as usize]);
        }
        if self.base.has_claim(game, opponent) {
            bits::keep(&mut set, &self.claims[opponent as usize]);
        }
        for option in self.options(game, opponent) {
            bits::keep(&mut set, self.guards[player as usize].row(option));
        }
        let reached = self.reached(game, player);
        for option in (0..self.old).filter(|&option| !bits::get(&reached, option)) {
            if !self.options(option, opponent).any(|reply| bits::get(&set, reply)) {
                bits::remove(&mut set, self.parents[player as usize].row(option));
            }
        }
        set
    }
}
