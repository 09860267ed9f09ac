//! The values of all the fillings of a board, in one list, for rulesets whose boards seldom split.
//!
//! In Konane and in Toads and Frogs nearly every filling is a part of its own. A list indexed by the
//! filling's code is then smaller than a table of parts, and each kind of move reads it in order.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use smallvec::SmallVec;

use super::cut::Cut;
use super::{Codes, Positions, Solved, Space, UnitSize, Words, zeroed_words};
use crate::games::{Game, Kernel, Limit, Player, Store};
use crate::rules::AnyRules;
use crate::rules::built_in::{Konane, ToadsAndFrogs};
use crate::rules::calculator::Shared;
use crate::rules::grid::Stones;
use crate::rules::recent::Recent;

/// A form with at most this many options on each side is remembered, as most positions have one.
const FEW_OPTIONS: usize = 3;

pub(super) fn space(positions: &Positions) -> Box<dyn Space> {
    // The figures are the fewest rows that were measured for each value.
    match positions.rules {
        AnyRules::Konane => Box::new(Dense::new(Konane::default(), Cut::new(positions), 300)),
        _ => Box::new(Dense::new(ToadsAndFrogs::default(), Cut::new(positions), 40)),
    }
}

struct Dense<R> {
    rules: R,
    cut: Cut,
    /// For each byte of a set of cells and each value of it, the sum of 3 to the power of each cell.
    powers: Vec<[u64; 256]>,
    /// For each code, 1 more than the handle of its value, or 0 if that is not known.
    values: OnceLock<Result<Words, Limit>>,
    stages: Vec<Vec<UnitSize>>,
}

impl<R: Shared<Position = Stones<u64>>> Dense<R> {
    fn new(rules: R, cut: Cut, rows_for_each_value: u64) -> Self {
        let mut powers = vec![[0; 256]; cut.place(cut.cells - 1) as usize / 8 + 1];
        for cell in 0..cut.cells {
            let byte = cut.place(cell) as usize / 8;
            let bit = cut.place(cell) % 8;
            for set in (0..256).filter(|set| set >> bit & 1 == 1) {
                powers[byte][set] += 3_u64.pow(cell);
            }
        }
        let rows = 3_u64.pow(cut.free_cells);
        let size = UnitSize { rows, carried: rows, values: rows / rows_for_each_value, cost: rows };
        Self { rules, stages: cut.stages(|_| size), cut, powers, values: OnceLock::new() }
    }

    #[inline]
    fn code(&self, position: &Stones<u64>) -> usize {
        let [left, right] = Player::BOTH.map(|player| position.stones(player).to_le_bytes());
        let digits = |(byte, powers): (usize, &[u64; 256])| {
            powers[usize::from(left[byte])] + 2 * powers[usize::from(right[byte])]
        };
        self.powers.iter().take(8).enumerate().map(digits).sum::<u64>() as usize
    }

    fn values(&self, kernel: &Kernel<'_>) -> Result<&[AtomicU32], Limit> {
        let values = self.values.get_or_init(|| zeroed_words(self.table_bytes(), kernel));
        values.as_ref().map(|(values, _)| &**values).map_err(|limit| *limit)
    }
}

/// One thread's work on a [`Dense`] list.
struct Valuer<'a, R> {
    dense: &'a Dense<R>,
    values: &'a [AtomicU32],
    kernel: Kernel<'a>,
    /// The moves from every position that is being valued.
    moves: Vec<Stones<u64>>,
    forms: Recent<[[u32; FEW_OPTIONS]; 2], Game>,
}

impl<R: Shared<Position = Stones<u64>>> Valuer<'_, R> {
    #[inline]
    fn value(&mut self, position: &Stones<u64>) -> Result<Game, Limit> {
        let entry = &self.values[self.dense.code(position)];
        // Acquire pairs with the store below, so another thread's game is there to read.
        if let Some(handle) = entry.load(Acquire).checked_sub(1) {
            return Ok(Game(handle));
        }
        let value = self.by_moves(position)?;
        entry.store(value.0 + 1, Release);
        Ok(value)
    }

    /// No game on a job's board lasts more than a few hundred moves, so this recursion is shallow.
    fn by_moves(&mut self, position: &Stones<u64>) -> Result<Game, Limit> {
        let start = self.moves.len();
        let mut options = SmallVec::<[Game; 16]>::new();
        self.dense.rules.moves(position, Player::Left, &mut self.moves);
        let lefts = self.moves.len() - start;
        self.dense.rules.moves(position, Player::Right, &mut self.moves);
        for index in start..self.moves.len() {
            let to = self.moves[index];
            options.push(self.value(&to)?);
        }
        self.moves.truncate(start);
        let (left, right) = options.split_at(lefts);
        if left.len().max(right.len()) > FEW_OPTIONS {
            return self.kernel.game(left, right);
        }
        let handles =
            |side: &[Game]| std::array::from_fn(|at| side.get(at).map_or(0, |it| it.0 + 1));
        let form = [handles(left), handles(right)];
        match self.forms.get(&form) {
            (_, Some(value)) => Ok(value),
            (slot, None) => Ok(self.forms.put(slot, form, self.kernel.game(left, right)?)),
        }
    }
}

impl<R: Shared<Position = Stones<u64>>> Space for Dense<R> {
    fn stages(&self) -> &[Vec<UnitSize>] {
        &self.stages
    }

    fn table_bytes(&self) -> u64 {
        3_u64.pow(self.cut.cells) * size_of::<u32>() as u64
    }

    fn solve(&self, store: &Store, stage: usize, unit: usize) -> Result<Solved, Limit> {
        let first = self.cut.firsts[stage][unit];
        let rows = self.stages[stage][unit].rows;
        let kernel = Kernel::new(store);
        let values = self.values(&kernel)?;
        let moves = Vec::new();
        let forms = Recent::new(12);
        let mut valuer = Valuer { dense: self, values, kernel, moves, forms };
        let mut solved = Solved::new(Codes::From(first), rows as usize);
        for (row, position) in (0..rows as u32).zip(self.cut.fillings_from(first)) {
            valuer.kernel.poll(1)?;
            let place = solved.push(0, valuer.value(&position)?);
            solved.carried.push((row, place));
        }
        Ok(solved)
    }

    fn remember(
        &self,
        store: &Store,
        stage: usize,
        unit: usize,
        carried: &[(u32, Game)],
    ) -> Result<(), Limit> {
        let values = &self.values(&Kernel::new(store))?[self.cut.firsts[stage][unit] as usize..];
        carried.iter().for_each(|&(row, value)| values[row as usize].store(value.0 + 1, Release));
        Ok(())
    }
}
