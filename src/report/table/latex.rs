//! LaTeX tables with booktabs rules: a float when short, and a `longtable` when long.
//!
//! TeX is never run, so the layout rests on estimated widths, in ems. The first rows are held back
//! until they have settled it, and later rows are written as they come.

use std::io::{self, Write};

use itertools::Itertools;

use super::shorthand::Legend;
use super::style::{FIRST_BATCH, Heading, Style};
use super::tex;
use super::tex_cell::TexCell;
use crate::language::Cell;
use crate::report::BoardReader;

/// The most lines that a float may have and still fit a page.
pub(crate) const FLOAT_LINES: usize = 36;
/// No column is wrapped to fewer ems than this.
pub(crate) const NARROWEST: f64 = 13.0;

/// The ems that a legend has for each name, with its equals sign.
const LEGEND_INDENT: f64 = 4.0;

/// The width of the text in ems of 10 points: that of our own A4 page, or else that of the
/// `article` class, which is a little narrower than `amsart`.
pub(crate) fn line_width(style: &Style) -> f64 {
    style.width.map_or(if style.standalone { 48.0 } else { 34.5 }, |points| points / 10.0)
}

/// How tightly a table is set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setting {
    /// The command for its size of type, and the width of that type as a fraction of the normal.
    command: &'static str,
    size: f64,
    /// The space between two columns, in ems.
    pub gutter: f64,
}

impl Setting {
    pub(crate) const NORMAL: Self = Self { command: "", size: 1.0, gutter: 1.2 };
    const TIGHTEST: Self = Self { command: "\\footnotesize", size: 0.85, gutter: 0.6 };
    const ALL: [Self; 4] = [
        Self::NORMAL,
        Self { gutter: 0.8, ..Self::NORMAL },
        Self { command: "\\small", size: 0.925, gutter: 0.7 },
        Self::TIGHTEST,
    ];

    /// The loosest setting in which columns of these widths fit `room`, all in ems.
    pub(crate) fn to_fit(widths: &[f64], room: f64) -> Option<Self> {
        Self::ALL.into_iter().find(|setting| setting.width(widths) <= room)
    }

    /// The width of a table, in ems of the normal type.
    pub(crate) fn width(self, widths: &[f64]) -> f64 {
        let gutters = widths.len().saturating_sub(1) as f64 * self.gutter;
        (widths.iter().sum::<f64>() + gutters) * self.size
    }
}

/// What surrounds the rows: the document, the float and the caption.
pub(crate) struct Environment<W> {
    pub out: W,
    pub style: Style,
    scope: String,
    /// Whether the table runs across pages.
    pub is_long: bool,
    /// Whether each tabular fills the line, so that stacked ones are equally wide.
    pub is_stretched: bool,
    pub setting: Setting,
    /// What goes under the table.
    pub legend: Legend,
}

/// One grid of rows. An environment holds one, or several stacked.
pub(crate) struct Tabular {
    /// A letter for each column: `l` or `r`.
    pub columns: String,
    /// The rows above the first rule, if there are any.
    pub head: String,
    /// The result of [`widest_row`].
    pub widest_row: String,
}

impl<W: Write> Environment<W> {
    pub(crate) fn new(out: W, style: &Style, scope: &str) -> Self {
        Self {
            out,
            style: style.clone(),
            scope: scope.into(),
            is_long: false,
            is_stretched: false,
            setting: Setting::NORMAL,
            legend: Legend::new(),
        }
    }

    /// `width` is that of the table, in ems.
    pub(crate) fn open(&mut self, width: f64, has_boards: bool) -> io::Result<()> {
        let caption = self.caption();
        let out = &mut self.out;
        write!(out, "{}", tex::comment(&self.scope))?;
        let room = line_width(&self.style);
        let tikz = if has_boards { ",tikz" } else { "" };
        if self.style.standalone {
            // A table that is too wide in small type turns the page, and then widens it.
            let wide =
                |ems: f64| format!("paperheight=297mm,paperwidth={:.0}pt", ems * 10.0 + 115.0);
            let paper = match width {
                _ if self.style.width.is_some() => wide(width.clamp(room, room.max(1400.0))),
                _ if width <= room => "a4paper".to_owned(),
                ..72.0 => "a4paper,landscape".to_owned(),
                _ => wide(width.min(1400.0)),
            };
            writeln!(out, "\\documentclass{{article}}")?;
            writeln!(out, "\\usepackage[{paper},margin=2cm]{{geometry}}")?;
            writeln!(out, "\\usepackage{{booktabs,longtable{tikz}}}\n\\begin{{document}}")?;
        } else {
            let packages = if self.is_long { "booktabs,longtable" } else { "booktabs" };
            writeln!(out, "% Needs \\usepackage{{{packages}{tikz}}}")?;
        }
        if self.is_long {
            writeln!(out, "\\begingroup\n\\setlength{{\\LTcapwidth}}{{\\linewidth}}")?;
        } else {
            writeln!(out, "\\begin{{table}}[htbp]\n\\centering")?;
            if let Some(caption) = caption {
                writeln!(out, "{caption}\n\\medskip")?;
            }
        }
        if self.setting != Setting::NORMAL {
            let Setting { command, gutter, .. } = self.setting;
            writeln!(out, "{command}\\setlength{{\\tabcolsep}}{{{}em}}", gutter / 2.0)?;
        }
        if let Some(warn) = self.style.too_wide
            && width > room
            && !self.style.standalone
        {
            warn(width * 10.0);
        }
        // Without this, the fractions of one row touch those of the next.
        writeln!(out, "\\renewcommand{{\\arraystretch}}{{1.2}}")
    }

    /// A label needs a caption to number the table, if only an empty one.
    fn caption(&self) -> Option<String> {
        let Style { caption, label, .. } = &self.style;
        let text = caption.as_deref().or(label.as_ref().map(|_| ""))?;
        let label = label.as_ref().map(|label| format!("\\label{{{}}}", tex::key(label)));
        let text = if self.style.raw_latex { text.into() } else { tex::escape(text) };
        Some(format!("\\caption{{{text}}}{}", label.unwrap_or_default()))
    }

    pub(crate) fn open_tabular(&mut self, tabular: &Tabular, is_first: bool) -> io::Result<()> {
        let caption = self.caption().filter(|_| is_first);
        let out = &mut self.out;
        let fill = if self.is_stretched { "\\extracolsep{\\fill}" } else { "" };
        let columns = if tabular.columns.is_empty() { "l" } else { &tabular.columns };
        let columns = format!("{{@{{{fill}}}{columns}@{{}}}}");
        let head = match &*tabular.head {
            "" => "\\toprule".to_owned(),
            head => format!("\\toprule\n{head}\n\\midrule"),
        };
        if !self.is_long {
            if !is_first {
                writeln!(out, "\\par\\bigskip")?;
            }
            let start = if self.is_stretched { "{tabular*}{\\linewidth}" } else { "{tabular}" };
            return writeln!(out, "\\begin{start}{columns}\n{head}");
        }
        if self.is_stretched {
            writeln!(out, "\\setlength{{\\LTleft}}{{0pt}}\\setlength{{\\LTright}}{{0pt}}")?;
        }
        if caption.is_none() {
            // Every `longtable` takes a number, even one that does not show it.
            writeln!(out, "\\addtocounter{{table}}{{-1}}")?;
        }
        writeln!(out, "\\begin{{longtable}}{columns}\n{} \\kill", tabular.widest_row)?;
        if let Some(caption) = caption {
            writeln!(out, "{caption} \\\\\n{head}\n\\endfirsthead")?;
        }
        writeln!(out, "{head}\n\\endhead\n\\bottomrule\n\\endfoot")
    }

    pub(crate) fn close_tabular(&mut self) -> io::Result<()> {
        match (self.is_long, self.is_stretched) {
            (true, _) => writeln!(self.out, "\\end{{longtable}}"),
            (false, true) => writeln!(self.out, "\\bottomrule\n\\end{{tabular*}}"),
            (false, false) => writeln!(self.out, "\\bottomrule\n\\end{{tabular}}"),
        }
    }

    /// The ems that the legend has for each game.
    fn legend_room(&self) -> f64 {
        (line_width(&self.style) - LEGEND_INDENT).max(NARROWEST)
    }

    /// About how many lines the legend takes.
    pub(crate) fn legend_lines(&self) -> usize {
        let games = self.legend.iter().map(|[_, game]| TexCell::new(game, self.style.notation));
        games.map(|game| game.height(self.legend_room())).sum()
    }

    fn write_legend(&mut self) -> io::Result<()> {
        if self.legend.is_empty() {
            return Ok(());
        }
        let room = self.legend_room();
        let typeset = |cell| TexCell::new(cell, self.style.notation);
        let entries = self.legend.iter().map(|entry| entry.each_ref().map(typeset)).collect_vec();
        let widest = entries.iter().map(|[_, game]| game.width).fold(0.0, f64::max);
        // The lines start together, and are centred as a block.
        let margin = (room - widest).max(0.0) / 2.0;
        writeln!(
            self.out,
            "\\par\\medskip\\raggedright\\setlength{{\\leftskip}}{{{margin:.1}em}}"
        )?;
        for [name, game] in entries {
            let mut start = name.within(room) + "${}={}$";
            for row in game.rows(room) {
                writeln!(self.out, "\\makebox[{LEGEND_INDENT}em][r]{{{start}}}{row}\\par")?;
                start.clear();
            }
            writeln!(self.out, "\\smallskip")?;
        }
        Ok(())
    }

    pub(crate) fn close(mut self) -> io::Result<()> {
        self.write_legend()?;
        writeln!(self.out, "{}", if self.is_long { "\\endgroup" } else { "\\end{table}" })?;
        if self.style.standalone {
            writeln!(self.out, "\\end{{document}}")?;
        }
        self.out.flush()
    }
}

/// A row's source, with each entry wrapped to `most` ems. A very long entry makes it several rows.
pub(crate) fn line<'a>(entries: impl IntoIterator<Item = &'a TexCell>, most: f64) -> String {
    let entries = entries.into_iter().map(|entry| entry.rows(most)).collect_vec();
    let row = |row: usize| {
        entries.iter().map(|rows| rows.get(row).map_or("", String::as_str)).join(" & ") + " \\\\"
    };
    (0..entries.iter().map(Vec::len).max().unwrap_or(1)).map(row).join("\n")
}

/// About how many lines these rows take, with each entry wrapped to `most` ems.
pub(crate) fn height(rows: &[Vec<TexCell>], most: f64) -> usize {
    rows.iter().filter_map(|row| row.iter().map(|entry| entry.height(most)).max()).sum()
}

/// A row of the widest entry in each column. A `longtable` measures it without showing it, and so
/// lines its head up with its rows before a second run of LaTeX.
pub(crate) fn widest_row(rows: &[Vec<TexCell>], columns: &[usize], most: f64) -> String {
    let widest = |&column: &usize| {
        rows.iter().map(|row| &row[column]).max_by(|a, b| a.width.total_cmp(&b.width))
    };
    columns.iter().filter_map(widest).map(|entry| entry.rows(most).swap_remove(0)).join(" & ")
}

pub(crate) struct Latex<W> {
    environment: Environment<W>,
    /// A letter for each column: `l` or `r`.
    columns: String,
    head: Vec<TexCell>,
    /// For each column whose entries are drawn, how that is done.
    boards: Vec<Option<BoardReader>>,
    /// The first rows, until they have set the layout.
    waiting: Option<Vec<Vec<TexCell>>>,
    /// Entries wider than this many ems are wrapped.
    most: f64,
}

impl<W: Write> Latex<W> {
    pub(crate) fn new(out: W, style: &Style, headings: &[Heading], scope: &str) -> Self {
        let columns = headings.iter().map(|heading| if heading.is_numeric() { 'r' } else { 'l' });
        Self {
            environment: Environment::new(out, style, scope),
            columns: columns.collect(),
            head: headings.iter().map(|heading| TexCell::name(heading, style)).collect(),
            boards: headings.iter().map(|heading| heading.boards.clone()).collect(),
            waiting: Some(Vec::new()),
            most: line_width(style),
        }
    }

    /// A table of names beside their values, with no header.
    pub(crate) fn for_record(out: W, style: &Style, scope: &str) -> Self {
        Self { columns: "ll".into(), ..Self::new(out, style, &[], scope) }
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let notation = self.environment.style.notation;
        let entry = |(column, cell): (usize, &Cell)| {
            let boards = self.boards.get(column).and_then(Option::as_ref);
            let board = boards.and_then(|boards| TexCell::board(&cell.to_string(), boards));
            board.unwrap_or_else(|| TexCell::new(cell, notation))
        };
        let entries = cells.iter().enumerate().map(entry).collect();
        let Some(waiting) = &mut self.waiting else {
            return writeln!(self.environment.out, "{}", line(&entries, self.most));
        };
        waiting.push(entries);
        if waiting.len() >= FIRST_BATCH { self.release() } else { Ok(()) }
    }

    pub(crate) fn finish(mut self, legend: Legend) -> io::Result<()> {
        self.environment.legend = legend;
        self.release()?;
        self.environment.close_tabular()?;
        self.environment.close()
    }

    fn release(&mut self) -> io::Result<()> {
        let Some(rows) = self.waiting.take() else { return Ok(()) };
        let environment = &mut self.environment;
        let mut widths = vec![0.0_f64; self.columns.len()];
        for row in rows.iter().chain([&self.head]) {
            for (width, entry) in widths.iter_mut().zip(row) {
                *width = width.max(entry.width);
            }
        }
        let room = line_width(&environment.style);
        let wrapped = |most: f64| widths.iter().map(|width| width.min(most)).collect_vec();
        while self.most > NARROWEST && Setting::NORMAL.width(&wrapped(self.most)) > room {
            self.most -= 0.5;
        }
        let widths = wrapped(self.most);
        environment.setting = Setting::to_fit(&widths, room).unwrap_or(Setting::TIGHTEST);
        let width = environment.setting.width(&widths);
        // A page that has been turned holds fewer lines.
        let is_turned = environment.style.standalone && width > room;
        let most_lines = if is_turned { FLOAT_LINES * 2 / 3 } else { FLOAT_LINES };
        environment.is_long = height(&rows, self.most) + environment.legend_lines() > most_lines;
        let head = if self.head.is_empty() { String::new() } else { line(&self.head, self.most) };
        let widest_row = widest_row(&rows, &Vec::from_iter(0..widths.len()), self.most);
        let tabular = Tabular { columns: self.columns.clone(), head, widest_row };
        environment.open(width, self.boards.iter().any(Option::is_some))?;
        environment.open_tabular(&tabular, true)?;
        rows.iter().try_for_each(|row| writeln!(environment.out, "{}", line(row, self.most)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Notation;
    use crate::language::Kind;
    use crate::report::Format;
    use crate::report::table::writer::tests::{game, number, print, sample, style};

    #[test]
    fn a_short_table_is_a_float() {
        let caption = Some("5% of it".into());
        let label = Some("tab:a".into());
        let expected = r"% day 2
% \end
% Needs \usepackage{booktabs}
\begin{table}[htbp]
\centering
\caption{5\% of it}\label{tab:a}
\medskip
\renewcommand{\arraystretch}{1.2}
\begin{tabular}{@{}lrr@{}}
\toprule
game & t & count \\
\midrule
${\{}$1,{*}${|}$0${\}}$ & $-\frac{1}{2}$ & $1\,474$ \\
+-1 & $-\infty$ & -- \\
\bottomrule
\end{tabular}
\end{table}
";
        assert_eq!(print(&Style { caption, label, ..style(Format::Latex) }, &sample()), expected);
    }

    #[test]
    fn only_the_users_own_latex_is_passed_on() {
        let print = |raw_latex| {
            let caption = Some(r"Day~2, $\alpha$".into());
            let style = Style { caption, raw_latex, ..style(Format::Latex) };
            let headings = ["$t(G)$", "left_stop"].map(|name| Heading::new(name, Kind::Number));
            let mut out = Vec::new();
            Latex::new(&mut out, &style, &headings, "").finish(Legend::new()).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert!(print(true).contains(r"\caption{Day~2, $\alpha$}"));
        assert!(print(true).contains(r"{$t(G)$} & left\_stop \\"));
        assert!(print(false).contains(r"${\$}$t(G)${\$}$ & left\_stop \\"));
    }

    #[test]
    fn a_long_table_repeats_its_head_and_wraps_long_games() {
        let style = Style { notation: Notation::Latex, standalone: true, ..style(Format::Latex) };
        let mut rows = vec![[game(r"{\ast}"), number(1, 1), 1.into()]; 5000];
        rows[7][0] = game(&"0,".repeat(200));
        let text = print(&style, &rows);
        assert!(text.contains("game & t & count \\\\\n\\midrule\n\\endhead"));
        assert_eq!(text.matches(r"${\ast}$ & $1$ & $1$ \\").count(), 4999);
        // One is in the row, and one in the hidden row of the widest cells.
        assert_eq!(text.matches(r"\parbox").count(), 2);
        assert!(text.ends_with("\\end{longtable}\n\\endgroup\n\\end{document}\n"));
    }
}
