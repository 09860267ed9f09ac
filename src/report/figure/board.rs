//! One position as a drawing, with the first row at the top. Left is black, and Right is white.

use itertools::Itertools;

use super::Label;
use super::geometry::{Align, BLACK, Canvas, Colour, LINE, Pen, Point, Rectangle, WHITE, rounded};
use super::graph_layout;
use super::hackenbush::Bush;
use crate::rules::{Diagram, Position, Symbol};

/// That of a blocked cell, and of an empty vertex, which is neither player's.
const GREY: Colour = [150; 3];
/// The most [`marks`] that one figure may have.
pub(super) const MOST_MARKS: usize = 10_000;

/// The room for the sign between two summands, in points.
const PLUS: f64 = 14.0;

/// A position that is laid out, and can be drawn with cells of any size.
#[derive(Debug)]
pub(super) struct Board {
    drawing: Drawing,
    marks: usize,
    /// The width and the height in cells, of all but a text or a sum.
    extent: Point,
}

/// Places are in cells, from the lower left corner.
#[derive(Debug)]
enum Drawing {
    Grid(Diagram),
    /// The centre of each cell, and what is in it.
    Region(Vec<(Point, Symbol)>),
    Graph {
        vertices: Vec<(Point, Symbol)>,
        edges: Vec<(usize, usize)>,
    },
    Bush(Bush),
    Sum(Vec<Board>),
    Text(Label),
}

/// How many cells a position has, or how many vertices and edges.
pub(super) fn marks(position: &Position) -> usize {
    match position {
        Position::Grid(diagram) => diagram.rows() * diagram.columns(),
        Position::Graph(graph, _) => graph.vertices + graph.edges().count(),
        Position::Picture(picture) => 1 + picture.edges.len(),
        Position::Sum(summands) => summands.iter().map(marks).sum(),
        Position::Heaps(_) | Position::Vector(_) | Position::Text(_) => 1,
    }
}

fn is_text(position: &Position) -> bool {
    matches!(position, Position::Heaps(_) | Position::Vector(_) | Position::Text(_))
}

impl Board {
    /// If the position is a region, `padding` is the symbol around it.
    pub(super) fn new(position: &Position, padding: Option<Symbol>) -> Self {
        let (drawing, extent) = match position {
            Position::Grid(diagram) => match padding.and_then(|it| region(diagram, it)) {
                Some((cells, extent)) => (Drawing::Region(cells), extent),
                None => {
                    let extent = (diagram.columns() as f64, diagram.rows() as f64);
                    (Drawing::Grid(diagram.clone()), extent)
                }
            },
            Position::Graph(graph, symbols) => {
                let edges = graph.edges().collect_vec();
                let places = graph_layout::places(graph.vertices, &edges);
                let symbols = symbols.cells().map(|(.., symbol)| symbol);
                let (vertices, extent) = cropped(places.into_iter().zip(symbols).collect());
                (Drawing::Graph { vertices, edges }, extent)
            }
            Position::Picture(picture) => {
                let bush = Bush::new(picture);
                let extent = bush.size;
                (Drawing::Bush(bush), extent)
            }
            Position::Sum(summands) if !summands.iter().all(is_text) => {
                let boards = summands.iter().map(|summand| Self::new(summand, padding));
                (Drawing::Sum(boards.collect()), (0.0, 0.0))
            }
            Position::Heaps(_) | Position::Vector(_) | Position::Sum(_) | Position::Text(_) => {
                (Drawing::Text(Label::text(&position.to_string())), (0.0, 0.0))
            }
        };
        Self { drawing, marks: marks(position), extent }
    }

    pub(super) fn marks(&self) -> usize {
        self.marks
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self.drawing, Drawing::Text(_))
    }

    pub(super) fn size(&self, cell: f64) -> Point {
        match &self.drawing {
            Drawing::Text(label) => (label.width(), LINE),
            Drawing::Sum(summands) => {
                let sizes = summands.iter().map(|summand| summand.size(cell));
                sizes.reduce(|a, b| (a.0 + PLUS + b.0, a.1.max(b.1))).unwrap_or_default()
            }
            _ => (self.extent.0 * cell, self.extent.1 * cell),
        }
    }

    /// The largest cell with which it is at most `room` points wide. Any will do for text.
    pub(super) fn cell_for_width(&self, room: f64) -> f64 {
        let fixed = self.size(0.0).0;
        if self.is_text() { f64::INFINITY } else { (room - fixed) / (self.size(1.0).0 - fixed) }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, middle: Point, cell: f64) {
        let (width, height) = self.size(cell);
        let corner = (middle.0 - width / 2.0, middle.1 - height / 2.0);
        let at = |(x, y): Point| (corner.0 + x * cell, corner.1 + y * cell);
        match &self.drawing {
            Drawing::Grid(diagram) => draw_grid(canvas, diagram, at((0.0, self.extent.1)), cell),
            Drawing::Region(cells) => {
                for &(centre, symbol) in cells {
                    draw_symbol(canvas, symbol, at(centre), 0.36 * cell, cell / 2.0);
                }
                for &(centre, _) in cells {
                    canvas.frame(Rectangle::around(at(centre), cell / 2.0), Pen::THIN);
                }
            }
            Drawing::Graph { vertices, edges } => {
                for &(from, to) in edges {
                    canvas.line([at(vertices[from].0), at(vertices[to].0)], Pen::THIN);
                }
                for &(centre, symbol) in vertices {
                    match symbol {
                        Symbol::Empty => canvas.disc(at(centre), rounded(0.22 * cell), GREY),
                        _ => draw_symbol(canvas, symbol, at(centre), 0.4 * cell, 0.36 * cell),
                    }
                }
            }
            Drawing::Bush(bush) => bush.draw(canvas, at),
            Drawing::Sum(summands) => draw_sum(canvas, summands, corner, height, cell),
            Drawing::Text(label) => canvas.text(label.clone(), middle, Align::Middle),
        }
    }
}

/// Draws summands in a row of this height, from its lower left corner.
fn draw_sum(canvas: &mut Canvas, summands: &[Board], corner: Point, row_height: f64, cell: f64) {
    let (mut left, floor) = corner;
    for (index, summand) in summands.iter().enumerate() {
        if index > 0 {
            let sign = (left - PLUS / 2.0, floor + row_height / 2.0);
            canvas.text(Label::maths("+", "+"), sign, Align::Middle);
        }
        let (width, height) = summand.size(cell);
        // Pictures of Hackenbush have their grounds in line.
        let room = if matches!(summand.drawing, Drawing::Bush(_)) { height } else { row_height };
        summand.draw(canvas, (left + width / 2.0, floor + room / 2.0), cell);
        left += width + PLUS;
    }
}

/// Moves some cells or vertices into the least box that has room for them, and gives its size.
fn cropped(mut things: Vec<(Point, Symbol)>) -> (Vec<(Point, Symbol)>, Point) {
    let centres = things.iter().map(|thing| thing.0).collect_vec();
    let Some(bounds) = Rectangle::holding(&centres) else { return (things, (1.0, 1.0)) };
    for ((x, y), _) in &mut things {
        *x += 0.5 - bounds.low.0;
        *y += 0.5 - bounds.low.1;
    }
    let (width, height) = bounds.size();
    (things, (width + 1.0, height + 1.0))
}

/// The cells of a region and its size, unless it has none. Padding that the region encloses is kept,
/// since a hole would look like an empty cell.
fn region(diagram: &Diagram, padding: Symbol) -> Option<(Vec<(Point, Symbol)>, Point)> {
    let columns = diagram.columns();
    let rows = diagram.rows();
    let is_on_edge =
        |&(x, y): &(usize, usize)| x == 0 || y == 0 || x + 1 == columns || y + 1 == rows;
    let mut waiting = (0..columns).cartesian_product(0..rows).filter(is_on_edge).collect_vec();
    let mut is_outside = vec![vec![false; rows]; columns];
    while let Some((x, y)) = waiting.pop() {
        if x < columns && y < rows && !is_outside[x][y] && diagram.at(x, y) == padding {
            is_outside[x][y] = true;
            waiting.extend([
                (x + 1, y),
                (x, y + 1),
                (x.saturating_sub(1), y),
                (x, y.saturating_sub(1)),
            ]);
        }
    }
    let inside = diagram.cells().filter(|&(x, y, _)| !is_outside[x][y]);
    let cells = inside.map(|(x, y, symbol)| ((x as f64, -(y as f64)), symbol)).collect_vec();
    (!cells.is_empty()).then(|| cropped(cells))
}

/// Draws a stone or a letter of this radius, or a blocked square that reaches this far from its centre.
fn draw_symbol(canvas: &mut Canvas, symbol: Symbol, centre: Point, radius: f64, reach: f64) {
    match symbol {
        Symbol::Empty => {}
        Symbol::Blocked => canvas.area(Rectangle::around(centre, reach).corners(), GREY),
        Symbol::Left => canvas.disc(centre, rounded(radius), BLACK),
        Symbol::Right => {
            canvas.disc(centre, rounded(radius), BLACK);
            canvas.disc(centre, rounded(radius - Pen::THIN.width), WHITE);
        }
        lettered => {
            // The disc hides the edges of a graph.
            canvas.disc(centre, rounded(radius), WHITE);
            canvas.letter(lettered.letter(), centre, rounded(2.3 * radius));
        }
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
    canvas.frame(Rectangle { low: at(0, rows), high: at(columns, 0) }, Pen::THIN);
}
