//! What a program can ask of an [`Engine`](crate::Engine). The command line is one such program.
//!
//! These files only put the modules above them together.

mod advice;
mod answer;
mod ask;
mod cluster;
mod column;
mod contents;
mod database;
mod describe;
mod estimate;
mod family;
mod figure;
mod fingerprint;
mod folder;
mod interpreter;
mod job;
mod kept;
mod kinds;
mod membership;
pub(crate) mod moves;
mod open;
mod pairing;
mod period;
mod play;
mod plots;
mod ready;
mod run;
mod session;
mod source;
mod strategy;
mod table;
mod value;
mod write;

pub use answer::Answer;
pub use column::{Column, ColumnType};
pub use database::Database;
pub use describe::{Analysis, BestMove, Description};
pub use estimate::Estimate;
pub use family::Boards;
pub use figure::{Hasse, Plot};
pub use fingerprint::Fingerprint;
pub use folder::{Info, Verification};
pub use interpreter::{Interpreter, Node, Play};
pub use job::Job;
pub use kept::DayCount;
pub use open::{Named, Opening};
pub use play::Match;
pub use run::{Forecast, Run};
pub use session::Session;
pub use source::Source;
pub use table::{CrossTable, Entries};
pub use value::Value;
pub use write::{Field, is_bare_stream, save};
