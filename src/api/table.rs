//! Answering a query as a table by two keys.

use itertools::Itertools;

use super::Source;
use crate::games::humanize::grouped;
use crate::language::{Cell, Expression};
use crate::query::{Group, Query, footprint};
use crate::report::{Axis, Grid, Whole};
use crate::runtime::{Engine, Reservation, Result, refuse};

const MOST_CELLS: usize = 4_000_000;
/// What a cell costs beside its text: while the grid is made, and then until it is laid out.
const CELL_BYTES: [u64; 2] = [128, 320];

/// What a table shows for each pair of keys.
pub(crate) enum Entries<'a> {
    /// How many rows have them. Each choice is `Some(None)` if it is made with no direction.
    Counts { cumulative: Option<Option<Axis>>, percent: Option<Option<Whole>> },
    /// An aggregate over those rows, or an expression on which they all agree.
    Values(&'a str),
}

pub(crate) struct CrossTable {
    pub grid: Grid,
    pub scope: String,
    _memory: Reservation,
}

fn keys(group: &Group) -> [&Cell; 2] {
    [&group.keys[0], &group.keys[1]]
}

impl Engine {
    /// Groups the rows of a query by two expressions, one for the rows and one for the columns.
    pub(crate) fn table(
        &self,
        source: &dyn Source,
        query: Query,
        [rows, columns]: [&str; 2],
        entries: Entries<'_>,
    ) -> Result<CrossTable> {
        let by = format!("{rows}, {columns}");
        let query = match entries {
            Entries::Counts { .. } => query.group_by(by),
            Entries::Values(value) => {
                match &Expression::list(value, &source.row_source().context())?[..] {
                    [only] if only.aggregate.is_some() => query.group_by(by).select(value),
                    [_] => query.group_by(format!("{by}, {value}")),
                    several => {
                        refuse!("a cell holds one expression, and these are {}", several.len())
                    }
                }
            }
        };
        let answer = self.query(source, &query)?;
        let groups = answer.groups();
        let mut scope = answer.scope().to_owned();
        let [making, laying_out] = self.grid_bytes(groups)?;
        let mut _memory = self.reserve("the table", making)?;
        let headings = [0, 1].map(|axis| answer.headings[axis].clone());
        let counts = |cumulative, whole| {
            let counts = groups.iter().map(|group| (keys(group), &group.count)).collect_vec();
            Grid::of_counts(headings.clone(), &counts, cumulative, whole)
        };
        let grid = match entries {
            Entries::Counts { cumulative, percent } => {
                // The literature counts the games born by each day, wherever the days are.
                let is_across = columns.trim().eq_ignore_ascii_case("birthday");
                let usual = if is_across { Axis::Columns } else { Axis::Rows };
                let cumulative = cumulative.map(|axis| axis.unwrap_or(usual));
                let usual =
                    if cumulative == Some(Axis::Columns) { Whole::Column } else { Whole::Row };
                let whole = percent.map(|whole| whole.unwrap_or(usual));
                scope.extend(cumulative.map(|axis| {
                    format!(
                        "\nCumulative: up to and including each {}",
                        headings[axis as usize].name
                    )
                }));
                scope.extend(whole.map(|whole| match whole {
                    Whole::Row => "\nIn percent of each row's total",
                    Whole::Column => "\nIn percent of each column's total",
                    Whole::All => "\nIn percent of the total",
                }));
                counts(cumulative, whole)
            }
            Entries::Values(_) if groups.first().and_then(value).is_none() => counts(None, None),
            Entries::Values(text) => {
                if let Some((a, b)) =
                    groups.iter().tuple_windows().find(|(a, b)| keys(a) == keys(b))
                {
                    let [row, column] = keys(a);
                    let [a, b] = [&a.keys[2], &b.keys[2]];
                    refuse!(
                        "`{text}` has several values where {rows} is {row} and {columns} is {column}, such as {a} and {b}\nhelp: ask for an aggregate, such as max({text}) or distinct({text})"
                    );
                }
                let values = groups.iter().filter_map(|group| Some((keys(group), value(group)?)));
                // An aggregate comes after the count, and a third key before it.
                let kind = answer.headings[2 + groups[0].aggregates.len()].kind;
                Grid::of_values(headings.clone(), kind, &values.collect_vec())
            }
        };
        drop(answer);
        _memory.resize_for("the table", laying_out)?;
        Ok(CrossTable { grid, scope, _memory })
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
            refuse!(
                "a table of {height} rows and {width} columns is too large: the limit is {} cells\nhelp: `query --by` lists only the cells that are not empty",
                grouped(MOST_CELLS)
            );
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

/// What a group shows, unless that is its count.
fn value(group: &Group) -> Option<&Cell> {
    group.aggregates.first().or(group.keys.get(2))
}
