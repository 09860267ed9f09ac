//! Publishing a file: write a draft, sync it, give it its name, and sync the folder.
//!
//! A published file is whole and never changes, and two runs of one job can only publish the same
//! bytes. So no result relies on a lock, which cluster file systems may not have. Over NFS, a file
//! that is removed or replaced is lost at once to readers on other hosts. So a run keeps a shard
//! that is already there, and removes another run's draft only when that run is surely dead.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::runtime::{Error, Result, locked};

const SUFFIX: &str = ".tmp";
/// Another run may remove a new draft in the moment before it is locked, so publishing is retried.
const ATTEMPTS: usize = 8;
/// A draft is written in seconds. One that has not changed for this long has no writer.
const LONGEST_PAUSE: Duration = Duration::from_secs(3_600);

/// The drafts that this process is writing.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes this process's drafts and blocks any new one. Only a process about to end calls this.
pub fn abandon_drafts() {
    remove_for_good(locked(&DRAFTS));
}

/// As [`abandon_drafts`], for a thread that may itself be starting a draft. It then removes none.
pub fn try_abandon_drafts() {
    if let Ok(drafts) = DRAFTS.try_lock() {
        remove_for_good(drafts);
    }
}

fn remove_for_good(drafts: MutexGuard<'_, Vec<PathBuf>>) {
    for path in drafts.iter() {
        drop(fs::remove_file(path));
    }
    // The lock stays taken, so that no new draft is begun.
    std::mem::forget(drafts);
}

/// The file that a draft, named `.FILE.HOST-RANDOM.tmp`, was meant to become.
pub(super) fn meant_for(name: &str) -> Option<&str> {
    Some(name.strip_prefix('.')?.strip_suffix(SUFFIX)?.rsplit_once('.')?.0)
}

/// The `.HOST-` in the names of this host's drafts.
fn host_mark() -> String {
    format!(".{:08x}-", crc32fast::hash(gethostname::gethostname().as_encoded_bytes()))
}

/// Whether a draft's writer is gone. A writer holds a lock, which only its own host can trust.
pub(super) fn is_abandoned(draft: &Path) -> bool {
    let is_ours =
        draft.file_name().is_some_and(|name| name.to_string_lossy().contains(&host_mark()));
    let is_unlocked = || File::open(draft).is_ok_and(|file| file.try_lock_shared().is_ok());
    let pause = || draft.metadata().ok()?.modified().ok()?.elapsed().ok();
    is_ours && is_unlocked() || pause().is_some_and(|pause| pause > LONGEST_PAUSE)
}

/// What becomes of a file that already has a draft's name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Existing {
    Keep,
    Replace,
}

/// Writes a user's file whole or not at all, so that a failure leaves any older file as it was.
pub(crate) fn save(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let publisher = Publisher::default();
    let draft = publisher.draft(path.into(), |_| Ok(()))?;
    write(draft.file.as_file()).map_err(|error| match error {
        Error::Output(source) => Error::file("write", path)(source),
        other => other,
    })?;
    draft.publish(Existing::Replace)
}

#[derive(Default)]
pub(crate) struct Publisher {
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
fn folder_of(path: &Path) -> &Path {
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
        let mut drafts = locked(&DRAFTS);
        // The file is made with the user's own umask, so that colleagues can read the database.
        let file = tempfile::Builder::new()
            .prefix(&format!(".{}{}", path.file_name().unwrap_or_default().display(), host_mark()))
            .suffix(SUFFIX)
            .rand_bytes(12)
            .make_in(folder_of(path), |path| File::create_new(path))?;
        drafts.retain(|path| path.exists());
        drafts.push(file.path().into());
        drop(drafts);
        // Where there are no locks, `is_abandoned` cannot take one either, and goes by age.
        drop(file.as_file().try_lock());
        write(&mut Output(self, file.as_file()))?;
        Ok(file)
    }
}

/// Makes a new name in a folder last through a crash, on the file systems that offer this.
fn sync_folder(folder: &Path) -> io::Result<()> {
    /// `EBADF` and `EINVAL`, with which some file systems say that they do not sync folders.
    const NOT_OFFERED: [i32; 2] = [9, 22];
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if error.raw_os_error().is_some_and(|code| NOT_OFFERED.contains(&code)) => {
            Ok(())
        }
        // A folder that may be written need not be readable, and on Windows none can be opened.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        result => result,
    }
}

impl Draft<'_> {
    /// Waits for the disk, and gives the file its name.
    pub(crate) fn publish(self, existing: Existing) -> Result<()> {
        let path = self.path.clone();
        self.settle(existing).map_err(Error::file("write", &path))
    }

    fn settle(self, existing: Existing) -> io::Result<()> {
        let Self { publisher, mut file, path } = self;
        for _ in 0..ATTEMPTS {
            publisher.step().and_then(|()| file.as_file().sync_all())?;
            publisher.step()?;
            let renamed = match existing {
                Existing::Keep => file.persist_noclobber(&path),
                Existing::Replace => file.persist(&path),
            };
            let Err(mut failure) = renamed else {
                return publisher.step().and_then(|()| sync_folder(folder_of(&path)));
            };
            match failure.error.kind() {
                ErrorKind::AlreadyExists if existing == Existing::Keep => return Ok(()),
                // Its name is gone, but it is still open here, so its bytes are not.
                ErrorKind::NotFound => {
                    failure.file.rewind()?;
                    file = publisher
                        .temporary(&path, |out| io::copy(&mut failure.file, out).map(drop))?;
                }
                _ => return Err(failure.error),
            }
        }
        Err(ErrorKind::NotFound.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_that_another_run_clears_away_is_still_published() {
        let folder = tempfile::tempdir().unwrap();
        let publisher = Publisher::default();
        let path = folder.path().join("file");
        let draft = publisher.draft(path.clone(), |out| out.write_all(b"rows")).unwrap();
        fs::remove_file(draft.file.path()).unwrap();
        draft.publish(Existing::Replace).unwrap();
        assert_eq!(fs::read(path).unwrap(), b"rows");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn only_a_draft_whose_writer_is_surely_gone_is_abandoned() {
        let folder = tempfile::tempdir().unwrap();
        let publisher = Publisher::default();
        let draft = publisher.draft(folder.path().join("file"), |_| Ok(())).unwrap();
        assert!(!is_abandoned(draft.file.path()));
        let unlocked = draft.file.into_temp_path();
        assert!(is_abandoned(&unlocked));

        let of_another_host = folder.path().join(".file.elsewhere-random.tmp");
        let file = File::create(&of_another_host).unwrap();
        assert!(!is_abandoned(&of_another_host));
        file.set_modified(std::time::SystemTime::now() - 2 * LONGEST_PAUSE).unwrap();
        assert!(is_abandoned(&of_another_host));
    }
}
