//! A job made ready to run: its base, and its last day cut into work units.

use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;

use super::generate::{Keep, LastSides, generate};
use super::model::{Class, Model};
use super::units::{self, RowCount, Unit, Work};
use super::{Base, Producer, direct, forms, numbers, sieve, size};
use crate::Store;
use crate::database::{Identity, Part, RowBuilder, Rows, Shard, Sides};
use crate::error::{Error, Result, refuse};
use crate::expr::{Evaluator, Expression, Machine, Settings};
use crate::job::{Family, Job};
use crate::progress::grouped;
use crate::query::rows_where;

/// A day with more tuples of sides than this has too many games to be a base.
const MAX_BASE_CANDIDATES: f64 = 1e11;

/// How a day's games are found. Both ways give the same database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Method {
    /// Decide whole classes of option sets at once.
    #[default]
    Sieve,
    /// Canonicalize every candidate into the interning table. Far slower, and independent.
    Intern,
}

enum LastDay {
    Listed(Vec<Sides>),
    Classes { model: Model, live: Vec<(Class, u64)>, last: OnceLock<Box<LastSides>> },
}

pub(crate) struct Plan {
    job: Job,
    method: Method,
    keep: Option<Expression>,
    base: Base,
    /// For a `keep` that needs the games themselves.
    base_shard: Option<Shard>,
    last_day: LastDay,
    units: Vec<Unit>,
    pub accuracy: RowCount,
    /// The bytes that all workers share: the last player's sides, or a base of numbers.
    held: u64,
}

impl Base {
    /// The games that the job's rows may have as options. On day 0 it is the game 0 itself.
    pub(crate) fn of(job: &Job, method: Method, memory: u64) -> Result<Self> {
        Self::grow(job, method, memory).map_err(|error| size::explain(job, false, error))
    }

    fn grow(job: &Job, method: Method, memory: u64) -> Result<Self> {
        size::check_formulas(job, false, memory)?;
        let mut base = Self::origin(job)?;
        for day in 1..job.day {
            let earlier = job.options_by(day);
            let fewest: f64 = (0..job.players)
                .map(|player| if earlier.limit(player) > 0 { base.len() as f64 } else { 1.0 })
                .product();
            if job.family != Family::Numbers && fewest > MAX_BASE_CANDIDATES {
                refuse!(
                    "its options come from the games born by day {day}, which are built on {} and are too many to hold",
                    grouped(base.len())
                );
            }
            let needed = format!("it needs {earlier} as options, and there");
            let plan = Plan::over(earlier, base, method, memory).map_err(|error| match error {
                Error::Input(reason) => Error::Input(format!("{needed} {reason}")),
                other => other,
            })?;
            size::check_base(job, &plan.rows().into(), day, memory)?;
            let days_units = (1..plan.units.len())
                .into_par_iter()
                .with_min_len(if method == Method::Sieve { 1 } else { usize::MAX });
            let rows: Vec<Rows> =
                days_units.map(|unit| plan.produce(Part::Unit(unit))).collect::<Result<_>>()?;
            base = plan.base;
            rows.into_iter().try_for_each(|rows| base.extend(rows))?;
        }
        Ok(base)
    }
}

impl Model {
    /// The model of a job's last day, or a refusal that says what to try instead.
    pub(crate) fn of(job: &Job, base: &Base, memory: u64) -> Result<Self> {
        Self::new(job, base, memory).map_err(|error| size::explain(job, false, error))
    }

    fn new(job: &Job, base: &Base, memory: u64) -> Result<Self> {
        let free = job.family == Family::Forms;
        let (seats, judge) =
            if free { forms::model(job, base)? } else { sieve::model(job, base, memory)? };
        Ok(Self { seats, judge, free })
    }
}

impl Plan {
    /// `memory` can make it refuse a job, but never changes the units.
    pub(crate) fn new(job: &Job, method: Method, memory: u64) -> Result<Self> {
        let plan = || {
            size::check_formulas(job, true, memory)?;
            Self::over(job.clone(), Base::grow(job, method, memory)?, method, memory)
        };
        plan().map_err(|error| size::explain(job, true, error))
    }

    fn over(job: Job, base: Base, method: Method, memory: u64) -> Result<Self> {
        let keep = job.keep_expression()?;
        let mut units = vec![Unit::new(Work::Earlier, base.within(&job).count() as u64)];
        let mut accuracy = RowCount::Exact;
        let held;
        let last_day = if job.day == 0 || job.family == Family::Numbers {
            let list = if job.day == 0 { Vec::new() } else { numbers::list(&job, &base)? };
            // Each number is a class of its own, so these units are kept small.
            let size = units::rows_per_unit(list.len() as u64).min(1 << 16) as usize;
            let ranges =
                (0..list.len()).step_by(size).map(|start| start..list.len().min(start + size));
            units.extend(
                ranges.map(|range| Unit::new(Work::Listed(range.clone()), range.len() as u64)),
            );
            held = size::HOLDING_A_NUMBER * base.len() as u64;
            LastDay::Listed(list)
        } else {
            let model = Model::new(&job, &base, memory)?;
            let width = |player: usize| {
                model.seats[player].set.limit.min(model.seats[player].set.large_side())
            };
            // Heads of two players are walked, never held. Only a `keep` can thin out the rest.
            for player in
                (0..job.players).filter(|&player| job.players > 2 || player == 1 && keep.is_none())
            {
                LastSides::check_size(
                    model.seats[player].set.count(u64::MAX).unwrap_or(u64::MAX),
                    width(player),
                    memory,
                )?;
            }
            let cut = units::cut(&job, keep.as_ref(), &model)?;
            held = LastSides::check_size(
                cut.live.iter().map(|class| class.1).sum(),
                width(job.players - 1),
                memory,
            )?;
            accuracy = cut.accuracy;
            units.extend(cut.units);
            LastDay::Classes { model, live: cut.live, last: OnceLock::new() }
        };
        let base_shard =
            keep.as_ref().map(|_| base.rows(0..base.len()).into_shard()).transpose()?;
        let mut plan =
            Self { job, method, keep, base, base_shard, last_day, units, accuracy, held };
        if plan.keep.is_some() {
            plan.units[0].rows = plan.produce(Part::Unit(0))?.summary.rows;
            if matches!(plan.last_day, LastDay::Listed(_)) {
                plan.accuracy = RowCount::AtMost;
            }
        }
        Ok(plan)
    }

    /// The rows of the whole job, to the plan's [`Self::accuracy`].
    pub(crate) fn rows(&self) -> u64 {
        self.units.iter().map(|unit| unit.rows).sum()
    }

    /// Tries the job's `keep` on each row.
    fn keep_only(&self, rows: Rows) -> Result<Rows> {
        let Some((keep, base)) = self.keep.as_ref().zip(self.base_shard.as_ref()) else {
            return Ok(rows);
        };
        let (shard, kept) = rows_where(rows.into_shard()?, base, self.job.context(), keep)?;
        let mut rows = RowBuilder::new(self.job.players);
        shard.for_each(kept, |_, sides, facts| {
            rows.push(&sides, facts);
            Ok(())
        })?;
        Ok(rows.finish())
    }
}

impl Producer for Plan {
    fn identity(&self) -> Identity {
        Identity {
            job: self.job.clone(),
            sample: None,
            units: self.units.len(),
            cuts: units::checksum(&self.units),
        }
    }

    fn expected_rows(&self, part: Part) -> u64 {
        match part {
            Part::Base => self.base.len() as u64,
            Part::Unit(unit) => self.units[unit].rows,
        }
    }

    fn cost(&self, unit: usize) -> u64 {
        // A row that is worked out takes about three times as long as one that is copied.
        self.units[unit].rows + 2 * self.units[unit].fresh
    }

    fn workers(&self, memory: u64) -> usize {
        let (per_row, last_sides) = match &self.last_day {
            // With many players, few rows share a class, and among numbers none do.
            LastDay::Classes { live, .. } => {
                (if self.job.players > 4 { 40 } else { 20 }, live.iter().map(|class| class.1).sum())
            }
            LastDay::Listed(_) => (size::MAKING_A_NUMBER, 0),
        };
        let each = per_row * self.units.iter().map(|unit| unit.rows).max().unwrap_or(0)
            + 4 * last_sides
            + (1 << 20);
        // With `intern`, all threads work within one unit.
        if self.method == Method::Intern {
            1
        } else {
            (memory.saturating_sub(self.held) / each).max(1) as usize
        }
    }

    fn prepare(&self) {
        if let (LastDay::Classes { model, live, last }, Method::Sieve) =
            (&self.last_day, self.method)
        {
            last.get_or_init(|| LastSides::new(model, live, self.keep.is_some()).into());
        }
    }

    fn produce(&self, part: Part) -> Result<Rows> {
        let Part::Unit(unit) = part else { return Ok(self.base.rows(0..self.base.len())) };
        let Self { job, base, method, .. } = self;
        let rows = match (&self.units[unit].work, &self.last_day, method) {
            (Work::Listed(range), LastDay::Listed(list), Method::Intern) => {
                direct::rows_of_list(job, base, &list[range.clone()])?
            }
            (Work::Listed(range), LastDay::Listed(list), Method::Sieve) => {
                let facts: Vec<_> = list[range.clone()]
                    .iter()
                    .map(|sides| numbers::facts(job, base, sides))
                    .try_collect()?;
                let mut rows = RowBuilder::new(job.players);
                list[range.clone()]
                    .iter()
                    .zip(&facts)
                    .for_each(|(sides, facts)| rows.push(sides, facts));
                rows.finish()
            }
            (Work::Heads(heads), LastDay::Classes { model, .. }, Method::Intern) => {
                direct::rows_of_heads(job, base, self.keep.as_ref(), model, heads)?
            }
            (Work::Heads(heads), LastDay::Classes { model, live, last }, Method::Sieve) => {
                let last =
                    last.get_or_init(|| LastSides::new(model, live, self.keep.is_some()).into());
                let store = Store::new();
                let keep = self.keep.as_ref().map(|keep| {
                    Keep(
                        Evaluator::new(keep),
                        Machine::new(&store, &job.context(), Settings::default()),
                    )
                });
                match generate(model, last, heads, keep)? {
                    (rows, false) => return Ok(rows),
                    (rows, true) => rows,
                }
            }
            _ => base.rows(base.within(job)),
        };
        self.keep_only(rows)
    }
}
