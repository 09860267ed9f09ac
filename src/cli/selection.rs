//! What the commands that read a database share: which rows they are about, and saying so.

use std::path::{Path, PathBuf};

use super::arguments::Resources;
use super::meter::Meter;
use super::output::remark;
use crate::census::widest_margin;
use crate::database::Database;
use crate::error::{Result, refuse};
use crate::expr::{Context, Expression, Item, Pitfall, Settings, Type};
use crate::job::{Family, Job};
use crate::query::Scan;

#[derive(clap::Args)]
pub(super) struct Source {
    /// The database's folder
    #[arg(value_name = "DB")]
    database: PathBuf,
    #[command(flatten)]
    condition: Condition,
}

#[derive(clap::Args)]
pub(super) struct Condition {
    /// Only the rows for which this is true
    #[arg(long = "where", value_name = "EXPR")]
    pub filter: Option<String>,
    /// Answer from the rows that an incomplete database has so far
    #[arg(long)]
    partial: bool,
}

pub(super) struct Selection {
    pub database: Database,
    filter: Option<Expression>,
    settings: Settings,
    memory: u64,
    pub meter: Meter,
    /// What the answer is exhaustive over.
    pub scope: String,
}

/// Warns of a condition that probably does not mean what its author thinks.
pub(super) fn hint(condition: Option<&Expression>, job: &Job, settings: Settings) {
    let Some(condition) = condition else { return };
    let is_guarded = |guard: &str| match (guard, job.family) {
        ("dicotic", Family::Dicotic) | ("number_game", Family::Numbers) => true,
        _ => condition.columns().any(|column| column == guard),
    };
    for pitfall in condition.pitfalls() {
        let text = match pitfall {
            Pitfall::Lookalike => "^ is up and * is star, so 1/2^3 and 2*3 are games. \
                For the numbers, write 1/8 and times(2, 3)"
                .into(),
            Pitfall::MinusOne if !settings.integers_at_minus_one => {
                "no game has temperature -1 here. \
                Integers have -inf: write `integer` or `temperature = -inf`"
                    .into()
            }
            Pitfall::Missing { column, guard } if !is_guarded(guard) => {
                format!(
                    "!= also holds for rows with no {column}. Add `and {guard}` to leave them out"
                )
            }
            _ => continue,
        };
        remark!("hint: {text}");
    }
}

/// The entries of a flag's list, none of which may be an aggregate or have a direction.
pub(super) fn plain_list(flag: &str, text: &str, context: &Context) -> Result<Vec<Item>> {
    let items = Expression::list(text, context)?;
    if let Some(item) = items.iter().find(|item| item.aggregate.is_some() || item.descending) {
        refuse!(
            "{flag} takes plain expressions here, and `{}` is not one\nhelp: `count`, min, max and distinct belong in a query's --select, and desc in its --order",
            item.name
        );
    }
    Ok(items)
}

pub(super) fn single(flag: &str, text: &str, context: &Context) -> Result<Item> {
    match <[Item; 1]>::try_from(plain_list(flag, text, context)?) {
        Ok([item]) => Ok(item),
        Err(items) => refuse!("{flag} takes one expression, but was given {}", items.len()),
    }
}

impl Source {
    pub(super) fn open(&self, settings: Settings, resources: &Resources) -> Result<Selection> {
        self.condition.open(&self.database, settings, resources)
    }
}

impl Condition {
    pub(super) fn open(
        &self,
        path: &Path,
        settings: Settings,
        resources: &Resources,
    ) -> Result<Selection> {
        let database = Database::open(path, self.partial)?;
        let filter = self
            .filter
            .as_ref()
            .map(|text| Expression::of_type(text, &database.context(), Type::Bool))
            .transpose()?;
        hint(filter.as_ref(), database.job(), settings);
        let mut scope = database.scope();
        if database.is_sample() {
            scope += &format!(
                "\nEach count over {} estimates a proportion; its 95% confidence interval is at most +-{:.4}",
                database.rows(),
                widest_margin(database.rows())
            );
        }
        self.filter.iter().for_each(|text| scope += &format!("\nRows where {text}"));
        Ok(Selection {
            database,
            filter,
            settings,
            memory: resources.budget(),
            meter: Meter::new("rows"),
            scope,
        })
    }
}

impl Selection {
    pub(super) fn scan(&self) -> Scan<'_> {
        Scan {
            database: &self.database,
            filter: self.filter.as_ref(),
            settings: self.settings,
            memory: self.memory,
            progress: &self.meter,
        }
    }

    /// The entries of `--select`, or else of a default, which follows `id` where rows have ids.
    pub(super) fn columns(
        &self,
        select: Option<&str>,
        two_player: &str,
        forms: &str,
    ) -> Result<Vec<Item>> {
        let context = self.database.context();
        let usual = format!(
            "{}{}",
            if context.has_id { "id," } else { "" },
            if context.players() == 2 { two_player } else { forms }
        );
        Ok(Expression::list(
            select.filter(|select| select.trim() != "*").unwrap_or(&usual),
            &context,
        )?)
    }

    /// Ends an answer by saying what it was about.
    pub(super) fn close(&self) {
        self.meter.clear();
        remark!("{}", self.scope);
    }
}
