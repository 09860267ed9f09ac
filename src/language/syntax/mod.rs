//! From text to a parse tree.

pub(super) mod braces;
pub(super) mod cursor;
pub(super) mod impartial;
pub(super) mod line;
pub(super) mod literal;
pub(super) mod numeral;
pub(super) mod parser;
pub(super) mod quick;
pub(super) mod tokens;
pub(super) mod tree;
