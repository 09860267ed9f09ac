//! Every game born by a day, counted from the down-sets of the day before.
//!
//! A game `G` is a pair of down-sets: the earlier games `<= G`, and those `<= -G`. Two down-sets
//! with joins `x` and `y` are such a pair exactly when `x <= -y`. So it is enough to count the
//! down-sets by their join, and, for thermographs, by their scaffold.
//!
//! | module | its job |
//! |---|---|
//! | `fibres`, `scaffolds` | the order of elimination, and the classes of walls |
//! | `units` | the count as work that can be stopped, resumed and shared out |
//! | `kept` | the folder of that work |
//! | `census` | from the counts of down-sets to the counts of games |
//! | `identities` | what those counts must satisfy |

mod census;
mod fibres;
mod identities;
mod kept;
mod scaffolds;
#[cfg(test)]
mod tests;
mod units;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::tally::Ledger;
use super::{EarlierGames, Question};
use crate::birthday::family::Tally;
use crate::birthday::job::Job;
use crate::birthday::posets::exact::ExactError;
use crate::games::facts::{Facts, ValueFacts};
use crate::games::{Outcome, Thermograph};
use crate::language::{Fault, Reads};
use crate::runtime::{Engine, Error, Result};
pub(crate) use kept::KeptCount;
use scaffolds::Scaffolds;
pub(crate) use units::DayCount;

/// The columns that the join of a down-set decides. The others that can be counted need its scaffold.
const PLAIN_COLUMNS: [&str; 2] = ["birthday", "outcome"];
/// The stored columns that neither decides.
const UNKNOWN_COLUMNS: [&str; 3] = ["nimber", "nim_value", "dicotic"];

impl From<ExactError> for Error {
    fn from(error: ExactError) -> Self {
        match error {
            ExactError::Cancelled => Self::Cancelled,
            error => Self::Failed(error.to_string()),
        }
    }
}

/// Whether a job, leaving its `keep` aside, has every game of a day that can be counted here.
/// Before day 2, the join of a down-set does not tell whether it holds 0.
pub(crate) fn is_whole_day(job: &Job) -> bool {
    let is_unlimited =
        job.bounds.max_options.is_none() && job.options_by(job.day()) == Job::all(job.day());
    is_unlimited && (2..=4).contains(&job.day())
}

/// What the folder of a count says that it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CountSubject {
    #[serde(with = "crate::birthday::job::stored")]
    pub count: Job,
    /// For each thermograph in turn, `1` if its games are counted and `0` if not.
    /// With none, all the games are counted, but not by thermograph.
    thermographs: Option<String>,
}

impl CountSubject {
    fn wanted(&self) -> Option<Vec<bool>> {
        Some(self.thermographs.as_ref()?.chars().map(|digit| digit == '1').collect())
    }

    /// Whether it counts every game.
    fn is_total(&self) -> bool {
        self.wanted().is_none_or(|wanted| !wanted.contains(&false))
    }

    /// Whether it can answer whatever `other` can.
    fn covers(&self, other: &Self) -> bool {
        let has_enough = match (self.wanted(), other.wanted()) {
            (_, None) => self.is_total(),
            (None, Some(_)) => false,
            (Some(own), Some(other)) => own.iter().zip(other).all(|(&own, other)| own || !other),
        };
        self.count == other.count && has_enough
    }

    /// What it is, in words.
    pub(crate) fn kind(&self) -> &'static str {
        match &self.thermographs {
            None => "exact count",
            Some(_) if self.is_total() => "exact count by thermograph",
            Some(_) => "exact count of some thermographs",
        }
    }

    /// The end of the usual name of its folder. Different work gets different names.
    fn suffix(&self) -> String {
        match &self.thermographs {
            None => "count".into(),
            Some(_) if self.is_total() => "count-thermographs".into(),
            Some(digits) => format!("count-{}", &blake3::hash(digits.as_bytes()).to_hex()[..8]),
        }
    }
}

/// The earlier games that are `<=` one of them. Games are named by their places in the base.
pub(crate) struct Interval {
    pub game: String,
    pub negative: usize,
    /// The greatest games below it.
    pub covers: Vec<usize>,
    pub down_sets: u128,
}

/// A day, with all that is known of it before any counting.
pub(crate) struct WholeDay {
    earlier: EarlierGames,
    scaffolds: Scaffolds,
}

impl WholeDay {
    pub(crate) fn new(day: u32, engine: &Engine) -> Result<Self> {
        let earlier = EarlierGames::new(day, engine)?;
        Ok(Self { scaffolds: Scaffolds::new(&earlier)?, earlier })
    }

    /// The least work that answers a question.
    fn subject_for(&self, question: &Question<'_>) -> Result<CountSubject> {
        if let Some(obstacle) = question.obstacle_if_only(Reads::FACTS)? {
            return Err(obstacle);
        }
        let keep = question.job.keep_expression()?;
        let mut by_thermograph = false;
        for expression in question.grouping.expressions().chain(question.filter).chain(&keep) {
            let columns = expression.columns().collect_vec();
            if let Some(column) = columns.iter().find(|column| UNKNOWN_COLUMNS.contains(column)) {
                let fault = Fault::new(format!("`{column}` cannot be counted over a whole day"));
                let help =
                    "such a count knows birthday, outcome, and whatever the thermograph decides";
                return Err(expression.blame(fault).help(help).into());
            }
            by_thermograph |= columns.iter().any(|column| !PLAIN_COLUMNS.contains(column));
        }
        let thermographs =
            by_thermograph.then(|| self.wanted_thermographs(question)).transpose()?;
        Ok(CountSubject { count: Job::all(self.day()), thermographs })
    }

    /// For each thermograph, `1` if the question keeps its games with any outcome, and `0` if not.
    fn wanted_thermographs(&self, question: &Question<'_>) -> Result<String> {
        Ledger::new(question, 0)?.tally(|tally| {
            let mut digits = String::new();
            for thermograph in &self.scaffolds.thermographs {
                let mut is_wanted = false;
                for (left, right) in [false, true].into_iter().cartesian_product([false, true]) {
                    let facts = self.new_games(Outcome::new(left, right), thermograph);
                    is_wanted |= tally.keeps(&facts)?;
                }
                digits.push(if is_wanted { '1' } else { '0' });
            }
            Ok(digits)
        })
    }

    fn day(&self) -> u32 {
        self.earlier.job.day()
    }

    /// The facts of some games born on this very day. No question reads the [`UNKNOWN_COLUMNS`].
    fn new_games(&self, outcome: Outcome, thermograph: &Thermograph) -> Facts {
        let value =
            ValueFacts { outcome, thermograph: thermograph.clone(), nimber: false, dicotic: false };
        Facts { value: Some(value), ..Facts::born_on(self.day()) }
    }
}
