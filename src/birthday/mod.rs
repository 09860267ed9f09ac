//! All of a job by birthday: which games it has, and how they are listed, stored, read and counted.
//!
//! Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | [`posets`] | Down-sets of finite posets. It knows nothing of games |
//! | [`sieve`] | Sets of options, their keys, and which tuples of keys are games |
//! | [`family`] | The families of games |
//! | [`job`] | The keys of a job |
//! | [`shard`] | How rows are laid out on disk, and found again |
//! | [`scan`] | Those rows as a source for queries |
//! | [`list`] | Making the rows, and checking them |
//! | [`count`] | Exact counts that make no row |
//! | [`sample`] | Random games of a whole day |

pub(crate) mod count;
pub(crate) mod family;
pub(crate) mod job;
pub(crate) mod list;
pub(crate) mod posets;
pub(crate) mod sample;
pub(crate) mod scan;
pub(crate) mod shard;
pub(crate) mod sieve;

pub(crate) use job::Job;
pub(crate) use shard::Database;
