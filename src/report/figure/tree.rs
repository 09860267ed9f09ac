//! Trees of moves, with the root at the top.
//!
//! A position that several moves reach is drawn once for each, so a tree can be far larger than its
//! game. It is counted before it is built, and refused if it is too large.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::geometry::{Align, BLACK, Canvas, LINE, Pen, Point, Text, WHITE, between};
use super::{Figure, FigureError, Label, TooLarge};
use crate::multiplayer::{Form, Forms};
use crate::notation::Expander;
use crate::{Game, Kernel, Limit, Notation, Player, Store};

pub(crate) const MOST_POSITIONS: usize = 400;
/// Below the root, a number born after this day is a leaf.
const LAST_EXPANDED_DAY: u64 = 3;
/// Below the root, a form with more characters than this is a dot.
const LONGEST_FORM: usize = 16;
/// The least space between neighbours, and the least distance that a move slants.
const SPACE: f64 = 9.0;
const SLANT: f64 = 13.0;
/// How far along its edge a label sits.
const ALONG: f64 = 0.6;

/// A position and the moves from it. An empty label is drawn as a dot.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub label: Label,
    pub children: Vec<(Edge, Tree)>,
}

/// A move.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    /// Counted from 0, so that Left is 0 and Right is 1.
    pub player: usize,
    pub label: Option<Label>,
}

/// The tree of a game's canonical form.
pub(crate) fn game_tree(kernel: &mut Kernel<'_>, game: Game) -> Result<Tree, FigureError> {
    let store: &Store = kernel.store;
    let moves = |position: Game| {
        let is_late = store.birthday(position) > LAST_EXPANDED_DAY;
        let mut moves = Vec::new();
        if position == game || !is_late || store.as_number(position).is_none() {
            for player in Player::BOTH {
                moves.extend(store.options(position, player)?.map(|to| (player as usize, to)));
            }
        }
        Ok(moves)
    };
    check_size(game, &moves)?;
    Ok(grow(game, &moves, &mut |position| Label::game(kernel, position), false)?)
}

/// The tree of a form. With more than two players, each move has its player's number.
pub(crate) fn form_tree(forms: &Forms<'_>, form: Form) -> Result<Tree, FigureError> {
    let moves = |position: Form| {
        let of = |player| forms.options(position, player).map(move |to| (player, to));
        Ok((0..forms.players()).flat_map(of).collect())
    };
    check_size(form, &moves)?;
    let mut label = |position: Form| {
        let label = Label::text(&Expander::default().print(forms, position, Notation::Unicode)?);
        Ok(match label.plain.chars().count() {
            length if length > LONGEST_FORM && position != form => Label::default(),
            _ if label.plain.contains('…') => label,
            _ => Label::maths(
                label.plain,
                Expander::default().print(forms, position, Notation::Latex)?.to_string(),
            ),
        })
    };
    Ok(grow(form, &moves, &mut label, forms.players() > 2)?)
}

/// Each move from a position, as its player and where it leads.
type Moves<'a, T> = &'a dyn Fn(T) -> Result<Vec<(usize, T)>, Limit>;

/// Counts the tree a level at a time, with repeated positions taken together.
fn check_size<T: Copy + Eq + Hash>(root: T, moves: Moves<'_, T>) -> Result<(), FigureError> {
    let refusal = |size, is_exact| {
        Err(TooLarge { what: "positions", size, is_exact, limit: MOST_POSITIONS }.into())
    };
    let (mut level, mut size, mut work) = (FxHashMap::from_iter([(root, 1)]), 1_u64, 0);
    while !level.is_empty() {
        for (position, copies) in std::mem::take(&mut level) {
            for (_, next) in moves(position)? {
                work += 1;
                match size.checked_add(copies) {
                    Some(larger) if work < 100_000 => size = larger,
                    _ => return refusal(size, false),
                }
                *level.entry(next).or_default() += copies;
            }
        }
    }
    if size > MOST_POSITIONS as u64 { refusal(size, true) } else { Ok(()) }
}

fn grow<T: Copy>(
    position: T,
    moves: Moves<'_, T>,
    label: &mut dyn FnMut(T) -> Result<Label, Limit>,
    is_numbered: bool,
) -> Result<Tree, Limit> {
    let mut children = Vec::new();
    for (player, next) in moves(position)? {
        let edge = Edge { player, label: is_numbered.then(|| Label::number(player + 1)) };
        children.push((edge, grow(next, moves, label, is_numbered)?));
    }
    // Handles depend on the history of the store, and the picture must not.
    children.sort_by_cached_key(|(edge, child)| (edge.player, child.spelling()));
    Ok(Tree { label: label(position)?, children })
}

impl Tree {
    fn spelling(&self) -> String {
        let moves =
            self.children.iter().map(|(edge, to)| format!("{}{}", edge.player, to.spelling()));
        format!("{} ({})", self.label.plain, moves.format(""))
    }
}

/// Draws a tree. If only Left and Right move, their moves slant left and right. Otherwise each
/// player has a pen.
pub(crate) fn tree_figure(tree: &Tree) -> Result<Figure, FigureError> {
    let (mut waiting, mut positions, mut is_slanted) = (vec![tree], 0, true);
    while let Some(Tree { children, .. }) = waiting.pop() {
        positions += 1;
        is_slanted &= children.iter().all(|(edge, _)| edge.player < 2);
        waiting.extend(children.iter().map(|(_, child)| child));
    }
    TooLarge::check(positions, MOST_POSITIONS, "positions")?;
    let mut drops = Vec::new();
    let root = Placed::new(tree, 0, is_slanted, &mut drops);
    let (mut canvas, mut edge_labels) = (Canvas::default(), Vec::new());
    root.draw(&mut canvas, (0.0, 0.0), &drops, is_slanted, &mut edge_labels);
    for text in edge_labels {
        canvas.area(text.bounds().corners(), WHITE);
        canvas.text(text.label, text.at, text.align);
    }
    canvas.finish()
}

/// A subtree, laid out with its root at 0.
struct Placed<'a> {
    label: &'a Label,
    /// Each move, and how far to the right of the root it leads.
    children: Vec<(&'a Edge, f64, Placed<'a>)>,
    /// How far each level reaches to the left and to the right.
    contour: Vec<(f64, f64)>,
}

impl<'a> Placed<'a> {
    /// Packs the subtrees as closely as their contours allow, after Reingold and Tilford.
    /// `drops` gathers the height that the edges under each level need.
    fn new(tree: &'a Tree, depth: usize, is_slanted: bool, drops: &mut Vec<f64>) -> Self {
        drops.resize(drops.len().max(depth + 1), 0.0);
        let (mut children, mut contour) = (Vec::<(&Edge, f64, Self)>::new(), Vec::<Point>::new());
        for (edge, child) in tree.children.iter().sorted_by_key(|(edge, _)| edge.player) {
            let mut child = Self::new(child, depth + 1, is_slanted, drops);
            if let Some(label) = &edge.label {
                let half = child.contour[0].1.max(label.width() / 2.0 / ALONG + 3.0);
                child.contour[0] = (-half, half);
            }
            let clear = contour.iter().zip(&child.contour).map(|(old, new)| old.1 + SPACE - new.0);
            let mut x = clear.fold(0.0, f64::max);
            if let Some((_, last, _)) = children.last().filter(|last| last.0.player != edge.player)
            {
                x = x.max(last + 2.0 * SLANT);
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
            (Some(left), Some(right)) if is_slanted => left.midpoint(right),
            (Some(left), None) if is_slanted => left + SLANT,
            (None, Some(right)) if is_slanted => right - SLANT,
            _ => children.last().map_or(0.0, |last| last.1 / 2.0),
        };
        for (edge, x, _) in &mut children {
            *x -= root;
            let least = if edge.label.is_some() { 36.0 } else { 18.0 };
            drops[depth] = drops[depth].max((x.abs() / 3.0).clamp(least, 120.0));
        }
        let half = tree.label.width().max(4.0) / 2.0;
        let below = contour.into_iter().map(|(left, right)| (left - root, right - root));
        let contour = [(-half, half)].into_iter().chain(below).collect();
        Self { label: &tree.label, children, contour }
    }

    /// How far above and below its centre the edges of this position end.
    fn clearance(&self) -> f64 {
        if self.label.plain.is_empty() { 0.0 } else { LINE / 2.0 + 1.0 }
    }

    fn draw(
        &self,
        canvas: &mut Canvas,
        (x, y): Point,
        drops: &[f64],
        is_slanted: bool,
        edge_labels: &mut Vec<Text>,
    ) {
        for (edge, offset, child) in &self.children {
            let at = (x + offset, y - drops[0] - LINE - 2.0);
            let ends = [(x, y - self.clearance()), (at.0, at.1 + child.clearance())];
            let pen = Pen { width: 0.7, ..Pen::SERIES[edge.player % Pen::SERIES.len()] };
            canvas.line(ends, if is_slanted { Pen { dashes: &[], ..pen } } else { pen });
            edge_labels.extend(edge.label.clone().map(|label| {
                let at = between(ends[0], ends[1], ALONG);
                Text { label, at, align: Align::Middle, is_turned: false }
            }));
            child.draw(canvas, at, &drops[1..], is_slanted, edge_labels);
        }
        if self.label.plain.is_empty() {
            canvas.disc((x, y), 1.8, BLACK);
        } else {
            canvas.text(self.label.clone(), (x, y), Align::Middle);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::geometry::Shape;
    use super::super::tests::{day_two, legible_texts, threat};
    use super::*;
    use crate::Dyadic;

    #[test]
    fn left_moves_left_and_right_moves_right() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        for game in day_two(&mut kernel) {
            let figure = tree_figure(&game_tree(&mut kernel, game).unwrap()).unwrap();
            assert!(!legible_texts(&figure).is_empty());
            for shape in &figure.shapes {
                if let Shape::Line(ends, pen) = shape {
                    assert_eq!(ends[1].0 < ends[0].0, pen.colour == Pen::SERIES[0].colour);
                }
            }
        }
    }

    #[test]
    fn large_numbers_are_leaves_and_large_trees_are_refused() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let game = threat(&mut kernel, 1_000_000_000);
        assert!(game_tree(&mut kernel, game).unwrap().children[0].1.children.is_empty());
        for (nimber, size) in [(6, "has 729 positions"), (100_000, "at least 100000 positions")] {
            let game = kernel.number_up_star(Dyadic::ZERO, 0, nimber).unwrap();
            assert!(game_tree(&mut kernel, game).unwrap_err().to_string().contains(size));
        }
    }

    #[test]
    fn the_moves_of_three_players_are_numbered() {
        let store = Store::new();
        let mut forms = Forms::new(&store, 3).unwrap();
        let form = forms.form(&[vec![forms.zero()], vec![], vec![forms.zero()]]).unwrap();
        let figure = tree_figure(&form_tree(&forms, form).unwrap()).unwrap();
        assert_eq!(legible_texts(&figure), ["0", "0", "{0||0}", "1", "3"]);
    }
}
