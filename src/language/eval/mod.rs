//! Evaluating a typed expression on a row.

pub(super) mod assemble;
pub(super) mod detached;
pub(super) mod evaluator;
pub(super) mod lists;
pub(super) mod machine;
pub(super) mod members;
