//! Checking a database of positions, one shard at a time.
//!
//! A row unit is checked against the rules: a row's position is printed, read back, and valued
//! afresh as a single position. That shares the rules and the kernel with a run, but not its units,
//! its shortcuts or its ids. A dictionary is checked against the row units of its stage. Neither
//! check needs a later shard, so a task on a cluster can check what it has just made.

use itertools::Itertools;

use super::Job;
use super::scan::{CELLS, given_of};
use super::shard::{Dictionaries, Imported, OwnValues, RowUnit};
use crate::games::Game;
use crate::games::facts::Facts;
use crate::language::{Evaluator, Expression, Fault, Given, Machine, Row, Settings, Value};
use crate::rules::{Calculator, Position};
use crate::runtime::storage::{Archive, ShardId};
use crate::runtime::work::{Depth, Faults, Inventory};
use crate::runtime::{Engine, Error, Result};

/// Positions of a large job are slow to value afresh, so its sample is this many times smaller.
const ROWS_FOR_A_LARGE_POSITION: u64 = 20;
const MOST_ROWS_OF_SMALL_POSITIONS: u64 = 1 << 22;

/// Checks some shards. Returns how many rows were valued again, and the faulty shards.
pub(crate) fn check_all(
    job: &Job,
    inventory: &Inventory<'_>,
    depth: Depth,
    engine: &Engine,
) -> Result<(u64, Faults)> {
    let check_digests = || inventory.check(engine, 1 << 20, |_, archive| archive.blob().map(|_| 0));
    if depth == Depth::Checksums {
        return check_digests();
    }
    let opened = Dictionaries::open(inventory.folder, inventory.manifest, engine);
    let dictionaries = match opened.and_then(|it| it.check().map(|()| it)) {
        // No row can be valued again until the damage is repaired. It may be in none of these shards.
        Err(damage @ Error::Damaged { .. }) => {
            let found = check_digests()?;
            return if found.1.is_empty() { Err(damage) } else { Ok(found) };
        }
        opened => opened?,
    };
    let keep = if job.has_earlier_meaning { None } else { job.keep_expression()? };
    let store_bytes = engine.available() / 3;
    let checker = Checker { job, keep, inventory, dictionaries, depth, store_bytes, engine };
    let memory = (1 << 20) + store_bytes / 4 * 5;
    let (rows, faults) = inventory.check(engine, memory, |shard, it| checker.check(shard, it))?;
    if faults.is_empty()
        && let Some(&ShardId::Unit(last)) = inventory.shards.last()
        && checker.dictionaries.values_before(last).is_none()
    {
        return Err(Error::Failed("no row can be checked, as an earlier stage is missing".into()));
    }
    Ok((rows, faults))
}

struct Checker<'a> {
    job: &'a Job,
    keep: Option<Expression>,
    inventory: &'a Inventory<'a>,
    dictionaries: Dictionaries,
    depth: Depth,
    store_bytes: u64,
    engine: &'a Engine,
}

/// What a check keeps for as long as it uses one store.
struct Session<'s> {
    machine: Machine<'s>,
    calculator: Calculator,
    keep: Option<Evaluator<'s>>,
    /// The values that have come from the row unit, and those from the dictionaries.
    from_unit: Imported,
    from_dictionaries: Imported,
}

/// A row, as the job's `keep` sees it.
struct CheckedRow<'a> {
    value: Game,
    position: &'a Position,
    columns: &'a [Given],
    cells: u32,
}

impl Row for CheckedRow<'_> {
    fn game(&mut self, _: &mut Machine<'_>) -> Result<Value, Fault> {
        Ok(self.value.into())
    }

    fn given(&self, place: usize) -> Option<Value> {
        Some(match place {
            CELLS => u64::from(self.cells).into(),
            _ => given_of(self.position, &self.columns[place]),
        })
    }
}

impl Checker<'_> {
    /// Checks one shard, and returns how many rows were valued again.
    fn check(&self, shard: ShardId, archive: Archive) -> Result<u64> {
        archive.blob()?;
        let ShardId::Unit(number) = shard else { return Ok(0) };
        let stage = self.dictionaries.stage_of(number);
        if number < stage.end {
            let unit = RowUnit::open(archive)?;
            return self.check_rows(number, &unit, self.sample(number, unit.len()));
        }
        let mut rows = 0;
        for number in stage {
            let shard = ShardId::Unit(number);
            let is_checked_too = self.inventory.shards.binary_search(&shard).is_ok();
            let unit = match self.open(number) {
                // Its own check reports this.
                Err(Error::Damaged { .. }) if is_checked_too => continue,
                unit => unit?,
            };
            self.check_new_values(number, &unit)?;
            if !is_checked_too {
                // Another process checked this unit. See that it reads back rightly here as well.
                rows += self.check_rows(number, &unit, self.sample(number, unit.len()).take(1))?;
            }
        }
        Ok(rows)
    }

    fn open(&self, number: usize) -> Result<RowUnit> {
        let Inventory { folder, manifest, .. } = self.inventory;
        let archive = folder.archive_within(manifest, ShardId::Unit(number), 0, self.engine)?;
        archive.checked()?;
        RowUnit::open(archive)
    }

    /// Which to check of a unit's rows, or of its new values.
    fn sample(&self, unit: usize, len: usize) -> impl Iterator<Item = usize> {
        let units = self.inventory.manifest.identity.units as u64;
        let is_large = len as u64 * units > MOST_ROWS_OF_SMALL_POSITIONS;
        let shares = if is_large { units * ROWS_FOR_A_LARGE_POSITION } else { units };
        self.depth.sample(unit as u64, shares, len)
    }

    /// A unit's values, unless an earlier dictionary is missing.
    fn own_values<'u>(&'u self, number: usize, unit: &'u RowUnit) -> Result<Option<OwnValues<'u>>> {
        let own = |first_id| OwnValues::new(unit, &self.dictionaries, first_id);
        self.dictionaries.values_before(number).map(own).transpose()
    }

    fn wrong(&self, number: usize, problem: String) -> Error {
        let path = self.inventory.folder.path_of(ShardId::Unit(number));
        Error::damaged(&path, format!("is wrong: {problem}"))
    }

    /// Calls `check` on each item, and counts them. A store is used for as long as it stays small.
    fn for_each(
        &self,
        items: impl Iterator<Item = usize>,
        check: impl Fn(&mut Session<'_>, usize) -> Result<()>,
    ) -> Result<u64> {
        let mut items = items.peekable();
        let mut checked = 0;
        while items.peek().is_some() {
            let store = self.engine.store(self.store_bytes);
            let mut session = Session {
                machine: Machine::new(&store, &self.job.context(), Settings::default()),
                calculator: Calculator::default(),
                keep: self.keep.as_ref().map(Evaluator::new),
                from_unit: Imported::default(),
                from_dictionaries: Imported::default(),
            };
            for item in items.by_ref() {
                self.engine.check_cancelled()?;
                check(&mut session, item)?;
                checked += 1;
                if store.is_large() {
                    break;
                }
            }
        }
        Ok(checked)
    }

    /// Values some rows afresh, and compares each value with the one that its unit spells.
    fn check_rows(
        &self,
        number: usize,
        unit: &RowUnit,
        rows: impl Iterator<Item = usize>,
    ) -> Result<u64> {
        let Some(values) = self.own_values(number, unit)? else { return Ok(0) };
        let palette = values.palette()?;
        let positions = &self.job.positions;
        let columns = &self.job.context().given;
        self.for_each(rows, |session, row| {
            let Session { machine, calculator, keep, from_unit, .. } = session;
            let kernel = &mut machine.kernel;
            let code = unit.positions(row..row + 1)?.get(0);
            let text = positions.position(code).to_string();
            let wrong = |fault| Err(self.wrong(number, format!("its row {row}, {text}, {fault}")));
            let Ok(position) = positions.rules.read_position(&text) else {
                return wrong("is no position");
            };
            let value = calculator.value(kernel.store, &positions.rules, &position)?;
            let id = palette[unit.values(row..row + 1)?[0] as usize];
            if values.game(id, kernel, from_unit)? != value {
                return wrong("has another value");
            }
            let row = &mut CheckedRow {
                value,
                position: &position,
                columns,
                cells: positions.cells(code),
            };
            if let Some(keep) = keep
                && !keep.holds(machine, row)?
            {
                return wrong("fails the job's keep");
            }
            Ok(())
        })
    }

    /// Checks that a dictionary has the new values of a row unit, with their right columns.
    fn check_new_values(&self, number: usize, unit: &RowUnit) -> Result<()> {
        let values = self.own_values(number, unit)?;
        let Some(values) = values.filter(|_| self.dictionaries.covers(number)) else {
            return Ok(());
        };
        let dictionary = self.dictionaries.stage_of(number).end;
        let wrong =
            |fault| Err(self.wrong(dictionary, format!("a value of unit {number} {fault}")));
        let own_ids = values.new_ids().collect_vec();
        let ids = self.dictionaries.new_ids(number)?;
        if ids.len() != own_ids.len() {
            return wrong("is left out");
        }
        self.for_each(self.sample(number, ids.len()), |session, place| {
            let Session { machine, from_unit, from_dictionaries, .. } = session;
            let kernel = &mut machine.kernel;
            let value = values.game(own_ids[place], kernel, from_unit)?;
            if self.dictionaries.game(ids[place], kernel, from_dictionaries)? != value {
                return wrong("has changed");
            }
            if self.dictionaries.facts(ids[place])? != Facts::of_value(kernel, value)? {
                return wrong("has stored columns that differ from the kernel's");
            }
            Ok(())
        })?;
        Ok(())
    }
}
