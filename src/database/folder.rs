//! The files of a database, and how they are published: write, sync, rename, sync the folder.
//!
//! Nothing here relies on a lock, which cluster file systems may not have. A published file is
//! whole and never changes, and two runs of one job can only publish the same bytes.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::frame::{self, Frame, Label};
use super::{Identity, Manifest, Rows, Sample, Shard, Summary};
use crate::error::{Error, Result, refuse};
use crate::job::Job;

const MANIFEST: &str = "manifest.json";
const TEMPORARY: &str = ".tmp";
/// Another run may clear away a file that this one is still writing.
const ATTEMPTS: usize = 8;

/// Which shard of a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Base,
    Unit(usize),
}

impl Part {
    fn file_name(self) -> String {
        match self {
            Self::Base => "base.shard".into(),
            Self::Unit(unit) => format!("unit-{unit:06}.shard"),
        }
    }

    fn of(name: &str) -> Option<Self> {
        let unit =
            name.strip_prefix("unit-").and_then(|rest| rest.strip_suffix(".shard")?.parse().ok());
        Some(unit.map_or(Self::Base, Self::Unit)).filter(|part| part.file_name() == name)
    }

    /// The base, then every unit.
    pub(crate) fn all(units: usize) -> impl Iterator<Item = Self> + Clone {
        [Self::Base].into_iter().chain((0..units).map(Self::Unit))
    }
}

/// The file that a temporary name, `.FILE.RANDOM.tmp`, was meant to become.
fn meant_for(name: &str) -> Option<&str> {
    let (file, _) = name.strip_prefix('.')?.strip_suffix(TEMPORARY)?.rsplit_once('.')?;
    (file == MANIFEST || Part::of(file).is_some()).then_some(file)
}

pub(crate) struct Folder {
    pub path: PathBuf,
    /// The temporary files that this process is writing.
    in_flight: Mutex<Vec<PathBuf>>,
    /// Counts down with each write, sync and rename, and fails the one that finds it at 0.
    #[cfg(test)]
    pub fault_in: std::sync::atomic::AtomicI64,
}

/// A file whose writes pass through [`Folder::step`].
struct Output<'a>(&'a Folder, &'a File);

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
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            in_flight: Mutex::default(),
            #[cfg(test)]
            fault_in: (-1).into(),
        }
    }

    /// Comes before each write, sync and rename, so that the tests can make any one of them fail.
    fn step(&self) -> io::Result<()> {
        #[cfg(test)]
        if self.fault_in.fetch_sub(1, std::sync::atomic::Ordering::Relaxed) == 0 {
            return Err(io::Error::other("injected fault"));
        }
        Ok(())
    }

    pub(crate) fn path_of(&self, part: Part) -> PathBuf {
        self.path.join(part.file_name())
    }

    fn names(&self) -> Result<Vec<String>> {
        let name =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        let names = fs::read_dir(&self.path).and_then(|entries| entries.map(name).collect());
        names.map_err(Error::file("list", &self.path))
    }

    /// The shards that are here, in order.
    pub(crate) fn parts(&self) -> Result<Vec<Part>> {
        let mut parts: Vec<Part> = self.names()?.iter().filter_map(|name| Part::of(name)).collect();
        parts.sort_unstable();
        Ok(parts)
    }

    pub(crate) fn manifest(&self) -> Result<Manifest> {
        let path = self.path.join(MANIFEST);
        match fs::read(&path) {
            Ok(bytes) if bytes.starts_with(b"{\n  \"format_version\"") || self.has_shards() => {
                Manifest::parse(&bytes, &path)
            }
            Err(error)
                if !matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Err(Error::file("read", &path)(error))
            }
            _ if self.has_shards() => Err(Error::damaged(&path, "is missing")),
            _ => refuse!(
                "{} is no gamecensus database\nhelp: `gamecensus run JOB --out FOLDER` makes one",
                self.path.display()
            ),
        }
    }

    fn has_shards(&self) -> bool {
        self.parts().is_ok_and(|parts| !parts.is_empty())
    }

    /// The manifest that a run would continue from, or `None` if a run may start here.
    pub(crate) fn vacancy(&self) -> Result<Option<Manifest>> {
        if !self.path.exists() {
            return Ok(None);
        } else if !self.path.is_dir() {
            refuse!(
                "{} is a file, so it cannot hold a database\nhelp: give --out a new folder",
                self.path.display()
            );
        }
        let names = self.names()?;
        let Some(other) =
            names.iter().find(|name| meant_for(name).is_none() && *name != "lost+found")
        else {
            return Ok(None);
        };
        match self.manifest() {
            Err(Error::Input(_)) if !self.has_shards() => refuse!(
                "{} holds something that is no database ({other}), so nothing was touched\nhelp: give --out a new or empty folder",
                self.path.display()
            ),
            manifest => manifest.map(Some),
        }
    }

    /// Makes this the folder of a database, unless it is that of the same one already.
    pub(crate) fn claim(&self, identity: &Identity) -> Result<Manifest> {
        let manifest = match self.vacancy()? {
            Some(manifest) => manifest,
            None => {
                fs::create_dir_all(&self.path)
                    .map_err(Error::file("make the folder", &self.path))?;
                self.write_manifest(&Manifest::begun(identity.clone()), false)?;
                self.manifest()?
            }
        };
        self.check_job(&manifest, &identity.job, identity.sample.as_ref())?;
        if manifest.identity != *identity {
            refuse!(
                "{} was begun by a gamecensus that cuts this job into other work units",
                self.path.display()
            );
        }
        Ok(manifest)
    }

    /// Refuses a folder whose database is of another job, or is another sample.
    pub(crate) fn check_job(
        &self,
        manifest: &Manifest,
        job: &Job,
        sample: Option<&Sample>,
    ) -> Result<()> {
        let (old, draws) = (&manifest.identity, |sample: &Sample| (sample.count, sample.seed));
        let differences = match &old.sample {
            same if old.job == *job && same.as_ref().map(draws) == sample.map(draws) => {
                return Ok(());
            }
            Some(Sample { count, seed, .. }) => {
                format!("  it is a sample of {count} from {}, with seed {seed}", old.job)
            }
            None if sample.is_some() => format!("  it lists {}", old.job),
            None => old.job.differences(job),
        };
        refuse!(
            "{} holds the database of another job, so nothing was touched\n{differences}\nhelp: give --out a new folder",
            self.path.display()
        )
    }

    /// Rewrites a lost manifest from what most shards say of themselves.
    pub(crate) fn recover_manifest(&self) -> Result<Manifest> {
        let mut votes: Vec<(Identity, usize)> = Vec::new();
        for label in
            self.parts()?.into_iter().filter_map(|part| Some(self.any_frame(part).ok()?.1.label))
        {
            match votes.iter_mut().find(|vote| vote.0 == label.identity) {
                Some(vote) => vote.1 += 1,
                None => votes.push((label.identity, 1)),
            }
        }
        let Some((identity, _)) = votes.into_iter().max_by_key(|vote| vote.1) else {
            return Err(Error::Failed(format!(
                "no file in {} says which job it is from; run the job into a new folder",
                self.path.display()
            )));
        };
        let manifest = Manifest::begun(identity);
        self.write_manifest(&manifest, true)?;
        Ok(manifest)
    }

    pub(crate) fn write_manifest(&self, manifest: &Manifest, replace: bool) -> Result<()> {
        self.publish(MANIFEST, replace, |out| out.write_all(manifest.to_text()?.as_bytes()))
    }

    pub(crate) fn write_shard(
        &self,
        identity: &Identity,
        part: Part,
        rows: &Rows,
        packed: bool,
    ) -> Result<()> {
        let label = Label { identity: identity.clone(), part, summary: rows.summary.clone() };
        self.publish(&part.file_name(), true, |out| {
            frame::write(out, &label, packed, |out| rows.write_archive(out))
        })
    }

    /// The nearest folder that exists, which is on the disk that this one will be on.
    fn nearest(&self) -> &Path {
        self.path.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."))
    }

    /// The free bytes on this folder's disk, if the system tells.
    pub(crate) fn free_space(&self) -> Option<u64> {
        fs4::available_space(self.nearest()).ok()
    }

    /// The size of a shard. It is written and synced as a nameless file on this folder's disk, so
    /// that it takes as long as a real one, or kept in memory if that cannot be done.
    pub(crate) fn rehearse(&self, identity: &Identity, rows: &Rows, packed: bool) -> Result<u64> {
        let label =
            Label { identity: identity.clone(), part: Part::Base, summary: rows.summary.clone() };
        let on_disk = || -> io::Result<u64> {
            let file = tempfile::tempfile_in(self.nearest())?;
            frame::write(&file, &label, packed, |out| rows.write_archive(out))?;
            file.sync_all()?;
            Ok(file.metadata()?.len())
        };
        Ok(on_disk().or_else(|_| -> io::Result<u64> {
            let mut bytes = io::Cursor::new(Vec::new());
            frame::write(&mut bytes, &label, packed, |out| rows.write_archive(out))?;
            Ok(bytes.get_ref().len() as u64)
        })?)
    }

    /// Packs or unpacks a shard, which is checked in full first.
    pub(crate) fn repack(&self, manifest: &Manifest, part: Part, packed: bool) -> Result<()> {
        let (_, _, is_packed) = self.inspect(manifest, part)?.ok_or_else(|| self.missing(part))?;
        if is_packed == packed {
            return Ok(());
        }
        let shard = self.shard(manifest, part)?;
        let archive = shard.verified()?;
        let label =
            Label { identity: manifest.identity.clone(), part, summary: shard.summary.clone() };
        self.publish(&part.file_name(), true, |out| {
            frame::write(out, &label, packed, |out| out.write_all(archive))
        })
    }

    fn publish(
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

    fn any_frame(&self, part: Part) -> Result<(File, Frame)> {
        let path = self.path_of(part);
        let file = File::open(&path).map_err(Error::file("read", &path))?;
        let frame = Frame::read(&file, &path)?;
        Ok((file, frame))
    }

    /// Opens a shard's file, and checks that it is the one that the manifest means.
    fn frame(&self, manifest: &Manifest, part: Part) -> Result<(File, Frame)> {
        let (file, frame) = self.any_frame(part)?;
        let listed = match part {
            Part::Base => manifest.base.as_ref(),
            Part::Unit(unit) => manifest.shards.get(unit),
        };
        let problem = match &frame.label {
            label if label.identity != manifest.identity => {
                format!("belongs to another database: {}", label.identity.job)
            }
            label if label.part != part => {
                format!("has been swapped: it should be named {}", label.part.file_name())
            }
            label if listed.is_some_and(|listed| *listed != label.summary) => {
                "is not the shard that the manifest lists".into()
            }
            _ => return Ok((file, frame)),
        };
        Err(Error::damaged(&self.path_of(part), problem))
    }

    /// A shard's summary, its size on disk and whether it is packed, or `None` if it is not here.
    pub(crate) fn inspect(
        &self,
        manifest: &Manifest,
        part: Part,
    ) -> Result<Option<(Summary, u64, bool)>> {
        match self.frame(manifest, part) {
            Ok((file, frame)) => {
                let size = file.metadata().map_err(Error::file("read", &self.path_of(part)))?.len();
                Ok(Some((frame.label.summary, size, frame.packed.is_some())))
            }
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn missing(&self, part: Part) -> Error {
        Error::damaged(&self.path_of(part), "is missing")
    }

    pub(crate) fn shard(&self, manifest: &Manifest, part: Part) -> Result<Shard> {
        match self.frame(manifest, part) {
            Ok((file, frame)) => Shard::open(&file, self.path_of(part), frame),
            Err(error) if error.is_not_found() => Err(self.missing(part)),
            Err(error) => Err(error),
        }
    }
}
