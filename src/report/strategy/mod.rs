//! Strategies for people to read and for programs to keep: an outline, a tree to draw, and a file.
//!
//! The outline and the tree write a shared sub-strategy out each time that it occurs, so they have
//! limits on their size. The file holds it once.

mod file;
mod names;
mod outline;

pub(crate) use file::{FileError, MOST_BYTES, read_arrow, to_json};
pub(crate) use names::Names;
use names::title;
pub(crate) use outline::{check_source, outline, tree};
