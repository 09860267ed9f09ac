//! What each step of an order reads and writes, worked out once for all cells.
//!
//! The *active* elements are those that remain and cover, or are covered by, an eliminated one.
//! A step divides the elements that matter to it into three kinds:
//!
//! - the *eliminated* ones, of which those that were active are its *inputs*;
//! - the *kept* ones, which were active and still are;
//! - the *fresh* ones, which it makes active.
//!
//! Its table has a *row* for each down-set of the kept elements. A down-set of the fresh ones
//! matters only by what it forces among the eliminated, which is called a *query*, and a row has
//! one weight for each distinct answer. So a table is often far smaller than the number of
//! down-sets of the active elements.
//!
//! Elements of one kind that one step will eliminate form a *variable*, whose values are their
//! down-sets. One kept variable gives the *lanes*, and the rest name a *block* of rows.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cell::Cell;
use super::mask::{Forced, Mask, SmallPoset, positions};
use super::order::Order;
use super::{ExactError, Result};
use crate::birthday::posets::lattice::Poset;

/// The most values of a variable, and the most queries of a step.
const MAX_VALUES: usize = u16::MAX as usize;
/// The most blocks of a table, and the most combinations of fresh values.
const MAX_KEYS: usize = 1 << 26;

/// Where a weight is in a table. Each field is a mixed-radix number with a digit for each variable,
/// so the address of a down-set is the sum of the addresses of its parts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Address {
    pub block: u32,
    pub lane: u32,
    pub fresh: u32,
}

impl std::ops::Add for Address {
    type Output = Self;
    /// Every field is below [`MAX_KEYS`], so no sum wraps.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            block: self.block.wrapping_add(other.block),
            lane: self.lane.wrapping_add(other.lane),
            fresh: self.fresh.wrapping_add(other.fresh),
        }
    }
}

/// How addresses vary across the lanes of a step, which decides what must be looked up for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pattern {
    /// Lanes are the source's own, whose rows all have the same slots.
    Lanes,
    /// Lanes differ only in their queries, which are the same for every input.
    Queries,
    /// Lanes read the same block.
    OneBlock,
    Any,
}

/// Some elements, and their down-sets.
pub(super) struct Variable {
    pub elements: Vec<usize>,
    /// The down-sets, by the positions of their members in `elements`.
    pub values: Vec<Mask>,
    /// The address of each value in the table that the step reads.
    pub sources: Vec<Address>,
}

impl Variable {
    pub fn new(poset: &Poset, elements: Vec<usize>) -> Result<Self> {
        let order = SmallPoset::try_new(&elements, |a, b| poset.le(a, b))?;
        let values = order.down_sets(order.all, MAX_VALUES).ok_or(ExactError::StepTooLarge)?;
        Ok(Self { sources: vec![Address::default(); values.len()], elements, values })
    }

    /// The numbers of the values that agree with `forced`.
    pub fn allowed(&self, forced: Forced) -> impl DoubleEndedIterator<Item = usize> {
        self.values.iter().positions(move |&value| forced.allows(value))
    }

    fn meets(&self, others: &[usize]) -> bool {
        others.iter().any(|x| self.elements.contains(x))
    }

    /// What each value forces among `others`.
    fn effects(&self, poset: &Poset, others: &[usize]) -> Vec<Forced> {
        let those = |test: &dyn Fn(usize) -> bool| Mask::of(others.iter().copied().positions(test));
        let choices = self.elements.iter().map(|&x| {
            let omitted = Forced { outside: those(&|y| poset.le(x, y)), ..Forced::NOTHING };
            [omitted, Forced { inside: those(&|y| poset.le(y, x)), ..Forced::NOTHING }]
        });
        let choices = choices.collect_vec();
        let effect = |value: &Mask| {
            let chosen =
                choices.iter().enumerate().map(|(bit, of)| of[usize::from(value.contains(bit))]);
            chosen.fold(Forced::NOTHING, |a, b| a | b)
        };
        self.values.iter().map(effect).collect()
    }

    /// The number of the value that each value of `whole` gives to this part of it.
    fn restrictions(&self, whole: &Self) -> Vec<u32> {
        let bits = positions(&self.elements, &whole.elements);
        let numbers: FxHashMap<_, _> = self.values.iter().copied().zip(0..).collect();
        let part = |value: &Mask| Mask::those(bits.len(), |bit| value.contains(bits[bit]));
        whole.values.iter().map(|value| numbers[&part(value)]).collect()
    }
}

/// One step of an order.
pub(super) struct Step {
    /// The variables of a block, the slowest first, and last the variable of the lanes.
    pub kept: Vec<Variable>,
    /// `effects[i][j][v]` is what value `v` of kept variable `i` forces in the `j`th after it.
    /// The scope comes last.
    pub effects: Vec<Vec<Vec<Forced>>>,
    /// Whether the lanes of a block can force different things in the scope.
    pub lanes_differ: bool,
    pub pattern: Pattern,
    /// Whether it is the last step of a phase.
    pub closes: bool,
    /// The elements that a phase holds, as a variable. They count as neither kept nor inputs.
    pub held: Variable,
    /// The eliminated elements, and then the fresh ones that lie below any of those.
    /// What a row forces among these decides its program.
    pub scope: Vec<usize>,
    pub order: SmallPoset,
    /// The eliminated elements, by positions in `scope`.
    pub eliminated: Mask,
    pub inputs: Variable,
    /// The inputs, and each of their values, by positions in `scope`.
    pub input_mask: Mask,
    pub input_values: Vec<Mask>,
    pub fresh: Vec<Variable>,
    pub queries: Vec<Forced>,
    /// The query of each combination of fresh values.
    pub query_of: Vec<u16>,
}

impl Step {
    /// The steps of an order.
    pub fn all(poset: &Poset, order: &Order, step_of: &[usize]) -> Result<Vec<Self>> {
        // A phase's last step must make nothing active, or its slices could not be added up.
        let activates = |step: usize| step - usize::from(order.closes(step));
        let active_after = |x: usize| {
            let earlier = poset.neighbours(x).map(|y| step_of[y]).filter(|&step| step < step_of[x]);
            earlier.map(activates).min().unwrap_or(usize::MAX)
        };
        let active_after = (0..poset.len()).map(active_after).collect_vec();

        let mut steps: Vec<Self> = Vec::new();
        for now in 0..order.steps.len() {
            let mut step = Self::at(poset, order, now, &active_after, steps.last())?;
            if let Some(source) = steps.last() {
                step.read_from(source);
            }
            steps.push(step);
        }
        Ok(steps)
    }

    /// Step `now`, which reads the table of `source`. `active_after` gives, for each element, the
    /// step that makes it active.
    fn at(
        poset: &Poset,
        order: &Order,
        now: usize,
        active_after: &[usize],
        source: Option<&Self>,
    ) -> Result<Self> {
        let eliminated = &order.steps[now];
        let held = order.phase_at(now).map_or(&[][..], |phase| &phase.elements);
        let was_active = |x: usize| active_after[x] < now && !held.contains(&x);
        let is_fresh = |x: usize| active_after[x] == now && !held.contains(&x);
        let kept = variables(poset, order, now, was_active)?;
        let fresh = variables(poset, order, now, is_fresh)?;
        let inputs = eliminated.iter().copied().filter(|&x| was_active(x)).collect();
        let chained = order.chain_at(now).map_or(&[][..], |chain| &chain.elements);
        if chained.iter().any(|&x| active_after[x] >= now) {
            return Err(ExactError::BadOrder { rule: "what a chain holds is active" });
        }
        // Sums over intervals are many, so a row makes only those that it can be asked for.
        let is_below = |&&x: &&usize| eliminated.iter().any(|&y| poset.le(x, y));
        let below = fresh.iter().flat_map(|variable| &variable.elements).filter(is_below);
        let scope = eliminated.iter().chain(below).copied().collect_vec();
        let (kept, lanes_differ) = arrange(poset, kept, &scope, chained, source)?;
        let scope_order = SmallPoset::try_new(&scope, |a, b| poset.le(a, b))?;
        if keys(&kept[..kept.len() - 1]).max(keys(&fresh)) > MAX_KEYS {
            return Err(ExactError::StepTooLarge);
        }
        let effects = kept.iter().enumerate().map(|(index, variable)| {
            let later = kept[index + 1..].iter().map(|later| &later.elements).chain([&scope]);
            later.map(|others| variable.effects(poset, others)).collect()
        });
        let (queries, query_of) = queries(poset, &fresh, &scope)?;
        let inputs = Variable::new(poset, inputs)?;
        let places = positions(&inputs.elements, &scope);
        let spread = |value: &Mask| Mask::of(value.iter().map(|bit| places[bit]));
        Ok(Self {
            effects: effects.collect(),
            kept,
            lanes_differ,
            pattern: Pattern::Any,
            closes: order.closes(now),
            held: Variable::new(poset, held.to_vec())?,
            scope,
            eliminated: Mask::of(0..eliminated.len()),
            order: scope_order,
            input_mask: Mask::of(places.iter().copied()),
            input_values: inputs.values.iter().map(spread).collect(),
            inputs,
            fresh,
            queries,
            query_of,
        })
    }

    /// Gives each value its address in the table of `source`, the step before.
    /// Each variable of that step is part of a single variable of this one.
    fn read_from(&mut self, source: &Self) {
        let (lanes, blocks) = source.kept.split_last().expect("there is a variable for the lanes");
        let stride = |variables: &[Variable], index: usize| keys(&variables[index + 1..]) as u32;
        let none = Address::default();
        // Each variable of the source, with the address of its digit 1.
        let mut digits = vec![(lanes, Address { lane: 1, ..none })];
        for (i, part) in blocks.iter().enumerate() {
            digits.push((part, Address { block: stride(blocks, i), ..none }));
        }
        for (i, part) in source.fresh.iter().enumerate() {
            digits.push((part, Address { fresh: stride(&source.fresh, i), ..none }));
        }
        digits.retain(|(part, _)| !part.elements.is_empty());
        for (part, Address { block, lane, fresh }) in digits {
            let mut wholes = self.kept.iter_mut().chain([&mut self.inputs, &mut self.held]);
            let whole = wholes.find(|whole| whole.elements.contains(&part.elements[0]));
            let whole = whole.expect("what was active is kept, held or eliminated");
            for (n, at) in part.restrictions(whole).into_iter().zip(&mut whole.sources) {
                *at = *at + Address { block: n * block, lane: n * lane, fresh: n * fresh };
            }
        }

        let varies = |variable: &Variable| {
            let fields: [fn(&Address) -> u32; 3] = [|at| at.block, |at| at.lane, |at| at.fresh];
            fields.map(|field| variable.sources.iter().any(|at| field(at) != 0))
        };
        let has_own_lanes = self.lanes().elements == lanes.elements && !source.lanes_differ;
        self.pattern = match (varies(self.lanes()), varies(&self.inputs)) {
            _ if has_own_lanes && !lanes.elements.is_empty() => Pattern::Lanes,
            ([false, false, _], [_, _, false]) => Pattern::Queries,
            ([false, ..], _) => Pattern::OneBlock,
            _ => Pattern::Any,
        };
    }

    /// The numbers of the queries that down-sets of `cell` can ask, ascending.
    pub fn queries_of(&self, cell: &Cell) -> Vec<u16> {
        let mut combinations = vec![0];
        for variable in &self.fresh {
            let allowed = variable.allowed(cell.forced(&variable.elements)).collect_vec();
            let pairs = combinations.into_iter().cartesian_product(allowed);
            combinations = pairs.map(|(key, value)| key * variable.values.len() + value).collect();
        }
        let mut is_asked = vec![false; MAX_VALUES + 1];
        combinations.into_iter().for_each(|key| is_asked[usize::from(self.query_of[key])] = true);
        (0..self.queries.len()).filter(|&query| is_asked[query]).map(|query| query as u16).collect()
    }

    pub fn lanes(&self) -> &Variable {
        &self.kept[self.kept.len() - 1]
    }
}

/// The variables made of the elements that outlast step `now` and pass a test, those of the last
/// step first. The elements that any phase holds are a variable apart from the rest of their step.
fn variables(
    poset: &Poset,
    order: &Order,
    now: usize,
    test: impl Fn(usize) -> bool,
) -> Result<Vec<Variable>> {
    let is_ever_held = |x: &usize| order.phases.iter().any(|phase| phase.elements.contains(x));
    let sets = order.steps[now + 1..].iter().rev().flat_map(|step| {
        let (held, others) = step.iter().copied().filter(|&x| test(x)).partition(is_ever_held);
        [held, others]
    });
    sets.filter(|set: &Vec<usize>| !set.is_empty()).map(|set| Variable::new(poset, set)).collect()
}

/// The queries that `fresh` can ask of `scope`, and the number of each combination's query.
fn queries(poset: &Poset, fresh: &[Variable], scope: &[usize]) -> Result<(Vec<Forced>, Vec<u16>)> {
    let mut combinations = vec![Forced::NOTHING];
    for variable in fresh {
        let pairs = combinations.into_iter().cartesian_product(variable.effects(poset, scope));
        combinations = pairs.map(|(a, b)| a | b).collect();
    }
    let mut queries = IndexSet::<_, FxBuildHasher>::default();
    let query_of = combinations.into_iter().map(|query| match query.is_possible() {
        true => queries.insert_full(query).0 as u16,
        false => u16::MAX,
    });
    let query_of = query_of.collect();
    if queries.len() > MAX_VALUES {
        return Err(ExactError::StepTooLarge);
    }
    Ok((queries.into_iter().collect(), query_of))
}

/// The number of combinations of values, whether or not they are down-sets.
pub(super) fn keys(variables: &[Variable]) -> usize {
    variables.iter().fold(1, |keys, variable| keys.saturating_mul(variable.values.len()))
}

/// Orders the kept variables for speed, with the lanes last, and says whether the lanes differ.
fn arrange(
    poset: &Poset,
    mut kept: Vec<Variable>,
    scope: &[usize],
    chained: &[usize],
    source: Option<&Step>,
) -> Result<(Vec<Variable>, bool)> {
    // A variable forces nothing of its own if the others stand between it and the scope.
    let differs = |variable: &Variable| {
        let others = kept.iter().flat_map(|other| &other.elements);
        let others = others.filter(|x| !variable.elements.contains(x)).collect_vec();
        let direct =
            |a, b| poset.le(a, b) && !others.iter().any(|&&x| poset.le(a, x) && poset.le(x, b));
        let mut pairs = variable.elements.iter().cartesian_product(scope);
        pairs.any(|(&a, &b)| direct(a, b) || direct(b, a))
    };
    // Lanes that agree fill whole vectors, unless they have few values.
    let merit = |variable: &Variable| variable.values.len() * if differs(variable) { 1 } else { 4 };
    let candidates = (0..kept.len()).filter(|&index| !kept[index].meets(chained));
    let best = candidates.max_by_key(|&index| merit(&kept[index]));
    let lanes_differ = best.is_some_and(|index| differs(&kept[index]));
    let lanes = match best {
        Some(index) => kept.remove(index),
        None => Variable::new(poset, Vec::new())?,
    };
    // Successive blocks should read the same lines of memory, so what varies fastest in the
    // source varies fastest here.
    if let Some(source) = source {
        kept.sort_by_key(|variable| {
            let is_fresh = source.fresh.iter().any(|fresh| variable.meets(&fresh.elements));
            let place = source.kept.iter().position(|kept| variable.meets(&kept.elements));
            (variable.meets(&source.lanes().elements), is_fresh, place)
        });
    }
    kept.push(lanes);
    Ok((kept, lanes_differ))
}
