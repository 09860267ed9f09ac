//! What a table by two keys holds: counts with their totals, or one value for each pair of keys.
//!
//! Keys are sorted by value. Where no row has a pair of keys, the count is 0 and the value is none.

use itertools::{Itertools, chain};
use num_bigint::BigUint;

use super::style::Heading;
use crate::language::{Cell, Kind};

/// One direction of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Axis {
    /// Down the table: each row includes those above it
    Rows,
    /// Across the table: each column includes those before it
    Columns,
}

/// What makes 100 percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Whole {
    /// The total of each row
    Row,
    /// The total of each column
    Column,
    /// The total of the table
    All,
}

pub(crate) struct Grid {
    pub(crate) rows: Heading,
    pub(crate) columns: Heading,
    /// What the cells are.
    pub(crate) entries: Heading,
    /// The key of each column, and then `total` if there is such a column.
    pub(crate) header: Vec<Cell>,
    /// Each row, with its key first.
    pub(crate) body: Vec<Vec<Cell>>,
    pub(crate) has_total_row: bool,
    pub(crate) has_total_column: bool,
}

/// The distinct keys of the rows and of the columns, in order.
fn axes<'a, T>(entries: &[([&'a Cell; 2], T)]) -> [Vec<&'a Cell>; 2] {
    [0, 1]
        .map(|axis| entries.iter().map(|(keys, _)| keys[axis]).sorted_unstable().dedup().collect())
}

fn place(axes: &[Vec<&Cell>; 2], keys: [&Cell; 2]) -> [usize; 2] {
    [0, 1].map(|axis| axes[axis].partition_point(|&key| key < keys[axis]))
}

/// A share in percent, rounded to two places, with halves rounded up.
fn percent(count: &BigUint, whole: &BigUint) -> Cell {
    if *whole == BigUint::ZERO {
        return Cell::None;
    }
    let hundredths = (count * 20_000_u32 + whole) / (whole * 2_u32);
    Cell::Decimal(format!("{}.{:02}", &hundredths / 100_u32, &hundredths % 100_u32).into())
}

impl Grid {
    /// A table of values, of which each pair of keys has at most one.
    pub(crate) fn of_values(
        [rows, columns]: [Heading; 2],
        entries: Heading,
        values: &[([&Cell; 2], &Cell)],
    ) -> Self {
        let axes = axes(values);
        let empty_row =
            |&key: &&Cell| chain([key.clone()], axes[1].iter().map(|_| Cell::None)).collect();
        let mut body: Vec<Vec<Cell>> = axes[0].iter().map(empty_row).collect();
        for &(keys, value) in values {
            let [row, column] = place(&axes, keys);
            body[row][1 + column] = value.clone();
        }
        let header = axes[1].iter().copied().cloned().collect();
        Self { rows, columns, entries, header, body, has_total_row: false, has_total_column: false }
    }

    /// A table of counts, in which those with the same keys add up. Running totals along an axis end
    /// in its total, which is therefore not shown again.
    pub(crate) fn of_counts(
        [rows, columns]: [Heading; 2],
        counts: &[([&Cell; 2], &BigUint)],
        cumulative: Option<Axis>,
        whole: Option<Whole>,
    ) -> Self {
        let axes = axes(counts);
        let [height, width] = [axes[0].len(), axes[1].len()];
        let mut sums = vec![vec![BigUint::ZERO; width + 1]; height + 1];
        for &(keys, count) in counts {
            let [row, column] = place(&axes, keys);
            for (row, column) in [row, height].into_iter().cartesian_product([column, width]) {
                sums[row][column] += count;
            }
        }
        for (row, column) in (0..=height).cartesian_product(0..=width) {
            let before = match cumulative {
                Some(Axis::Rows) if (1..height).contains(&row) => &sums[row - 1][column],
                Some(Axis::Columns) if (1..width).contains(&column) => &sums[row][column - 1],
                _ => continue,
            };
            sums[row][column] = before + &sums[row][column];
        }
        let cell = |row: usize, column: usize| match whole {
            None => sums[row][column].clone().into(),
            Some(Whole::Row) => percent(&sums[row][column], &sums[row][width]),
            Some(Whole::Column) => percent(&sums[row][column], &sums[height][column]),
            Some(Whole::All) => percent(&sums[row][column], &sums[height][width]),
        };
        let [has_total_row, has_total_column] =
            [Axis::Rows, Axis::Columns].map(|axis| cumulative != Some(axis));
        let keys = |axis: usize, has_total: bool| {
            chain(axes[axis].iter().copied().cloned(), has_total.then(|| Cell::text("total")))
        };
        let header = keys(1, has_total_column).collect_vec();
        let row =
            |(row, key)| chain([key], (0..header.len()).map(|column| cell(row, column))).collect();
        let body = keys(0, has_total_row).enumerate().map(row).collect();
        let kind = if whole.is_some() { Kind::Decimal } else { Kind::Integer };
        let entries = Heading::new("count", kind);
        Self { rows, columns, entries, header, body, has_total_row, has_total_column }
    }
}
