//! A breadth-first list of the games that some step leads to, such as a game's followers.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::limit::{Limit, MAX_FOLLOWERS};

/// `start` and all that can be reached from it, once each. `expand` adds what is one step on.
pub(super) fn reachable<G: Copy + Eq + Hash>(
    start: G,
    mut expand: impl FnMut(G, &mut IndexSet<G, FxBuildHasher>) -> Result<(), Limit>,
) -> Result<Vec<G>, Limit> {
    let mut found = IndexSet::from_iter([start]);
    let mut next = 0;
    while let Some(&game) = found.get_index(next) {
        if found.len() > MAX_FOLLOWERS {
            return Err(Limit::Followers);
        }
        expand(game, &mut found)?;
        next += 1;
    }
    Ok(found.into_iter().collect())
}
