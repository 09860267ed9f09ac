//! What a program can ask of an [`Engine`](crate::Engine). The command line is one such program.
//!
//! These files only put the modules above them together. All that is public here stays supported,
//! so it is kept small: fields are read through structs that may grow, and choices go in builders.

mod answer;
mod ask;
mod cluster;
mod column;
mod database;
mod estimate;
mod figure;
mod folder;
mod interpreter;
mod kept;
mod kind;
mod open;
mod ready;
mod run;
mod strategy;
mod table;
mod value;

pub use answer::Answer;
pub use column::{Column, ColumnType};
pub use estimate::Estimate;
pub use figure::Figure;
pub(crate) use figure::check_some;
pub use folder::{Info, Verification};
pub use interpreter::{Interpreter, Node, Play};
pub(crate) use open::Named;
pub use open::{Opening, Source};
pub use run::{Forecast, Run};
pub(crate) use table::Entries;
pub use value::Value;
