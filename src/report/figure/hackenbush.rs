//! A picture of Hackenbush, standing on the ground. Lengths are in cells.
//!
//! Each vertex is as many steps high as it is edges from the ground, and a tree has no crossings.
//! An edge is an arc if a straight line would hide another edge, or run through a vertex.

use std::f64::consts::{PI, TAU};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::geometry::{BLACK, Canvas, Pen, Point, Rectangle, between, distance};
use super::graph_layout::{Neighbours, STEP};
use crate::rules::{Picture, Symbol};

/// How many straight pieces a curve has.
const PIECES: u32 = 16;
/// How far the ground reaches past the edges, and the room above the highest.
const BORDER: Point = (0.6, 0.2);

#[derive(Debug)]
pub(super) struct Bush {
    /// They are measured from the left end of the ground.
    edges: Vec<(Vec<Point>, Pen)>,
    vertices: Vec<Point>,
    pub size: Point,
}

/// Left is blue and solid, Right is red and dashed, and green is dotted.
fn pen(colour: Symbol) -> Pen {
    let (series, dashes): (usize, &[f64]) = match colour {
        Symbol::Left => (0, &[]),
        Symbol::Right => (1, &[2.6, 0.9]),
        _ => (2, &[0.9, 0.9]),
    };
    Pen { width: 1.3, dashes, ..Pen::SERIES[series] }
}

fn curve(at: impl Fn(f64) -> Point) -> Vec<Point> {
    (0..=PIECES).map(|piece| at(f64::from(piece) / f64::from(PIECES))).collect()
}

/// A curve whose middle is `bulge` to the left of the straight way.
fn arc(from: Point, to: Point, bulge: f64) -> Vec<Point> {
    let length = distance(from, to);
    curve(|along| {
        let (x, y) = between(from, to, along);
        let aside = bulge * (PI * along).sin() / length;
        (x - aside * (to.1 - from.1), y + aside * (to.0 - from.0))
    })
}

/// The way of an edge that has `earlier` others between the same ends, of `copies` in all.
fn way(from: Point, to: Point, earlier: usize, copies: usize) -> Vec<Point> {
    let outward = (earlier + 1) as f64 / copies as f64;
    if from == to {
        let radius = 0.15 + 0.3 * outward;
        return curve(|along| {
            let (sine, cosine) = (TAU * along).sin_cos();
            (from.0 + radius * sine, from.1 + radius * (1.0 - cosine))
        });
    }
    let are_neighbours = distance(from, to) < 1.1 * STEP;
    if from.1 == to.1 && (copies > 1 || !are_neighbours) {
        // It bends upward, over any vertices between its ends.
        return arc(from, to, 0.7 * outward * (to.0 - from.0).signum());
    }
    if copies == 1 {
        return vec![from, to];
    }
    arc(from, to, 0.9 * (earlier as f64 / (copies - 1) as f64 - 0.5))
}

impl Bush {
    pub(super) fn new(picture: &Picture) -> Self {
        let mut numbers = IndexSet::from([Picture::GROUND]);
        let mut ends = Vec::new();
        for edge in &picture.edges {
            let [from, to] = edge.ends.map(|end| numbers.insert_full(end).0);
            ends.push((from.min(to), from.max(to)));
        }
        let places = Neighbours::new(numbers.len(), &ends).search(0).in_layers();
        let copies = ends.iter().counts();
        let mut seen = FxHashMap::<(usize, usize), usize>::default();
        let mut edges = Vec::new();
        let mut vertices = places[1..].to_vec();
        for (pair, edge) in ends.iter().zip(&picture.edges) {
            // An edge meets the ground under its other end, and a loop to the left of all else.
            let (from, to) = match *pair {
                (0, 0) => ((-STEP, 0.0), (-STEP, 0.0)),
                (0, to) => ((places[to].0, 0.0), places[to]),
                (from, to) => (places[from], places[to]),
            };
            vertices.extend((pair.0 == 0).then_some(from));
            let earlier = seen.entry(*pair).or_default();
            edges.push((way(from, to, *earlier, copies[pair]), pen(edge.colour)));
            *earlier += 1;
        }
        let points = edges.iter().flat_map(|edge| edge.0.clone()).collect_vec();
        let bounds = Rectangle::holding(&points).unwrap_or(Rectangle::around((0.0, 0.0), 0.0));
        for point in edges.iter_mut().flat_map(|edge| &mut edge.0).chain(&mut vertices) {
            point.0 += BORDER.0 - bounds.low.0;
        }
        Self { edges, vertices, size: (bounds.size().0 + 2.0 * BORDER.0, bounds.high.1 + BORDER.1) }
    }

    /// `at` gives the place on the canvas of a point of the picture.
    pub(super) fn draw(&self, canvas: &mut Canvas, at: impl Fn(Point) -> Point) {
        canvas.line([at((0.0, 0.0)), at((self.size.0, 0.0))], Pen { width: 0.7, ..Pen::THIN });
        for (points, pen) in &self.edges {
            canvas.line(points.iter().copied().map(&at), *pen);
        }
        for &vertex in &self.vertices {
            canvas.disc(at(vertex), 1.3, BLACK);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::{AnyRules, Position};

    #[test]
    fn every_edge_has_its_own_way_and_none_is_under_the_ground() {
        let text = "0-1:x,0-1:o,1-2:g,1-3:x,1-4:x,2-4:o,2-3:g,4-4:x,4-4:o,0-0:g,0-5:o,5-4:x";
        let position = AnyRules::read("hackenbush").unwrap().read_position(text).unwrap();
        let Position::Picture(picture) = position else { panic!("{position:?}") };
        let bush = Bush::new(&picture);
        let middle = |way: &[Point]| between(way[(way.len() - 1) / 2], way[way.len() / 2], 0.5);
        let middles = bush.edges.iter().map(|edge| middle(&edge.0)).collect_vec();
        assert_eq!(middles.len(), 12);
        for (&a, &b) in middles.iter().chain(&bush.vertices[..5]).tuple_combinations() {
            assert!(distance(a, b) > 0.25, "{a:?} {b:?}");
        }
        let mut points = bush.edges.iter().flat_map(|edge| &edge.0);
        assert!(points.all(|&(x, y)| x > 0.0 && x < bush.size.0 && y > -1e-9 && y < bush.size.1));
    }
}
