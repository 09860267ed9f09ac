//! Which cells are neighbours: on a grid, or in a graph.

use super::{Bits, Grid};
use crate::rules::Graph;

pub(in crate::rules) enum Map<B> {
    Grid,
    /// The neighbours of each vertex.
    Graph(Vec<B>),
}

impl<B: Bits> Map<B> {
    pub(in crate::rules) fn new(graph: Option<&Graph>) -> Self {
        let Some(graph) = graph else { return Self::Grid };
        let mut neighbours = vec![B::default(); graph.vertices()];
        for (a, b) in graph.edges() {
            neighbours[a] = neighbours[a].or(&B::cell(b as u32));
            neighbours[b] = neighbours[b].or(&B::cell(a as u32));
        }
        Self::Graph(neighbours)
    }

    /// The places that are next to any of these cells.
    #[inline]
    pub(in crate::rules) fn beside<const N: usize>(&self, board: &Grid<B, N>, cells: &B) -> B {
        match self {
            Self::Grid => board.beside(cells),
            Self::Graph(neighbours) => cells
                .places()
                .fold(B::default(), |all, vertex| all.or(&neighbours[vertex as usize])),
        }
    }
}
