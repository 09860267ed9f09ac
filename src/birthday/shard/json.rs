//! Shards that hold one value as JSON. Counts and random walks are kept in this way.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::runtime::storage::{Archive, Blob, Contents};
use crate::runtime::{Error, Result};

/// `rows` is how many things the value stands for.
pub(crate) fn encode(value: &impl Serialize, rows: usize) -> Result<Box<dyn Contents>> {
    let text = serde_json::to_vec(value).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(Blob::boxed(text, rows as u64))
}

pub(crate) fn decode<T: DeserializeOwned>(archive: &Archive) -> Result<T> {
    serde_json::from_slice(archive.blob()?)
        .map_err(|error| archive.damaged(format!("is malformed: {error}")))
}
