//! Where the vertices of a graph go. Lengths are in cells.
//!
//! Each component is laid out alone. One with a familiar shape gets that shape, and any other tree
//! hangs from its centre, so no forest has a crossing. The rest are left to [`stress`].

use std::f64::consts::TAU;

use itertools::Itertools;

use super::geometry::{Point, Rectangle};
use super::stress;

/// The distance between neighbours.
pub(super) const STEP: f64 = 1.6;
/// Components wrap into another row past this width, or that of the widest.
const ROW_WIDTH: f64 = 16.0;

/// The neighbours of each vertex.
pub(super) struct Neighbours(pub Vec<Vec<usize>>);

impl Neighbours {
    pub(super) fn new(vertices: usize, edges: &[(usize, usize)]) -> Self {
        let mut lists = vec![Vec::new(); vertices];
        for &(from, to) in edges {
            lists[from].push(to);
            lists[to].push(from);
        }
        Self(lists)
    }

    pub(super) fn edges(&self) -> Vec<(usize, usize)> {
        let all = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(from, list)| list.iter().map(move |&to| (from, to)));
        all.filter(|(from, to)| from < to).collect()
    }

    /// The vertices that `root` reaches, nearest first, and the tree of the shortest ways to them.
    pub(super) fn search(&self, root: usize) -> Search {
        let mut depths = vec![None; self.0.len()];
        depths[root] = Some(0);
        let mut children = vec![Vec::new(); self.0.len()];
        let mut order = vec![root];
        let mut next = 0;
        while let Some(&vertex) = order.get(next) {
            for &neighbour in &self.0[vertex] {
                if depths[neighbour].is_none() {
                    depths[neighbour] = depths[vertex].map(|depth| depth + 1);
                    children[vertex].push(neighbour);
                    order.push(neighbour);
                }
            }
            next += 1;
        }
        Search {
            order,
            depths: depths.into_iter().map(Option::unwrap_or_default).collect(),
            children,
        }
    }

    /// The graph on some vertices, which must be in order. They are numbered anew from 0.
    fn within(&self, vertices: &[usize]) -> Self {
        let renumbered =
            |list: &[usize]| list.iter().filter_map(|it| vertices.binary_search(it).ok()).collect();
        Self(vertices.iter().map(|&vertex| renumbered(&self.0[vertex])).collect())
    }

    /// All the vertices in their order along the graph, if it is a path or a cycle.
    fn walk(&self) -> Option<Vec<usize>> {
        if self.0.iter().any(|list| list.len() > 2) {
            return None;
        }
        let mut walk = vec![self.0.iter().position(|list| list.len() < 2).unwrap_or(0)];
        while let Some(&next) = self.0[*walk.last()?].iter().find(|it| !walk.contains(it)) {
            walk.push(next);
        }
        (walk.len() == self.0.len()).then_some(walk)
    }
}

pub(super) struct Search {
    pub order: Vec<usize>,
    pub depths: Vec<usize>,
    pub children: Vec<Vec<usize>>,
}

impl Search {
    /// Places for its tree, which grows upward from the root. Each subtree has a strip to itself, as
    /// wide as it has leaves, so no two edges of the tree cross.
    pub(super) fn in_layers(&self) -> Vec<Point> {
        let mut leaves = vec![1; self.depths.len()];
        for &vertex in self.order.iter().rev() {
            let below: usize = self.children[vertex].iter().map(|&child| leaves[child]).sum();
            leaves[vertex] = below.max(1);
        }
        let mut strip_starts = vec![0; self.depths.len()];
        for &vertex in &self.order {
            let mut start = strip_starts[vertex];
            for &child in &self.children[vertex] {
                strip_starts[child] = start;
                start += leaves[child];
            }
        }
        let mut places = vec![(0.0, 0.0); self.depths.len()];
        for &vertex in self.order.iter().rev() {
            let children = &self.children[vertex];
            let x = match children.first().zip(children.last()) {
                Some((&first, &last)) => f64::midpoint(places[first].0, places[last].0),
                None => strip_starts[vertex] as f64 * STEP,
            };
            places[vertex] = (x, self.depths[vertex] as f64 * STEP);
        }
        places
    }
}

/// A place for each vertex. The components are in rows, in the order of their least vertices.
pub(super) fn places(vertices: usize, edges: &[(usize, usize)]) -> Vec<Point> {
    let graph = Neighbours::new(vertices, edges);
    let mut places = vec![None; vertices];
    let mut corner = (0.0, 0.0);
    let mut row_height = 0.0_f64;
    while let Some(first) = places.iter().position(Option::is_none) {
        let members = graph.search(first).order.into_iter().sorted().collect_vec();
        let own_places = connected(&graph.within(&members));
        let bounds = Rectangle::holding(&own_places).expect("a component has a vertex");
        let (width, height) = bounds.size();
        if corner.0 > 0.0 && corner.0 + width > ROW_WIDTH {
            corner = (0.0, corner.1 - row_height - STEP);
            row_height = 0.0;
        }
        for (member, (x, y)) in members.into_iter().zip(own_places) {
            places[member] = Some((corner.0 + x - bounds.low.0, corner.1 + y - bounds.high.1));
        }
        corner.0 += width + STEP;
        row_height = row_height.max(height);
    }
    places.into_iter().flatten().collect()
}

fn connected(graph: &Neighbours) -> Vec<Point> {
    let size = graph.0.len();
    let edges = graph.edges().len();
    let is_tree = edges + 1 == size;
    if let Some(walk) = graph.walk() {
        return if is_tree { in_rows(size, &[walk]) } else { on_circle(size, &walk, 0.0) };
    }
    if let Some(rim) = rim(graph) {
        return on_circle(size, &rim, STEP);
    }
    if is_tree {
        let places = graph.search(centre(graph)).in_layers();
        return places.into_iter().map(|(x, y)| (x, -y)).collect();
    }
    let depths = graph.search(0).depths;
    let (even, odd): (Vec<_>, Vec<_>) = (0..size).partition(|&it| depths[it].is_multiple_of(2));
    let is_bipartite = graph.edges().iter().all(|&(from, to)| depths[from] != depths[to]);
    if is_bipartite && edges == even.len() * odd.len() {
        return in_rows(size, &[even, odd]);
    }
    let circle = on_circle(size, &Vec::from_iter(0..size), 0.0);
    if edges == size * (size - 1) / 2 { circle } else { stress::improved(graph, circle) }
}

/// The vertices around the hub, in order, if the graph is a star, a wheel or a fan.
fn rim(graph: &Neighbours) -> Option<Vec<usize>> {
    let size = graph.0.len();
    let hub = graph.0.iter().position(|list| list.len() + 1 == size)?;
    let others = (0..size).filter(|&vertex| vertex != hub).collect_vec();
    let rest = graph.within(&others);
    if rest.edges().is_empty() {
        return Some(others);
    }
    Some(rest.walk()?.into_iter().map(|place| others[place]).collect())
}

/// The middle of a longest path in a tree.
fn centre(tree: &Neighbours) -> usize {
    let furthest = |search: &Search| search.order[search.order.len() - 1];
    let from_start = tree.search(furthest(&tree.search(0)));
    let from_end = tree.search(furthest(&from_start));
    let reach = |&vertex: &usize| from_start.depths[vertex].max(from_end.depths[vertex]);
    (0..tree.0.len()).min_by_key(reach).unwrap_or(0)
}

/// Each row is centred, and the first is at the top.
fn in_rows(size: usize, rows: &[Vec<usize>]) -> Vec<Point> {
    let mut places = vec![(0.0, 0.0); size];
    for (level, row) in rows.iter().enumerate() {
        for (place, &vertex) in row.iter().enumerate() {
            let x = place as f64 - row.len() as f64 / 2.0;
            places[vertex] = (x * STEP, -1.5 * STEP * level as f64);
        }
    }
    places
}

/// The vertices of `rim` go clockwise from the top, and any other is at the centre.
fn on_circle(size: usize, rim: &[usize], least_radius: f64) -> Vec<Point> {
    let angle = TAU / rim.len() as f64;
    let radius = (STEP / 2.0 / (angle / 2.0).sin()).max(least_radius);
    // A square stands on its side.
    let start = if rim.len() == 4 { -angle / 2.0 } else { 0.0 };
    let mut places = vec![(0.0, 0.0); size];
    for (place, &vertex) in rim.iter().enumerate() {
        let (sine, cosine) = (start + angle * place as f64).sin_cos();
        places[vertex] = (radius * sine, radius * cosine);
    }
    places
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::super::stress::Faults;
    use super::*;

    fn faults(size: usize, edges: &[(usize, usize)]) -> Faults {
        Faults::of(&places(size, edges), edges)
    }

    #[test]
    fn no_forest_has_a_crossing() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let size = random.random_range(1..40);
            let mut names = Vec::from_iter(0..size);
            names.shuffle(&mut random);
            let mut edges = Vec::new();
            for vertex in 1..size {
                if random.random_ratio(9, 10) {
                    edges.push((names[random.random_range(0..vertex)], names[vertex]));
                }
            }
            assert_eq!(faults(size, &edges).crossings, 0, "{edges:?}");
        }
    }

    #[test]
    fn cycles_wheels_and_grids_are_plane_however_they_are_numbered() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        for size in [6, 9, 12, 15] {
            let mut names = Vec::from_iter(0..size);
            names.shuffle(&mut random);
            let cycle = (1..size).circular_tuple_windows().collect_vec();
            let wheel = (1..size).map(|rim| (0, rim)).chain(cycle.clone()).collect();
            let across = (0..size).filter(|it| it % 3 < 2).map(|it| (it, it + 1));
            let grid = across.chain((3..size).map(|it| (it - 3, it))).collect();
            for edges in [cycle, wheel, grid] {
                let edges = edges.iter().map(|&(from, to)| (names[from], names[to])).collect_vec();
                assert_eq!(faults(size, &edges), Faults::default(), "{edges:?}");
            }
        }
    }

    #[test]
    fn no_edge_of_a_small_graph_runs_through_a_vertex() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
        for _ in 0..300 {
            let size = random.random_range(4..9);
            let pairs = (0..size).tuple_combinations();
            let edges = pairs.filter(|_| random.random_ratio(1, 2)).collect_vec();
            assert_eq!(faults(size, &edges).collisions, 0, "{edges:?}");
        }
        let complete = (0..5).tuple_combinations().collect_vec();
        assert_eq!(faults(5, &complete).crossings, 5);
    }
}
