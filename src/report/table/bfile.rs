//! The b-files of the OEIS: one line `n a(n)` for each term, with no header.
//!
//! Each `n` is one more than the last, and both numbers are whole. A row that breaks a rule is
//! refused before any of it is written, so what has been written is always a sound b-file.

use std::io::{self, Write};

use super::style::Heading;
use crate::games::Rational;
use crate::language::{Cell, Kind};
use crate::report::finite;
use crate::runtime::{Error, Result, refuse};

pub(crate) struct BFile<W> {
    out: W,
    /// The names of the index and of the term.
    names: [String; 2],
    last_index: Option<Rational>,
}

fn whole(cell: &Cell) -> Option<&Rational> {
    finite(cell).filter(|number| number.is_integer())
}

impl<W: Write> BFile<W> {
    pub(crate) fn new(out: W, headings: &[Heading]) -> Result<Self> {
        let [index, term] = headings else {
            return Err(Error::Advised {
                problem: format!(
                    "a b-file has two columns, an index and a term, and this has {}",
                    headings.len()
                ),
                advice: |names| format!("name the two with {}", names.select),
            });
        };
        let holds_numbers =
            |heading: &&Heading| matches!(heading.kind, Kind::Integer | Kind::Number);
        if let Some(other) = headings.iter().find(|heading| !holds_numbers(heading)) {
            refuse!("a b-file holds whole numbers, and `{}` is no column of numbers", other.name);
        }
        Ok(Self { out, names: [index.name.clone(), term.name.clone()], last_index: None })
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> Result<()> {
        let [index_name, term_name] = &self.names;
        let spelled =
            |cell: &Cell| if *cell == Cell::None { "none".into() } else { cell.to_string() };
        let Some(index) = whole(&cells[0]) else {
            refuse!("a b-file holds whole numbers, and `{index_name}` is {}", spelled(&cells[0]));
        };
        let Some(term) = whole(&cells[1]) else {
            refuse!(
                "a b-file holds whole numbers, and `{term_name}` is {} where `{index_name}` is {index}",
                spelled(&cells[1])
            );
        };
        if let Some(last) = &self.last_index
            && *index != last + &Rational::from(1_i64)
        {
            return Err(Error::Advised {
                problem: format!(
                    "the indices of a b-file go up by one, and `{index_name}` goes from {last} to {index}"
                ),
                advice: |names| {
                    format!("give each index one row, and sort them with {}", names.order)
                },
            });
        }
        self.last_index = Some(index.clone());
        Ok(writeln!(self.out, "{index} {term}")?)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
