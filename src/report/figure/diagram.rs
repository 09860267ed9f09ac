//! Labels on levels, joined by lines: a Hasse diagram, or the positions of a game.
//!
//! An edge that passes a level bends there, at a *slot* of its own, so it never runs through a
//! label. A diagram with a mirror is folded along level 0 before it is laid out. A label or a bend
//! then shares its slot with its image, and the drawing is exactly symmetric.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::geometry::{Align, BLACK, Canvas, LINE, Pen, Point, WHITE, between};
use super::layers::Layers;
use super::page::Zoom;
use super::{Figure, FigureError, Label, Page, TooLarge};

/// Past these, a figure is no longer legible on a page of any size.
pub(super) const MOST_LABELS: usize = 150;
const MOST_SEGMENTS: usize = 2000;
/// How far above and below its level an edge ends.
const CLEARANCE: f64 = LINE / 2.0 + 1.0;

pub(super) struct Diagram<'a> {
    /// An empty label is drawn as a dot.
    pub labels: &'a [Label],
    /// Each label's level. Without a mirror, none is negative.
    pub levels: &'a [isize],
    pub edges: Vec<Link>,
    /// Each label's image, which is on the opposite level. Only labels on level 0 are their own
    /// images, and the image of an edge must be an edge.
    pub mirror: Option<&'a [usize]>,
    pub legend: Vec<(Pen, Label)>,
}

/// An edge from one label to another on a higher level.
pub(super) struct Link {
    pub low: usize,
    pub high: usize,
    pub pen: Pen,
    pub label: Option<Label>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Label(usize),
    /// An edge, and the level that it passes.
    Bend(usize, isize),
}

/// A slot, as its index, and the level at which it is used.
type Stop = (usize, isize);

struct Layout {
    slots: IndexSet<Slot>,
    /// Where each label is, and where each edge goes.
    labels: Vec<Stop>,
    paths: Vec<Vec<Stop>>,
    layers: Layers,
}

impl Diagram<'_> {
    pub(super) fn figure(&self, page: Page) -> Result<Figure, FigureError> {
        let span = |edge: &Link| self.levels[edge.high].abs_diff(self.levels[edge.low]);
        TooLarge::check(self.edges.iter().map(span).sum(), MOST_SEGMENTS, "line segments")?;
        let layout = self.layout();
        Ok(page.fit(|zoom| self.draw(&layout, zoom)))
    }

    fn layout(&self) -> Layout {
        let image = |label: usize| self.mirror.map_or(label, |mirror| mirror[label]);
        let edge_between: FxHashMap<_, _> =
            self.edges.iter().enumerate().map(|(index, it)| ((it.low, it.high), index)).collect();
        let mut slots = IndexSet::new();
        let mut labels = Vec::new();
        for (label, &level) in self.levels.iter().enumerate() {
            let upper = if level < 0 { image(label) } else { label };
            labels.push((slots.insert_full(Slot::Label(upper)).0, level));
        }
        let mut paths = Vec::new();
        for (edge, &Link { low, high, .. }) in self.edges.iter().enumerate() {
            let mut path = vec![labels[low]];
            for level in self.levels[low] + 1..self.levels[high] {
                let edge_image = || edge_between[&(image(high), image(low))];
                let upper = match level {
                    1.. => edge,
                    0 => edge.min(edge_image()),
                    _ => edge_image(),
                };
                path.push((slots.insert_full(Slot::Bend(upper, level.abs())).0, level));
            }
            path.push(labels[high]);
            paths.push(path);
        }
        let level_of = |slot: &Slot| match *slot {
            Slot::Label(label) => self.levels[label].unsigned_abs(),
            Slot::Bend(_, level) => level.unsigned_abs(),
        };
        // The segments below level 0 are the images of those above it.
        let segments = paths.iter().flat_map(|path| path.iter().tuple_windows());
        let upper = segments.filter(|(low, _)| low.1 >= 0).map(|(low, high)| (low.0, high.0));
        let layers = Layers::new(&slots.iter().map(level_of).collect_vec(), upper);
        Layout { slots, labels, paths, layers }
    }

    /// The room that each slot takes on its level.
    fn widths(&self, layout: &Layout, zoom: f64) -> Vec<f64> {
        let mut widths = vec![3.0 + 5.0 * zoom; layout.slots.len()];
        for (label, &(slot, _)) in self.labels.iter().zip(&layout.labels) {
            let width = label.width().max(8.0 + 22.0 * zoom) + 3.0 + 9.0 * zoom;
            widths[slot] = widths[slot].max(width);
        }
        widths
    }

    fn draw(&self, layout: &Layout, zoom: Zoom) -> Canvas {
        let centres = layout.layers.centres(&self.widths(layout, zoom.0));
        let segments = layout.paths.iter().flat_map(|path| path.iter().tuple_windows());
        let longest =
            segments.map(|(a, b)| (centres[a.0] - centres[b.0]).abs()).fold(0.0, f64::max);
        let least = if self.edges.iter().any(|edge| edge.label.is_some()) { 28.0 } else { 9.0 };
        let best = (longest / 5.0).clamp(least + 12.0, 70.0);
        let pitch = least + (best - least) * zoom.1.min(1.0) + 2.0 * CLEARANCE;
        let place = |(slot, level): Stop| (centres[slot], level as f64 * pitch);
        let end = |label: usize, side: f64| {
            let (x, y) = place(layout.labels[label]);
            (x, if self.labels[label].plain.is_empty() { y } else { y + side * CLEARANCE })
        };

        let mut canvas = Canvas::default();
        let mut edge_labels = Vec::<(&Label, Point)>::new();
        for (edge, path) in self.edges.iter().zip(&layout.paths) {
            let mut points = vec![end(edge.low, 1.0)];
            for (below, &bend, above) in path.iter().tuple_windows() {
                // An edge and its image share a slot on level 0. They cross there, in plain view.
                let heading = if bend.1 == 0 { centres[above.0] - centres[below.0] } else { 0.0 };
                let (x, y) = place(bend);
                let slant = heading.clamp(-2.0, 2.0);
                points.extend([(x - slant, y - CLEARANCE), (x + slant, y + CLEARANCE)]);
            }
            points.push(end(edge.high, -1.0));
            if let (Some(label), [.., below, top]) = (&edge.label, &points[..]) {
                edge_labels.push((label, between(*top, *below, 0.6)));
            }
            canvas.line(points, edge.pen);
        }
        for (label, at) in edge_labels {
            canvas.text_on(WHITE, label.clone(), at);
        }
        for (label, &stop) in self.labels.iter().zip(&layout.labels) {
            if label.plain.is_empty() {
                canvas.disc(place(stop), 1.8, BLACK);
            } else {
                canvas.text(label.clone(), place(stop), Align::Middle);
            }
        }
        let corner = canvas.bounds().low;
        canvas.legend((corner.0, corner.1 - LINE), self.legend.iter().cloned());
        canvas
    }
}
