//! Random games of a day, as the rows of an ordinary database.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lattice::{self, LatticeError, Options, Poset};
use crate::database::{Identity, Part, RowBuilder, Rows, Sample, Side};
use crate::enumerate::{Base, Method, Producer};
use crate::error::{Error, Result, refuse};
use crate::expr::{Machine, Settings, Value};
use crate::job::Job;
use crate::progress::{Progress, bytes};
use crate::{Game, Kernel, Limit, Player, Store};

const LAST_DAY: u32 = 4;
const ROWS_PER_UNIT: usize = 1 << 14;
const BYTES_PER_DRAW: u64 = 2_000;
/// The standard errors in a 95% interval, each way.
const Z: f64 = 1.959_964;

impl From<LatticeError> for Error {
    fn from(error: LatticeError) -> Self {
        Self::Input(error.to_string())
    }
}

/// The games born before a day, with the order and the negation that the lattice is built from.
pub(crate) struct Day {
    job: Job,
    base: Base,
    store: Store,
    games: Vec<Game>,
    places: FxHashMap<Game, usize>,
    pub order: Poset,
    pub negative: Vec<usize>,
}

impl Day {
    pub(crate) fn new(day: u32) -> Result<Self> {
        if day > LAST_DAY {
            refuse!(
                "day {day} is out of reach: this needs all the games born the day before, so it ends at day {LAST_DAY}"
            );
        }
        let (job, store) = (Job::all(day), Store::new());
        let base = Base::of(&job, Method::Sieve, u64::MAX)?;
        let mut machine = Machine::new(&store, &job.context(), Settings::default());
        let games = base.import(&mut machine, false)?;
        let games =
            games.iter().filter_map(|game| game.game().ok()).filter(|_| day > 0).collect_vec();
        let places: FxHashMap<Game, usize> = games.iter().copied().zip(0..).collect();
        let kernel = &mut machine.kernel;
        let negative = games
            .iter()
            .map(|&game| kernel.neg(game).map(|negative| places[&negative]))
            .try_collect()?;
        let below: Vec<bool> =
            games.iter().cartesian_product(&games).map(|(&g, &h)| kernel.le(g, h)).try_collect()?;
        let order = Poset::new(games.len(), |g, h| below[g * games.len() + h])?;
        drop(machine);
        Ok(Self { job, base, store, games, places, order, negative })
    }

    fn canonical(
        &self,
        kernel: &mut Kernel<'_>,
        options: &Options,
    ) -> Result<(Game, [Side; 2]), Limit> {
        let game = kernel.canonicalize(
            [&options.left, &options.right]
                .map(|side| side.iter().map(|&place| self.games[place]).collect()),
        )?;
        let side = |player| {
            self.store
                .options(game, player)
                .map(|options| options.map(|option| self.places[&option] as u32).sorted().collect())
        };
        Ok((game, [side(Player::Left)?, side(Player::Right)?]))
    }
}

/// A sample, in the order that it was drawn.
pub(crate) struct Draws {
    day: Day,
    games: Vec<Options>,
    sample: Sample,
}

impl Draws {
    pub(crate) fn new(
        day: u32,
        count: u64,
        seed: u64,
        memory: u64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        if count.saturating_mul(if day == LAST_DAY { BYTES_PER_DRAW } else { 200 }) > memory {
            refuse!(
                "this many draws need more than the memory budget of {}\nhelp: lower --count, or raise --memory",
                bytes(memory)
            );
        }
        let day = Day::new(day)?;
        progress.begin(count);
        let drawn = lattice::sample(&day.order, &day.negative, count as usize, seed, &|done| {
            progress.reach(done)
        })?;
        let figure = |(name, value): (&str, f64)| {
            let text = match value.abs() {
                size if !size.is_finite() => "-".into(),
                size if size.fract() == 0.0 => format!("{value}"),
                size if size < 1e-3 => format!("{value:.1e}"),
                _ => format!("{value:.4}"),
            };
            (name.to_owned(), text)
        };
        let sample = Sample { count, seed, evidence: drawn.mixing.figures().map(figure).into() };
        Ok(Self { day, games: drawn.games, sample })
    }

    fn unit(&self, unit: usize) -> &[Options] {
        self.games.chunks(ROWS_PER_UNIT).nth(unit).unwrap_or_default()
    }
}

impl Producer for Draws {
    fn identity(&self) -> Identity {
        Identity {
            job: self.day.job.clone(),
            sample: Some(self.sample.clone()),
            units: self.games.len().div_ceil(ROWS_PER_UNIT),
            cuts: ROWS_PER_UNIT as u32,
        }
    }

    fn expected_rows(&self, part: Part) -> u64 {
        match part {
            Part::Base => self.day.base.len() as u64,
            Part::Unit(unit) => self.unit(unit).len() as u64,
        }
    }

    fn workers(&self, _: u64) -> usize {
        1
    }

    fn produce(&self, part: Part) -> Result<Rows> {
        let Self { day, .. } = self;
        let Part::Unit(unit) = part else { return Ok(day.base.rows(0..day.base.len())) };
        let machine = || Machine::new(&day.store, &day.job.context(), Settings::default());
        let row = |machine: &mut Machine<'_>, options| -> Result<_, Limit> {
            let (game, sides) = day.canonical(&mut machine.kernel, options)?;
            Ok((sides, machine.facts(&Value::Game(game))?))
        };
        let found: Vec<_> = self
            .unit(unit)
            .par_iter()
            .with_min_len(256)
            .map_init(machine, row)
            .collect::<Result<_, _>>()?;
        let mut rows = RowBuilder::new(2);
        found.iter().for_each(|(sides, facts)| rows.push(sides, facts));
        Ok(rows.finish())
    }
}

/// The share of `count` in `draws`, and the ends of its 95% Wilson interval.
pub(crate) fn interval(count: u64, draws: u64) -> [f64; 3] {
    let (n, share) = (draws as f64, count as f64 / draws as f64);
    let centre = (share + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
    let margin = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
    [share, (centre - margin).max(0.0), (centre + margin).min(1.0)]
}

/// A margin that holds the 95% interval of any share in a sample.
pub(crate) fn widest_margin(draws: u64) -> f64 {
    Z * (0.25 / draws as f64).sqrt()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_end_of_an_interval_is_1_96_of_its_own_standard_errors_from_the_share() {
        for (count, draws) in [(81, 263), (1, 29), (4_990, 10_000)] {
            let [share, low, high] = super::interval(count, draws);
            for (end, sign) in [(low, 1.0), (high, -1.0)] {
                let z = (share - end) / (end * (1.0 - end) / draws as f64).sqrt();
                assert!((z * sign - 1.96).abs() < 1e-3, "{count} of {draws}: {z}");
            }
        }
    }
}
