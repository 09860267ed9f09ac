//! The flags that shape a result, and the ways that results leave the program.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::Notation;
use crate::database::folder_of;
use crate::error::{Error, Result};
use crate::expr::{Cell, Item, Kind, Settings};
use crate::report::{Format, Heading, Style, Table, write_record};

/// Writes a line to stderr. A terminal that has gone away is no reason to stop work.
macro_rules! remark {
    ($($text:tt)*) => {
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes()))
    };
}
pub(super) use remark;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// How to spell games [default: ascii, or latex with --format latex]
    #[arg(long, value_enum, ignore_case = true)]
    pub notation: Option<Notation>,
    #[command(flatten)]
    pub convention: Convention,
    /// A caption for a LaTeX or Markdown table
    #[arg(long, value_name = "TEXT")]
    caption: Option<String>,
    /// A label for a LaTeX table
    #[arg(long, value_name = "KEY")]
    label: Option<String>,
    /// Make LaTeX a whole document
    #[arg(long)]
    pub standalone: bool,
    /// Quote CSV and TSV cells, so that a spreadsheet keeps +-1 and 1/2 as text
    #[arg(long)]
    spreadsheet: bool,
}

#[derive(clap::Args, Clone, Default)]
pub(super) struct Convention {
    /// The temperature of an integer [default: -inf]
    #[arg(long, value_name = "T", value_parser = ["-inf", "-1"])]
    integer_temperature: Option<String>,
}

impl Convention {
    pub(super) fn settings(&self, notation: Notation) -> Settings {
        Settings {
            notation,
            integers_at_minus_one: self.integer_temperature.as_deref() == Some("-1"),
            keeps_values: false,
        }
    }
}

impl Output {
    pub(super) fn settings(&self) -> Settings {
        let usual = if self.format == Format::Latex { Notation::Latex } else { Notation::Ascii };
        self.convention.settings(self.notation.unwrap_or(usual))
    }

    pub(super) fn style(&self) -> Style {
        let Self { format, caption, label, standalone, spreadsheet, .. } = self.clone();
        let (is_latex, is_delimited) =
            (format == Format::Latex, matches!(format, Format::Csv | Format::Tsv));
        let is_data = is_delimited || matches!(format, Format::Json | Format::Jsonl);
        for (flag, is_idle, formats) in [
            ("caption", caption.is_some() && is_data, "table, markdown or latex"),
            ("label", label.is_some() && !is_latex, "latex"),
            ("standalone", standalone && !is_latex, "latex"),
            ("spreadsheet", spreadsheet && !is_delimited, "csv or tsv"),
        ] {
            if is_idle {
                remark!("warning: --{flag} has no effect without --format {formats}");
            }
        }
        Style {
            format,
            notation: self.settings().notation,
            caption,
            label,
            standalone,
            spreadsheet,
            ..Style::default()
        }
    }

    pub(super) fn table(
        &self,
        headings: Vec<Heading>,
        scope: &str,
    ) -> io::Result<Table<io::StdoutLock<'static>>> {
        Table::new(io::stdout().lock(), &self.style(), headings, scope)
    }

    pub(super) fn print(
        &self,
        headings: Vec<Heading>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
        scope: &str,
    ) -> Result<()> {
        let mut table = self.table(headings, scope)?;
        rows.into_iter().try_for_each(|row| table.row(&row))?;
        Ok(table.finish()?)
    }

    /// Prints named figures as one row.
    pub(super) fn record(&self, fields: Vec<(&str, Cell)>, scope: &str) -> Result<()> {
        let field = |(name, cell): (&str, Cell)| {
            let kind = match cell {
                Cell::Integer(_) => Kind::Integer,
                Cell::Decimal(_) => Kind::Decimal,
                Cell::Game(..) => Kind::Game,
                _ => Kind::Text,
            };
            (Heading::new(name, kind), cell)
        };
        Ok(write_record(
            io::stdout().lock(),
            &self.style(),
            fields.into_iter().map(field).collect(),
            scope,
        )?)
    }
}

pub(super) fn heading(item: &Item) -> Heading {
    Heading::new(&item.name, item.expression.result().kind())
}

/// Writes a file whole or not at all, so that a failure leaves any older file as it was.
pub(super) fn save(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let temporary =
            tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
        write(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        temporary.persist(path).map_err(io::Error::from)?;
        Ok(())
    };
    attempt().map_err(|error| match error {
        Error::Output(source) => Error::file("write", path)(source),
        other => other,
    })
}

pub(super) fn save_text(path: &Path, text: &str) -> Result<()> {
    save(path, |mut file| Ok(file.write_all(text.as_bytes())?))
}

/// A word that a POSIX shell reads back as exactly this text.
pub(super) fn quoted(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-+:,".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
