//! The additions that turn a row's inputs into its weights, as a straight-line program.
//!
//! The weight for a query is a sum over the down-sets of the eliminated elements that agree with
//! it. Those down-sets omit the first undecided element or contain it, so each sum is two smaller
//! ones, and equal sums are made once. For a single fibre this is the fast zeta transform of its
//! lattice. For several at once, it makes only those partial sums that some query needs.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::mask::{Forced, Known, Mask};
use super::step::{Address, Step};
use super::{ExactError, Result};

/// The slot of a query that a row is never asked.
const NO_SLOT: u16 = u16::MAX;

/// `registers[sum] = registers[a] + registers[b]`.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    pub sum: u32,
    pub a: u32,
    pub b: u32,
}

/// How to make every row that forces the same things in the scope of a step.
///
/// Only [`Self::allocate`] makes one, and every register that it names is below `registers`.
/// The kernel relies on this, and does not check.
pub(super) struct Program {
    /// The addresses of the inputs, which are loaded into the first registers.
    pub inputs: Vec<Address>,
    pub additions: Vec<Addition>,
    /// The register that ends with each slot of the row.
    pub outputs: Vec<u32>,
    pub registers: usize,
    /// What the outputs must still be multiplied by. It is 1 but in the last step of a phase.
    pub factor: u64,
}

impl Program {
    /// Also appends to `slots` the slot that answers each of the step's queries that is `asked`.
    pub fn new(step: &Step, forced: Forced, asked: &[u16], slots: &mut Vec<u16>) -> Result<Self> {
        let among_inputs = Forced { inside: forced.inside & step.input_mask, ..forced };
        let inputs = step.input_values.iter().zip(&step.inputs.sources);
        let inputs = inputs.filter(|(value, _)| among_inputs.allows(**value));
        let (values, inputs): (Vec<Mask>, Vec<Address>) = inputs.unzip();
        if step.closes && step.input_mask.is_empty() {
            // One multiplication is quicker than a run of doublings, each waiting for the last.
            let undecided = step.eliminated - forced.inside - forced.outside;
            let ways = step.order.count(undecided, &mut Known::default());
            let factor = u64::try_from(ways).or(Err(ExactError::Overflow))?;
            slots.push(0);
            return Ok(Self { factor, ..Self::allocate(inputs, &[], &[0]) });
        }
        let mut sums = Sums {
            step,
            inputs: values.into_iter().zip(0..).collect(),
            made: FxHashMap::with_capacity_and_hasher(4 * inputs.len(), FxBuildHasher),
            pairs: Vec::new(),
            multiples: FxHashMap::default(),
            known: Known::default(),
        };
        let mut outputs = IndexSet::<u32, FxBuildHasher>::default();
        let first = slots.len();
        slots.resize(first + step.queries.len(), NO_SLOT);
        for number in asked.iter().copied().map(usize::from) {
            let query = step.queries[number] | forced;
            if query.is_possible() {
                let sum =
                    sums.over(query.inside, step.eliminated - query.inside - query.outside)?;
                slots[first + number] = outputs.insert_full(sum).0 as u16;
            }
        }
        Ok(Self::allocate(inputs, &sums.pairs, &Vec::from_iter(outputs)))
    }

    /// Puts each sum in a register whose last use has passed, so that few lines of cache are used.
    /// Sums are numbered after the inputs.
    fn allocate(inputs: Vec<Address>, pairs: &[(u32, u32)], outputs: &[u32]) -> Self {
        let mut last_use = vec![0; inputs.len() + pairs.len()];
        for (time, &(a, b)) in pairs.iter().enumerate() {
            last_use[a as usize] = time;
            last_use[b as usize] = time;
        }
        outputs.iter().for_each(|&sum| last_use[sum as usize] = usize::MAX);

        let mut registers = inputs.len() as u32;
        let mut register_of = Vec::from_iter(0..registers);
        let mut free = Vec::new();
        let mut additions = Vec::with_capacity(pairs.len());
        for (time, &(a, b)) in pairs.iter().enumerate() {
            let operands = if a == b { &[a][..] } else { &[a, b] };
            let spent = operands.iter().filter(|&&operand| last_use[operand as usize] == time);
            free.extend(spent.map(|&operand| register_of[operand as usize]));
            let sum = free.pop().unwrap_or(registers);
            registers = registers.max(sum + 1);
            register_of.push(sum);
            let [a, b] = [a, b].map(|operand| register_of[operand as usize]);
            additions.push(Addition { sum, a, b });
        }
        let outputs = outputs.iter().map(|&sum| register_of[sum as usize]).collect();
        Self { inputs, additions, outputs, registers: registers as usize, factor: 1 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.inputs[..])
            + size_of_val(&self.additions[..])
            + size_of_val(&self.outputs[..])
    }
}

/// The sums made so far. Each has a number: first the inputs, and then the pairs.
struct Sums<'a> {
    step: &'a Step,
    inputs: FxHashMap<Mask, u32>,
    /// By the inputs that are inside, and the elements that are undecided.
    made: FxHashMap<(Mask, Mask), u32>,
    pairs: Vec<(u32, u32)>,
    multiples: FxHashMap<(u32, u128), u32>,
    known: Known,
}

impl Sums<'_> {
    /// The sum over the down-sets that add any down-set of `undecided` to `inside`.
    fn over(&mut self, inside: Mask, undecided: Mask) -> Result<u32> {
        let order = &self.step.order;
        let inside = inside & self.step.input_mask;
        if (undecided & self.step.input_mask).is_empty() {
            // Every term is the same input.
            return match order.count(undecided, &mut self.known) {
                u128::MAX => Err(ExactError::Overflow),
                terms => Ok(self.multiple(self.inputs[&inside], terms)),
            };
        }
        if let Some(&sum) = self.made.get(&(inside, undecided)) {
            return Ok(sum);
        }
        let x = undecided.first().expect("an input is undecided");
        let omitting = self.over(inside, undecided - order.above[x])?;
        let containing = self.over(inside | order.below[x], undecided - order.below[x])?;
        let sum = self.add(omitting, containing);
        self.made.insert((inside, undecided), sum);
        Ok(sum)
    }

    fn multiple(&mut self, term: u32, times: u128) -> u32 {
        if times == 1 {
            return term;
        }
        if let Some(&sum) = self.multiples.get(&(term, times)) {
            return sum;
        }
        let part = if times % 2 == 1 { times - 1 } else { times / 2 };
        let a = self.multiple(term, part);
        let b = self.multiple(term, times - part);
        let sum = self.add(a, b);
        self.multiples.insert((term, times), sum);
        sum
    }

    fn add(&mut self, a: u32, b: u32) -> u32 {
        self.pairs.push((a, b));
        (self.inputs.len() + self.pairs.len() - 1) as u32
    }
}
