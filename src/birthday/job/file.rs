//! Reading a job file, with errors that name the file, the line and the fix.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use itertools::Itertools;
use toml::{Spanned, Value};

use super::{Job, ruleset};
use crate::birthday::family::{self, Family};
use crate::birthday::sieve::Bounds;
use crate::games::Store;
use crate::games::multiplayer::MAX_PLAYERS;
use crate::language::{Evaluator, Expression, Input, Machine, Settings, SyntaxError, Type};
use crate::runtime::{Error, Result, refuse};

const EVERY_FOLLOWER: &str = "every_follower";
const KEYS: [&str; 8] =
    ["players", "play", "family", "day", "max_options", "hereditary", EVERY_FOLLOWER, "keep"];
const MAX_DAY: i64 = 200;

pub(super) struct File<'a> {
    name: &'a str,
    text: &'a str,
    pub entries: BTreeMap<Spanned<String>, Value>,
}

/// Reads the text of a job file.
impl FromStr for Job {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read("the job", text)
    }
}

impl Job {
    /// Reads the text of a job file. `name` is for messages.
    pub(crate) fn read(name: &str, text: &str) -> Result<Self> {
        if text.contains('\0') {
            refuse!("{name} has zero bytes, so it is not UTF-8 text\nhelp: save it as UTF-8 text");
        }
        // Word processors change quotes and spaces.
        let text = &text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        let mut file = File { name, text, entries: BTreeMap::new() };
        file.entries = toml::from_str(text).map_err(|error: toml::de::Error| {
            let fix = "write one `key = value` on each line, with text in quotes: family = \"all\"";
            file.error_at(error.span().unwrap_or(0..0), error.message().trim(), fix)
        })?;
        file.job()
    }
}

fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let typed = typed.to_lowercase().replace("birthday", "day");
    let similarity = |name: &str| strsim::jaro_winkler(name, &typed);
    let best = known.clone().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let guess =
        best.filter(|best| similarity(best) > 0.75).map(|best| format!("did you mean `{best}`? "));
    format!("{}The choices are {}", guess.unwrap_or_default(), known.format(", "))
}

impl File<'_> {
    fn line(&self, offset: usize) -> usize {
        self.text.as_bytes()[..offset.min(self.text.len())]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count()
            + 1
    }

    /// An error with its caret under some bytes of the file.
    fn error_at(&self, span: Range<usize>, problem: &str, fix: &str) -> Error {
        let start = self.text.floor_char_boundary(span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let [from, to] = [start, span.end].map(|at| line.floor_char_boundary(at - line_start));
        SyntaxError::new(&line.into(), from..to, problem)
            .help(fix)
            .at(self.name, self.line(start))
            .into()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(|key| key.get_ref().as_str())
    }

    fn span(&self, key: &str) -> Range<usize> {
        self.entries.get_key_value(key).map_or(0..0, |(key, _)| key.span())
    }

    pub(super) fn error(&self, key: &str, problem: &str, fix: &str) -> Error {
        self.error_at(self.span(key), problem, fix)
    }

    pub(super) fn whole(
        &self,
        key: &str,
        value: &Value,
        range: RangeInclusive<i64>,
        example: &str,
    ) -> Result<usize> {
        let whole = value.as_integer().filter(|whole| range.contains(whole));
        whole.map(|whole| whole as usize).ok_or_else(|| {
            let problem = format!(
                "`{key}` takes a whole number from {} to {}, not {value}",
                range.start(),
                range.end()
            );
            self.error(key, &problem, &format!("write, for example, {key} = {example}"))
        })
    }

    fn job(&self) -> Result<Job> {
        let known = KEYS.into_iter().chain(ruleset::KEYS);
        if let Some(key) = self.keys().find(|key| !known.clone().contains(key)) {
            return Err(self.error(key, &format!("there is no key `{key}`"), &nearest(key, known)));
        }
        let positions = self.positions()?;
        let players = match self.entries.get("players") {
            Some(players) => self.whole("players", players, 2..=MAX_PLAYERS as i64, "3")?,
            None => 2,
        };
        let family = self.family(players)?;
        let max_options = self.max_options(players, family)?;
        let hereditary = match self.entries.get("hereditary").map(Value::as_bool) {
            Some(None) => {
                return Err(self.error(
                    "hereditary",
                    "`hereditary` is true or false",
                    "write hereditary = true, with no quotes",
                ));
            }
            // With no limit, there is nothing to inherit.
            given => given.flatten().unwrap_or(false) && max_options.is_some(),
        };
        let keep = self.condition("keep", "temperature >= 2")?;
        let every_follower = self.condition(EVERY_FOLLOWER, "temperature <= 0")?;
        let day = match self.entries.get("day") {
            Some(day) => self.whole("day", day, 0..=MAX_DAY, "3")? as u32,
            None if positions.is_some() => 0,
            None => {
                refuse!("{}: the key `day` is missing\nhelp: add a line such as day = 3", self.name)
            }
        };
        let place = |(key, text): (&str, &Option<String>)| {
            Some((text.clone()?, self.name.to_owned(), self.line(self.span(key).start)))
        };
        let conditions = [(EVERY_FOLLOWER, &every_follower), ("keep", &keep)];
        let places = conditions.into_iter().filter_map(place).collect();
        let bounds = Bounds { players, day, max_options, hereditary };
        let job = Job { family, bounds, positions, keep, every_follower, places };
        for (text, ..) in &job.places {
            Expression::of_type(text, &job.context(), Type::Bool)
                .map_err(|error| job.locate(error.into()))?;
        }
        self.check_every_follower(&job).map_err(|error| job.locate(error))?;
        Ok(job)
    }

    fn condition(&self, key: &str, example: &str) -> Result<Option<String>> {
        match self.entries.get(key).map(Value::as_str) {
            Some(None) => Err(self.error(
                key,
                &format!("`{key}` is a condition in quotes"),
                &format!("write, for example, {key} = \"{example}\""),
            )),
            given => Ok(given.flatten().map(|text| text.split_whitespace().join(" "))),
        }
    }

    /// Refuses an `every_follower` that defines no family.
    fn check_every_follower(&self, job: &Job) -> Result<()> {
        let Some(text) = &job.every_follower else { return Ok(()) };
        if job.family.has_one_form_for_each_value(job.players()) {
            let problem =
                "a value of more than two players has no canonical form, and so no followers";
            return Err(self.error(
                EVERY_FOLLOWER,
                problem,
                "use keep, or write family = \"forms\"",
            ));
        }
        let store = Store::new();
        let context = job.context();
        let condition = Expression::of_type(text, &context, Type::Bool)?;
        let mut zero = Input(0_u64.into(), context.position());
        let mut machine = Machine::new(&store, &context, Settings::default());
        if Evaluator::new(&condition).holds(&mut machine, &mut zero)? {
            return Ok(());
        }
        let problem = "0 fails this condition, and is a follower of every game, so no game is left";
        let fix = "begin it with `birthday = 0 or`, or use keep, which binds only the game itself";
        Err(self.error(EVERY_FOLLOWER, problem, fix))
    }

    fn is_misere(&self, players: usize) -> Result<bool> {
        let Some(given) = self.entries.get("play") else { return Ok(false) };
        match &*given.as_str().unwrap_or_default().trim().to_lowercase() {
            "normal" => Ok(false),
            "misere" | "misère" if players == 2 => Ok(true),
            "misere" | "misère" => {
                let problem =
                    format!("misère play has two players only, and this job has {players}");
                Err(self.error("play", &problem, "remove this line, or the line `players`"))
            }
            _ => {
                let fix = "write play = \"normal\" or play = \"misere\"";
                Err(self.error("play", &format!("there is no play {given}"), fix))
            }
        }
    }

    fn family(&self, players: usize) -> Result<&'static dyn Family> {
        let is_misere = self.is_misere(players)?;
        let families = family::of_play(is_misere).iter().copied();
        let Some(given) = self.entries.get("family") else {
            return Ok(if is_misere { family::of_play(true)[0] } else { family::usual(players) });
        };
        let typed =
            given.as_str().unwrap_or_default().trim().to_lowercase().replace([' ', '_'], "-");
        let suits = |family: &&dyn Family| family.representation(players).is_some();
        let is_named = |family: &&dyn Family| family.names().contains(&&*typed);
        let (problem, fix) = match families.clone().find(is_named) {
            Some(family) if suits(&family) => return Ok(family),
            Some(_) => {
                let choices = families
                    .filter(suits)
                    .map(|family| format!("family = \"{}\"", family.names()[0]));
                (
                    format!("the family {given} has two players only, and this job has {players}"),
                    format!("write {}", choices.format(" or ")),
                )
            }
            None if family::of_play(!is_misere).iter().any(is_named) => {
                let play = if is_misere { "normal" } else { "misere" };
                (
                    format!("the family {given} belongs to the other play"),
                    format!("write play = \"{play}\""),
                )
            }
            None => (
                format!("there is no family {given}"),
                nearest(&typed, families.map(|family| family.names()[0])),
            ),
        };
        Err(self.error("family", &problem, &fix))
    }

    fn max_options(&self, players: usize, family: &dyn Family) -> Result<Option<Vec<usize>>> {
        const KEY: &str = "max_options";
        let example = format!("{:?}", vec![1; players]);
        let limit = |value| self.whole(KEY, value, 0..=i32::MAX.into(), &example);
        match self.entries.get(KEY) {
            None => Ok(None),
            Some(_) if family.has_one_form_for_each_value(players) => Err(self.error(
                KEY,
                "a value of more than two players has no canonical form whose options could be limited",
                "remove this line, or write family = \"forms\"",
            )),
            Some(Value::Array(limits)) if limits.len() != players => Err(self.error(
                KEY,
                &format!("`{KEY}` needs one limit for each of the {players} players, but has {}", limits.len()),
                &format!("write {KEY} = {example}, or one number for all"),
            )),
            Some(Value::Array(limits)) => limits.iter().map(limit).collect::<Result<_>>().map(Some),
            Some(all) => Ok(Some(vec![limit(all)?; players])),
        }
    }
}
