//! Number games and their values.
//!
//! A form is a quasi number game when its options are, and for every pair of players the simplest
//! number between their options' leads exists and these leads add up. It is a number game when its
//! options are, and the same leads come from the anti-`j` options alone.

use std::sync::Arc;

use derive_more::Display;
use itertools::Itertools;

use super::{Error, MAX_PLAYERS, PlayerSet};
use crate::games::number::Cut;
use crate::games::{Dyadic, Limit, Rational};

/// The value of a number game: one rational for each player, with sum zero and dyadic differences.
///
/// It prints as its coordinates, such as `2/3,-1/3,-1/3`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
#[display("{}", self.coordinates().iter().format(","))]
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

/// The condition that keeps a form from being a number game. Its players are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub(crate) enum Failure {
    #[display("player {_0} has an option that is no number game")]
    Option(usize),
    /// No number lies between the two players' options.
    #[display("for players {i} and {j}, v{i} - v{j} would have to be above {low} and below {high}")]
    NoGap { i: usize, j: usize, low: Dyadic, high: Dyadic },
    #[display(
        "for players {i} and {j}, the leads do not add up: v{i} - v{j} is {lead}, but {implied} by way of player 1"
    )]
    Inconsistent { i: usize, j: usize, lead: Dyadic, implied: Dyadic },
    #[display(
        "for players {i} and {j}, v{i} - v{j} is {lead}, but {filtered} from the anti-{j} and anti-{i} options alone"
    )]
    Anti { i: usize, j: usize, lead: Dyadic, filtered: Dyadic },
}

/// From the values of each player's options: the quasi value, if there is one, and the first
/// condition for a number game that fails, if one does.
pub(crate) fn decide(options: &[&[Vector]]) -> Result<(Option<Vector>, Option<Failure>), Limit> {
    let pairs = || (0..options.len()).tuple_combinations::<(usize, usize)>();
    let simplest = |low: Option<Dyadic>, high: Option<Dyadic>| {
        Dyadic::simplest(low.map(Cut::above), high.map(Cut::below))
    };
    let mut leads = vec![Dyadic::ZERO];
    for (i, j) in pairs() {
        let (low, high) = lead_bounds(options, (i, j), None)?;
        let Some(lead) = simplest(low, high)? else {
            let (low, high) = low.zip(high).expect("only two bounds can leave no gap");
            return Ok((None, Some(Failure::NoGap { i: i + 1, j: j + 1, low, high })));
        };
        if i == 0 {
            leads.push(-lead);
        }
        let implied = leads[i].checked_sub(leads[j])?;
        if lead != implied {
            return Ok((None, Some(Failure::Inconsistent { i: i + 1, j: j + 1, lead, implied })));
        }
    }
    let value = Vector(leads.into());
    for (i, j) in pairs() {
        let lead = value.difference(i, j)?;
        let (low, high) = lead_bounds(options, (i, j), Some(&value))?;
        if let Some(filtered) = simplest(low, high)?
            && filtered != lead
        {
            return Ok((Some(value), Some(Failure::Anti { i: i + 1, j: j + 1, lead, filtered })));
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
            let anti = value.map(|value| value.anti(mover, option)).transpose()?;
            if anti.is_none_or(|anti| anti.contains(other)) {
                best = best.max(Some(option.difference(mover, other)?));
            }
        }
        Ok(best)
    };
    Ok((best(i, j)?, best(j, i)?.map(|lead| -lead)))
}
