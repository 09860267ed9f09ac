//! Cooling, which taxes every move, and heating and overheating, which reward every move.

use super::Temperature;
use crate::games::limit::CountsSteps;
use crate::games::normal::MemoKey;
use crate::games::{Dyadic, Game, Kernel, Limit};

impl Kernel<'_> {
    /// The game cooled by any `t` above -1. At its own temperature a game is not yet a number.
    pub fn cool(&mut self, game: Game, t: Dyadic) -> Result<Game, Limit> {
        if t <= Dyadic::MINUS_ONE {
            return Err(Limit::Cooling);
        }
        if t == Dyadic::ZERO {
            return Ok(game);
        }
        let minus_t = self.number(-t)?;
        self.remember(MemoKey::Cool(game, minus_t), |kernel| {
            let thermograph = kernel.thermograph(game)?;
            if Temperature::Finite(t) > thermograph.temperature() {
                return kernel.number(thermograph.mean());
            }
            kernel.reward_moves(game, minus_t, |kernel, option| kernel.cool(option, t))
        })
    }

    /// The game cooled by its own temperature. A number freezes to itself.
    pub fn freeze(&mut self, game: Game) -> Result<Game, Limit> {
        match self.thermograph(game)?.temperature() {
            Temperature::Finite(t) if t > Dyadic::ZERO => self.cool(game, t),
            _ => Ok(game),
        }
    }

    /// The game heated by the game `by`. A number stays as it is.
    pub fn heat(&mut self, game: Game, by: Game) -> Result<Game, Limit> {
        if by == Game::ZERO || self.store.as_number(game).is_some() {
            return Ok(game);
        }
        self.remember(MemoKey::Heat(game, by), |kernel| {
            kernel.reward_moves(game, by, |kernel, option| kernel.heat(option, by))
        })
    }

    /// The game overheated from `from` to `to`. An integer `n` gives `n` copies of `from`.
    pub fn overheat(&mut self, game: Game, from: Game, to: Game) -> Result<Game, Limit> {
        if let Some(copies) = self.as_integer(game) {
            return self.times(copies, from);
        }
        self.remember(MemoKey::Overheat(game, from, to), |kernel| {
            kernel.reward_moves(game, to, |kernel, option| kernel.overheat(option, from, to))
        })
    }

    /// Norton's thermal dissociation: the game's mean, and infinitesimals with the falling
    /// temperatures by which they are heated. The mean and the heated games add up to the game.
    pub fn dissociation(&mut self, game: Game) -> Result<(Dyadic, Vec<(Game, Dyadic)>), Limit> {
        self.descend(|kernel| {
            let mean = kernel.thermograph(game)?.mean();
            let mut rest = kernel.sub(game, kernel.number(mean)?)?;
            let mut terms = Vec::new();
            // What remains has mean 0, so it is a number only when it is 0.
            while let Temperature::Finite(t) = kernel.thermograph(rest)?.temperature() {
                let particle = kernel.freeze(rest)?;
                let heated = kernel.heat(particle, kernel.number(t)?)?;
                rest = kernel.sub(rest, heated)?;
                terms.push((particle, t));
            }
            Ok((mean, terms))
        })
    }

    /// `{f(G^L) + reward | f(G^R) - reward}`.
    fn reward_moves(
        &mut self,
        game: Game,
        reward: Game,
        f: impl Fn(&mut Self, Game) -> Result<Game, Limit>,
    ) -> Result<Game, Limit> {
        let sides = self.map_options(game, |kernel, player, option| {
            let image = f(kernel, option)?;
            kernel.add_for(image, player, reward)
        })?;
        self.canonicalize(sides)
    }
}
