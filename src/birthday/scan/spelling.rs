//! Spelling the games of stored rows without building them.
//!
//! A row is a pair of sides, and few sides make many rows. Most games are printed as their two sides
//! with a slash between, so each side is spelled once and the pieces are joined. A row whose game
//! may have a name of its own, or is its own negative, is built and printed like any other game.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::StoredBlock;
use crate::games::limit::MAX_LENGTH;
use crate::games::normal::Games;
use crate::games::notation::{NameClues, Printer, SpelledSide};
use crate::games::{Limit, Player};
use crate::language::{Cell, Cells, Expression};
use crate::runtime::{Error, Result};

/// What a side takes in the tables of [`Sides`]. Its spelling is charged with the rows that have it.
const SIDE_BYTES: u64 = 512;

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
    /// For each player, each side's place in `known`, by its code in the shard.
    places: [Vec<Option<u32>>; 2],
    /// Sorted sets of Left's options, and of the negatives of Right's.
    mirrors: IndexSet<Games, FxBuildHasher>,
}

impl StoredBlock<'_, '_> {
    /// The cells of the column `game`, for some ascending rows that are two-player values.
    pub(super) fn spelled_games(&mut self, column: &Expression, rows: &[u32]) -> Result<Cells> {
        let Some(&last) = rows.last() else { return Ok(Cells::default()) };
        let shard = &self.open.shard;
        let notation = self.reading.request.settings.notation;
        let span = self.rows.start..self.rows.start + last as usize + 1;
        let codes = [shard.side_codes(0, span.clone())?, shard.side_codes(1, span)?];
        self.room.add(8 * (shard.side_count(0) + shard.side_count(1)) as u64)?;
        let mut sides = Sides {
            printer: Printer::new(notation),
            known: Vec::new(),
            places: [0, 1].map(|player| vec![None; shard.side_count(player)]),
            mirrors: IndexSet::default(),
        };
        let mut cells = Vec::with_capacity(rows.len());
        let mut text = String::new();
        for &row in rows {
            let left = self.side(&mut sides, column, Player::Left, codes[0][row as usize])?;
            let right = self.side(&mut sides, column, Player::Right, codes[1][row as usize])?;
            let (left, right) = (&sides.known[left], &sides.known[right]);
            text.clear();
            left.spelled.join(&right.spelled, notation, &mut text);
            let is_special = left.clues.allow_a_name(&right.clues) || left.mirror == right.mirror;
            let spelling = if is_special || text.len() > MAX_LENGTH {
                let game = self
                    .importer
                    .game(&mut self.machine, &shard.sides_of(self.rows.start + row as usize)?)?;
                let game = game.game().map_err(|fault| column.blame(fault))?;
                sides
                    .printer
                    .print(&mut self.machine.kernel, game)
                    .map_err(|limit| column.blame(limit))?
            } else {
                text.as_str().into()
            };
            cells.push(self.room.keep(Cell::Game(None, spelling))?);
        }
        Ok(Cells { cells, codes: (0..rows.len() as u32).collect() })
    }

    /// The place of a side among those that are known.
    #[inline]
    fn side(
        &mut self,
        sides: &mut Sides,
        column: &Expression,
        player: Player,
        code: u32,
    ) -> Result<usize> {
        match sides.places[player as usize].get(code as usize) {
            Some(&Some(place)) => Ok(place as usize),
            _ => self.learn_side(sides, column, player, code),
        }
    }

    #[inline(never)]
    fn learn_side(
        &mut self,
        sides: &mut Sides,
        column: &Expression,
        player: Player,
        code: u32,
    ) -> Result<usize> {
        let mut options = Games::new();
        for index in self.open.shard.side(player as usize, code)? {
            let option = self.importer.option(&mut self.machine, index)?;
            options.push(option.game().map_err(|fault| column.blame(fault))?);
        }
        self.room.add(SIDE_BYTES + 16 * options.len() as u64)?;
        let kernel = &mut self.machine.kernel;
        let blame = |limit: Limit| Error::from(column.blame(limit));
        let mut mirror: Games = match player {
            Player::Left => options.clone(),
            Player::Right => {
                options.iter().map(|&option| kernel.neg(option)).try_collect().map_err(blame)?
            }
        };
        mirror.sort_unstable_by_key(|game| game.0);
        sides.places[player as usize][code as usize] = Some(sides.known.len() as u32);
        sides.known.push(KnownSide {
            spelled: sides.printer.spell_side(kernel, &options).map_err(blame)?,
            clues: NameClues::new(kernel.store, player, &options),
            mirror: sides.mirrors.insert_full(mirror).0,
        });
        Ok(sides.known.len() - 1)
    }
}
