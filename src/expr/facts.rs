//! The cheap properties of a row. Rows that share them form a class, which a shard stores once.

use super::{Machine, Value};
use crate::multiplayer::Verdict;
use crate::{Game, Kernel, Limit, Outcome, Thermograph};

/// The stored columns of a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    pub birthday: u32,
    /// For two players.
    pub value: Option<ValueFacts>,
    /// For rows that are forms.
    pub verdict: Option<Verdict>,
}

/// The stored columns that describe a two-player value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueFacts {
    pub outcome: Outcome,
    pub nimber: bool,
    pub dicotic: bool,
    pub thermograph: Thermograph,
}

impl Facts {
    /// The facts about a game or a form, as the general kernel finds them.
    pub(crate) fn of(machine: &mut Machine<'_>, position: &Value) -> Result<Self, Limit> {
        let Machine { kernel, forms, .. } = machine;
        let (birthday, game, verdict) = match *position {
            Value::Form(form) => {
                let game = (forms.players() == 2).then(|| forms.game(kernel, form)).transpose()?;
                (forms.birthday(form), game, Some(Verdict::clone(&*forms.verdict(form)?)))
            }
            Value::Game(game) => {
                let birthday = kernel.store.birthday(game).try_into().map_err(|_| Limit::Depth)?;
                (birthday, Some(game), None)
            }
            _ => (0, None, None),
        };
        Ok(Self {
            birthday,
            value: game.map(|game| ValueFacts::of(kernel, game)).transpose()?,
            verdict,
        })
    }

    /// For code that runs only on two-player jobs.
    pub(crate) fn two_player(&self) -> &ValueFacts {
        self.value.as_ref().expect("every two-player row has a value")
    }

    /// For code that runs only on jobs that list forms.
    pub(crate) fn of_form(&self) -> &Verdict {
        self.verdict.as_ref().expect("every form has a verdict")
    }
}

impl ValueFacts {
    pub(super) fn of(kernel: &mut Kernel<'_>, game: Game) -> Result<Self, Limit> {
        Ok(Self {
            outcome: kernel.store.outcome(game),
            nimber: kernel.store.as_nimber(game).is_some(),
            dicotic: kernel.store.is_dicotic(game),
            thermograph: kernel.thermograph(game)?,
        })
    }
}
