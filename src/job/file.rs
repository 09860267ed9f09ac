//! Reading a job file, with errors that name the file, the line and the fix.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use toml::{Spanned, Value};

use super::{Family, Job};
use crate::error::{Error, Result, refuse};
use crate::multiplayer::MAX_PLAYERS;

const KEYS: [&str; 6] = ["players", "family", "day", "max_options", "hereditary", "keep"];
const MAX_DAY: i64 = 200;

struct File<'a> {
    name: &'a str,
    text: &'a str,
    entries: BTreeMap<Spanned<String>, Value>,
}

impl Job {
    /// Reads the text of a job file. `name` is for messages.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        // Word processors change quotes and spaces.
        let text = &text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        let mut file = File { name, text, entries: BTreeMap::new() };
        file.entries = toml::from_str(text).map_err(|error: toml::de::Error| {
            let fix = "write one `key = value` on each line, with text in quotes: family = \"all\"";
            file.error_at(error.span().map_or(0, |span| span.start), error.message().trim(), fix)
        })?;
        file.job()
    }
}

fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let typed = typed.to_lowercase().replace("birthday", "day");
    let likeness = |name: &str| strsim::jaro_winkler(name, &typed);
    let best = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let guess =
        best.filter(|best| likeness(best) > 0.75).map(|best| format!("did you mean `{best}`? "));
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

    fn error_at(&self, offset: usize, problem: &str, fix: &str) -> Error {
        let line = self.line(offset);
        let shown: String =
            self.text.lines().nth(line - 1).unwrap_or("").chars().take(120).collect();
        Error::Input(format!(
            "{}, line {line}: {problem}\n{line:>3} | {shown}\nhelp: {fix}",
            self.name
        ))
    }

    fn offset(&self, key: &str) -> usize {
        self.entries.get_key_value(key).map_or(0, |(key, _)| key.span().start)
    }

    fn error(&self, key: &str, problem: &str, fix: &str) -> Error {
        self.error_at(self.offset(key), problem, fix)
    }

    fn whole(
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
        if let Some(key) =
            self.entries.keys().map(Spanned::get_ref).find(|key| !KEYS.contains(&key.as_str()))
        {
            return Err(self.error(
                key,
                &format!("there is no key `{key}`"),
                &nearest(key, KEYS.into_iter()),
            ));
        }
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
        let keep = match self.entries.get("keep").map(Value::as_str) {
            Some(None) => {
                return Err(self.error(
                    "keep",
                    "`keep` is a condition in quotes",
                    "write, for example, keep = \"temperature >= 2\"",
                ));
            }
            given => given.flatten().map(|keep| keep.split_whitespace().join(" ")),
        };
        let Some(day) = self.entries.get("day") else {
            refuse!("{}: the key `day` is missing\nhelp: add a line such as day = 3", self.name);
        };
        let day = self.whole("day", day, 0..=MAX_DAY, "3")? as u32;
        let job = Job { players, family, day, max_options, hereditary, keep };
        job.keep_expression()
            .map_err(|error| error.at(self.name, self.line(self.offset("keep"))))?;
        Ok(job)
    }

    fn family(&self, players: usize) -> Result<Family> {
        let Some(given) = self.entries.get("family") else {
            return Ok(if players == 2 { Family::All } else { Family::Forms });
        };
        let typed =
            given.as_str().unwrap_or_default().trim().to_lowercase().replace([' ', '_'], "-");
        let name = match &*typed {
            "all-small" | "allsmall" | "dicot" | "dicots" => "dicotic",
            "number" => "numbers",
            "form" => "forms",
            name => name,
        };
        match Family::NAMES.iter().find(|known| known.0 == name) {
            Some(&(_, family))
                if players == 2 || matches!(family, Family::Numbers | Family::Forms) =>
            {
                Ok(family)
            }
            Some(_) => Err(self.error(
                "family",
                &format!("the family {given} has two players only, and this job has {players}"),
                "write family = \"forms\" or family = \"numbers\"",
            )),
            None => Err(self.error(
                "family",
                &format!("there is no family {given}"),
                &nearest(name, Family::NAMES.iter().map(|known| known.0)),
            )),
        }
    }

    fn max_options(&self, players: usize, family: Family) -> Result<Option<Vec<usize>>> {
        const KEY: &str = "max_options";
        let example = format!("{:?}", vec![1; players]);
        let limit = |value| self.whole(KEY, value, 0..=i32::MAX.into(), &example);
        match self.entries.get(KEY) {
            None => Ok(None),
            Some(_) if family == Family::Numbers && players > 2 => Err(self.error(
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
