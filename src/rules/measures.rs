//! The columns that a position has apart from its value, such as `stones` and `max_degree`.

use itertools::Itertools;

use super::{Description, Diagram, Position, Shape, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Rows,
    Columns,
    Stones,
    Vertices,
    Edges,
    MaxDegree,
}

impl Measure {
    pub(crate) fn name(self) -> &'static str {
        ["rows", "columns", "stones", "vertices", "edges", "max_degree"][self as usize]
    }

    /// Those that apply to the positions of a ruleset.
    pub(crate) fn all_for(rules: &Description) -> impl Iterator<Item = Self> {
        use Measure::*;
        let has_stones = rules.has_stones();
        let is_on_cells = matches!(rules.shape, Shape::Row | Shape::Grid | Shape::GridOrGraph);
        let is_on_graphs = matches!(rules.shape, Shape::GridOrGraph | Shape::Picture);
        [Rows, Columns, Stones, Vertices, Edges, MaxDegree].into_iter().filter(move |it| match it {
            Rows | Columns => is_on_cells,
            Stones => is_on_cells && has_stones,
            Vertices | Edges | MaxDegree => is_on_graphs,
        })
    }

    /// Only a grid has rows and columns. The graph of a position is without its blocked vertices.
    pub(crate) fn of(self, position: &Position) -> Option<u64> {
        let summands = position.summands().iter();
        let degrees = summands.clone().flat_map(degrees);
        Some(match (self, position) {
            (Self::Rows, Position::Grid(diagram)) => diagram.rows() as u64,
            (Self::Columns, Position::Grid(diagram)) => diagram.columns() as u64,
            (Self::Rows | Self::Columns, _) => return None,
            (Self::Stones, _) => summands.map(stones).sum(),
            (Self::Vertices, _) => degrees.count() as u64,
            (Self::Edges, _) => degrees.sum::<u64>() / 2,
            (Self::MaxDegree, _) => degrees.max().unwrap_or(0),
        })
    }
}

fn stones(position: &Position) -> u64 {
    let (Position::Grid(diagram) | Position::Graph(_, diagram)) = position else { return 0 };
    diagram.count(|symbol| matches!(symbol, Symbol::Left | Symbol::Right))
}

/// The degree of each vertex, in no order.
fn degrees(position: &Position) -> Vec<u64> {
    match position {
        Position::Grid(diagram) => {
            let width = diagram.columns();
            let cells = || diagram.cells().map(|(x, y, _)| (x, y * width + x));
            let across = cells().filter(|&(x, _)| x > 0).map(|(_, cell)| (cell - 1, cell));
            let down = cells().skip(width).map(|(_, cell)| (cell - width, cell));
            open_degrees(diagram, across.chain(down))
        }
        Position::Graph(graph, diagram) => open_degrees(diagram, graph.edges()),
        Position::Picture(picture) => {
            let counts = picture.edges.iter().flat_map(|edge| edge.ends).counts();
            counts.into_values().map(|degree| degree as u64).collect()
        }
        _ => Vec::new(),
    }
}

/// The degrees among the cells that are not blocked. Cells are numbered in reading order.
fn open_degrees(diagram: &Diagram, edges: impl Iterator<Item = (usize, usize)>) -> Vec<u64> {
    let is_open = diagram.cells().map(|(.., symbol)| symbol != Symbol::Blocked);
    let mut degrees = is_open.map(|is_open| is_open.then_some(0)).collect_vec();
    for (from, to) in edges {
        if let Ok([Some(one), Some(other)]) = degrees.get_disjoint_mut([from, to]) {
            *one += 1;
            *other += 1;
        }
    }
    degrees.into_iter().flatten().collect()
}
