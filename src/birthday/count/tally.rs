//! Adding up classes of games under the keys that were asked for.

use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::birthday::family::Tally;
use crate::birthday::job::Job;
use crate::games::Store;
use crate::games::facts::Facts;
use crate::games::normal::Games;
use crate::language::{Cell, Evaluator, Expression, Fault, Machine, Row, Settings, Value};
use crate::query::{Group, Grouping, Groups, Observation};
use crate::runtime::{Engine, Reservation, Result, locked};

/// A thread hands in its counts when it has this many, which take at most [`TALLY_BYTES`].
const MOST_OWN_COUNTS: usize = 1 << 9;
pub(super) const TALLY_BYTES: u64 = 1 << 20;

/// The groups of a count in the order of their keys, and the memory that they hold.
pub(crate) type Counts = (Vec<Group>, Reservation);

/// What to count.
pub(crate) struct Question<'a> {
    pub engine: &'a Engine,
    pub job: &'a Job,
    pub grouping: &'a Grouping,
    pub filter: Option<&'a Expression>,
    pub settings: Settings,
}

/// One count in progress, which any thread may add to.
pub(super) struct Ledger<'a> {
    pub question: &'a Question<'a>,
    keep: Option<Expression>,
    pub store: Store,
    /// The games of the base, if the question is about sides.
    pub games: Vec<Value>,
    groups: Mutex<Groups<'a>>,
    memory: Reservation,
}

/// One thread's share of a count.
pub(super) struct Totals<'a, 'q> {
    ledger: &'a Ledger<'q>,
    /// The job's `keep` has a machine of its own, as it follows no user's settings.
    conditions: Vec<(Evaluator<'a>, Machine<'a>)>,
    /// The keys, and then what the aggregates are over.
    columns: Vec<Evaluator<'a>>,
    machine: Machine<'a>,
    counts: FxHashMap<Vec<Value>, BigUint>,
}

/// A class of games: those with these facts, whose sides have the same signatures as these.
struct Class<'a> {
    facts: &'a Facts,
    /// Empty if the question is not about sides.
    sides: &'a [&'a [u32]],
    games: &'a [Value],
}

impl Row for Class<'_> {
    fn facts(&self) -> Option<&Facts> {
        Some(self.facts)
    }

    /// This game may be outside the class, but it compares with the question's constants just as
    /// every member does.
    fn game(&mut self, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        let &[left, right] = self.sides else { return Err(Fault::Unknown) };
        let games = |side: &[u32]| -> Result<Games, Fault> {
            side.iter().map(|&game| self.games[game as usize].game()).collect()
        };
        Ok(machine.kernel.canonicalize([games(left)?, games(right)?])?.into())
    }

    fn options(&self, players: Range<usize>) -> Option<Value> {
        let members = self.sides.get(players)?.iter().copied().flatten();
        Some(members.map(|&game| self.games[game as usize].clone()).collect())
    }
}

impl<'a> Ledger<'a> {
    /// `games` is how many games of the base will be put in its store.
    pub(super) fn new(question: &'a Question<'a>, games: usize) -> Result<Self> {
        let Question { engine, job, grouping, .. } = *question;
        let games = games as u64;
        let bytes = (engine.budget() / 32).clamp(4 << 20, 1 << 30) + 256 * games;
        Ok(Self {
            question,
            keep: job.keep_expression()?,
            memory: engine.reserve("the games that a count computes with", bytes + 64 * games)?,
            store: engine.store(bytes),
            games: Vec::new(),
            groups: Mutex::new(Groups::new(grouping, engine)),
        })
    }

    /// Every expression that is asked of a class, with the conventions that it follows.
    pub(super) fn expressions(&self) -> impl Iterator<Item = (&Expression, Settings)> {
        let Question { grouping, filter, settings, .. } = *self.question;
        let asked = grouping.expressions().chain(filter).map(move |asked| (asked, settings));
        asked.chain(self.keep.iter().map(|keep| (keep, Settings::default())))
    }

    pub(super) fn machine(&self, settings: Settings) -> Machine<'_> {
        Machine::new(&self.store, &self.question.job.context(), settings)
    }

    /// Counts the classes that `fill` adds.
    pub(super) fn tally<T>(
        &self,
        fill: impl FnOnce(&mut Totals<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let Question { grouping, filter, settings, .. } = *self.question;
        let keep =
            self.keep.as_ref().map(|it| (Evaluator::new(it), self.machine(Settings::default())));
        let filter = filter.map(|it| (Evaluator::new(it), self.machine(settings)));
        let mut totals = Totals {
            ledger: self,
            conditions: keep.into_iter().chain(filter).collect(),
            columns: grouping.expressions().map(Evaluator::new).collect(),
            machine: self.machine(settings),
            counts: FxHashMap::default(),
        };
        let filled = fill(&mut totals);
        self.question.engine.check_cancelled()?;
        filled.and_then(|filled| totals.hand_in().map(|()| filled))
    }

    pub(super) fn finish(self) -> Result<Counts> {
        drop((self.store, self.memory));
        self.groups.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner()).finish()
    }
}

impl Totals<'_, '_> {
    /// Adds `count` games that have these facts, and whose sides are like these.
    pub(super) fn add_class(
        &mut self,
        facts: &Facts,
        sides: &[&[u32]],
        count: &BigUint,
    ) -> Result<()> {
        let class = &mut Class { facts, sides, games: &self.ledger.games };
        if *count == BigUint::ZERO || !self.holds(class)? {
            return Ok(());
        }
        let values = self.columns.iter_mut().map(|column| column.value(&mut self.machine, class));
        *self.counts.entry(values.try_collect()?).or_default() += count;
        // A count of forms can have many thousands of digits.
        let is_full = self.counts.len() >= MOST_OWN_COUNTS || count.bits() >= 4096;
        if is_full { self.hand_in() } else { Ok(()) }
    }

    fn holds(&mut self, class: &mut Class<'_>) -> Result<bool> {
        for (condition, machine) in &mut self.conditions {
            if !condition.holds(machine, class)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn hand_in(&mut self) -> Result<()> {
        let grouping = self.ledger.question.grouping;
        for (values, count) in self.counts.drain() {
            let pairs = values.iter().zip(grouping.expressions());
            let cells =
                pairs.map(|(value, column)| self.machine.cell(value, column.result(), true));
            let mut keys: Vec<Cell> = cells.try_collect()?;
            let values = keys.split_off(grouping.keys.len());
            keys.shrink_to_fit();
            let values = values.iter().map(|value| Observation { value, witness: None });
            locked(&self.ledger.groups).add(keys, values, count)?;
        }
        Ok(())
    }
}

impl Tally for Totals<'_, '_> {
    fn engine(&self) -> &Engine {
        self.ledger.question.engine
    }

    fn keeps(&mut self, facts: &Facts) -> Result<bool> {
        self.holds(&mut Class { facts, sides: &[], games: &[] })
    }

    fn add(&mut self, facts: &Facts, count: &BigUint) -> Result<()> {
        self.add_class(facts, &[], count)
    }
}
