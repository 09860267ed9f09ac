//! What a database stores about a row, apart from the interpreter that computes with it.
//!
//! A row is one [`Side`] for each player, and its [`Facts`]: the properties that are cheap to keep.
//! Rows with equal facts form a *class*, and a shard stores the facts of each class once.

use crate::multiplayer::Verdict;
use crate::{Game, Kernel, Limit, Outcome, Thermograph};

/// One player's options in a row: ascending positions in the list of earlier games.
pub(crate) type Side = smallvec::SmallVec<[u32; 4]>;

/// A row's options, player by player.
pub(crate) type Sides = smallvec::SmallVec<[Side; 2]>;

/// What a game is taken to be, which decides the mathematics that applies to it.
///
/// Match on this with no wildcard arm, so that the compiler names each place that a new variant
/// must answer for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Representation {
    /// A two-player value in normal play, held as its canonical form.
    Values,
    /// A game tree for this many players, with nothing simplified.
    Forms(usize),
}

impl Representation {
    pub(crate) fn players(self) -> usize {
        match self {
            Self::Values => 2,
            Self::Forms(players) => players,
        }
    }
}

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
    pub(crate) fn of(kernel: &mut Kernel<'_>, game: Game) -> Result<Self, Limit> {
        Ok(Self {
            outcome: kernel.store.outcome(game),
            nimber: kernel.store.as_nimber(game).is_some(),
            dicotic: kernel.store.is_dicotic(game),
            thermograph: kernel.thermograph(game)?,
        })
    }
}
