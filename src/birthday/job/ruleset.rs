//! The keys of a ruleset's job: as a file has them, and as a manifest records them.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::Job;
use super::file::File;
use crate::rules::{AnyRules, Board, ParseError, Positions};
use crate::runtime::Result;

/// The keys that only a ruleset's job has. It may also have `keep`.
pub(super) const KEYS: [&str; 4] = ["ruleset", "board", "regions", "max_cells"];

impl Job {
    /// The name of its ruleset, if it lists positions rather than games by birthday. Such a job has
    /// two players and the family `all`, and its day is 0.
    pub fn ruleset(&self) -> Option<String> {
        self.positions.as_ref().map(|positions| positions.rules.to_string())
    }
}

/// Each of [`KEYS`] and its value, as a job file spells them.
pub(super) fn entries(positions: &Positions) -> [(&'static str, Option<String>); 4] {
    let quoted = |text: String| Value::from(text).to_string();
    [
        ("ruleset", Some(quoted(positions.rules.to_string()))),
        ("board", positions.board.as_ref().map(|board| quoted(board.to_string()))),
        ("regions", Some(positions.regions.to_string())),
        ("max_cells", positions.max_cells.map(|cells| cells.to_string())),
    ]
}

impl File<'_> {
    /// Reads the text under a key.
    fn parsed<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, ParseError>,
    ) -> Result<Option<T>> {
        let read = |value: &Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            parse(text.trim())
                .map_err(|typo| self.error(key, &typo.problem, &typo.help.unwrap_or_default()))
        };
        self.entries.get(key).map(read).transpose()
    }

    /// The positions that the file asks for, if it has a ruleset.
    pub(super) fn positions(&self) -> Result<Option<Positions>> {
        let mut keys = self.keys();
        let Some(rules) = self.parsed("ruleset", AnyRules::parse)? else {
            return keys.find(|key| KEYS.contains(key)).map_or(Ok(None), |key| {
                let fix = "add a line such as ruleset = \"domineering\", in place of `day`";
                Err(self.error(key, &format!("`{key}` needs a ruleset"), fix))
            });
        };
        if let Some(key) = keys.find(|key| !KEYS.contains(key) && *key != "keep") {
            let problem = format!("`{key}` is for games by birthday, and this job has a ruleset");
            return Err(self.error(key, &problem, "remove this line"));
        }
        let regions =
            self.entries.get("regions").map_or(Some(false), Value::as_bool).ok_or_else(|| {
                self.error(
                    "regions",
                    "`regions` is true or false",
                    "write regions = true, with no quotes",
                )
            })?;
        let cells =
            |value| self.whole("max_cells", value, 1..=10_000, "12").map(|cells| cells as u32);
        let max_cells = self.entries.get("max_cells").map(cells).transpose()?;
        let board = self.parsed("board", |text| Board::parse(&rules, text))?;
        let positions = Positions { rules, board, regions, max_cells };
        match positions.problem() {
            Some((key, problem, fix)) => Err(self.error(key, &problem, fix)),
            None => Ok(Some(positions)),
        }
    }
}

/// The keys and their order are the format's.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    ruleset: String,
    board: Option<String>,
    regions: bool,
    max_cells: Option<u32>,
    keep: Option<String>,
}

impl Stored {
    pub(super) fn of(job: &Job) -> Option<Self> {
        let Positions { rules, board, regions, max_cells } = job.positions.clone()?;
        let board = board.map(|board| board.to_string());
        Some(Self { ruleset: rules.to_string(), board, regions, max_cells, keep: job.keep.clone() })
    }

    pub(super) fn job(self) -> Option<Job> {
        let Self { ruleset, board, regions, max_cells, keep } = self;
        let rules = AnyRules::parse(&ruleset).ok()?;
        let board = board.map(|board| Board::parse(&rules, &board)).transpose().ok()?;
        let positions = Positions { rules, board, regions, max_cells };
        (positions.problem().is_none() && positions.excess().is_none()).then(|| Job {
            positions: Some(positions),
            keep,
            ..Job::all(0)
        })
    }
}
