//! JSON, with one object for each row.
//!
//! Counts are JSON numbers with all their digits. Exact numbers such as `-3/4` are strings even when
//! they are whole, so that each key keeps one type.

use std::io::{self, Write};

use super::style::{Heading, distinct};
use crate::language::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JsonShape {
    Array,
    Lines,
}

pub(crate) struct Json<W> {
    out: W,
    shape: JsonShape,
    /// Each key in quotes, with the comma before it and the colon after it.
    keys: Vec<String>,
    is_empty: bool,
}

impl<W: Write> Json<W> {
    pub(crate) fn new(mut out: W, shape: JsonShape, headings: &[Heading]) -> io::Result<Self> {
        let mut keys = Vec::new();
        for name in distinct(headings.iter().map(|heading| heading.name.clone()).collect()) {
            let comma = if keys.is_empty() { "" } else { "," };
            keys.push(format!("{comma}{}:", serde_json::to_string(&name)?));
        }
        if shape == JsonShape::Array {
            out.write_all(b"[")?;
        }
        Ok(Self { out, shape, keys, is_empty: true })
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let (start, end) = match self.shape {
            JsonShape::Array if self.is_empty => ("\n  {", "}"),
            JsonShape::Array => (",\n  {", "}"),
            JsonShape::Lines => ("{", "}\n"),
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

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.shape == JsonShape::Array {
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
