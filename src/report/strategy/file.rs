//! The strategy file: JSON with a table of forms and a table of nodes, which refer to each other by
//! index. docs/guide/strategies.md describes each key.
//!
//! The tables keep the file flat however deep the game is, and hold each shared part once. Nothing
//! in a file is trusted: an arrow is checked against every line of play as it is read.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use super::{Names, title};
use crate::games::humanize::grouped;
use crate::games::limit::with_stack;
use crate::games::multiplayer::{Form, Forms};
use crate::games::strategy::{
    self, Arrow, Category, Exchange, Flaw, LosingLine, Move, Node, Strategy, after,
};
use crate::games::{Limit, Notation, Player};

const FORMAT: &str = "gamecensus-strategy";
const VERSION: u64 = 1;
/// No larger file is written or read.
pub(crate) const MOST_BYTES: usize = 1 << 26;
/// Of a longer line of play, only this many of the last moves are shown.
const LONGEST_LINE: usize = 200;

/// Why a text gives no arrow.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("this is not a strategy file: {0}")]
    Malformed(String),
    #[error("this file has version {0}, and this program reads version {VERSION}")]
    Version(u64),
    #[error("this is no arrow, as {0}\nhelp: an arrow is a strategy for Left when Right starts")]
    NoArrow(&'static str),
    #[error("there is no form {0}")]
    NoForm(usize),
    #[error("form {0} has an option that is not listed before it")]
    NoOption(usize),
    /// Its forms do not fit together, or its strategy loses.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Strategy(#[from] strategy::Error),
    #[error(transparent)]
    Limit(#[from] Limit),
}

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
    winner: Winner,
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

#[derive(PartialEq, Deserialize)]
enum Winner {
    Left,
    Right,
}

type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// The index of a form in the table. A new form is added, after its options.
fn place(forms: &Forms<'_>, table: &mut Numbered<Form>, form: Form) -> usize {
    table.get_index_of(&form).unwrap_or_else(|| {
        for option in forms.options(form, 0).chain(forms.options(form, 1)) {
            with_stack(|| place(forms, table, option));
        }
        table.insert_full(form).0
    })
}

/// The text for a strategy whose last components are the negatives of `source`.
pub(crate) fn to_json(
    category: &mut Category<'_>,
    source: &[Form],
    strategy: &Strategy,
) -> Result<String, strategy::Error> {
    let names = &mut Names::new(Notation::Ascii);
    let forms = &mut Numbered::default();
    let mut places =
        |sum: &[Form]| sum.iter().map(|&form| place(&category.forms, forms, form)).collect_vec();
    let source = places(source);
    let target = places(&strategy.sum[..strategy.sum.len() - source.len()]);
    let mut entry = |Move { component, to }| {
        format!(r#"{{"component": {component}, "to": {}}}"#, place(&category.forms, forms, to))
    };
    let opening = strategy.opening.map_or("null".into(), &mut entry);

    let mut reached = Numbered::from_iter([strategy.node]);
    let mut nodes = Vec::new();
    while let Some(&node) = reached.get_index(nodes.len()) {
        let mut exchanges = category.nodes.exchanges(node).iter().map(|exchange| {
            let attack = entry(exchange.attack);
            let reply = entry(exchange.reply);
            let next = reached.insert_full(exchange.next).0;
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
        return Err(strategy::Error::TooLarge(format!(
            "the strategy is too large to write: it has {} bytes of JSON, and the limit is {}",
            grouped(text.len()),
            grouped(MOST_BYTES)
        )));
    }
    Ok(text)
}

/// The arrow in the text of a file, once it is checked that it wins.
pub(crate) fn read_arrow(category: &mut Category<'_>, text: &str) -> Result<Arrow, FileError> {
    let malformed = |error: serde_json::Error| FileError::Malformed(error.to_string());
    let Header { format, version } = serde_json::from_str(text).map_err(malformed)?;
    if format != FORMAT {
        return Err(FileError::Malformed(format!("its format is not {FORMAT}")));
    }
    if version != VERSION {
        return Err(FileError::Version(version));
    }
    serde_json::from_str::<Document>(text).map_err(malformed)?.arrow(category)
}

impl Document {
    fn arrow(&self, category: &mut Category<'_>) -> Result<Arrow, FileError> {
        if self.winner == Winner::Right {
            return Err(FileError::NoArrow("Right wins"));
        }
        if self.opening.is_some() {
            return Err(FileError::NoArrow("Left starts"));
        }
        let mut forms = Vec::new();
        for (place, entry) in self.forms.iter().enumerate() {
            let options = |places| look_up(&forms, places).or(Err(FileError::NoOption(place)));
            let form = category.forms.form(&[options(&entry.left)?, options(&entry.right)?]);
            forms.push(form.map_err(|error| FileError::Invalid(error.to_string()))?);
        }
        let source = look_up(&forms, &self.source)?;
        let target = look_up(&forms, &self.target)?;
        let sum = category.difference(&source, &target)?;

        // A move to an unlisted form gets an impossible component, so the checker finds it illegal.
        let step = |MoveEntry { component, to }| match forms.get(to) {
            Some(&to) => Move { component, to },
            None => Move { component: UNLISTED, to: category.forms.zero() },
        };
        let exchange = |entry: &ExchangeEntry| Exchange {
            attack: step(entry.attack),
            reply: step(entry.reply),
            next: Node(entry.next),
        };
        let table = self.nodes.iter().map(|node| node.iter().map(exchange).collect()).collect_vec();
        let claim = Strategy { sum, winner: Player::Left, opening: None, node: Node(self.root) };
        if let Some(losing) = category.losing_line(&claim, &table)? {
            return Err(FileError::Invalid(describe(category, &claim.sum, &losing)?));
        }
        Ok(Arrow { source: source.into(), strategy: category.adopt(claim, &table)? })
    }
}

/// The component of a move to a form that the file does not list.
const UNLISTED: usize = usize::MAX;

fn look_up(forms: &[Form], places: &[usize]) -> Result<Vec<Form>, FileError> {
    places.iter().map(|&place| forms.get(place).copied().ok_or(FileError::NoForm(place))).collect()
}

/// The line of play that breaks a strategy for Left, move by move.
fn describe(
    category: &mut Category<'_>,
    start: &[Form],
    losing: &LosingLine,
) -> Result<String, Limit> {
    let names = &mut Names::new(Notation::Ascii);
    let mut text = String::from("the strategy does not win, as this line of play shows\n  ");
    text += &names.sum(category, start, None)?;
    let mut sum = start.to_vec();
    let mut mover = Player::Right;
    let skipped = losing.line.len().saturating_sub(LONGEST_LINE);
    if skipped > 0 {
        text += &format!("\n  ({} moves are left out)", grouped(skipped));
    }
    for (index, &step) in losing.line.iter().enumerate() {
        sum = after(&sum, step).into_vec();
        if index >= skipped {
            let reached = names.sum(category, &sum, Some(step.component))?;
            text += &format!("\n  {}: {reached}", title(mover));
        }
        mover = mover.opponent();
    }
    let mover = title(mover);
    let flaw = match losing.flaw {
        Flaw::Unanswered => "it has no reply for Left".into(),
        Flaw::Repeated => "it has more than one reply for Left".into(),
        Flaw::Dangling(Node(node)) => format!("it goes on at node {node}, which does not exist"),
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
