//! The manifest: what a database holds, and once it is complete, what each shard holds.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FORMAT_VERSION;
use crate::error::{Error, Result, refuse};
use crate::expr::Scalar;
use crate::job::Job;

/// Begins the last entry, which is the BLAKE3 hash of every byte before it.
const CHECKSUM: &str = ",\n  \"checksum\": \"";

/// What all files of one database have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub job: Job,
    /// Set if the rows are random draws from the job's games, rather than all of them.
    pub sample: Option<Sample>,
    pub units: usize,
    /// A checksum of where the work units begin, so that shards cut otherwise can never mix.
    pub cuts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub count: u64,
    pub seed: u64,
    /// Named figures that show how well the walk mixed.
    pub evidence: Vec<(String, String)>,
}

/// What one shard holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub rows: u64,
    pub digest: String,
    /// The birthday and the sides of the first row, by which rows are ordered.
    pub first: Option<(u32, Vec<Vec<u32>>)>,
    /// The least and the greatest value in each numeric column.
    pub ranges: BTreeMap<String, [String; 2]>,
}

impl Summary {
    pub(crate) fn range(&self, column: &str) -> Option<[Scalar; 2]> {
        let [low, high] = self.ranges.get(column)?;
        Some([Scalar::parse(low)?, Scalar::parse(high)?])
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format_version: u32,
    pub identity: Identity,
    pub complete: bool,
    pub rows: Option<u64>,
    pub digest: Option<String>,
    pub base: Option<Summary>,
    pub shards: Vec<Summary>,
}

pub(super) fn check_version(path: &Path, version: u64) -> Result<()> {
    if version > FORMAT_VERSION.into() {
        refuse!(
            "{} has format version {version}, which is newer than this gamecensus reads (up to version {FORMAT_VERSION})\n\
             help: install a newer gamecensus; if no newer one wrote this file, delete it and run `gamecensus verify --repair`",
            path.display()
        );
    }
    Ok(())
}

impl Manifest {
    /// The manifest of a database that has been begun. It is the same for every part of a job.
    pub(super) fn begun(identity: Identity) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            identity,
            complete: false,
            rows: None,
            digest: None,
            base: None,
            shards: Vec::new(),
        }
    }

    pub(crate) fn complete(identity: Identity, base: Summary, shards: Vec<Summary>) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("gamecensus database digest 1");
        for summary in [&base].into_iter().chain(&shards) {
            hasher.update(summary.digest.as_bytes());
        }
        Self {
            complete: true,
            rows: Some(shards.iter().map(|shard| shard.rows).sum()),
            digest: Some(hasher.finalize().to_string()),
            base: Some(base),
            shards,
            ..Self::begun(identity)
        }
    }

    /// JSON with one shard to a line.
    pub(super) fn to_text(&self) -> serde_json::Result<String> {
        use serde_json::to_string as json;
        let shards: Vec<String> = self
            .shards
            .iter()
            .map(|shard| Ok(format!("\n    {}", json(shard)?)))
            .collect::<serde_json::Result<_>>()?;
        let entries = [
            ("format_version", json(&self.format_version)?),
            ("identity", json(&self.identity)?),
            ("complete", json(&self.complete)?),
            ("rows", json(&self.rows)?),
            ("digest", json(&self.digest)?),
            ("base", json(&self.base)?),
            ("shards", format!("[{}\n  ]", shards.join(","))),
        ];
        Ok(sealed(&format!(
            "{{\n{}",
            entries.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n")
        )))
    }

    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }
        let text = String::from_utf8_lossy(bytes);
        let is_sealed = text.rsplit_once(CHECKSUM).is_some_and(|(body, _)| sealed(body) == text);
        match serde_json::from_str::<Self>(&text) {
            Ok(manifest) if is_sealed && manifest.format_version == FORMAT_VERSION => Ok(manifest),
            _ => {
                if let Ok(versioned) = serde_json::from_str::<Versioned>(&text) {
                    check_version(path, versioned.format_version)?;
                }
                Err(Error::damaged(path, "is damaged or has been edited: it fails its checksum"))
            }
        }
    }
}

fn sealed(body: &str) -> String {
    format!("{body}{CHECKSUM}{}\"\n}}\n", blake3::hash(body.as_bytes()))
}
