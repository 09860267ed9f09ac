//! The flags that say how to show a strategy: as an indented tree, as JSON, or as a figure.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::cli::figure::{Look, has_extension, is_tikz};
use crate::cli::output::{remark, save_text};
use crate::games::Notation;
use crate::games::multiplayer::Form;
use crate::games::strategy::{self, Category, Strategy};
use crate::report::strategy::{Names, claim, outline, to_json, tree};
use crate::report::tree_figure;
use crate::runtime::{Error, Result, refuse};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum StrategyFormat {
    /// One move a line, indented
    #[default]
    #[value(alias = "table", alias = "text")]
    Tree,
    /// A file that `strategy compose` reads
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Display {
    /// How to print the strategy
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: StrategyFormat,
    /// Write a file instead: .svg, .tex for TikZ, or .json
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    look: Look,
    /// Spell the games of a tree in Unicode
    #[arg(long, value_name = "NOTATION", value_parser = ["ascii", "unicode"])]
    notation: Option<String>,
}

fn is_json(path: &Path) -> bool {
    has_extension(path, "json")
}

fn advise_json(error: strategy::Error) -> Error {
    match error {
        strategy::Error::TooLarge(problem) => Error::Input(format!(
            "{problem}\nhelp: --format json shares the parts that repeat, so it holds far more"
        )),
        other => other.into(),
    }
}

impl Display {
    /// Refuses a file of no known kind, before any work is done.
    pub(super) fn validate(&self) -> Result<()> {
        match self.out.as_deref().filter(|path| !is_json(path)) {
            Some(path) if self.format == StrategyFormat::Json => {
                refuse!("{} is no name for JSON\nhelp: end it in .json", path.display())
            }
            Some(path) if is_tikz(path).is_err() => refuse!(
                "cannot tell the format of {}\nhelp: end it in .svg, in .tex for TikZ, or in .json",
                path.display()
            ),
            _ => Ok(()),
        }
    }

    /// Checks and shows a strategy, whose last components are the negatives of `source`.
    pub(super) fn show(
        &self,
        category: &mut Category<'_>,
        source: &[Form],
        strategy: &Strategy,
    ) -> Result<()> {
        let is_unicode = self.notation.as_deref() == Some("unicode");
        let names = &mut Names::new(if is_unicode { Notation::Unicode } else { Notation::Ascii });
        let claim = claim(category, names, source, strategy)?;
        if !category.check(strategy)? {
            return Err(Error::Failed("this strategy failed its check, which is a bug".into()));
        }
        match self.out.as_deref() {
            None if self.format == StrategyFormat::Tree => {
                let outline = outline(category, names, strategy).map_err(advise_json)?;
                return Ok(writeln!(crate::cli::output::stdout(), "{claim}\n{outline}")?);
            }
            None => crate::cli::output::stdout()
                .write_all(to_json(category, source, strategy)?.as_bytes())?,
            Some(path) if is_json(path) => {
                save_text(path, &to_json(category, source, strategy)?)?;
                remark!("Wrote {}", path.display());
            }
            Some(path) => {
                let figure =
                    tree_figure(&tree(category, strategy).map_err(advise_json)?, self.look.page())?;
                self.look.save(&figure.with_note(&claim), path)?;
            }
        }
        remark!("{claim}");
        Ok(())
    }
}
