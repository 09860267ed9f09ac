//! Temperature theory: walls, thermographs, cooling and heating.
//!
//! The definitions and the numbering of results follow K. Bando, E. Ken and K. Morikawa,
//! *Foundations of Temperature Theory*. Thermographs reach down to `t = -1`.

mod cooling;
mod narrow;
mod thermograph;
mod wall;

pub use thermograph::{Temperature, Thermograph};
pub use wall::Wall;
