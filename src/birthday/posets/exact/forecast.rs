//! The time and the memory that a count will take, known before it starts.
//!
//! The size of a table is a number of down-sets of a few hundred elements, which takes
//! milliseconds to find.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::cell::{Cell, Tree};
use super::counter::{Counter, LAYOUT_BYTES, Needs};
use super::mask::{Known, Mask, SmallPoset};
use super::order::Hold;
use super::step::{Step, Variable, keys};
use super::table::Capacity;
use super::{ExactError, Result};
use crate::birthday::posets::lattice::{BitSet, Poset};

const WORDS: usize = 6;

/// Finds what the counts of one [`Counter`] need. It gets quicker as it sees more cells.
pub(crate) struct Forecaster<'a> {
    counter: &'a Counter,
    sizes: Vec<Sizes>,
}

impl<'a> Forecaster<'a> {
    pub fn new(counter: &'a Counter) -> Result<Self> {
        let sizes = counter.steps.iter().map(|step| Sizes::of(&counter.poset, step));
        Ok(Self { counter, sizes: sizes.try_collect()? })
    }

    pub fn needs(&mut self, tree: &Tree, cell: &Cell) -> Result<Needs> {
        let Counter { order, step_of, .. } = self.counter;
        if !tree.follows(step_of, 0) {
            return Err(ExactError::BadOrder { rule: "cells part in the order of the steps" });
        }
        let table_of = self.share_tables(tree);
        let capacities = self.capacities(0..table_of.len(), &table_of, cell)?;
        let (mut reads, mut bytes) = self.phases(&order.phases, &table_of, tree, cell)?;
        for step in (0..table_of.len()).filter(|&step| order.phase_at(step).is_none()) {
            reads = reads.saturating_add(self.sizes[step].reads.count(cell, &[]));
            bytes += capacities[step].bytes();
        }
        // Even a small count has layouts, but never more than a few for each weight that it reads.
        bytes += reads.saturating_mul(1 << 10).clamp(1 << 20, LAYOUT_BYTES as u64);
        Ok(Needs { reads, bytes, table_of, capacities })
    }

    /// The weights that some phases read, and the most memory that they hold at once.
    fn phases(
        &mut self,
        phases: &[Hold],
        table_of: &[usize],
        tree: &Tree,
        cell: &Cell,
    ) -> Result<(u64, u64)> {
        let Some((phase, later)) = phases.split_first() else { return Ok((0, 0)) };
        let last = phase.steps.end - 1;
        let of_step = |step: usize| self.sizes[step].reads.count(cell, &[]);
        let mut reads = phase.steps.clone().map(of_step).fold(0, u64::saturating_add);
        let tables = self.capacities(phase.steps.start..last, table_of, cell)?;
        let mut totals = Vec::new();
        for (tree, cell) in self.counter.branches(tree, cell.clone(), last) {
            let (more, bytes) = self.phases(later, table_of, tree, &cell)?;
            reads = reads.saturating_add(more);
            totals.push((self.sizes[last].capacity(&cell, &[])?, bytes));
        }
        // Totals go on from the smallest up, and each is given back when it is done.
        totals.sort_by_key(|(total, _)| total.weights);
        let mut waiting = 0;
        let mut most = 0;
        for equals in totals.chunk_by(|a, b| a.0.weights == b.0.weights).rev() {
            waiting += equals.iter().map(|(total, _)| total.bytes()).sum::<u64>();
            most = equals.iter().map(|(_, bytes)| waiting + bytes).fold(most, u64::max);
        }
        Ok((reads, most.max(waiting + tables.into_iter().map(Capacity::bytes).sum::<u64>())))
    }

    /// What the table of each step must hold, for those of `steps` that write it.
    fn capacities(
        &mut self,
        steps: Range<usize>,
        table_of: &[usize],
        cell: &Cell,
    ) -> Result<Vec<Capacity>> {
        let mut capacities = vec![Capacity::default(); table_of.len()];
        for step in steps {
            let chain = self.counter.order.chain_at(step);
            let chain = chain.filter(|chain| step + 1 < chain.steps.end);
            let capacity = self.sizes[step].capacity(cell, chain.map_or(&[], |it| &it.elements))?;
            capacities[table_of[step]] = capacities[table_of[step]].shared_with(capacity);
        }
        Ok(capacities)
    }

    /// For each step, the first step that writes the same table.
    ///
    /// Within a phase, or outside them all, steps alternate between two tables. A step has its own if
    /// its table is read more than once, or is written a piece at a time.
    fn share_tables(&self, tree: &Tree) -> Vec<usize> {
        let order = &self.counter.order;
        let mut is_read_again = vec![false; self.sizes.len() + 1];
        tree.for_each_split(&mut |element| {
            let step = self.counter.step_of[element];
            is_read_again[order.chain_at(step).map_or(step, |chain| chain.steps.start)] = true;
        });
        for hold in order.phases.iter().chain(&order.chains) {
            is_read_again[hold.steps.start] = true;
            is_read_again[hold.steps.end] = true;
        }

        let mut shared = HashMap::new();
        let phase = |step: usize| order.phase_at(step).map(|phase| phase.steps.start);
        let table = |step: usize| match is_read_again[step + 1] {
            true => step,
            false => *shared.entry((phase(step), step % 2)).or_insert(step),
        };
        (0..self.sizes.len()).map(table).collect()
    }
}

/// The numbers of down-sets that cells have among some elements.
struct Gauge {
    elements: Vec<usize>,
    order: SmallPoset<WORDS>,
    known: Known<WORDS>,
}

impl Gauge {
    fn new(elements: Vec<usize>, le: impl Fn(usize, usize) -> bool) -> Result<Self> {
        Ok(Self { order: SmallPoset::try_new(&elements, le)?, elements, known: Known::default() })
    }

    /// With the elements of `fixed` at any one value, there are at most this many.
    fn count(&mut self, cell: &Cell, fixed: &[usize]) -> u64 {
        let is_open = |&x: &usize| !cell.decides(x) && !fixed.contains(&x);
        let open = Mask::of(self.elements.iter().positions(is_open));
        u64::try_from(self.order.count(open, &mut self.known)).unwrap_or(u64::MAX)
    }
}

/// The sizes of one step.
struct Sizes {
    /// Down-sets of the elements that were active: the inputs of all its rows.
    reads: Gauge,
    /// A row has at most one weight for each down-set of these.
    queries: Gauge,
    /// The same bound holds with these elements, if no query forces an element to be omitted.
    answers: Option<Gauge>,
    blocks: usize,
    /// Down-sets of all the variables of a block but the last, which has `run` values.
    runs: Gauge,
    run: usize,
}

impl Sizes {
    fn of(poset: &Poset, step: &Step) -> Result<Self> {
        let members = |variables: &[Variable]| {
            variables.iter().flat_map(|v| v.elements.clone()).collect_vec()
        };
        let kept = members(&step.kept);
        let fresh = members(&step.fresh);
        let le = |a, b| poset.le(a, b);
        // A row answers every query that its scope allows, so it has no use for
        // any other relation between a kept element and a fresh one.
        let is_fresh = BitSet::from_fn(poset.len(), |x| fresh.contains(&x));
        let through = |a, b| step.scope.iter().any(|&x| le(a, x) && le(x, b));
        let loosely =
            |a, b| le(a, b) && (is_fresh.contains(a) == is_fresh.contains(b) || through(a, b));
        let is_one_way = step.queries.iter().all(|query| query.outside.is_empty());
        let of_blocks = &step.kept[..step.kept.len() - 1];
        let (slower, fastest) = of_blocks.split_at(of_blocks.len().saturating_sub(1));
        let answers = [&kept[..], &step.scope].concat();
        let active = [&kept[..], &step.inputs.elements, &step.held.elements].concat();
        Ok(Self {
            reads: Gauge::new(active, le)?,
            queries: Gauge::new([&kept[..], &fresh].concat(), loosely)?,
            answers: is_one_way.then(|| Gauge::new(answers, le).ok()).flatten(),
            blocks: keys(of_blocks),
            runs: Gauge::new(members(slower), le)?,
            run: fastest.first().map_or(1, |variable| variable.values.len()),
        })
    }

    /// What the table of the step needs for any slice of a cell, with `fixed` at any one value.
    fn capacity(&mut self, cell: &Cell, fixed: &[usize]) -> Result<Capacity> {
        let answers = self.answers.as_mut().map_or(u64::MAX, |answers| answers.count(cell, fixed));
        let weights = u32::try_from(answers.min(self.queries.count(cell, fixed)));
        let weights = weights.or(Err(ExactError::StepTooLarge))? as usize;
        Ok(Capacity::new(self.blocks, self.runs.count(cell, &[]) as usize, self.run, weights))
    }
}
