//! Jobs by birthday: a family, bounds within it, and conditions.
//!
//! A job is kept in a normal form, so that files which mean the same give equal jobs.

mod file;
pub(crate) mod stored;

use std::fmt;

use toml::Value;

use super::family::{self, Family};
use super::sieve::Bounds;
use crate::games::Store;
use crate::games::facts::Representation;
use crate::language::{Context, Expression, Machine, Settings, SyntaxError};
use crate::runtime::Error;
use crate::runtime::conditions::{self, AS_READ_EARLIER, EARLIER_MEANING, LANGUAGE};
use crate::runtime::job_file::{Entries, Places};

/// The families of normal play that version 1 of the format can hold. It gains no others.
const FAMILIES_OF_FORMAT_1: [&str; 5] = ["all", "dicotic", "reduced", "numbers", "forms"];

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) family: &'static dyn Family,
    pub(crate) bounds: Bounds,
    pub(crate) keep: Option<String>,
    /// A condition that every follower of a row must satisfy too. It makes a smaller family.
    pub(crate) every_follower: Option<String>,
    /// Whether the conditions are those of a database that meant something else by them.
    pub(crate) has_earlier_meaning: bool,
    places: Places,
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.entries() == other.entries()
    }
}

impl Job {
    /// All two-player games born by a day.
    pub(crate) fn all(day: u32) -> Self {
        let bounds = Bounds { players: 2, day, max_options: None, hereditary: false };
        let family = family::usual(2);
        let places = Places::default();
        Self {
            family,
            bounds,
            keep: None,
            every_follower: None,
            has_earlier_meaning: false,
            places,
        }
    }

    pub(crate) fn players(&self) -> usize {
        self.bounds.players
    }

    pub(crate) fn day(&self) -> u32 {
        self.bounds.day
    }

    pub(crate) fn family(&self) -> &'static str {
        self.family.names()[0]
    }

    pub(crate) fn is_misere(&self) -> bool {
        self.representation().universe().is_some()
    }

    /// The first version of the format that can hold it.
    pub(crate) fn format_version(&self) -> u32 {
        let is_first = FAMILIES_OF_FORMAT_1.contains(&self.family()) && !self.is_misere();
        self.language().unwrap_or(if is_first && self.every_follower.is_none() { 1 } else { 2 })
    }

    /// Whether formats 1 and 2 may have meant something else by its conditions.
    fn conditions_have_changed(&self) -> bool {
        // Followers meet `every_follower` alone, and rows meet it together with `keep`.
        let mut texts = self.every_follower.clone().into_iter().chain(self.condition());
        texts.any(|text| conditions::has_changed(&text, &self.context()))
    }

    /// The language of its conditions, if a manifest must name that.
    fn language(&self) -> Option<u32> {
        (!self.has_earlier_meaning && self.conditions_have_changed()).then_some(LANGUAGE)
    }

    pub(crate) fn representation(&self) -> Representation {
        self.family.representation(self.players()).expect("a job is checked when it is read")
    }

    /// What expressions about this job's rows may mention.
    pub(crate) fn context(&self) -> Context {
        let guaranteed_column = self.family.guaranteed_column();
        Context { guaranteed_column, ..Context::new(self.representation()).with_game() }
    }

    /// A machine for this job's games, which follows no user's settings.
    pub(crate) fn machine<'s>(&self, store: &'s Store) -> Machine<'s> {
        Machine::new(store, &self.context(), Settings::default())
    }

    /// What each row must satisfy. Its options satisfy `every_follower` already.
    pub(crate) fn condition(&self) -> Option<String> {
        match (&self.every_follower, &self.keep) {
            (Some(every), Some(keep)) => Some(format!("({every}) and ({keep})")),
            (every, keep) => every.clone().or(keep.clone()),
        }
    }

    /// The [`Self::condition`], checked.
    /// Refuses a condition in it by which no more rows should be made.
    pub(crate) fn check_keep(&self) -> Result<(), SyntaxError> {
        self.keep_expression()?.map_or(Ok(()), |keep| keep.check_temperatures(Settings::default()))
    }

    pub(crate) fn keep_expression(&self) -> Result<Option<Expression>, SyntaxError> {
        let check =
            |keep: &String| conditions::check(keep, &self.context(), self.has_earlier_meaning);
        self.condition().as_ref().map(check).transpose()
    }

    /// Adds the file and the line to an error that is about one of the job's conditions.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.places.locate(error)
    }

    /// The job whose rows, born by `day`, are the options of this job's rows.
    pub(crate) fn options_by(&self, day: u32) -> Self {
        Self { bounds: self.bounds.options_by(day), keep: None, ..self.clone() }
    }

    pub(crate) fn entries(&self) -> Entries {
        let Bounds { players, day, max_options, hereditary } = &self.bounds;
        let whole = |number: &usize| Value::from(*number as i64);
        let list = |numbers: &Vec<usize>| Value::Array(numbers.iter().map(whole).collect());
        vec![
            ("players", Some(whole(players))),
            ("play", self.is_misere().then(|| "misere".into())),
            ("family", Some(self.family().into())),
            ("day", Some((*day).into())),
            ("max_options", max_options.as_ref().map(list)),
            ("hereditary", Some((*hereditary).into())),
            ("every_follower", self.every_follower.clone().map(Value::from)),
            ("keep", self.keep.clone().map(Value::from)),
            (EARLIER_MEANING, self.has_earlier_meaning.then(|| true.into())),
        ]
    }
}

/// Says in words what the rows are.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} born by day {}", self.family.describe(self.players()), self.day())?;
        if let Some(limits) = &self.bounds.max_options {
            let hereditary = if self.bounds.hereditary { ", hereditary" } else { "" };
            write!(f, " with max_options {limits:?}{hereditary}")?;
        }
        if let Some(every) = &self.every_follower {
            write!(f, ", in which every follower has {every}")?;
        }
        if let Some(keep) = &self.keep {
            write!(f, ", keeping only {keep}")?;
        }
        if self.has_earlier_meaning {
            f.write_str(AS_READ_EARLIER)?;
        }
        Ok(())
    }
}
