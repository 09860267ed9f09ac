//! Combinatorial games, exactly: canonical forms, temperature theory, games for up to six players,
//! and winning strategies. The `gamecensus` command enumerates them by birthday and queries them.
//!
//! Games live in a [`Store`], which threads may share. Each thread computes with its own [`Kernel`].
//!
//! ```
//! use gamecensus::{Kernel, Notation, Store};
//!
//! let store = Store::new();
//! let mut kernel = Kernel::new(&store);
//! let game = kernel.parse("{2||0|-1}")?;
//! assert_eq!(kernel.thermograph(game)?.temperature().to_string(), "5/4");
//! let frozen = kernel.freeze(game)?;
//! assert_eq!(kernel.name(frozen, Notation::Ascii)?, "3/4*");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing wraps or rounds: an operation that would pass a [`Limit`] returns it.

// Each module uses only those listed above it.
mod limit;

mod number;

mod bits;

mod intern;

mod game;

mod thermo;

pub mod multiplayer;

pub mod strategy;

mod notation;

mod facts;

mod expr;

mod error;

mod progress;

mod job;

mod database;

mod query;

mod enumerate;

mod census;

mod report;

#[cfg(feature = "cli")]
pub mod cli;

pub use expr::SyntaxError;
pub use game::{Game, Kernel, Outcome, Player, Relation, Store};
pub use limit::Limit;
pub use notation::Notation;
pub use number::{Dyadic, Rational};
pub use thermo::{Temperature, Thermograph, Wall};
