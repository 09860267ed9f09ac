//! Rulesets: single positions, and a ruleset of one's own.

mod literal;
mod positions;
