//! A job of listed positions: its keys as a file has them, and as a manifest records them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::board;
use crate::games::facts::Representation;
use crate::games::humanize::grouped;
use crate::games::misere::Universe;
use crate::language::{Context, Expression, Settings};
use crate::positions::rules_keys::{self, VERSION_OF_PLAY, VERSION_OF_RULES};
use crate::query::{GameList, Label, Parameters, RowSource};
use crate::rules::{AnyRules, Board, Definition, Origin, Positions};
use crate::runtime::job_file::{Entries, JobFile};
use crate::runtime::storage::{Identity, Manifest};
use crate::runtime::{Result, conditions, refuse};

/// A job has about this many units, unless they would then have more rows than the next.
const UNITS: u64 = 64;
const MOST_UNIT_ROWS: u64 = 1 << 13;
const MOST_ROWS: u64 = 1_000_000_000;

#[derive(Clone)]
pub(crate) struct ListedJob {
    keys: Keys,
    /// Those of its first row.
    pub(super) rules: AnyRules,
    representation: Representation,
    /// Its rows, unless a program gave them and is gone.
    list: Option<Arc<GameList>>,
}

/// What a manifest says that it holds. The keys and their order are the format's.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    listed: Keys,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    /// Its name, which may mention parameters.
    ruleset: String,
    rules: Option<Definition>,
    own_ruleset: bool,
    /// The template and the parameters of a family.
    position: Option<String>,
    parameters: Vec<String>,
    /// For any other list, the hash of its entries.
    list_hash: Option<String>,
    entries: u64,
    labels: Vec<Label>,
    keep: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    only_outcomes: bool,
    /// From version 5. These are left out if they are not set, so older jobs keep their identity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    board: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    misere_universe: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    loopy: bool,
}

/// Refuses the keys that do not go with the others.
fn check_keys(file: &JobFile<'_>) -> Result<()> {
    const SHARED: &[&str] = &["ruleset", "rules", "keep", "store", "play", "universe"];
    let is_board = !file.keys().any(|key| ListedJob::KEYS.contains(&key));
    let own = if is_board { &["board", "regions"] } else { ListedJob::KEYS };
    let is_wrong = |key: &&str| !own.contains(key) && !SHARED.contains(key);
    if is_board && (file.flag("regions")? || file.get("max_cells").is_some()) {
        let key = if file.flag("regions")? { "regions" } else { "max_cells" };
        let problem = "regions are listed only in normal play, and only if it must end";
        return Err(file.error(key, problem, "take all the positions of a board"));
    } else if let Some(key) = file.keys().find(is_wrong) {
        let others = if is_board { "a ruleset" } else { "`position` and `for`" };
        let fix =
            if key == "family" { "write universe = \"dicotic\", say" } else { "remove this line" };
        return Err(file.error(key, &format!("`{key}` does not go with {others}"), fix));
    }
    Ok(())
}

/// The board of a job that has no other positions.
fn read_board(file: &JobFile<'_>, rules: &AnyRules) -> Result<String> {
    let board = rules_keys::parsed(file, "board", |text| Board::parse(rules, text))?;
    let positions = Positions::new(rules.clone(), board, false, None)
        .map_err(|error| file.error(error.key, &error.problem, error.fix))?;
    Ok(positions.board.expect("only regions can lack a board").to_string())
}

/// A list that has only the rows which meet a job's condition.
fn keeping(list: GameList, keep: Option<&String>) -> Result<Arc<GameList>> {
    let keep = keep.map(|keep| conditions::check(keep, &list.context(), false)).transpose()?;
    keep.as_ref()
        .map_or(Ok(()), |keep: &Expression| keep.check_temperatures(Settings::default()))?;
    Ok(list.keeping(keep).into())
}

fn stores_only_outcomes(file: &JobFile<'_>) -> Result<bool> {
    match file
        .get("store")
        .map(|it| it.as_str().unwrap_or_default().trim().to_lowercase())
        .as_deref()
    {
        None | Some("value" | "values") => Ok(false),
        Some("outcome" | "outcomes") => Ok(true),
        Some(_) => {
            let problem = "`store` is \"outcome\" or \"value\"";
            Err(file.error("store", problem, "write store = \"outcome\" to find only who wins"))
        }
    }
}

impl ListedJob {
    /// The keys that only such a job has. The last four are only ever written by a program.
    pub(crate) const KEYS: &[&str] =
        &["position", "for", "own_ruleset", "own_loopy", "list_hash", "entries"];

    /// Reads a file that has some of [`Self::KEYS`], or else a board.
    pub(crate) fn read(file: &JobFile<'_>) -> Result<Self> {
        check_keys(file)?;
        let texts = file.texts("for", "[\"n=1..30\"]")?;
        let parameters = Parameters::new(&texts).map_err(|error| file.locate("for", error))?;
        let name = rules_keys::text(file, "ruleset").filter(|_| !texts.is_empty());
        let varying = name.map(|name| parameters.in_ruleset(&name)).transpose()?.flatten();
        let first_name = varying.as_ref().map(|it| parameters.fill_first(it)).transpose()?;
        let rules = rules_keys::read(file, first_name, Self::KEYS)?;
        let mut keys = Keys {
            ruleset: varying.map_or_else(|| rules.to_string(), |template| template.to_string()),
            position: rules_keys::text(file, "position"),
            parameters: parameters.texts().collect(),
            list_hash: rules_keys::text(file, "list_hash"),
            entries: file.get("entries").and_then(Value::as_integer).unwrap_or(0).unsigned_abs(),
            keep: file.condition("keep", "temperature >= 2")?,
            only_outcomes: stores_only_outcomes(file)?,
            misere_universe: rules_keys::universe(file)?.map(|it| it.to_string()),
            ..Keys::default()
        };
        if keys.position.is_none() && keys.list_hash.is_none() {
            if let Some(key) = file.keys().find(|key| Self::KEYS.contains(key)) {
                let fix = "add a line such as position = \"(xo)^n\"";
                return Err(file.error(key, &format!("`{key}` needs a position"), fix));
            }
            keys.board = Some(read_board(file, &rules)?);
        }
        let places = file.places(&[("keep", &keys.keep), ("position", &keys.position)]);
        Self::new(keys, rules).map_err(|error| places.locate(error))
    }

    /// The job with these keys. Those that follow from the others are filled in.
    fn new(mut keys: Keys, rules: AnyRules) -> Result<Self> {
        keys.rules = rules_keys::definition(&rules);
        keys.own_ruleset = rules.description().origin == Origin::Program;
        keys.loopy = rules.description().is_loopy;
        if keys.loopy && keys.only_outcomes {
            refuse!(
                "who wins a loopy position is found from its value, so a job of {rules} stores that\nhelp: leave out `store`"
            );
        }
        let play = match keys.misere_universe.as_deref().map(Universe::named) {
            None => Representation::Values,
            Some(Some(universe)) => Representation::Misere(universe),
            Some(None) => refuse!("the job's universe is unknown"),
        };
        let context = Context::new(play).reading_positions(rules.clone())?;
        let job = Self { keys, rules, representation: context.representation, list: None };
        let Self { keys, rules, .. } = &job;
        let list = if let Some(position) = &keys.position {
            let parameters = Parameters::new(&keys.parameters)?;
            let varying =
                if keys.rules.is_none() { parameters.in_ruleset(&keys.ruleset)? } else { None };
            GameList::family(position, parameters, context, varying)?
        } else if let Some(text) = &keys.board {
            let positions = Board::parse(rules, text)
                .ok()
                .and_then(|board| Positions::new(rules.clone(), Some(board), false, None).ok());
            let Some(positions) = positions else { refuse!("{rules} has no board {text}") };
            board::list(positions, context)?
        } else {
            return Ok(job);
        };
        job.with_list(list)
    }

    fn with_list(mut self, list: GameList) -> Result<Self> {
        let keys = &mut self.keys;
        keys.entries = list.entries().len();
        keys.labels = list.labels().into();
        if keys.entries > MOST_ROWS {
            refuse!("a job lists at most {} positions", grouped(MOST_ROWS));
        }
        let list = keeping(list.with_only_outcomes(keys.only_outcomes), keys.keep.as_ref())?;
        Ok(Self { list: Some(list), ..self })
    }

    /// The job of the positions in a list that a program has made.
    pub(crate) fn of_given(list: GameList, keep: Option<&str>) -> Result<Self> {
        let Context { ruleset: Some(rules), has_only_outcomes, representation, .. } =
            list.context()
        else {
            refuse!("a list is stored only if it has a ruleset, and these are games");
        };
        let keys = Keys {
            ruleset: rules.to_string(),
            list_hash: Some(list.hash()?.to_string()),
            keep: keep.map(|keep| keep.split_whitespace().join(" ")),
            only_outcomes: has_only_outcomes,
            misere_universe: representation.universe().map(|it| it.to_string()),
            ..Keys::default()
        };
        Self::new(keys, rules)?.with_list(list)
    }

    /// The job that a manifest records, if it is of this kind.
    pub(crate) fn of_manifest(manifest: &Manifest) -> Option<Self> {
        let keys = manifest.identity.subject::<Subject>()?.listed;
        let rules = if keys.own_ruleset {
            AnyRules::absent(&keys.ruleset, keys.loopy)
        } else {
            let parameters = Parameters::new(&keys.parameters).ok()?;
            let name = parameters.in_ruleset(&keys.ruleset).ok().flatten();
            let name = name.and_then(|template| parameters.fill_first(&template).ok());
            rules_keys::stored(
                name.as_ref().unwrap_or(&keys.ruleset),
                keys.rules.as_ref(),
                keys.loopy,
            )?
        };
        Self::new(keys, rules).ok()
    }

    pub(super) fn manifest(&self) -> Manifest {
        let units = self.keys.entries.div_ceil(self.unit_rows()) as usize;
        let subject = Subject { listed: self.keys.clone() };
        let is_normal = self.representation == Representation::Values;
        let version = if is_normal { VERSION_OF_RULES } else { VERSION_OF_PLAY };
        Manifest::begun(version, Identity::new(&subject, units, self.unit_rows() as u32))
    }

    fn unit_rows(&self) -> u64 {
        self.keys.entries.div_ceil(UNITS).clamp(1, MOST_UNIT_ROWS)
    }

    /// The places of a unit's entries.
    pub(super) fn places(&self, unit: usize) -> Range<u64> {
        let start = unit as u64 * self.unit_rows();
        start..self.keys.entries.min(start + self.unit_rows())
    }

    pub(crate) fn entries(&self) -> Entries {
        let Keys { ruleset, own_ruleset, position, parameters, list_hash, entries, keep, .. } =
            self.keys.clone();
        let mut all = rules_keys::entries(&self.rules, &ruleset);
        all.extend([
            ("own_ruleset", own_ruleset.then(|| true.into())),
            ("own_loopy", (own_ruleset && self.keys.loopy).then(|| true.into())),
            ("play", self.keys.misere_universe.as_ref().map(|_| "misere".into())),
            ("universe", self.keys.misere_universe.clone().map(Value::from)),
            ("board", self.keys.board.clone().map(Value::from)),
            ("position", position.map(Value::from)),
            ("for", (!parameters.is_empty()).then(|| parameters.into())),
            ("entries", list_hash.is_some().then(|| (entries as i64).into())),
            ("list_hash", list_hash.map(Value::from)),
            ("keep", keep.map(Value::from)),
            ("store", self.keys.only_outcomes.then(|| "outcome".into())),
        ]);
        all
    }

    pub(super) fn labels(&self) -> &[Label] {
        &self.keys.labels
    }

    pub(super) fn has_only_outcomes(&self) -> bool {
        self.keys.only_outcomes
    }

    pub(super) fn has_keep(&self) -> bool {
        self.keys.keep.is_some()
    }

    /// How its entries are read.
    pub(super) fn reading(&self) -> Context {
        let has_only_outcomes = self.keys.only_outcomes;
        let ruleset = Some(self.rules.clone());
        Context { ruleset, has_only_outcomes, ..Context::new(self.representation) }
    }

    /// What expressions about its rows may mention.
    pub(crate) fn context(&self) -> Context {
        GameList::with_labels(self.reading(), self.keys.labels.clone()).context()
    }

    pub(super) fn list(&self) -> Result<&Arc<GameList>> {
        match &self.list {
            Some(list) => Ok(list),
            None => refuse!(
                "only the program that listed {self} can make their rows\nhelp: run that program again"
            ),
        }
    }
}

/// Says in words what the rows are.
impl fmt::Display for ListedJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.list.as_ref().filter(|_| self.keys.list_hash.is_none()) {
            Some(list) => f.write_str(&list.scope)?,
            None => write!(f, "{} given positions of {}", grouped(self.keys.entries), self.rules)?,
        }
        f.write_str(&self.representation.misere_clause())?;
        self.keys.keep.as_ref().map_or(Ok(()), |keep| write!(f, ", keeping only {keep}"))
    }
}

impl fmt::Debug for ListedJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keys.fmt(f)
    }
}
