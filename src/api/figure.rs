//! Figures, for a caller who wants their text rather than a file.

use itertools::Itertools;

use super::Source;
use crate::games::humanize::grouped;
use crate::games::multiplayer::{Form, Forms};
use crate::games::{Dyadic, Game, Kernel, Notation};
use crate::query::{Query, widest_margin};
use crate::report;
use crate::report::{FigureError, Hasse, Label, MOST_BARS, Page, Positions};
use crate::rules::AnyRules;
use crate::runtime::{Engine, Error, Result, refuse};

/// A drawing that fits the page of a journal. One with too much in it is an [`Error::Input`].
///
/// ```
/// use gamecensus::{Figure, Kernel, Store};
///
/// let store = Store::new();
/// let mut kernel = Kernel::new(&store);
/// let game = kernel.parse("{2||0|-1}")?;
/// assert!(Figure::thermographs(&mut kernel, &[(game, None)])?.svg().contains(">5/4<"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Figure(pub(super) report::Figure);

impl From<FigureError> for Error {
    fn from(error: FigureError) -> Self {
        match error {
            FigureError::Limit(limit) => limit.into(),
            other => Self::Input(other.to_string()),
        }
    }
}

pub(crate) fn check_some<T>(things: &[T]) -> Result<()> {
    if things.is_empty() {
        refuse!("there is nothing to draw: the selection is empty");
    }
    Ok(())
}

impl Figure {
    /// The thermographs of some games, overlaid. Each is named in the legend, or else by its value.
    pub fn thermographs(kernel: &mut Kernel<'_>, games: &[(Game, Option<&str>)]) -> Result<Self> {
        check_some(games)?;
        let mut graphs = Vec::new();
        for &(game, name) in games {
            let label = name.map_or_else(|| Label::game(kernel, game), |it| Ok(Label::text(it)))?;
            graphs.push((label, kernel.thermograph(game)?));
        }
        Ok(Self(report::thermograph_figure(&graphs, Dyadic::MINUS_ONE, Page::default())?))
    }

    /// The tree of a canonical form. With `merged`, each position is drawn only once.
    pub fn tree(kernel: &mut Kernel<'_>, game: Game, merged: bool) -> Result<Self> {
        Self::of_positions(&Positions::of_game(kernel, game)?, merged)
    }

    /// As [`Self::tree`], for a form as it is.
    pub fn tree_of_form(forms: &Forms<'_>, form: Form, merged: bool) -> Result<Self> {
        Self::of_positions(&Positions::of_form(forms, form)?, merged)
    }

    fn of_positions(positions: &Positions, merged: bool) -> Result<Self> {
        let draw = if merged { Positions::merged } else { Positions::tree };
        Ok(Self(draw(positions, Page::default())?))
    }

    /// The Hasse diagram of the order among some games.
    pub fn hasse(kernel: &mut Kernel<'_>, games: &[Game]) -> Result<Self> {
        check_some(games)?;
        let diagram = Hasse::new(kernel, &games.iter().copied().unique().collect_vec())?;
        Ok(Self(diagram.figure(Page::default())?))
    }

    /// A position of a built-in ruleset, drawn with its first row at the top.
    pub fn board(ruleset: &str, position: &str) -> Result<Self> {
        let position = AnyRules::read(ruleset)?.read_position(position)?;
        Ok(Self(report::boards_figure(&[(position, None)], Page::default())?))
    }

    /// A whole SVG file.
    pub fn svg(&self) -> String {
        self.0.svg()
    }

    /// The same drawing in TikZ: one picture, or a whole document if it is `standalone`.
    pub fn tikz(&self, standalone: bool) -> String {
        self.0.tikz(standalone)
    }
}

impl Engine {
    /// Draws a bar for each group of a query that is grouped by one expression. Games are spelled
    /// in `notation`, which should be LaTeX for TikZ and Unicode for SVG.
    pub fn histogram(
        &self,
        source: &dyn Source,
        query: &Query,
        log_scale: bool,
        notation: Notation,
    ) -> Result<Figure> {
        let mut query = query.clone();
        (query.settings.notation, query.settings.keeps_values) = (notation, false);
        let label = |name: &str| Ok(Label::text(name));
        let (figure, scope) =
            self.draw_histogram(source, query, label, log_scale, Page::default())?;
        Ok(Figure(figure.with_note(&scope)))
    }

    /// The figure, and what it is about. `label` sets the name of the key.
    pub(crate) fn draw_histogram(
        &self,
        source: &dyn Source,
        query: Query,
        label: impl FnOnce(&str) -> Result<Label>,
        log_scale: bool,
        page: Page,
    ) -> Result<(report::Figure, String)> {
        let refusal = format!(
            "the figure is too large to draw: it has more than {MOST_BARS} bars\nhelp: narrow it with a condition, or group by something coarser"
        );
        let answer =
            self.query(source, &Query { most_groups: Some((MOST_BARS, refusal)), ..query })?;
        check_some(answer.groups())?;
        let bar = |group: &crate::query::Group| match &group.keys[..] {
            [key] => Ok((key.clone(), group.count.clone())),
            keys => refuse!("a histogram is by one expression, and these are {}", keys.len()),
        };
        let bars: Vec<_> = answer.groups().iter().map(bar).try_collect()?;
        let source = source.row_source();
        let caveat: String = match source.known_rows().filter(|_| source.is_sample()) {
            _ if source.is_partial() => " (partial database)".into(),
            Some(draws) => {
                let (draws, margin) = (grouped(draws), widest_margin(draws));
                format!(" (sample of {draws}; each share ±{margin:.3} at 95%)")
            }
            None => String::new(),
        };
        let label = label(answer.columns()[0])?.followed_by(&caveat);
        Ok((report::histogram_figure(label, &bars, log_scale, page)?, answer.scope().into()))
    }
}
