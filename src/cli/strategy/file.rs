//! Strategies as JSON: a table of forms and a table of nodes, which refer to each other by place.
//!
//! The tables keep the file flat however deep the game is, and hold each shared part once.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use super::names::Names;
use super::{Side, title};
use crate::error::{Error, Result, refuse};
use crate::limit::with_stack;
use crate::multiplayer::{Form, Forms};
use crate::notation::decode;
use crate::progress::grouped;
use crate::strategy::{Arrow, Breach, Category, Exchange, Flaw, Move, Plan, Strategy, after};
use crate::{Limit, Notation, Player};

const FORMAT: &str = "gamecensus-strategy";
const VERSION: u64 = 1;
const MOST_BYTES: usize = 1 << 26;
/// Of a longer line of play, only this many of the last moves are shown.
const LONGEST_LINE: usize = 200;

/// What every version will begin with.
#[derive(Deserialize)]
#[serde(expecting = "a strategy, as an object")]
struct Header {
    format: String,
    version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: u64,
    source: Vec<usize>,
    target: Vec<usize>,
    winner: Side,
    opening: Option<MoveEntry>,
    root: usize,
    forms: Vec<FormEntry>,
    nodes: Vec<Vec<ExchangeEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FormEntry {
    #[serde(rename = "name")]
    _name: Option<String>,
    left: Vec<usize>,
    right: Vec<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct MoveEntry {
    component: usize,
    to: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExchangeEntry {
    #[serde(rename = "move")]
    attack: MoveEntry,
    reply: MoveEntry,
    next: usize,
}

type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// The place of a form, which comes after those of its options.
fn place(forms: &Forms<'_>, table: &mut Numbered<Form>, form: Form) -> usize {
    table.get_index_of(&form).unwrap_or_else(|| {
        for option in forms.options(form, 0).chain(forms.options(form, 1)) {
            with_stack(|| place(forms, table, option));
        }
        table.insert_full(form).0
    })
}

/// The text for a strategy whose last components are the negatives of `source`.
pub(super) fn write(
    category: &mut Category<'_>,
    source: &[Form],
    strategy: &Strategy,
) -> Result<String> {
    let (names, forms) = (&mut Names::new(Notation::Ascii), &mut Numbered::default());
    let mut places =
        |sum: &[Form]| sum.iter().map(|&form| place(&category.forms, forms, form)).collect_vec();
    let source = places(source);
    let target = places(&strategy.sum[..strategy.sum.len() - source.len()]);
    let mut entry = |Move { component, to }| {
        format!(r#"{{"component": {component}, "to": {}}}"#, place(&category.forms, forms, to))
    };
    let opening = strategy.opening.map_or("null".into(), &mut entry);

    let (mut plans, mut nodes) = (Numbered::from_iter([strategy.plan]), Vec::new());
    while let Some(&plan) = plans.get_index(nodes.len()) {
        let mut exchanges = category.plans.exchanges(plan).iter().map(|exchange| {
            let (attack, reply) = (entry(exchange.attack), entry(exchange.reply));
            let next = plans.insert_full(exchange.next).0;
            format!(r#"{{"move": {attack}, "reply": {reply}, "next": {next}}}"#)
        });
        nodes.push(format!("[{}]", exchanges.join(",\n     ")));
    }

    let mut entries = Vec::new();
    for &form in forms.iter() {
        let name = serde_json::Value::from(&*names.form(category, form)?);
        let [left, right] = [0, 1].map(|player| {
            let options = category.forms.options(form, player);
            options.filter_map(|option| forms.get_index_of(&option)).sorted().collect_vec()
        });
        entries.push(format!(r#"{{"name": {name}, "left": {left:?}, "right": {right:?}}}"#));
    }
    let text = format!(
        r#"{{
  "format": "{FORMAT}",
  "version": {VERSION},
  "source": {source:?},
  "target": {target:?},
  "winner": "{}",
  "opening": {opening},
  "root": 0,
  "forms": [
    {}
  ],
  "nodes": [
    {}
  ]
}}
"#,
        title(strategy.winner),
        entries.join(",\n    "),
        nodes.join(",\n    ")
    );
    if text.len() > MOST_BYTES {
        refuse!(
            "the strategy is too large to write: it has {} bytes of JSON, and the limit is {}",
            grouped(text.len()),
            grouped(MOST_BYTES)
        );
    }
    Ok(text)
}

/// Reads an arrow from a file, or from stdin for `-`, and checks that it wins.
pub(super) fn read(category: &mut Category<'_>, path: &Path) -> Result<Arrow> {
    let is_stdin = path.as_os_str() == "-";
    let name = if is_stdin { "stdin".into() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let mut fill = |input: &mut dyn Read| input.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    let filled = if is_stdin {
        fill(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut it| fill(&mut it))
    };
    if let Err(error) = filled {
        refuse!("cannot read {name}: {error}\nhelp: give two strategy files, or three games");
    }
    if bytes.len() > MOST_BYTES {
        refuse!("{name} is too large: the limit is {} bytes", grouped(MOST_BYTES));
    }
    parse(&decode(&bytes))
        .and_then(|document| document.arrow(category))
        .map_err(|error| Error::Input(format!("{name}: {error}")))
}

fn parse(text: &str) -> Result<Document> {
    let malformed = |problem: &dyn std::fmt::Display| {
        Error::Input(format!(
            "this is not a strategy file: {problem}\nhelp: `gamecensus strategy show G H --format json` writes one"
        ))
    };
    let Header { format, version } = serde_json::from_str(text).map_err(|it| malformed(&it))?;
    if format != FORMAT {
        return Err(malformed(&format_args!("its format is not {FORMAT}")));
    }
    if version != VERSION {
        refuse!("this file has version {version}, and this program reads version {VERSION}");
    }
    serde_json::from_str(text).map_err(|it| malformed(&it))
}

impl Document {
    fn arrow(&self, category: &mut Category<'_>) -> Result<Arrow> {
        if matches!(self.winner, Side::Right) || self.opening.is_some() {
            refuse!(
                "this is no arrow, as {}\nhelp: an arrow is a strategy for Left when Right starts",
                if matches!(self.winner, Side::Right) { "Right wins" } else { "Left starts" }
            );
        }
        let mut forms = Vec::new();
        for (place, entry) in self.forms.iter().enumerate() {
            let Ok(sides) = [&entry.left, &entry.right]
                .into_iter()
                .map(|side| look_up(&forms, side))
                .collect::<Result<Vec<_>>>()
            else {
                refuse!("form {place} has an option that is not listed before it");
            };
            forms.push(category.forms.form(&sides).map_err(|it| Error::Input(it.to_string()))?);
        }
        let (source, target) = (look_up(&forms, &self.source)?, look_up(&forms, &self.target)?);
        let sum = category.difference(&source, &target)?;

        // A move to no listed form is put in no component, where the checker finds it illegal.
        let step = |MoveEntry { component, to }| match forms.get(to) {
            Some(&to) => Move { component, to },
            None => Move { component: UNLISTED, to: category.forms.zero() },
        };
        let exchange = |entry: &ExchangeEntry| Exchange {
            attack: step(entry.attack),
            reply: step(entry.reply),
            next: Plan(entry.next),
        };
        let table = self.nodes.iter().map(|node| node.iter().map(exchange).collect()).collect_vec();
        let claim = Strategy { sum, winner: Player::Left, opening: None, plan: Plan(self.root) };
        match category.adopt(&claim, &table)? {
            Ok(strategy) => Ok(Arrow { source: source.into(), strategy }),
            Err(breach) => Err(Error::Input(describe(category, &claim.sum, &breach)?)),
        }
    }
}

/// The component of a move to a form that the file does not list.
const UNLISTED: usize = usize::MAX;

fn look_up(forms: &[Form], places: &[usize]) -> Result<Vec<Form>> {
    let form = |&place: &usize| {
        forms.get(place).copied().ok_or_else(|| Error::Input(format!("there is no form {place}")))
    };
    places.iter().map(form).collect()
}

/// The line of play that breaks a strategy for Left, move by move.
fn describe(category: &mut Category<'_>, start: &[Form], breach: &Breach) -> Result<String, Limit> {
    let names = &mut Names::new(Notation::Ascii);
    let mut text = format!(
        "the strategy does not win, as this line of play shows\n  {}",
        names.sum(category, start, None)?
    );
    let (mut sum, mut mover) = (start.to_vec(), Player::Right);
    let skipped = breach.line.len().saturating_sub(LONGEST_LINE);
    if skipped > 0 {
        text += &format!("\n  ({} moves are left out)", grouped(skipped));
    }
    for (index, &step) in breach.line.iter().enumerate() {
        sum = after(&sum, step).into_vec();
        if index >= skipped {
            let reached = names.sum(category, &sum, Some(step.component))?;
            text += &format!("\n  {}: {reached}", title(mover));
        }
        mover = mover.opponent();
    }
    let mover = title(mover);
    let flaw = match breach.flaw {
        Flaw::Unanswered => "it has no reply for Left".into(),
        Flaw::Repeated => "it has more than one reply for Left".into(),
        Flaw::Dangling(Plan(node)) => format!("it goes on at node {node}, which does not exist"),
        Flaw::Illegal(Move { component: UNLISTED, .. }) => {
            format!("it has {mover} move to a form that is not listed")
        }
        Flaw::Illegal(Move { component, to }) => match sum.get(component) {
            None => format!("it has {mover} move in component {component}, which does not exist"),
            Some(&from) => format!(
                "it has {mover} move from {} to {} in component {component}, which is not legal",
                names.form(category, from)?,
                names.form(category, to)?
            ),
        },
    };
    Ok(format!("{text}\nand here {flaw}"))
}
