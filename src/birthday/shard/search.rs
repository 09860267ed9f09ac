//! Finding one game by binary search: rows are ordered by birthday, then by their sides.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Database, Shard, Side, Sides};
use crate::language::{Machine, Value};
use crate::runtime::Result;

/// Where a game is in a database.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// It is the row with this id.
    Found(u64),
    /// It is no row, for this reason.
    Absent(String),
}

/// What rows are ordered by.
type Key = (u32, Sides);

fn find_in(shard: &Shard, key: &Key) -> Result<Option<usize>> {
    let mut rows = 0..shard.len();
    while !rows.is_empty() {
        let row = rows.start.midpoint(rows.end);
        match (shard.class(shard.class_of(row)?)?.birthday, shard.sides_of(row)?).cmp(key) {
            Ordering::Less => rows.start = row + 1,
            Ordering::Greater => rows.end = row,
            Ordering::Equal => return Ok(Some(row)),
        }
    }
    Ok(None)
}

fn birthday(machine: &Machine<'_>, game: &Value) -> u64 {
    match *game {
        Value::Game(game) => machine.kernel.store.birthday(game),
        Value::Form(form) => machine.forms.birthday(form).into(),
        Value::Misere(game) => machine.misere.birthday(game).into(),
        _ => 0,
    }
}

impl Database {
    /// The id of a game, or why it has none. Among n-player numbers, the id of its value.
    pub(crate) fn look_up(&self, machine: &mut Machine<'_>, game: &Value) -> Result<Lookup> {
        let job = &self.job;
        let absent = |reason: String| Ok(Lookup::Absent(reason));
        if let Some(reason) = job.family.exclusion(machine, game)? {
            return absent(reason.into());
        }
        if let (true, &Value::Form(form)) =
            (job.family.has_one_form_for_each_value(job.players()), game)
        {
            let value = machine.forms.verdict(form)?.value().cloned();
            let found = self.scan(|_, facts| {
                facts.verdict.as_ref().and_then(|verdict| verdict.value()) == value.as_ref()
            })?;
            let cause = if job.keep.is_some() {
                "born too late, or fails the job's keep"
            } else {
                "born too late"
            };
            return found.map_or_else(
                || absent(format!("its value is {cause}")),
                |id| Ok(Lookup::Found(id)),
            );
        }
        if birthday(machine, game) > job.bounds.day.into() {
            return absent(format!(
                "it is born too late, on day {}, and the job ends at day {}",
                birthday(machine, game),
                job.bounds.day
            ));
        }
        for player in 0..job.bounds.players {
            let count = machine.options(game, player)?.len();
            let limit = job.bounds.limit(player);
            if count > limit {
                let who = if job.bounds.players == 2 {
                    ["Left", "Right"][player].into()
                } else {
                    format!("player {}", player + 1)
                };
                return absent(format!(
                    "it has too many options: {who} has {count}, and max_options allows {limit}"
                ));
            }
        }
        let Some(key) = self.key(machine, game, &mut FxHashMap::default())? else {
            let fails =
                job.every_follower.iter().map(|every| format!("fails every_follower, {every}"));
            let is_wide = job
                .bounds
                .hereditary
                .then(|| "has too many options, and the limit is hereditary".into());
            return absent(format!(
                "a follower {}",
                is_wide.into_iter().chain(fails).format(", or ")
            ));
        };
        match self.row_with(&key)? {
            Some(id) => Ok(Lookup::Found(id)),
            None if self.sample.is_some() => absent("it was not drawn in this sample".into()),
            None => absent(format!(
                "it fails the job's {}, {}",
                if job.every_follower.is_some() { "condition" } else { "keep" },
                job.condition().as_deref().unwrap_or("if any")
            )),
        }
    }

    /// The game's key, if all its options are in the base.
    fn key(
        &self,
        machine: &Machine<'_>,
        game: &Value,
        found: &mut FxHashMap<Value, u32>,
    ) -> Result<Option<Key>> {
        let mut sides = Sides::new();
        for player in 0..self.job.players() {
            let mut side = Side::new();
            for option in machine.options(game, player)? {
                if !found.contains_key(&option) {
                    let Some(key) = self.key(machine, &option, found)? else { return Ok(None) };
                    let Some(index) = find_in(&self.base, &key)? else { return Ok(None) };
                    found.insert(option.clone(), index as u32);
                }
                side.push(found[&option]);
            }
            side.sort_unstable();
            sides.push(side);
        }
        Ok(Some((birthday(machine, game) as u32, sides)))
    }

    fn row_with(&self, key: &Key) -> Result<Option<u64>> {
        if self.sample.is_some() {
            return self.scan(|sides, _| *sides == key.1);
        }
        let wanted = (key.0, key.1.iter().map(|side| side.to_vec()).collect());
        let entry = self
            .units
            .entries
            .iter()
            .rfind(|entry| entry.summary.first.as_ref().is_some_and(|first| *first <= wanted));
        let Some(entry) = entry else { return Ok(None) };
        Ok(find_in(&self.shard(entry)?, key)?.map(|row| entry.first_id + row as u64))
    }

    /// For the two small kinds of database that are not in key order: samples, and values.
    fn scan(
        &self,
        wanted: impl Fn(&Sides, &crate::games::facts::Facts) -> bool,
    ) -> Result<Option<u64>> {
        let mut found = None;
        for entry in &self.units.entries {
            let shard = self.shard(entry)?;
            shard.for_each(0..shard.len(), |row, sides, facts| {
                found = found.or(wanted(&sides, facts).then_some(entry.first_id + row as u64));
                Ok(())
            })?;
        }
        Ok(found)
    }
}
