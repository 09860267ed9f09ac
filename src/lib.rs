//! Enumerate combinatorial games by birthday, and query them.

// Each module uses only those listed above it.
mod limit;

mod dyadic;

mod rational;

mod intern;

mod game;

mod thermo;

pub mod multiplayer;

pub mod strategy;

mod notation;

mod expr;

mod error;

mod progress;

mod job;

mod database;

mod query;

mod enumerate;

mod census;

mod report;

pub mod cli;

pub use dyadic::Dyadic;
pub use expr::SyntaxError;
pub use game::{Game, Kernel, Outcome, Player, Relation, Store};
pub use limit::Limit;
pub use notation::Notation;
pub use rational::Rational;
pub use thermo::{Temperature, Thermograph, Wall};
