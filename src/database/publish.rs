//! Publishing a file: write, sync, rename, and sync the folder.
//!
//! Nothing here relies on a lock, which cluster file systems may not have. A published file is
//! whole and never changes, and two runs of one job can only publish the same rows.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::PoisonError;

use super::folder::MANIFEST;
use super::{Folder, Part};
use crate::error::{Error, Result};

const TEMPORARY: &str = ".tmp";
/// Another run may clear away a file that this one is still writing.
const ATTEMPTS: usize = 8;

/// The file that a temporary name, `.FILE.RANDOM.tmp`, was meant to become.
pub(super) fn meant_for(name: &str) -> Option<&str> {
    let (file, _) = name.strip_prefix('.')?.strip_suffix(TEMPORARY)?.rsplit_once('.')?;
    (file == MANIFEST || Part::of(file).is_some()).then_some(file)
}

/// A file whose writes pass through [`Folder::step`].
pub(super) struct Output<'a>(&'a Folder, &'a File);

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

impl Folder {
    /// Comes before each write, sync and rename, so that the tests can make any one of them fail.
    fn step(&self) -> io::Result<()> {
        #[cfg(test)]
        if self.fault_in.fetch_sub(1, std::sync::atomic::Ordering::Relaxed) == 0 {
            return Err(io::Error::other("injected fault"));
        }
        Ok(())
    }

    pub(super) fn publish(
        &self,
        name: &str,
        replace: bool,
        write: impl Fn(&mut Output<'_>) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.path.join(name);
        let mut attempts = (0..ATTEMPTS).map(|_| self.try_publish(name, replace, &write));
        let settled = attempts.find(
            |result| !matches!(result, Err(error) if error.kind() == io::ErrorKind::NotFound),
        );
        match settled.unwrap_or(Err(io::ErrorKind::NotFound.into())) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && !replace => Ok(()),
            result => result.map_err(Error::file("write", &path)),
        }
    }

    fn try_publish(
        &self,
        name: &str,
        replace: bool,
        write: impl Fn(&mut Output<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        // The file is made with the user's own umask, so that colleagues can read the database.
        let temporary = tempfile::Builder::new()
            .prefix(&format!(".{name}."))
            .suffix(TEMPORARY)
            .rand_bytes(12)
            .make_in(&self.path, |path| File::create_new(path))?;
        in_flight.retain(|path| path.exists());
        in_flight.push(temporary.path().into());
        drop(in_flight);

        write(&mut Output(self, temporary.as_file()))?;
        self.step().and_then(|()| temporary.as_file().sync_all())?;
        self.step()?;
        let path = self.path.join(name);
        if replace { temporary.persist(path) } else { temporary.persist_noclobber(path) }?;
        self.step()?;
        if cfg!(unix) {
            File::open(&self.path)?.sync_all()?;
        }
        Ok(())
    }

    /// Removes the files that this process is writing, and lets it start no more. For its last act.
    pub(crate) fn abandon(&self) {
        let in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        in_flight.iter().for_each(|path| drop(fs::remove_file(path)));
        std::mem::forget(in_flight);
    }

    /// Removes what killed runs left half written, for the shards that `is_ours` accepts.
    pub(crate) fn tidy(&self, is_ours: impl Fn(Option<Part>) -> bool) -> Result<()> {
        if !self.path.is_dir() {
            return Ok(());
        }
        for name in self
            .names()?
            .iter()
            .filter(|name| meant_for(name).is_some_and(|file| is_ours(Part::of(file))))
        {
            // If it cannot be removed, it does no harm: nothing reads it.
            drop(fs::remove_file(self.path.join(name)));
        }
        Ok(())
    }
}
