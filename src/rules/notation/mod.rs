//! Positions as people write them. What is printed reads back as the same position.

mod diagram;
mod graph;

use std::fmt;
use std::ops::Range;

pub(crate) use diagram::{Diagram, Symbol};
pub(crate) use graph::Graph;
use itertools::Itertools;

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
    pub(super) fn new(span: Range<usize>, problem: impl Into<String>) -> Self {
        Self { span, problem: problem.into(), help: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same error, in a text that has this many more bytes in front.
    pub(crate) fn after(self, bytes: usize) -> Self {
        Self { span: self.span.start + bytes..self.span.end + bytes, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Grid(Diagram),
    /// The diagram is one row, with a symbol for each vertex.
    Graph(Graph, Diagram),
    Heaps(Heaps),
}

impl Position {
    /// A diagram on a graph, or else as a grid.
    pub(super) fn on(graph: Option<&Graph>, diagram: Diagram) -> Self {
        match graph {
            Some(graph) => Self::Graph(graph.clone(), diagram),
            None => Self::Grid(diagram),
        }
    }

    pub(crate) fn parse(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let is_padding = |symbol: char| symbol.is_whitespace() || symbol == '\u{feff}';
        let rest = text.trim_start_matches(is_padding);
        let padding = text.len() - rest.len();
        let text = rest.trim_end();
        let position = match Diagram::parse(rules, text) {
            _ if rules.shape == Shape::Heaps => heaps(text),
            Ok(diagram) => Ok(Self::Grid(diagram)),
            // nauty prints graph6 with no prefix.
            Err(error) if rules.shape == Shape::GridOrGraph => {
                let graph = Self::parse_graph(rules, text);
                if graph.is_ok() || text.starts_with(Graph::may_begin) { graph } else { Err(error) }
            }
            Err(error) if text.starts_with(graph::PREFIX) => {
                let problem = format!("{} is played on no graph", rules.name);
                Err(ParseError { span: 0..graph::PREFIX.len(), problem, help: error.help })
            }
            Err(error) => Err(error),
        };
        position.map_err(|error| error.after(padding))
    }

    /// Reads back a grid or a graph that any ruleset has printed.
    pub(crate) fn of_printed(text: &str) -> Option<Self> {
        Self::parse(&Description::new("", Shape::GridOrGraph, &Symbol::ALL), text).ok()
    }

    fn parse_graph(rules: &Description, text: &str) -> Result<Self, ParseError> {
        let (graph, end) = Graph::parse(text)?;
        let Some(symbols) = text[end..].strip_prefix(':') else {
            let empty = Diagram::from_fn(1, graph.vertices, |_, _| Symbol::Empty);
            return Ok(Self::Graph(graph, empty));
        };
        let diagram = Diagram::parse(rules, symbols).map_err(|error| error.after(end + 1))?;
        if (diagram.rows(), diagram.columns()) != (1, graph.vertices) {
            let problem = format!("the graph needs one row of {} symbols", graph.vertices);
            let error = ParseError::new(end + 1..text.len(), problem);
            return Err(error.help("give one for each vertex"));
        }
        Ok(Self::Graph(graph, diagram))
    }

    pub(crate) fn size_in_words(&self) -> String {
        let cells = self.cells();
        match self {
            Self::Grid(diagram) => {
                let size = format!("{}x{}", diagram.rows(), diagram.columns());
                format!("this {size} board, with {cells} empty cells,")
            }
            Self::Graph(..) => format!("this graph, with {cells} empty vertices,"),
            Self::Heaps(_) => format!("this position, with {cells} counters,"),
        }
    }

    /// How many of its cells are empty, or how many counters its heaps have.
    pub(crate) fn cells(&self) -> u64 {
        match self {
            Self::Grid(diagram) | Self::Graph(_, diagram) => {
                diagram.cells().filter(|cell| cell.2 == Symbol::Empty).count() as u64
            }
            Self::Heaps(heaps) => heaps.iter().copied().map(u64::from).sum(),
        }
    }
}

fn heaps(text: &str) -> Result<Position, ParseError> {
    let mut start = 0;
    let heap = |heap: &str| {
        let span = start..start + heap.len();
        start = span.end + 1;
        heap.trim().parse().map_err(|_| {
            ParseError::new(span, format!("a heap's size is a whole number from 0 to {}", u32::MAX))
                .help("write, for example, 12, or 3+4 for two heaps")
        })
    };
    text.split('+').map(heap).collect::<Result<_, _>>().map(Position::Heaps)
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grid(diagram) => diagram.fmt(f),
            Self::Graph(graph, diagram) if diagram.columns() == 0 => graph.fmt(f),
            Self::Graph(graph, diagram) => write!(f, "{graph}:{diagram}"),
            Self::Heaps(heaps) if heaps.is_empty() => f.write_str("0"),
            Self::Heaps(heaps) => write!(f, "{}", heaps.iter().format("+")),
        }
    }
}
