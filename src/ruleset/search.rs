//! The one search: split a position, look each part up, and value a new part from its moves.
//!
//! All threads share what is [`Known`], and each has a [`Search`] of its own. Two threads that meet
//! a new part at once both value it, and get the same handle, so nobody ever waits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::recent::Recent;
use super::{Ruleset, SolveError};
use crate::limit::{Budgeted, Charge, MAX_DEPTH, with_stack};
use crate::{Dyadic, Game, Kernel, Limit, Player, Store};

type Result<T> = std::result::Result<T, SolveError>;

/// The shared tables are charged to the store in steps of this many bytes.
const CHARGE_STEP: usize = 1 << 18;
/// A search's own caches start small, and are this large once it has missed them this often.
const RECENT_BITS: u32 = 15;
const MISSES_BEFORE_GROWING: u32 = 1 << 10;

/// The values of one ruleset's parts, and the sums of values. All are games of one store.
pub(super) struct Known<R: Ruleset> {
    pub rules: R,
    parts: DashMap<R::Position, Game, FxBuildHasher>,
    sums: DashMap<[Game; 2], Game, FxBuildHasher>,
    /// The heap that one position owns.
    position_bytes: usize,
    /// Relaxed: it only decides who next takes the lock on `charge`.
    bytes: AtomicUsize,
    charge: Mutex<Charge>,
}

impl<R: Ruleset> Known<R> {
    /// What a remembered part takes: a table that doubles is about half full.
    const PART_BYTES: usize = 2 * (size_of::<(R::Position, Game)>() + 1);
    const SUM_BYTES: usize = 2 * (size_of::<[Game; 3]>() + 1);

    pub(super) fn new(rules: R, position_bytes: usize) -> Self {
        let (parts, sums, bytes, charge) = Default::default();
        Self { rules, parts, sums, position_bytes, bytes, charge }
    }

    fn pay(&self, bytes: usize, kernel: &Kernel<'_>) -> std::result::Result<(), Limit> {
        let before = self.bytes.fetch_add(bytes, Relaxed);
        let steps = (before + bytes) / CHARGE_STEP - before / CHARGE_STEP;
        let grow = |mut charge: std::sync::MutexGuard<'_, Charge>| {
            charge.grow(steps * CHARGE_STEP, &kernel.budget)
        };
        if steps == 0 || self.charge.lock().is_ok_and(grow) { Ok(()) } else { Err(Limit::Memory) }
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
    recent_sums: Recent<[Game; 2], Game>,
    misses: u32,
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
        }
    }

    #[inline]
    pub(super) fn value(&mut self, position: &R::Position) -> Result<Game> {
        match self.recent.get(position) {
            (_, Some(value)) => Ok(value),
            (slot, None) => {
                let value = self.value_by_parts(position)?;
                // The cache only grows, so the slot is still one of its own.
                Ok(self.recent.put(slot, position.clone(), value))
            }
        }
    }

    /// The sum of the values of a position's parts.
    fn value_by_parts(&mut self, position: &R::Position) -> Result<Game> {
        let mut parts = self.parts_of(position);
        let value = self.sum_of(&mut parts);
        self.spare_lists.push(parts);
        value
    }

    #[inline]
    fn parts_of(&mut self, position: &R::Position) -> Vec<R::Position> {
        self.misses = self.misses.saturating_add(1);
        if self.misses == MISSES_BEFORE_GROWING {
            (self.recent, self.recent_sums) = (Recent::new(RECENT_BITS), Recent::new(RECENT_BITS));
        }
        let mut parts = self.spare_lists.pop().unwrap_or_default();
        self.known.rules.split(position, &mut parts);
        parts
    }

    /// The sum of some parts. The list is left empty.
    #[inline]
    fn sum_of(&mut self, parts: &mut Vec<R::Position>) -> Result<Game> {
        // The newest value is likely the largest, so it is added last, and only once.
        let (mut newest, mut others) = (Game::ZERO, Game::ZERO);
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
                if self.known.parts.insert(part, value).is_none() {
                    self.known
                        .pay(Known::<R>::PART_BYTES + self.known.position_bytes, &self.kernel)?;
                }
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
        for position in &moves {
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

    /// `g + h`. Sums are shared by all threads, unlike those that a kernel remembers.
    #[inline]
    fn add(&mut self, g: Game, h: Game) -> std::result::Result<Game, Limit> {
        let pair = if g.0 <= h.0 { [g, h] } else { [h, g] };
        if pair[0] == Game::ZERO {
            return Ok(pair[1]);
        }
        match self.recent_sums.get(&pair) {
            (_, Some(sum)) => Ok(sum),
            (slot, None) => {
                let sum = shared_sum(self.known, &mut self.kernel, pair[0], pair[1])?;
                Ok(self.recent_sums.put(slot, pair, sum))
            }
        }
    }
}

fn shared_sum<R: Ruleset>(
    known: &Known<R>,
    kernel: &mut Kernel<'_>,
    g: Game,
    h: Game,
) -> std::result::Result<Game, Limit> {
    let pair = if g.0 <= h.0 { [g, h] } else { [h, g] };
    if pair[0] == Game::ZERO {
        return Ok(pair[1]);
    } else if let Some(sum) = known.sums.get(&pair) {
        return Ok(*sum);
    }
    let sum = kernel.descend(|kernel| {
        kernel.add_by_options(g, h, |kernel, g, h| shared_sum(known, kernel, g, h))
    })?;
    known.sums.insert(pair, sum);
    known.pay(Known::<R>::SUM_BYTES, kernel).map(|()| sum)
}

/// The game with these options. An impartial one has only Left's, and is the least missing nimber.
#[inline]
fn game_of(
    kernel: &mut Kernel<'_>,
    left: &[Game],
    right: &[Game],
    is_impartial: bool,
) -> std::result::Result<Game, Limit> {
    // Spending inside an operation is what notices a cancellation, even if every value is a number.
    kernel.descend(|kernel| kernel.budget.spend(16 + left.len()))?;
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
