//! Columns padded with spaces: the table for a terminal, and Markdown.
//!
//! The first rows are held back until they have set the widths. Later rows are written as they come,
//! so memory does not grow with the table.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use super::delimited::keep_on_one_line;
use super::style::{FIRST_BATCH, Format, Heading, Style};
use crate::games::Notation;
use crate::language::Cell;

/// A cell wider than this sticks out, so that one long game does not pad every other row.
const WIDEST: usize = 80;

pub(crate) struct Aligned<W> {
    out: W,
    style: Style,
    flush_right: Vec<bool>,
    widths: Vec<usize>,
    /// The header and the first rows, until they have set the widths.
    waiting: Option<Vec<Vec<Cell>>>,
    text: String,
    line: String,
}

impl<W: Write> Aligned<W> {
    pub(crate) fn with_headings(out: W, style: &Style, headings: &[Heading]) -> Self {
        let header = headings.iter().map(|heading| heading_cell(heading, style)).collect();
        Self::new(out, style, header, headings.iter().map(Heading::is_numeric).collect())
    }

    /// A table whose header may hold values, such as games.
    pub(crate) fn new(out: W, style: &Style, header: Vec<Cell>, flush_right: Vec<bool>) -> Self {
        Self {
            out,
            style: style.clone(),
            flush_right,
            widths: vec![if style.format == Format::Markdown { 3 } else { 1 }; header.len()],
            waiting: Some(vec![header]),
            text: String::new(),
            line: String::new(),
        }
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let Some(waiting) = &mut self.waiting else { return self.write(cells) };
        waiting.push(cells.to_vec());
        if waiting.len() > FIRST_BATCH { self.release() } else { Ok(()) }
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.release()?;
        self.out.flush()
    }

    pub(crate) fn finish(mut self, legend: &[[Cell; 2]]) -> io::Result<()> {
        self.release()?;
        write_legend(&mut self.out, &self.style, legend)?;
        self.out.flush()
    }

    fn release(&mut self) -> io::Result<()> {
        let Some(rows) = self.waiting.take() else { return Ok(()) };
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            self.measure(column, cell);
        }
        write_caption(&mut self.out, &self.style)?;
        self.write(&rows[0])?;
        let rules = self.widths.iter().zip(&self.flush_right).map(|(&width, &right)| {
            let colon = right && self.style.format == Format::Markdown;
            "-".repeat(width - usize::from(colon)) + if colon { ":" } else { "" }
        });
        let [start, between, end] = self.borders();
        writeln!(self.out, "{start}{}{end}", rules.collect::<Vec<_>>().join(between))?;
        rows[1..].iter().try_for_each(|row| self.write(row))
    }

    fn borders(&self) -> [&'static str; 3] {
        if self.style.format == Format::Markdown { ["| ", " | ", " |"] } else { ["", "  ", ""] }
    }

    /// Spells a cell into `self.text`, widens its column to hold it, and returns its padding.
    fn measure(&mut self, column: usize, cell: &Cell) -> usize {
        spell(&mut self.text, cell, &self.style);
        let width = if self.text.is_ascii() { self.text.len() } else { self.text.width() };
        if width <= WIDEST {
            self.widths[column] = self.widths[column].max(width);
        }
        self.widths[column].saturating_sub(width)
    }

    fn write(&mut self, cells: &[Cell]) -> io::Result<()> {
        let [start, between, end] = self.borders();
        self.line.clear();
        for (column, cell) in cells.iter().enumerate() {
            let padding = self.measure(column, cell);
            let before = if self.flush_right[column] { padding } else { 0 };
            self.line.push_str(if column == 0 { start } else { between });
            self.line.extend(repeat_n(' ', before));
            self.line.push_str(&self.text);
            self.line.extend(repeat_n(' ', padding - before));
        }
        self.line.push_str(end);
        writeln!(self.out, "{}", self.line.trim_end_matches(' '))
    }
}

/// Writes each name beside its value, for a terminal.
pub(crate) fn write_record(
    mut out: impl Write,
    style: &Style,
    rows: &[[Cell; 2]],
) -> io::Result<()> {
    let widest = rows.iter().map(|[name, _]| spelled(name, style).width()).max().unwrap_or(0);
    write_caption(&mut out, style)?;
    for row in rows {
        let [name, value] = row.each_ref().map(|cell| spelled(cell, style));
        writeln!(out, "{name}{}  {value}", " ".repeat(widest - name.width()))?;
    }
    out.flush()
}

fn write_caption(out: &mut impl Write, style: &Style) -> io::Result<()> {
    let Some(caption) = &style.caption else { return Ok(()) };
    let caption = if style.raw_latex { verbatim(caption) } else { Cell::text(caption) };
    // The prefix is Pandoc's, and it keeps a caption from opening a list or a heading.
    let prefix = if style.format == Format::Markdown { "Table: " } else { "" };
    writeln!(out, "{prefix}{}\n", spelled(&caption, style))
}

/// Writes each short name beside the game that it stands for.
fn write_legend(out: &mut impl Write, style: &Style, legend: &[[Cell; 2]]) -> io::Result<()> {
    if !legend.is_empty() {
        writeln!(out)?;
    }
    let bullet = if style.format == Format::Markdown { "- " } else { "" };
    for [name, game] in legend {
        writeln!(out, "{bullet}{} = {}", spelled(name, style), spelled(game, style))?;
    }
    Ok(())
}

/// The name of a column, as a cell of the header.
fn heading_cell(heading: &Heading, style: &Style) -> Cell {
    let name = &heading.name;
    match style.format {
        Format::Markdown if style.is_raw(name) => verbatim(&name.replace('|', "\\vert ")),
        Format::Markdown if heading.is_parameter => {
            verbatim(&format!("*{}*", spelled(&Cell::text(name), style)))
        }
        _ => Cell::text(name),
    }
}

/// The corner of a table by two keys, which names them both.
pub(crate) fn corner_cell(rows: &Heading, columns: &Heading, style: &Style) -> Cell {
    let parts = [heading_cell(rows, style), Cell::text(" \\ "), heading_cell(columns, style)];
    verbatim(&parts.map(|part| spelled(&part, style)).concat())
}

/// Text that is not to be escaped. It passes for an estimate, since those are written as they are.
fn verbatim(text: &str) -> Cell {
    Cell::Decimal(text.into())
}

fn spelled(cell: &Cell, style: &Style) -> String {
    let mut text = String::new();
    spell(&mut text, cell, style);
    text
}

fn spell(text: &mut String, cell: &Cell, style: &Style) {
    text.clear();
    match (cell, style.format) {
        (Cell::Game(_, game), Format::Markdown) if style.notation == Notation::Latex => {
            if !game.is_empty() {
                // Markdown would end the cell at a bar, and strip the backslash from a brace.
                let game = game.replace('|', "\\vert").replace("\\{", "\\lbrace ");
                text.extend(["$", &game.replace("\\}", "\\rbrace{}"), "$"]);
            }
        }
        (Cell::Game(_, words) | Cell::Text(words), Format::Markdown) => {
            for symbol in words.chars() {
                if "\\`*_[]<>|~^$&@".contains(symbol) {
                    text.push('\\');
                }
                text.push(if symbol.is_control() { ' ' } else { symbol });
            }
        }
        _ => {
            write!(text, "{cell}").expect("a string takes any text");
            keep_on_one_line(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::writer::tests::{game, print, sample, style};

    #[test]
    fn numbers_are_flush_right() {
        let lines = [
            "game        t  count",
            "-------  ----  -----",
            "{1,*|0}  -1/2   1474",
            "+-1      -inf      -\n",
        ];
        assert_eq!(print(&style(Format::Table), &sample()), lines.join("\n"));
    }

    #[test]
    fn markdown_escapes_bars_and_stars() {
        let lines = [
            r"| game      |    t | count |",
            r"| --------- | ---: | ----: |",
            r"| {1,\*\|0} | -1/2 |  1474 |",
            "| +-1       | -inf |     - |\n",
        ];
        assert_eq!(print(&style(Format::Markdown), &sample()), lines.join("\n"));
    }

    #[test]
    fn rows_after_the_first_batch_keep_their_order() {
        let row = |id: u64| [game("↑"), Cell::None, id.into()];
        let text = print(&style(Format::Table), &(0..5000).map(row).collect::<Vec<_>>());
        let ids = text.lines().skip(2).map(|line| line.rsplit(' ').next().unwrap().parse());
        assert!(ids.eq((0..5000).map(Ok::<u64, _>)));
    }
}
