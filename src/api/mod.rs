//! What a program can ask of an [`Engine`](crate::Engine). The command line is one such program.
//!
//! These files only put the modules above them together. All that is public here stays supported,
//! so it is kept small: fields are read through structs that may grow, and choices go in builders.

mod answer;
mod ask;
mod cluster;
mod column;
mod contents;
mod database;
mod estimate;
mod figure;
mod folder;
mod interpreter;
mod job;
mod kept;
mod kinds;
mod open;
mod ready;
mod run;
mod source;
mod strategy;
mod table;
mod value;

pub use answer::Answer;
pub use column::{Column, ColumnType};
pub use database::Database;
pub use estimate::Estimate;
pub use figure::Figure;
pub(crate) use figure::check_some;
pub use folder::{Info, Verification};
pub use interpreter::{Interpreter, Node, Play};
pub use job::Job;
pub(crate) use open::Named;
pub use open::Opening;
pub use run::{Forecast, Run};
pub use source::Source;
pub(crate) use table::Entries;
pub use value::Value;
