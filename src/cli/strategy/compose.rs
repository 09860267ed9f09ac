//! `gamecensus strategy compose`.

use std::fs::File;
use std::io::{self, Read};

use itertools::Itertools;

use super::display::Display;
use crate::cli::output::{quoted, remark};
use crate::cli::ruleset::GameReader;
use crate::games::Notation;
use crate::games::humanize::grouped;
use crate::games::notation::decode;
use crate::games::strategy::{Arrow, Category};
use crate::report::strategy::{FileError, MOST_BYTES, Names, read_arrow};
use crate::runtime::{Error, Result, refuse};

/// Compose an arrow from A to B with one from B to C, by Joyal's construction
#[derive(clap::Args)]
#[command(
    override_usage = "gamecensus strategy compose [OPTIONS] <A> <B> <C>
       gamecensus strategy compose [OPTIONS] <FIRST.json> <SECOND.json>",
    after_help = "Examples:
  gamecensus strategy compose -1 '*' 1
  gamecensus strategy show '*+*' 0 --out there.json
  gamecensus strategy show 0 '*+*' --out back.json
  gamecensus strategy compose there.json back.json"
)]
pub(super) struct Args {
    /// Three games, or two files that `strategy show` wrote as JSON. One file may be - for stdin
    #[arg(value_name = "GAME|FILE", required = true)]
    operands: Vec<String>,
    #[command(flatten)]
    display: Display,
}

impl Args {
    pub(super) fn run(
        self,
        category: &mut Category<'_>,
        reader: &mut GameReader<'_>,
    ) -> Result<()> {
        self.display.validate()?;
        let (first, second) = match self.operands.iter().map(|it| it.trim_start()).collect_vec()[..]
        {
            [a, b, c] => (find(category, reader, a, b)?, find(category, reader, b, c)?),
            [first, second] => (read(category, first)?, read(category, second)?),
            ref others => {
                refuse!("expected three games or two files, but found {}", others.len())
            }
        };
        if first.target() != second.source() {
            let mut names = Names::new(Notation::Ascii);
            refuse!(
                "the first arrow ends at {}, but the second starts at {}\nhelp: they must meet in the same forms, in the same order; equal values are not enough",
                names.sum(category, first.target(), None)?,
                names.sum(category, second.source(), None)?
            );
        }
        let composite = category.compose(&first, &second)?;
        self.display.show(category, composite.source(), composite.strategy())?;
        remark!("Checked: the composite wins against every line of play");
        Ok(())
    }
}

/// Reads an arrow from a file, or from stdin for `-`.
fn read(category: &mut Category<'_>, path: &str) -> Result<Arrow> {
    let mut bytes = Vec::new();
    let mut fill = |input: &mut dyn Read| input.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    let (name, filled) = match path {
        "-" => ("stdin", fill(&mut io::stdin())),
        _ => (path, File::open(path).and_then(|mut file| fill(&mut file))),
    };
    if let Err(error) = filled {
        refuse!("cannot read {name}: {error}\nhelp: give two strategy files, or three games");
    }
    if bytes.len() > MOST_BYTES {
        refuse!("{name} is too large: the limit is {} bytes", grouped(MOST_BYTES));
    }
    match read_arrow(category, &decode(&bytes)) {
        Ok(arrow) => Ok(arrow),
        Err(error @ FileError::Malformed(_)) => refuse!(
            "{name}: {error}\nhelp: `gamecensus strategy show G H --format json` writes one"
        ),
        Err(error) => refuse!("{name}: {error}"),
    }
}

fn find(
    category: &mut Category<'_>,
    reader: &mut GameReader<'_>,
    source: &str,
    target: &str,
) -> Result<Arrow> {
    let sums = (reader.sum(source, category)?, reader.sum(target, category)?);
    let flag =
        reader.rules.iter().map(|it| format!("--ruleset {} ", quoted(&it.to_string()))).join("");
    category.arrow(&sums.0, &sums.1)?.ok_or_else(|| {
        Error::Input(format!(
            "there is no arrow from {source} to {target}, as {source} <= {target} is false\nhelp: `gamecensus strategy show {flag}{} {}` shows Right's refutation",
            quoted(source),
            quoted(target)
        ))
    })
}
