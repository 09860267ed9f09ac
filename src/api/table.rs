//! Answering a query as a table by two keys.

use std::io::Write;

use itertools::Itertools;

use super::{Answer, Source};
use crate::games::humanize::grouped;
use crate::language::{Cell, Expression};
use crate::query::{Group, Query, footprint};
use crate::report::{Axis, Grid, Style, Whole, write_crosstab};
use crate::runtime::{Engine, Error, Reservation, Result, refuse};

const MOST_CELLS: usize = 4_000_000;
/// What a cell costs beside its text: while the grid is made, and then until it is laid out.
const CELL_BYTES: [u64; 2] = [128, 320];

/// What a table shows for each pair of keys.
#[derive(Clone, Copy, Debug)]
pub enum Entries<'a> {
    /// How many rows have them, with totals.
    Counts {
        /// The direction of running totals. [`Axis::of_days`] gives the usual one.
        cumulative: Option<Axis>,
        /// What each count is shown in percent of.
        percent: Option<Whole>,
    },
    /// An aggregate over those rows, or an expression on which they all agree.
    Values(&'a str),
}

impl Axis {
    /// The usual direction of running totals: across if the columns are birthdays, and else down.
    /// The literature counts the games born by each day, wherever the days are.
    pub fn of_days(columns: &str) -> Self {
        if columns.trim().eq_ignore_ascii_case("birthday") { Self::Columns } else { Self::Rows }
    }
}

impl Whole {
    /// What is usually 100 percent: a row, or a column if running totals go across.
    pub fn usual(cumulative: Option<Axis>) -> Self {
        if cumulative == Some(Axis::Columns) { Self::Column } else { Self::Row }
    }
}

/// A table by two keys, which [`Engine::table`] makes.
pub struct CrossTable {
    grid: Grid,
    scope: String,
    _memory: Reservation,
}

impl CrossTable {
    /// What it is about, and what its entries are.
    pub fn scope(&self) -> &str {
        &self.scope
    }

    /// The names of the keys of its rows and of its columns.
    pub fn names(&self) -> [&str; 2] {
        [&self.grid.rows.name, &self.grid.columns.name]
    }

    /// Whether it has games in it. If it has none, it can be written in any notation.
    pub fn has_games(&self) -> bool {
        let mut cells = self.grid.body.iter().flatten().chain(&self.grid.header);
        cells.any(|cell| matches!(cell, Cell::Game(..)))
    }

    /// Writes it. The style should be that which its query was [`styled`](Query::styled) with.
    pub fn write(&self, out: impl Write, style: &Style) -> Result<()> {
        write_crosstab(out, style, &self.grid, &self.scope)
    }
}

fn keys(group: &Group) -> [&Cell; 2] {
    [&group.keys[0], &group.keys[1]]
}

impl Engine {
    /// Groups the rows of a query by two expressions, one for the rows and one for the columns.
    ///
    /// ```
    /// use gamecensus::{Engine, Entries, Format, Opening, Query, Style};
    ///
    /// let engine = Engine::new();
    /// let source = engine.open("day2", &Opening::new())?;
    /// let counts = Entries::Counts { cumulative: None, percent: None };
    /// let table = engine.table(&*source, &Query::new(), "birthday", "number", counts)?;
    /// let mut text = Vec::new();
    /// table.write(&mut text, &Style { format: Format::Csv, ..Style::default() })?;
    /// assert!(text.ends_with(b"total,15,7,22\n"));
    /// # Ok::<(), gamecensus::Error>(())
    /// ```
    pub fn table(
        &self,
        source: &dyn Source,
        query: &Query,
        rows: &str,
        columns: &str,
        entries: Entries<'_>,
    ) -> Result<CrossTable> {
        if source.column_names(rows)?.len() != 1 || source.column_names(columns)?.len() != 1 {
            refuse!("a table's rows and its columns are each by one expression");
        }
        if let Entries::Counts { cumulative: Some(axis), .. } = entries {
            let key = if axis == Axis::Rows { rows } else { columns };
            let context = source.row_source().context().only_to_check(&[key]);
            Expression::list(key, &context)?[0].check_order(&context, true)?;
        }
        let mut query = Query { select: None, order: None, ..query.clone() };
        query.settings.keeps_values = false;
        let by = format!("{rows}, {columns}");
        let query = match entries {
            Entries::Counts { .. } => query.group_by(by),
            Entries::Values(value) => {
                let context = source.row_source().context().only_to_check(&[value]);
                match &Expression::list(value, &context)?[..] {
                    [only] if only.aggregate.is_some() => query.group_by(by).select(value),
                    [_] => query.group_by(format!("{by}, {value}")),
                    several => {
                        refuse!("a cell holds one expression, and these are {}", several.len())
                    }
                }
            }
        };
        let answer = self.query(source, &query)?;
        let [making, laying_out] = self.grid_bytes(answer.groups())?;
        let mut memory = self.reserve("the table", making)?;
        let grid = grid(&answer, entries)?;
        let scope = answer.scope().to_owned() + &legend(entries, &grid);
        drop(answer);
        memory.resize_for("the table", laying_out)?;
        Ok(CrossTable { grid, scope, _memory: memory })
    }

    /// Refuses a table that is too large, and otherwise gives its memory: beside the groups, and
    /// then without them.
    fn grid_bytes(&self, groups: &[Group]) -> Result<[u64; 2]> {
        let _keys = self.reserve("the table", 16 * groups.len() as u64)?;
        let [(height, row_keys), (width, column_keys)] = [0, 1].map(|axis| {
            let keys = groups.iter().map(|group| &group.keys[axis]).sorted_unstable().dedup();
            keys.fold((0, 0), |(count, bytes), key| (count + 1, bytes + footprint(key)))
        });
        if height * width > MOST_CELLS {
            return Err(Error::Advised {
                problem: format!(
                    "a table of {height} rows and {width} columns is too large: the limit is {} cells",
                    grouped(MOST_CELLS)
                ),
                advice: |names| {
                    format!("`query {}` lists only the cells that are not empty", names.by)
                },
            });
        }
        // Under running totals, any count can be about as long as the longest.
        let longest = groups.iter().map(|group| group.count.bits()).max().unwrap_or(0);
        let texts =
            row_keys + column_keys + groups.iter().filter_map(value).map(footprint).sum::<u64>();
        let [making, laying_out] =
            CELL_BYTES.map(|each| ((height + 2) * (width + 2)) as u64 * (each + longest));
        Ok([making, laying_out + 4 * texts])
    }
}

fn grid(answer: &Answer<'_>, entries: Entries<'_>) -> Result<Grid> {
    let groups = answer.groups();
    let headings = [0, 1].map(|axis| answer.headings[axis].clone());
    let counts = || groups.iter().map(|group| (keys(group), &group.count)).collect_vec();
    let text = match entries {
        Entries::Counts { cumulative, percent } => {
            return Ok(Grid::of_counts(headings, &counts(), cumulative, percent));
        }
        Entries::Values(_) if groups.first().and_then(value).is_none() => {
            return Ok(Grid::of_counts(headings, &counts(), None, None));
        }
        Entries::Values(text) => text,
    };
    if let Some((a, b)) = groups.iter().tuple_windows().find(|(a, b)| keys(a) == keys(b)) {
        let [rows, columns] = headings.map(|heading| heading.name);
        let [row, column] = keys(a);
        refuse!(
            "`{text}` has several values where {rows} is {row} and {columns} is {column}, such as {} and {}\nhelp: ask for an aggregate, such as max({text}) or distinct({text})",
            a.keys[2],
            b.keys[2]
        );
    }
    let values = groups.iter().filter_map(|group| Some((keys(group), value(group)?)));
    // An aggregate comes after the count, and a third key before it.
    let entries = answer.headings[2 + groups[0].aggregates.len()].clone();
    Ok(Grid::of_values(headings, entries, &values.collect_vec()))
}

/// The lines that a table's scope needs, if its entries are not plain counts or values.
fn legend(entries: Entries<'_>, grid: &Grid) -> String {
    let Entries::Counts { cumulative, percent } = entries else { return String::new() };
    let mut lines = String::new();
    if let Some(axis) = cumulative {
        let key = if axis == Axis::Rows { &grid.rows } else { &grid.columns };
        lines += &format!("\nCumulative: up to and including each {}", key.name);
    }
    lines
        + match percent {
            None => "",
            Some(Whole::Row) => "\nIn percent of each row's total",
            Some(Whole::Column) => "\nIn percent of each column's total",
            Some(Whole::All) => "\nIn percent of the total",
        }
}

/// What a group shows, unless that is its count.
fn value(group: &Group) -> Option<&Cell> {
    group.aggregates.first().or(group.keys.get(2))
}
