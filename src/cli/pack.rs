//! `gamecensus pack` and `gamecensus unpack`.

use std::path::PathBuf;

use rayon::prelude::*;

use super::meter::Meter;
use super::output::remark;
use crate::database::Part;
use crate::error::Result;
use crate::progress::{Progress, bytes};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
}

impl Args {
    /// Each shard is replaced in one rename and says itself how it is kept, so any mix is sound.
    pub(super) fn run(self, packed: bool) -> Result<()> {
        let folder = super::signals::guarded(&self.database)?;
        let (manifest, meter) = (folder.manifest()?, Meter::new("shards"));
        let parts = if manifest.complete {
            Part::all(manifest.identity.units).collect()
        } else {
            folder.parts()?
        };
        let size = || {
            parts
                .iter()
                .filter_map(|&part| folder.path_of(part).metadata().ok())
                .map(|file| file.len())
                .sum()
        };
        let before = size();
        folder.tidy(|_| true)?;
        meter.begin(parts.len() as u64);
        parts.par_iter().try_for_each(|&part| {
            folder.repack(&manifest, part, packed).map(|()| meter.advance(1))
        })?;
        meter.clear();
        remark!(
            "{} {}: {}, from {}",
            if packed { "Packed" } else { "Unpacked" },
            folder.path.display(),
            bytes(size()),
            bytes(before)
        );
        Ok(())
    }
}
