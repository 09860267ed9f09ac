//! The values of all the fillings of a board, in one list, for rulesets whose boards seldom split.
//!
//! In Konane and in Toads and Frogs nearly every filling is one summand. A list indexed by the
//! filling's code is then smaller than a hash table, and each kind of move reads it in order.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::cut::Cut;
use super::{Codes, Positions, Solved, Space, UnitSize, Units, Words, zeroed_words};
use crate::games::{Game, Kernel, Limit, Store};
use crate::rules::grid::{GridGame, Stones};
use crate::rules::search::{Evaluator, Recent, Search, Sides, Table};
use crate::rules::{Result, Shared, Symbol};

/// A form with at most this many options on each side is remembered, as most positions have one.
const FEW_OPTIONS: usize = 3;

/// The space of a game whose moves write only the symbols that its board is filled with. If `#` is
/// one of those, it comes first.
pub(crate) fn dense(game: &impl GridGame<3>, positions: &Positions) -> Space {
    let cut = Cut::new(positions);
    let base = positions.symbols.len() as u64;
    let digits = [Symbol::Empty, Symbol::Left, Symbol::Right]
        .map(|symbol| positions.symbols.iter().position(|&it| it == symbol).unwrap_or(0) as u64);
    let mut powers = vec![[0; 256]; cut.place(cut.cells - 1) as usize / 8 + 1];
    for cell in 0..cut.cells {
        let byte = cut.place(cell) as usize / 8;
        let bit = cut.place(cell) % 8;
        for set in (0..256).filter(|set| set >> bit & 1 == 1) {
            powers[byte][set] += base.pow(cell);
        }
    }
    let rows = cut.unit_rows();
    let stages = cut.stages(|_| UnitSize { rows, cost: rows });
    let table_bytes = base.pow(cut.cells) * size_of::<u32>() as u64;
    let units =
        Dense { rules: game.on(None), cut, digits, powers, table_bytes, values: OnceLock::new() };
    Space::new(stages, table_bytes, Box::new(units))
}

struct Dense<R> {
    rules: R,
    cut: Cut,
    /// The digit of each layer in a code.
    digits: [u64; 3],
    /// For each byte of a set of cells and each value of it, what a digit 1 in those cells is worth.
    powers: Vec<[u64; 256]>,
    table_bytes: u64,
    /// For each code, 1 more than the handle of its value, or 0 if that is not known.
    values: OnceLock<Result<Words, Limit>>,
}

impl<R> Dense<R> {
    fn list(&self, store: &Store) -> Result<List<'_>, Limit> {
        let words = self.values.get_or_init(|| zeroed_words(self.table_bytes, &Kernel::new(store)));
        let (values, _) = words.as_ref().map_err(|limit| *limit)?;
        Ok(List { digits: self.digits, powers: &self.powers, values })
    }
}

/// The list of a [`Dense`] space, as the search's table.
struct List<'a> {
    digits: [u64; 3],
    powers: &'a [[u64; 256]],
    values: &'a [AtomicU32],
}

impl List<'_> {
    #[inline]
    fn entry(&self, position: &Stones<u64>) -> &AtomicU32 {
        let mut code = 0_u64;
        for (layer, digit) in position.layers.iter().zip(self.digits).filter(|it| it.1 > 0) {
            let bytes = self.powers.iter().zip(layer.to_le_bytes());
            // Nothing wraps, as a code is below the length of the list.
            let worth =
                bytes.fold(0, |sum, (powers, byte)| powers[usize::from(byte)].wrapping_add(sum));
            code = code.wrapping_add(digit.wrapping_mul(worth));
        }
        &self.values[code as usize]
    }
}

impl Table<Stones<u64>, Game> for List<'_> {
    #[inline]
    fn get(&self, position: &Stones<u64>) -> Option<Game> {
        // Acquire pairs with the store below, so another thread's game is there to read.
        self.entry(position).load(Acquire).checked_sub(1).map(Game)
    }

    #[inline]
    fn insert(&self, position: Stones<u64>, value: Game, _: &Kernel<'_>) -> Result<(), Limit> {
        self.entry(&position).store(value.0 + 1, Release);
        Ok(())
    }
}

/// Finds the canonical forms of whole positions, and caches those of forms with few options.
struct WholeForms(Recent<[[u32; FEW_OPTIONS]; 2], Game>);

impl Evaluator for WholeForms {
    type Value = Game;

    #[inline]
    fn evaluate(&mut self, kernel: &mut Kernel<'_>, sides: Sides<'_, Game>) -> Result<Game, Limit> {
        let left = sides.left;
        let right = sides.right.unwrap_or(left);
        if left.len().max(right.len()) > FEW_OPTIONS {
            return kernel.game(left, right);
        }
        let handles =
            |side: &[Game]| std::array::from_fn(|at| side.get(at).map_or(0, |it| it.0 + 1));
        self.0.get_or_compute([handles(left), handles(right)], || kernel.game(left, right))
    }
}

impl<R: Shared<Position = Stones<u64>>> Units for Dense<R> {
    fn solve(&self, store: &Store, stage: usize, unit: usize) -> Result<Solved> {
        let first = self.cut.firsts[stage][unit];
        let rows = self.cut.unit_rows();
        let list = self.list(store)?;
        let mut search = Search::new(store, &self.rules, &list, WholeForms(Recent::new(12)));
        let mut solved = Solved::new(Codes::From(first), rows as usize, store)?;
        for (row, position) in (0..rows as u32).zip(self.cut.fillings_from(first)) {
            let place = solved.push(0, search.value(&position)?)?;
            solved.save(row, place)?;
        }
        Ok(solved)
    }

    fn load(&self, store: &Store, stage: usize, unit: usize, saved: &[(u32, Game)]) -> Result<()> {
        let values = &self.list(store)?.values[self.cut.firsts[stage][unit] as usize..];
        saved.iter().for_each(|&(row, value)| values[row as usize].store(value.0 + 1, Release));
        Ok(())
    }
}
