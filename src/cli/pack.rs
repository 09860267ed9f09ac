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
        let repack = if packed { Engine::pack } else { Engine::unpack };
        let [before, after] = repack(engine, &self.database)?;
        let done = if packed { "Packed" } else { "Unpacked" };
        remark!("{done} {}: {}, from {}", self.database.display(), bytes(after), bytes(before));
        Ok(())
    }
}
