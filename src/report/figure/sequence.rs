//! A point for each pair of values of two expressions, such as a nim value against a parameter.
//!
//! Numbers are placed to scale. Any other value, such as an outcome, an infinity or none, has a
//! level of its own, with its name on the axis. So no row is left out.

use itertools::Itertools;

use super::axes::{LABEL_GAP, Scale, Tick, draw_axes};
use super::geometry::{Canvas, Colour, LINE, Mosaic, Pen, Point, Rectangle, Tile};
use super::page::Zoom;
use super::{Figure, FigureError, Label, Page, Variable};
use crate::report::finite;

pub(crate) const MOST_POINTS: usize = 100_000;
/// More points than this are small squares, for which TeX needs far less memory than for discs.
const MOST_DISCS: usize = 2000;
/// Such squares are on a lattice of this step, and are this many steps wide.
const LATTICE: f64 = 0.1;
const SQUARE: u32 = 9;
/// The most values on one axis that are not numbers.
const MOST_LEVELS: usize = 36;
/// The space between the frame and the outermost points.
const INSET: f64 = 7.0;
/// The room for each level that is beside numbers.
const LEVEL: f64 = 2.0 * LINE;
const INK: Colour = Pen::SERIES[0].colour;

struct Axis {
    scale: Option<Scale>,
    /// The names of the levels before the numbers, and of those after them.
    before: Vec<Label>,
    after: Vec<Label>,
    /// How far along the scale each number is.
    fractions: Vec<f64>,
}

/// An axis at some length.
struct Placed {
    length: f64,
    /// Where each of the variable's values is.
    places: Vec<f64>,
    ticks: Vec<Tick>,
}

impl Axis {
    fn new(variable: &Variable) -> Result<Self, FigureError> {
        let values = &variable.values;
        let numbers = variable.numbers();
        variable.check_names(values.len() - numbers.len(), MOST_LEVELS)?;
        let scale = Scale::of(values);
        let fraction = |value| Some(scale.as_ref()?.fraction(finite(value)?));
        Ok(Self {
            before: values[..numbers.start].iter().map(|it| variable.label(it)).collect(),
            after: values[numbers.end..].iter().map(|it| variable.label(it)).collect(),
            fractions: values.iter().filter_map(fraction).collect(),
            scale,
        })
    }

    /// Lays it out to about the length that is wanted. `room` is what a label takes along it.
    fn place(&self, wanted: f64, room: impl Fn(&Label) -> f64) -> Placed {
        let Some(scale) = &self.scale else {
            let pitch = (wanted / self.after.len() as f64).clamp(LINE, 1.5 * LEVEL);
            let places = (0..self.after.len()).map(|it| (it as f64 + 0.5) * pitch).collect_vec();
            let ticks = places.iter().copied().zip(self.after.clone()).collect();
            return Placed { length: pitch * self.after.len() as f64, places, ticks };
        };
        let levels = (self.before.len() + self.after.len()) as f64;
        let span = (wanted - 2.0 * INSET - levels * LEVEL).max(2.0 * LINE);
        let start = INSET + self.before.len() as f64 * LEVEL;
        let before = (0..self.before.len()).map(|it| INSET + it as f64 * LEVEL);
        let after = (1..=self.after.len()).map(|it| start + span + it as f64 * LEVEL);
        let numbers = self.fractions.iter().map(|fraction| start + fraction * span);
        let mut ticks = before.clone().zip(self.before.clone()).collect_vec();
        ticks.extend(scale.ticks(span, room).into_iter().map(|(at, label)| (start + at, label)));
        ticks.extend(after.clone().zip(self.after.clone()));
        let places = before.chain(numbers).chain(after).collect();
        Placed { length: 2.0 * INSET + span + levels * LEVEL, places, ticks }
    }

    /// Where the numbers end and a level begins, since the scale breaks there.
    fn breaks(&self, length: f64) -> Vec<f64> {
        let reach = |levels: &[Label]| INSET + (levels.len() as f64 - 0.5) * LEVEL;
        let first = (!self.before.is_empty()).then(|| reach(&self.before));
        let last = (!self.after.is_empty()).then(|| length - reach(&self.after));
        [first, last].into_iter().flatten().filter(|_| self.scale.is_some()).collect()
    }
}

/// Draws a point for each row of `x` and `y`, of which there are at most [`MOST_POINTS`].
pub(crate) fn sequence_figure(
    x: &Variable,
    y: &Variable,
    page: Page,
) -> Result<Figure, FigureError> {
    let x_axis = Axis::new(x)?;
    let y_axis = Axis::new(y)?;
    Ok(page.fit(|zoom: Zoom| {
        let across = x_axis.place(60.0 + 240.0 * zoom.0, |label| label.width() + LABEL_GAP);
        let up = y_axis.place(50.0 + 110.0 * zoom.1.min(zoom.0), |_| LINE);
        let size = (across.length, up.length);
        let mut canvas = Canvas::default();
        for at in x_axis.breaks(size.0) {
            canvas.line([(at, 0.0), (at, size.1)], Pen::GUIDE);
        }
        for at in y_axis.breaks(size.1) {
            canvas.line([(0.0, at), (size.0, at)], Pen::GUIDE);
        }
        let points = x.rows.iter().zip(&y.rows).map(|(&x, &y)| (across.places[x], up.places[y]));
        draw_points(&mut canvas, points.collect(), size);
        draw_axes(&mut canvas, size, [across.ticks, up.ticks], [&x.name, &y.name]);
        canvas
    }))
}

fn draw_points(canvas: &mut Canvas, points: Vec<Point>, size: Point) {
    let radius = match points.len() {
        0..=100 => 1.7,
        101..=400 => 1.2,
        _ => 0.8,
    };
    if points.len() <= MOST_DISCS {
        return points.into_iter().for_each(|point| canvas.disc(point, radius, INK));
    }
    let start = |centre: f64| (centre / LATTICE - f64::from(SQUARE) / 2.0).round() as u32;
    let square = |(x, y)| Tile { x: start(x), y: start(y), width: SQUARE, height: SQUARE };
    canvas.mosaic(Mosaic {
        bounds: Rectangle { low: (0.0, 0.0), high: size },
        step: (LATTICE, LATTICE),
        tiles: [(INK, points.into_iter().map(square).dedup().collect())].into(),
    });
}
