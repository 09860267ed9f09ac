//! Columns whose codes count up in a cycle, and so need not be stored.
//!
//! Where every tuple of sides is a row, each player's codes go round their dictionary like one
//! wheel of an odometer. Two numbers then stand for the whole column.

use std::ops::Range;

use itertools::Itertools;

/// Row `r` has the code `(r + phase) / repeat % period`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cycle {
    pub repeat: usize,
    pub phase: usize,
    /// The length of the dictionary.
    pub period: usize,
}

impl Cycle {
    #[inline]
    pub(super) fn code(self, row: usize) -> u32 {
        ((row + self.phase) / self.repeat % self.period) as u32
    }

    /// The codes of some rows. It fills whole runs, so that it need not divide for each row.
    pub(super) fn codes(self, rows: Range<usize>) -> Vec<u32> {
        let mut codes = Vec::with_capacity(rows.len());
        while codes.len() < rows.len() {
            let row = rows.start + codes.len();
            let left = rows.end - row;
            let code = self.code(row);
            if self.repeat == 1 {
                codes.extend(code..self.period.min(code as usize + left) as u32);
            } else {
                let run = self.repeat - (row + self.phase) % self.repeat;
                codes.resize(codes.len() + run.min(left), code);
            }
        }
        codes
    }

    /// The cycle of a column that is given as runs: a code, and the number of rows that have it.
    pub(super) fn of_heads(
        mut runs: impl Iterator<Item = (u32, usize)> + Clone,
        period: usize,
    ) -> Option<Self> {
        let merge = |a: (u32, usize), b: (u32, usize)| match a.0 == b.0 {
            true => Ok((a.0, a.1 + b.1)),
            false => Err((a, b)),
        };
        let mut stretches = runs.clone().coalesce(merge);
        // Only the first stretch and the last can be cut short.
        let first = stretches.next()?.1;
        let repeat = stretches.next().map_or(first, |second| second.1.max(first));
        let cycle = Self { repeat, phase: repeat - first, period };
        let mut row = 0;
        let fits = |(code, len): (u32, usize)| {
            let fits = cycle.code(row) == code && (row + cycle.phase) % repeat + len <= repeat;
            row += len;
            fits
        };
        runs.all(fits).then_some(cycle)
    }

    /// The cycle of a column that is given as parts of a list, if its code changes with every row.
    pub(super) fn of_tails(list: &[u32], parts: &[Range<u32>], period: usize) -> Option<Self> {
        let cycle = Self { repeat: 1, phase: 0, period };
        let mut row = 0;
        let starts_right = |part: &Range<u32>| {
            row += part.len();
            list[part.start as usize] == cycle.code(row - part.len())
        };
        let counts_up = |part: &Range<u32>| {
            let next = |code: u32| if code as usize + 1 == period { 0 } else { code + 1 };
            list[part.start as usize..part.end as usize].is_sorted_by(|&a, &b| b == next(a))
        };
        let long_parts = parts.iter().filter(|part| part.len() > 1);
        let fits =
            period > 0 && parts.iter().all(starts_right) && long_parts.unique().all(counts_up);
        fits.then_some(cycle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The digest needs a column to be stored in one way, however its rows were grouped.
    #[test]
    fn a_cycle_is_found_exactly_when_there_is_one_however_the_column_is_cut() {
        for column in
            (1..=7).flat_map(|len| itertools::repeat_n(0..3, len).multi_cartesian_product())
        {
            let len = column.len();
            let period = column.iter().unique().count();
            let is_right = |cycle: &Cycle| (0..len).all(|row| cycle.code(row) == column[row]);
            let cycles = (1..=len)
                .flat_map(|repeat| (0..repeat).map(move |phase| Cycle { repeat, phase, period }))
                .filter(is_right)
                .collect_vec();

            for (cycle, start) in cycles.iter().cartesian_product(0..=len) {
                assert_eq!(cycle.codes(start..len), column[start..]);
            }

            let found = Cycle::of_heads(column.iter().map(|&code| (code, 1)), period);
            assert!(found.map_or(cycles.is_empty(), |cycle| cycles.contains(&cycle)), "{column:?}");
            let runs = column.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect_vec();
            assert_eq!(Cycle::of_heads(runs.into_iter(), period), found);

            for size in 1..=len as u32 {
                let starts = (0..len as u32).step_by(size as usize);
                let parts = starts.map(|start| start..(start + size).min(len as u32)).collect_vec();
                let expected = cycles.iter().copied().find(|cycle| cycle.repeat == 1);
                assert_eq!(Cycle::of_tails(&column, &parts, period), expected, "{column:?}");
            }
        }
    }
}
