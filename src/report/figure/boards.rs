//! Boards in a figure of their own, or one to an entry of a table.

use itertools::Itertools;

use super::board::{Board, MOST_MARKS, marks};
use super::geometry::{Align, Canvas, LINE, Point};
use super::page::USUAL;
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::language::Context;
use crate::rules::{AnyRules, Position, Symbol};

/// The side of a cell at its least, in a table, and in a figure that has room.
const LEAST_CELL: f64 = 3.0;
const SMALL_CELL: f64 = 7.0;
const LARGE_CELL: f64 = 16.0;
/// The space between two boards.
const GAP: f64 = 14.0;
/// The most that one figure may have.
pub(crate) const MOST_BOARDS: usize = 200;
/// The most that one entry of a table may have.
const MOST_INLINE_MARKS: usize = 400;

/// What is needed to read the texts of some positions, and to draw them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BoardReader {
    pub rules: AnyRules,
    /// If they are regions, the symbol around them, which is not drawn.
    pub padding: Option<Symbol>,
}

impl BoardReader {
    /// Those of some rows, if they are positions.
    pub(crate) fn of_rows(context: &Context) -> Option<Self> {
        let rules = context.ruleset.clone()?;
        let letter = context.given[context.given_place("position")?].padding;
        let padding = Symbol::ALL.into_iter().find(|symbol| Some(symbol.letter()) == letter);
        Some(Self { rules, padding })
    }
}

/// A board for an entry of a table, at most `room` points each way, unless it is better as text.
pub(crate) fn inline_board(text: &str, reader: &BoardReader, room: f64) -> Option<(String, Point)> {
    let position = reader.rules.read_position(text).ok()?;
    if !(1..=MOST_INLINE_MARKS).contains(&marks(&position)) {
        return None;
    }
    let board = Board::new(&position, reader.padding);
    let rows = board.size(SMALL_CELL).1 / SMALL_CELL;
    let cell = SMALL_CELL.min(board.cell_for_width(room)).min(room / rows);
    if board.is_text() || cell < LEAST_CELL {
        return None;
    }
    let mut canvas = Canvas::default();
    board.draw(&mut canvas, (0.0, 0.0), cell);
    let size = canvas.size();
    let source = canvas.finish(1.0).tikz(false);
    let picture = source.lines().filter(|line| !line.starts_with('%')).join("\n");
    Some((format!("\\raisebox{{\\dimexpr0.6ex-0.5\\height\\relax}}{{{picture}}}"), size))
}

/// Boards in rows, each with its label under it, if it has one.
pub(crate) fn boards_figure(
    boards: &[(Position, Option<Label>)],
    padding: Option<Symbol>,
    page: Page,
) -> Result<Figure, FigureError> {
    TooLarge::check(boards.len(), MOST_BOARDS, "boards")?;
    TooLarge::check(boards.iter().map(|board| marks(&board.0)).sum(), MOST_MARKS, "cells")?;
    let boards = boards.iter().map(|(it, label)| (Board::new(it, padding), label)).collect_vec();
    let label_widths = boards.iter().map(|board| board.1.as_ref().map_or(0.0, Label::width));
    let label_widths = label_widths.collect_vec();
    Ok(page.fit(|(across, up)| {
        let room = across * USUAL.0;
        let cell = SMALL_CELL + (LARGE_CELL - SMALL_CELL) * up;
        let cell =
            boards.iter().map(|it| it.0.cell_for_width(room)).fold(cell, f64::min).max(LEAST_CELL);
        let least_slot = boards.iter().map(|it| it.0.size(cell).0).fold(1.0, f64::max);
        let slots = label_widths.iter().map(|width| width.max(least_slot) + GAP);
        let mut waiting = boards.iter().zip(slots).peekable();
        let mut canvas = Canvas::default();
        let mut top = 0.0;
        while let Some(first) = waiting.next() {
            let mut used = first.1;
            let mut row = vec![first];
            while let Some(next) = waiting.next_if(|(_, slot)| used + slot <= room + GAP) {
                used += next.1;
                row.push(next);
            }
            let height = |board: &Board| board.size(cell).1;
            let floor = top - row.iter().map(|(board, _)| height(&board.0)).fold(0.0, f64::max);
            let mut left = -used / 2.0;
            top = floor - GAP;
            for ((board, label), slot) in row {
                let middle = left + slot / 2.0;
                board.draw(&mut canvas, (middle, floor + height(board) / 2.0), cell);
                if let Some(label) = label {
                    canvas.text(label.clone(), (middle, floor - 0.75 * LINE), Align::Middle);
                    top = floor - LINE - GAP;
                }
                left += slot;
            }
        }
        canvas
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::figure::geometry::{BLACK, Shape};
    use crate::report::figure::tests::legible_texts;

    fn position(text: &str) -> Position {
        AnyRules::read("snort").unwrap().read_position(text).unwrap()
    }

    #[test]
    fn the_first_row_is_at_the_top_and_the_first_column_at_the_left() {
        let figure = boards_figure(&[(position("x..|..#"), None)], None, Page::default()).unwrap();
        let [Shape::Disc(stone, _, BLACK), Shape::Area(blocked, _), ..] = &figure.shapes[..] else {
            panic!("{figure:?}")
        };
        assert_eq!((*stone, blocked[0]), ((10.0, 26.0), (34.0, 2.0)));
        // SVG counts downwards, and TikZ upwards.
        assert!(figure.svg().contains(r#"<circle cx="10" cy="10""#));
        assert!(figure.tikz(false).contains("(10,26) circle"));
    }

    #[test]
    fn a_region_is_its_cells_and_keeps_its_holes() {
        let drawn = |text| {
            let boards = [(position(text), None)];
            let figure = boards_figure(&boards, Some(Symbol::Blocked), Page::default()).unwrap();
            let holes = figure.shapes.iter().filter(|shape| matches!(shape, Shape::Area(..)));
            (figure.size, figure.shapes.len(), holes.count())
        };
        assert_eq!(drawn("####|#..#|##.#"), ((36.0, 36.0), 3, 0));
        assert_eq!(drawn("#..#|.#.#|...#"), ((52.0, 52.0), 9, 1));
    }

    #[test]
    fn many_boards_fill_the_page_and_their_labels_stay_apart() {
        let label = |number: usize| Label::text(&"1".repeat(1 + number % 20));
        let boards = (0..48).map(|n| (position(["x.o|...", "Dhc"][n % 2]), Some(label(n))));
        let figure = boards_figure(&boards.collect_vec(), None, Page::default()).unwrap();
        assert_eq!(legible_texts(&figure).len(), 48);
        assert!(figure.illegible().is_none() && figure.size.0 * figure.scale > 280.0);
    }
}
