//! Positions drawn as boards, with the first row at the top. Left is black, and Right is white.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::geometry::{Align, BLACK, Canvas, Colour, LINE, Pen, Point, Rectangle, WHITE, rounded};
use super::page::USUAL;
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::rules::{Diagram, Graph, Position, Symbol};

const BLOCKED: Colour = [150; 3];
/// The side of a cell at its least, in a table, and in a figure that has room.
const LEAST_CELL: f64 = 3.0;
const SMALL_CELL: f64 = 7.0;
const LARGE_CELL: f64 = 16.0;
/// The space between two boards.
const GAP: f64 = 14.0;
/// The most that one figure may have.
pub(crate) const MOST_BOARDS: usize = 200;
const MOST_MARKS: usize = 10_000;
/// The most that one entry of a table may have.
const MOST_INLINE_MARKS: usize = 400;

/// The radius, in cells, of the circle that a graph's vertices stand on.
fn radius(graph: &Graph) -> f64 {
    match graph.vertices {
        0 | 1 => 0.0,
        vertices => (1.6 * vertices as f64 / TAU).max(1.0),
    }
}

fn size(position: &Position, cell: f64) -> Point {
    match position {
        Position::Grid(diagram) => (diagram.columns() as f64 * cell, diagram.rows() as f64 * cell),
        Position::Graph(graph, _) => [(2.0 * radius(graph) + 1.0) * cell; 2].into(),
        _ => (Label::text(&position.to_string()).width(), LINE),
    }
}

/// How many cells it has, or how many vertices and edges.
fn marks(position: &Position) -> usize {
    match position {
        Position::Grid(diagram) => diagram.rows() * diagram.columns(),
        Position::Graph(graph, _) => graph.vertices + graph.edges().count(),
        _ => 1,
    }
}

/// Draws a stone of this radius, or a blocked square that reaches this far from its centre.
fn draw_symbol(canvas: &mut Canvas, symbol: Symbol, centre: Point, radius: f64, reach: f64) {
    match symbol {
        Symbol::Blocked => canvas.area(Rectangle::around(centre, reach).corners(), BLOCKED),
        Symbol::Left | Symbol::Right => canvas.disc(centre, rounded(radius), BLACK),
        _ => {}
    }
    if symbol == Symbol::Right {
        canvas.disc(centre, rounded(radius - Pen::THIN.width), WHITE);
    }
}

fn draw_grid(canvas: &mut Canvas, diagram: &Diagram, (left, top): Point, cell: f64) {
    let at = |x: usize, y: usize| (left + x as f64 * cell, top - y as f64 * cell);
    for (x, y, symbol) in diagram.cells() {
        let centre = (at(x, y).0 + cell / 2.0, at(x, y).1 - cell / 2.0);
        draw_symbol(canvas, symbol, centre, 0.36 * cell, cell / 2.0);
    }
    let columns = diagram.columns();
    let rows = diagram.rows();
    (1..columns).for_each(|x| canvas.line([at(x, 0), at(x, rows)], Pen::THIN));
    (1..rows).for_each(|y| canvas.line([at(0, y), at(columns, y)], Pen::THIN));
    // The frame runs along its first side again, so that no corner is left open.
    let frame = [at(0, 0), at(columns, 0), at(columns, rows), at(0, rows)];
    canvas.line(frame.into_iter().cycle().take(6), Pen::THIN);
}

/// Vertex 0 is at the top, and the others follow clockwise.
fn draw_graph(canvas: &mut Canvas, graph: &Graph, symbols: &Diagram, middle: Point, cell: f64) {
    let at = |vertex: usize| {
        let (sine, cosine) = (TAU * vertex as f64 / graph.vertices as f64).sin_cos();
        (middle.0 + radius(graph) * cell * sine, middle.1 + radius(graph) * cell * cosine)
    };
    graph.edges().for_each(|(a, b)| canvas.line([at(a), at(b)], Pen::THIN));
    for (vertex, _, symbol) in symbols.cells() {
        match symbol {
            Symbol::Empty => canvas.disc(at(vertex), rounded(0.14 * cell), BLACK),
            _ => draw_symbol(canvas, symbol, at(vertex), 0.4 * cell, 0.3 * cell),
        }
    }
}

fn draw(canvas: &mut Canvas, position: &Position, middle: Point, cell: f64) {
    let (width, height) = size(position, cell);
    match position {
        Position::Grid(diagram) => {
            draw_grid(canvas, diagram, (middle.0 - width / 2.0, middle.1 + height / 2.0), cell);
        }
        Position::Graph(graph, symbols) => draw_graph(canvas, graph, symbols, middle, cell),
        _ => {
            canvas.text(Label::text(&position.to_string()), middle, Align::Middle);
        }
    }
}

/// A board for an entry of a table, at most `room` points each way, unless it is better as text.
pub(crate) fn inline_board(position: &Position, room: f64) -> Option<(String, Point)> {
    let (columns, rows) = size(position, 1.0);
    let cell = SMALL_CELL.min(room / columns.max(rows));
    let is_drawn = cell >= LEAST_CELL && (1..=MOST_INLINE_MARKS).contains(&marks(position));
    if matches!(position, Position::Heaps(_)) || !is_drawn {
        return None;
    }
    let mut canvas = Canvas::default();
    draw(&mut canvas, position, (0.0, 0.0), cell);
    let size = canvas.size();
    let source = canvas.finish(1.0).tikz(false);
    let picture = source.lines().filter(|line| !line.starts_with('%')).join("\n");
    Some((format!("\\raisebox{{\\dimexpr0.6ex-0.5\\height\\relax}}{{{picture}}}"), size))
}

/// Boards in rows, each with its label under it, if it has one.
pub(crate) fn boards_figure(
    boards: &[(Position, Option<Label>)],
    page: Page,
) -> Result<Figure, FigureError> {
    TooLarge::check(boards.len(), MOST_BOARDS, "boards")?;
    TooLarge::check(boards.iter().map(|board| marks(&board.0)).sum(), MOST_MARKS, "cells")?;
    let widest = |cell| boards.iter().map(|board| size(&board.0, cell).0).fold(1.0, f64::max);
    let label_widths = boards.iter().map(|board| board.1.as_ref().map_or(0.0, Label::width));
    let label_widths = label_widths.collect_vec();
    Ok(page.fit(|(across, up)| {
        let room = across * USUAL.0;
        let cell = SMALL_CELL + (LARGE_CELL - SMALL_CELL) * up;
        let cell = cell.min(room / widest(1.0)).max(LEAST_CELL);
        let least_slot = widest(cell);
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
            let height = |position| size(position, cell).1;
            let floor = top - row.iter().map(|(board, _)| height(&board.0)).fold(0.0, f64::max);
            let mut left = -used / 2.0;
            top = floor - GAP;
            for ((position, label), slot) in row {
                let middle = left + slot / 2.0;
                draw(&mut canvas, position, (middle, floor + height(position) / 2.0), cell);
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
    use crate::report::figure::geometry::Shape;
    use crate::report::figure::tests::legible_texts;

    fn position(text: &str) -> Position {
        Position::of_printed(text).unwrap()
    }

    #[test]
    fn the_first_row_is_at_the_top_and_the_first_column_at_the_left() {
        let figure = boards_figure(&[(position("x..|..#"), None)], Page::default()).unwrap();
        let [Shape::Disc(stone, _, BLACK), Shape::Area(blocked, BLOCKED), ..] = &figure.shapes[..]
        else {
            panic!("{figure:?}")
        };
        assert_eq!((*stone, blocked[0]), ((10.0, 26.0), (34.0, 2.0)));
        // SVG counts downwards, and TikZ upwards.
        assert!(figure.svg().contains(r#"<circle cx="10" cy="10""#));
        assert!(figure.tikz(false).contains("(10,26) circle"));
    }

    #[test]
    fn many_boards_fill_the_page_and_their_labels_stay_apart() {
        let label = |number: usize| Label::text(&"1".repeat(1 + number % 20));
        let boards = (0..48).map(|n| (position(["x.o|...", "Dhc"][n % 2]), Some(label(n))));
        let figure = boards_figure(&boards.collect_vec(), Page::default()).unwrap();
        assert_eq!(legible_texts(&figure).len(), 48);
        assert!(figure.illegible().is_none() && figure.size.0 * figure.scale > 280.0);
    }
}
