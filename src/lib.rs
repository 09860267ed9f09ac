//! Enumerate combinatorial games by birthday, and query them.

// Each module uses only those listed above it.
mod limit;

mod dyadic;

mod intern;

mod game;

mod thermo;

mod census;

pub use dyadic::Dyadic;
pub use game::{Game, Kernel, Outcome, Player, Relation, Store};
pub use limit::Limit;
pub use thermo::{Temperature, Thermograph, Wall};
