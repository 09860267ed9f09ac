//! Reading one shard in place. No byte is used before its page has passed its checksum.

use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::ops::Range;

use rkyv::rancor;
use rkyv::ser::writer::IoWriter;

use super::columns::{ArchivedBody, ArchivedCoded, ArchivedCodes, ArchivedLists, addresses};
use super::cycle::Cycle;
use super::{CodeSlice, Rows, Side, Sides, Summary};
use crate::games::classes;
use crate::games::facts::Facts;
use crate::games::multiplayer::Block;
use crate::runtime::storage::{Archive, Contents};
use crate::runtime::{Error, Result};

const MOST_CLASSES_KEPT: usize = 1 << 13;

pub(crate) struct Shard {
    archive: Archive,
    blocks: Vec<Block>,
    /// For each player, the cycle that stands for the codes of their sides, if one does.
    cycles: Vec<Option<Cycle>>,
}

impl Contents for Rows {
    fn summary(&self) -> &Summary {
        &self.summary
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        /// rkyv hides the cause of a failed write, so it is kept here.
        struct Keeping<'a>(&'a mut dyn Write, Option<io::Error>);
        impl Write for Keeping<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.write(bytes).map_err(|error| self.1.insert(error).kind().into())
            }
            fn flush(&mut self) -> io::Result<()> {
                self.0.flush()
            }
        }
        let mut out = Keeping(out, None);
        let written =
            rkyv::api::high::to_bytes_in::<_, rancor::Error>(&self.body, IoWriter::new(&mut out))
                .map(drop);
        written.map_err(|error| out.1.unwrap_or_else(|| io::Error::other(error)))
    }
}

impl Rows {
    /// The rows as a shard in memory, which is read just as a stored one is.
    pub(crate) fn into_shard(self) -> Result<Shard> {
        let bytes = rkyv::to_bytes::<rancor::Error>(&self.body)
            .map_err(|error| Error::Failed(error.to_string()))?;
        Shard::new(Archive::in_memory(bytes, self.summary))
    }
}

impl Shard {
    pub(crate) fn new(archive: Archive) -> Result<Self> {
        let mut shard = Self { archive, blocks: Vec::new(), cycles: Vec::new() };
        let body = rkyv::access::<ArchivedBody, rancor::Failure>(shard.archive.unchecked())
            .map_err(|_| shard.malformed())?;
        shard.archive.check(addresses(std::slice::from_ref(body)))?;
        shard.archive.check(addresses(&body.sides))?;
        let block = |code| Ok(Block::new(shard.bytes_of(&body.blocks, code)?.iter().copied()));
        let blocks =
            (0..body.blocks.ends.slice().len() as u32).map(block).collect::<Result<_>>()?;
        let numbers = shard.read(&body.cycles, 0..2 * body.sides.len())?;
        let cycle = |player: usize| {
            let [repeat, phase] = [0, 1].map(|index| numbers.get(2 * player + index) as usize);
            let period = shard.side_count(player);
            (repeat > 0 && period > 0).then_some(Cycle { repeat, phase, period })
        };
        let cycles = (0..body.sides.len()).map(cycle).collect();
        shard.blocks = blocks;
        shard.cycles = cycles;
        if shard.len() as u64 != shard.summary().rows {
            return Err(shard.malformed());
        }
        Ok(shard)
    }

    /// The shard, unless its rows have another number of players than their job.
    pub(crate) fn for_players(self, players: usize) -> Result<Self> {
        let orders: usize = (1..players).product();
        let fits = self.players() == players
            && self.blocks.iter().all(|block| block.bytes().len() == orders);
        if fits { Ok(self) } else { Err(self.malformed()) }
    }

    #[inline]
    fn body(&self) -> &ArchivedBody {
        // SAFETY: `new` validated these same bytes as an `ArchivedBody`, and they never change.
        unsafe { rkyv::access_unchecked(self.archive.unchecked()) }
    }

    pub(crate) fn damaged(&self, problem: impl ToString) -> Error {
        self.archive.damaged(problem)
    }

    #[cold]
    fn malformed(&self) -> Error {
        self.damaged("is damaged: its columns are malformed")
    }

    #[inline]
    fn read<'a>(&self, column: &'a ArchivedCodes, range: Range<usize>) -> Result<CodeSlice<'a>> {
        let part = column.slice().part(range).ok_or_else(|| self.malformed())?;
        self.archive.check(part.addresses())?;
        Ok(part)
    }

    /// Reads codes, and checks that each is a place in the column's dictionary.
    fn codes<'a>(&self, column: &'a ArchivedCoded, rows: Range<usize>) -> Result<CodeSlice<'a>> {
        let codes = self.read(&column.codes, rows)?;
        let entries = column.dictionary.ends.slice().len();
        if codes.is_within(entries) { Ok(codes) } else { Err(self.malformed()) }
    }

    #[inline]
    fn list<'a>(&self, lists: &'a ArchivedLists, code: u32) -> Result<CodeSlice<'a>> {
        let code = code as usize;
        let ends = self.read(&lists.ends, code.saturating_sub(1)..code + 1)?;
        let start = if code == 0 { 0 } else { ends.get(0) };
        self.read(&lists.items, start as usize..ends.get(ends.len() - 1) as usize)
    }

    fn bytes_of<'a>(&self, lists: &'a ArchivedLists, code: u32) -> Result<&'a [u8]> {
        match self.list(lists, code)? {
            CodeSlice::Bytes(bytes) => Ok(bytes),
            _ => Err(self.malformed()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.body().classes.codes.slice().len()
    }

    pub(crate) fn summary(&self) -> &Summary {
        &self.archive.summary
    }

    pub(crate) fn players(&self) -> usize {
        self.body().sides.len()
    }

    pub(crate) fn class_count(&self) -> usize {
        self.body().classes.dictionary.ends.slice().len()
    }

    pub(crate) fn class_codes(&self, rows: Range<usize>) -> Result<CodeSlice<'_>> {
        self.codes(&self.body().classes, rows)
    }

    pub(crate) fn class(&self, code: u32) -> Result<Facts> {
        let bytes = self.bytes_of(&self.body().classes.dictionary, code)?;
        classes::decode(bytes, self.players(), &self.blocks).ok_or_else(|| self.malformed())
    }

    pub(crate) fn class_of(&self, row: usize) -> Result<u32> {
        Ok(self.read(&self.body().classes.codes, row..row + 1)?.get(0))
    }

    pub(crate) fn side_count(&self, player: usize) -> usize {
        self.body().sides[player].dictionary.ends.slice().len()
    }

    pub(crate) fn side_codes(&self, player: usize, rows: Range<usize>) -> Result<Vec<u32>> {
        match self.cycles[player] {
            Some(cycle) if rows.end <= self.len() => Ok(cycle.codes(rows)),
            _ => Ok(self.codes(&self.body().sides[player], rows)?.to_vec()),
        }
    }

    pub(crate) fn side(&self, player: usize, code: u32) -> Result<Side> {
        let members = self.list(&self.body().sides[player].dictionary, code)?;
        Ok((0..members.len()).map(|index| members.get(index)).collect())
    }

    pub(crate) fn sides_of(&self, row: usize) -> Result<Sides> {
        let code = |player: usize| match self.cycles[player] {
            Some(cycle) if row < self.len() => Ok(cycle.code(row)),
            _ => self.read(&self.body().sides[player].codes, row..row + 1).map(|it| it.get(0)),
        };
        (0..self.players()).map(|player| self.side(player, code(player)?)).collect()
    }

    /// Calls `visit` on the options and the facts of these rows.
    pub(crate) fn for_each(
        &self,
        rows: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(usize, Sides, &Facts) -> Result<()>,
    ) -> Result<()> {
        let mut classes = rustc_hash::FxHashMap::default();
        for row in rows {
            // Among numbers, every row is a class of its own.
            if classes.len() == MOST_CLASSES_KEPT {
                classes.clear();
            }
            let code = self.class_of(row)?;
            let facts = match classes.entry(code) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.class(code)?),
            };
            visit(row, self.sides_of(row)?, facts)?;
        }
        Ok(())
    }

    /// As [`Self::new`], but it checks every page, and the columns against their digest.
    pub(crate) fn verified(archive: Archive) -> Result<Self> {
        let shard = Self::new(archive)?;
        if shard.body().digest(shard.archive.checked()?) != shard.summary().digest {
            return Err(shard.damaged("is damaged: its columns do not match its digest"));
        }
        Ok(shard)
    }
}
