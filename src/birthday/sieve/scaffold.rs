//! The outcome and the thermograph of a two-player form, from a summary of each side.
//!
//! This needs no canonical form: the walls of any form follow from the walls of its options.

use crate::games::facts::ValueFacts;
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
        Ok(ValueFacts {
            outcome: Outcome::new(left.wins_first, right.wins_first),
            thermograph: Thermograph::from_envelopes(
                left.envelope.as_ref(),
                right.envelope.as_ref(),
            )?,
            nimber: false,
            dicotic: false,
        })
    }
}
