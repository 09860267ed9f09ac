//! Number games and their values.
//!
//! A form is a quasi number game when its options are, and for every pair of players the simplest
//! number between their options' leads exists and these leads add up. It is a number game when its
//! options are, and the same leads come from the anti-`j` options alone.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::{Error, MAX_PLAYERS, PlayerSet};
use crate::games::number::Cut;
use crate::games::{Dyadic, Limit, Rational};

/// The value of a number game: one rational for each player, with sum zero and dyadic differences.
///
/// It prints as its coordinates, such as `2/3,-1/3,-1/3`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vector(
    /// Each player's lead over player 0.
    pub(crate) Arc<[Dyadic]>,
);

impl Vector {
    /// The value with these coordinates, if a finite game can have it.
    pub fn new(coordinates: &[Rational]) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&coordinates.len()) {
            return Err(Error::Players(coordinates.len()));
        }
        let sum = coordinates.iter().fold(Rational::ZERO, |sum, x| &sum + x);
        if sum != Rational::ZERO {
            return Err(Error::Sum(sum));
        }
        let lead = |coordinate: &Rational| {
            let lead = coordinate - &coordinates[0];
            Ok(lead.to_dyadic().ok_or(Error::Unreachable(lead))??)
        };
        Ok(Self(coordinates.iter().map(lead).collect::<Result<_, Error>>()?))
    }

    /// The coordinates, which sum to zero.
    pub fn coordinates(&self) -> Vec<Rational> {
        let leads: Vec<Rational> = self.0.iter().map(|&lead| lead.into()).collect();
        let sum = leads.iter().fold(Rational::ZERO, |sum, x| &sum + x);
        let mean = sum.checked_div(&(leads.len() as u64).into()).unwrap_or(sum);
        leads.iter().map(|lead| lead - &mean).collect()
    }

    /// The players with the least coordinate: the loser set of a number game (Proposition 7).
    pub fn least(&self) -> PlayerSet {
        let least = self.0.iter().min();
        PlayerSet::of(self.0.iter().positions(|lead| Some(lead) == least))
    }

    /// The players `j` for whom an option of `player` to the value `option` is anti-`j`: those
    /// other players to whom the move gives least.
    pub fn anti(&self, player: usize, option: &Self) -> Result<PlayerSet, Limit> {
        let mut least_gain = None;
        let mut anti = PlayerSet::default();
        for other in (0..self.players()).filter(|&other| other != player) {
            let gain = option.0[other].checked_sub(self.0[other])?;
            if least_gain.is_none_or(|least| gain < least) {
                least_gain = Some(gain);
                anti = PlayerSet::default();
            }
            anti.0 |= u8::from(least_gain == Some(gain)) << other;
        }
        Ok(anti)
    }

    /// Whether `player` may move from this value to `option`: the move costs them most.
    pub(crate) fn allows(&self, player: usize, option: &Self) -> Result<bool, Limit> {
        for other in (0..self.players()).filter(|&other| other != player) {
            if option.difference(player, other)? >= self.difference(player, other)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The players `j` for whom a form of this value must give `player` an anti-`j` option. They
    /// are those for whom the lead of `player` over `j`, as a number, has a Left option.
    pub(crate) fn needs(&self, player: usize) -> Result<PlayerSet, Limit> {
        let mut needs = PlayerSet::default();
        for other in 0..self.players() {
            needs.0 |= u8::from(self.difference(player, other)?.parents()?.0.is_some()) << other;
        }
        Ok(needs)
    }

    /// Which of [`Self::needs`] this option meets. It meets `j` if it is anti-`j`, and its lead over
    /// `j` is at least the Left option of the present lead.
    pub(crate) fn meets(&self, player: usize, option: &Self) -> Result<PlayerSet, Limit> {
        let mut met = PlayerSet::default();
        for other in self.anti(player, option)?.players() {
            let (parent, _) = self.difference(player, other)?.parents()?;
            let kept = option.difference(player, other)?;
            met.0 |= u8::from(parent.is_some_and(|parent| kept >= parent)) << other;
        }
        Ok(met)
    }

    pub(crate) fn players(&self) -> usize {
        self.0.len()
    }

    /// The lead of player `i` over player `j`.
    pub(crate) fn difference(&self, i: usize, j: usize) -> Result<Dyadic, Limit> {
        self.0[i].checked_sub(self.0[j])
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.coordinates().iter().format(","))
    }
}

/// The condition that keeps a form from being a number game, and the pair that it fails for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// This player has an option that is no number game.
    Option(usize),
    /// No number lies between the two players' options.
    NoGap { pair: (usize, usize), low: Dyadic, high: Dyadic },
    /// The pair's own lead is not the one that their leads over player 0 imply.
    Inconsistent { pair: (usize, usize), lead: Dyadic, implied: Dyadic },
    /// The anti options alone give the pair another lead.
    Anti { pair: (usize, usize), lead: Dyadic, filtered: Dyadic },
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (i, j) = match *self {
            Self::Option(player) => {
                return write!(f, "player {} has an option that is no number game", player + 1);
            }
            Self::NoGap { pair, .. }
            | Self::Inconsistent { pair, .. }
            | Self::Anti { pair, .. } => (pair.0 + 1, pair.1 + 1),
        };
        write!(f, "for players {i} and {j}, ")?;
        match self {
            Self::NoGap { low, high, .. } => {
                write!(f, "v{i} - v{j} would have to be above {low} and below {high}")
            }
            Self::Inconsistent { lead, implied, .. } => write!(
                f,
                "the leads do not add up: v{i} - v{j} is {lead}, but {implied} by way of player 1"
            ),
            Self::Anti { lead, filtered, .. } => write!(
                f,
                "v{i} - v{j} is {lead}, but {filtered} from the anti-{j} and anti-{i} options alone"
            ),
            Self::Option(_) => Ok(()),
        }
    }
}

/// From the values of each player's options: the quasi value, if there is one, and the first
/// condition for a number game that fails, if one does.
pub(crate) fn decide(options: &[&[Vector]]) -> Result<(Option<Vector>, Option<Failure>), Limit> {
    let pairs = || (0..options.len()).tuple_combinations::<(usize, usize)>();
    let simplest = |low: Option<Dyadic>, high: Option<Dyadic>| {
        Dyadic::simplest(low.map(Cut::above), high.map(Cut::below))
    };
    let mut leads = vec![Dyadic::ZERO];
    for pair in pairs() {
        let (low, high) = lead_bounds(options, pair, None)?;
        let Some(lead) = simplest(low, high)? else {
            let (low, high) = low.zip(high).expect("only two bounds can leave no gap");
            return Ok((None, Some(Failure::NoGap { pair, low, high })));
        };
        if pair.0 == 0 {
            leads.push(-lead);
        }
        let implied = leads[pair.0].checked_sub(leads[pair.1])?;
        if lead != implied {
            return Ok((None, Some(Failure::Inconsistent { pair, lead, implied })));
        }
    }
    let value = Vector(leads.into());
    for pair in pairs() {
        let lead = value.difference(pair.0, pair.1)?;
        let (low, high) = lead_bounds(options, pair, Some(&value))?;
        if let Some(filtered) = simplest(low, high)?
            && filtered != lead
        {
            return Ok((Some(value), Some(Failure::Anti { pair, lead, filtered })));
        }
    }
    Ok((Some(value), None))
}

/// The numbers that the lead of `i` over `j` must lie strictly between, from those players' options.
/// With a `value`, only the options that are anti the other player count.
fn lead_bounds(
    options: &[&[Vector]],
    (i, j): (usize, usize),
    value: Option<&Vector>,
) -> Result<(Option<Dyadic>, Option<Dyadic>), Limit> {
    let best = |mover: usize, other: usize| -> Result<Option<Dyadic>, Limit> {
        let mut best = None;
        for option in options[mover] {
            if let Some(value) = value
                && !value.anti(mover, option)?.contains(other)
            {
                continue;
            }
            best = best.max(Some(option.difference(mover, other)?));
        }
        Ok(best)
    };
    Ok((best(i, j)?, best(j, i)?.map(|lead| -lead)))
}
