//! What a table for people shows in place of a cell: a short name for a long game, and a
//! calligraphic letter for an outcome. Formats for programs show every cell as it is.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;

use super::style::{Format, Heading, Style};
use super::tex;
use crate::games::Notation;
use crate::language::Cell;

/// Once a legend has this many names, other long games are written in full. This bounds its memory.
const MOST_NAMES: usize = 10_000;
/// The width of a digit, in ems.
const CHARACTER: f64 = 0.5;

/// Each short name, and the game that it stands for.
pub(crate) type Legend = Vec<[Cell; 2]>;

#[derive(Default)]
pub(crate) struct Shorthand {
    /// A game of more characters than this gets a name.
    longest: Option<usize>,
    notation: Notation,
    /// Whether games are set as mathematics.
    has_maths: bool,
    /// The games that have names, in the order in which they were met.
    named: IndexSet<Arc<str>>,
}

impl Shorthand {
    pub(crate) fn new(style: &Style) -> Self {
        let is_typeset = matches!(style.format, Format::Latex | Format::Markdown);
        let is_for_people = is_typeset || style.format == Format::Table && !style.bare;
        Self {
            longest: style.abbreviate.filter(|_| is_for_people),
            notation: style.notation,
            has_maths: is_typeset && style.notation == Notation::Latex,
            named: IndexSet::new(),
        }
    }

    /// A row as it is shown.
    pub(crate) fn row<'a, 'h>(
        &mut self,
        cells: &'a [Cell],
        headings: impl IntoIterator<Item = &'h Heading>,
    ) -> Cow<'a, [Cell]> {
        if self.longest.is_none() && !self.has_maths {
            return cells.into();
        }
        let shown =
            |(cell, heading)| self.replacement(cell, heading).unwrap_or_else(|| cell.clone());
        cells.iter().zip(headings).map(shown).collect()
    }

    fn replacement(&mut self, cell: &Cell, heading: &Heading) -> Option<Cell> {
        match cell {
            Cell::Text(outcome) if self.has_maths && heading.has_outcomes => {
                Some(Cell::Game(None, tex::calligraphic(outcome)?.into()))
            }
            Cell::Game(_, game) if self.length(game) > self.longest? => {
                if self.named.len() < MOST_NAMES {
                    self.named.insert(Arc::clone(game));
                }
                Some(self.name(self.named.get_index_of(game)?))
            }
            _ => None,
        }
    }

    /// How many characters a game has. LaTeX is measured by what it prints, and not by its source.
    fn length(&self, game: &str) -> usize {
        if self.has_maths {
            (tex::maths_width(game) / CHARACTER).round() as usize
        } else {
            game.chars().count()
        }
    }

    fn name(&self, index: usize) -> Cell {
        let number = index + 1;
        let name = match self.notation {
            Notation::Latex => format!("G_{{{number}}}"),
            _ => format!("G{number}"),
        };
        Cell::Game(None, name.into())
    }

    /// The names that it has given so far.
    pub(crate) fn legend(&self) -> Legend {
        let games = self.named.iter().map(|game| Cell::Game(None, Arc::clone(game)));
        games.enumerate().map(|(index, game)| [self.name(index), game]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Kind;
    use crate::report::Table;
    use crate::report::table::writer::tests::{game, print, style};

    #[test]
    fn a_game_past_the_last_name_is_written_in_full() {
        let row = |n: usize| [game(&format!("{{{n}|0}}")), Cell::None, Cell::None];
        let rows: Vec<_> = (0..=MOST_NAMES).chain([0]).map(row).collect();
        let text = print(&Style { abbreviate: Some(4), ..style(Format::Table) }, &rows);
        let shown: Vec<_> = text.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(shown[MOST_NAMES + 1..][..3], ["G10000", "{10000|0}", "G1"]);
        assert!(text.ends_with("G10000 = {9999|0}\n"));
    }

    #[test]
    fn parameters_are_in_italics_for_people_alone() {
        let head = |format| {
            let parameter =
                |name| Heading { is_parameter: true, ..Heading::new(name, Kind::Integer) };
            let mut out = Vec::new();
            let headings = vec![parameter("n"), parameter("a_b")];
            Table::new(&mut out, &style(format), headings, "").unwrap().finish().unwrap();
            String::from_utf8(out).unwrap()
        };
        assert!(head(Format::Latex).contains(r"$n$ & \textit{a\_b} \\"));
        assert!(head(Format::Markdown).starts_with(r"| *n* | *a\_b* |"));
        assert_eq!(head(Format::Csv), "n,a_b\n");
    }
}
