//! The infinitesimals that have names, recognized from their canonical forms.
//!
//! For Left, beside a number `x` (Right's are the mirror images):
//!
//! ```text
//! Tiny(g) = {0 || 0 | -g}           ^[n]  = {^[n-1] | *}        ^<n>  = {0 | v[n-1]*}
//!                                   ^[n]* = {0, ^[n-1]* | 0}    ^<n>* = {0, * | v[n-1]}
//! ```

use crate::games::{Dyadic, Game, Kernel, Limit, Player};

/// An infinitesimal that favours one player.
pub(super) enum Name {
    /// `Tiny(g)`.
    Tiny(Game),
    /// `^<n>`.
    Power { n: u64, starred: bool },
    /// `^[n]`, the sum of the first `n` powers.
    PowerSum { n: u64, starred: bool },
}

/// Looks at games that are infinitesimally close to one number.
struct Recognizer<'k, 's> {
    kernel: &'k mut Kernel<'s>,
    number: Game,
    star: Game,
}

/// Names a game that is close to `number`, and is not compact.
pub(super) fn recognize(
    kernel: &mut Kernel<'_>,
    game: Game,
    number: Dyadic,
) -> Result<Option<(Player, Name)>, Limit> {
    let count = |player| kernel.store.option_count(game, player);
    if count(Player::Left) + count(Player::Right) > 3 {
        return Ok(None);
    }
    let star = kernel.number_up_star(number, 0, 1)?;
    let mut recognizer = Recognizer { number: kernel.number(number)?, star, kernel };
    for player in Player::BOTH {
        if let Some(name) = recognizer.name(game, player)? {
            return Ok(Some((player, name)));
        }
    }
    Ok(None)
}

impl Recognizer<'_, '_> {
    fn name(&mut self, game: Game, player: Player) -> Result<Option<Name>, Limit> {
        for starred in [false, true] {
            if let Some(n) = self.power_sum(game, player, starred)? {
                return Ok(Some(Name::PowerSum { n, starred }));
            }
            let own = [self.number, self.star];
            if self.has_exactly(game, player, &own[..1 + usize::from(starred)])?
                && let Some(reply) = self.extra_option(game, player.opponent(), &[])?
                && let Some(n) = self.power_sum(reply, player.opponent(), !starred)?
            {
                return Ok(Some(Name::Power { n: n + 1, starred }));
            }
        }
        if self.has_exactly(game, player, &[self.number])?
            && let Some(reply) = self.extra_option(game, player.opponent(), &[])?
            && self.has_exactly(reply, player, &[self.number])?
            && let Some(threat) = self.extra_option(reply, player.opponent(), &[])?
        {
            let (plus, minus) = player.orient(self.number, threat);
            let size = self.kernel.sub(plus, minus)?;
            let is_large = self.kernel.store.stop(size, Player::Right) > Dyadic::ZERO;
            return Ok(is_large.then_some(Name::Tiny(size)));
        }
        Ok(None)
    }

    /// The `n` for which the game is `^[n]`, or `^[n]*`.
    fn power_sum(
        &mut self,
        mut game: Game,
        player: Player,
        starred: bool,
    ) -> Result<Option<u64>, Limit> {
        let (end, reply) =
            if starred { (self.star, self.number) } else { (self.number, self.star) };
        let beside = [self.number];
        let mut n = 0;
        while game != end {
            match self.extra_option(game, player, &beside[..usize::from(starred)])? {
                Some(next) if self.has_exactly(game, player.opponent(), &[reply])? => game = next,
                _ => return Ok(None),
            }
            n += 1;
        }
        Ok(Some(n))
    }

    /// Whether the player's options are exactly these.
    fn has_exactly(&mut self, game: Game, player: Player, options: &[Game]) -> Result<bool, Limit> {
        Ok(self.kernel.store.option_count(game, player) == options.len() as u64
            && self.kernel.moves(game, player)?.all(|option| options.contains(&option)))
    }

    /// The one option that the player has besides all of `known`.
    fn extra_option(
        &mut self,
        game: Game,
        player: Player,
        known: &[Game],
    ) -> Result<Option<Game>, Limit> {
        if self.kernel.store.option_count(game, player) != known.len() as u64 + 1 {
            return Ok(None);
        }
        let mut others = self.kernel.moves(game, player)?.filter(|option| !known.contains(option));
        Ok(others.next().filter(|_| others.next().is_none()))
    }
}
