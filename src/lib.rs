//! Enumerate combinatorial games by birthday, and query them.

mod census;
