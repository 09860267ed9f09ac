//! An order of elimination. It decides the cost of a count, and never its result.

use std::ops::Range;

use itertools::Itertools;

use super::{ExactError, Result};
use crate::birthday::posets::lattice::Poset;

/// The elements of a poset, in steps that each eliminate some of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Order {
    /// The elements of each step. Within a step, the earlier are summed over last.
    pub steps: Vec<Vec<usize>>,
    /// Runs of steps that are done once for each down-set of some elements, to keep tables small.
    /// The last step of each run eliminates those elements, and adds up the results.
    pub phases: Vec<Hold>,
    /// Runs of steps that are done once for each down-set of some elements, to stay in the cache.
    /// These elements are active when the run starts, and outlast it. No run ends a phase.
    pub chains: Vec<Hold>,
}

/// Elements of one step that stay fixed through a run of steps.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hold {
    pub steps: Range<usize>,
    pub elements: Vec<usize>,
}

impl Order {
    /// Reads an order. A *fibre* is a named set of elements, and `fibres` looks up a list of names.
    ///
    /// A line is a step, and lists its fibres. `phase FIBRE` and `chain FIBRE` start runs of steps
    /// that hold a fibre, and `end` ends one. A `#` starts a comment.
    pub fn read(text: &str, fibres: impl Fn(&[&str]) -> Vec<usize>) -> Result<Self> {
        let unmatched = || ExactError::BadOrder { rule: "each run of steps has one end" };
        let mut order = Self::default();
        let mut open = Vec::new();
        for line in text.lines() {
            let words =
                line.split_whitespace().take_while(|word| !word.starts_with('#')).collect_vec();
            match words[..] {
                [] => {}
                [kind @ ("phase" | "chain"), held] => {
                    open.push((kind, order.steps.len(), fibres(&[held])))
                }
                ["end"] => {
                    let (kind, start, elements) = open.pop().ok_or_else(unmatched)?;
                    let holds = if kind == "phase" { &mut order.phases } else { &mut order.chains };
                    holds.push(Hold { steps: start..order.steps.len(), elements });
                }
                _ => order.steps.push(fibres(&words)),
            }
        }
        open.is_empty().then_some(order).ok_or_else(unmatched)
    }

    /// The step that eliminates each of `len` elements, once the order is checked.
    pub fn step_of_each(&self, len: usize) -> Result<Vec<usize>> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(ExactError::BadOrder { rule });
        let listed = self.steps.iter().enumerate();
        let listed = listed.flat_map(|(step, xs)| xs.iter().map(move |&x| (x, step))).sorted();
        let (elements, step_of): (Vec<_>, Vec<_>) = listed.unzip();
        require(elements.into_iter().eq(0..len), "each element is in exactly one step")?;

        for holds in [&self.phases, &self.chains] {
            let ends = holds.iter().flat_map(|hold| [hold.steps.start, hold.steps.end]);
            require(ends.chain([self.steps.len()]).is_sorted(), "runs of steps are in order")?;
            require(holds.iter().all(|hold| hold.steps.len() > 1), "a run has two steps or more")?;
        }
        for Hold { steps, elements } in &self.phases {
            let last = &self.steps[steps.end - 1];
            require(elements.iter().all(|x| last.contains(x)), "a phase ends with what it holds")?;
        }
        for Hold { steps, elements } in &self.chains {
            let later = elements.iter().all(|&x| x < len && step_of[x] >= steps.end);
            require(later, "what a chain holds outlasts it")?;
            let apart =
                |phase: &Hold| phase.steps.end <= steps.start || steps.end <= phase.steps.start;
            let within =
                |phase: &Hold| phase.steps.start <= steps.start && steps.end < phase.steps.end;
            let nested = self.phases.iter().all(|phase| apart(phase) || within(phase));
            require(nested, "a chain lies outside a phase, or before its last step")?;
        }
        Ok(step_of)
    }

    /// Puts off by one step each of the `marked` elements that a phase would eliminate before it
    /// was ever active. Cells that differ in it then share the step that it came from.
    pub fn postpone(&mut self, poset: &Poset, marked: &[usize]) -> Result<()> {
        let step_of = self.step_of_each(poset.len())?;
        for &x in marked.iter().unique() {
            let step = step_of[x];
            let has_room = self.phase_at(step).is_some_and(|phase| step + 2 < phase.steps.end);
            if has_room && poset.neighbours(x).all(|y| step_of[y] >= step) {
                self.steps[step].retain(|&y| y != x);
                self.steps[step + 1].push(x);
            }
        }
        Ok(())
    }

    pub fn phase_at(&self, step: usize) -> Option<&Hold> {
        self.phases.iter().find(|hold| hold.steps.contains(&step))
    }

    pub fn chain_at(&self, step: usize) -> Option<&Hold> {
        self.chains.iter().find(|hold| hold.steps.contains(&step))
    }

    /// Whether a step is the last of a phase.
    pub fn closes(&self, step: usize) -> bool {
        self.phases.iter().any(|phase| phase.steps.end == step + 1)
    }

    /// The step after `step`, or after the chain that it is in.
    pub fn end_of_run(&self, step: usize) -> usize {
        self.chain_at(step).map_or(step + 1, |chain| chain.steps.end)
    }
}
