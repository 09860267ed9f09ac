//! What a database stores about a row.
//!
//! A row is one [`Side`] for each player, and its [`Facts`]: the properties that are cheap to keep.
//! Rows with equal facts form a *class*, and a shard stores the facts of each class once.

use super::misere::Universe;
use super::multiplayer::{Verdict, Winners};
use super::{Game, Kernel, Limit, Outcome, Player, Thermograph};

/// One player's options in a row: ascending positions in the list of earlier games.
pub(crate) type Side = smallvec::SmallVec<[u32; 4]>;

/// A row's options, player by player.
pub(crate) type Sides = smallvec::SmallVec<[Side; 2]>;

/// What a game is taken to be, which decides the mathematics that applies to it.
///
/// Match on this with no wildcard arm, so that the compiler finds each place to handle a new variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Representation {
    /// A two-player value in normal play, held as its canonical form.
    Values,
    /// A game tree for this many players, with nothing simplified.
    Forms(usize),
    /// The same, where every row is impartial and its winners are stored too.
    ImpartialForms(usize),
    /// A two-player game in misère play, held as its canonical form in this universe.
    Misere(Universe),
    /// A two-player value in normal play that may be loopy, held as its two sides.
    Loopy,
}

impl Representation {
    pub(crate) fn players(self) -> usize {
        match self {
            Self::Values | Self::Misere(_) | Self::Loopy => 2,
            Self::Forms(players) | Self::ImpartialForms(players) => players,
        }
    }

    /// The universe, if play is misère.
    pub(crate) fn universe(self) -> Option<Universe> {
        match self {
            Self::Misere(universe) => Some(universe),
            Self::Values | Self::Forms(_) | Self::ImpartialForms(_) | Self::Loopy => None,
        }
    }

    /// What follows the description of some games, to say that play is misère. Otherwise it is empty.
    pub(crate) fn misere_clause(self) -> String {
        let clause = |universe| format!(", in misère play and the universe `{universe}`");
        self.universe().map(clause).unwrap_or_default()
    }

    /// Whether a game is kept as the tree that was given, with nothing simplified.
    pub(crate) fn is_forms(self) -> bool {
        match self {
            Self::Forms(_) | Self::ImpartialForms(_) => true,
            Self::Values | Self::Misere(_) | Self::Loopy => false,
        }
    }

    /// Whether an expression about its games may have loopy games in it.
    pub(crate) fn admits_loops(self) -> bool {
        matches!(self, Self::Values | Self::Loopy)
    }

    /// Whether every player has the same options.
    pub(crate) fn is_impartial(self) -> bool {
        matches!(self, Self::ImpartialForms(_) | Self::Misere(Universe::Impartial))
    }

    /// Whether each game has a two-player value in normal play.
    pub(crate) fn has_values(self) -> bool {
        self.players() == 2 && self.universe().is_none()
    }
}

/// The stored columns of a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    pub birthday: u32,
    /// For two players in normal play.
    pub value: Option<ValueFacts>,
    /// For rows that are forms.
    pub verdict: Option<Verdict>,
    /// For rows of [`Representation::ImpartialForms`].
    pub winners: Option<Winners>,
    /// For rows in misère play.
    pub misere_outcome: Option<Outcome>,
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
    /// A birthday, and nothing else yet.
    pub(crate) fn born_on(birthday: u32) -> Self {
        Self { birthday, value: None, verdict: None, winners: None, misere_outcome: None }
    }

    /// The facts of a two-player value.
    pub(crate) fn of_value(kernel: &mut Kernel<'_>, game: Game) -> Result<Self, Limit> {
        let birthday = kernel.store.birthday(game).try_into().map_err(|_| Limit::Depth)?;
        Ok(Self { value: Some(ValueFacts::of(kernel, game)?), ..Self::born_on(birthday) })
    }

    /// Makes the facts of a two-player value into those of its negative.
    pub(crate) fn negate(&mut self) {
        let Some(ValueFacts { outcome, thermograph, .. }) = &mut self.value else { return };
        let [left_wins, right_wins] = Player::BOTH.map(|player| !outcome.wins_second(player));
        *outcome = Outcome::new(left_wins, right_wins);
        thermograph.negate();
    }

    /// The facts of a row in misère play.
    pub(crate) fn misere(birthday: u32, outcome: Outcome) -> Self {
        Self { misere_outcome: Some(outcome), ..Self::born_on(birthday) }
    }

    /// The facts of the value. It panics unless the row is for two players in normal play.
    pub(crate) fn two_player(&self) -> &ValueFacts {
        self.value.as_ref().expect("every two-player row has a value")
    }

    /// The outcome. It panics unless the row is in misère play.
    pub(crate) fn of_misere(&self) -> Outcome {
        self.misere_outcome.expect("every misère row has an outcome")
    }

    /// The verdict. It panics unless the row is a form.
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
