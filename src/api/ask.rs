//! Asking questions: of rows, of a job that is only counted, and about one game.

use itertools::Itertools;

use super::answer::{Answer, Body};
use crate::census::{self, Counts, Question, widest_margin};
use crate::database::{Database, Lookup};
use crate::engine::Engine;
use crate::error::{Result, refuse};
use crate::expr::{Context, Expression, Machine, Settings};
use crate::family::Counted;
use crate::job::Job;
use crate::query::{GameList, Group, Grouping, Query, RowSource, Scan, Shape, give_hints};
use crate::{Error, Store};

/// What a [`Query`] can be put to: a [`Database`] or a [`GameList`].
#[expect(private_bounds, reason = "the trait is sealed, so that how rows are read can change")]
pub trait Source: RowSource {}

impl Source for Database {}
impl Source for GameList {}

/// The lines of an answer's scope that are not empty.
fn scope(about: String, remark: Option<String>, query: &Query) -> String {
    let condition = query.filter.as_ref().map(|text| format!("Rows where {text}"));
    [Some(about), remark, condition]
        .into_iter()
        .flatten()
        .filter(|line| !line.is_empty())
        .join("\n")
}

impl Engine {
    /// Answers a query. Groups and sorted rows are found at once, and other rows as they are read.
    pub fn query<'a>(&self, source: &'a dyn Source, query: &Query) -> Result<Answer<'a>> {
        let source: &dyn RowSource = source;
        let context = source.context();
        let filter = query.checked_filter(&context)?;
        give_hints(filter.as_ref(), source.guaranteed_column(), query.settings, self);
        let draws = source.known_rows().filter(|_| source.is_sample());
        let margin = draws.map(|draws| {
            format!(
                "Each count over {draws} estimates a proportion; its 95% confidence interval is at most +-{:.4}",
                widest_margin(draws)
            )
        });
        let scope = scope(source.scope(), margin, query);
        let scan = Scan { engine: self, source, filter: filter.as_ref(), settings: query.settings };
        let (columns, order) = match query.shape(&context, &source.usual_columns())? {
            Shape::Rows { columns, order } => (columns, order),
            Shape::Groups(grouping) => {
                let (mut groups, memory) = scan.groups(&grouping, query.most_groups.as_ref())?;
                grouping.arrange(&mut groups, query.limit);
                return Ok(Answer::of_groups(&grouping, groups, draws, scope, memory));
            }
        };
        let headings = columns.iter().map(super::answer::heading).collect();
        let columns = columns.into_iter().map(|item| item.expression).collect_vec();
        let is_in_order = match &order[..] {
            [] => true,
            [only] => !only.descending && source.is_ordered_by(&only.expression),
            _ => false,
        };
        let (body, memory) = if is_in_order {
            let (engine, query) = (self.clone(), query.clone());
            (Body::Streamed { engine, source, filter, columns, query }, self.empty_reservation())
        } else {
            let (rows, memory) = scan.sorted(&columns.iter().collect_vec(), &order, query.limit)?;
            (Body::Sorted(rows), memory)
        };
        Ok(Answer { headings, scope, body, _memory: memory })
    }

    /// Counts a job's games exactly, by group, without listing them.
    ///
    /// The query may use only the columns that a database stores, such as `temperature`.
    /// All of day 4 takes minutes or more, and needs a budget of 4 GiB. It keeps its work under
    /// `data/`, as [`Self::count_in`] does in any folder.
    pub fn count(&self, job: &Job, query: &Query) -> Result<Answer<'static>> {
        self.count_by(job, query, census::count)
    }

    /// Checks a query of a job's counts, and calls `work` on it.
    pub(super) fn with_question<T: Send>(
        &self,
        job: &Job,
        query: &Query,
        work: impl FnOnce(&Question<'_>) -> Result<T> + Send,
    ) -> Result<(T, Grouping)> {
        let context = job.context();
        let filter = query.checked_filter(&context)?;
        let grouping = match query.clone().count().shape(&context, "")? {
            Shape::Groups(grouping) if grouping.aggregates.is_empty() => grouping,
            _ => {
                refuse!("a count has no aggregates: for those, run the job and query its database")
            }
        };
        let guaranteed = job.family.guaranteed_column();
        give_hints(job.keep_expression()?.as_ref(), guaranteed, Settings::default(), self);
        give_hints(filter.as_ref(), guaranteed, query.settings, self);
        let question = Question {
            engine: self,
            job,
            keys: grouping.keys.iter().map(|key| &key.expression).collect(),
            filter: filter.as_ref(),
            settings: query.settings,
        };
        let done = self.install(|| work(&question)).map_err(|error| job.locate(error))?;
        Ok((done, grouping))
    }

    /// Answers a query of a job's counts, which `count` makes.
    pub(super) fn count_by(
        &self,
        job: &Job,
        query: &Query,
        count: impl FnOnce(&Question<'_>) -> Result<(Counts, Counted)> + Send,
    ) -> Result<Answer<'static>> {
        let ((mut counts, counted), grouping) = self.with_question(job, query, count)?;
        if grouping.keys.is_empty() {
            counts.entry(Vec::new()).or_default();
        }
        let group = |(keys, count)| Group { keys, count, aggregates: Vec::new() };
        let mut groups = counts.into_iter().map(group).collect();
        grouping.arrange(&mut groups, query.limit);
        let mut scope = scope(format!("Exact counts, exhaustive over {job}"), None, query);
        if counted == Counted::OnlyNumberGames {
            scope += "\nOnly the number games are shown: the count of the other forms has more than 300,000 digits";
        }
        Ok(Answer::of_groups(&grouping, groups, None, scope, self.empty_reservation()))
    }
}

impl Database {
    /// Finds a game, given as text, by binary search. Among n-player numbers it finds its value.
    pub fn find(&self, game: &str) -> Result<Lookup, Error> {
        let context = Context::new(self.job().representation());
        let store = Store::new();
        let mut machine = Machine::new(&store, &context, Settings::default());
        let game =
            Expression::of_type(game, &context, context.position())?.constant(&mut machine)?;
        self.look_up(&mut machine, &game)
    }
}
