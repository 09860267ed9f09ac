//! Combinatorial games, exactly: canonical forms, temperature theory, games for up to six players,
//! and winning strategies, and the means to enumerate games by birthday and to query them.
//!
//! Games live in a [`Store`], which threads may share. Each thread computes with its own [`Kernel`].
//!
//! ```
//! use gamecensus::{Kernel, Notation, Store};
//!
//! let store = Store::new();
//! let mut kernel = Kernel::new(&store);
//! let game = kernel.parse("{2||0|-1}")?;
//! assert_eq!(kernel.thermograph(game)?.temperature().to_string(), "5/4");
//! let frozen = kernel.freeze(game)?;
//! assert_eq!(kernel.name(frozen, Notation::Ascii)?, "3/4*");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing wraps or rounds: an operation that would pass a [`Limit`] returns it.
//!
//! An [`Engine`] does the long work. It runs a [`Job`] into a [`Database`], counts one that is too
//! large to store, and puts a [`Query`] to any [`Source`]: a database, a job or a [`GameList`].
//!
//! ```
//! use gamecensus::{Database, Engine, Job, Kernel, Query, Run, Store};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! let engine = Engine::new();
//! engine.run(&Job::load("day3")?, &Run::into_folder(folder))?;
//! let database = Database::open(folder)?;
//! let hottest = Query::new().select("game").order_by("temperature desc").limit(1);
//! let store = Store::new();
//! let rows = engine.query(&database, &hottest)?.rows(&store)?;
//! assert_eq!(rows[0][0].game(), Some(Kernel::new(&store).parse("{2|-2}")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each room uses only those listed above it, and `tests/suite/rooms.rs` holds them to that.
mod games;

mod rules;

mod language;

mod runtime;

mod query;

mod report;

mod birthday;

mod loopy_census;
mod positions;

mod api;

// The command is written as an outside crate. `main.rs` compiles it as one, which keeps it to the
// public API, and Python's extension takes this copy.
#[cfg(feature = "embedded-cli")]
extern crate self as gamecensus;
#[cfg(feature = "embedded-cli")]
pub mod cli;

pub use api::*;
pub use birthday::shard::Lookup;
pub use games::{
    Dyadic, Game, Kernel, Limit, Notation, Outcome, Player, Rational, Relation, Store, Temperature,
    Thermograph, Wall, loopy, misere, multiplayer, strategy,
};
pub use language::SyntaxError;
pub use query::{GameList, Query};
pub use report::{Axis, Figure, Format, Illegible, Style, Whole};
pub use runtime::error::{Result, Spelling};
pub use runtime::storage::{abandon_drafts, try_abandon_drafts, usual_folder};
pub use runtime::work::slurm::{Slurm, SlurmScripts};
pub use runtime::work::{Completion, Depth, Method, Part};
pub use runtime::{Engine, Error, Misplacement, Progress};

/// Large figures, as people read and write them.
pub mod humanize {
    pub use crate::games::humanize::{SizeError, bytes, counted, grouped, parse_size};
}

/// Rulesets: games given by their moves, such as Domineering, and the values of their positions.
///
/// A [`Ruleset`](ruleset::Ruleset) lists the moves from a position, and a
/// [`Solver`](ruleset::Solver) finds and remembers values. The built-in rulesets are written
/// against the same trait, and are reached through the function `position` of
/// [`Kernel::parse`](crate::Kernel::parse).
///
/// ```
/// use gamecensus::ruleset::{Ruleset, Solver};
/// use gamecensus::{Kernel, Player, Store};
///
/// /// Left takes one counter from a heap, and Right takes two.
/// struct Counters;
///
/// impl Ruleset for Counters {
///     type Position = u32;
///
///     fn moves(&self, heap: &u32, player: Player, moves: &mut Vec<u32>) {
///         moves.extend(heap.checked_sub(if player == Player::Left { 1 } else { 2 }));
///     }
/// }
///
/// let store = Store::new();
/// let value = Solver::new(&store, Counters).value(&2)?;
/// assert_eq!(value, Kernel::new(&store).parse("{1|0}")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod ruleset {
    pub use crate::api::moves::{PlayedOn, options};
    pub use crate::rules::{
        OwnHandle, OwnRules, RulesError, Ruleset, SolveError, Solver, TryRuleset, names,
    };
}
