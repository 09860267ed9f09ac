//! Sources and questions, as Python describes them.
//!
//! An open source belongs to the engine that opened it, and each call has its own engine. So Python
//! keeps only a recipe, which is followed for each call.

use std::path::PathBuf;

use gamecensus::{Engine, Error, Opening, Query, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Argument, PlayName, play_of};
use crate::games::STORE;

/// `gamecensus._sources.Recipe`.
#[derive(FromPyObject)]
struct Fields {
    path: Option<PathBuf>,
    job: Option<String>,
    games: Vec<Argument>,
    play: Option<PlayName>,
    ruleset: Option<String>,
    partial: bool,
    game_column: Option<String>,
    encoding: Option<String>,
    partners: Vec<(String, Recipe)>,
}

enum Origin {
    Path(PathBuf),
    /// The text of a job file.
    Job(String),
    List(Vec<Value>),
}

pub struct Recipe {
    origin: Origin,
    opening: Opening,
    partners: Vec<(String, Recipe)>,
}

impl<'py> FromPyObject<'_, 'py> for Recipe {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Fields { path, job, games, play, ruleset, partial, game_column, encoding, partners } =
            object.extract()?;
        let play = play_of(play)?;
        let origin = match (path, job) {
            (Some(path), _) => Origin::Path(path),
            (None, Some(job)) => Origin::Job(job),
            (None, None) => {
                Origin::List(games.iter().map(|game| game.within(play)).collect::<PyResult<_>>()?)
            }
        };
        let opening = Opening { partial, play, ruleset, game_column, encoding };
        Ok(Self { origin, opening, partners })
    }
}

impl Recipe {
    pub fn open(&self, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        let source = match &self.origin {
            Origin::Path(path) => engine.open(path, &self.opening)?,
            Origin::Job(text) => engine.unstored(text.parse()?)?,
            Origin::List(games) => {
                Box::new(engine.interpreter(&STORE, &self.opening)?.list(games)?)
            }
        };
        if self.partners.is_empty() {
            return Ok(source);
        }
        let mut opened = Vec::new();
        for (name, recipe) in &self.partners {
            opened.push((&**name, recipe.open(engine)?));
        }
        engine.product(source, &opened.iter().map(|(name, it)| (*name, &**it)).collect::<Vec<_>>())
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
    integers_at_minus_one: bool,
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
