//! Spelling the games of stored rows without building them.
//!
//! A row is a pair of sides, and few sides make many rows. Most games are printed as their two sides
//! with a slash between, so each side is spelled once and the pieces are joined. A row whose game
//! may have a name of its own, or is its own negative, is built and printed like any other game.

use indexmap::IndexSet;
use itertools::{Itertools, izip};
use rustc_hash::FxBuildHasher;

use super::StoredBlock;
use crate::games::limit::MAX_LENGTH;
use crate::games::normal::Games;
use crate::games::notation::{NameClues, Printer, SpelledSide};
use crate::games::{Limit, Player};
use crate::language::{Cell, Cells, Expression};
use crate::query::ENTRY_BYTES;
use crate::runtime::{Error, Result};

struct KnownSide {
    spelled: SpelledSide,
    clues: NameClues,
    /// The two sides of a game share this exactly when it is its own negative.
    mirror: usize,
}

/// The sides that a block has met.
struct Sides {
    printer: Printer,
    known: Vec<KnownSide>,
    /// Sorted sets of Left's options, and of the negatives of Right's.
    mirrors: IndexSet<Games, FxBuildHasher>,
}

impl StoredBlock<'_> {
    /// The cells of the column `game`, for some ascending rows that are two-player values.
    pub(super) fn spelled_games(&mut self, column: &Expression, rows: &[u32]) -> Result<Cells> {
        let notation = self.worker.request.settings.notation;
        let printer = Printer::new(notation);
        let mut sides = Sides { printer, known: Vec::new(), mirrors: IndexSet::default() };
        let mut places_of = |player: Player| {
            let keys = self.side_keys(player as usize, rows)?;
            keys.evaluate_once(|_, code| self.learn_side(&mut sides, column, player, code))
        };
        let lefts = places_of(Player::Left)?;
        let rights = places_of(Player::Right)?;
        let mut cells = Vec::with_capacity(rows.len());
        let mut text = String::new();
        for (&row, left, right) in izip!(rows, lefts, rights) {
            let left = &sides.known[left as usize];
            let right = &sides.known[right as usize];
            text.clear();
            left.spelled.join(&right.spelled, notation, &mut text);
            let is_special = left.clues.allow_a_name(&right.clues) || left.mirror == right.mirror;
            let spelling = if is_special || text.len() > MAX_LENGTH {
                let game = self.game(row)?.game().map_err(|fault| column.blame(fault))?;
                let printed = sides.printer.print(&mut self.worker.machine.kernel, game);
                printed.map_err(|limit| column.blame(limit))?
            } else {
                text.as_str().into()
            };
            self.worker.keep(Cell::Game(None, spelling), &mut cells)?;
        }
        Ok(Cells { cells, codes: (0..rows.len() as u32).collect() })
    }

    /// Spells a side, and returns its place among those that are known.
    fn learn_side(
        &mut self,
        sides: &mut Sides,
        column: &Expression,
        player: Player,
        code: u32,
    ) -> Result<u32> {
        let mut options = Games::new();
        for index in self.open.shard.side(player as usize, code)? {
            let option = self.importer.option(&mut self.worker.machine, index)?;
            options.push(option.game().map_err(|fault| column.blame(fault))?);
        }
        // Its spelling is charged with the rows that have it.
        self.worker.charge(2 * ENTRY_BYTES + 16 * options.len())?;
        let kernel = &mut self.worker.machine.kernel;
        let blame = |limit: Limit| Error::from(column.blame(limit));
        let mut mirror: Games = match player {
            Player::Left => options.clone(),
            Player::Right => {
                options.iter().map(|&option| kernel.neg(option)).try_collect().map_err(blame)?
            }
        };
        mirror.sort_unstable_by_key(|game| game.0);
        sides.known.push(KnownSide {
            spelled: sides.printer.spell_side(kernel, &options).map_err(blame)?,
            clues: NameClues::new(kernel.store, player, &options),
            mirror: sides.mirrors.insert_full(mirror).0,
        });
        Ok(sides.known.len() as u32 - 1)
    }
}
