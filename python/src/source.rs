//! Sources and questions, as Python describes them.
//!
//! An open source belongs to the engine that opened it, and each call has its own engine. So Python
//! keeps only a recipe, which is followed for each call.

use std::path::PathBuf;

use gamecensus::{Engine, Error, Job, Opening, Query, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Argument, PlayName, play_of};
use crate::games::STORE;

/// `gamecensus._recipes.Recipe`.
#[derive(FromPyObject)]
struct Fields {
    path: Option<PathBuf>,
    job: Option<String>,
    table: Option<String>,
    games: Vec<Argument>,
    reading: Reading,
    inherits: bool,
    partners: Vec<(String, Recipe)>,
}

/// `gamecensus._recipes.Reading`.
#[derive(FromPyObject)]
struct Reading {
    play: Option<PlayName>,
    ruleset: Option<String>,
    partial: bool,
    game_column: Option<String>,
    encoding: Option<String>,
}

enum Origin {
    Path(PathBuf),
    /// The text of a job file.
    Job(String),
    /// A data frame, as CSV.
    Table(String),
    List(Vec<Value>),
}

pub struct Recipe {
    origin: Origin,
    opening: Opening,
    /// Whether, as a partner, it is read as the first source is, and not by its own opening.
    inherits: bool,
    partners: Vec<(String, Recipe)>,
}

impl<'py> FromPyObject<'_, 'py> for Recipe {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Fields { path, job, table, games, reading, inherits, partners } = object.extract()?;
        let Reading { play, ruleset, partial, game_column, encoding } = reading;
        let play = play_of(play)?;
        let origin = match (path, job, table) {
            (Some(path), ..) => Origin::Path(path),
            (_, Some(job), _) => Origin::Job(job),
            (.., Some(table)) => Origin::Table(table),
            _ => Origin::List(games.iter().map(|game| game.within(play)).collect::<PyResult<_>>()?),
        };
        let opening = Opening { partial, play, ruleset, game_column, encoding };
        Ok(Self { origin, opening, inherits, partners })
    }
}

impl Origin {
    /// Opens it, whether or not it fits the opening.
    fn open(&self, opening: &Opening, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        Ok(match self {
            Self::Path(path) => engine.open_partner(path, opening)?,
            Self::Job(text) => engine.unstored(text.parse()?)?,
            Self::Table(csv) => {
                Box::new(opening.table("the data frame", csv.as_bytes(), engine)?)
            }
            Self::List(games) => {
                // Under a ruleset a number is the size of a heap, and no value.
                let entry = |game: &Value| match game {
                    Value::Number(heap) if opening.ruleset.is_some() => {
                        Value::Text(heap.to_string())
                    }
                    other => other.clone(),
                };
                let entries: Vec<_> = games.iter().map(entry).collect();
                Box::new(engine.interpreter(&STORE, opening)?.list(&entries)?)
            }
        })
    }

    fn name(&self) -> Result<String, Error> {
        Ok(match self {
            Self::Path(path) => path.display().to_string(),
            Self::Job(text) => text.parse::<Job>()?.to_string(),
            Self::Table(_) | Self::List(_) => "these games".into(),
        })
    }
}

impl Recipe {
    pub fn open(&self, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        let source = self.open_alone(engine)?;
        if self.partners.is_empty() {
            return Ok(source);
        }
        let inherited = self.opening.for_partners_of(&*source);
        let mut opened = Vec::new();
        for (name, recipe) in &self.partners {
            let partner = match recipe.inherits {
                true => recipe.origin.open(&inherited, engine)?,
                false => recipe.open_alone(engine)?,
            };
            opened.push((&**name, partner));
        }
        engine.product(source, &opened.iter().map(|(name, it)| (*name, &**it)).collect::<Vec<_>>())
    }

    fn open_alone(&self, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        let source = self.origin.open(&self.opening, engine)?;
        self.opening.check_fits(&*source, &self.origin.name()?)?;
        Ok(source)
    }
}

/// `gamecensus._sources.Question`.
#[derive(FromPyObject)]
pub struct Question {
    filter: Option<String>,
    select: Option<String>,
    by: Option<String>,
    order: Option<String>,
    limit: Option<u64>,
    counts: bool,
    pub integers_at_minus_one: bool,
}

impl From<Question> for Query {
    fn from(question: Question) -> Self {
        let mut query = Self::new();
        query.filter = question.filter;
        query.select = question.select;
        query.by = question.by;
        query.order = question.order;
        query.limit = question.limit;
        query.count = question.counts;
        if question.integers_at_minus_one { query.integers_at_minus_one() } else { query }
    }
}
