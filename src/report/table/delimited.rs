//! TSV and CSV: one header row, and then a record for each row.
//!
//! Cells keep their plain spelling, unless the style asks to guard them against a spreadsheet.

use std::fmt::Write as _;
use std::io::{self, Write};

use itertools::Itertools;

use super::style::{Format, Heading, Style};
use crate::language::{Cell, Scalar};

pub(crate) struct Delimited<W: Write> {
    out: csv::Writer<W>,
    is_tsv: bool,
    spreadsheet: bool,
    text: String,
}

impl<W: Write> Delimited<W> {
    pub(crate) fn new(out: W, style: &Style, headings: &[Heading]) -> io::Result<Self> {
        let is_tsv = style.format == Format::Tsv;
        let delimiter = if is_tsv { b'\t' } else { b',' };
        let out = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
        let mut table = Self { out, is_tsv, spreadsheet: style.spreadsheet, text: String::new() };
        table.row(&headings.iter().map(|heading| Cell::text(&heading.name)).collect_vec())?;
        Ok(table)
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for cell in cells {
            self.text.clear();
            write!(self.text, "{cell}").expect("a string takes any text");
            if self.is_tsv || self.spreadsheet {
                keep_on_one_line(&mut self.text);
            }
            if self.spreadsheet && !survives_a_spreadsheet(cell) {
                self.text = text_formula(&self.text);
            }
            self.out.write_field(&self.text).map_err(io_error)?;
        }
        self.out.write_record(None::<&[u8]>).map_err(io_error)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The crate's own conversion would hide the kind of the error, and a closed pipe with it.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// Replaces tabs, line breaks and other control characters by escapes such as `\t`.
pub(crate) fn keep_on_one_line(text: &mut String) {
    if text.contains(char::is_control) {
        for symbol in std::mem::take(text).chars() {
            if symbol.is_control() {
                text.extend(symbol.escape_default());
            } else {
                text.push(symbol);
            }
        }
    }
}

fn survives_a_spreadsheet(cell: &Cell) -> bool {
    match cell {
        Cell::Bool(_) | Cell::Decimal(_) => true,
        // Spreadsheets keep 15 digits.
        Cell::Integer(number) | Cell::Number(Scalar::Finite(number)) => {
            number.to_i64().is_some_and(|integer| integer.unsigned_abs() < 10_u64.pow(15))
        }
        Cell::Text(text) => text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_'),
        _ => false,
    }
}

/// A formula whose value is `text`. Excel allows 255 UTF-16 units in one literal.
fn text_formula(text: &str) -> String {
    let pieces = text.chars().chunks(120);
    let mut literals =
        pieces.into_iter().map(|piece| piece.collect::<String>().replace('"', "\"\""));
    format!("=\"{}\"", literals.join("\"&\""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::writer::tests::{number, print, sample, style};

    #[test]
    fn cells_keep_their_plain_spelling() {
        let csv = "game,t,count\n\"{1,*|0}\",-1/2,1474\n+-1,-inf,-\n";
        assert_eq!(print(&style(Format::Csv), &sample()), csv);
    }

    #[test]
    fn a_row_of_tsv_is_always_one_line() {
        let rows = [[Cell::text("a\tb\nc"), number(1, 2), 0.into()]];
        assert_eq!(print(&style(Format::Tsv), &rows), "game\tt\tcount\na\\tb\\nc\t1/2\t0\n");
    }

    #[test]
    fn a_spreadsheet_gets_formulas_for_what_it_would_misread() {
        let rows = [
            [Cell::text("=\"A\""), number(1, 2), u64::MAX.into()],
            [Cell::text("+-1"), number(-2, 1), 22.into()],
        ];
        let text = print(&Style { spreadsheet: true, ..style(Format::Csv) }, &rows);
        let read: Vec<Vec<String>> =
            csv::Reader::from_reader(text.as_bytes()).deserialize().try_collect().unwrap();
        assert_eq!(read[0], [r#"="=""A""""#, r#"="1/2""#, r#"="18446744073709551615""#]);
        assert_eq!(read[1], [r#"="+-1""#, "-2", "22"]);
    }
}
