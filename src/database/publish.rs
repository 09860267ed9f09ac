//! Publishing a file: write, sync, rename, and sync the folder.
//!
//! Nothing here relies on a lock, which cluster file systems may not have. A published file is
//! whole and never changes, and two runs of one job can only publish the same rows.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const TEMPORARY: &str = ".tmp";
/// Another run may clear away a file that this one is still writing.
const ATTEMPTS: usize = 8;

/// The file that a temporary name, `.FILE.RANDOM.tmp`, was meant to become.
pub(super) fn meant_for(name: &str) -> Option<&str> {
    Some(name.strip_prefix('.')?.strip_suffix(TEMPORARY)?.rsplit_once('.')?.0)
}

#[derive(Default)]
pub(crate) struct Publisher {
    /// The temporary files that this process is writing.
    in_flight: Mutex<Vec<PathBuf>>,
    /// Counts the writes, syncs and renames, and fails the one whose number is `faulty_step`.
    #[cfg(test)]
    pub steps: std::sync::atomic::AtomicUsize,
    #[cfg(test)]
    pub faulty_step: Option<usize>,
}

/// A file whose writes pass through [`Publisher::step`].
pub(super) struct Output<'a>(&'a Publisher, &'a File);

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.step().and_then(|()| self.1.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

impl Seek for Output<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.1.seek(to)
    }
}

/// A file that has been written under a temporary name. If it is dropped, the file is removed.
#[must_use]
pub(crate) struct Draft<'a> {
    publisher: &'a Publisher,
    file: NamedTempFile,
    path: PathBuf,
}

/// The folder that a file is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Publisher {
    /// Comes before each write, sync and rename, so that the tests can make any one of them fail.
    fn step(&self) -> io::Result<()> {
        #[cfg(test)]
        if Some(self.steps.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) == self.faulty_step {
            return Err(io::Error::other("injected fault"));
        }
        Ok(())
    }

    pub(super) fn draft(
        &self,
        path: PathBuf,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> Result<Draft<'_>> {
        let file = self.temporary(&path, write).map_err(Error::file("write", &path))?;
        Ok(Draft { publisher: self, file, path })
    }

    fn temporary(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> io::Result<NamedTempFile> {
        let mut in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        // The file is made with the user's own umask, so that colleagues can read the database.
        let file = tempfile::Builder::new()
            .prefix(&format!(".{}.", path.file_name().unwrap_or_default().display()))
            .suffix(TEMPORARY)
            .rand_bytes(12)
            .make_in(folder_of(path), |path| File::create_new(path))?;
        in_flight.retain(|path| path.exists());
        in_flight.push(file.path().into());
        drop(in_flight);
        write(&mut Output(self, file.as_file()))?;
        Ok(file)
    }

    /// Removes the files that this process is writing, and lets it start no more. For its last act.
    pub(crate) fn abandon(&self) {
        let in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        in_flight.iter().for_each(|path| drop(fs::remove_file(path)));
        std::mem::forget(in_flight);
    }
}

impl Draft<'_> {
    /// Waits for the disk, and gives the file its name. Without `replace`, one that has it stays.
    pub(crate) fn publish(self, replace: bool) -> Result<()> {
        let path = self.path.clone();
        self.settle(replace).map_err(Error::file("write", &path))
    }

    fn settle(self, replace: bool) -> io::Result<()> {
        let Self { publisher, mut file, path } = self;
        for _ in 0..ATTEMPTS {
            publisher.step().and_then(|()| file.as_file().sync_all())?;
            publisher.step()?;
            let renamed = if replace { file.persist(&path) } else { file.persist_noclobber(&path) };
            let Err(mut failure) = renamed else {
                publisher.step()?;
                return if cfg!(unix) { File::open(folder_of(&path))?.sync_all() } else { Ok(()) };
            };
            match failure.error.kind() {
                io::ErrorKind::AlreadyExists if !replace => return Ok(()),
                // Its name is gone, but it is still open here, so its bytes are not.
                io::ErrorKind::NotFound => {
                    failure.file.rewind()?;
                    file = publisher
                        .temporary(&path, |out| io::copy(&mut failure.file, out).map(drop))?;
                }
                _ => return Err(failure.error),
            }
        }
        Err(io::ErrorKind::NotFound.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_that_another_run_clears_away_is_still_published() {
        let (folder, publisher) = (tempfile::tempdir().unwrap(), Publisher::default());
        let path = folder.path().join("file");
        let draft = publisher.draft(path.clone(), |out| out.write_all(b"rows")).unwrap();
        fs::remove_file(draft.file.path()).unwrap();
        draft.publish(true).unwrap();
        assert_eq!(fs::read(path).unwrap(), b"rows");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
