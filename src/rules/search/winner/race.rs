//! Who wins a position, by whichever search is first to tell.
//!
//! Neither is always the quicker. A long strip of Domineering has few summands and a simple value, but
//! very many sums. So the search for the value goes first. Later it has the other threads, or if there
//! are none a share of the time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{Guided, WinSearch};
use crate::games::{Game, Limit, Outcome, Player, Store};
use crate::rules::search::solver::STORE_FOR_A_HELPER;
use crate::rules::search::{Canonical, Search, Searches, Table};
use crate::rules::{Result, Shared, SolveError};

/// The search for the value has this long before the other begins.
const HEAD_START: Duration = Duration::from_millis(2);
/// After each of its turns, the search for the winner has this many times as long.
const WAIT: u32 = 3;
const LONGEST_TURN: Duration = Duration::from_secs(1);
const NO_LIMIT: Duration = Duration::from_secs(1 << 30);

impl<R: Guided, T: Table<R::Position, Game>> Search<'_, R, Canonical<'_>, T> {
    /// The value of a position, if it is found in this time and with memory to spare. What is found
    /// on the way is kept.
    fn value_within(
        mut self,
        time: Duration,
        is_over: &Arc<AtomicBool>,
        position: &R::Position,
    ) -> Result<Option<Game>> {
        self.kernel.step_counter.give_up_at(Instant::now() + time, is_over);
        if self.kernel.step_counter.gives_up() {
            return Ok(None);
        }
        match self.value(position) {
            Err(SolveError::Limit(_)) => Ok(None),
            value => value.map(Some),
        }
    }
}

impl<'a, R: Guided + Shared, T: Table<R::Position, Game> + Sync> Searches<'a, R, T> {
    pub fn outcome(
        &self,
        store: &'a Store,
        position: &R::Position,
        threads: usize,
    ) -> Result<Outcome> {
        // Relaxed: the flag guards no other data.
        let is_over = &Arc::new(AtomicBool::new(false));
        // The unit tests compare the two searches, so the one must not answer for the other.
        if cfg!(test) {
            return self.outcome_by_search(store, position, &mut || Ok(()));
        } else if let Some(value) = self.begin(store).value_within(HEAD_START, is_over, position)? {
            return Ok(store.outcome(value));
        } else if store.used_bytes() as usize > store.most_bytes() / 3 {
            // What earlier positions have left would starve both searches. A list then begins afresh.
            return Err(Limit::Memory.into());
        }
        let helpers = threads.min(store.most_bytes() / STORE_FOR_A_HELPER).saturating_sub(1);
        let value = &OnceLock::new();
        let seek_value = &|time, move_offset| {
            let search = Search { move_offset, ..self.begin(store) };
            // An error that matters is met by the other search too.
            if let Ok(Some(found)) = search.value_within(time, is_over, position) {
                value.get_or_init(|| found);
            }
        };
        let mut turn = HEAD_START;
        let mut next_turn = Instant::now() + WAIT * turn;
        let mut pause = || {
            if helpers == 0 && Instant::now() > next_turn {
                turn = LONGEST_TURN.min(turn + turn / 2);
                let start = Instant::now();
                seek_value(turn, 0);
                next_turn = Instant::now() + WAIT * start.elapsed();
            }
            value.get().map_or(Ok(()), |_| Err(Limit::Cancelled.into()))
        };
        let outcome = std::thread::scope(|scope| {
            for helper in 0..helpers {
                let help = move || seek_value(NO_LIMIT, 256 * helper / helpers);
                // Without a helper the search only takes longer.
                drop(std::thread::Builder::new().spawn_scoped(scope, help));
            }
            let outcome = self.outcome_by_search(store, position, &mut pause);
            is_over.store(true, Relaxed);
            outcome
        });
        value.get().map_or(outcome, |&value| Ok(store.outcome(value)))
    }

    /// `pause` is called now and then, and can end the search with an error.
    fn outcome_by_search(
        &self,
        store: &'a Store,
        position: &R::Position,
        pause: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Outcome> {
        let mut search = WinSearch::new(self.begin(store), pause);
        let left_wins = search.wins_position(position, Player::Left)?;
        let right_wins = search.wins_position(position, Player::Right)?;
        Ok(Outcome::new(left_wins, right_wins))
    }
}
