//! Forms: game trees, interned as they are.
//!
//! ```text
//! key:      | Form | players | where each player's options end ... | options, sorted by id ... |
//! payload:  | birthday |
//! ```

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Error, MAX_PLAYERS, Verdict, Winners};
use crate::games::intern::RecordKind;
use crate::games::limit::{CountsSteps, Memo, StepCounter, reachable};
use crate::games::normal::Games;
use crate::games::{Dyadic, Game, Kernel, Limit, Player, Store};

/// A game tree: a handle to one set of forms for each player. Identical trees have equal handles.
///
/// A handle has meaning only in the [`Store`] that made it, and for its own number of players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form(u32);

/// One player's options.
type Side = SmallVec<[Form; 16]>;

/// An operation and its operands, under which the result is remembered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MemoKey {
    Add(Form, Form),
    Permute(Form, [u8; MAX_PLAYERS]),
    Lead(usize, Dyadic),
    OfGame(Game),
}

/// Computes with the forms of a [`Store`], for one number of players. Make one for each thread.
///
/// ```
/// use gamecensus::{Store, multiplayer::Forms};
/// let store = Store::new();
/// let mut forms = Forms::new(&store, 3)?;
/// let one = forms.form(&[vec![forms.zero()], vec![], vec![]])?;
/// let verdict = forms.verdict(one)?;
/// assert_eq!(verdict.value().unwrap().to_string(), "2/3,-1/3,-1/3");
/// assert_eq!(verdict.loser_set().unwrap().to_string(), "23");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Forms<'s> {
    pub(crate) store: &'s Store,
    players: usize,
    zero: Form,
    results: Memo<MemoKey, Form>,
    values: Memo<Form, Game>,
    pub(super) verdicts: Memo<Form, Arc<Verdict>>,
    pub(super) winners: Memo<Form, Option<Winners>>,
    pub(super) step_counter: StepCounter,
}

impl CountsSteps for Forms<'_> {
    fn step_counter(&mut self) -> &mut StepCounter {
        &mut self.step_counter
    }
}

impl<'s> Forms<'s> {
    /// Forms for 2 to 6 players.
    pub fn new(store: &'s Store, players: usize) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&players) {
            return Err(Error::Players(players));
        }
        // The empty form is stored even past the store's memory, so that a full store stays usable.
        let mut key = vec![0; 2 + players];
        key[..2].copy_from_slice(&[RecordKind::Form as u32, players as u32]);
        let zero = store.table.insert(&key, &[0], |_| true).map(Form).ok_or(Limit::Store)?;
        Ok(Self {
            store,
            players,
            zero,
            results: Memo::default(),
            values: Memo::default(),
            verdicts: Memo::default(),
            winners: Memo::default(),
            step_counter: store.new_step_counter(),
        })
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.players
    }

    /// The form in which nobody can move.
    pub fn zero(&self) -> Form {
        self.zero
    }

    /// The form with one list of options for each player. Repeats in a list count once.
    pub fn form(&mut self, options: &[impl AsRef<[Form]>]) -> Result<Form, Error> {
        self.check_entries(options.len())?;
        Ok(self.with_options(|player| options[player].as_ref().iter().copied())?)
    }

    /// The form in which each player has the options that `options` gives for them.
    pub(crate) fn with_options<I: Iterator<Item = Form>>(
        &mut self,
        options: impl Fn(usize) -> I,
    ) -> Result<Form, Limit> {
        self.build(|_, player| Ok(options(player).collect()))
    }

    pub(crate) fn check_entries(&self, found: usize) -> Result<(), Error> {
        let expected = self.players;
        if found == expected { Ok(()) } else { Err(Error::Entries { expected, found }) }
    }

    /// The form whose options `side_of` lists, player by player.
    pub(crate) fn build(
        &mut self,
        mut side_of: impl FnMut(&mut Self, usize) -> Result<Side, Limit>,
    ) -> Result<Form, Limit> {
        let header = 2 + self.players;
        let mut key = SmallVec::<[u32; 32]>::from_elem(self.players as u32, header);
        key[0] = RecordKind::Form as u32;
        let mut birthday = 0;
        for player in 0..self.players {
            let mut side = side_of(self, player)?;
            self.step_counter.spend(8 * side.len())?;
            side.sort_unstable_by_key(|form| form.0);
            side.dedup();
            for &option in &side {
                birthday = birthday.max(self.birthday(option) + 1);
                key.push(option.0);
            }
            key[2 + player] = (key.len() - header) as u32;
        }
        self.store.intern(&key, &[birthday]).map(Form)
    }

    /// A player's options, in no set order. A player who is not in the game has none.
    pub fn options(
        &self,
        form: Form,
        player: usize,
    ) -> impl ExactSizeIterator<Item = Form> + Clone + use<'s> {
        let key = self.store.table.key(form.0);
        let (ends, options) = key[2..].split_at(key[1].get() as usize);
        let end_of =
            |player: usize| ends.get(player).map_or(options.len(), |end| end.get() as usize);
        let start = player.checked_sub(1).map_or(0, end_of);
        options[start..end_of(player)].iter().map(|word| Form(word.get()))
    }

    /// The height of the tree.
    pub fn birthday(&self, form: Form) -> u32 {
        self.store.table.payload::<1>(form.0)[0].get()
    }

    /// The form and every position that moves can reach from it, once each.
    pub fn followers(&self, form: Form) -> Result<Vec<Form>, Limit> {
        reachable(form, |follower, found| {
            found.extend((0..self.players).flat_map(|player| self.options(follower, player)));
            Ok(())
        })
    }

    /// The remembered result for `key`, which `compute` finds if there is none.
    pub(super) fn remember(
        &mut self,
        key: MemoKey,
        compute: impl FnOnce(&mut Self) -> Result<Form, Limit>,
    ) -> Result<Form, Limit> {
        if let Some(&result) = self.results.get(&key) {
            return Ok(result);
        }
        let result = self.descend(|forms| {
            forms.step_counter.spend(48)?;
            compute(forms)
        })?;
        self.results.insert(key, result, &self.step_counter)?;
        Ok(result)
    }

    /// The tree of a game's canonical form. Left is player 0 and Right is player 1.
    pub fn canonical_form(&mut self, game: Game) -> Result<Form, Limit> {
        self.remember(MemoKey::OfGame(game), |forms| {
            let form = forms.build(|forms, player| {
                let Some(&player) = Player::BOTH.get(player) else { return Ok(Side::new()) };
                forms.store.options(game, player)?.map(|it| forms.canonical_form(it)).collect()
            })?;
            forms.values.insert(form, game, &forms.step_counter)?;
            Ok(form)
        })
    }

    /// The two-player value of a form, as a game between players 0 and 1.
    pub fn game(&mut self, kernel: &mut Kernel<'_>, form: Form) -> Result<Game, Limit> {
        if let Some(&game) = self.values.get(&form) {
            return Ok(game);
        }
        let game = kernel.descend(|kernel| {
            let mut side = |player| -> Result<Games, Limit> {
                self.options(form, player).map(|option| self.game(kernel, option)).collect()
            };
            let sides = [side(0)?, side(1)?];
            kernel.canonicalize(sides)
        })?;
        self.values.insert(form, game, &kernel.step_counter)?;
        Ok(game)
    }
}
