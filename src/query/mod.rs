//! Queries: scanning, grouping and ordering the rows of a database on all threads.
//!
//! A condition is tried at each level in turn, and goes down only where it is still undecided:
//! the ranges of a shard, the class of a row, the way its sides meet any constant games, and last
//! the game itself. Each block of rows has a store of its own, so memory does not grow with rows.

mod block;
mod group;
mod order;
mod scan;
mod signatures;
mod source;

pub(crate) use group::Group;
pub(crate) use order::compare_keys;
pub(crate) use scan::{Scan, rows_where};
