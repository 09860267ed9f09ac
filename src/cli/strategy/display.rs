//! The ways to show a strategy: an indented tree, JSON, or a figure.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::names::Names;
use super::{file, title};
use crate::cli::output::{remark, save_text};
use crate::cli::plot::{is_tikz, save_figure};
use crate::error::{Error, Result, refuse};
use crate::limit::{MAX_LENGTH, with_stack};
use crate::multiplayer::Form;
use crate::progress::grouped;
use crate::report::{Edge, Label, MOST_POSITIONS, Tree, in_common_fonts, tree_figure};
use crate::strategy::{Category, Move, Plan, Strategy, roughly};
use crate::{Limit, Notation, Player};

const MOST_LINES: u32 = 100_000;
const MOST_DRAWN: u32 = MOST_POSITIONS as u32;
/// A figure sets a longer sum as text, with its middle left out.
const LONGEST_LABEL: usize = 64;
const USE_JSON: &str = "help: --format json shares the parts that repeat, so it holds far more";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Shape {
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
    format: Shape,
    /// Write a file instead: .svg, .tex for TikZ, or .json
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Make TikZ a whole document
    #[arg(long)]
    standalone: bool,
    /// Spell the games of a tree in Unicode
    #[arg(long, value_name = "NOTATION", value_parser = ["ascii", "unicode"])]
    notation: Option<String>,
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

impl Display {
    /// Refuses a file of no known kind, before any work is done.
    pub(super) fn validate(&self) -> Result<()> {
        match self.out.as_deref().filter(|path| !is_json(path)) {
            Some(path) if self.format == Shape::Json => {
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
            None if self.format == Shape::Tree => {
                limit_size(category, strategy, "print", MOST_LINES)?;
                let mut text = format!("{claim}\n{}", names.sum(category, &strategy.sum, None)?);
                outline(category, names, strategy, 1, &mut text)?;
                return Ok(writeln!(io::stdout(), "{text}")?);
            }
            None => io::stdout().write_all(file::write(category, source, strategy)?.as_bytes())?,
            Some(path) if is_json(path) => {
                save_text(path, &file::write(category, source, strategy)?)?;
                remark!("Wrote {}", path.display());
            }
            Some(path) => {
                limit_size(category, strategy, "draw", MOST_DRAWN)?;
                let names = &mut [Notation::Unicode, Notation::Latex].map(Names::new);
                let figure = tree_figure(&tree(category, names, strategy)?)?;
                save_figure(&figure.with_note(&claim), path, self.standalone)?;
            }
        }
        remark!("{claim}");
        Ok(())
    }
}

/// What the strategy proves.
fn claim(
    category: &mut Category<'_>,
    names: &mut Names,
    source: &[Form],
    strategy: &Strategy,
) -> Result<String, Limit> {
    let wins = format!("{} wins when {} starts", title(strategy.winner), title(strategy.starter()));
    if source.is_empty() {
        return Ok(format!("{wins}."));
    }
    let target = names.sum(category, &strategy.sum[..strategy.sum.len() - source.len()], None)?;
    let source = names.sum(category, source, None)?;
    Ok(match strategy.winner {
        Player::Left => format!("{source} <= {target}: in the difference, {wins}."),
        Player::Right => {
            format!("There is no arrow from {source} to {target}: in the difference, {wins}.")
        }
    })
}

/// Refuses a strategy that has too many positions once its shared parts are written out.
fn limit_size(category: &Category<'_>, strategy: &Strategy, verb: &str, limit: u32) -> Result<()> {
    fn size(category: &Category<'_>, known: &mut FxHashMap<Plan, f64>, plan: Plan) -> f64 {
        if let Some(&size) = known.get(&plan) {
            return size;
        }
        let exchanges = category.plans.exchanges(plan).iter();
        let below = exchanges.map(|it| 1.0 + with_stack(|| size(category, known, it.next)));
        let size = (1.0 + below.sum::<f64>()).min(1e300);
        known.insert(plan, size);
        size
    }
    let size = size(category, &mut FxHashMap::default(), strategy.plan)
        + f64::from(u8::from(strategy.opening.is_some()));
    if size > limit.into() {
        refuse!(
            "the strategy is too large to {verb}: its tree has {}{} positions, and the limit is {}\n{USE_JSON}",
            if size < 1e12 { "" } else { "on the order of " },
            roughly(size.log10()),
            grouped(limit)
        );
    }
    Ok(())
}

/// The branches by component, and then from the simplest option.
fn branches(
    category: &mut Category<'_>,
    names: &mut Names,
    strategy: &Strategy,
) -> Result<Vec<(Move, Strategy)>, Limit> {
    let mut branches = Vec::new();
    for (step, rest) in category.branches(strategy) {
        branches.push((names.order(category, step)?, (step, rest)));
    }
    branches.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(branches.into_iter().map(|(_, branch)| branch).collect())
}

/// Adds a line for each move below a position, whose own line is not yet ended.
fn outline(
    category: &mut Category<'_>,
    names: &mut Names,
    strategy: &Strategy,
    depth: usize,
    text: &mut String,
) -> Result<()> {
    let (mover, branches) = (title(strategy.starter()), branches(category, names, strategy)?);
    if branches.is_empty() {
        *text += &format!("   ({mover} has no move)");
    }
    for (step, rest) in branches {
        let sum = names.sum(category, &rest.sum, Some(step.component))?;
        *text += &format!("\n{}{mover}: {sum}", "  ".repeat(depth));
        if text.len() > MAX_LENGTH {
            refuse!(
                "the strategy is too large to print: it passes the limit of {} characters at a depth of {} moves\n{USE_JSON}",
                grouped(MAX_LENGTH),
                grouped(depth)
            );
        }
        with_stack(|| outline(category, names, &rest, depth + 1, text))?;
    }
    Ok(())
}

/// `names` spell in Unicode and in LaTeX.
fn tree(
    category: &mut Category<'_>,
    names: &mut [Names; 2],
    strategy: &Strategy,
) -> Result<Tree, Limit> {
    let plain = in_common_fonts(&names[0].sum(category, &strategy.sum, None)?);
    let label = if plain.chars().count() > LONGEST_LABEL {
        Label::text(&plain)
    } else {
        // Braces keep a star or an arrow from being spaced as an operator.
        let terms = strategy.sum.iter().enumerate().map(|(component, &form)| {
            Ok(format!("{{{}}}", names[1].term(category, form, component)?))
        });
        Label { plain, latex: Some(terms.collect::<Result<Vec<_>, Limit>>()?.join(" + ")) }
    };
    let mut children = Vec::new();
    for (_, rest) in branches(category, &mut names[0], strategy)? {
        let edge = Edge { player: strategy.starter() as usize, label: None };
        children.push((edge, tree(category, names, &rest)?));
    }
    Ok(Tree { label, children })
}
