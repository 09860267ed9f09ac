//! The entries of a list, in blocks that any thread can fetch.
//!
//! Blocks are in memory until [`Spool::spill`] moves the full ones to a temporary file. That file
//! has no name, so nothing is left behind however the process ends.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;

use rkyv::rancor;
use rkyv::util::AlignedVec;

use super::entries::{BLOCK_ENTRIES, Entries, EntrySource};
use crate::runtime::{Error, Result, locked};

/// A block is also full with this much text.
const BLOCK_TEXT: usize = 1 << 19;

/// The blocks in the file come first, and then those in memory.
#[derive(Default)]
pub(super) struct Spool {
    file: Option<Mutex<File>>,
    /// Where each block is in the file.
    spilled: Vec<Range<u64>>,
    held: Vec<Entries>,
    /// The place of each block's first entry.
    firsts: Vec<u64>,
    entries: u64,
    largest_block: usize,
}

impl Spool {
    /// The heap that it takes after [`Self::spill`], with its lists at twice their length.
    pub(super) fn heap_bytes(&self) -> u64 {
        2 * (self.largest_block + size_of_val(&*self.spilled) + size_of_val(&*self.firsts)) as u64
    }

    /// Adds an entry, whose fields are as in [`Entries`].
    pub(super) fn push<'a>(&mut self, line: Option<u64>, fields: impl Iterator<Item = &'a str>) {
        let is_full = |last: &Entries| last.len() == BLOCK_ENTRIES || last.bytes() >= BLOCK_TEXT;
        // The entries of a file have labels that earlier ones lack, so they begin a new block.
        let has_room = |last: &Entries| !is_full(last) && last.line(0).is_some() == line.is_some();
        if !self.held.last().is_some_and(has_room) {
            self.held.push(Entries::starting_at(self.entries));
            self.firsts.push(self.entries);
        }
        let block = self.held.last_mut().expect("one was just added");
        block.push(line, fields);
        self.entries += 1;
        self.largest_block = self.largest_block.max(block.bytes());
    }

    pub(super) fn has_full_blocks(&self) -> bool {
        self.held.len() > 1
    }

    /// Moves every block but the last to the file.
    pub(super) fn spill(&mut self) -> io::Result<()> {
        let mut file = locked(match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile()?)),
        });
        for block in self.held.drain(..self.held.len().saturating_sub(1)) {
            let start = file.seek(SeekFrom::End(0))?;
            let bytes = rkyv::to_bytes::<rancor::Error>(&block).map_err(io::Error::other)?;
            file.write_all(&bytes)?;
            self.spilled.push(start..start + bytes.len() as u64);
        }
        Ok(())
    }

    fn block(&self, block: usize) -> io::Result<Cow<'_, Entries>> {
        let (Some(spilled), Some(file)) = (self.spilled.get(block), &self.file) else {
            return Ok(Cow::Borrowed(&self.held[block - self.spilled.len()]));
        };
        let length = (spilled.end - spilled.start) as usize;
        let mut bytes = AlignedVec::<16>::with_capacity(length);
        bytes.resize(length, 0);
        let mut file = locked(file);
        file.seek(SeekFrom::Start(spilled.start))?;
        file.read_exact(&mut bytes)?;
        drop(file);
        rkyv::from_bytes::<_, rancor::Error>(&bytes).map(Cow::Owned).map_err(io::Error::other)
    }
}

impl EntrySource for Spool {
    fn len(&self) -> u64 {
        self.entries
    }

    fn block_end(&self, place: u64) -> u64 {
        let next = self.firsts.partition_point(|&first| first <= place);
        self.firsts.get(next).copied().unwrap_or(self.entries)
    }

    /// A block is held first as bytes, and then as entries.
    fn block_bytes(&self) -> u64 {
        2 * self.largest_block as u64
    }

    fn entries(&self, places: Range<u64>) -> Result<Cow<'_, Entries>> {
        let block = self.firsts.partition_point(|&first| first <= places.start) - 1;
        self.block(block).map_err(Error::file("read from", &std::env::temp_dir()))
    }
}
