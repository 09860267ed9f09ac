//! Adding up classes of games under the keys that were asked for.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::Store;
use crate::engine::Engine;
use crate::error::Result;
use crate::expr::{Cell, Evaluator, Expression, Machine, Settings, Value};
use crate::facts::Facts;
use crate::family::Tally;
use crate::job::Job;

/// Counts by their keys, in order.
pub(crate) type Counts = BTreeMap<Vec<Cell>, BigUint>;

/// What to count.
pub(crate) struct Question<'a> {
    pub engine: &'a Engine,
    pub job: &'a Job,
    pub keys: Vec<&'a Expression>,
    pub filter: Option<&'a Expression>,
    pub settings: Settings,
}

pub(super) struct Totals<'a, 's> {
    engine: &'a Engine,
    /// The job's `keep` has a machine of its own, as it follows no user's settings.
    conditions: Vec<(Evaluator<'a>, Machine<'s>)>,
    keys: Vec<Evaluator<'a>>,
    machine: Machine<'s>,
    counts: FxHashMap<Vec<Value>, BigUint>,
}

impl Tally for Totals<'_, '_> {
    fn engine(&self) -> &Engine {
        self.engine
    }

    fn keeps(&mut self, facts: &Facts) -> Result<bool> {
        for (condition, machine) in &mut self.conditions {
            if !condition.holds(machine, &mut &*facts)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn add(&mut self, facts: &Facts, count: &BigUint) -> Result<()> {
        if *count != BigUint::ZERO && self.keeps(facts)? {
            let keys = self
                .keys
                .iter_mut()
                .map(|key| key.value(&mut self.machine, &mut &*facts))
                .try_collect()?;
            *self.counts.entry(keys).or_default() += count;
        }
        Ok(())
    }
}

impl Question<'_> {
    /// The counts of the classes that `fill` adds.
    pub(super) fn tally(
        &self,
        fill: impl FnOnce(&mut Totals<'_, '_>) -> Result<()>,
    ) -> Result<Counts> {
        let (store, keep) = (Store::new(), self.job.keep_expression()?);
        let machine = |settings| Machine::new(&store, &self.job.context(), settings);
        let conditions = [(keep.as_ref(), Settings::default()), (self.filter, self.settings)];
        let mut tally = Totals {
            engine: self.engine,
            conditions: conditions
                .into_iter()
                .filter_map(|(condition, settings)| {
                    Some((Evaluator::new(condition?), machine(settings)))
                })
                .collect(),
            keys: self.keys.iter().map(|key| Evaluator::new(key)).collect(),
            machine: machine(self.settings),
            counts: FxHashMap::default(),
        };
        fill(&mut tally)?;
        let mut counts = Counts::new();
        for (values, count) in tally.counts {
            let cells = values
                .iter()
                .zip(&self.keys)
                .map(|(value, key)| tally.machine.cell(value, key.result(), true));
            *counts.entry(cells.try_collect()?).or_default() += count;
        }
        Ok(counts)
    }
}

pub(super) fn merge(mut all: Counts, more: Counts) -> Counts {
    more.into_iter().for_each(|(keys, count)| *all.entry(keys).or_default() += count);
    all
}
