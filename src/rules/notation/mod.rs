//! Positions as people write them. What is printed reads back as the same position.

mod diagram;
pub(super) mod edges;
mod graph;
mod numbers;
mod picture;
mod repeats;
mod spacing;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use diagram::{Diagram, Symbol};
pub(crate) use graph::Graph;
use itertools::Itertools;
pub(super) use numbers::size;
pub(crate) use picture::Picture;

use super::heaps::Heaps;
use super::{Description, Shape};

/// What is wrong with a text, and which of its bytes are the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParseError {
    pub span: Range<usize>,
    pub problem: String,
    pub help: Option<String>,
}

impl ParseError {
    pub(crate) fn new(span: Range<usize>, problem: impl Into<String>) -> Self {
        Self { span, problem: problem.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same error, in a text that has this many more bytes in front.
    pub(crate) fn after(self, bytes: usize) -> Self {
        Self { span: self.span.start + bytes..self.span.end + bytes, ..self }
    }
}

/// Where a part of a text begins in it.
pub(super) fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Reads a part of a text, with any error placed in the whole.
pub(super) fn within<T>(
    whole: &str,
    part: &str,
    read: impl FnOnce(&str) -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    read(part).map_err(|error| error.after(offset(part, whole)))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Grid(Diagram),
    /// The diagram is one row, with a symbol for each vertex.
    Graph(Graph, Diagram),
    Heaps(Heaps),
    /// Heaps that are no summands, since one move can take from several.
    Vector(Vec<u32>),
    Picture(Picture),
    /// Positions side by side, none of which is a sum. With none, it is the empty position, `0`.
    Sum(Vec<Position>),
    /// A position of a program's own ruleset, by the text that the program gave it.
    Text(Arc<str>),
}

impl Position {
    /// A diagram on a graph, or else as a grid.
    pub(super) fn on(graph: Option<&Graph>, diagram: Diagram) -> Self {
        match graph {
            Some(graph) => Self::Graph(graph.clone(), diagram),
            None => Self::Grid(diagram),
        }
    }

    /// The positions that it is the sum of, which is itself alone unless it is a sum.
    pub(crate) fn summands(&self) -> &[Self] {
        match self {
            Self::Sum(summands) => summands,
            other => std::slice::from_ref(other),
        }
    }

    /// The text must be as it was typed, since a space at either end may be a cell.
    pub(crate) fn parse(rules: &Description, text: &str) -> Result<Self, ParseError> {
        if rules.shape == Shape::Text {
            return Ok(Self::Text(text.into()));
        }
        let bare = unquoted(text.trim_start_matches('\u{feff}'));
        if rules.shape == Shape::Heaps || !bare.contains('+') {
            return within(text, bare, |text| Self::parse_summand(rules, text));
        }
        let mut summands = Vec::new();
        for part in bare.split('+') {
            let summand = within(text, part.trim(), |text| Self::parse_summand(rules, text))?;
            summands.extend_from_slice(summand.summands());
        }
        Ok(if summands.len() == 1 { summands.remove(0) } else { Self::Sum(summands) })
    }

    fn parse_summand(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let word = text.trim();
        match rules.shape {
            Shape::Heaps => within(text, word, numbers::heaps),
            _ if word == "0" && rules.shape != Shape::Vector(1) => Ok(Self::Sum(Vec::new())),
            Shape::Vector(heaps) => within(text, word, |word| numbers::vector(word, heaps)),
            Shape::Picture => within(text, word, |word| Picture::parse(rules, word)),
            _ if let Some(size) = size(word) => within(text, word, |word| rules.start(size, word)),
            _ => Self::parse_board(rules, text),
        }
    }

    /// Reads a diagram, or else a graph.
    fn parse_board(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let word = text.trim();
        let error = match Diagram::parse_with_repeats(rules, text) {
            Ok(diagram) => return Ok(diagram.map_or(Self::Sum(Vec::new()), Self::Grid)),
            Err(error) => error,
        };
        let is_surely_graph = word.starts_with(graph::PREFIX) || edges::is_written_out(word);
        if rules.shape != Shape::GridOrGraph && is_surely_graph {
            let problem = format!("{} is played on no graph", rules.name);
            let start = offset(word, text);
            return Err(ParseError { span: start..start + word.len(), problem, ..error });
        } else if rules.shape != Shape::GridOrGraph || is_word_of_colours(word) {
            return Err(error);
        }
        // nauty prints graphs with no prefix.
        let graph = within(text, word, |word| Self::parse_graph(rules, word));
        let is_meant = graph.is_ok() || is_surely_graph || word.starts_with(Graph::may_begin);
        if is_meant { graph } else { Err(error) }
    }

    fn parse_graph(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let (graph, end) = Graph::parse(text)?;
        let symbols = text[end..].strip_prefix(':');
        // The rows of a job print its graph just as the job gave it.
        let is_as_printed = text.starts_with(graph::PREFIX) && symbols.is_some();
        if !graph.is_padded() && !is_as_printed {
            let problem = "this is no graph6, whose last character ends in zero bits";
            return Err(ParseError::new(0..end, problem).help(rules.diagram_help()));
        }
        let empty = Diagram::from_fn(1, graph.vertices, |_, _| Symbol::Empty);
        let Some(symbols) = symbols else { return Ok(Self::Graph(graph, empty)) };
        match within(text, symbols, |symbols| Diagram::parse_with_repeats(rules, symbols))? {
            Some(row) if (row.rows(), row.columns()) == (1, graph.vertices) => {
                Ok(Self::Graph(graph, row))
            }
            _ => {
                let problem = format!("the graph needs one row of {} symbols", graph.vertices);
                Err(ParseError::new(end + 1..text.len(), problem).help("give one for each vertex"))
            }
        }
    }

    pub(crate) fn size_in_words(&self) -> String {
        let cells = self.cells();
        match self {
            Self::Grid(diagram) => {
                let size = format!("{}x{}", diagram.rows(), diagram.columns());
                format!("this {size} board, with {cells} empty cells,")
            }
            Self::Graph(..) => format!("this graph, with {cells} empty vertices,"),
            Self::Heaps(_) | Self::Vector(_) => format!("this position, with {cells} counters,"),
            Self::Picture(_) | Self::Sum(_) | Self::Text(_) => "this position".into(),
        }
    }

    /// How many of its cells are empty, how many counters its heaps have, or a picture's edges.
    pub(crate) fn cells(&self) -> u64 {
        match self {
            Self::Grid(diagram) | Self::Graph(_, diagram) => {
                diagram.count(|symbol| symbol == Symbol::Empty)
            }
            Self::Heaps(heaps) => heaps.iter().sum(),
            Self::Vector(heaps) => heaps.iter().copied().map(u64::from).sum(),
            Self::Picture(picture) => picture.edges.len() as u64,
            Self::Sum(summands) => summands.iter().map(Self::cells).sum(),
            Self::Text(_) => 0,
        }
    }
}

/// A text without the quotation marks that are around all of it.
fn unquoted(text: &str) -> &str {
    let inside = |(open, close)| text.trim().strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')].into_iter().find_map(inside).unwrap_or(text)
}

/// Whether a word is a board in the initials of Black, White, Blue, Red, Left, Right and Empty. Such a
/// word can be sound graph6 by chance. Those of up to four letters are among the graphs that `geng`
/// lists, and so they stay graphs.
fn is_word_of_colours(word: &str) -> bool {
    word.len() > 4 && word.chars().all(|letter| "bwrlexo|".contains(letter.to_ascii_lowercase()))
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grid(diagram) => diagram.fmt(f),
            Self::Graph(graph, diagram) if diagram.columns() == 0 => graph.fmt(f),
            Self::Graph(graph, diagram) => write!(f, "{graph}:{diagram}"),
            Self::Heaps(heaps) if heaps.is_empty() => f.write_str("0"),
            Self::Heaps(heaps) => write!(f, "{}", heaps.iter().format("+")),
            Self::Vector(heaps) => write!(f, "{}", heaps.iter().format(",")),
            Self::Picture(picture) => picture.fmt(f),
            Self::Sum(summands) if summands.is_empty() => f.write_str("0"),
            Self::Sum(summands) => write!(f, "{}", summands.iter().format("+")),
            Self::Text(text) => f.write_str(text),
        }
    }
}
