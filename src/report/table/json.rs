//! JSON, with one object for each row.
//!
//! Counts are JSON numbers with all their digits. Exact numbers such as `-3/4` are strings even when
//! they are whole, so that each key keeps one type.

use std::io::{self, Write};

use super::style::{Format, Heading, distinct};
use crate::language::Cell;

pub(crate) struct Json<W> {
    out: W,
    /// Whether the objects are in an array, rather than one to a line.
    is_array: bool,
    /// Each key in quotes, with the comma before it and the colon after it.
    keys: Vec<String>,
    is_empty: bool,
}

impl<W: Write> Json<W> {
    pub(crate) fn new(mut out: W, format: Format, headings: &[Heading]) -> io::Result<Self> {
        let mut keys = Vec::new();
        for name in distinct(headings.iter().map(|heading| heading.name.clone()).collect()) {
            let comma = if keys.is_empty() { "" } else { "," };
            keys.push(format!("{comma}{}:", serde_json::to_string(&name)?));
        }
        let is_array = format == Format::Json;
        if is_array {
            out.write_all(b"[")?;
        }
        Ok(Self { out, is_array, keys, is_empty: true })
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let (start, end) = match (self.is_array, self.is_empty) {
            (true, true) => ("\n  {", "}"),
            (true, false) => (",\n  {", "}"),
            (false, _) => ("{", "}\n"),
        };
        self.is_empty = false;
        self.out.write_all(start.as_bytes())?;
        for (key, cell) in self.keys.iter().zip(cells) {
            self.out.write_all(key.as_bytes())?;
            match cell {
                Cell::None => self.out.write_all(b"null")?,
                Cell::Bool(_) | Cell::Integer(_) | Cell::Decimal(_) => write!(self.out, "{cell}")?,
                Cell::Number(_) | Cell::Vector(_) | Cell::Wall(_) | Cell::Held(_) => {
                    write!(self.out, "\"{cell}\"")?;
                }
                Cell::Text(text) | Cell::Game(_, text) => {
                    serde_json::to_writer(&mut self.out, &**text)?;
                }
            }
        }
        self.out.write_all(end.as_bytes())
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.is_array {
            self.out.write_all(if self.is_empty { b"]\n" } else { b"\n]\n" })?;
        }
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use serde_json::{Value, json};

    use super::*;
    use crate::report::Format;
    use crate::report::table::writer::tests::{number, print, sample, style};

    #[test]
    fn an_array_reads_back() {
        let read = |rows| serde_json::from_str::<Value>(&print(&style(Format::Json), rows));
        let expected = json!([
            {"game": "{1,*|0}", "t": "-1/2", "count": 1474},
            {"game": "+-1", "t": "-inf", "count": null},
        ]);
        assert_eq!(read(&sample()).unwrap(), expected);
        assert_eq!(print(&style(Format::Json), &[]), "[]\n");
    }

    #[test]
    fn integers_keep_all_their_digits() {
        let row = [Cell::text("\"\n"), number(2, 1), BigUint::from(u128::MAX).into()];
        let expected = format!("{{\"game\":\"\\\"\\n\",\"t\":\"2\",\"count\":{}}}\n", u128::MAX);
        assert_eq!(print(&style(Format::Jsonl), &[row]), expected);
    }
}
