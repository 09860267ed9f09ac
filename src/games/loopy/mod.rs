//! Loopy games, in which a position may come again. Endless play is a draw.
//!
//! The *onside* of a game is that game with its draws given to Left, and the *offside* gives them to
//! Right. A [`Game`] is the pair of its sides. A *stopper* has no endless alternating play, and its
//! two sides are equal. A *pass* is a move from a position to itself, and a *plumtree* is a stopper
//! whose only cycles are passes.
//!
//! `G - G` need not be 0, so no comparison is a test of a difference. This module therefore has a
//! [`Game`] and a [`Kernel`] of its own. Every loopfree game is one of these too.
//!
//! ```
//! use gamecensus::loopy::{Graph, Kernel, Outcome, Target::Vertex};
//! use gamecensus::{Notation, Store};
//!
//! // Left moves from the first vertex to the second, and Right moves back.
//! let mut graph = Graph::new();
//! graph.push([Vertex(1)], []);
//! graph.push([], [Vertex(0)]);
//!
//! let store = Store::new();
//! let mut kernel = Kernel::new(&store);
//! let tis = kernel.values(&graph)?[0];
//! assert_eq!(kernel.name(tis, Notation::Ascii)?, "1 & 0");
//! assert_eq!(kernel.outcome(tis)?, Outcome::PHat);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arcs;
mod colours;
mod component;
mod dense;
mod graph;
mod kernel;
mod names;
mod order;
mod outcome;
mod plumtree;
mod record;
mod simplest;
mod stops;
mod sum;
#[cfg(test)]
mod tests;

pub use graph::{Graph, Target};
pub use kernel::{Game, Kernel};
pub(crate) use names::NAMES;
pub use outcome::Outcome;
pub(crate) use record::Node;
