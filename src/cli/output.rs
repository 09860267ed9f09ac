//! The flags that shape a result, and the ways that results leave the program.

use std::io::{self, IsTerminal};
use std::path::Path;

use gamecensus::{Answer, Field, Format, Notation, Plot, Query, Result, Style};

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
    notation: Option<Notation>,
    #[command(flatten)]
    convention: Convention,
    /// A caption for a LaTeX or Markdown table
    #[arg(long, value_name = "TEXT")]
    caption: Option<String>,
    /// Give each game of more than N characters a short name, with a legend under the table
    #[arg(long, value_name = "N")]
    abbreviate: Option<usize>,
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
    standalone: bool,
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
    pub(super) fn style(&self, notation: Notation) -> Style {
        let integers_at_minus_one = self.integer_temperature.as_deref() == Some("-1");
        Style { notation, integers_at_minus_one, ..Style::default() }
    }
}

impl Output {
    pub(super) fn style(&self) -> Style {
        let usual = if self.format == Format::Latex { Notation::Latex } else { Notation::Ascii };
        Style {
            format: self.format,
            caption: self.caption.clone(),
            label: self.label.clone(),
            standalone: self.standalone,
            spreadsheet: self.spreadsheet,
            raw_latex: self.raw_latex,
            abbreviate: self.abbreviate,
            width: self.width,
            too_wide: Some(warn_of_width),
            ..self.convention.style(self.notation.unwrap_or(usual))
        }
    }

    /// The style, with a warning for each flag that its format has no use for.
    pub(super) fn checked_style(&self) -> Style {
        let is_latex = self.format == Format::Latex;
        let is_typeset = is_latex || self.format == Format::Markdown;
        let is_for_people = is_typeset || self.format == Format::Table;
        let is_delimited = matches!(self.format, Format::Csv | Format::Tsv);
        for (flag, is_idle, formats) in [
            ("caption", self.caption.is_some() && !is_for_people, "table, markdown or latex"),
            ("abbreviate", self.abbreviate.is_some() && !is_for_people, "table, markdown or latex"),
            ("label", self.label.is_some() && !is_latex, "latex"),
            ("raw-latex", self.raw_latex && !is_typeset, "latex or markdown"),
            ("width", self.width.is_some() && !is_latex, "latex"),
            ("standalone", self.standalone && !is_latex, "latex"),
            ("spreadsheet", self.spreadsheet && !is_delimited, "csv or tsv"),
        ] {
            if is_idle {
                remark!("warning: --{flag} has no effect without --format {formats}");
            }
        }
        self.style()
    }

    /// A query for every row, whose cells are spelled as these flags ask.
    pub(super) fn query(&self) -> Query {
        Query::new().styled(&self.style())
    }

    /// Prints an answer, and then says on stderr what it was about.
    pub(super) fn print(&self, answer: &Answer<'_>) -> Result<()> {
        answer.write(stdout(), &self.checked_style())?;
        remark!("{}", answer.scope());
        Ok(())
    }

    pub(super) fn record(&self, fields: &[(&str, Field)], scope: &str) -> Result<()> {
        self.checked_style().write_record(stdout(), fields, scope)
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
    length.filter(|length| Plot::SIDES.contains(length)).ok_or_else(|| {
        let (least, most) = Plot::SIDES.into_inner();
        format!("write a length from {least}pt to {most}pt, such as 360pt, 12cm, 85mm or 5in")
    })
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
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
