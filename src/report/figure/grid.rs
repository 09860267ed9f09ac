//! A grid by two expressions, with each cell coloured by a third. A cell with no row stays white.
//!
//! Whole numbers are placed to scale. Along any other axis, each value has one named column or row.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::{Itertools, izip};
use num_integer::Integer;

use super::axes::{LABEL_GAP, Tick, draw_axes, round_steps};
use super::colours::Colours;
use super::geometry::{Canvas, Colour, LINE, Mosaic, Pen, Rectangle, Tile, WHITE};
use super::{Figure, FigureError, Label, Page, TooLarge, Variable};
use crate::language::Cell;
use crate::report::finite;

/// pdflatex has memory for this many cells, even if no two neighbours are alike.
pub(crate) const MOST_CELLS: usize = 320 * 320;
/// The most columns or rows: if they are to scale, and if each is named.
const MOST_SLOTS: usize = 4096;
const MOST_NAMED: usize = 200;
/// The side of a cell at its best, and the least at which lines are drawn between cells.
const LARGE_CELL: f64 = 16.0;
const LINED_CELL: f64 = 6.0;

/// The columns or the rows, which are called *slots*.
struct Side {
    name: Label,
    count: usize,
    /// The slot of each of the variable's values.
    slots: Vec<u32>,
    labels: Labels,
}

enum Labels {
    /// Slot `i` is for the number `first + i * step`.
    Even {
        first: i64,
        step: i64,
    },
    Named(Vec<Label>),
}

impl Side {
    fn new(variable: &Variable) -> Result<Self, FigureError> {
        if let Some(side) = Self::to_scale(variable) {
            return Ok(side);
        }
        let values = &variable.values;
        TooLarge::check(values.len(), MOST_NAMED, "named columns or rows")?;
        let steps = values.iter().filter_map(finite).tuple_windows().map(|(a, b)| b - a);
        let caveat = if steps.dedup().count() > 1 { " (not to scale)" } else { "" };
        Ok(Self {
            name: variable.name.clone().followed_by(caveat),
            count: values.len(),
            slots: (0..values.len() as u32).collect(),
            labels: Labels::Named(values.iter().map(|value| variable.label(value)).collect()),
        })
    }

    /// A side with a slot for each step, if the values are whole numbers that are not too far apart.
    fn to_scale(variable: &Variable) -> Option<Self> {
        let numbers: Vec<i64> =
            variable.values.iter().map(|it| finite(it)?.to_i64()).collect::<Option<_>>()?;
        let first = *numbers.first()?;
        let offsets: Vec<i64> =
            numbers.iter().map(|it| it.checked_sub(first)).collect::<Option<_>>()?;
        let step = offsets.iter().fold(0, |common, offset| offset.gcd(&common)).max(1);
        let last = usize::try_from(offsets.last()? / step).ok().filter(|&it| it < MOST_SLOTS)?;
        Some(Self {
            name: variable.name.clone(),
            count: last + 1,
            slots: offsets.iter().map(|offset| (offset / step) as u32).collect(),
            labels: Labels::Even { first, step },
        })
    }

    /// The size of a slot, which has room for its name if it has one.
    fn pitch(&self, cell: f64) -> f64 {
        if matches!(self.labels, Labels::Named(_)) { cell.max(LINE) } else { cell }
    }

    /// `room` is what a label takes along the axis.
    fn ticks(&self, pitch: f64, room: impl Fn(&Label) -> f64) -> Vec<Tick> {
        let centre = |slot: i64| (slot as f64 + 0.5) * pitch;
        let (first, step) = match &self.labels {
            Labels::Named(labels) => return (0..).map(centre).zip(labels.clone()).collect(),
            &Labels::Even { first, step } => (first, step),
        };
        let count = self.count as i64;
        let label = |slot: i64| Label::cell(&Cell::Integer((first + slot * step).into()));
        let needed = room(&label(0)).max(room(&label(count - 1)));
        let mut strides = round_steps().map_while(|stride| stride.to_i64());
        let stride = strides.find(|&it| it as f64 * pitch >= needed).unwrap_or(count);
        // The ticks are at round numbers, if there are any.
        let round = (stride - first.div_euclid(step).rem_euclid(stride)) % stride;
        let slots = (if round < count { round } else { 0 }..count).step_by(stride as usize);
        slots.map(|slot| (centre(slot), label(slot))).collect()
    }
}

/// The cells by colour, with each run of like cells in a row as one tile.
fn tiles(cells: impl Iterator<Item = (u32, u32, Colour)>) -> Arc<[(Colour, Vec<Tile>)]> {
    let mut by_colour = IndexMap::<Colour, Vec<Tile>>::new();
    for (x, y, colour) in cells.sorted_unstable_by_key(|&(x, y, _)| (y, x)) {
        let tiles = by_colour.entry(colour).or_default();
        match tiles.last_mut() {
            Some(last) if last.y == y && last.x + last.width == x => last.width += 1,
            _ => tiles.push(Tile { x, y, width: 1, height: 1 }),
        }
    }
    by_colour.into_iter().collect()
}

/// Draws a cell for each row, of which there are at most [`MOST_CELLS`]. No two may share a cell.
pub(crate) fn grid_figure(
    [x, y, colour]: &[Variable; 3],
    page: Page,
) -> Result<Figure, FigureError> {
    let columns = Side::new(x)?;
    let rows = Side::new(y)?;
    let colours = Colours::new(colour)?;
    let cell = |(&x, &y, &colour): (&usize, &usize, &usize)| {
        (columns.slots[x], rows.slots[y], colours.of_values[colour])
    };
    let tiles = tiles(izip!(&x.rows, &y.rows, &colour.rows).map(cell));
    let longest = columns.count.max(rows.count) as f64;
    Ok(page.fit(|zoom| {
        let cell = (LARGE_CELL * longest).min(300.0) / longest * (0.2 + 0.8 * zoom.0.min(zoom.1));
        // A strip of a few rows would be too thin to see if its cells were square.
        let pitch = |side: &Side| side.pitch(cell.max(LINE / side.count as f64));
        let step = (pitch(&columns), pitch(&rows));
        let size = (step.0 * columns.count as f64, step.1 * rows.count as f64);
        let mut canvas = Canvas::default();
        let bounds = Rectangle { low: (0.0, 0.0), high: size };
        canvas.mosaic(Mosaic { bounds, step, tiles: Arc::clone(&tiles) });
        if step.0.min(step.1) >= LINED_CELL {
            let pen = Pen { colour: WHITE, ..Pen::THIN };
            for x in (1..columns.count).map(|column| column as f64 * step.0) {
                canvas.line([(x, 0.0), (x, size.1)], pen);
            }
            for y in (1..rows.count).map(|row| row as f64 * step.1) {
                canvas.line([(0.0, y), (size.0, y)], pen);
            }
        }
        let across = columns.ticks(step.0, |label| label.width() + LABEL_GAP);
        let up = rows.ticks(step.1, |_| LINE + 2.0);
        draw_axes(&mut canvas, size, [across, up], [&columns.name, &rows.name]);
        let left = canvas.bounds().high.0.max(size.0 + 10.0);
        colours.draw_legend(&mut canvas, left, size.1);
        canvas
    }))
}
