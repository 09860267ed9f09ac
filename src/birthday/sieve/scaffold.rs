//! The outcome and the thermograph of a two-player form, from a summary of each side.
//!
//! This needs no canonical form: the walls of any form follow from the walls of its options.

use super::{Base, Bounds};
use crate::games::facts::{Facts, Side, ValueFacts};
use crate::games::{Limit, Outcome, Player, Thermograph, Wall};

/// What a side gives to the outcome and the thermograph of any form.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scaffold {
    pub envelope: Option<Wall>,
    wins_first: bool,
}

impl Scaffold {
    pub(crate) fn of(option: &ValueFacts, player: Player) -> Result<Self, Limit> {
        Ok(Self {
            envelope: Thermograph::envelope([&option.thermograph], player)?,
            wins_first: option.outcome.wins_second(player),
        })
    }

    pub(crate) fn join(&self, other: &Self, player: Player) -> Result<Self, Limit> {
        let envelope = match (&self.envelope, &other.envelope) {
            (Some(a), Some(b)) => Some(a.envelope(b, player)?),
            (a, b) => a.as_ref().or(b.as_ref()).cloned(),
        };
        Ok(Self { envelope, wins_first: self.wins_first || other.wins_first })
    }

    /// The facts of the form with these sides, if it is neither dicotic nor a nimber.
    pub(crate) fn facts(left: &Self, right: &Self) -> Result<ValueFacts, Limit> {
        let outcome = Outcome::new(left.wins_first, right.wins_first);
        let thermograph =
            Thermograph::from_envelopes(left.envelope.as_ref(), right.envelope.as_ref())?;
        Ok(ValueFacts { outcome, thermograph, nimber: false, dicotic: false })
    }
}

/// The facts of the canonical form, born on the last day, whose options are these games of the base.
pub(crate) fn value_facts(bounds: &Bounds, base: &Base, sides: &[Side]) -> Result<Facts, Limit> {
    let options = |player: Player| {
        sides[player as usize].iter().map(|&option| base.facts(option as usize).two_player())
    };
    let scaffold = |player: Player| {
        let join = |all: Scaffold, option| all.join(&Scaffold::of(option, player)?, player);
        options(player).try_fold(Scaffold::default(), join)
    };
    let is_dicotic = |player| options(player).all(|option| option.dicotic);
    let mut value = Scaffold::facts(&scaffold(Player::Left)?, &scaffold(Player::Right)?)?;
    value.dicotic = !sides.iter().any(Side::is_empty) && Player::BOTH.into_iter().all(is_dicotic);
    value.nimber = sides[0] == sides[1] && options(Player::Left).all(|option| option.nimber);
    Ok(Facts { value: Some(value), ..Facts::born_on(bounds.day) })
}
