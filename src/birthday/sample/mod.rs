//! Approximately uniform random games of a whole day, stored as a database.

mod draws;
mod walks;

pub(crate) use draws::Draws;
