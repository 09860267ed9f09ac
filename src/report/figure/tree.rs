//! Trees of moves, with the root at the top.
//!
//! A position that several moves reach is drawn once for each. `positions` draws it once in all.

use itertools::Itertools;

use super::board::MOST_MARKS;
use super::geometry::{CLEARANCE, Canvas, Pen, Point, WHITE, between};
use super::node::Node;
use super::page::Zoom;
use super::{Figure, FigureError, Label, Page, TooLarge};

pub(crate) const MOST_POSITIONS: usize = 400;
/// How far along its edge a label sits.
const ALONG: f64 = 0.6;

/// A position and the moves from it.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub node: Node,
    pub children: Vec<(Edge, Tree)>,
}

/// A move.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    /// Counted from 0, so that Left is 0 and Right is 1.
    pub player: usize,
    pub label: Option<Label>,
}

/// Draws a tree. If only Left and Right move, their moves slant left and right. Otherwise each
/// player has a pen.
pub(crate) fn tree_figure(tree: &Tree, page: Page) -> Result<Figure, FigureError> {
    let mut waiting = vec![tree];
    let mut positions = 0;
    let mut marks = 0;
    let mut is_slanted = true;
    while let Some(Tree { node, children }) = waiting.pop() {
        positions += 1;
        marks += node.marks();
        is_slanted &= children.iter().all(|(edge, _)| edge.player < 2);
        waiting.extend(children.iter().map(|(_, child)| child));
    }
    TooLarge::check(positions, MOST_POSITIONS, "positions")?;
    TooLarge::check(marks, MOST_MARKS, "cells")?;
    Ok(page.fit(|zoom| {
        let mut drawing = Drawing { is_slanted, zoom, ..Drawing::default() };
        let root = drawing.place(tree, 0);
        drawing.draw(&root, 0, (0.0, 0.0));
        for (label, at) in drawing.edge_labels {
            drawing.canvas.text_on(WHITE, label, at);
        }
        drawing.canvas
    }))
}

#[derive(Default)]
struct Drawing {
    is_slanted: bool,
    zoom: Zoom,
    /// The height that the edges under each level need.
    drops: Vec<f64>,
    canvas: Canvas,
    /// These are drawn last, so that no edge crosses them.
    edge_labels: Vec<(Label, Point)>,
}

/// A subtree, laid out with its root at 0.
struct Placed<'a> {
    node: &'a Node,
    /// Each move, and how far to the right of the root it leads.
    children: Vec<(&'a Edge, f64, Placed<'a>)>,
    /// How far each level reaches to the left and to the right.
    contour: Vec<(f64, f64)>,
}

impl Drawing {
    /// Packs the subtrees as closely as their contours allow, after Reingold and Tilford.
    fn place<'a>(&mut self, tree: &'a Tree, depth: usize) -> Placed<'a> {
        // The least space between neighbours, and the least distance that a move slants.
        let space = 3.0 + 6.0 * self.zoom.0;
        let slant = 4.0 + 9.0 * self.zoom.0;
        self.drops.resize(self.drops.len().max(depth + 1), 0.0);
        let mut children = Vec::<(&Edge, f64, Placed<'a>)>::new();
        let mut contour = Vec::<Point>::new();
        for (edge, child) in tree.children.iter().sorted_by_key(|(edge, _)| edge.player) {
            let mut child = self.place(child, depth + 1);
            if let Some(label) = &edge.label {
                let half = child.contour[0].1.max(label.width() / 2.0 / ALONG + 3.0);
                child.contour[0] = (-half, half);
            }
            let clear = contour.iter().zip(&child.contour).map(|(old, new)| old.1 + space - new.0);
            let mut x = clear.fold(0.0, f64::max);
            if let Some((_, last, _)) = children.last().filter(|last| last.0.player != edge.player)
            {
                x = x.max(last + 2.0 * slant);
            }
            for (level, &(left, right)) in child.contour.iter().enumerate() {
                match contour.get_mut(level) {
                    Some(reach) => reach.1 = x + right,
                    None => contour.push((x + left, x + right)),
                }
            }
            children.push((edge, x, child));
        }
        let places = |player| children.iter().filter(move |c| c.0.player == player).map(|c| c.1);
        let root = match (places(0).next_back(), places(1).next()) {
            (Some(left), Some(right)) if self.is_slanted => left.midpoint(right),
            (Some(left), None) if self.is_slanted => left + slant,
            (None, Some(right)) if self.is_slanted => right - slant,
            _ => children.last().map_or(0.0, |last| last.1 / 2.0),
        };
        for (edge, x, _) in &mut children {
            *x -= root;
            // An edge that goes far to one side needs more height.
            let least = if edge.label.is_some() { 26.0 } else { 8.0 };
            let best = (x.abs() / 3.0).clamp(least + 10.0, 120.0);
            let drop = least + (best - least) * self.zoom.1.min(1.0);
            self.drops[depth] = self.drops[depth].max(drop);
        }
        let half = tree.node.width().max(4.0) / 2.0;
        let below = contour.into_iter().map(|(left, right)| (left - root, right - root));
        let contour = [(-half, half)].into_iter().chain(below).collect();
        Placed { node: &tree.node, children, contour }
    }

    fn draw(&mut self, tree: &Placed<'_>, depth: usize, (x, y): Point) {
        for (edge, offset, child) in &tree.children {
            let at =
                (x + offset, y - self.drops[depth] - 2.0 * tree.node.clearance().max(CLEARANCE));
            let ends = [(x, y - tree.node.clearance()), (at.0, at.1 + child.node.clearance())];
            let pen = Pen::of_player(edge.player);
            self.canvas.line(ends, if self.is_slanted { Pen { dashes: &[], ..pen } } else { pen });
            if let Some(label) = &edge.label {
                self.edge_labels.push((label.clone(), between(ends[0], ends[1], ALONG)));
            }
            self.draw(child, depth + 1, at);
        }
        tree.node.draw(&mut self.canvas, (x, y));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::multiplayer::Forms;
    use crate::games::{Kernel, Store};
    use crate::report::figure::Positions;
    use crate::report::figure::geometry::Shape;
    use crate::report::figure::tests::{day_two, legible_texts};

    #[test]
    fn left_moves_left_and_right_moves_right() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        for game in day_two(&mut kernel) {
            let figure =
                Positions::of_game(&mut kernel, game).unwrap().tree(Page::default()).unwrap();
            assert!(!legible_texts(&figure).is_empty());
            for shape in &figure.shapes {
                if let Shape::Line(ends, pen) = shape {
                    assert_eq!(ends[1].0 < ends[0].0, pen.colour == Pen::SERIES[0].colour);
                }
            }
        }
    }

    #[test]
    fn the_moves_of_three_players_are_numbered() {
        let store = Store::new();
        let mut forms = Forms::new(&store, 3).unwrap();
        let form = forms.form(&[vec![forms.zero()], vec![], vec![forms.zero()]]).unwrap();
        let figure = Positions::of_form(&forms, form).unwrap().tree(Page::default()).unwrap();
        assert_eq!(legible_texts(&figure), ["0", "0", "{0||0}", "1", "3"]);
    }
}
