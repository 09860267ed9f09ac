//! One entry of a LaTeX table, and how it is broken into lines when it is wider than its column.
//!
//! An entry of a few lines is a paragraph, which TeX breaks. TeX cannot carry a paragraph in a table
//! over to the next page, nor read an endless line of source. So a very long entry is broken here,
//! and takes one row of the table for each of its lines. Nothing is ever left out.

use itertools::Itertools;

use super::style::{Heading, Style};
use super::tex::{escape, italic, maths, maths_width, text_width};
use crate::games::Notation;
use crate::language::Cell;
use crate::report::figure::{BoardReader, inline_board};

/// The most lines in a paragraph.
const PARAGRAPH_LINES: usize = 12;
/// The most points that a board takes each way, and the points in a line of a table.
const BOARD_ROOM: f64 = 120.0;
const LINE_POINTS: f64 = 14.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Text,
    Maths,
    /// Source that is written as it is.
    Raw,
    /// The same, for a picture that is this many lines high and cannot be broken.
    Picture(usize),
}

#[derive(Clone)]
pub(crate) struct TexCell {
    content: String,
    mode: Mode,
    /// About how many ems it takes up on one line.
    pub width: f64,
}

impl TexCell {
    pub(crate) fn text(text: &str) -> Self {
        Self { content: text.into(), mode: Mode::Text, width: text_width(text) }
    }

    /// The name of a column.
    pub(crate) fn name(heading: &Heading, style: &Style) -> Self {
        let name = &heading.name;
        if style.is_raw(name) {
            // The braces keep a leading `[` or `*` from being read as part of the row before.
            Self { content: format!("{{{name}}}"), mode: Mode::Raw, width: maths_width(name) }
        } else if heading.is_parameter {
            Self { content: italic(name), mode: Mode::Raw, width: text_width(name) }
        } else {
            Self::text(name)
        }
    }

    pub(crate) fn new(cell: &Cell, notation: Notation) -> Self {
        match maths(cell, notation) {
            Some(content) => Self { width: maths_width(&content), content, mode: Mode::Maths },
            None if *cell == Cell::None => {
                Self { content: "--".into(), mode: Mode::Raw, width: 0.5 }
            }
            None => Self::text(&cell.to_string()),
        }
    }

    /// A position as a drawn board, unless it is better left as text.
    pub(crate) fn board(text: &str, reader: &BoardReader) -> Option<Self> {
        let (content, (width, height)) = inline_board(text, reader, BOARD_ROOM)?;
        let mode = Mode::Picture((height / LINE_POINTS).ceil() as usize + 1);
        Some(Self { content, mode, width: width / 10.0 })
    }

    fn source(&self, content: &str) -> String {
        match self.mode {
            Mode::Text => escape(content),
            Mode::Maths => format!("${content}$"),
            Mode::Raw | Mode::Picture(_) => content.into(),
        }
    }

    /// About how many lines it takes in a column of `most` ems.
    pub(crate) fn height(&self, most: f64) -> usize {
        match self.width / most {
            _ if let Mode::Picture(lines) = self.mode => lines,
            ..=1.0 => 1,
            // Ragged lines are about four fifths full.
            ratio => (1.25 * ratio).ceil() as usize,
        }
    }

    /// The source for each row of the table that it takes, in a column of `most` ems.
    pub(crate) fn rows(&self, most: f64) -> Vec<String> {
        if self.height(most) <= PARAGRAPH_LINES || matches!(self.mode, Mode::Raw | Mode::Picture(_))
        {
            return vec![self.within(most)];
        }
        let mut lines = vec![String::new()];
        let mut used = 0.0;
        for piece in self.pieces(most) {
            let width = self.width_of(piece);
            if used + width > most && used > 0.0 {
                lines.push(String::new());
                used = 0.0;
            }
            lines.last_mut().expect("there is a first line").push_str(piece);
            used += width;
        }
        let boxed = |line: &String| format!("\\makebox[{most:.1}em][l]{{{}}}", self.source(line));
        lines.iter().map(boxed).collect()
    }

    fn width_of(&self, piece: &str) -> f64 {
        if self.mode == Mode::Maths { maths_width(piece) } else { text_width(piece) }
    }

    /// The content, cut where a line may end: after commas, and more finely where they are scarce.
    fn pieces(&self, most: f64) -> Vec<&str> {
        let cut = |text, is_place: fn(char, char) -> bool| match self.mode {
            Mode::Maths => cut_outside_braces(text, is_place),
            _ => cut_anywhere(text, is_place),
        };
        let finely: fn(char, char) -> bool = match self.mode {
            Mode::Maths => |before, after| {
                after == '\\' && !"^_".contains(before)
                    || before.is_ascii_digit() && after.is_ascii_digit()
            },
            _ => |_, _| true,
        };
        let refine =
            |piece| if self.width_of(piece) > most { cut(piece, finely) } else { vec![piece] };
        cut(&self.content, |before, _| before == ',').into_iter().flat_map(refine).collect()
    }

    /// The source, as a paragraph if it is wider than `most` ems.
    pub(crate) fn within(&self, most: f64) -> String {
        if self.width <= most {
            return self.source(&self.content);
        }
        let source = match self.mode {
            Mode::Picture(_) => return self.content.clone(),
            Mode::Raw => self.content.clone(),
            Mode::Maths => self.source(&self.pieces(most).join("\\allowbreak ")),
            Mode::Text => {
                let is_place = |before, _| " ,|_".contains(before);
                let words = cut_anywhere(&self.content, is_place).into_iter();
                // A word that is wider than the column, such as a digest, may break anywhere.
                let pieces = words.flat_map(|word| match text_width(word) > most - 1.0 {
                    true => cut_anywhere(word, |_, _| true),
                    false => vec![word],
                });
                pieces.map(escape).join("\\allowbreak{}")
            }
        };
        format!("\\parbox[t]{{{most:.1}em}}{{\\raggedright\\hangindent=1em {source}\\strut}}")
    }
}

/// Cuts text between each two characters of which `is_place` holds.
fn cut_anywhere(text: &str, mut is_place: impl FnMut(char, char) -> bool) -> Vec<&str> {
    let pairs = text.char_indices().tuple_windows();
    let places = pairs.filter(|&((_, before), (_, after))| is_place(before, after));
    let ends = [0].into_iter().chain(places.map(|(_, after)| after.0)).chain([text.len()]);
    ends.tuple_windows().map(|(start, end)| &text[start..end]).collect()
}

/// The same for maths source, which is never cut within a group or a command.
fn cut_outside_braces(source: &str, is_place: fn(char, char) -> bool) -> Vec<&str> {
    let mut depth = 0;
    let mut is_escaped = false;
    cut_anywhere(source, |before, after| {
        match before {
            '{' if !is_escaped => depth += 1,
            '}' if !is_escaped => depth -= 1,
            _ => {}
        }
        is_escaped = before == '\\' && !is_escaped;
        depth == 0 && !is_escaped && is_place(before, after)
    })
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    #[test]
    fn a_count_of_any_length_keeps_its_digits_in_short_rows() {
        let count = BigUint::from(7_u8).pow(30_000);
        let rows = TexCell::new(&count.clone().into(), Notation::Latex).rows(20.0);
        assert!(rows.iter().all(|row| row.len() < 100));
        let digits = rows.concat().replace("20.0em", "").replace(|c: char| !c.is_ascii_digit(), "");
        assert_eq!(digits, count.to_string());
    }

    #[test]
    fn maths_is_never_cut_within_a_group() {
        let game = r"\{{\mathbf{+}}_{\{1,2 \mid 0\}},\frac{11}{128} \mid 0\}";
        let cell = TexCell::new(&Cell::Game(None, game.into()), Notation::Latex);
        let pieces = [r"\{{\mathbf{+}}_{\{1,2 \mid 0\}},", r"\frac{11}{128} ", r"\mid 0", r"\}"];
        assert_eq!(cell.pieces(1.0), pieces);
    }
}
