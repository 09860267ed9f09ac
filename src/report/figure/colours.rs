//! A colour for each value of an expression, and the legend that tells them.
//!
//! Numbers run from dark to light, along the scale *viridis*. Other values take Paul Tol's *muted*
//! colours. Both were made so that colour-blind readers can tell them apart.

use itertools::Itertools;

use super::axes::{Scale, TICK};
use super::geometry::{Align, Canvas, Colour, LINE, Mosaic, Pen, Rectangle, Tile};
use super::{FigureError, Label, Variable};
use crate::language::{Cell, Scalar};
use crate::report::finite;

const VIRIDIS: [Colour; 9] = [
    [68, 1, 84],
    [71, 45, 123],
    [59, 82, 139],
    [44, 114, 142],
    [33, 145, 140],
    [39, 173, 129],
    [94, 201, 98],
    [170, 220, 50],
    [253, 231, 37],
];
const SAND: Colour = [221, 204, 119];
const INDIGO: Colour = [51, 34, 136];
const ROSE: Colour = [204, 102, 119];
const GREEN: Colour = [17, 119, 51];
const CYAN: Colour = [136, 204, 238];
const WINE: Colour = [136, 34, 85];
const TEAL: Colour = [68, 170, 153];
const OLIVE: Colour = [153, 153, 51];
const PURPLE: Colour = [170, 68, 153];
const MUTED: [Colour; 9] = [SAND, INDIGO, ROSE, GREEN, CYAN, WINE, TEAL, OLIVE, PURPLE];
const MISSING: Colour = [221; 3];

/// Up to this many numbers are listed one by one, and their colours are then evenly spaced.
const MOST_LISTED: usize = 10;
/// The width of a sample of a colour, and of the bar.
const SAMPLE: f64 = 9.0;
const BAR_TILES: u32 = 128;

pub(super) struct Colours {
    /// The colour of each of the variable's values.
    pub of_values: Vec<Colour>,
    name: Label,
    /// The scale of the numbers, if they are shown by a bar.
    bar: Option<Scale>,
    listed: Vec<(Colour, Label)>,
}

/// The colour that is this far along the scale, from 0 to 1.
fn viridis(fraction: f64) -> Colour {
    let along = fraction * (VIRIDIS.len() - 1) as f64;
    let below = (along as usize).min(VIRIDIS.len() - 2);
    [0, 1, 2].map(|channel| {
        let [low, high] = [below, below + 1].map(|stop| f64::from(VIRIDIS[stop][channel]));
        (low + (along - below as f64) * (high - low)).round() as u8
    })
}

/// The colour of a value that has the same one in every figure.
fn usual_colour(value: &Cell, is_outcome: bool) -> Option<Colour> {
    Some(match value {
        Cell::None => MISSING,
        Cell::Bool(false) => SAND,
        Cell::Bool(true) => INDIGO,
        Cell::Number(Scalar::MinusInfinity) => ROSE,
        Cell::Number(Scalar::Infinity) => CYAN,
        Cell::Text(outcome) if is_outcome => match &**outcome {
            "L" => CYAN,
            "N" => SAND,
            "P" => INDIGO,
            "R" => ROSE,
            _ => return None,
        },
        _ => return None,
    })
}

impl Colours {
    pub(super) fn new(variable: &Variable) -> Result<Self, FigureError> {
        let values = &variable.values;
        let numbers = variable.numbers();
        let names = values.iter().filter(|it| finite(it).is_none() && **it != Cell::None);
        variable.check_names(names.count(), MUTED.len())?;
        let bar = Scale::of(values).filter(|_| numbers.len() > MOST_LISTED);
        let usual = |value| usual_colour(value, variable.heading.has_outcomes);
        let taken = values.iter().filter_map(usual).collect_vec();
        let mut free = MUTED.into_iter().filter(|colour| !taken.contains(colour));
        let mut of_values = Vec::new();
        let mut listed = Vec::new();
        for (place, value) in values.iter().enumerate() {
            let colour = match (finite(value), &bar) {
                (Some(number), Some(scale)) => viridis(scale.fraction(number)),
                (Some(_), None) => {
                    viridis((place - numbers.start) as f64 / (numbers.len() - 1).max(1) as f64)
                }
                (None, _) => usual(value).or_else(|| free.next()).expect("the names were counted"),
            };
            of_values.push(colour);
            if bar.is_none() || !numbers.contains(&place) {
                listed.push((colour, variable.label(value)));
            }
        }
        Ok(Self { of_values, name: variable.name.clone(), bar, listed })
    }

    /// Draws the legend downward from the top of a grid that is `height` points tall.
    pub(super) fn draw_legend(&self, canvas: &mut Canvas, left: f64, height: f64) {
        let mut top = height;
        canvas.text(self.name.clone(), (left, top - LINE / 2.0), Align::Start);
        top -= LINE + 2.0;
        if let Some(scale) = &self.bar {
            let length = (0.7 * height).max(5.0 * LINE);
            let high = (left + SAMPLE, top - LINE / 2.0);
            draw_bar(canvas, scale, Rectangle { low: (left, high.1 - length), high });
            top -= length + 1.5 * LINE;
        }
        for (colour, label) in &self.listed {
            let y = top - LINE / 2.0;
            let sample = Rectangle::around((left + SAMPLE / 2.0, y), SAMPLE / 2.0);
            canvas.area(sample.corners(), *colour);
            canvas.text(label.clone(), (left + SAMPLE + TICK + 2.0, y), Align::Start);
            top -= LINE + 1.0;
        }
    }
}

fn draw_bar(canvas: &mut Canvas, scale: &Scale, bounds: Rectangle) {
    let (width, length) = bounds.size();
    let tile = |y: u32| {
        let colour = viridis(f64::from(y) / f64::from(BAR_TILES - 1));
        (colour, vec![Tile { x: 0, y, width: 1, height: 1 }])
    };
    let step = (width, length / f64::from(BAR_TILES));
    canvas.mosaic(Mosaic { bounds, step, tiles: (0..BAR_TILES).map(tile).collect() });
    canvas.frame(bounds, Pen::THIN);
    let x = bounds.high.0;
    for (along, label) in scale.ticks(length, |_| LINE) {
        let y = bounds.low.1 + along;
        canvas.line([(x, y), (x + TICK, y)], Pen::THIN);
        canvas.text(label, (x + TICK + 2.0, y), Align::Start);
    }
}
