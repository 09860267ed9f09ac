//! The number plane of three players.
//!
//! The value `v` lies at `v_1 e_1 + v_2 e_2 + v_3 e_3`, where the `e_i` are unit vectors 120 degrees
//! apart. The values whose coordinates differ by at most some bound fill a hexagon, and those in
//! which player `i` is last fill its rhombus between the other two players' axes.
//! The lines of the grid are where one difference of two coordinates is constant.

use itertools::Itertools;
use num_rational::BigRational;

use super::geometry::{
    Align, BLACK, Canvas, LINE, Pen, Point, Rectangle, Text, WHITE, between, distance, gap,
};
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::games::multiplayer::Vector;
use crate::language::Cell;

const MOST_POINTS: usize = 5000;
/// With more points than this, only the game has its coordinates beside it.
const MOST_LABELS: usize = 12;
/// The directions from a point in which its label may lie, with the best first.
const WAYS: [Point; 8] =
    [(1., 0.), (-1., 0.), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7), (0., 1.), (0., -1.)];

/// What a point of the plane stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    /// One value among others.
    Value,
    /// The game that the arrows start from.
    Game,
    /// An option of this player, counted from 0.
    Option(usize),
}

/// Draws values over the regions in which each player loses.
pub(crate) fn plane_figure(points: &[(Vector, Mark)], page: Page) -> Result<Figure, FigureError> {
    if let Some((vector, _)) = points.iter().find(|(vector, _)| vector.players() != 3) {
        return Err(FigureError::Players(vector.players()));
    }
    let points = points.iter().sorted_by_key(|(vector, mark)| (mark, vector)).dedup().collect_vec();
    TooLarge::check(points.len(), MOST_POINTS, "values")?;
    let leads = points.iter().flat_map(|(vector, _)| vector.0.iter().tuple_combinations());
    let widest = leads.map(|(&a, &b)| gap(a, b).abs()).fold(0.0, f64::max);
    let widest = if widest > 0.0 { widest } else { 1.0 };
    // The grid's step is a power of two, and at least one ring of it lies outside every point.
    let power = (widest / 6.0).log2().ceil() as i32;
    let rings = (widest / 2_f64.powi(power)) as i32 + 1;
    let grid = |zoom: f64| Grid { power, rings, radius: 45.0 + 90.0 * zoom };
    Ok(page.fit(|zoom| draw(&points, grid(zoom.0.min(zoom.1)))))
}

/// The hexagon, and the lines in it.
#[derive(Clone, Copy)]
struct Grid {
    /// One step of the grid is a lead of 2 to this power.
    power: i32,
    /// The steps from the centre to a corner, and that distance in points.
    rings: i32,
    radius: f64,
}

impl Grid {
    /// The lead that so many steps make.
    fn lead(self, steps: i32) -> String {
        let whole = |number: i32| BigRational::from_integer(number.into());
        (whole(steps) * whole(2).pow(self.power)).to_string()
    }
}

fn draw(points: &[&(Vector, Mark)], grid: Grid) -> Canvas {
    let unit = grid.radius / f64::from(grid.rings) / 2_f64.powi(grid.power);
    let place = |vector: &Vector| project([0, 1, 2].map(|i| vector.0[i].to_f64() * unit));

    let mut canvas = Canvas::default();
    // The places that labels should avoid.
    let mut taken = Vec::new();
    background(&mut canvas, grid, &mut taken);
    scales(&mut canvas, grid, &mut taken);
    let game = points.iter().find(|(_, mark)| *mark == Mark::Game).map(|(vector, _)| place(vector));
    let radius = if points.len() > 300 { 0.8 } else { 1.9 };
    for (vector, mark) in points {
        let at = place(vector);
        taken.push(Rectangle::around(at, 3.0));
        if let (Mark::Option(player), Some(from)) = (mark, game) {
            let tip = between(at, from, (radius / distance(from, at)).min(1.0));
            canvas.arrow(from, tip, Pen::SERIES[*player]);
            taken.extend(along(from, at));
        }
    }
    for (vector, mark) in points {
        canvas.disc(place(vector), if *mark == Mark::Game { 3.4 } else { radius }, BLACK);
    }
    if let Some(at) = game {
        canvas.disc(at, 2.4, WHITE);
    }
    let named =
        points.iter().filter(|(_, mark)| points.len() <= MOST_LABELS || *mark == Mark::Game);
    for vector in named.map(|(vector, _)| vector).unique().take(MOST_LABELS) {
        let label = Label::cell(&Cell::Vector(vector.coordinates().into()));
        put_beside(&mut canvas, label, place(vector), &mut taken);
    }

    let Rectangle { low, .. } = canvas.bounds();
    let movers =
        (0..3).filter(|&player| points.iter().any(|point| point.1 == Mark::Option(player)));
    let name = |player: usize| Label::text(&format!("option of player {}", player + 1));
    canvas.legend((10.0, low.1 - LINE), movers.map(|player| (Pen::SERIES[player], name(player))));
    let note = Label::text(&format!("grid step: a lead of {}", grid.lead(1)));
    canvas.text(note, (-10.0, low.1 - LINE), Align::End);
    canvas
}

/// Player 1's axis points up, and the others follow anticlockwise.
fn project([a, b, c]: [f64; 3]) -> Point {
    ((c - b) * 3_f64.sqrt() / 2.0, a - b.midpoint(c))
}

/// Draws the regions, the grid and the axes.
fn background(canvas: &mut Canvas, Grid { rings, radius, .. }: Grid, taken: &mut Vec<Rectangle>) {
    // The coordinates are in radii of the hexagon, and the first is that of `player`.
    let point = |player: usize, mut coordinates: [f64; 3]| {
        coordinates.rotate_right(player);
        project(coordinates.map(|x| x * radius))
    };
    for (player, shade) in [250, 238, 224].into_iter().enumerate() {
        let corners = [[0.0; 3], [0.0, 1.0, 0.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0]];
        canvas.area(corners.map(|corner| point(player, corner)), [shade; 3]);
    }
    for (player, ring) in (0..3).cartesian_product(-rings..=rings) {
        let lead = f64::from(ring) / f64::from(rings);
        let ends = [lead.max(0.0) - 1.0, lead.min(0.0) + 1.0];
        canvas.line(ends.map(|x| point(player, [x, lead, 0.0])), Pen::GRID);
    }
    for player in 0..3 {
        let number = player + 1;
        let tip = point(player, [1.0 + 8.0 / radius, 0.0, 0.0]);
        canvas.arrow((0.0, 0.0), tip, Pen { width: 0.6, ..Pen::THIN });
        taken.extend(along((0.0, 0.0), tip));
        let axis = Label::maths(format!("v{}", ['₁', '₂', '₃'][player]), format!("v_{number}"));
        let region = Label::text(&format!("player {number} loses"));
        for (label, reach) in [(axis, 1.0 + 16.0 / radius), (region, -1.0 - 9.5 / radius)] {
            let (x, y) = point(player, [reach, 0.0, 0.0]);
            // The upper regions have their names lifted clear of the hexagon's sloping edges.
            let lift = if reach < 0.0 && player > 0 { LINE } else { 0.0 };
            let text = Text { label, at: (x, y + lift), align: Align::Middle, is_turned: false };
            taken.push(text.bounds());
            canvas.text(text.label, text.at, text.align);
        }
    }
}

/// Numbers the lines of the grid where they meet the hexagon's upright edges. On the left edge
/// they are lines of `v_1 - v_3`, and on the right of `v_1 - v_2`.
fn scales(canvas: &mut Canvas, grid: Grid, taken: &mut Vec<Rectangle>) {
    let step = grid.radius / f64::from(grid.rings);
    let stride = (LINE / step).ceil() as usize;
    let left = Label::maths("v₁ − v₃", "v_1-v_3");
    let right = Label::maths("v₁ − v₂", "v_1-v_2");
    for (side, align, name) in [(-1.0, Align::End, left), (1.0, Align::Start, right)] {
        let x = side * grid.radius * 3_f64.sqrt() / 2.0;
        let mut widest = 0.0_f64;
        for ring in (0..grid.rings).step_by(stride).skip(1) {
            let y = step * f64::from(ring) - grid.radius / 2.0;
            // Each tick continues its line of the grid, which slopes down towards the edge.
            let end = (x + side * 3.5, y - 2.0);
            canvas.line([(x, y), end], Pen::THIN);
            let label = Label::number(grid.lead(ring));
            widest = widest.max(label.width());
            canvas.text(label, (end.0 + side * 1.5, end.1), align);
        }
        let reach = widest + 7.0 + LINE / 2.0;
        canvas.turned_text(name, (x + side * reach, 0.0), Align::Middle);
        let far = x + side * (reach + LINE / 2.0);
        let half = grid.radius / 2.0;
        taken.push(Rectangle { low: (x.min(far), -half), high: (x.max(far), half) });
    }
}

/// Small squares that cover a line.
fn along(from: Point, to: Point) -> impl Iterator<Item = Rectangle> {
    let steps = (distance(from, to) / 4.0) as u32 + 1;
    let at = move |step| between(from, to, f64::from(step) / f64::from(steps));
    (0..=steps).map(move |step| Rectangle::around(at(step), 1.0))
}

/// Puts a label at the nearest free place around a point, with a line to it if that is far.
fn put_beside(canvas: &mut Canvas, label: Label, point: Point, taken: &mut Vec<Rectangle>) {
    let mut text = Text { label, at: point, align: Align::Middle, is_turned: false };
    // Far enough out every place is free, so the search ends.
    for (ring, (dx, dy)) in (0_u32..).flat_map(|ring| WAYS.map(|way| (ring, way))) {
        let reach = 5.0 + 7.0 * f64::from(ring);
        let end = (point.0 + reach * dx, point.1 + reach * dy);
        text.at = (end.0, end.1 + dy * LINE / 2.0);
        text.align = match dx {
            0.0 => Align::Middle,
            ..0.0 => Align::End,
            _ => Align::Start,
        };
        let bounds = text.bounds();
        if !taken.iter().any(|other| other.overlaps(bounds)) {
            if ring > 0 {
                let start = between(point, end, 3.5 / reach);
                canvas.line([start, end], Pen { width: 0.3, ..Pen::THIN });
            }
            taken.push(bounds);
            return canvas.text(text.label, text.at, text.align);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Dyadic;
    use crate::report::figure::geometry::Shape;
    use crate::report::figure::tests::{legible_texts, texts};

    fn vector(leads: &[i32]) -> Vector {
        Vector(leads.iter().map(|&lead| Dyadic::from(lead - leads[0])).collect())
    }

    /// The figure of one value, and the centre of its dot.
    fn plot(leads: &[i32]) -> (Figure, Point) {
        let figure = plane_figure(&[(vector(leads), Mark::Value)], Page::default()).unwrap();
        let disc = figure.shapes.iter().find(|shape| matches!(shape, Shape::Disc(..)));
        let Some(&Shape::Disc(dot, ..)) = disc else { panic!("{figure:?}") };
        (figure, dot)
    }

    #[test]
    fn a_value_lies_nearest_the_name_of_its_loser() {
        for (leads, loser) in [([0, 2, 3], 1), ([3, 0, 2], 2), ([2, 3, 0], 3)] {
            let (figure, dot) = plot(&leads);
            let regions = texts(&figure).filter(|text| text.label.plain.ends_with("loses"));
            let nearest =
                regions.min_by(|a, b| distance(a.at, dot).total_cmp(&distance(b.at, dot)));
            assert_eq!(nearest.unwrap().label.plain, format!("player {loser} loses"));
        }
    }

    #[test]
    fn the_scales_read_off_the_differences() {
        let (figure, dot) = plot(&[2, 0, 3]);
        let tick = texts(&figure).filter(|text| text.label.plain == "2").last().unwrap().at;
        // The later "2" is on the right, and lines of `v_1 - v_2` fall at 30 degrees towards it.
        let fall = (tick.0 - dot.0) / 3_f64.sqrt();
        assert!(tick.0 > dot.0 && (dot.1 - fall - tick.1).abs() < 1.0, "{dot:?} {tick:?}");
    }

    #[test]
    fn crowded_points_keep_their_labels_apart() {
        let mut points =
            vec![(vector(&[1, 0, 0]), Mark::Game), (vector(&[1000, 0, 0]), Mark::Value)];
        points.extend((0..9).map(|n| (vector(&[0, n, 0]), Mark::Option(n as usize % 3))));
        let figure = plane_figure(&points, Page::default()).unwrap();
        assert!(legible_texts(&figure).contains(&"(2/3, −1/3, −1/3)"));
        assert!(plane_figure(&[], Page::default()).is_ok());
        let error = plane_figure(&[(vector(&[0, 1]), Mark::Value)], Page::default()).unwrap_err();
        assert_eq!(error, FigureError::Players(2));
    }
}
