//! The games born before a day, as the poset that the whole of that day is built from.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::birthday::job::Job;
use crate::birthday::list::base_of;
use crate::birthday::posets::lattice::{LatticeError, Poset};
use crate::birthday::sieve::Base;
use crate::games::{Game, Store};
use crate::language::Machine;
use crate::runtime::{Engine, Error, Reservation, Result, refuse};

const LAST_DAY: u32 = 4;

type GameSet = IndexSet<Game, FxBuildHasher>;

impl From<LatticeError> for Error {
    fn from(error: LatticeError) -> Self {
        match error {
            LatticeError::TooLittleMemory { needed, allowed } => {
                Self::OutOfMemory { what: "the upper bound".into(), needed, budget: allowed }
            }
            other => Self::Input(other.to_string()),
        }
    }
}

/// The games born before a day, with the order and the negation that the lattice is built from.
pub(crate) struct EarlierGames {
    pub job: Job,
    pub base: Base,
    pub order: Poset,
    pub negative: Vec<usize>,
    _memory: Reservation,
}

impl EarlierGames {
    pub(crate) fn new(day: u32, engine: &Engine) -> Result<Self> {
        if day > LAST_DAY {
            refuse!(
                "day {day} is out of reach: this needs all the games born the day before, so it ends at day {LAST_DAY}"
            );
        }
        let job = Job::all(day);
        let store = Store::new();
        let (base, base_memory) = base_of(&job, engine)?;
        drop(base_memory);
        // The base, its store, the memo of its comparisons, and the poset.
        let len = base.len() as u64;
        let _memory =
            engine.reserve("the order of the earlier games", 2_000 * len + 8 * len * len)?;
        let mut machine = job.machine(&store);
        let games = import(&job, &base, &mut machine)?;
        let kernel = &mut machine.kernel;
        let mut negative = Vec::new();
        for &game in &games {
            let place = games.get_index_of(&kernel.neg(game)?);
            negative.push(place.expect("a game and its negative are born together"));
        }
        let below: Vec<bool> =
            games.iter().cartesian_product(&games).map(|(&g, &h)| kernel.le(g, h)).try_collect()?;
        let order = Poset::new(games.len(), |g, h| below[g * games.len() + h])?;
        Ok(Self { job, base, order, negative, _memory })
    }

    /// The games in a machine's store, each at its place in the poset.
    pub(crate) fn import(&self, machine: &mut Machine<'_>) -> Result<GameSet> {
        import(&self.job, &self.base, machine)
    }
}

fn import(job: &Job, base: &Base, machine: &mut Machine<'_>) -> Result<GameSet> {
    // The base of day 0 holds the game 0, although no game is born before that day.
    let games = if job.day() == 0 { Vec::new() } else { base.import(machine)? };
    Ok(games.iter().filter_map(|game| game.game().ok()).collect())
}
