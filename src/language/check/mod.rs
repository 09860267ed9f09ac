//! From a parse tree to a typed expression, and what that expression reads of a row.

pub(super) mod checker;
pub(super) mod comparison;
pub(super) mod components;
pub(super) mod expression;
pub(super) mod given;
pub(super) mod membership;
pub(super) mod read;
pub(super) mod resolve;
pub(super) mod shortcuts;
pub(super) mod subexpressions;
