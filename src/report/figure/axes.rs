//! The axes of a plot: exact ticks for a range of numbers, and the frame that shows them.

use itertools::Itertools;
use num_integer::Integer;

use super::Label;
use super::geometry::{Align, Canvas, LINE, Pen, Point, Rectangle};
use crate::games::Rational;
use crate::language::Cell;
use crate::report::finite;

/// The length of a tick.
pub(super) const TICK: f64 = 3.0;
/// The space between two labels that are side by side.
pub(super) const LABEL_GAP: f64 = 8.0;

/// A label, and how many points along its axis it is.
pub(super) type Tick = (f64, Label);

/// The numbers from the least of some to the greatest.
pub(super) struct Scale {
    low: Rational,
    high: Rational,
    /// Whether those numbers are all whole, and so the ticks must be.
    is_whole: bool,
}

/// 1, 2, 5, 10, 20 and so on.
pub(super) fn round_steps() -> impl Iterator<Item = Rational> {
    let times = |number: &Rational, factor: i64| number * &factor.into();
    let powers = std::iter::successors(Some(1_i64.into()), move |power| Some(times(power, 10)));
    powers.flat_map(move |power| [1, 2, 5].map(|factor| times(&power, factor)))
}

fn number_label(number: Rational) -> Label {
    Label::cell(&if number.is_integer() {
        Cell::Integer(number)
    } else {
        Cell::Number(number.into())
    })
}

impl Scale {
    /// That of the finite numbers among some values that are in order, if there are any.
    pub(super) fn of(values: &[Cell]) -> Option<Self> {
        let mut numbers = values.iter().filter_map(finite);
        Some(Self {
            low: numbers.clone().next()?.clone(),
            high: numbers.clone().next_back()?.clone(),
            is_whole: numbers.all(Rational::is_integer),
        })
    }

    /// How far along it a number is, from 0 to 1. A lone number is in the middle.
    pub(super) fn fraction(&self, number: &Rational) -> f64 {
        let span = &self.high - &self.low;
        (number - &self.low).checked_div(&span).map_or(0.5, |fraction| fraction.to_f64())
    }

    /// The multiples of a round step that cuts it into at most so many parts, or else its ends.
    fn marks(&self, parts: i64) -> Vec<Rational> {
        let span = &self.high - &self.low;
        let is_enough = |step: &Rational| step * &parts.into() >= span;
        let mut step = round_steps().find(is_enough).expect("the steps grow without end");
        let half = Rational::new(1, 2).expect("2 is not 0");
        let may_halve = !self.is_whole && span > Rational::ZERO && step == 1_i64.into();
        while may_halve && is_enough(&(&step * &half)) {
            step = &step * &half;
        }
        let (top, bottom) = self.low.checked_div(&step).expect("the step is not 0").to_parts();
        let first = Rational::from_parts(top.div_ceil(&bottom), 1.into()).expect("1 is not 0");
        let multiples = std::iter::successors(Some(&first * &step), |mark| Some(mark + &step));
        let marks = multiples.take_while(|mark| *mark <= self.high).collect_vec();
        if marks.len() > 1 {
            marks
        } else {
            [&self.low, &self.high].into_iter().dedup().cloned().collect()
        }
    }

    /// Ticks for an axis of this length, which stay apart if each takes the `room` that is given.
    pub(super) fn ticks(&self, length: f64, room: impl Fn(&Label) -> f64) -> Vec<Tick> {
        let in_parts = |parts| {
            let tick = |mark| (self.fraction(&mark) * length, number_label(mark));
            self.marks(parts).into_iter().map(tick).collect_vec()
        };
        let most_parts = (length / 22.0).min(12.0) as i64;
        let mut choices = (2..=most_parts).rev().map(in_parts);
        choices.find(|ticks| are_apart(ticks, &room)).unwrap_or_else(|| in_parts(1))
    }
}

fn are_apart(ticks: &[Tick], room: impl Fn(&Label) -> f64) -> bool {
    ticks.iter().tuple_windows().all(|(a, b)| b.0 - a.0 >= room(&a.1).midpoint(room(&b.1)))
}

/// Draws a frame from the origin, with ticks and a name under it and to its left. The labels under
/// it are turned if they would touch.
pub(super) fn draw_axes(
    canvas: &mut Canvas,
    size: Point,
    ticks: [Vec<Tick>; 2],
    names: [&Label; 2],
) {
    let [across, up] = ticks;
    let is_flat = are_apart(&across, |label| label.width() + 2.0);
    for (x, label) in across {
        canvas.line([(x, 0.0), (x, -TICK)], Pen::THIN);
        if is_flat {
            canvas.text(label, (x, -TICK - 1.0 - LINE / 2.0), Align::Middle);
        } else {
            canvas.turned_text(label, (x, -TICK - 2.0), Align::End);
        }
    }
    let widest = up.iter().map(|(_, label)| label.width()).fold(0.0, f64::max);
    for (y, label) in up {
        canvas.line([(0.0, y), (-TICK, y)], Pen::THIN);
        canvas.text(label, (-TICK - 2.0, y), Align::End);
    }
    canvas.frame(Rectangle { low: (0.0, 0.0), high: size }, Pen::THIN);
    let below = canvas.bounds().low.1 - LINE / 2.0 - 1.0;
    canvas.text(names[0].clone(), (size.0 / 2.0, below), Align::Middle);
    let left = -TICK - widest - LINE / 2.0 - 5.0;
    canvas.turned_text(names[1].clone(), (left, size.1 / 2.0), Align::Middle);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::writer::tests::number;

    #[test]
    fn ticks_are_round_and_exact() {
        let marks = |ends: [Cell; 2]| Scale::of(&ends).unwrap().marks(5).iter().join(" ");
        assert_eq!(marks([number(-7, 1), number(200, 1)]), "0 50 100 150 200");
        assert_eq!(marks([number(0, 1), number(2, 1)]), "0 1 2");
        assert_eq!(marks([number(-1, 3), number(5, 8)]), "-1/4 0 1/4 1/2");
        assert_eq!(marks([number(1, 3), number(1, 3)]), "1/3");
        let top = [number(i64::MAX - 1, 1), number(i64::MAX, 1)];
        assert_eq!(marks(top), "9223372036854775806 9223372036854775807");
    }
}
