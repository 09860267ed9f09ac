//! The cheap properties of a row. Rows that share them form a class, which a shard stores once.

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

impl ValueFacts {
    /// The facts as the general kernel finds them.
    pub(crate) fn of(kernel: &mut Kernel<'_>, game: Game) -> Result<Self, Limit> {
        Ok(Self {
            outcome: kernel.store.outcome(game),
            nimber: kernel.store.as_nimber(game).is_some(),
            dicotic: kernel.store.is_dicotic(game),
            thermograph: kernel.thermograph(game)?,
        })
    }
}
