//! The files of a database: what is in a folder, and whether a run may write there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::frame::{self, Frame, Label};
use super::publish::{self, Draft, Publisher};
use super::{Identity, Manifest, Rows, Sample, Shard, Summary};
use crate::error::{Error, Result, refuse};
use crate::job::Job;

const MANIFEST: &str = "manifest.json";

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

/// The file of a database that a temporary name was meant to become.
fn meant_for(name: &str) -> Option<&str> {
    publish::meant_for(name).filter(|&file| file == MANIFEST || Part::of(file).is_some())
}

pub(crate) struct Folder {
    pub path: PathBuf,
    pub publisher: Publisher,
}

impl Folder {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), publisher: Publisher::default() }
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
            _ if Path::new("data").join(&self.path).join(MANIFEST).exists() => {
                refuse!(
                    "{0} is no gamecensus database\nhelp: did you mean data/{0}?",
                    self.path.display()
                )
            }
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
        let Some(other) = names.iter().find(|name| {
            meant_for(name).is_none() && !["lost+found", ".DS_Store"].contains(&name.as_str())
        }) else {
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

    /// The manifest that a repair should follow. If it is lost, or most shards say that they are of
    /// another job, it is written anew from what they say.
    pub(crate) fn recover_manifest(&self) -> Result<Manifest> {
        let listed = match self.manifest() {
            Err(Error::Damaged { .. }) => None,
            manifest => Some(manifest?),
        };
        let mut votes: Vec<(Identity, usize)> =
            listed.iter().map(|manifest| (manifest.identity.clone(), 0)).collect();
        for label in
            self.parts()?.into_iter().filter_map(|part| Some(self.any_frame(part).ok()?.1.label))
        {
            match votes.iter_mut().find(|vote| vote.0 == label.identity) {
                Some(vote) => vote.1 += 1,
                None => votes.push((label.identity, 1)),
            }
        }
        // In a tie the first wins, which is the manifest's own.
        let Some((identity, _)) = votes.into_iter().rev().max_by_key(|vote| vote.1) else {
            return Err(Error::Failed(format!(
                "no file in {} says which job it is from; run the job into a new folder",
                self.path.display()
            )));
        };
        if let Some(manifest) = listed.filter(|manifest| manifest.identity == identity) {
            return Ok(manifest);
        }
        let manifest = Manifest::begun(identity);
        self.write_manifest(&manifest, true)?;
        Ok(manifest)
    }

    pub(crate) fn write_manifest(&self, manifest: &Manifest, replace: bool) -> Result<()> {
        self.publisher
            .draft(self.path.join(MANIFEST), |out| out.write_all(manifest.to_text()?.as_bytes()))?
            .publish(replace)
    }

    /// Removes what killed runs left half written, for the shards that `is_ours` accepts.
    pub(crate) fn tidy(&self, is_ours: impl Fn(Option<Part>) -> bool) -> Result<()> {
        if !self.path.is_dir() {
            return Ok(());
        }
        for name in self.names()? {
            if meant_for(&name).is_some_and(|file| is_ours(Part::of(file))) {
                // If it cannot be removed, it does no harm: nothing reads it.
                drop(fs::remove_file(self.path.join(name)));
            }
        }
        Ok(())
    }

    pub(crate) fn draft_shard(
        &self,
        identity: &Identity,
        part: Part,
        rows: &Rows,
        packed: bool,
    ) -> Result<Draft<'_>> {
        let label = Label { identity: identity.clone(), part, summary: rows.summary.clone() };
        self.publisher.draft(self.path_of(part), |out| {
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

    /// The size of a shard, and a nameless file with its bytes on this folder's disk, to be synced
    /// as a real one is. If no such file can be had, the shard is measured in memory.
    pub(crate) fn rehearse(
        &self,
        identity: &Identity,
        rows: &Rows,
        packed: bool,
    ) -> Result<(u64, Option<File>)> {
        let label =
            Label { identity: identity.clone(), part: Part::Base, summary: rows.summary.clone() };
        let on_disk = || -> io::Result<_> {
            let file = tempfile::tempfile_in(self.nearest())?;
            frame::write(&file, &label, packed, |out| rows.write_archive(out))?;
            Ok((file.metadata()?.len(), Some(file)))
        };
        Ok(on_disk().or_else(|_| -> io::Result<_> {
            let mut bytes = io::Cursor::new(Vec::new());
            frame::write(&mut bytes, &label, packed, |out| rows.write_archive(out))?;
            Ok((bytes.get_ref().len() as u64, None))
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
        self.publisher
            .draft(self.path_of(part), |out| {
                frame::write(out, &label, packed, |out| out.write_all(archive))
            })?
            .publish(true)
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
                format!(
                    "belongs to another database than {MANIFEST}: it is of {}",
                    label.identity.job
                )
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
