//! The one place where files are mapped into memory.

use std::fs::File;
use std::io;

use memmap2::Mmap;

pub(super) fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a mapping is sound while nobody changes the file. A shard is written under another
    // name, renamed into place, and never opened for writing again; replacing it leaves the old
    // file to those who have it mapped. Its length has been checked against its header.
    unsafe { Mmap::map(file) }
}
