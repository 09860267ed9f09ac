//! Finding one game by binary search: rows are ordered by birthday, then by their sides.

use std::cmp::Ordering;
use std::fmt;

use rustc_hash::FxHashMap;

use super::{Database, Shard, Side, Sides};
use crate::Player;
use crate::error::Result;
use crate::expr::{Machine, Value};
use crate::job::Family;

/// Why a database does not hold a game.
#[derive(Debug)]
pub(crate) struct Absence(String);

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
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
        _ => 0,
    }
}

fn options(machine: &Machine<'_>, game: &Value, player: usize) -> Result<Vec<Value>> {
    Ok(match *game {
        Value::Game(game) => {
            machine.kernel.store.options(game, Player::BOTH[player])?.map(Value::from).collect()
        }
        Value::Form(form) => machine.forms.options(form, player).map(Value::from).collect(),
        _ => Vec::new(),
    })
}

impl Database {
    /// The id of a game, or why it has none. Among n-player numbers, the id of its value.
    pub(crate) fn find(
        &self,
        machine: &mut Machine<'_>,
        game: &Value,
    ) -> Result<Result<u64, Absence>> {
        let job = self.job();
        let absent = |reason: String| Ok(Err(Absence(reason)));
        if let (Family::Numbers, &Value::Form(form)) = (job.family, game) {
            let Some(value) = machine.forms.verdict(form)?.value().cloned() else {
                return absent("it is no number game".into());
            };
            let found = self.scan(|_, facts| {
                facts.verdict.as_ref().and_then(|verdict| verdict.value()) == Some(&value)
            })?;
            let cause = if job.keep.is_some() {
                "born too late, or fails the job's keep"
            } else {
                "born too late"
            };
            return found.map_or_else(|| absent(format!("its value is {cause}")), |id| Ok(Ok(id)));
        }
        if birthday(machine, game) > job.day.into() {
            return absent(format!(
                "it is born too late, on day {}, and the job ends at day {}",
                birthday(machine, game),
                job.day
            ));
        }
        if let Value::Game(game) = *game {
            let store = machine.kernel.store;
            match job.family {
                Family::Dicotic if !store.is_dicotic(game) => {
                    return absent("it is not dicotic".into());
                }
                Family::Numbers if store.as_number(game).is_none() => {
                    return absent("it is not a number".into());
                }
                Family::Reduced if machine.kernel.reduced(game)? != game => {
                    return absent("it is not reduced".into());
                }
                _ => {}
            }
        }
        for player in 0..job.players {
            let (count, limit) = (options(machine, game, player)?.len(), job.limit(player));
            if count > limit {
                let who = if job.players == 2 {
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
            return absent("a follower has too many options, and the limit is hereditary".into());
        };
        match self.row_with(&key)? {
            Some(id) => Ok(Ok(id)),
            None if self.is_sample() => absent("it was not drawn in this sample".into()),
            None => absent(format!(
                "it fails the job's keep, {}",
                job.keep.as_deref().unwrap_or("if any")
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
        for player in 0..self.job().players {
            let mut side = Side::new();
            for option in options(machine, game, player)? {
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
        if self.is_sample() {
            return self.scan(|sides, _| *sides == key.1);
        }
        let wanted = (key.0, key.1.iter().map(|side| side.to_vec()).collect());
        let entry = self
            .entries
            .iter()
            .rfind(|entry| entry.summary.first.as_ref().is_some_and(|first| *first <= wanted));
        let Some(entry) = entry else { return Ok(None) };
        Ok(find_in(&self.shard(entry)?, key)?.map(|row| entry.first_id + row as u64))
    }

    /// For the two small kinds of database that are not in key order: samples, and values.
    fn scan(&self, wanted: impl Fn(&Sides, &crate::facts::Facts) -> bool) -> Result<Option<u64>> {
        let mut found = None;
        for entry in &self.entries {
            let shard = self.shard(entry)?;
            shard.for_each(0..shard.len(), |row, sides, facts| {
                found = found.or(wanted(&sides, facts).then_some(entry.first_id + row as u64));
                Ok(())
            })?;
        }
        Ok(found)
    }
}
