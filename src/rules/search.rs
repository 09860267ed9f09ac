//! The one search: split a position, look each part up, and value a new part from its moves.
//!
//! All threads share what is [`Known`], and each has a [`Search`] of its own. Two threads that meet
//! a new part at once both value it, and get the same handle, so nobody ever waits.

use dashmap::DashMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::recent::Recent;
use super::sums::{RecentSums, SharedCharge, Sums};
use super::{Ruleset, SolveError};
use crate::games::limit::{MAX_DEPTH, with_stack};
use crate::games::{Dyadic, Game, Kernel, Limit, Player, Store};

type Result<T> = std::result::Result<T, SolveError>;

/// A search's own caches start small, and are this large once it has missed them this often.
const RECENT_BITS: u32 = 15;
const MISSES_BEFORE_GROWING: u32 = 1 << 10;
/// A search that has missed them this often has run for some milliseconds, and is worth helping.
const MISSES_BEFORE_HELP: u32 = 1 << 14;

/// The values of one ruleset's parts, and the sums of values. All are games of one store.
pub(super) struct Known<R: Ruleset> {
    pub rules: R,
    parts: DashMap<R::Position, Game, FxBuildHasher>,
    sums: Sums,
    /// The heap that one position owns.
    position_bytes: usize,
    charge: SharedCharge,
}

impl<R: Ruleset> Known<R> {
    /// What a remembered part takes: a table that doubles is about half full.
    pub(super) const PART_BYTES: usize = 2 * (size_of::<(R::Position, Game)>() + 1);

    pub(super) fn new(rules: R, position_bytes: usize) -> Self {
        let (parts, sums, charge) = Default::default();
        Self { rules, parts, sums, position_bytes, charge }
    }
}

pub(super) struct Search<'a, R: Ruleset> {
    known: &'a Known<R>,
    kernel: Kernel<'a>,
    /// The parts whose moves are being valued, outermost first.
    path: Vec<R::Position>,
    spare_lists: Vec<Vec<R::Position>>,
    /// The values of the options of every part on the path.
    options: Vec<Game>,
    recent: Recent<R::Position, Game>,
    recent_sums: RecentSums,
    misses: u32,
    /// It tries each list of moves from this many 256ths of the way along.
    turn: usize,
    /// Starts the threads that help it.
    call_for_help: &'a dyn Fn(),
}

impl<R: Ruleset<Position: Send + Sync> + Sync> Known<R> {
    /// The value of a position. If it proves long to find, each thread searches for it, with its
    /// moves in another order, and mostly finds there what the others have not reached.
    pub(super) fn value_on_threads(
        &self,
        store: &Store,
        position: &R::Position,
        threads: usize,
    ) -> Result<Game> {
        std::thread::scope(|scope| {
            let call_for_help = || {
                for turn in (1..threads).map(|helper| 256 * helper / threads) {
                    let help =
                        move || drop(Search { turn, ..Search::new(store, self) }.value(position));
                    // Without a helper the search only takes longer.
                    drop(std::thread::Builder::new().spawn_scoped(scope, help));
                }
            };
            Search { call_for_help: &call_for_help, ..Search::new(store, self) }.value(position)
        })
    }
}

impl<'a, R: Ruleset> Search<'a, R> {
    pub(super) fn new(store: &'a Store, known: &'a Known<R>) -> Self {
        Self {
            known,
            kernel: Kernel::new(store),
            path: Vec::new(),
            spare_lists: Vec::new(),
            options: Vec::new(),
            recent: Recent::new(3),
            recent_sums: Recent::new(3),
            misses: 0,
            turn: 0,
            call_for_help: &|| {},
        }
    }

    #[inline]
    pub(super) fn value(&mut self, position: &R::Position) -> Result<Game> {
        match self.recent.get(position) {
            (_, Some(value)) => Ok(value),
            (slot, None) => {
                let value = self.value_and_parts(position)?.0;
                // The cache only grows, so the slot is still one of its own.
                Ok(self.recent.put(slot, position.clone(), value))
            }
        }
    }

    /// The sum of the values of a position's parts, and how many those are.
    pub(super) fn value_and_parts(&mut self, position: &R::Position) -> Result<(Game, usize)> {
        let mut parts = self.parts_of(position);
        let count = parts.len();
        let value = self.sum_of(&mut parts);
        self.spare_lists.push(parts);
        Ok((value?, count))
    }

    /// Takes note of a value that an earlier run has found, if the position is one part.
    pub(super) fn remember(&mut self, position: &R::Position, value: Game) -> Result<()> {
        let mut parts = self.parts_of(position);
        if let Ok(part) = parts.drain(..).exactly_one() {
            let (part, is_negated) = self.known.rules.representative(part);
            let value = if is_negated { self.kernel.neg(value)? } else { value };
            self.insert(part, value)?;
        }
        self.spare_lists.push(parts);
        Ok(self.kernel.poll(16)?)
    }

    fn insert(&self, part: R::Position, value: Game) -> Result<()> {
        let Known { parts, position_bytes, charge, .. } = self.known;
        if parts.insert(part, value).is_none() {
            charge.pay(Known::<R>::PART_BYTES + position_bytes, &self.kernel)?;
        }
        Ok(())
    }

    #[inline]
    fn parts_of(&mut self, position: &R::Position) -> Vec<R::Position> {
        self.misses = self.misses.saturating_add(1);
        if self.misses == MISSES_BEFORE_GROWING {
            (self.recent, self.recent_sums) = (Recent::new(RECENT_BITS), Recent::new(RECENT_BITS));
        } else if self.misses == MISSES_BEFORE_HELP {
            (self.call_for_help)();
        }
        let mut parts = self.spare_lists.pop().unwrap_or_default();
        self.known.rules.split(position, &mut parts);
        parts
    }

    /// The sum of some parts. The list is left empty.
    #[inline]
    fn sum_of(&mut self, parts: &mut Vec<R::Position>) -> Result<Game> {
        // The newest value is likely the largest, so it is added last, and only once.
        let mut newest = Game::ZERO;
        let mut others = Game::ZERO;
        for part in parts.drain(..) {
            let mut value = self.part(part)?;
            if value.0 > newest.0 {
                std::mem::swap(&mut value, &mut newest);
            }
            others = self.add(others, value)?;
        }
        Ok(self.add(newest, others)?)
    }

    /// The value of a part, which is remembered under its representative.
    #[inline]
    fn part(&mut self, part: R::Position) -> Result<Game> {
        let (part, is_negated) = self.known.rules.representative(part);
        let value = match self.known.parts.get(&part).map(|entry| *entry) {
            Some(value) => value,
            None => {
                let value = self.value_by_moves(&part)?;
                self.insert(part, value)?;
                value
            }
        };
        Ok(if is_negated { self.kernel.neg(value)? } else { value })
    }

    /// The value of a part from the values of its moves. It is neither looked up nor remembered.
    #[inline(never)]
    fn value_by_moves(&mut self, part: &R::Position) -> Result<Game> {
        self.check_for_cycle(part)?;
        self.path.push(part.clone());
        let start = self.options.len();
        let value = with_stack(|| {
            self.push_options(part, Player::Left)?;
            let middle = self.options.len();
            if !self.known.rules.is_impartial() {
                self.push_options(part, Player::Right)?;
            }
            let (left, right) = self.options[start..].split_at(middle - start);
            Ok(game_of(&mut self.kernel, left, right, self.known.rules.is_impartial())?)
        });
        self.options.truncate(start);
        self.path.pop();
        value
    }

    #[inline]
    fn push_options(&mut self, part: &R::Position, player: Player) -> Result<()> {
        let mut moves = self.spare_lists.pop().unwrap_or_default();
        self.known.rules.moves(part, player, &mut moves);
        let (earlier, later) = moves.split_at(moves.len() * self.turn / 256);
        for position in later.iter().chain(earlier) {
            let value = self.value(position)?;
            self.options.push(value);
        }
        moves.clear();
        self.spare_lists.push(moves);
        Ok(())
    }

    /// A search that has entered a cycle goes round it for ever. So it is enough to compare each
    /// part with the one at the last depth that was a power of two, as Brent's method does.
    #[inline]
    fn check_for_cycle(&self, part: &R::Position) -> Result<()> {
        let Some(power) = self.path.len().checked_ilog2() else { return Ok(()) };
        let first = match self.path.len() >= MAX_DEPTH as usize {
            true => self.path.iter().rposition(|other| other == part).ok_or(Limit::Depth)?,
            false if self.path[(1 << power) - 1] == *part => (1 << power) - 1,
            false => return Ok(()),
        };
        let cycle = self.path[first..].iter().chain([part]);
        Err(SolveError::Cycle(cycle.map(|part| format!("{part:?}")).collect()))
    }

    #[inline]
    fn add(&mut self, g: Game, h: Game) -> std::result::Result<Game, Limit> {
        self.known.sums.add((&mut self.kernel, &mut self.recent_sums), g, h)
    }
}

/// The game with these options. An impartial one has only Left's, and is the least missing nimber.
#[inline]
pub(super) fn game_of(
    kernel: &mut Kernel<'_>,
    left: &[Game],
    right: &[Game],
    is_impartial: bool,
) -> std::result::Result<Game, Limit> {
    // This notices a cancellation, even if every value is a number.
    kernel.poll(16 + left.len())?;
    if !is_impartial {
        return kernel.game(left, right);
    }
    let mut is_taken = SmallVec::<[bool; 64]>::from_elem(false, left.len() + 1);
    for &option in left {
        let nimber = kernel.store.as_nimber(option).expect("impartial games are nimbers");
        is_taken.get_mut(nimber as usize).into_iter().for_each(|is_taken| *is_taken = true);
    }
    let least = is_taken.iter().take_while(|&&is_taken| is_taken).count();
    kernel.number_up_star(Dyadic::ZERO, 0, least as u64)
}
