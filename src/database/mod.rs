//! Databases: a folder with a manifest, a base and immutable shards.
//!
//! The base holds the games that rows have as options. Each shard holds the rows of one work unit.
//! `docs/database.md` gives the format.

mod builder;
mod classes;
mod columns;
mod cycle;
mod folder;
mod frame;
mod import;
mod manifest;
mod mapping;
mod publish;
mod reader;
mod search;
mod shard;

pub(crate) use builder::{Builder, RowBuilder, Rows};
pub(crate) use columns::CodeSlice;
pub(crate) use folder::{Folder, Part};
pub(crate) use import::{Importer, assemble};
pub(crate) use manifest::{Identity, Manifest, Sample, Summary};
pub(crate) use publish::folder_of;
pub(crate) use reader::{Database, Entry};
pub(crate) use shard::Shard;

/// The version of the format, in the manifest and in every shard.
pub(crate) const FORMAT_VERSION: u32 = 1;

pub(crate) use crate::facts::{Side, Sides};
