//! Down-sets of finite posets: counting, bounding and sampling them. Nothing here builds a game.

pub(crate) mod exact;
pub(crate) mod lattice;
