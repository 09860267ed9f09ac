//! Jobs: which games a database holds. A job is a family and bounds within it, or else a ruleset and
//! its board. Either may have a condition.
//!
//! A job is kept in a normal form, so that files which mean the same give equal jobs.

mod file;
mod ruleset;
pub(crate) mod stored;

use std::fmt;

use itertools::Itertools;

use super::family;
use super::family::Family;
use super::sieve::Bounds;
use crate::games::facts::Representation;
use crate::language::{Context, Expression, SyntaxError, Type};
use crate::rules::Positions;
use crate::runtime::Error;

/// The games that a run lists or a count counts. `docs/jobs.md` explains the keys of its text.
///
/// ```
/// let job: gamecensus::Job = "day = 4\nmax_options = [2, 1]".parse()?;
/// assert_eq!(job, gamecensus::Job::load("day4-2x1")?);
/// # Ok::<(), gamecensus::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) family: &'static dyn Family,
    pub(crate) bounds: Bounds,
    /// What a ruleset's job lists. Such a job has the family and the bounds of `day = 0`.
    pub(crate) positions: Option<Positions>,
    pub(crate) keep: Option<String>,
    /// A condition that binds the options too, and so makes a smaller family.
    pub(crate) every_follower: Option<String>,
    /// Each condition, with the file and the line that it was read from, for messages.
    places: Vec<(String, String, usize)>,
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.entries() == other.entries()
    }
}

impl Eq for Job {}

impl Job {
    /// All two-player games born by a day.
    pub(crate) fn all(day: u32) -> Self {
        let bounds = Bounds { players: 2, day, max_options: None, hereditary: false };
        Self {
            family: family::usual(2),
            bounds,
            positions: None,
            keep: None,
            every_follower: None,
            places: Vec::new(),
        }
    }

    /// How many players its games have.
    pub fn players(&self) -> usize {
        self.bounds.players
    }

    /// The day that its games are born by.
    pub fn day(&self) -> u32 {
        self.bounds.day
    }

    /// The name of its family, such as `dicotic`.
    pub fn family(&self) -> &'static str {
        self.family.names()[0]
    }

    /// Whether play is misère, so that a player who cannot move wins.
    pub fn is_misere(&self) -> bool {
        self.representation().universe().is_some()
    }

    /// The first version of the format that can hold it.
    pub(crate) fn format_version(&self) -> u32 {
        let has_new_keys = self.every_follower.is_some() || self.positions.is_some();
        self.family.format_version().max(if has_new_keys { 2 } else { 1 })
    }

    pub(crate) fn representation(&self) -> Representation {
        self.family.representation(self.players()).expect("a job is checked when it is read")
    }

    /// What expressions about this job's rows may mention.
    pub(crate) fn context(&self) -> Context {
        let context = Context::new(self.representation()).with_game();
        match &self.positions {
            Some(positions) => context.with_positions(&positions.rules),
            None => context,
        }
    }

    /// What each row must satisfy. Its options satisfy `every_follower` already.
    pub(crate) fn condition(&self) -> Option<String> {
        match (&self.every_follower, &self.keep) {
            (Some(every), Some(keep)) => Some(format!("({every}) and ({keep})")),
            (every, keep) => every.clone().or(keep.clone()),
        }
    }

    /// The [`Self::condition`], checked.
    pub(crate) fn keep_expression(&self) -> Result<Option<Expression>, SyntaxError> {
        let check = |keep: &String| Expression::of_type(keep, &self.context(), Type::Bool);
        self.condition().as_ref().map(check).transpose()
    }

    /// Adds the file and the line to an error that is about one of the job's conditions.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Error::Syntax(error) = error else { return error };
        match self.places.iter().find(|place| error.is_about(&place.0)) {
            Some((_, file, line)) => error.at(file, *line).into(),
            None => error.into(),
        }
    }

    /// The job whose rows, born by `day`, are the options of this job's rows.
    pub(crate) fn options_by(&self, day: u32) -> Self {
        Self { bounds: self.bounds.options_by(day), keep: None, ..self.clone() }
    }

    /// Each key and its value, as a job file spells them.
    fn entries(&self) -> Vec<(&'static str, Option<String>)> {
        let Bounds { players, day, max_options, hereditary } = &self.bounds;
        let quoted =
            |text: &Option<String>| text.as_deref().map(|text| toml::Value::from(text).to_string());
        if let Some(positions) = &self.positions {
            return ruleset::entries(positions)
                .into_iter()
                .chain([("keep", quoted(&self.keep))])
                .collect();
        }
        vec![
            ("players", Some(players.to_string())),
            ("play", self.is_misere().then(|| "\"misere\"".into())),
            ("family", Some(format!("\"{}\"", self.family()))),
            ("day", Some(day.to_string())),
            ("max_options", max_options.as_ref().map(|limits| format!("{limits:?}"))),
            ("hereditary", Some(hereditary.to_string())),
            ("every_follower", quoted(&self.every_follower)),
            ("keep", quoted(&self.keep)),
        ]
    }

    /// The text of a job file that reads back as this job.
    pub fn to_toml(&self) -> String {
        self.entries()
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)))
            .collect()
    }

    /// One line for each key on which a new job differs from this one.
    pub(crate) fn differences(&self, new: &Self) -> String {
        if self.positions.is_some() != new.positions.is_some() {
            return format!("  it lists {self}");
        }
        let spell = |value: Option<String>| value.unwrap_or_else(|| "not set".into());
        let changed = self.entries().into_iter().zip(new.entries()).filter(|(old, new)| old != new);
        changed
            .map(|((key, old), (_, new))| {
                format!("  {key}: was {}, is now {}", spell(old), spell(new))
            })
            .join("\n")
    }
}

/// Says in words what the rows are.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.positions {
            Some(positions) => positions.fmt(f)?,
            None => {
                write!(f, "{} born by day {}", self.family.describe(self.players()), self.day())?
            }
        }
        if let Some(limits) = &self.bounds.max_options {
            let hereditary = if self.bounds.hereditary { ", hereditary" } else { "" };
            write!(f, " with max_options {limits:?}{hereditary}")?;
        }
        self.every_follower
            .iter()
            .try_for_each(|every| write!(f, ", in which every follower has {every}"))?;
        self.keep.iter().try_for_each(|keep| write!(f, ", keeping only {keep}"))
    }
}
