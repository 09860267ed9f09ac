//! What stands for a position in a tree or a diagram.

use std::sync::Arc;

use super::Label;
use super::board::Board;
use super::geometry::{Align, BLACK, CLEARANCE, Canvas, LINE, Pen, Point, Rectangle};

/// The side of a cell of a node's board.
pub(super) const CELL: f64 = 8.0;
/// A position that is text has a box this far from it, to tell it from the value under it.
const PADDING: f64 = 3.0;

/// A label, which may be under a board. An empty label with no board is drawn as a dot.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub label: Label,
    /// The board, and the height that is kept for it. That is the same throughout a figure, so that
    /// no edge to a short board runs through a tall one.
    pub(super) board: Option<(Arc<Board>, f64)>,
}

impl From<Label> for Node {
    fn from(label: Label) -> Self {
        Self { label, board: None }
    }
}

impl Node {
    pub(super) fn width(&self) -> f64 {
        let board_width = match &self.board {
            Some((board, _)) if board.is_text() => board.size(CELL).0 + 2.0 * PADDING,
            Some((board, _)) => board.size(CELL).0,
            None => 0.0,
        };
        board_width.max(self.label.width())
    }

    /// How far above and below its centre its edges end.
    pub(super) fn clearance(&self) -> f64 {
        match &self.board {
            Some((_, height)) => height / 2.0 + CLEARANCE + 1.5,
            None if self.label.plain.is_empty() => 0.0,
            None => CLEARANCE,
        }
    }

    /// Those of its board.
    pub(super) fn marks(&self) -> usize {
        self.board.as_ref().map_or(0, |(board, _)| board.marks())
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, (x, y): Point) {
        match &self.board {
            Some((board, height)) => {
                let floor = y - height / 2.0 + LINE / 2.0;
                let (width, own_height) = board.size(CELL);
                board.draw(canvas, (x, floor + own_height / 2.0), CELL);
                if board.is_text() {
                    let reach = width / 2.0 + PADDING;
                    let high = (x + reach, floor + own_height);
                    canvas.frame(Rectangle { low: (x - reach, floor), high }, Pen::THIN);
                }
                canvas.text(self.label.clone(), (x, floor - CLEARANCE), Align::Middle);
            }
            None if self.label.plain.is_empty() => canvas.disc((x, y), 1.8, BLACK),
            None => canvas.text(self.label.clone(), (x, y), Align::Middle),
        }
    }
}
