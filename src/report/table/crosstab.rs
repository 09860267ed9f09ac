//! Writing a table by two keys, one down the side and one along the top, in any format.

use std::io::{self, Write};
use std::iter::{once, repeat, repeat_n};
use std::ops::Range;

use itertools::{Itertools, chain};

use super::aligned::{Aligned, corner_cell};
use super::grid::Grid;
use super::latex::{
    Environment, FLOAT_LINES, NARROWEST, Setting, Tabular, height, line, line_width, widest_row,
};
use super::shorthand::Shorthand;
use super::style::{Format, Heading, Style};
use super::tex_cell::TexCell;
use super::writer::{Table, buffered};
use crate::language::Cell;
use crate::runtime::{Result, refuse};

/// `scope` says what the table is exhaustive over.
pub(crate) fn write_crosstab(
    out: impl Write,
    style: &Style,
    grid: &Grid,
    scope: &str,
) -> Result<()> {
    let Grid { rows, columns, entries, header, body, .. } = grid;
    let mut shorthand = Shorthand::new(style);
    let header = shorthand.row(header, repeat(columns));
    let shown = body.iter().map(|row| shorthand.row(row, chain([rows], repeat(entries))));
    match style.format {
        Format::Latex => {
            let entry = |cell: &Cell| TexCell::new(cell, style.notation);
            let header = chain([TexCell::name(rows, style)], header.iter().map(entry)).collect();
            let body = shown.map(|row| row.iter().map(entry).collect());
            let lines = once(header).chain(body).collect_vec();
            let mut environment = Environment::new(buffered(out), style, scope);
            environment.legend = shorthand.legend();
            Ok(write_latex(environment, grid, &lines)?)
        }
        Format::Table | Format::Markdown => {
            let flush_right = chain([rows.is_numeric()], repeat_n(true, header.len())).collect();
            let header = chain([corner_cell(rows, columns, style)], header.iter().cloned());
            let mut table = Aligned::new(buffered(out), style, header.collect(), flush_right);
            for row in shown {
                table.row(&row)?;
            }
            Ok(table.finish(&shorthand.legend())?)
        }
        Format::Tsv | Format::Csv | Format::Json | Format::Jsonl => {
            let headings = header.iter().map(|key| Heading::new(key.to_string(), entries.kind));
            let headings = chain([rows.clone()], headings).collect();
            Table::new(out, style, headings, scope)?.finish_with(body)
        }
        Format::Bfile => refuse!(
            "a table by two keys is no b-file\nhelp: ask a query for two columns, an index and a term"
        ),
    }
}

/// Writes the table in one piece if some setting makes that fit the line. Otherwise it is cut into
/// pieces that each fit, and that each repeat the first column.
/// The first of `rows` is the header.
fn write_latex(
    mut environment: Environment<impl Write>,
    grid: &Grid,
    rows: &[Vec<TexCell>],
) -> io::Result<()> {
    let style = &environment.style;
    let width =
        |column: usize| rows.iter().map(|row| row[column].width.min(NARROWEST)).fold(0.0, f64::max);
    let widths = (0..rows[0].len()).map(width).collect_vec();
    let room = line_width(style);
    let name_room = (room - 2.0 * widths[0]).max(NARROWEST);
    let name = TexCell::name(&grid.columns, style).within(name_room);
    let whole = Setting::to_fit(&widths, room);
    let setting = whole.unwrap_or(Setting::NORMAL);
    let spaced = widths.iter().map(|width| width + setting.gutter).collect_vec();
    let pieces = match whole {
        Some(_) => once(1..widths.len()).collect(),
        None => balance(&spaced, room - widths[0]),
    };
    let piece_width =
        |range: &Range<usize>| setting.width(&[&widths[..1], &widths[range.clone()]].concat());
    let lines = height(rows, NARROWEST);
    environment.is_long = pieces.len() * (lines + 2) + environment.legend_lines() > FLOAT_LINES + 6;
    environment.is_stretched = pieces.len() > 1;
    environment.setting = setting;
    environment.open(pieces.iter().map(piece_width).fold(0.0, f64::max), false)?;
    for (index, range) in pieces.into_iter().enumerate() {
        let shown = chain([0], range.clone()).collect_vec();
        let line = |row: &[TexCell]| line(shown.iter().map(|&column| &row[column]), NARROWEST);
        let keys = range.len() - usize::from(grid.has_total_column && range.end == widths.len());
        let rule = format!("\\cmidrule{{2-{}}}", keys + 1);
        let span = format!(" & \\multicolumn{{{keys}}}{{c}}{{{name}}} \\\\\n{rule}\n");
        let first_column = if grid.rows.is_numeric() { "r" } else { "l" };
        let tabular = Tabular {
            columns: first_column.to_owned() + &"r".repeat(range.len()),
            head: if keys > 0 { span } else { String::new() } + &line(&rows[0]),
            widest_row: widest_row(rows, &shown, NARROWEST),
        };
        environment.open_tabular(&tabular, index == 0)?;
        for (number, row) in rows.iter().enumerate().skip(1) {
            let is_last = number + 1 == rows.len();
            if is_last && grid.has_total_row && number > 1 {
                writeln!(environment.out, "\\midrule")?;
            }
            // The star forbids a page break, which would split a tabular that fits on one page.
            let is_kept = environment.is_long && !is_last && lines <= FLOAT_LINES / 2;
            writeln!(environment.out, "{}{}", line(row), if is_kept { "*" } else { "" })?;
        }
        environment.close_tabular()?;
    }
    environment.close()
}

/// Cuts the columns after the first into the fewest runs that fit `room`, as evenly as may be.
fn balance(widths: &[f64], mut room: f64) -> Vec<Range<usize>> {
    let cut = |room: f64| {
        let mut runs = Vec::<Range<usize>>::new();
        let mut used = 0.0;
        for (column, &width) in widths.iter().enumerate().skip(1) {
            used += width;
            match runs.last_mut() {
                Some(run) if used <= room => run.end += 1,
                _ => {
                    runs.push(column..column + 1);
                    used = width;
                }
            }
        }
        runs
    };
    let fewest = cut(room).len();
    while room > 0.0 && cut(room - 0.25).len() == fewest {
        room -= 0.25;
    }
    cut(room)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::{Kind, Scalar};
    use crate::report::table::writer::tests::{number, style};
    use num_bigint::BigUint;

    fn print(format: Format, counts: &[(Cell, Cell, BigUint)]) -> String {
        let (rows, columns) = (Heading::new("day", Kind::Integer), Heading::new("t", Kind::Number));
        let mut out = Vec::new();
        let counts = counts.iter().map(|(row, column, count)| ([row, column], count)).collect_vec();
        let grid = Grid::of_counts([rows, columns], &counts, None, None);
        write_crosstab(&mut out, &style(format), &grid, "").unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn keys_sort_by_value_and_gaps_are_zero() {
        let counts = [
            (10.into(), number(1, 2), 3_u8.into()),
            (2.into(), number(1, 4), 5_u8.into()),
            (10.into(), Cell::Number(Scalar::MinusInfinity), 2_u8.into()),
            (10.into(), number(1, 2), 1_u8.into()),
        ];
        let csv = "day,-inf,1/4,1/2,total\n2,0,5,0,5\n10,2,0,4,6\ntotal,2,5,4,11\n";
        assert_eq!(print(Format::Csv, &counts), csv);
        assert!(print(Format::Table, &counts).starts_with("day \\ t  -inf  1/4  1/2  total\n"));
        assert_eq!(print(Format::Csv, &[]), "day,total\ntotal,0\n");
        assert!(print(Format::Latex, &[]).contains("total & $0$"));
    }

    #[test]
    fn a_wide_table_is_set_tighter_before_it_is_cut() {
        let count = |n: i64| (4.into(), number(2 * n + 1, 4), BigUint::from(10_u8));
        let table = |columns: i64| print(Format::Latex, &(0..columns).map(count).collect_vec());
        for (columns, size) in [(10, r"\arraystretch"), (18, r"\small"), (20, r"\footnotesize")] {
            let text = table(columns);
            assert!(text.contains(size) && text.matches(r"\toprule").count() == 1, "{text}");
        }
        assert_eq!(table(24).matches(r"\toprule").count(), 2);
    }

    #[test]
    fn pieces_show_each_column_once() {
        let count = |n: i64| (4.into(), number(2 * n + 1, 128), BigUint::from(1000_u16));
        let text = print(Format::Latex, &(0..60).map(count).collect_vec());
        assert!(text.matches("\\begin{tabular*}").count() > 4);
        assert!((0..60).all(|n| text.matches(&format!("{{{}}}{{128}}", 2 * n + 1)).count() == 1));
        assert_eq!(text.matches(r"$60\,000$").count(), 2);
    }
}
