//! The flags that shape a result, and the ways that results leave the program.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::Answer;
use crate::games::Notation;
use crate::language::{Cell, Kind, Settings};
use crate::query::Query;
use crate::report::{Format, Heading, Page, Style, Table, write_record};
use crate::runtime::Result;
use crate::runtime::storage::save;

/// Writes a line to stderr.
macro_rules! remark {
    ($($text:tt)*) => {
        $crate::cli::meter::write_line(&format!($($text)*))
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
    /// Take the caption as LaTeX, and each column name that has $ or \ in it
    #[arg(long)]
    raw_latex: bool,
    /// The width of the text that a LaTeX table must fit, such as 15cm [default: 345pt]
    #[arg(long, value_name = "LENGTH", value_parser = parse_length)]
    width: Option<f64>,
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
            keeps_members: false,
        }
    }
}

impl Output {
    pub(super) fn settings(&self) -> Settings {
        let usual = if self.format == Format::Latex { Notation::Latex } else { Notation::Ascii };
        self.convention.settings(self.notation.unwrap_or(usual))
    }

    /// A query for every row, whose cells are spelled as these flags ask.
    pub(super) fn query(&self) -> Query {
        Query { settings: self.settings(), ..Query::new() }
    }

    pub(super) fn style(&self) -> Style {
        let Self { format, caption, label, standalone, spreadsheet, raw_latex, width, .. } =
            self.clone();
        let is_latex = format == Format::Latex;
        let is_delimited = matches!(format, Format::Csv | Format::Tsv);
        let is_data = is_delimited || matches!(format, Format::Json | Format::Jsonl);
        for (flag, is_idle, formats) in [
            ("caption", caption.is_some() && is_data, "table, markdown or latex"),
            ("label", label.is_some() && !is_latex, "latex"),
            (
                "raw-latex",
                raw_latex && !is_latex && format != Format::Markdown,
                "latex or markdown",
            ),
            ("width", width.is_some() && !is_latex, "latex"),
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
            raw_latex,
            width,
            too_wide: Some(warn_of_width),
        }
    }

    pub(super) fn table(
        &self,
        headings: Vec<Heading>,
        scope: &str,
    ) -> io::Result<Table<io::StdoutLock<'static>>> {
        Table::new(stdout(), &self.style(), headings, scope)
    }

    /// Prints an answer, and then says on stderr what it was about.
    pub(super) fn print(&self, answer: &Answer<'_>) -> Result<()> {
        let mut table = self.table(answer.headings.clone(), answer.scope())?;
        let mut row = Vec::new();
        answer.for_each_batch(|batch| {
            let batch = batch.without_failures()?;
            (0..batch.rows()).try_for_each(|index| {
                row.clear();
                row.extend(batch.row(index).cloned());
                Ok(table.row(&row)?)
            })
        })?;
        table.finish()?;
        remark!("{}", answer.scope());
        Ok(())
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
        Ok(write_record(stdout(), &self.style(), fields.into_iter().map(field).collect(), scope)?)
    }
}

/// Stdout, for a result. A bar would be torn apart by it on the same screen, so any bar ends.
pub(super) fn stdout() -> io::StdoutLock<'static> {
    if io::stdout().is_terminal() {
        super::meter::stop();
    }
    io::stdout().lock()
}

fn warn_of_width(points: f64) {
    remark!(
        "warning: even in small type this table is about {points:.0}pt wide, which is more than the text\nhelp: select fewer columns, or give the width of a wider page with --width"
    );
}

/// A length in TeX's points, from one in any of the usual units.
pub(super) fn parse_length(text: &str) -> Result<f64, String> {
    const INCH: f64 = 72.27;
    let units = [("pt", 1.0), ("mm", INCH / 25.4), ("cm", INCH / 2.54), ("in", INCH), ("", 1.0)];
    let text = text.trim().to_ascii_lowercase();
    let in_unit = |(unit, points): (&str, f64)| {
        Some(text.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * points)
    };
    let length = units.into_iter().find_map(in_unit);
    length.filter(|length| (Page::SHORTEST..=Page::LONGEST).contains(length)).ok_or_else(|| {
        let least = Page::SHORTEST;
        let most = Page::LONGEST;
        format!("write a length from {least}pt to {most}pt, such as 360pt, 12cm, 85mm or 5in")
    })
}

pub(super) fn save_text(path: &Path, text: &str) -> Result<()> {
    save(path, |mut file| Ok(file.write_all(text.as_bytes())?))
}

/// A word that a POSIX shell reads back as exactly this text. No path or argument holds a nul.
pub(super) fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}

pub(super) fn quoted_path(path: &Path) -> String {
    // A path that begins with `-` would be read as a flag.
    let start = if path.as_os_str().as_encoded_bytes().starts_with(b"-") { "./" } else { "" };
    quoted(&format!("{start}{}", path.display()))
}
