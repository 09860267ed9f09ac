//! A job made ready to run: its base, and its last day cut into work units.
//!
//! Unit 0 holds the rows born before the last day. The others hold the last day's, in order.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;

use super::direct::Direct;
use super::footprint::Footprint;
use super::generate::generate;
use super::last_sides::LastSides;
use super::units;
use super::units::{Span, Unit};
use crate::birthday::family::Construction;
use crate::birthday::job::Job;
use crate::birthday::scan::rows_where;
use crate::birthday::shard::{RowBuilder, Rows, Shard, Subject};
use crate::birthday::sieve::{Base, Bounds, Model, SideKey};
use crate::games::Limit;
use crate::games::facts::{Facts, Side, Sides};
use crate::language::Expression;
use crate::runtime::storage::{Contents, Manifest, ShardId};
use crate::runtime::work::Method;
use crate::runtime::work::RowCount;
use crate::runtime::work::{Inputs, Needs, Work};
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
        live: Vec<(SideKey, u64)>,
        /// Only a listing that makes rows needs these.
        last_sides: OnceLock<Box<LastSides>>,
        _memory: Reservation,
    },
}

pub(crate) struct Listing {
    job: Job,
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
    _memory: [Reservation; 2],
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
        let mut units = vec![Unit::new(Span::Earlier, base.within(&job.bounds).count() as u64)];
        let players = job.players() as u64;
        let mut footprint = Footprint {
            variety: Vec::new(),
            players,
            members: players,
            last_sides: 0,
            is_impartial: false,
        };
        let mut candidates = 0;
        let (last_day, accuracy) = match job.family.construction() {
            _ if job.day() == 0 => (LastDay::Nothing, RowCount::Exact),
            Construction::Listed { games, facts } => {
                let games = games(&job.bounds, &base, engine)?;
                units.extend(units::cut_list(games.len()));
                candidates = games.len() as u64;
                let accuracy = if keep.is_some() { RowCount::AtMost } else { RowCount::Exact };
                (LastDay::Listed { games, facts }, accuracy)
            }
            Construction::BySides(model) => {
                let model = model(&job.bounds, &base, engine)?;
                LastSides::check_before_cutting(&model, keep.is_some(), engine)?;
                let cut = units::cut(&job, keep.as_ref(), &model, engine)?;
                units.extend(cut.units);
                let last_count = cut.live.iter().map(|key| key.1).sum();
                let _memory = LastSides::reserve(
                    &model.players[model.players.len() - 1],
                    last_count,
                    engine,
                )?;
                candidates = cut
                    .variety
                    .iter()
                    .fold(1, |tuples: u64, variety| tuples.saturating_mul(variety.sides));
                let members =
                    model.players.iter().map(|sides| sides.set.most_members() as u64).max();
                footprint = Footprint {
                    variety: cut.variety,
                    players,
                    members: members.unwrap_or(0),
                    last_sides: last_count,
                    is_impartial: model.is_impartial,
                };
                let last_sides = OnceLock::new();
                (LastDay::BySides { model, live: cut.live, last_sides, _memory }, cut.accuracy)
            }
        };
        let with_base =
            |keep| Rows::of_base(&base, 0..base.len()).into_shard().map(|base| (keep, base));
        let keep = keep.map(with_base).transpose()?;
        // A table gives way to a new one when it is half full, and must first hold the base.
        let wanted = candidates
            .saturating_mul(BYTES_PER_CANDIDATE)
            .min((engine.available() / 4).clamp(64 << 20, 512 << 20));
        let store_bytes = (4 << 20) + wanted + BYTES_PER_CANDIDATE * base.len() as u64;
        let _memory = [base_memory, units::reserve_units(units.len() as u64, engine)?];
        let mut listing = Self {
            job,
            method,
            base,
            keep,
            last_day,
            units,
            accuracy,
            footprint,
            store_bytes,
            _memory,
        };
        if listing.keep.is_some() {
            listing.units[0].rows = listing.rows_of(0, engine)?.summary.rows;
        }
        Ok(listing)
    }

    pub(super) fn into_base(self) -> Base {
        self.base
    }

    pub(super) fn base(&self) -> &Base {
        &self.base
    }

    /// Does now, on all threads, what the first unit to be made would otherwise do for all.
    pub(super) fn prepare_rows(&self) {
        self.sieve();
    }

    pub(crate) fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// The rows of the whole job, to the listing's [`Self::accuracy`].
    pub(crate) fn rows(&self) -> u64 {
        self.units.iter().map(|unit| unit.rows).sum()
    }

    /// The model and the last player's sides, if the rows are made from those.
    fn sieve(&self) -> Option<(&Model, &LastSides)> {
        let (LastDay::BySides { model, live, last_sides, .. }, Method::Sieve) =
            (&self.last_day, self.method)
        else {
            return None;
        };
        Some((
            model,
            last_sides.get_or_init(|| LastSides::new(model, live, self.keep.is_some()).into()),
        ))
    }

    /// The rows of one unit.
    pub(crate) fn rows_of(&self, unit: usize, engine: &Engine) -> Result<Rows> {
        let Self { job, base, method, .. } = self;
        let keep = self.keep.as_ref().map(|keep| &keep.0);
        let direct = Direct { job, base, keep, store_bytes: self.store_bytes, engine };
        let rows = match (&self.units[unit].span, &self.last_day) {
            (Span::Listed(range), LastDay::Listed { games, facts }) => {
                let games = &games[range.clone()];
                if *method == Method::Intern {
                    Direct { keep: None, ..direct }.rows_of_list(games)?
                } else {
                    let mut rows = RowBuilder::new(job.players());
                    for sides in games {
                        rows.push(sides, &facts(&job.bounds, base, sides)?);
                    }
                    rows.finish()
                }
            }
            (Span::Heads(heads), LastDay::BySides { model, .. }) => match self.sieve() {
                None => direct.rows_of_heads(model, heads)?,
                Some((model, last_sides)) => {
                    let generated = generate(job, keep, model, last_sides, heads, engine)?;
                    if generated.is_filtered {
                        return Ok(generated.rows);
                    }
                    generated.rows
                }
            },
            _ => Rows::of_base(base, base.within(&job.bounds)),
        };
        self.keep_only(rows, engine)
    }

    /// Tries the job's `keep` on each row.
    fn keep_only(&self, rows: Rows, engine: &Engine) -> Result<Rows> {
        let Some((keep, base)) = &self.keep else { return Ok(rows) };
        let (shard, kept) = rows_where(rows.into_shard()?, base, self.job.context(), keep, engine)?;
        Rows::of_shard(&shard, kept)
    }

    /// The heap that making a unit takes.
    fn memory_for(&self, unit: &Unit) -> u64 {
        let footprint = &self.footprint;
        let making = match (self.method, &unit.span) {
            (Method::Sieve, _) | (_, Span::Earlier) => footprint.of_generating(unit),
            (Method::Intern, Span::Listed(_)) => {
                footprint.of_pushing(unit, 1) + self.intern_bytes()
            }
            (Method::Intern, Span::Heads(heads)) => {
                2 * footprint.of_pushing(unit, heads.slice.1 as u64) + self.intern_bytes()
            }
        };
        let is_filtered = self.method == Method::Sieve && self.accuracy == RowCount::Exact;
        let filtering = match self.keep {
            None => 0,
            Some(_) if is_filtered && matches!(unit.span, Span::Heads(_)) => KEEP_BYTES,
            // The rows as a shard, the list of those that are kept, and those pushed again.
            Some(_) => {
                KEEP_BYTES
                    + (unit.rows + unit.doubt) * (4 * footprint.players + 20)
                    + footprint.of_pushing(unit, 1)
            }
        };
        making.max(filtering) + filtering.min(KEEP_BYTES)
    }

    fn intern_bytes(&self) -> u64 {
        self.store_bytes + Direct::batch_bytes(self.store_bytes / BYTES_PER_CANDIDATE)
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
        std::iter::once(0..self.units.len()).collect_vec()
    }

    fn noun(&self) -> &'static str {
        if self.keep.is_some() && self.accuracy != RowCount::Exact { "candidates" } else { "rows" }
    }

    fn needs(&self, shard: ShardId) -> Needs {
        let ShardId::Unit(unit) = shard else {
            let rows = self.base.len() as u64;
            return Needs {
                size: 0,
                cost: 0,
                memory: self.footprint.of_any(rows),
                disk: rows * MOST_BYTES_PER_ROW,
            };
        };
        let unit = &self.units[unit];
        Needs {
            size: unit.rows,
            // A row that is worked out takes about three times as long as one that is copied.
            cost: unit.rows + 2 * unit.fresh,
            memory: self.memory_for(unit),
            disk: (unit.rows + unit.doubt) * MOST_BYTES_PER_ROW,
        }
    }

    fn units_are_parallel(&self) -> bool {
        self.method == Method::Intern
    }

    fn prepare(&self, _: usize, _: &Inputs<'_>) -> Result<()> {
        self.sieve();
        Ok(())
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        Ok(Box::new(match shard {
            ShardId::Base => Rows::of_base(&self.base, 0..self.base.len()),
            ShardId::Unit(unit) => self.rows_of(unit, inputs.engine)?,
        }))
    }
}
