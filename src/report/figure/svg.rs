//! A figure as SVG, in which one unit is one point unless the figure has been shrunk.
//!
//! Text stays text, so it can be searched and edited, and is set in the reader's own fonts.

use itertools::Itertools;

use super::Figure;
use super::geometry::{Colour, FONT, LETTER_DROP, Mosaic, Point, Shape, Tile, rounded};

const FONTS: &str = "'Latin Modern Math','STIX Two Math','Cambria Math','Times New Roman',serif";

impl Figure {
    /// A whole SVG file, on a white background.
    pub fn svg(&self) -> String {
        let [width, height] = [self.size.0, self.size.1].map(rounded);
        let printed = [self.size.0, self.size.1].map(|length| rounded(length * self.scale));
        let mut lines = vec![format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}pt" height="{}pt" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT}" stroke-linejoin="round">"#,
            printed[0], printed[1]
        )];
        for line in self.note.lines() {
            // A comment may not hold two hyphens in a row. It takes two passes to break up `---`.
            let line = printable(line).replace("--", "- -").replace("--", "- -");
            lines.push(format!("<!-- {line} -->"));
        }
        lines.push(format!(r#"<rect width="{width}" height="{height}" fill="white"/>"#));
        lines.extend(self.shapes.iter().map(|shape| self.element(shape)));
        lines.join("\n") + "\n</svg>\n"
    }

    fn element(&self, shape: &Shape) -> String {
        let flip = |(x, y): Point| (rounded(x), rounded(self.size.1 - y));
        let list = |points: &[Point]| {
            points.iter().map(|&point| flip(point)).map(|(x, y)| format!("{x},{y}")).join(" ")
        };
        match shape {
            Shape::Line(points, pen) => {
                let colour = hex(pen.colour);
                let mut stroke = format!(r#"stroke="{colour}" stroke-width="{}""#, pen.width);
                if !pen.dashes.is_empty() {
                    stroke += &format!(r#" stroke-dasharray="{}""#, pen.dashes.iter().join(" "));
                }
                format!(r#"<polyline points="{}" fill="none" {stroke}/>"#, list(points))
            }
            Shape::Area(points, colour) => {
                format!(r#"<polygon points="{}" fill="{}"/>"#, list(points), hex(*colour))
            }
            Shape::Disc(centre, radius, colour) => {
                let (x, y) = flip(*centre);
                format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{}"/>"#, hex(*colour))
            }
            Shape::Text(text) => {
                let (x, y) = flip(text.base());
                let anchor = ["start", "middle", "end"][text.align as usize];
                let turn = text.is_turned.then(|| format!(r#" transform="rotate(-90 {x} {y})""#));
                let turn = turn.unwrap_or_default();
                let words = printable(&text.label.plain);
                let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}"{turn}>{words}</text>"#)
            }
            Shape::Letter(letter, (x, y), size) => {
                let (x, y) = flip((*x, y - LETTER_DROP * size));
                format!(
                    r#"<text x="{x}" y="{y}" text-anchor="middle" font-size="{size}">{letter}</text>"#
                )
            }
            Shape::Mosaic(mosaic) => mosaic_group(mosaic, flip(mosaic.bounds.low)),
        }
    }
}

/// A path for each colour. Smoothed edges would let the background show between the tiles.
fn mosaic_group(mosaic: &Mosaic, (left, bottom): Point) -> String {
    let (across, up) = mosaic.step;
    let mut group = format!(
        r#"<g transform="translate({left} {bottom}) scale({across:.5} -{up:.5})" shape-rendering="crispEdges">"#
    );
    for (colour, tiles) in mosaic.tiles.iter() {
        let outline =
            |Tile { x, y, width, height }: &Tile| format!("M{x} {y}h{width}v{height}h-{width}z");
        let outlines = tiles.iter().map(outline).join("");
        group += &format!("\n<path fill=\"{}\" d=\"{outlines}\"/>", hex(*colour));
    }
    group + "\n</g>"
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Text with a space for each character that XML forbids.
pub(super) fn printable(text: &str) -> String {
    text.replace(|symbol: char| symbol.is_control() || "\u{fffe}\u{ffff}".contains(symbol), " ")
}

#[cfg(test)]
mod tests {
    use crate::report::figure::Label;
    use crate::report::figure::geometry::{Align, Canvas};

    #[test]
    fn text_and_notes_cannot_become_markup() {
        let mut canvas = Canvas::default();
        canvas.text(Label::text("<b>&\0"), (0.0, 0.0), Align::Start);
        let svg = canvas.finish(1.0).with_note("a ---> b\nc").svg();
        assert!(svg.contains("<!-- a - - -> b -->\n<!-- c -->"));
        assert!(svg.contains(">&lt;b&gt;&amp; </text>"));
    }
}
