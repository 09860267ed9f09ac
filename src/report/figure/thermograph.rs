//! Thermographs as the literature draws them: value increases leftward, and temperature upward.

use std::collections::BTreeSet;

use itertools::{Itertools, izip};

use super::geometry::{Align, BLACK, Canvas, LINE, Pen, Point, gap, spread};
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::games::{Dyadic, Player, Temperature, Thermograph};

/// With more corners than this, only the stops, the means and the temperatures get ticks.
const MOST_CORNERS: usize = 20;
/// The space between the walls and the axes.
const INSET: f64 = 16.0;

/// A temperature, and a value at it.
type Corner = (Dyadic, Dyadic);

/// Draws one thermograph, or overlays several, from the temperature `lowest` up. That is at least
/// -1. Each label that is not empty goes in a legend.
pub(crate) fn thermograph_figure(
    games: &[(Label, Thermograph)],
    lowest: Dyadic,
    page: Page,
) -> Result<Figure, FigureError> {
    TooLarge::check(games.len(), Pen::SERIES.len(), "thermographs")?;
    let outlines = games.iter().map(|(name, graph)| Outline::new(name, graph, lowest));
    let outlines = outlines.collect_vec();
    let corners: BTreeSet<_> = outlines.iter().flat_map(|it| it.walls.iter().copied()).collect();
    TooLarge::check(corners.len(), 2000, "corners")?;
    let mut marked: BTreeSet<_> =
        outlines.iter().flat_map(|it| it.stops.iter().copied().chain([it.foot])).collect();
    if corners.len() <= MOST_CORNERS {
        marked.extend(&corners);
    }
    Ok(page.fit(|zoom| draw(&outlines, &marked, &Scale::new(&corners, lowest, zoom.0.min(zoom.1)))))
}

/// What is drawn of one thermograph.
struct Outline<'a> {
    name: &'a Label,
    /// Up the Left wall, and down the Right one.
    walls: Vec<Corner>,
    /// Where the mast starts, or comes into view.
    foot: Corner,
    /// The stops, if temperature 0 is in view.
    stops: Vec<Corner>,
}

impl<'a> Outline<'a> {
    fn new(name: &'a Label, graph: &Thermograph, lowest: Dyadic) -> Self {
        let wall = |player| {
            let above = graph.wall(player).corners().iter().filter(|corner| corner.0 > lowest);
            [(lowest, graph.wall(player).at(lowest))].into_iter().chain(above.copied())
        };
        let stops = Player::BOTH.map(|player| (Dyadic::ZERO, graph.stop(player)));
        Self {
            name,
            walls: wall(Player::Left).chain(wall(Player::Right).rev()).dedup().collect(),
            foot: (mast_foot(graph).max(lowest), graph.mean()),
            stops: if lowest <= Dyadic::ZERO { stops.into() } else { Vec::new() },
        }
    }
}

/// `marked` are the points that get ticks.
fn draw(outlines: &[Outline<'_>], marked: &BTreeSet<Corner>, scale: &Scale) -> Canvas {
    let mut canvas = Canvas::default();
    let point = |&(t, value): &Corner| (scale.x(value), scale.y(t));
    for &(t, value) in marked.iter().filter(|(t, _)| *t > scale.lowest) {
        let (x, y) = point(&(t, value));
        // Only the highest guide over a value is drawn, so that their dots do not run together.
        if !marked.iter().any(|other| other.1 == value && other.0 > t) {
            canvas.line([(x, 0.0), (x, y)], Pen::GUIDE);
        }
        if t != Dyadic::ZERO && !marked.iter().any(|other| other.0 == t && other.1 < value) {
            canvas.line([(0.0, y), (x, y)], Pen::GUIDE);
        }
    }
    temperature_axis(&mut canvas, scale, marked.iter().map(|point| point.0));
    value_axis(&mut canvas, scale, marked.iter().map(|point| point.1));

    let pens = match outlines {
        [_] => &[Pen { colour: BLACK, ..Pen::SERIES[0] }][..],
        _ => &Pen::SERIES,
    };
    for (outline, &pen) in outlines.iter().zip(pens) {
        canvas.line(outline.walls.iter().map(point), pen);
        let foot = point(&outline.foot);
        canvas.arrow(foot, (foot.0, scale.size.1), pen);
        outline.stops.iter().for_each(|stop| canvas.disc(point(stop), 1.5, pen.colour));
    }
    let named = pens.iter().zip(outlines).filter(|(_, outline)| !outline.name.plain.is_empty());
    let below = canvas.bounds().low.1 - LINE;
    canvas.legend((0.0, below), named.map(|(&pen, outline)| (pen, outline.name.clone())));
    canvas
}

/// The temperature at which the mast starts.
pub(super) fn mast_foot(graph: &Thermograph) -> Dyadic {
    match graph.temperature() {
        Temperature::MinusInfinity => Dyadic::MINUS_ONE,
        Temperature::Finite(t) => t,
    }
}

/// Where temperatures and values lie, with the origin where the axes cross.
struct Scale {
    lowest: Dyadic,
    greatest: Dyadic,
    /// The place of the greatest value.
    left: f64,
    /// Points for one unit of value, and for one of temperature.
    unit: Point,
    size: Point,
}

impl Scale {
    fn new(corners: &BTreeSet<Corner>, lowest: Dyadic, zoom: f64) -> Self {
        let values = corners.iter().map(|corner| corner.1).minmax();
        let (least, greatest) = values.into_option().unwrap_or_default();
        let hottest = corners.last().map_or(lowest, |corner| corner.0).max(Dyadic::ZERO);
        let span = (gap(greatest, least), gap(hottest, lowest));
        // Slopes are at 45 degrees, unless games lie so far apart that this would flatten them.
        let across = (230.0 / span.0).min(160.0 / span.1).min(64.0);
        let up = if span.1 > 0.0 { across.max(56.0 / span.1) } else { across };
        let size = 0.3 + 0.7 * zoom;
        let unit = (across * size, up * size);
        let width = (span.0 * unit.0 + 2.0 * INSET).max(100.0 * size);
        let left = (width - span.0 * unit.0) / 2.0;
        Self { lowest, greatest, left, unit, size: (width, span.1 * unit.1 + 34.0) }
    }

    fn x(&self, value: Dyadic) -> f64 {
        self.left + gap(self.greatest, value) * self.unit.0
    }

    fn y(&self, t: Dyadic) -> f64 {
        gap(t, self.lowest) * self.unit.1
    }
}

/// The length of the ticks. If any label has had to move aside, they bend to follow the labels.
fn tick_length(wanted: &[(f64, f64)], places: &[f64]) -> f64 {
    let moved = wanted.iter().zip(places).map(|(wanted, place)| (wanted.0 - place).abs());
    match moved.fold(0.0, f64::max) {
        ..0.5 => 3.0,
        farthest => 8.0 + (farthest / 3.0).min(20.0),
    }
}

fn temperature_axis(canvas: &mut Canvas, scale: &Scale, ticks: impl Iterator<Item = Dyadic>) {
    let ticks = BTreeSet::from_iter(ticks.chain([scale.lowest, scale.lowest.max(Dyadic::ZERO)]));
    let wanted = ticks.iter().map(|&t| (scale.y(t), LINE + 2.0)).collect_vec();
    let places = spread(&wanted);
    let tick_length = tick_length(&wanted, &places);
    for (t, (y, _), place) in izip!(ticks, wanted, places) {
        canvas.line([(0.0, y), (-3.0, y), (-tick_length, place)], Pen::THIN);
        canvas.text(Label::number(t), (-tick_length - 2.0, place), Align::End);
    }
    let (width, height) = scale.size;
    let zero = scale.y(Dyadic::ZERO);
    canvas.arrow((0.0, 0.0), (0.0, height), Pen::THIN);
    canvas.text(Label::maths("t", "t"), (0.0, height + LINE / 2.0), Align::Middle);
    if zero > 0.0 {
        canvas.line([(0.0, zero), (width, zero)], Pen { width: 0.6, ..Pen::THIN });
    }
}

fn value_axis(canvas: &mut Canvas, scale: &Scale, ticks: impl Iterator<Item = Dyadic>) {
    let ticks = ticks.sorted().rev().dedup().collect_vec();
    let labels = ticks.iter().map(Label::number).collect_vec();
    let room = |label: &Label| label.width() + 5.0;
    let is_turned = labels.iter().map(room).sum::<f64>() > scale.size.0 + 60.0;
    let size = |label| if is_turned { LINE } else { room(label) };
    let wanted = izip!(&ticks, &labels).map(|(&x, label)| (scale.x(x), size(label))).collect_vec();
    let mut places = spread(&wanted);
    let tick_length = tick_length(&wanted, &places);
    // These labels keep out of the corner, where those of the temperatures are.
    let mut edge = -3.0;
    for (place, &(_, size)) in places.iter_mut().zip(&wanted) {
        *place = place.max(edge + size / 2.0);
        edge = *place + size / 2.0;
    }
    let tick_length = tick_length.max(self::tick_length(&wanted, &places));
    for (label, (x, _), place) in izip!(labels, wanted, places) {
        canvas.line([(x, 0.0), (x, -3.0), (place, -tick_length)], Pen::THIN);
        if is_turned {
            canvas.turned_text(label, (place, -tick_length - 2.0), Align::End);
        } else {
            canvas.text(label, (place, -tick_length - 1.5 - LINE / 2.0), Align::Middle);
        }
    }
    canvas.line([(0.0, 0.0), (scale.size.0, 0.0)], Pen::THIN);
    let middle = scale.size.0 / 2.0;
    let y = canvas.bounds().low.1 - LINE / 2.0 - 1.0;
    canvas.arrow((middle - 3.0, y), (middle - 23.0, y), Pen::THIN);
    canvas.text(Label::text("value"), (middle, y), Align::Start);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Game, Kernel, Store};
    use crate::report::figure::tests::{day_two, legible_texts, number, threat};

    fn draw(kernel: &mut Kernel<'_>, games: &[Game]) -> Result<Figure, FigureError> {
        let named = |&game| (Label::game(kernel, game).unwrap(), kernel.thermograph(game).unwrap());
        let games = games.iter().map(named).collect_vec();
        thermograph_figure(&games, Dyadic::MINUS_ONE, Page::default())
    }

    #[test]
    fn temperatures_rise_and_values_fall_to_the_right() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let game = threat(&mut kernel, 2);
        let texts = legible_texts(&draw(&mut kernel, &[game]).unwrap()).join(" ");
        assert_eq!(texts, "−1 0 1/2 5/4 t 3 2 3/4 0 value {2‖0|−1}");
    }

    #[test]
    fn nothing_is_drawn_below_the_lowest_temperature() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let game = threat(&mut kernel, 2);
        let games = [(Label::text("G"), kernel.thermograph(game).unwrap())];
        for (lowest, texts) in [
            (0, "0 1/2 5/4 t 2 3/4 0 value G"),
            (1, "1 5/4 t 1 3/4 1/2 value G"),
            (2, "2 t 3/4 value G"),
        ] {
            let figure = thermograph_figure(&games, Dyadic::from(lowest), Page::default());
            assert_eq!(legible_texts(&figure.unwrap()).join(" "), texts);
        }
    }

    #[test]
    fn extreme_games_keep_exact_labels_apart() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let huge = kernel.game(&[number(&kernel, 1_000_000_000, 0)], &[Game::ZERO]).unwrap();
        let tiny = number(&kernel, 1, 31);
        let far = number(&kernel, 1 << 60, 0);
        for (game, tick) in [(huge, "500000000"), (tiny, "−1/2147483648"), (far, "−1")] {
            assert!(legible_texts(&draw(&mut kernel, &[game]).unwrap()).contains(&tick));
        }
        for games in day_two(&mut kernel).chunks(5) {
            let games = [games, &[huge, tiny, far]].concat();
            assert!(legible_texts(&draw(&mut kernel, &games).unwrap()).contains(&"500000000"));
        }
        assert!(draw(&mut kernel, &[]).is_ok());
        assert!(matches!(draw(&mut kernel, &[huge; 9]), Err(FigureError::TooLarge(_))));
    }
}
