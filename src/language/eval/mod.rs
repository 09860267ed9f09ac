//! Evaluating a typed expression on a row.

pub(super) mod assemble;
mod comparison;
mod components;
pub(super) mod detached;
pub(super) mod evaluator;
mod input;
mod lists;
pub(super) mod machine;
