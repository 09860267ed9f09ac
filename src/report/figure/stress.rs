//! The layout of a connected graph of no familiar shape, by stress majorization.
//!
//! Each vertex is moved again and again to where its distances on the page best match those in the
//! graph. That is tried from a few seeded starts, and the result with the fewest faults is kept.

use std::f64::consts::FRAC_PI_2;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::geometry::{Point, Rectangle, between, distance};
use super::graph_layout::{Neighbours, STEP};

/// A graph with more edges than this is left as it was given.
const MOST_EDGES: usize = 300;
const STARTS: usize = 8;
const ROUNDS: usize = 120;
/// No edge should pass closer to the centre of a vertex than this, which is a stone's radius.
const REACH: f64 = 0.4;

/// What makes a drawing hard to read, with the worse first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Faults {
    /// How often an edge runs through a vertex that is not one of its ends.
    pub collisions: usize,
    pub crossings: usize,
}

impl Faults {
    pub(super) fn of(places: &[Point], edges: &[(usize, usize)]) -> Self {
        let ends = |&(from, to): &(usize, usize)| [places[from], places[to]];
        let collides = |&(vertex, edge): &(usize, &(usize, usize))| {
            vertex != edge.0 && vertex != edge.1 && clearance(places[vertex], ends(edge)) < REACH
        };
        let crosses = |&(a, b): &([Point; 2], [Point; 2])| separates(a, b) && separates(b, a);
        Self {
            collisions: (0..places.len()).cartesian_product(edges).filter(collides).count(),
            crossings: edges.iter().map(ends).tuple_combinations().filter(crosses).count(),
        }
    }
}

/// The distance from a point to a segment.
fn clearance(point: Point, [from, to]: [Point; 2]) -> f64 {
    let along = (point.0 - from.0) * (to.0 - from.0) + (point.1 - from.1) * (to.1 - from.1);
    let fraction = along / distance(from, to).powi(2);
    distance(point, between(from, to, fraction.clamp(0.0, 1.0)))
}

/// Whether two points are strictly on opposite sides of a line.
fn separates([from, to]: [Point; 2], points: [Point; 2]) -> bool {
    let side = |(x, y): Point| (to.0 - from.0) * (y - from.1) - (to.1 - from.1) * (x - from.0);
    side(points[0]) * side(points[1]) < -1e-9
}

/// The best layout that is found, which may be the one that is given.
pub(super) fn improved(graph: &Neighbours, given: Vec<Point>) -> Vec<Point> {
    let edges = graph.edges();
    if edges.len() > MOST_EDGES {
        return given;
    }
    let size = given.len();
    let distances = (0..size).map(|vertex| graph.search(vertex).depths).collect_vec();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut layouts = Vec::new();
    for _ in 0..STARTS {
        let mut places = (0..size).map(|_| (random.random(), random.random())).collect_vec();
        (0..ROUNDS).for_each(|_| relax(&mut places, &distances));
        let layout = upright(spaced(places), &edges);
        if Faults::of(&layout, &edges) == Faults::default() {
            return layout;
        }
        layouts.push(layout);
    }
    layouts.push(given);
    layouts.into_iter().min_by_key(|layout| Faults::of(layout, &edges)).expect("one was given")
}

/// Moves each vertex to the mean of where the others would have it. Near ones count for more.
fn relax(places: &mut [Point], distances: &[Vec<usize>]) {
    for vertex in 0..places.len() {
        let mut sum = (0.0, 0.0);
        let mut weights = 0.0;
        for other in (0..places.len()).filter(|&other| other != vertex) {
            let wanted = distances[vertex][other] as f64;
            let actual = distance(places[vertex], places[other]).max(1e-9);
            let (x, y) = between(places[other], places[vertex], wanted / actual);
            let weight = wanted.powi(-2);
            sum = (sum.0 + weight * x, sum.1 + weight * y);
            weights += weight;
        }
        places[vertex] = (sum.0 / weights, sum.1 / weights);
    }
}

/// Enlarges a layout until its nearest vertices are a step apart, but to at most twice the usual.
fn spaced(places: Vec<Point>) -> Vec<Point> {
    let gaps = places.iter().tuple_combinations().map(|(&a, &b)| distance(a, b));
    let factor = STEP / gaps.fold(f64::INFINITY, f64::min).max(0.5);
    places.into_iter().map(|(x, y)| (x * factor, y * factor)).collect()
}

/// Turns a layout so that its edges are most nearly level or upright, and it is wider than tall.
fn upright(places: Vec<Point>, edges: &[(usize, usize)]) -> Vec<Point> {
    // Directions that differ by right angles agree once they are multiplied by 4.
    let mut sum = (0.0, 0.0);
    for &(from, to) in edges {
        let direction = f64::atan2(places[to].1 - places[from].1, places[to].0 - places[from].0);
        let (sine, cosine) = (4.0 * direction).sin_cos();
        sum = (sum.0 + cosine, sum.1 + sine);
    }
    let tilt = f64::atan2(sum.1, sum.0) / 4.0;
    let turned = |angle: f64| {
        let (sine, cosine) = angle.sin_cos();
        places.iter().map(|(x, y)| (x * cosine - y * sine, x * sine + y * cosine)).collect_vec()
    };
    let level = turned(-tilt);
    let (width, height) = Rectangle::holding(&level).map_or((0.0, 0.0), Rectangle::size);
    if width >= height { level } else { turned(FRAC_PI_2 - tilt) }
}
