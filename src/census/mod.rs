//! What cannot be listed: exact counts, estimates, bounds and samples.

pub(crate) mod lattice;
