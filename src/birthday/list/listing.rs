//! A job made ready to run: its base, and its last day cut into work units.
//!
//! Unit 0 holds the rows born before the last day. The others hold the last day's, in order.

use std::ops::Range;
use std::sync::OnceLock;

use super::Sieve;
use super::direct::Direct;
use super::footprint::Footprint;
use super::generate::generate;
use super::last_sides::LastSides;
use super::units::{self, Span, Unit, Units};
use crate::birthday::family::Construction;
use crate::birthday::job::Job;
use crate::birthday::scan::rows_where;
use crate::birthday::shard::{RowBuilder, Rows, Shard, Subject};
use crate::birthday::sieve::{Base, Bounds, KeyCounts, Model};
use crate::games::Limit;
use crate::games::facts::{Facts, Side, Sides};
use crate::language::Expression;
use crate::runtime::storage::{Contents, Manifest, ShardId};
use crate::runtime::work::{Inputs, Method, Needs, RowCount, Work};
use crate::runtime::{Engine, Reservation, Result};

/// No kind of row takes more on disk. A job that fits at this rate needs no closer look.
const MOST_BYTES_PER_ROW: u64 = 64;
/// The heap that evaluating a `keep` takes.
const KEEP_BYTES: u64 = 16 << 20;
/// What the method `intern` allows for each game in its table, memo tables included.
const BYTES_PER_CANDIDATE: u64 = 2_000;

/// What the rows born on the last day are made from.
enum LastDay {
    /// On day 0 there are none.
    Nothing,
    Listed {
        games: Vec<Sides>,
        facts: fn(&Bounds, &Base, &[Side]) -> Result<Facts, Limit>,
    },
    BySides {
        model: Model,
        /// The last player's keys that are in some row, and how many sides have each.
        live: KeyCounts,
        /// Only a listing that makes rows needs these.
        last_sides: OnceLock<Box<LastSides>>,
    },
}

pub(crate) struct Listing {
    pub(super) job: Job,
    method: Method,
    base: Base,
    /// The job's `keep`, and the base as a shard, for a `keep` that needs the games themselves.
    keep: Option<(Expression, Shard)>,
    last_day: LastDay,
    units: Vec<Unit>,
    pub accuracy: RowCount,
    footprint: Footprint,
    /// The cap on each interning table of the method `intern`.
    store_bytes: u64,
    memory: Vec<Reservation>,
}

impl Listing {
    /// The listing of a job whose base has been built.
    pub(super) fn over(
        job: Job,
        base: Base,
        base_memory: Reservation,
        method: Method,
        engine: &Engine,
    ) -> Result<Self> {
        let keep = job.keep_expression()?;
        let players = job.players() as u64;
        let mut listing = Self {
            units: vec![Unit::new(Span::Earlier, base.within(&job.bounds).count() as u64)],
            job,
            method,
            base,
            keep: None,
            last_day: LastDay::Nothing,
            accuracy: RowCount::Exact,
            footprint: Footprint { players, members: players, ..Footprint::default() },
            store_bytes: 0,
            memory: vec![base_memory],
        };
        let candidates = listing.cut_last_day(keep.as_ref(), engine)?;
        // A table is replaced when it is half full, and must first hold the base.
        let most = (engine.available() / 4).clamp(64 << 20, 512 << 20);
        let wanted = candidates.saturating_mul(BYTES_PER_CANDIDATE).min(most);
        listing.store_bytes = (4 << 20) + wanted + BYTES_PER_CANDIDATE * listing.base.len() as u64;
        listing.memory.push(units::reserve_units(listing.units.len() as u64, engine)?);
        if let Some(keep) = keep {
            listing.keep = Some((keep, Rows::of_whole_base(&listing.base).into_shard()?));
            listing.units[0].rows = listing.rows_of(0, engine)?.summary.rows;
        }
        Ok(listing)
    }

    /// Adds the units of the last day. Returns how many forms the method `intern` would try.
    fn cut_last_day(&mut self, keep: Option<&Expression>, engine: &Engine) -> Result<u64> {
        match self.job.family.construction() {
            _ if self.job.day() == 0 => Ok(0),
            Construction::Listed { games, facts } => {
                let games = games(&self.job.bounds, &self.base, engine)?;
                let count = games.len();
                self.units.extend(units::cut_list(count));
                self.accuracy = if keep.is_some() { RowCount::AtMost } else { RowCount::Exact };
                self.last_day = LastDay::Listed { games, facts };
                Ok(count as u64)
            }
            Construction::BySides(model) => {
                let model = model(&self.job.bounds, &self.base, engine)?;
                let cut = units::cut(Sieve { job: &self.job, keep, model: &model, engine })?;
                let Units { units, accuracy, live, variety } = cut;
                self.units.extend(units);
                self.accuracy = accuracy;
                let held = live.iter().map(|(_, sides)| sides).sum();
                self.memory.push(LastSides::reserve(model.last_player(), held, engine)?);
                let members = model.players.iter().map(|sides| sides.set.most_members() as u64);
                self.footprint.members = members.max().unwrap_or(0);
                self.footprint.last_sides = held;
                self.footprint.is_impartial = model.is_impartial;
                self.footprint.variety = variety;
                self.last_day = LastDay::BySides { model, live, last_sides: OnceLock::new() };
                Ok(self.footprint.variety.iter().map(|it| it.sides).fold(1, u64::saturating_mul))
            }
        }
    }

    pub(super) fn into_base(self) -> Base {
        self.base
    }

    pub(super) fn base(&self) -> &Base {
        &self.base
    }

    /// Builds the tables that all units share. Otherwise the first unit to be made builds them.
    pub(super) fn prepare_rows(&self) {
        self.last_sides();
    }

    pub(crate) fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// The rows of the whole job, to the listing's [`Self::accuracy`].
    pub(crate) fn rows(&self) -> u64 {
        self.units.iter().map(|unit| unit.rows).sum()
    }

    /// The most heap that making any one of these units takes.
    pub(crate) fn most_memory(&self, units: Range<usize>) -> u64 {
        self.units[units].iter().map(|unit| self.memory_for(unit)).max().unwrap_or(0)
    }

    /// The last player's sides, if the rows are made from their keys.
    fn last_sides(&self) -> Option<&LastSides> {
        let LastDay::BySides { model, live, last_sides } = &self.last_day else { return None };
        let build = || LastSides::new(model, live, self.keep.is_some()).into();
        (self.method == Method::Sieve).then(|| &**last_sides.get_or_init(build))
    }

    /// The rows of one unit.
    pub(crate) fn rows_of(&self, unit: usize, engine: &Engine) -> Result<Rows> {
        let Self { job, base, method, .. } = self;
        let keep = self.keep.as_ref().map(|keep| &keep.0);
        let direct = Direct { job, base, keep, store_bytes: self.store_bytes, engine };
        let rows = match (&self.units[unit].span, &self.last_day) {
            (Span::Listed(range), LastDay::Listed { games, .. }) if *method == Method::Intern => {
                Direct { keep: None, ..direct }.rows_of_list(&games[range.clone()])?
            }
            (Span::Listed(range), LastDay::Listed { games, facts }) => {
                let mut rows = RowBuilder::new(job.players());
                for sides in &games[range.clone()] {
                    rows.push(sides, &facts(&job.bounds, base, sides)?);
                }
                rows.finish()
            }
            (Span::Heads(heads), LastDay::BySides { model, .. }) => match self.last_sides() {
                None => direct.rows_of_heads(model, heads)?,
                Some(last_sides) => {
                    let sieve = Sieve { job, keep, model, engine };
                    let (rows, is_filtered) = generate(sieve, last_sides, heads)?;
                    if is_filtered {
                        return Ok(rows);
                    }
                    rows
                }
            },
            _ => Rows::of_base(base, base.within(&job.bounds)),
        };
        // The `keep` is tried on each row.
        let Some((keep, base)) = &self.keep else { return Ok(rows) };
        let (shard, kept) = rows_where(rows.into_shard()?, base, job.context(), keep, engine)?;
        Rows::of_shard(&shard, kept)
    }

    /// The heap that making a unit takes.
    fn memory_for(&self, unit: &Unit) -> u64 {
        let footprint = &self.footprint;
        let interning =
            self.store_bytes + Direct::batch_bytes(self.store_bytes / BYTES_PER_CANDIDATE);
        let making = match (self.method, &unit.span) {
            (Method::Sieve, _) | (_, Span::Earlier) => footprint.of_generating(unit),
            (Method::Intern, Span::Listed(_)) => footprint.of_pushing(unit, 1) + interning,
            (Method::Intern, Span::Heads(heads)) => {
                2 * footprint.of_pushing(unit, heads.slices as u64) + interning
            }
        };
        let is_filtered = self.method == Method::Sieve && self.accuracy == RowCount::Exact;
        let filtering = match self.keep {
            None => 0,
            Some(_) if is_filtered && matches!(unit.span, Span::Heads(_)) => KEEP_BYTES,
            // The rows as a shard, the list of those that are kept, and those pushed again.
            Some(_) => {
                let rows = unit.rows + unit.row_margin;
                KEEP_BYTES + rows * (4 * footprint.players + 20) + footprint.of_pushing(unit, 1)
            }
        };
        making.max(filtering) + filtering.min(KEEP_BYTES)
    }
}

impl Work for Listing {
    fn row_count(&self, of_one_part: bool) -> Option<RowCount> {
        match self.accuracy {
            // With more than two players, only the sum over all units is known beforehand.
            RowCount::Exact if of_one_part && self.job.players() > 2 => Some(RowCount::Estimate),
            RowCount::Exact => Some(RowCount::Exact),
            // Any other figure leaves the job's `keep` out of account.
            _ if self.job.condition().is_some() => None,
            accuracy => Some(accuracy),
        }
    }

    fn manifest(&self) -> Manifest {
        let subject = Subject { job: self.job.clone(), sample: None };
        subject.manifest(self.units.len(), units::checksum(&self.units))
    }

    fn stages(&self) -> Vec<Range<usize>> {
        std::iter::once(0..self.units.len()).collect()
    }

    fn noun(&self) -> &'static str {
        if self.keep.is_some() && self.accuracy != RowCount::Exact { "candidates" } else { "rows" }
    }

    fn needs(&self, shard: ShardId) -> Needs {
        let ShardId::Unit(unit) = shard else {
            let rows = self.base.len() as u64;
            let memory = self.footprint.of_any(rows);
            return Needs { size: 0, cost: 0, memory, disk: rows * MOST_BYTES_PER_ROW };
        };
        let unit = &self.units[unit];
        Needs {
            size: unit.rows,
            // A row that is worked out takes about three times as long as one that is copied.
            cost: unit.rows + 2 * unit.fresh,
            memory: self.memory_for(unit),
            disk: (unit.rows + unit.row_margin) * MOST_BYTES_PER_ROW,
        }
    }

    fn units_are_parallel(&self) -> bool {
        self.method == Method::Intern
    }

    fn prepare(&self, _: usize, _: &Inputs<'_>) -> Result<()> {
        self.last_sides();
        Ok(())
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        Ok(Box::new(match shard {
            ShardId::Base => Rows::of_whole_base(&self.base),
            ShardId::Unit(unit) => self.rows_of(unit, inputs.engine)?,
        }))
    }
}
