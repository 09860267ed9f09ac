//! The method `intern`: every candidate form goes through the general kernel.
//!
//! All threads canonicalize into one table, and a candidate is a row if it comes back unchanged.
//! It uses no keys of sides, so it checks the sieve.

use std::sync::Mutex;

use itertools::Itertools;
use rayon::prelude::*;

use super::units::Heads;
use crate::database::{RowBuilder, Rows};
use crate::engine::{Engine, locked};
use crate::error::Result;
use crate::expr::{Evaluator, Expression, Machine, Settings, Value};
use crate::facts::{Facts, Representation, Side, Sides};
use crate::game::Games;
use crate::job::Job;
use crate::sides::{Base, Model, Walker, advance_all, assemble};
use crate::{Limit, Player, Store};

/// A table serves about this many candidates, and then a new one takes over. That bounds memory.
const CANDIDATES_PER_TABLE: u64 = 1 << 21;

/// The game with these options, if they are its options as a row of the job's family.
pub(super) fn game_of_row<'v>(
    job: &Job,
    machine: &mut Machine<'_>,
    sides: &[Side],
    option: impl Fn(u32) -> &'v Value,
) -> Result<Option<Value>, Limit> {
    let game = match job.representation() {
        forms @ Representation::Forms(_) => assemble(machine, forms, sides, option)?,
        Representation::Values => {
            let options = [0, 1].map(|player| -> Games {
                sides[player].iter().filter_map(|&index| option(index).game().ok()).collect()
            });
            let game = machine.kernel.game(&options[0], &options[1])?;
            for (player, given) in Player::BOTH.into_iter().zip(&options) {
                let mut kept = machine.kernel.store.options(game, player)?;
                if kept.len() != given.len() || !kept.all(|option| given.contains(&option)) {
                    return Ok(None);
                }
            }
            game.into()
        }
    };
    Ok(job.family.exclusion(machine, &game)?.is_none().then_some(game))
}

/// The rows found for one head or one listed form.
type Found = Vec<(Sides, Facts)>;

/// Tries a form: if it is a row born on the last day that the `keep` does not rule out, adds it.
type Try<'a> = &'a mut dyn FnMut(&[Side], &mut Found) -> Result<(), Limit>;

/// Runs `search` for each task on all threads, with one table between them.
fn search_all<T: Sync>(
    job: &Job,
    base: &Base,
    keep: Option<&Expression>,
    engine: &Engine,
    tasks: &[T],
    search: impl Fn(&T, Try<'_>) -> Result<Found, Limit> + Sync,
) -> Result<Vec<Found>> {
    let store = Store::new();
    let new_machine = || Machine::new(&store, &job.context(), Settings::default());
    let games = base.import(&mut new_machine())?;
    // A machine's memo tables are worth keeping, so machines are passed on from task to task.
    let idle = Mutex::new(Vec::new());
    let run = |task| {
        engine.check_cancelled()?;
        let spare = locked(&idle).pop();
        let (mut machine, mut keep) = (spare.unwrap_or_else(new_machine), keep.map(Evaluator::new));
        let found = search(task, &mut |sides, found| {
            if let Some(game) =
                game_of_row(job, &mut machine, sides, |index| &games[index as usize])?
            {
                let facts = machine.facts(&game)?;
                if facts.birthday == job.bounds.day
                    && keep
                        .as_mut()
                        .is_none_or(|keep| keep.decides(&mut machine, &mut &facts) != Some(false))
                {
                    found.push((sides.into(), facts));
                }
            }
            Ok(())
        });
        locked(&idle).push(machine);
        Ok(found?)
    };
    tasks.par_iter().with_max_len(1).map(run).collect()
}

pub(super) fn rows_of_list(
    job: &Job,
    base: &Base,
    forms: &[Sides],
    engine: &Engine,
) -> Result<Rows> {
    let found = search_all(
        job,
        base,
        None,
        engine,
        &forms.chunks(256).collect_vec(),
        |forms, try_form| {
            let mut found = Found::new();
            forms.iter().try_for_each(|sides| try_form(sides, &mut found)).map(|()| found)
        },
    )?;
    let mut rows = RowBuilder::new(job.bounds.players);
    found.iter().flatten().for_each(|(sides, facts)| rows.push(sides, facts));
    Ok(rows.finish())
}

pub(super) fn rows_of_heads(
    job: &Job,
    base: &Base,
    keep: Option<&Expression>,
    model: &Model,
    heads: &Heads,
    engine: &Engine,
) -> Result<Rows> {
    let last = &model.players[job.bounds.players - 1].set;
    let mut cursors = model.cursors(&heads.first);
    let all_heads = (0..heads.count).map(|_| {
        let head: Sides = cursors.iter().map(|cursor| Side::from_slice(cursor.side())).collect();
        advance_all(&mut cursors);
        head
    });
    // Every form is a new record and a row, while most pairs of antichains are neither.
    let budget = match job.representation() {
        Representation::Forms(_) => CANDIDATES_PER_TABLE / 16,
        Representation::Values => 2 * CANDIDATES_PER_TABLE,
    };
    let batch =
        (budget / last.count(u64::MAX).unwrap_or(budget)).max(rayon::current_num_threads() as u64);
    let mut rows = RowBuilder::new(job.bounds.players);
    for batch in &all_heads.chunks(batch as usize) {
        let found = search_all(job, base, keep, engine, &batch.collect_vec(), |head, try_form| {
            let (mut sides, mut walker, mut found) =
                (head.clone(), Walker::at(last, &[]), Found::new());
            sides.push(Side::new());
            loop {
                sides[head.len()] = Side::from_slice(&walker.side);
                try_form(&sides, &mut found)?;
                if !walker.advance() {
                    return Ok(found);
                }
            }
        })?;
        for found in &found {
            found[heads.slice_of(found.len())]
                .iter()
                .for_each(|(sides, facts)| rows.push(sides, facts));
        }
    }
    Ok(rows.finish())
}
