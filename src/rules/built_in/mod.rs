//! The ten built-in rulesets. `docs/rulesets.md` gives their rules in words.
//!
//! In each, `moves` is the rules as they are stated, and gives the very positions that players see.
//! All that is clever is in `split` and `representative`, which the tests check against `moves`.

mod amazons;
mod clobber;
mod col;
mod colouring;
mod cram;
mod domineering;
mod heaps;
mod konane;
mod octal;
mod snort;
mod subtraction;
mod toads_and_frogs;

pub(super) use amazons::Amazons;
pub(super) use clobber::Clobber;
pub(super) use col::Col;
pub(super) use colouring::Map;
pub(super) use cram::Cram;
pub(super) use domineering::Domineering;
pub(super) use heaps::Heaps;
pub(super) use konane::Konane;
pub(super) use octal::Octal;
pub(super) use snort::Snort;
pub(super) use subtraction::Subtraction;
pub(super) use toads_and_frogs::ToadsAndFrogs;
