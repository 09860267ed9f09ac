//! Graphs in nauty's graph6 notation.
//!
//! Each character is six bits plus 63. They give the number of vertices, and then one bit for each
//! pair, in the order 01, 02, 12, 03, and so on. From 63 vertices on, the number is `~` and three
//! characters.

use std::sync::Arc;

use derive_more::Display;

use super::ParseError;

pub(super) const PREFIX: &str = "g6:";
/// What nauty may put at the start of a file.
const HEADER: &str = ">>graph6<<";
const EXAMPLE: &str =
    "write graph6 as nauty prints it, such as g6:Dhc for the cycle of five vertices";

#[derive(Clone, Debug, Display, PartialEq, Eq)]
#[display("{PREFIX}{text}")]
pub(crate) struct Graph {
    pub vertices: usize,
    text: Arc<str>,
}

impl Graph {
    /// Whether a text that begins with this, and is no grid, was likely meant as a graph.
    pub(super) fn may_begin(letter: char) -> bool {
        matches!(letter, '>'..='~' | ':' | '&') && !"xoXO|".contains(letter)
    }

    /// Reads a graph up to any `:` that follows it, and says where it ends.
    pub(crate) fn parse(whole: &str) -> Result<(Self, usize), ParseError> {
        let rest = whole.strip_prefix(PREFIX).unwrap_or(whole);
        let rest = rest.strip_prefix(HEADER).unwrap_or(rest);
        let start = whole.len() - rest.len();
        let wrong = |span: std::ops::Range<usize>, problem: String| {
            Err(ParseError::new(span, problem).help(EXAMPLE).after(start))
        };
        if rest.starts_with([':', '&']) {
            return wrong(0..1, "this is sparse6 or digraph6, and only graph6 is read".into());
        }
        let text = rest.split(':').next().unwrap_or_default();
        let stray = text.char_indices().find(|(_, letter)| !matches!(letter, '?'..='~'));
        if let Some((at, letter)) = stray {
            let problem = format!("`{}` is no character of graph6", letter.escape_debug());
            return wrong(at..at + letter.len_utf8(), problem);
        }
        let number =
            |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum << 6 | usize::from(digit - 63));
        let (vertices, used) = match text.as_bytes() {
            [b'~', size @ ..] if size.len() >= 3 && size[0] != b'~' => (number(&size[..3]), 4),
            [] | [b'~', ..] => return wrong(0..text.len(), "the graph's size is cut short".into()),
            size => (number(&size[..1]), 1),
        };
        let len = used + (vertices * vertices.saturating_sub(1) / 2).div_ceil(6);
        let has = text.len();
        if has != len {
            let needs = format!("graph6 for {vertices} vertices has {len} characters");
            return wrong(0..has, format!("{needs}, and this has {has}"));
        }
        Ok((Self { vertices, text: text.into() }, start + len))
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let digits = self.text.bytes().skip(if self.text.starts_with('~') { 4 } else { 1 });
        let bits =
            digits.flat_map(|digit| (0..6).rev().map(move |bit| (digit - 63) >> bit & 1 == 1));
        let pairs = (0..self.vertices).flat_map(|high| (0..high).map(move |low| (low, high)));
        pairs.zip(bits).filter_map(|(pair, is_edge)| is_edge.then_some(pair))
    }
}
