//! A figure as TikZ, with no library needed.

use indexmap::IndexSet;
use itertools::Itertools;

use super::Figure;
use super::geometry::{Colour, FONT, LETTER_DROP, LINE, Mosaic, Point, Shape, Tile, rounded};
use crate::report::table::tex;

/// A page cut to the size of the picture, as the `standalone` class would make it.
const OPENING: &str = r"\documentclass{article}
\usepackage{tikz}
\newsavebox{\drawing}
\begin{document}
\begin{lrbox}{\drawing}
";
const CLOSING: &str = r"\end{lrbox}
\pdfpagewidth=\dimexpr\wd\drawing+8pt\relax
\pdfpageheight=\dimexpr\ht\drawing+\dp\drawing+8pt\relax
\hoffset=\dimexpr4pt-1in\relax
\voffset=\hoffset
\shipout\box\drawing
\end{document}
";

impl Figure {
    /// A `tikzpicture`, or a whole document for pdflatex that holds only that picture.
    pub fn tikz(&self, standalone: bool) -> String {
        let mut colours = IndexSet::new();
        let commands: String =
            self.shapes.iter().map(|shape| command(shape, self.scale, &mut colours)).collect();
        let mut source = tex::comment(&self.note);
        source += if standalone { OPENING } else { "% Needs \\usepackage{tikz}\n" };
        source +=
            "\\begin{tikzpicture}[x=1pt, y=1pt, line join=round, inner sep=0pt, outer sep=0pt,\n";
        if self.scale < 1.0 {
            // Computer Modern comes in few sizes, so type is shrunk and not set smaller.
            source += &format!("    every node/.style={{scale={:.4}}},\n", self.scale);
        }
        source += &format!("    font=\\fontsize{{{FONT}}}{{{LINE}}}\\selectfont]\n");
        let [width, height] = [self.size.0, self.size.1].map(|side| rounded(side * self.scale));
        source += &format!("\\path (0,0) ({width},{height});\n");
        for (index, [red, green, blue]) in colours.iter().enumerate() {
            source += &format!("\\definecolor{{ink{index}}}{{RGB}}{{{red},{green},{blue}}}\n");
        }
        source + &commands + "\\end{tikzpicture}\n" + if standalone { CLOSING } else { "" }
    }
}

fn command(shape: &Shape, scale: f64, colours: &mut IndexSet<Colour>) -> String {
    let mut ink = |colour: Colour| format!("ink{}", colours.insert_full(colour).0);
    let length = |length: f64| rounded(length * scale);
    let point = |(x, y): Point| format!("({},{})", length(x), length(y));
    let path = |points: &[Point]| points.iter().copied().map(point).join(" -- ");
    match shape {
        Shape::Line(points, pen) => {
            let mut options = format!("{}, line width={}pt", ink(pen.colour), length(pen.width));
            if !pen.dashes.is_empty() {
                let dashes = pen.dashes.iter().map(|&dash| length(dash)).tuples();
                options += ", dash pattern=";
                options += &dashes.map(|(on, off)| format!("on {on}pt off {off}pt")).join(" ");
            }
            format!("\\draw[{options}] {};\n", path(points))
        }
        Shape::Area(points, colour) => {
            format!("\\fill[{}] {} -- cycle;\n", ink(*colour), path(points))
        }
        Shape::Disc(centre, radius, colour) => {
            format!("\\fill[{}] {} circle ({}pt);\n", ink(*colour), point(*centre), length(*radius))
        }
        Shape::Text(text) => {
            let anchor = ["base west", "base", "base east"][text.align as usize];
            let turn = if text.is_turned { ", rotate=90" } else { "" };
            let words = match &text.label.latex {
                Some(maths) if !maths.is_empty() => format!("${maths}$"),
                _ => tex::escape(&text.label.plain),
            };
            format!("\\node[anchor={anchor}{turn}] at {} {{{words}}};\n", point(text.base()))
        }
        Shape::Letter(letter, (x, y), size) => {
            let base = point((*x, y - LETTER_DROP * size));
            format!("\\node[anchor=base, scale={:.3}] at {base} {{{letter}}};\n", size / FONT)
        }
        Shape::Mosaic(mosaic) => {
            let corner = point(mosaic.bounds.low);
            format!(
                "\\node[anchor=base west, overlay] at {corner} {{%\n{}}};\n",
                rules(mosaic, ink)
            )
        }
    }
}

/// A mosaic as TeX's own rules, for the inside of a node. TeX holds a whole picture in its memory,
/// where a rule takes about 20 words, which is far less than a path of TikZ.
///
/// `\T` takes how far to move right from the end of the last tile, and then the width, the top and
/// the bottom of the next.
fn rules(mosaic: &Mosaic, mut ink: impl FnMut(Colour) -> String) -> String {
    let (across, up) = mosaic.step;
    let mut source =
        format!(r"\def\X{{\dimexpr{across:.5}pt\relax}}\def\Y{{\dimexpr{up:.5}pt\relax}}%");
    source +=
        "\n\\def\\T#1,#2,#3,#4;{\\kern#1\\X\\vrule width#2\\X height#3\\Y depth-#4\\Y\\relax}%\n";
    let mut end = 0;
    for (colour, tiles) in mosaic.tiles.iter() {
        source += &format!("{{\\color{{{}}}%\n", ink(*colour));
        for line in tiles.chunks(8) {
            for &Tile { x, y, width, height } in line {
                source += &format!("\\T{},{width},{},{y};", i64::from(x) - end, y + height);
                end = i64::from(x + width);
            }
            source += "%\n";
        }
        source += "}%\n";
    }
    source
}

#[cfg(test)]
mod tests {
    use crate::report::figure::Label;
    use crate::report::figure::geometry::{Align, Canvas};

    #[test]
    fn text_is_escaped_and_numbers_are_maths() {
        let mut canvas = Canvas::default();
        canvas.text(Label::text("5%"), (0.0, 0.0), Align::Start);
        canvas.text(Label::number("-1/2"), (0.0, 20.0), Align::End);
        let figure = canvas.finish(1.0).with_note("day 2");
        let bare = figure.tikz(false);
        assert!(bare.starts_with("% day 2\n") && bare.ends_with("\\end{tikzpicture}\n"));
        assert!(bare.contains(r"{5\%};") && bare.contains(r"{$-\frac{1}{2}$};"));
        assert!(figure.tikz(true).ends_with("\\end{document}\n"));
    }
}
