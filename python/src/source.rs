//! Sources and questions, as Python describes them.
//!
//! An open source belongs to the engine that opened it, and each call has its own engine. So Python
//! keeps only a recipe, which is followed for each call.

use std::path::PathBuf;

use gamecensus::{Boards, Engine, Error, GameList, Job, Opening, Query, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Argument, PlayName, play_of};
use crate::games::STORE;
use crate::ruleset::Search;

/// `gamecensus._recipes.Recipe`.
#[derive(FromPyObject)]
struct Fields {
    path: Option<PathBuf>,
    job: Option<String>,
    table: Option<String>,
    boards: Option<(Option<String>, bool, Option<String>)>,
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
    search: Option<Py<Search>>,
    parameters: Vec<String>,
    partial: bool,
    game_column: Option<String>,
    encoding: Option<String>,
}

enum Origin {
    Path(PathBuf),
    /// The text of a job file.
    Job(String),
    Boards(Boards),
    /// A data frame, as CSV.
    Table(String),
    List(Vec<Value>),
}

pub struct Recipe {
    origin: Origin,
    opening: Opening,
    /// What is known of the ruleset, if that is written in Python.
    search: Option<Py<Search>>,
    /// Whether, as a partner, it is read as the first source is, and not by its own opening.
    inherits: bool,
    partners: Vec<(String, Recipe)>,
}

impl<'py> FromPyObject<'_, 'py> for Recipe {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Fields { path, job, table, boards, games, reading, inherits, partners } =
            object.extract()?;
        let Reading { play, ruleset, search, parameters, partial, game_column, encoding } = reading;
        let play = play_of(play)?;
        let origin = match (path, job, table) {
            _ if let Some((board, regions, max_cells)) = boards => {
                Origin::Boards(Boards { board, regions, max_cells })
            }
            (Some(path), ..) => Origin::Path(path),
            (_, Some(job), _) => Origin::Job(job),
            (.., Some(table)) => Origin::Table(table),
            _ => Origin::List(games.iter().map(|game| game.within(play)).collect::<PyResult<_>>()?),
        };
        let opening =
            Opening { partial, play, ruleset, own_rules: None, parameters, game_column, encoding };
        Ok(Self { origin, opening, search, inherits, partners })
    }
}

impl Origin {
    /// Opens it, whether or not it fits the opening.
    fn open(&self, opening: &Opening, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        Ok(match self {
            Self::Path(path) => engine.open_partner(path, opening)?,
            Self::Job(text) => engine.unstored(text.parse()?)?,
            Self::Boards(boards) => engine.open_boards(boards, opening)?,
            Self::Table(_) | Self::List(_) => Box::new(self.list(opening, engine)?),
        })
    }

    fn list(&self, opening: &Opening, engine: &Engine) -> Result<GameList, Error> {
        match self {
            Self::Table(csv) => opening.table("the data frame", csv.as_bytes(), engine),
            Self::List(games) => {
                // Under a ruleset that a partner inherits, a number is the size of a heap, and no value.
                let entry = |game: &Value| match game {
                    Value::Number(heap) if opening.ruleset.is_some() => {
                        Value::Text(heap.to_string())
                    }
                    other => other.clone(),
                };
                let entries: Vec<_> = games.iter().map(entry).collect();
                engine.interpreter(&STORE, opening)?.list(&entries)
            }
            _ => Err(Error::Input("the positions of a job are a list or a data frame".into())),
        }
    }

    fn name(&self) -> Result<String, Error> {
        Ok(match self {
            Self::Path(path) => path.display().to_string(),
            Self::Job(text) => text.parse::<Job>()?.to_string(),
            Self::Boards(_) | Self::Table(_) | Self::List(_) => "these games".into(),
        })
    }
}

impl Recipe {
    pub fn calls_python(&self) -> bool {
        self.search.is_some() || self.partners.iter().any(|(_, partner)| partner.calls_python())
    }

    pub fn opening(&self, engine: &Engine) -> Opening {
        let own_rules = self.search.as_ref().map(|search| search.get().rules_for(engine));
        Opening { own_rules, ..self.opening.clone() }
    }

    /// Its entries, if it is a list or a data frame.
    pub fn list(&self, engine: &Engine) -> Result<GameList, Error> {
        self.origin.list(&self.opening(engine), engine)
    }

    pub fn open(&self, engine: &Engine) -> Result<Box<dyn Source>, Error> {
        let source = self.open_alone(engine)?;
        if self.partners.is_empty() {
            return Ok(source);
        }
        let inherited = self.opening(engine).for_partners_of(&*source);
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
        let opening = &self.opening(engine);
        match &self.origin {
            Origin::Path(path) => engine.open(path, opening),
            Origin::Boards(_) => self.origin.open(opening, engine),
            origin => {
                let source = origin.open(opening, engine)?;
                opening.check_fits(&*source, &origin.name()?)?;
                engine.for_each_value(source, opening)
            }
        }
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
