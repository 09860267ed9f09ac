//! The parse tree. Nodes live in one list, so no depth of nesting can overflow the stack on drop.

use std::ops::Range;
use std::sync::Arc;

use super::SyntaxError;
use crate::notation::Plain;
use crate::{Player, Rational};

/// The position of a node in its list.
pub(super) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Or,
    And,
    Compare(Comparator),
    In,
    Add,
    Subtract,
    Divide,
    /// `3·↑`.
    Times,
    /// Parts of one name, as in `1/2^*`.
    Beside,
    Index,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Number(Rational),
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
}

/// Typed text, its plain spelling, and the nodes read from it.
pub(super) struct Syntax<'a> {
    pub source: Arc<str>,
    pub plain: &'a Plain<'a>,
    /// Each node, with its span in the plain text.
    pub nodes: Vec<(Node, Range<usize>)>,
}

impl Syntax<'_> {
    pub(super) fn error(&self, span: Range<usize>, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(&self.source, self.plain.origin(span), message)
    }

    pub(super) fn span(&self, id: Id) -> Range<usize> {
        self.nodes[id].1.clone()
    }
}
