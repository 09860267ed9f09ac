//! The parse tree. Nodes live in one list, so no depth of nesting can overflow the stack on drop.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::games::{Player, Rational};
use crate::language::SyntaxError;

/// The position of a node in its list.
pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Compare(Comparator),
    In,
    Add,
    Subtract,
    Divide,
    /// `3·↑`.
    Times,
    /// `3.↑`.
    Norton,
    /// `*:2`.
    OrdinalSum,
    /// Pieces of one name, as in `1/2^*`.
    Beside,
    Index,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Number(Rational),
    /// A number of ups, and a nimber.
    UpStar(Rational, Rational),
    /// `^<n>`, or with `sum`, `^[n]`.
    Power {
        player: Player,
        sum: bool,
        n: Rational,
    },
    Name(String),
    /// One list of options for each player.
    Braces(Vec<Vec<Id>>),
    /// `(a, b)`, `[a, b]`, or `{a, b}` with no bar.
    List(Vec<Id>),
    Call(String, Vec<Id>),
    Not(Id),
    Negate(Id),
    Switch(Id),
    Binary(Binary, Id, Id),
    /// Quoted text that is no expression, with the error from reading it as one.
    Text(SyntaxError),
}

/// Typed text, and the nodes read from it.
pub(crate) struct Syntax<'a> {
    pub source: &'a Arc<str>,
    /// Each node, with its span in the source. A node's children come before it.
    pub nodes: Vec<(Node, Range<usize>)>,
    /// The nodes that stand in quotation marks, with their text as typed. The checker takes the
    /// text where text is wanted, and the node elsewhere, as in `outcome = 'L'`.
    pub quoted: FxHashMap<Id, &'a str>,
}

impl<'a> Syntax<'a> {
    pub(crate) fn error(&self, span: Range<usize>, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.source, span, message)
    }

    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id].0
    }

    /// The node as it was typed.
    pub(crate) fn text(&self, id: Id) -> &'a str {
        &self.source[self.span(id)]
    }

    pub(crate) fn span(&self, id: Id) -> Range<usize> {
        self.nodes[id].1.clone()
    }

    /// The pieces that are written side by side, as in `1/2^*`, from the left.
    pub(crate) fn pieces(&self, mut id: Id) -> Vec<Id> {
        let mut pieces = Vec::new();
        while let Node::Binary(Binary::Beside, left, right) = *self.node(id) {
            pieces.push(right);
            id = left;
        }
        pieces.push(id);
        pieces.reverse();
        pieces
    }

    /// Whether a name or a function is the node or one of its descendants.
    pub(crate) fn has_name(&self, id: Id) -> bool {
        let start = self.nodes[id].1.start;
        let mut tree = self.nodes[..=id].iter().rev().take_while(|(_, span)| span.start >= start);
        tree.any(|(node, _)| matches!(node, Node::Name(_) | Node::Call(..)))
    }
}
