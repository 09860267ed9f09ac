//! The tests of the public library and of the command, in one binary so that they link once.

mod calculator;
mod census;
mod cluster;
mod counting;
mod damage;
mod docs;
mod enumeration;
mod families;
mod figures;
mod formats;
mod hints;
mod interpreter;
mod kernel;
mod library;
mod limits;
mod literal;
mod literal_forms;
mod memory;
mod misere;
mod multiplayer;
mod notation;
mod operations;
mod pasted;
mod queries;
mod released;
#[cfg(unix)]
mod resuming;
mod rooms;
mod rulesets;
mod sources;
mod strategy;
mod support;
mod temperature;
mod tuples;
mod whole_days;
