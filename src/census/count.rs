//! Exact counts without rows: choosing the route that a question allows.

use itertools::Itertools;

use super::tally::{Counts, merge};
use super::{KeptCount, Question, by_keys, is_whole_day};
use crate::enumerate::{Listing, Method};
use crate::error::Result;
use crate::expr::{Cell, Expression, Fault, Reads};
use crate::facts::Representation;
use crate::family::{Construction, Counted, Tally, count_too_long};
use crate::storage::ShardId;
use crate::work::Work;

/// The counts, and how much of the job they cover.
pub(crate) fn count(question: &Question<'_>) -> Result<(Counts, Counted)> {
    let job = question.job;
    let keep = job.keep_expression()?;
    let expressions = question.expressions(&keep)?;
    if job.day() == 4 && is_whole_day(job) {
        let kept = KeptCount::new(question, None)?;
        kept.run(question.engine, None)?;
        return Ok((kept.answer(question)?, Counted::All));
    }
    let columns = expressions.iter().flat_map(|expression| expression.columns()).collect_vec();
    let mut counted = Counted::Nothing;
    let mut counts = question.tally(|tally| {
        job.family
            .count_by_formula(&job.bounds, &columns, tally)
            .map(|by_formula| counted = by_formula)
    })?;
    match (counted, job.family.construction()) {
        (Counted::All, _) => Ok((counts, Counted::All)),
        (Counted::OnlyNumberGames, _) => {
            // Grouped by value, the number games stand apart, so their counts are still exact.
            let by_value = question.keys.iter().position(|key| key.is_column("value"));
            let by_value = by_value.ok_or_else(count_too_long)?;
            counts.retain(|keys, _| keys[by_value] != Cell::None);
            Ok((counts, counted))
        }
        (Counted::Nothing, Construction::Listed { .. }) => {
            Ok((by_listing(question)?, Counted::All))
        }
        (Counted::Nothing, Construction::BySides(_)) => {
            let reads_only_birthday = columns.iter().all(|&column| column == "birthday");
            Ok((by_keys::count(question, reads_only_birthday)?, Counted::All))
        }
    }
}

impl Question<'_> {
    /// All its expressions, with the job's `keep`. Each must depend only on the class of a game.
    pub(super) fn expressions<'e>(
        &'e self,
        keep: &'e Option<Expression>,
    ) -> Result<Vec<&'e Expression>> {
        let expressions = self.keys.iter().copied().chain(self.filter).chain(keep).collect_vec();
        if let Some(expression) =
            expressions.iter().find(|expression| !expression.reads().within(Reads::FACTS))
        {
            let error = expression.blame(Fault::new("this cannot be counted exactly without listing: it depends on each game, and not just on its class"));
            let stored = match self.job.representation() {
                Representation::Forms(_) => {
                    "birthday, loser_set, losers, value, quasi_value and number_game"
                }
                Representation::Values => {
                    "birthday, outcome, temperature, mean, the stops, the walls and the true-or-false columns"
                }
            };
            return Err(error
                .help(format!("`count` knows {stored}; for the rest, `run` the job and `query` it"))
                .into());
        }
        Ok(expressions)
    }
}

/// For a family in which each game is a class of its own: makes the units, and keeps none.
fn by_listing(question: &Question<'_>) -> Result<Counts> {
    let engine = question.engine;
    let listing = Listing::new(question.job, Method::Sieve, engine)?;
    let units = 0..listing.unit_count();
    let each = units.clone().map(|unit| listing.needs(ShardId::Unit(unit)).memory).max();
    let counts = engine.workers("counting one work unit", each.unwrap_or(0), units.len())?.map(
        units,
        |unit| {
            let shard = listing.rows_of(unit, engine)?.into_shard()?;
            question.tally(|tally| {
                shard.for_each(0..shard.len(), |_, _, facts| tally.add(facts, &1_u8.into()))
            })
        },
    )?;
    Ok(counts.into_iter().fold(Counts::new(), merge))
}
