//! The mathematics: exact numbers, and games in each kind of play. Nothing here reads a file.

pub(crate) mod bits;
pub(crate) mod caching;
pub(crate) mod classes;
pub(crate) mod facts;
pub(crate) mod humanize;
pub(crate) mod intern;
pub(crate) mod limit;
pub mod misere;
pub mod multiplayer;
pub(crate) mod normal;
pub(crate) mod notation;
pub(crate) mod number;
pub mod strategy;
pub(crate) mod thermo;

pub use limit::Limit;
pub use normal::{Game, Kernel, Outcome, Player, Relation, Store};
pub use notation::Notation;
pub use number::{Dyadic, Rational};
pub use thermo::{Temperature, Thermograph, Wall};
