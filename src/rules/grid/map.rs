//! Which cells are neighbours: on a grid, or in a graph.

use derive_more::Deref;

use super::{Bits, Grid};
use crate::rules::Graph;

pub(crate) enum Map<B> {
    Grid,
    /// The neighbours of each vertex.
    Graph(Vec<B>),
}

impl<B: Bits> Map<B> {
    pub fn new(graph: Option<&Graph>) -> Self {
        let Some(graph) = graph else { return Self::Grid };
        let mut neighbours = vec![B::default(); graph.vertices];
        for (a, b) in graph.edges() {
            neighbours[a].insert(b as u32);
            neighbours[b].insert(a as u32);
        }
        Self::Graph(neighbours)
    }
}

/// A position on its map, as a game is shown it.
#[derive(Deref)]
pub(crate) struct View<'a, B, const N: usize> {
    #[deref(forward)]
    pub grid: &'a Grid<B, N>,
    pub(super) map: &'a Map<B>,
}

impl<B: Bits, const N: usize> View<'_, B, N> {
    /// As [`Grid::beside`], for a game that is also played on graphs.
    #[inline]
    pub fn neighbours(&self, cells: &B) -> B {
        let Map::Graph(neighbours) = self.map else { return self.beside(cells) };
        cells.places().fold(B::default(), |all, vertex| all.or(&neighbours[vertex as usize]))
    }

    /// The components of some cells, on the grid or in the graph.
    #[inline]
    pub fn connected<'s>(&'s self, cells: &'s B) -> impl Iterator<Item = B> {
        cells.components(move |part| match self.map {
            Map::Grid => cells.along_rows(self.beside(part)),
            Map::Graph(_) => self.neighbours(part),
        })
    }
}
