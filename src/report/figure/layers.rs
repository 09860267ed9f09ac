//! The layout of a graph in horizontal layers, after Sugiyama, Tagawa and Toda.
//!
//! First each layer is ordered so that few edges cross. Then each node is moved towards its
//! neighbours, as far as that order and the widths of the nodes allow.

use itertools::Itertools;

use super::geometry::spread;

/// A graph whose edges all join neighbouring layers.
#[derive(Clone)]
pub(super) struct Layers {
    /// The nodes of each layer, from left to right.
    order: Vec<Vec<usize>>,
    /// Each node's neighbours in the layer below, and in the layer above.
    neighbours: Vec<[Vec<usize>; 2]>,
    /// Each node's index in its layer.
    places: Vec<usize>,
}

impl Layers {
    /// Orders the layers for few crossings. Each edge is its lower node and its upper node.
    pub(super) fn new(levels: &[usize], edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut order = vec![Vec::new(); levels.iter().max().map_or(0, |top| top + 1)];
        let mut places = Vec::new();
        for (node, &level) in levels.iter().enumerate() {
            places.push(order[level].len());
            order[level].push(node);
        }
        let mut neighbours = vec![[Vec::new(), Vec::new()]; levels.len()];
        for (low, high) in edges {
            neighbours[high][0].push(low);
            neighbours[low][1].push(high);
        }
        let mut layers = Self { order, neighbours, places };
        let sweeps = (0..24).map(|sweep| {
            layers.sort_by_neighbours(sweep % 2);
            layers.swap_neighbours();
            layers.clone()
        });
        sweeps.min_by_key(|it| (it.crossings(), it.order.clone())).expect("there are sweeps")
    }

    /// Sorts each layer by the mean place of each node's neighbours on one side: 0 is below, and 1
    /// is above. The sweep starts from that side.
    fn sort_by_neighbours(&mut self, side: usize) {
        let count = self.order.len();
        for level in (0..count).map(|step| if side == 0 { step } else { count - 1 - step }) {
            let key = |node: usize| {
                let places = self.neighbours[node][side].iter().map(|&n| self.places[n] as f64);
                mean(places).unwrap_or(self.places[node] as f64)
            };
            self.order[level].sort_by(|&a, &b| key(a).total_cmp(&key(b)));
            for (place, &node) in self.order[level].iter().enumerate() {
                self.places[node] = place;
            }
        }
    }

    fn swap_neighbours(&mut self) {
        for level in 0..self.order.len() {
            for place in 1..self.order[level].len() {
                let (a, b) = (self.order[level][place - 1], self.order[level][place]);
                if self.crossed(b, a) < self.crossed(a, b) {
                    self.order[level].swap(place - 1, place);
                    self.places.swap(a, b);
                }
            }
        }
    }

    /// The crossings between the edges of two nodes, when `left` is left of `right`.
    fn crossed(&self, left: usize, right: usize) -> usize {
        let sides = self.neighbours[left].iter().zip(&self.neighbours[right]);
        let pairs = sides.flat_map(|(left, right)| left.iter().cartesian_product(right));
        pairs.filter(|&(&a, &b)| self.places[a] > self.places[b]).count()
    }

    fn crossings(&self) -> usize {
        let pairs = self.order.iter().flat_map(|layer| layer.iter().tuple_combinations());
        // Each crossing is seen from above and from below.
        pairs.map(|(&left, &right)| self.crossed(left, right)).sum::<usize>() / 2
    }

    /// Each node's horizontal centre, near those of its neighbours, given the room that it needs.
    /// No layer reaches beyond the widest one.
    pub(super) fn centres(&self, widths: &[f64]) -> Vec<f64> {
        let mut centres = vec![0.0; widths.len()];
        let width_of = |layer: &Vec<usize>| layer.iter().map(|&node| widths[node]).sum::<f64>();
        let reach = self.order.iter().map(width_of).fold(0.0, f64::max) / 2.0;
        for _ in 0..12 {
            let before = centres.clone();
            for layer in &self.order {
                let wanted = |&node: &usize| {
                    let near = self.neighbours[node].iter().flatten().chain([&node]);
                    (mean(near.map(|&other| before[other])).unwrap_or(0.0), widths[node])
                };
                let places = spread(&layer.iter().map(wanted).collect_vec());
                let mut leftmost = -reach;
                let slack = 2.0 * reach - width_of(layer);
                for (&node, x) in layer.iter().zip(places) {
                    let least = leftmost + widths[node] / 2.0;
                    centres[node] = x.clamp(least, least + slack);
                    leftmost += widths[node];
                }
            }
        }
        centres
    }
}

fn mean(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_forced_crossings_remain() {
        let levels = [0, 0, 0, 1, 1, 1];
        let edges = [(0, 5), (1, 4), (2, 3), (0, 3)];
        assert_eq!(Layers::new(&levels, edges.into_iter()).crossings(), 0);
        assert_eq!(Layers::new(&levels, (0..2).cartesian_product(3..5)).crossings(), 1);
    }
}
