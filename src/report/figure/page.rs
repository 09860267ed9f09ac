//! Fitting a figure to the room that it is given.
//!
//! A figure first gives up white space, and keeps its type at full size. Only if that is not enough
//! is it shrunk as a whole, type included. So a finished figure is never larger than its page.

use super::Figure;
use super::geometry::{Canvas, FONT, Point};

/// The least size of type, in points, that is still legible in print.
const LEGIBLE: f64 = 6.0;
/// This fits the text of `article` and of `amsart`, with room for a caption.
pub(super) const USUAL: Point = (340.0, 480.0);
/// How far a figure may be stretched to reach a width that was asked for.
const LARGEST_ZOOM: f64 = 100.0;

/// The room for a figure, in points. The default is a journal's page.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Page {
    /// If this is given, the figure is also stretched to reach it.
    pub width: Option<f64>,
    pub height: Option<f64>,
}

/// How roomy a layout is to be, across and up: 0 is as tight as can be, and 1 is as it looks best.
/// Type is of one size at every zoom.
pub(super) type Zoom = Point;

impl Page {
    /// The least width or height that may be asked for.
    pub(crate) const SHORTEST: f64 = 20.0;
    /// A PDF page ends at 14,400 points, and TeX's arithmetic soon after.
    pub(crate) const LONGEST: f64 = 14_000.0;

    /// A page that is wider than usual is taller in proportion.
    fn size(self) -> Point {
        let width = self.width.unwrap_or(USUAL.0);
        let in_proportion = (width * USUAL.1 / USUAL.0).clamp(USUAL.1, Self::LONGEST);
        (width, self.height.unwrap_or(in_proportion))
    }

    /// The figure with the largest type, and then the roomiest layout, that fits.
    pub(super) fn fit(self, draw: impl Fn(Zoom) -> Canvas) -> Figure {
        let (width, height) = self.size();
        // The roomiest layout that fits once it is multiplied by `scale`, or else the tightest.
        let layout = |scale: f64| {
            let most = if self.width.is_some() { LARGEST_ZOOM } else { 1.0 } / scale;
            let across = largest(most, |zoom| draw((zoom, most)).size().0 * scale <= width);
            let up = largest(most, |zoom| draw((across, zoom)).size().1 * scale <= height);
            draw((across, up))
        };
        let scale_to_fit = |canvas: &Canvas| {
            let size = canvas.size();
            (width / size.0).min(height / size.1).min(1.0)
        };
        let mut canvas = layout(1.0);
        if scale_to_fit(&canvas) < 1.0 {
            canvas = layout(largest(1.0, |scale| scale_to_fit(&layout(scale)) >= scale).max(1e-3));
        }
        let scale = scale_to_fit(&canvas);
        canvas.finish(scale)
    }
}

/// About the largest number up to `most` that fits, or 0 if none does.
fn largest(most: f64, fits: impl Fn(f64) -> bool) -> f64 {
    if fits(most) {
        return most;
    }
    let mut low = 0.0;
    let mut high = most;
    while high - low > 0.002 * high.max(1.0) {
        let middle = low.midpoint(high);
        if fits(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// A figure had to be shrunk until its type is too small to read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Illegible {
    /// The size of its type, in points.
    pub type_size: f64,
    /// The width and the height at which its type would be of full size.
    pub full_size: (f64, f64),
    /// Whether it is a tree that would be smaller with each position drawn once.
    pub is_worth_merging: bool,
}

impl Figure {
    /// How small its type is, if that is too small to read.
    pub fn illegible(&self) -> Option<Illegible> {
        let type_size = FONT * self.scale;
        let Self { size: full_size, is_worth_merging, .. } = *self;
        (type_size < LEGIBLE).then_some(Illegible { type_size, full_size, is_worth_merging })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::figure::geometry::Pen;

    /// A figure that is `least` wide at its tightest, and 200 points more at its best.
    fn fit(page: Page, least: f64) -> Figure {
        page.fit(|zoom| {
            let mut canvas = Canvas::default();
            canvas.line([(0.0, 0.0), (least + 200.0 * zoom.0, 50.0)], Pen::THIN);
            canvas
        })
    }

    #[test]
    fn space_is_given_up_before_the_size_of_type() {
        let width = |figure: &Figure| (figure.size.0 * figure.scale).round();
        let small = fit(Page::default(), 46.0);
        let snug = fit(Page::default(), 300.0);
        assert_eq!([small.scale, width(&small), snug.scale, width(&snug)], [1., 250., 1., 340.]);
        let shrunk = fit(Page::default(), 400.0);
        let tiny = fit(Page::default(), 20_000.0);
        assert_eq!([width(&shrunk), width(&tiny)], [340.0; 2]);
        assert!(shrunk.scale > 0.83 && shrunk.illegible().is_none());
        assert!(tiny.illegible().unwrap().type_size < 0.2);
    }

    #[test]
    fn a_width_that_is_asked_for_is_reached() {
        for width in [100.0, 600.0, 5000.0] {
            let figure = fit(Page { width: Some(width), height: None }, 46.0);
            assert!((0.995 * width..=width).contains(&figure.size.0), "{:?}", figure.size);
        }
    }
}
