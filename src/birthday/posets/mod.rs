//! Down-sets of finite posets: counting, bounding and sampling them. Nothing here knows of games.

pub(crate) mod exact;
pub(crate) mod lattice;
