//! A picture of Hackenbush: coloured edges, which stand on vertex 0, the ground.

use std::fmt;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diagram, ParseError, Position, Symbol, edges, within};
use crate::rules::Description;

const EXAMPLE: &str = "write edges like 0-1:x,1-2:g, where 0 is the ground, or a stalk like xog";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    /// [`Symbol::Left`], [`Symbol::Right`], or [`Symbol::G`] for green.
    pub colour: Symbol,
}

/// Every edge is joined to the ground.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Picture {
    pub edges: Vec<Edge>,
}

impl Picture {
    pub(crate) const GROUND: u32 = 0;

    /// Those of some edges that are joined to the ground.
    pub(crate) fn standing(mut edges: Vec<Edge>) -> Self {
        let mut neighbours = FxHashMap::<u32, Vec<u32>>::default();
        for &Edge { ends: [from, to], .. } in &edges {
            neighbours.entry(from).or_default().push(to);
            neighbours.entry(to).or_default().push(from);
        }
        let mut reached = FxHashSet::default();
        let mut waiting = vec![Self::GROUND];
        while let Some(vertex) = waiting.pop() {
            if reached.insert(vertex) {
                waiting.extend(neighbours.remove(&vertex).unwrap_or_default());
            }
        }
        edges.retain(|edge| reached.contains(&edge.ends[0]));
        Self { edges }
    }

    pub(super) fn parse(rules: &Description, text: &str) -> Result<Position, ParseError> {
        let edges = match text.starts_with(|first: char| first.is_ascii_digit()) {
            true => listed(rules, text),
            false => stalk(rules, text),
        };
        let edges = edges.map_err(|error| error.help(EXAMPLE))?;
        let picture = Self::standing(edges.clone());
        if picture.edges != edges {
            let problem = "some of these edges are not joined to the ground, which is vertex 0";
            return Err(ParseError::new(0..text.len(), problem).help(EXAMPLE));
        }
        Ok(Position::Picture(picture))
    }

    fn is_stalk(&self) -> bool {
        self.edges.iter().zip(0..).all(|(edge, foot)| edge.ends == [foot, foot + 1])
    }
}

fn stalk(rules: &Description, text: &str) -> Result<Vec<Edge>, ParseError> {
    let Some(row) = Diagram::parse_with_repeats(rules, text)? else { return Ok(Vec::new()) };
    let edge =
        |(foot, _, colour): (usize, _, _)| Edge { ends: [foot as u32, foot as u32 + 1], colour };
    Ok(row.cells().map(edge).collect())
}

fn listed(rules: &Description, text: &str) -> Result<Vec<Edge>, ParseError> {
    let edge = |item: &str| {
        let wrong = || ParseError::new(0..item.len(), "an edge has two ends, `:` and a colour");
        let (ends, colour) = item.split_once(':').ok_or_else(wrong)?;
        let ends = edges::ends(ends)?.try_into().map_err(|_| wrong())?;
        let letter = colour.trim().chars().exactly_one().map_err(|_| wrong())?;
        let (colour, _) = within(item, colour.trim(), |_| rules.cells_of(letter))?;
        Ok(Edge { ends, colour })
    };
    text.split(',').map(|item| within(text, item, edge)).collect()
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.edges.is_empty() {
            return f.write_str("0");
        } else if self.is_stalk() {
            return write!(f, "{}", self.edges.iter().map(|edge| edge.colour.letter()).format(""));
        }
        let edges = self.edges.iter().format_with(",", |&Edge { ends: [from, to], colour }, f| {
            f(&format_args!("{from}-{to}:{}", colour.letter()))
        });
        write!(f, "{edges}")
    }
}
