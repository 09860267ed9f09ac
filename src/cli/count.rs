//! `gamecensus count`.

use std::path::PathBuf;

use super::arguments::Resources;
use super::meter::Meter;
use super::output::{Output, heading, remark};
use super::selection::{hint, plain_list};
use crate::census::{Question, count};
use crate::error::Result;
use crate::expr::{Expression, Kind, Settings, Type};
use crate::job;
use crate::report::Heading;

/// Count a job's games exactly, without listing them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gamecensus count day4-2x2 --by temperature
  gamecensus count day4-2x2 --by birthday,outcome --where 'mean = 0'
  gamecensus count players4-day2 --by loser_set")]
pub(super) struct Args {
    /// A job file, or the name of a ready job such as day4-3x3
    job: PathBuf,
    /// Count for each value of these expressions, which may use the stored columns
    #[arg(long, value_name = "LIST")]
    by: Option<String>,
    /// Count only the games for which this is true
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, resources: &Resources) -> Result<()> {
        let (_, job) = job::load(&self.job)?;
        let keys = self
            .by
            .as_ref()
            .map(|by| plain_list("--by", by, &job.context()))
            .transpose()?
            .unwrap_or_default();
        let filter = self
            .filter
            .as_ref()
            .map(|text| Expression::of_type(text, &job.context(), Type::Bool))
            .transpose()?;
        let settings = self.output.settings();
        hint(job.keep_expression()?.as_ref(), &job, Settings::default());
        hint(filter.as_ref(), &job, settings);
        let question = Question {
            job: &job,
            keys: keys.iter().map(|key| &key.expression).collect(),
            filter: filter.as_ref(),
            settings,
        };
        let mut census = count(&question, resources.budget(), &Meter::new(""))?;
        if keys.is_empty() {
            census.counts.entry(Vec::new()).or_default();
        }
        let mut scope = format!("Exact counts, exhaustive over {job}");
        self.filter.iter().for_each(|text| scope += &format!("\nRows where {text}"));
        if census.numbers_only {
            scope += "\nOnly the number games are shown: the count of the other forms has more than 300,000 digits";
        }
        let headings =
            keys.iter().map(heading).chain([Heading::new("count", Kind::Integer)]).collect();
        self.output.print(
            headings,
            census.counts.into_iter().map(|(keys, count)| [keys, vec![count.into()]].concat()),
            &scope,
        )?;
        remark!("{scope}");
        Ok(())
    }
}
