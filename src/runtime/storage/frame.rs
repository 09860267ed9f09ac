//! The file around an archive: a header, the archive or its zstd frame, and a trailer.
//!
//! ```text
//! header, 64 bytes:  | magic: 8 | version: 4 | packed: 4 | archive length: 8 | stored length: 8 |
//!                    | trailer length: 4 | trailer CRC: 4 | packed CRC: 4 | 0: 16 | header CRC: 4 |
//! trailer:           | CRC of each 64 KiB page of the archive: 4 each | label, as JSON |
//! ```
//!
//! Every byte of the file is under a checksum, and a reader checks only the pages that it reads.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::manifest::check_version;
use super::{Contents, Identity, Manifest, ShardId, Summary};
use crate::runtime::{Error, Result};

pub(super) const HEADER: usize = 64;
pub(super) const PAGE: usize = 1 << 16;
const MAGIC: &[u8; 8] = b"GCSHARD\0";
const ZSTD_LEVEL: i32 = 3;

/// What a shard says about itself, so that it needs no manifest to be recognized.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Label {
    pub identity: Identity,
    #[serde(rename = "part")]
    pub shard: ShardId,
    pub summary: Summary,
}

/// The header and trailer of a file whose length agrees with them.
pub(super) struct Frame {
    pub version: u32,
    pub file_len: u64,
    pub archive_len: usize,
    pub stored_len: usize,
    /// The checksum of the zstd frame, if the shard is packed.
    pub packed: Option<u32>,
    pub pages: Vec<u32>,
    pub label: Label,
}

/// Passes bytes on, and takes the checksum of each run of `period` of them.
struct Summing<W> {
    out: W,
    period: usize,
    len: usize,
    hasher: crc32fast::Hasher,
    sums: Vec<u32>,
}

impl<W: Write> Summing<W> {
    fn new(out: W, period: usize) -> Self {
        Self { out, period, len: 0, hasher: crc32fast::Hasher::new(), sums: Vec::new() }
    }

    fn finish(mut self) -> (W, usize, Vec<u32>) {
        if !self.len.is_multiple_of(self.period) {
            self.sums.push(self.hasher.finalize());
        }
        (self.out, self.len, self.sums)
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A piece that fits the cache is summed and copied with one trip to memory.
        let bytes = &bytes[..bytes.len().min(1 << 18)];
        self.out.write_all(bytes)?;
        let mut rest = bytes;
        while !rest.is_empty() {
            let (page, more) = rest.split_at(rest.len().min(self.period - self.len % self.period));
            self.hasher.update(page);
            self.len += page.len();
            if self.len.is_multiple_of(self.period) {
                self.sums.push(std::mem::take(&mut self.hasher).finalize());
            }
            rest = more;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Writes a whole shard file around some contents, and returns its length.
pub(super) fn write(
    file: impl Write + Seek,
    manifest: &Manifest,
    shard: ShardId,
    contents: &dyn Contents,
    packed: bool,
) -> io::Result<u64> {
    fn paged<W: Write>(out: W, contents: &dyn Contents) -> io::Result<(W, usize, Vec<u32>)> {
        let mut paged = Summing::new(out, PAGE);
        contents.write(&mut paged)?;
        Ok(paged.finish())
    }
    let mut out = BufWriter::with_capacity(PAGE, file);
    out.write_all(&[0; HEADER])?;
    let (archive_len, pages, stored_len, packed_sum) = if packed {
        let (encoder, len, pages) =
            paged(zstd::Encoder::new(Summing::new(&mut out, usize::MAX), ZSTD_LEVEL)?, contents)?;
        let (_, stored_len, sums) = encoder.finish()?.finish();
        (len, pages, stored_len, sums[0])
    } else {
        let (_, len, pages) = paged(&mut out, contents)?;
        (len, pages, len, 0)
    };
    let identity = manifest.identity.clone();
    let label = Label { identity, shard, summary: contents.summary().clone() };
    let mut trailer: Vec<u8> = pages.iter().flat_map(|sum| sum.to_le_bytes()).collect();
    serde_json::to_writer(&mut trailer, &label)?;
    out.write_all(&trailer)?;

    let mut header = MAGIC.to_vec();
    header.extend([manifest.format_version, packed.into()].map(u32::to_le_bytes).as_flattened());
    header.extend([archive_len as u64, stored_len as u64].map(u64::to_le_bytes).as_flattened());
    let checks = [trailer.len() as u32, crc32fast::hash(&trailer), packed_sum];
    header.extend(checks.map(u32::to_le_bytes).as_flattened());
    header.resize(HEADER - 4, 0);
    header.extend(crc32fast::hash(&header).to_le_bytes());
    out.rewind()?;
    out.write_all(&header)?;
    out.flush().map(|()| (HEADER + stored_len + trailer.len()) as u64)
}

impl Frame {
    /// The memory that reading the archive takes: a packed one is unpacked whole.
    pub(super) fn heap_bytes(&self) -> u64 {
        self.packed.map_or(0, |_| self.archive_len as u64)
    }

    pub(super) fn read(mut file: &File, path: &Path) -> Result<Self> {
        let damaged = |problem: &str| Error::damaged(path, problem);
        let len = file.metadata().map_err(Error::file("read", path))?.len();
        if len < HEADER as u64 {
            return Err(damaged("is truncated: it has no whole header"));
        }
        let mut header = [0; HEADER];
        file.read_exact(&mut header).map_err(Error::file("read", path))?;
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| header[at + i]));
        let long = |at: usize| u64::from(word(at)) | u64::from(word(at + 4)) << 32;
        if !header.starts_with(MAGIC) || crc32fast::hash(&header[..HEADER - 4]) != word(HEADER - 4)
        {
            return Err(damaged("is damaged, or is no shard: its header fails its checksum"));
        }
        check_version(path, word(8).into())?;
        let expected = long(24).saturating_add(HEADER as u64 + u64::from(word(32)));
        if len != expected {
            let change = if len < expected { "is truncated" } else { "has grown" };
            let problem = format!("{change}: it should have {expected} bytes, but has {len}");
            return Err(damaged(&problem));
        }
        let mut trailer = vec![0; word(32) as usize];
        let end_of_archive = SeekFrom::Start(HEADER as u64 + long(24));
        file.seek(end_of_archive)
            .and_then(|_| file.read_exact(&mut trailer))
            .map_err(Error::file("read", path))?;
        let archive_len = long(16) as usize;
        let parts = trailer.split_at_checked(4 * archive_len.div_ceil(PAGE));
        let (pages, label) = parts
            .filter(|_| crc32fast::hash(&trailer) == word(36))
            .and_then(|(pages, label)| Some((pages, serde_json::from_slice(label).ok()?)))
            .ok_or_else(|| damaged("is damaged: its trailer fails its checksum"))?;
        Ok(Self {
            version: word(8),
            file_len: len,
            archive_len,
            stored_len: long(24) as usize,
            packed: (word(12) != 0).then(|| word(40)),
            pages: pages.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
            label,
        })
    }
}
