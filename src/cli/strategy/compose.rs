//! `gamecensus strategy compose`.

use std::path::Path;

use itertools::Itertools;

use super::display::Display;
use super::file;
use super::names::Names;
use crate::Notation;
use crate::cli::output::{quoted, remark};
use crate::error::{Error, Result, refuse};
use crate::strategy::{Arrow, Category};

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
    pub(super) fn run(self, category: &mut Category<'_>) -> Result<()> {
        self.display.validate()?;
        let (first, second) = match self.operands.iter().map(|it| it.trim_start()).collect_vec()[..]
        {
            [a, b, c] => (find(category, a, b)?, find(category, b, c)?),
            [first, second] => {
                (file::read(category, Path::new(first))?, file::read(category, Path::new(second))?)
            }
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

fn find(category: &mut Category<'_>, source: &str, target: &str) -> Result<Arrow> {
    let sums = (category.parse(source)?, category.parse(target)?);
    category.arrow(&sums.0, &sums.1)?.ok_or_else(|| {
        Error::Input(format!(
            "there is no arrow from {source} to {target}, as {source} <= {target} is false\nhelp: `gamecensus strategy show {} {}` shows Right's refutation",
            quoted(source),
            quoted(target)
        ))
    })
}
