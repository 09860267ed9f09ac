//! `gamecensus plot sequence` and `gamecensus plot grid`.

use gamecensus::{Engine, Notation, Plot, Query, Result, Source};
use itertools::Itertools;

use super::{Lettering, Target};
use crate::cli::figure::is_tikz;
use crate::cli::output::Convention;
use crate::cli::selection::{Selection, check_single};

#[derive(clap::Args)]
pub(super) struct Sequence {
    #[command(flatten)]
    axes: Axes,
}

#[derive(clap::Args)]
pub(super) struct Grid {
    /// What colours a cell. All the rows of a cell must agree on it
    #[arg(long, visible_alias = "color", value_name = "EXPR")]
    colour: String,
    #[command(flatten)]
    axes: Axes,
}

#[derive(clap::Args)]
struct Axes {
    /// What goes across
    #[arg(long, value_name = "EXPR")]
    x: String,
    /// What goes up
    #[arg(long, value_name = "EXPR")]
    y: String,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    convention: Convention,
    #[command(flatten)]
    lettering: Lettering,
    #[command(flatten)]
    target: Target,
}

impl Axes {
    /// Checks the flags, and gives the source, a query for its selected rows, and how to draw them.
    fn open(
        &self,
        colour: Option<&String>,
        engine: &Engine,
    ) -> Result<(Box<dyn Source>, Query, Plot)> {
        // A file that cannot be written is refused before any long work.
        is_tikz(&self.target.out)?;
        let (source, query) = self.selection.open(engine)?;
        let flags = [("--x", Some(&self.x)), ("--y", Some(&self.y)), ("--colour", colour)];
        let name = |(flag, text): (_, Option<&String>)| Some(check_single(flag, text?, &*source));
        let names: Vec<String> = flags.into_iter().filter_map(name).try_collect()?;
        let plot = self.target.plot(&self.lettering, &names)?;
        Ok((source, query.styled(&self.convention.style(Notation::Unicode)), plot))
    }
}

impl Sequence {
    pub(super) fn draw(self, engine: &Engine) -> Result<()> {
        let Axes { x, y, target, .. } = &self.axes;
        let (source, query, plot) = self.axes.open(None, engine)?;
        target.save(&plot.sequence(engine, &*source, &query, x, y)?)
    }
}

impl Grid {
    pub(super) fn draw(self, engine: &Engine) -> Result<()> {
        let Axes { x, y, target, .. } = &self.axes;
        let (source, query, plot) = self.axes.open(Some(&self.colour), engine)?;
        target.save(&plot.grid(engine, &*source, &query, [x, y], &self.colour)?)
    }
}
