//! Looking after a folder of any kind of work: taking stock, checking and packing.

use itertools::Itertools;

use super::runner::WRITING_BYTES;
use crate::engine::{Engine, Workers};
use crate::error::{Error, Result};
use crate::storage::{Archive, Existing, Folder, Manifest, ShardId};

/// What is in a folder, by the labels of its shards.
#[derive(Default)]
pub(crate) struct Inventory {
    pub units_done: usize,
    pub rows: u64,
    pub bytes: u64,
    pub is_packed: bool,
    pub first_missing: Option<ShardId>,
}

impl Inventory {
    pub(crate) fn of(folder: &Folder, manifest: &Manifest) -> Result<Self> {
        let mut inventory = Self { is_packed: true, ..Self::default() };
        for shard in manifest.identity.shards() {
            let Some(stored) = folder.inspect(manifest, shard)? else {
                inventory.first_missing.get_or_insert(shard);
                continue;
            };
            inventory.bytes += stored.file_bytes;
            inventory.is_packed &= stored.packed;
            if shard != ShardId::Base {
                inventory.rows += stored.summary.rows;
                inventory.units_done += 1;
            }
        }
        inventory.is_packed &= inventory.bytes > 0;
        Ok(inventory)
    }
}

/// Workers that can each hold any one of these shards, and `more` bytes beside it.
fn readers<'e>(
    engine: &'e Engine,
    (folder, manifest): (&Folder, &Manifest),
    shards: &[ShardId],
    more: u64,
) -> Result<Workers<'e>> {
    let held = |&shard: &ShardId| Some(folder.inspect(manifest, shard).ok()??.heap_bytes);
    let largest = shards.iter().filter_map(held).max().unwrap_or(0);
    engine.workers("reading one shard", largest + more, shards.len())
}

/// Calls `check`, which needs `memory` bytes, on each of the shards. Returns the sum of what it
/// returns, and the shards that are damaged or missing.
pub(crate) fn check_shards(
    engine: &Engine,
    (folder, manifest): (&Folder, &Manifest),
    shards: &[ShardId],
    memory: u64,
    check: impl Fn(ShardId, Archive) -> Result<u64> + Sync,
) -> Result<(u64, Vec<(ShardId, Error)>)> {
    let task = engine.task("shards", shards.len() as u64);
    let findings =
        readers(engine, (folder, manifest), shards, memory)?.map(shards.iter(), |&shard| {
            let finding =
                match folder.archive(manifest, shard).and_then(|archive| check(shard, archive)) {
                    Err(fault @ Error::Damaged { .. }) => itertools::Either::Right((shard, fault)),
                    other => itertools::Either::Left(other?),
                };
            task.advance(1).map(|()| finding)
        })?;
    let (counts, faults): (Vec<u64>, _) = findings.into_iter().partition_map(|finding| finding);
    Ok((counts.into_iter().sum(), faults))
}

/// Packs or unpacks a folder, and returns its size before and after. Each shard is checked, is
/// replaced in one rename, and says itself how it is kept, so a folder left half done is sound.
pub(crate) fn repack(engine: &Engine, folder: &Folder, packed: bool) -> Result<[u64; 2]> {
    let manifest = folder.manifest()?;
    let shards =
        if manifest.complete { manifest.identity.shards().collect() } else { folder.shards()? };
    folder.tidy()?;
    let task = engine.task("shards", shards.len() as u64);
    let sizes = readers(engine, (folder, &manifest), &shards, WRITING_BYTES)?.map(
        shards.iter(),
        |&shard| {
            let before = folder.stored(&manifest, shard)?;
            if before.packed != packed {
                let archive = folder.archive(&manifest, shard)?;
                archive.checked()?;
                folder.draft(&manifest, shard, &archive, packed)?.publish(Existing::Replace)?;
            }
            task.advance(1)?;
            Ok([before.file_bytes, folder.stored(&manifest, shard)?.file_bytes])
        },
    )?;
    Ok([0, 1].map(|when| sizes.iter().map(|sizes| sizes[when]).sum()))
}
