//! The board of a job: a rectangle, a graph, or a range of heaps.

use derive_more::Display;

use crate::rules::notation::{Graph, edges, size};
use crate::rules::{AnyRules, ParseError, Shape};

#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub(crate) enum Board {
    #[display("{rows}x{columns}")]
    Grid {
        rows: u32,
        columns: u32,
    },
    Graph(Graph),
    #[display("{first}..{last}")]
    Heaps {
        first: u32,
        last: u32,
    },
}

impl Board {
    /// Reads `5x6`, `g6:Dhc` or `0..30`, whichever the ruleset is played on.
    pub(crate) fn parse(rules: &AnyRules, text: &str) -> Result<Self, ParseError> {
        let pair = |(a, b): (&str, &str)| a.trim().parse().ok().zip(b.trim().parse().ok());
        let wrong = |what: &str, example: &str| {
            ParseError::new(0..text.len(), format!("the board of {rules} is {what}"))
                .help(format!("write, for example, board = \"{example}\""))
        };
        let shape = rules.description().shape;
        if matches!(shape, Shape::Vector(_) | Shape::Picture | Shape::Text) {
            let error = ParseError::new(0..text.len(), format!("{rules} has no boards"));
            return Err(error.help("give its positions by the keys `position` and `for`"));
        } else if shape == Shape::Heaps {
            let range = text.split_once("..").and_then(pair).filter(|(first, last)| first <= last);
            let range = range.ok_or_else(|| wrong("a range of heaps, with both ends", "0..30"));
            return range.map(|(first, last)| Self::Heaps { first, last });
        } else if shape == Shape::GridOrGraph
            && (["g6:", ":", ">>"].iter().any(|it| text.starts_with(it))
                || edges::is_written_out(text))
        {
            return match Graph::parse(text)? {
                (graph, end) if end == text.len() => Ok(Self::Graph(graph)),
                _ => Err(wrong("a graph with no symbols", "g6:Dhc")),
            };
        }
        match size(text) {
            Some((rows @ 1, columns @ 1..)) => Ok(Self::Grid { rows, columns }),
            _ if shape == Shape::Row => Err(wrong("one row", "1x10")),
            Some((rows @ 1.., columns @ 1..)) => Ok(Self::Grid { rows, columns }),
            _ => Err(wrong("its rows, `x` and its columns", "3x4")),
        }
    }

    pub(super) fn graph(&self) -> Option<&Graph> {
        if let Self::Graph(graph) = self { Some(graph) } else { None }
    }

    /// The rows and the columns of its diagram.
    pub(super) fn size(&self) -> (u32, u32) {
        match *self {
            Self::Grid { rows, columns } => (rows, columns),
            Self::Graph(ref graph) => (1, graph.vertices as u32),
            Self::Heaps { .. } => (1, 1),
        }
    }

    pub(super) fn cells(&self) -> u64 {
        u64::from(self.size().0) * u64::from(self.size().1)
    }
}
