//! Reading one shard in place. No byte is used before its page has passed its checksum.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memmap2::Mmap;
use rkyv::rancor;
use rkyv::ser::writer::IoWriter;
use rkyv::util::AlignedVec;

use super::columns::{ArchivedBody, ArchivedCodes, ArchivedLists, addresses, hash_column};
use super::cycle::Cycle;
use super::frame::{Frame, HEADER, PAGE};
use super::{CodeSlice, Rows, Side, Sides, Summary, classes, mapping};
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::multiplayer::Block;

const MOST_CLASSES_KEPT: usize = 1 << 13;

enum Bytes {
    /// A whole file, and where its archive ends.
    Mapped(Mmap, usize),
    Owned(AlignedVec),
}

pub(crate) struct Shard {
    path: PathBuf,
    bytes: Bytes,
    /// Each page's checksum, and whether it has been found right. Empty for rows never stored.
    pages: Vec<(u32, AtomicBool)>,
    blocks: Vec<Block>,
    /// For each player, the cycle that stands for the codes of their sides, if one does.
    cycles: Vec<Option<Cycle>>,
    pub summary: Summary,
}

impl Rows {
    pub(super) fn write_archive(&self, out: &mut dyn Write) -> io::Result<()> {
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

    /// The rows behind the same reader as stored ones.
    pub(crate) fn into_shard(self) -> Result<Shard> {
        let bytes = rkyv::to_bytes::<rancor::Error>(&self.body)
            .map_err(|error| Error::Failed(error.to_string()))?;
        Shard::new("rows in memory".into(), Bytes::Owned(bytes), Vec::new(), self.summary)
    }
}

impl Shard {
    pub(super) fn open(file: &File, path: PathBuf, frame: Frame) -> Result<Self> {
        let map = mapping::map(file).map_err(Error::file("read", &path))?;
        let end = HEADER + frame.stored_len;
        let bytes = match frame.packed {
            None => Bytes::Mapped(map, end),
            Some(sum) if crc32fast::hash(&map[HEADER..end]) != sum => {
                return Err(Error::damaged(
                    &path,
                    "is damaged: its packed bytes fail their checksum",
                ));
            }
            Some(_) => {
                let mut archive = AlignedVec::new();
                archive.resize(frame.archive_len, 0);
                let unpacked = zstd::bulk::decompress_to_buffer(&map[HEADER..end], &mut archive);
                unpacked.map_err(|error| {
                    Error::damaged(&path, format!("cannot be unpacked: {error}"))
                })?;
                Bytes::Owned(archive)
            }
        };
        Self::new(path, bytes, frame.pages, frame.label.summary)
    }

    fn new(path: PathBuf, bytes: Bytes, pages: Vec<u32>, summary: Summary) -> Result<Self> {
        let pages = pages.into_iter().map(|sum| (sum, AtomicBool::new(false))).collect();
        let mut shard =
            Self { path, bytes, pages, blocks: Vec::new(), cycles: Vec::new(), summary };
        let body = rkyv::access::<ArchivedBody, rancor::Failure>(shard.archive())
            .map_err(|_| shard.malformed())?;
        shard.check(addresses(std::slice::from_ref(body)))?;
        shard.check(addresses(&body.sides))?;
        let block = |code| Ok(Block::new(shard.bytes_of(&body.blocks, code)?.iter().copied()));
        let blocks =
            (0..body.blocks.ends.slice().len() as u32).map(block).collect::<Result<_>>()?;
        let numbers = shard.read(&body.cycles, 0..2 * body.sides.len())?;
        let cycle = |player: usize| {
            let [repeat, phase] = [0, 1].map(|index| numbers.get(2 * player + index) as usize);
            let period = shard.side_count(player);
            (repeat > 0 && period > 0).then_some(Cycle { repeat, phase, period })
        };
        (shard.blocks, shard.cycles) = (blocks, (0..body.sides.len()).map(cycle).collect());
        Ok(shard)
    }

    #[inline]
    fn archive(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Mapped(map, end) => &map[HEADER..*end],
            Bytes::Owned(bytes) => bytes,
        }
    }

    #[inline]
    fn body(&self) -> &ArchivedBody {
        // SAFETY: `new` validated these same bytes as an `ArchivedBody`, and they never change.
        unsafe { rkyv::access_unchecked(self.archive()) }
    }

    pub(crate) fn damaged(&self, problem: impl ToString) -> Error {
        Error::damaged(&self.path, problem)
    }

    #[cold]
    fn malformed(&self) -> Error {
        self.damaged("is damaged: its columns are malformed")
    }

    /// Checks the pages that hold these addresses, unless that has been done.
    #[inline]
    fn check(&self, addresses: Range<usize>) -> Result<()> {
        if addresses.is_empty() || self.pages.is_empty() {
            return Ok(());
        }
        let start = self.archive().as_ptr().addr();
        for page in (addresses.start - start) / PAGE..(addresses.end - start).div_ceil(PAGE) {
            // Relaxed: the flag only saves repeating work on bytes that never change.
            if !self.pages[page].1.load(Relaxed) {
                self.check_page(page)?;
            }
        }
        Ok(())
    }

    fn check_page(&self, page: usize) -> Result<()> {
        let (bytes, (sum, checked)) = (self.archive().chunks(PAGE).nth(page), &self.pages[page]);
        if bytes.map(crc32fast::hash) != Some(*sum) {
            return Err(self.damaged(format!("is damaged: page {page} fails its checksum")));
        }
        checked.store(true, Relaxed);
        Ok(())
    }

    #[inline]
    fn read<'a>(&self, column: &'a ArchivedCodes, range: Range<usize>) -> Result<CodeSlice<'a>> {
        let part = column.slice().part(range).ok_or_else(|| self.malformed())?;
        self.check(part.addresses())?;
        Ok(part)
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

    pub(crate) fn is_packed(&self) -> bool {
        matches!(self.bytes, Bytes::Owned(_))
    }

    pub(crate) fn players(&self) -> usize {
        self.body().sides.len()
    }

    pub(crate) fn class_count(&self) -> usize {
        self.body().classes.dictionary.ends.slice().len()
    }

    pub(crate) fn class_codes(&self, rows: Range<usize>) -> Result<CodeSlice<'_>> {
        self.read(&self.body().classes.codes, rows)
    }

    pub(crate) fn class(&self, code: u32) -> Result<Facts> {
        let bytes = self.bytes_of(&self.body().classes.dictionary, code)?;
        classes::decode(bytes, self.players(), &self.blocks).ok_or_else(|| self.malformed())
    }

    pub(crate) fn class_of(&self, row: usize) -> Result<u32> {
        Ok(self.class_codes(row..row + 1)?.get(0))
    }

    pub(crate) fn side_count(&self, player: usize) -> usize {
        self.body().sides[player].dictionary.ends.slice().len()
    }

    pub(crate) fn side_codes(&self, player: usize, rows: Range<usize>) -> Result<Vec<u32>> {
        match self.cycles[player] {
            Some(cycle) if rows.end <= self.len() => Ok(rows.map(|row| cycle.code(row)).collect()),
            _ => Ok(self.read(&self.body().sides[player].codes, rows)?.to_vec()),
        }
    }

    fn side_code(&self, player: usize, row: usize) -> Result<u32> {
        match self.cycles[player] {
            Some(cycle) if row < self.len() => Ok(cycle.code(row)),
            _ => Ok(self.read(&self.body().sides[player].codes, row..row + 1)?.get(0)),
        }
    }

    pub(crate) fn side(&self, player: usize, code: u32) -> Result<Side> {
        let members = self.list(&self.body().sides[player].dictionary, code)?;
        Ok((0..members.len()).map(|index| members.get(index)).collect())
    }

    pub(crate) fn sides_of(&self, row: usize) -> Result<Sides> {
        (0..self.players()).map(|player| self.side(player, self.side_code(player, row)?)).collect()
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
            let facts = match classes.entry(self.class_of(row)?) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => {
                    let facts = self.class(*new.key())?;
                    new.insert(facts)
                }
            };
            visit(row, self.sides_of(row)?, facts)?;
        }
        Ok(())
    }

    /// The whole archive, with every page checked, and its columns checked against its digest.
    pub(crate) fn verified(&self) -> Result<&[u8]> {
        let archive = self.archive();
        self.check(addresses(archive))?;
        let mut hasher = blake3::Hasher::new();
        for column in self.body().columns() {
            let (Range { start, end }, origin) = (column.addresses(), archive.as_ptr().addr());
            hash_column(&mut hasher, column.len(), &archive[start - origin..end - origin]);
        }
        if hasher.finalize().to_string() != self.summary.digest
            || self.len() as u64 != self.summary.rows
        {
            return Err(self.damaged("is damaged: its columns do not match its digest"));
        }
        Ok(archive)
    }
}
