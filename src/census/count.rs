//! Exact counts without rows: choosing the route that a question allows.

use itertools::Itertools;

use super::tally::Census;
use super::{Question, classes, formulas, numbers};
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
        Family::Numbers => numbers::count(question, &columns, memory)?,
        _ => classes::count(
            question,
            columns.iter().all(|&column| column == "birthday"),
            memory,
            progress,
        )?,
    };
    Ok(Census { counts, numbers_only: false })
}
