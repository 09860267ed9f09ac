//! `gamecensus pack` and `gamecensus unpack`.

use std::path::PathBuf;

use gamecensus::humanize::bytes;
use gamecensus::{Engine, Result};

use super::output::remark;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
}

impl Args {
    pub(super) fn run(self, engine: &Engine, packed: bool) -> Result<()> {
        let (done, [before, after]) = match packed {
            true => ("Packed", engine.pack(&self.database)?),
            false => ("Unpacked", engine.unpack(&self.database)?),
        };
        remark!("{done} {}: {}, from {}", self.database.display(), bytes(after), bytes(before));
        Ok(())
    }
}
