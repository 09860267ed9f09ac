//! Who wins, by a search that stops at the first winning move.
//!
//! It plays in a *sum*: some large summands as positions, and the small ones as their [`values`]. A
//! summand and its negative cancel. Before it tries any move, it looks them all up in its [`table`]. A
//! ruleset's [`Appraisal`] orders the moves, and may settle a sum outright.

mod appraisal;
mod race;
mod table;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

pub(crate) use appraisal::{Appraisal, Reserve};
use smallvec::SmallVec;
use table::{Key, WinTable};
use values::{SmallValues, Values};

use super::{Canonical, Recent, Search, Table};
use crate::games::limit::with_stack;
use crate::games::{Game, Player};
use crate::rules::{Result, Ruleset};

/// It polls once in this many sums.
const SUMS_BETWEEN_POLLS: u64 = 1 << 6;

/// A ruleset in which play always ends, with what this search asks of it beside the moves.
pub(crate) trait Guided: Ruleset<Position: Copy> {
    /// Whether the value of a summand is quick to find, and likely to be simple.
    fn is_small(&self, summand: &Self::Position) -> bool;

    fn cells(&self, summand: &Self::Position) -> u32;

    fn appraise(&self, summand: &Self::Position) -> Appraisal;
}

/// A large summand, as its representative.
#[derive(Clone, Copy)]
struct Large<P> {
    position: P,
    is_negated: bool,
    cells: u32,
}

#[derive(Clone)]
struct Sum {
    /// Its places in the stack of large summands.
    large: Range<usize>,
    small: Values,
}

/// What a move leaves, with the opponent to move.
struct Move<P> {
    sum: Sum,
    /// It has none if the table cannot name it.
    key: Option<Key<P>>,
}

struct WinSearch<'a, R: Guided, T> {
    rules: &'a R,
    /// It values the small summands.
    search: Search<'a, R, Canonical<'a>, T>,
    values: SmallValues,
    table: WinTable<R::Position>,
    appraisals: Recent<R::Position, Appraisal>,
    /// Each sum on the line of play owns the top of these two stacks.
    large: Vec<Large<R::Position>>,
    moves: Vec<Move<R::Position>>,
    options: Vec<R::Position>,
    summands: Vec<R::Position>,
    sums_searched: u64,
    /// It is called now and then, and can end the search with an error.
    pause: &'a mut dyn FnMut() -> Result<()>,
}

impl<'a, R: Guided, T: Table<R::Position, Game>> WinSearch<'a, R, T> {
    fn new(
        search: Search<'a, R, Canonical<'a>, T>,
        pause: &'a mut dyn FnMut() -> Result<()>,
    ) -> Self {
        Self {
            rules: search.rules,
            table: WinTable::new(&search.kernel),
            search,
            values: SmallValues::new(),
            appraisals: Recent::new(8),
            large: Vec::new(),
            moves: Vec::new(),
            options: Vec::new(),
            summands: Vec::new(),
            sums_searched: 0,
            pause,
        }
    }

    /// Whether a player wins a position by moving first.
    fn wins_position(&mut self, position: &R::Position, player: Player) -> Result<bool> {
        self.large.clear();
        let mut sum = Sum { large: 0..0, small: Values::NONE };
        self.add(&mut sum, position, false)?;
        let key = self.key(&sum, player)?;
        self.wins(&sum, key, player)
    }

    /// Adds a position to the sum whose large summands are at the top of their stack.
    #[inline]
    fn add(&mut self, sum: &mut Sum, position: &R::Position, is_negated: bool) -> Result<()> {
        self.rules.split(position, &mut self.summands);
        while let Some(summand) = self.summands.pop() {
            if self.rules.is_small(&summand) {
                let mut value = match self.search.recent.get(&summand) {
                    (_, Some(value)) => value,
                    _ => self.search.value(&summand)?,
                };
                if is_negated {
                    value = self.values.facts(value, &mut self.search.kernel)?.negative;
                }
                self.values.add(&mut sum.small, value, &mut self.search.kernel)?;
                continue;
            }
            let (position, is_turned) = self.rules.representative(summand);
            let is_negated = is_negated != is_turned;
            let cells = self.rules.cells(&position);
            let cancels = |it: &Large<_>| it.position == position && it.is_negated != is_negated;
            match self.large[sum.large.start..].iter().position(cancels) {
                Some(place) => drop(self.large.swap_remove(sum.large.start + place)),
                None => self.large.push(Large { position, is_negated, cells }),
            }
        }
        sum.large.end = self.large.len();
        Ok(())
    }

    /// A sum with Right to move has the key of its negative with Left to move.
    #[inline]
    fn key(&mut self, sum: &Sum, player: Player) -> Result<Option<Key<R::Position>>> {
        let is_flipped = player == Player::Right;
        let kernel = &mut self.search.kernel;
        let small = if is_flipped { self.values.negatives(sum.small, kernel)? } else { sum.small };
        let large = &self.large[sum.large.clone()];
        Ok(self.table.key(large, is_flipped, small, kernel))
    }

    /// Whether a player wins a sum by moving first.
    fn wins(&mut self, sum: &Sum, key: Option<Key<R::Position>>, player: Player) -> Result<bool> {
        if let Some(known) = self.known(sum, key.as_ref(), player) {
            return Ok(known);
        }
        let searched_before = self.sums_searched;
        self.sums_searched += 1;
        self.search.kernel.step_counter.count_position();
        if self.sums_searched.is_multiple_of(SUMS_BETWEEN_POLLS) {
            self.search.kernel.poll(1 << 10)?;
            (self.pause)()?;
        }
        let first_large = self.large.len();
        let first_move = self.moves.len();
        self.push_moves(sum, player)?;
        let wins = with_stack(|| self.has_winning_move(first_move, player))?;
        self.large.truncate(first_large);
        self.moves.truncate(first_move);
        if let Some(key) = key {
            self.table.insert(key, wins, self.sums_searched - searched_before);
        }
        Ok(wins)
    }

    /// Whether a player wins a sum by moving first, if it is one value or is in the table.
    #[inline]
    fn known(&self, sum: &Sum, key: Option<&Key<R::Position>>, player: Player) -> Option<bool> {
        if sum.large.is_empty() && sum.small.len() <= 1 {
            let value = sum.small.first().copied().unwrap_or(Game::ZERO);
            return Some(!self.search.kernel.store.outcome(value).wins_second(player.opponent()));
        }
        self.table.get(key?)
    }

    fn push_moves(&mut self, sum: &Sum, player: Player) -> Result<()> {
        for place in sum.large.clone() {
            let Large { position, is_negated, .. } = self.large[place];
            let mover = if is_negated { player.opponent() } else { player };
            self.rules.moves(&position, mover, &mut self.options);
            while let Some(option) = self.options.pop() {
                let start = self.large.len();
                for other in sum.large.clone().filter(|&other| other != place) {
                    self.large.push(self.large[other]);
                }
                let mut after = Sum { large: start..start, small: sum.small };
                self.add(&mut after, &option, is_negated)?;
                self.push_move(after, player)?;
            }
        }
        for (place, &value) in sum.small.iter().enumerate() {
            for option in self.search.kernel.moves(value, player)? {
                let mut after = sum.clone();
                after.small.remove(place);
                self.values.add(&mut after.small, option, &mut self.search.kernel)?;
                self.push_move(after, player)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn push_move(&mut self, sum: Sum, player: Player) -> Result<()> {
        let key = self.key(&sum, player.opponent())?;
        self.moves.push(Move { sum, key });
        Ok(())
    }

    /// Whether any of the moves from this one on wins.
    fn has_winning_move(&mut self, first_move: usize, player: Player) -> Result<bool> {
        let opponent = player.opponent();
        let mut open = SmallVec::<[(i32, u32); 64]>::new();
        for (index, Move { sum, key }) in (0..).zip(&self.moves[first_move..]) {
            match self.known(sum, key.as_ref(), opponent) {
                Some(false) => return Ok(true),
                Some(true) => {}
                None => open.push((0, index)),
            }
        }
        let mut doubtful = 0;
        for place in 0..open.len() {
            let index = open[place].1;
            let (score, verdict) = self.judge(first_move + index as usize, player)?;
            match verdict {
                Some(true) => return Ok(true),
                Some(false) => continue,
                None => open[doubtful] = (-score, index),
            }
            doubtful += 1;
        }
        open[..doubtful].sort_unstable();
        for &(_, index) in &open[..doubtful] {
            let Move { sum, key } = &self.moves[first_move + index as usize];
            if !self.wins(&sum.clone(), *key, opponent)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How promising a player's move is, and whether it wins, if the reserves tell.
    #[inline]
    fn judge(&mut self, index: usize, player: Player) -> Result<(i32, Option<bool>)> {
        let sum = &self.moves[index].sum;
        let mut total = Appraisal::of_nothing();
        let mut cells = 0;
        for large in &self.large[sum.large.clone()] {
            let appraise = || Ok(self.rules.appraise(&large.position));
            let appraisal = self.appraisals.get_or_compute(large.position, appraise)?;
            total = total.plus(appraisal.negated_if(large.is_negated));
            cells += large.cells as i32;
        }
        // The small summands are worth at least so many free moves, and at most so many.
        let mut least = 0;
        let mut most = 0;
        for &value in sum.small.iter() {
            let facts = self.values.facts(value, &mut self.search.kernel)?;
            total.lead += facts.lead;
            least += facts.floor;
            most += facts.ceiling;
        }
        let Appraisal { lead, reserves } = total.negated_if(player == Player::Right);
        let (least, most) = if player == Player::Left { (least, most) } else { (-most, -least) };
        let verdict = reserves.and_then(|[own, other]| {
            let wins = own.margin(other, false) + least >= 0;
            let loses = other.margin(own, true) - most > 0;
            (wins || loses).then_some(wins)
        });
        // A move that leaves less to search is tried sooner, unless the reserves have weighed that.
        Ok((if reserves.is_some() { lead } else { lead - cells }, verdict))
    }
}
