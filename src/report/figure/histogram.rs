//! Histograms, with the exact count over each bar.
//!
//! Numbers are placed to scale where they fit. Otherwise the bars are evenly spaced, and the axis
//! says so. Many bars are cut into strips, one below another, which share one scale of counts.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use num_bigint::BigUint;

use super::geometry::{Align, Canvas, Colour, LINE, Pen, Rectangle, gap, spread};
use super::page::Zoom;
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::games::notation::SUPERSCRIPTS;
use crate::language::{Cell, Scalar};
use crate::report::finite;

pub(crate) const MOST_BARS: usize = 200;
/// Keys are placed to scale only if they then span at most this many widths of a bar.
const WIDEST_SCALE: f64 = 25.0;
/// A count of more digits is rounded, since in full it would be longer than the axis.
const MOST_DIGITS: usize = 24;
const INK: Colour = [110, 140, 180];

/// Draws a bar for each key, in order of value. Counts with the same key add up.
pub(crate) fn histogram_figure(
    key_name: Label,
    bars: &[(Cell, BigUint)],
    log_scale: bool,
    page: Page,
) -> Result<Figure, FigureError> {
    let mut sums = BTreeMap::<&Cell, BigUint>::new();
    for (key, count) in bars {
        *sums.entry(key).or_default() += count;
    }
    TooLarge::check(sums.len(), MOST_BARS, "bars")?;
    let (keys, counts): (Vec<_>, Vec<_>) = sums.into_iter().unzip();
    let (slots, is_to_scale) = slots(&keys);
    let is_uneven = !is_to_scale && steps(&keys).tuple_windows().any(|(a, b)| a != b);
    let histogram = Histogram {
        name: if is_uneven { key_name.followed_by(" (not to scale)") } else { key_name },
        axis: Axis::new(counts.iter().max().unwrap_or(&BigUint::ZERO), log_scale),
        key_labels: keys.iter().map(|key| Label::cell(key)).collect(),
        count_labels: counts.iter().map(count_label).collect(),
        keys,
        counts,
        slots,
        is_to_scale,
    };
    Ok(page.fit(|zoom| histogram.draw(zoom)))
}

struct Histogram<'a> {
    name: Label,
    axis: Axis,
    keys: Vec<&'a Cell>,
    counts: Vec<BigUint>,
    key_labels: Vec<Label>,
    count_labels: Vec<Label>,
    slots: Vec<f64>,
    is_to_scale: bool,
}

impl Histogram<'_> {
    fn draw(&self, zoom: Zoom) -> Canvas {
        let Self { axis, keys, counts, key_labels, count_labels, slots, .. } = self;
        // The width for the bars of one strip.
        let width = 60.0 + 240.0 * zoom.0;
        let most_in_a_strip = if self.is_to_scale { usize::MAX } else { (width / LINE) as usize };
        let strips = keys.len().div_ceil(most_in_a_strip).max(1);
        let in_a_strip = keys.len().div_ceil(strips).max(1);
        let span = |run: &[f64]| run[run.len() - 1] - run[0];
        let columns = slots.chunks(in_a_strip).map(span).fold(0.0, f64::max) + 1.5;
        let pitch = (width / columns).clamp(LINE, 44.0 * zoom.0.max(1.0));
        let flat_keys = nudges(key_labels, slots, pitch);
        let flat_counts = nudges(count_labels, slots, pitch);
        let best = if strips > 2 { 60.0 } else { 140.0 - 20.0 * strips as f64 };
        // The ticks of the counts need five lines.
        let height = 5.0 * LINE + (best - 5.0 * LINE) * zoom.1.min(zoom.0);

        let mut canvas = Canvas::default();
        for first in (0..strips).map(|strip| strip * in_a_strip) {
            let run = first..keys.len().min(first + in_a_strip);
            let room = |label: &Label| if flat_counts.is_some() { LINE } else { label.width() };
            let top = |bar: usize| axis.height(&counts[bar]) * height + room(&count_labels[bar]);
            let floor = canvas.bounds().low.1 - run.clone().map(top).fold(height, f64::max) - LINE;
            axis.draw(&mut canvas, floor, height);
            for bar in run {
                let x = (slots[bar] - slots[first] + 0.75) * pitch;
                let half = 0.38 * pitch;
                let top = floor + axis.height(&counts[bar]) * height;
                let outline = Rectangle { low: (x - half, floor), high: (x + half, top) };
                canvas.area(outline.corners(), INK);
                canvas.line([(x, floor), (x, floor - 2.5)], Pen::THIN);
                let key = key_labels[bar].clone();
                let count = count_labels[bar].clone();
                if let Some(nudges) = &flat_keys {
                    canvas.text(key, (x + nudges[bar], floor - 4.0 - LINE / 2.0), Align::Middle);
                } else {
                    canvas.turned_text(on_one_line(key, keys[bar]), (x, floor - 4.5), Align::End);
                }
                if let Some(nudges) = &flat_counts {
                    canvas.text(count, (x + nudges[bar], top + LINE / 2.0), Align::Middle);
                } else {
                    canvas.turned_text(count, (x, top + 2.0), Align::Start);
                }
            }
            canvas.line([(0.0, floor + height), (0.0, floor), (columns * pitch, floor)], Pen::THIN);
        }
        let Rectangle { low, high } = canvas.bounds();
        let below = (columns * pitch / 2.0, low.1 - LINE / 2.0 - 2.0);
        canvas.text(self.name.clone(), below, Align::Middle);
        let name = Label::text(if axis.log_scale { "count (log scale)" } else { "count" });
        canvas.turned_text(name, (low.0 - LINE / 2.0 - 2.0, low.1.midpoint(high.1)), Align::Middle);
        canvas
    }
}

/// A count in full, or else rounded to three digits.
fn count_label(count: &BigUint) -> Label {
    let digits = count.to_string().len();
    if digits <= MOST_DIGITS {
        return Label::cell(&count.clone().into());
    }
    let leading = (count / BigUint::from(10_u8).pow(digits as u32 - 4) + 5_u8) / 10_u8;
    // Rounding up may have made a fourth digit.
    let leading = leading.to_string();
    let power = (digits + leading.len() - 4) as u32;
    times_power_of_ten(&format!("≈{}.{}·", &leading[..1], &leading[1..3]), power)
}

/// A power of ten after a prefix such as `5·`, which may be empty.
fn times_power_of_ten(prefix: &str, power: u32) -> Label {
    let raise = |digit: u8| SUPERSCRIPTS[usize::from(digit - b'0')];
    let raised: String = power.to_string().bytes().map(raise).collect();
    let latex = prefix.replace('≈', "{\\approx}").replace('·', "{\\cdot}");
    Label::maths(format!("{prefix}10{raised}"), format!("{latex}10^{{{power}}}"))
}

/// How far each label must move from its bar for all to lie flat, or `None` if that is too far.
fn nudges(labels: &[Label], slots: &[f64], pitch: f64) -> Option<Vec<f64>> {
    let wanted = izip!(slots, labels).map(|(slot, label)| (slot * pitch, label.width() + 1.5));
    let wanted = wanted.collect_vec();
    let nudge = |(place, &(x, width)): (f64, &(f64, f64))| {
        ((place - x).abs() <= 2.5 && width <= 1.4 * pitch).then_some(place - x)
    };
    spread(&wanted).into_iter().zip(&wanted).map(nudge).collect()
}

/// On its side, a fraction is easier to read with a slash.
fn on_one_line(label: Label, key: &Cell) -> Label {
    match key {
        Cell::Number(Scalar::Finite(number)) => Label::maths(label.plain, number.to_string()),
        _ => label,
    }
}

/// The differences between successive finite keys.
fn steps(keys: &[&Cell]) -> impl Iterator<Item = f64> {
    keys.iter().filter_map(|key| finite(key).cloned()).tuple_windows().map(|(a, b)| gap(b, a))
}

/// Each bar's place, in widths of a bar, and whether the numbers among the keys are to scale.
fn slots(keys: &[&Cell]) -> (Vec<f64>, bool) {
    let place = |unit: Option<f64>| {
        let mut slots = vec![0.0; keys.len()];
        for bar in 1..keys.len() {
            let step = match (finite(keys[bar - 1]).cloned(), finite(keys[bar]).cloned()) {
                (Some(a), Some(b)) => unit.map_or(1.0, |unit| gap(b, a) / unit),
                (None, None) => 1.0,
                // An infinity stands apart from the numbers.
                _ => 1.7,
            };
            slots[bar] = slots[bar - 1] + step;
        }
        slots
    };
    let scaled = place(steps(keys).reduce(f64::min).filter(|&unit| unit > 0.0));
    let fits = scaled.last().is_some_and(|&last| last <= WIDEST_SCALE);
    if fits { (scaled, true) } else { (place(None), false) }
}

/// The scale of the counts, which may be far beyond the range of a float.
struct Axis {
    log_scale: bool,
    /// The logarithm of the count at the top.
    top: f64,
    /// Each tick, as a multiple of a power of ten.
    ticks: Vec<(u32, u32)>,
}

impl Axis {
    /// On a logarithmic scale, the floor is this far below 1, so that a count of 1 has a bar.
    const FOOT: f64 = 0.04;

    fn new(most: &BigUint, log_scale: bool) -> Self {
        let top = log10(most).max(if log_scale { 1.0 } else { 0.0 });
        let ticks = if log_scale {
            (0..=top as u32).step_by(top as usize / 4 + 1).map(|power| (1, power)).collect()
        } else {
            let power = (top - 0.6).max(0.0) as u32;
            let units = (10_f64.powf(top - f64::from(power)) + 1e-6) as u32;
            let step = [1, 2, 5].into_iter().find(|step| units / step <= 4).unwrap_or(10);
            (0..=units / step).map(|tick| (tick * step, power)).collect()
        };
        Self { log_scale, top, ticks }
    }

    /// The fraction of the axis that a count reaches.
    fn height(&self, count: &BigUint) -> f64 {
        if self.log_scale {
            (Self::FOOT + (1.0 - Self::FOOT) * log10(count) / self.top).max(0.0)
        } else {
            10_f64.powf(log10(count) - self.top)
        }
    }

    fn draw(&self, canvas: &mut Canvas, floor: f64, height: f64) {
        for &(multiple, power) in &self.ticks {
            let count = BigUint::from(10_u8).pow(power) * multiple;
            let y = floor + self.height(&count) * height;
            let label = match multiple {
                1 if self.log_scale && self.top >= 4.0 => times_power_of_ten("", power),
                1.. if power > 4 => times_power_of_ten(&format!("{multiple}·"), power),
                _ => Label::cell(&count.into()),
            };
            canvas.line([(0.0, y), (-3.0, y)], Pen::THIN);
            canvas.text(label, (-5.0, y), Align::End);
        }
    }
}

fn log10(count: &BigUint) -> f64 {
    let shift = count.bits().saturating_sub(64);
    let leading = (count >> shift).iter_u64_digits().next().unwrap_or(0);
    (leading as f64).log10() + shift as f64 * std::f64::consts::LOG10_2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::figure::tests::legible_texts;
    use crate::report::table::writer::tests::number;

    #[test]
    fn numbers_are_to_scale_where_they_fit() {
        let keys = [Cell::Number(Scalar::MinusInfinity), number(0, 1), number(1, 2), number(2, 1)];
        assert_eq!(slots(&keys.each_ref()), (vec![0.0, 1.7, 2.7, 5.7], true));
        let keys = [number(0, 1), number(1, 1024), number(1, 1)];
        assert_eq!(slots(&keys.each_ref()), (vec![0.0, 1.0, 2.0], false));
    }

    #[test]
    fn a_very_long_count_is_rounded_and_says_so() {
        let label = |count: &str| count_label(&format!("{count:0<30}").parse().unwrap()).plain;
        let expected = ["≈1.23·10²⁹", "≈1.24·10²⁹", "≈1.00·10³⁰"];
        assert_eq!(["12349", "1235", "9996"].map(label), expected);
    }

    #[test]
    fn any_number_of_bars_has_labels_that_stay_apart() {
        let bar =
            |n: u16| (number(i64::from(n).pow(2), 64), BigUint::from(7_u8).pow(n.into()) - 1_u8);
        let counts = (0..=MOST_BARS as u16).step_by(40);
        for (count, log_scale) in counts.cartesian_product([false, true]) {
            let bars = (0..count).map(bar).collect_vec();
            let figure = histogram_figure(Label::text("t"), &bars, log_scale, Page::default());
            let figure = figure.unwrap();
            let texts = legible_texts(&figure);
            assert!(texts.len() > 2 * usize::from(count));
            assert_eq!(texts.contains(&"117\u{2009}648"), count > 6);
        }
    }
}
