//! Exact counts without rows: choosing the route that a question allows.

use itertools::Itertools;
use rayon::prelude::*;

use super::tally::{Census, Counts, merge};
use super::{Question, classes, formulas};
use crate::database::Part;
use crate::enumerate::{Method, Plan, Producer};
use crate::error::Result;
use crate::expr::{Fault, Reads};
use crate::job::Family;
use crate::progress::Progress;

/// The columns of forms that closed formulas give.
const BY_FORMULA: [&str; 4] = ["birthday", "loser_set", "value", "number_game"];

pub(crate) fn count(
    question: &Question<'_>,
    memory: u64,
    progress: &dyn Progress,
) -> Result<Census> {
    let keep = question.job.keep_expression()?;
    let expressions =
        question.keys.iter().copied().chain(question.filter).chain(&keep).collect_vec();
    if let Some(expression) =
        expressions.iter().find(|expression| !expression.reads().within(Reads::FACTS))
    {
        let error = expression.blame(Fault::new("this cannot be counted exactly without listing: it depends on each game, and not just on its class"));
        let stored = match question.job.lists_forms() {
            true => "birthday, loser_set, losers, value, quasi_value and number_game",
            false => {
                "birthday, outcome, temperature, mean, the stops, the walls and the true-or-false columns"
            }
        };
        return Err(error
            .help(format!("`count` knows {stored}; for the rest, `run` the job and `query` it"))
            .into());
    }
    let columns = expressions.iter().flat_map(|expression| expression.columns()).collect_vec();
    let counts = match question.job.family {
        Family::Forms if columns.iter().all(|column| BY_FORMULA.contains(column)) => {
            return formulas::count(
                question,
                columns.iter().any(|column| ["value", "number_game"].contains(column)),
            );
        }
        Family::Numbers => by_listing(question, memory)?,
        _ => classes::count(
            question,
            columns.iter().all(|&column| column == "birthday"),
            memory,
            progress,
        )?,
    };
    Ok(Census { counts, numbers_only: false })
}

/// Each number is a class of its own, so there is no shorter way.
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
