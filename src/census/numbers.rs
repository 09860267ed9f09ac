//! Counting numbers. Each is a class of its own, so they are listed unless a question cannot tell
//! apart two-player numbers of one sign, birthday and denominator.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::Question;
use super::tally::{Counts, merge};
use crate::database::Part;
use crate::enumerate::{Method, Plan, Producer};
use crate::error::Result;
use crate::expr::{Machine, Settings};
use crate::{Dyadic, Store};

/// The columns that a number's sign, birthday and denominator fix.
const BY_FORMULA: [&str; 9] = [
    "birthday",
    "outcome",
    "temperature",
    "integer",
    "number",
    "nimber",
    "numberish",
    "infinitesimal",
    "dicotic",
];

/// `columns` are those that the question reads.
pub(super) fn count(question: &Question<'_>, columns: &[&str], memory: u64) -> Result<Counts> {
    if question.job.has_every_number() && columns.iter().all(|column| BY_FORMULA.contains(column)) {
        by_formula(question)
    } else {
        by_listing(question, memory)
    }
}

/// Day `n` brings the integer `n`, and the `2^(e-1)` numbers with the denominator `2^e` and the
/// whole part `n - 1 - e`, and their negatives.
fn by_formula(question: &Question<'_>) -> Result<Counts> {
    let store = Store::new();
    let mut machine = Machine::new(&store, &question.job.context(), Settings::default());
    question.tally(|tally| {
        let mut add = |number: Dyadic, count: &BigUint| {
            let game = machine.kernel.number(number)?.into();
            tally.add(&machine.facts(&game)?, count)
        };
        add(Dyadic::ZERO, &1_u8.into())?;
        for day in 1..=question.job.day {
            for exponent in 0..day {
                let whole = Dyadic::new((day - 1 - exponent).into(), 0)?;
                let least = whole.checked_add(Dyadic::new(1, exponent)?)?;
                let count = BigUint::from(1_u8) << exponent.saturating_sub(1);
                add(least, &count)?;
                add(-least, &count)?;
            }
        }
        Ok(())
    })
}

fn by_listing(question: &Question<'_>, memory: u64) -> Result<Counts> {
    let plan = Plan::new(question.job, Method::Sieve, memory)?;
    let count_unit = |unit| {
        let shard = plan.produce(Part::Unit(unit))?.into_shard()?;
        question.tally(|tally| {
            shard.for_each(0..shard.len(), |_, _, facts| tally.add(facts, &1_u8.into()))
        })
    };
    (0..plan.identity().units)
        .into_par_iter()
        .map(count_unit)
        .try_reduce(Counts::new, |a, b| Ok(merge(a, b)))
}
