//! Jobs of Domineering and Cram, which are the largest that are run.
//!
//! A job knows beforehand about how many regions it will meet. So their values go in one [`table`] of
//! fixed size, which takes no locks, and a [`valuer`] looks up all the options of a region at once.
//! The rules are still those of [`rules`](crate::rules::built_in).

mod fillings;
mod growth;
mod regions;
mod sweep;
mod table;
mod valuer;

pub(super) use fillings::fillings;
pub(super) use regions::{cells, diagram, regions};
