//! Reading a file into a list: one game on each line, or a table with a column of games.
//!
//! A table is known by its header, which is the first line with a cell `game`. Whatever is above
//! that is a title. Below it, only empty rows and comments are passed over: any other row becomes an
//! entry, with its problem if it has one.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Take};
use std::path::Path;

use itertools::Itertools;

use super::labels::Label;
use super::{FileFormat, GameList};
use crate::games::humanize::bytes;
use crate::games::notation::decoding;
use crate::language::Type;
use crate::query::RowSource;
use crate::runtime::{Engine, Error, Reservation, Result, refuse};

/// A header is looked for in this many lines, or until they are this long together.
const TITLE_LINES: usize = 100;
const TITLE_BYTES: usize = 1 << 16;
/// A row after the last. If it is not read as one, a quotation mark has swallowed the rows before it.
const LAST_ROW: &str = "\u{4}";
const NOT_TEXT: &str = "this has bytes whose encoding is not recognized: save the file as UTF-8, or name its encoding, as in --encoding windows-1252";

/// The place of a table's header, and what it says.
struct Header {
    /// From 0.
    line: usize,
    delimiter: u8,
    headings: Vec<String>,
    game: usize,
}

struct Reader<'a> {
    list: &'a mut GameList,
    engine: &'a Engine,
    /// The most bytes that one line or row may have.
    longest: u64,
    kept: Reservation,
}

/// Adds a file's entries to a list, and returns the memory that the list then holds.
pub(super) fn read(
    list: &mut GameList,
    path: &Path,
    format: &FileFormat<'_>,
    engine: &Engine,
) -> Result<Reservation> {
    let is_stdin = path.as_os_str() == "-";
    list.file = if is_stdin { "stdin".into() } else { path.display().to_string() };
    let file: Box<dyn Read> = match is_stdin {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(|error| unreadable(&list.file, error))?),
    };
    // A row is held as it is read, as its cells and as an entry, each in a list that doubles.
    let longest = engine.available() / 64;
    let _buffers = engine.reserve("reading a file", 32 * longest)?;
    let mut reader = Reader { list, engine, longest, kept: engine.empty_reservation() };
    let mut text =
        BufReader::with_capacity(1 << 16, decoding(file, format.encoding, longest)).take(0);

    let mut top = String::new();
    let mut line = String::new();
    for number in 1..=TITLE_LINES as u64 {
        if top.len() < TITLE_BYTES && reader.next_line(&mut text, &mut line, number)? {
            top += &line;
        }
    }
    let header = reader.find_header(&top, path, format.game_column)?;
    let skipped = header.as_ref().map_or(0, |header| header.line + 1);
    let start = top.split_inclusive('\n').take(skipped).map(str::len).sum();
    let rest = top.as_bytes()[start..].chain(text.into_inner());
    match header {
        Some(header) => reader.read_table(rest, &header)?,
        None => reader.read_lines(rest)?,
    }
    reader.settle()?;
    Ok(reader.kept)
}

fn unreadable(file: &str, error: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot read {file}: {error}"))
}

fn table<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// A cell without the guard that keeps a spreadsheet from computing it: `="1/2"`, or `'1/2`.
fn unguarded(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    match cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')) {
        Some(literals) => {
            literals.split("\"\"").map(|piece| piece.replace("\"&\"", "")).join("\"").into()
        }
        None => cell.strip_prefix('\'').filter(|rest| !rest.contains('\'')).unwrap_or(cell).into(),
    }
}

/// The line as a header, under whichever delimiter gives it the most cells.
fn header(text: &str, line: usize, game_column: &str) -> Option<Header> {
    let split = |delimiter: u8| {
        let record = table(text.as_bytes(), delimiter).into_records().next()?.ok()?;
        let headings = record.iter().map(|cell| unguarded(cell).into_owned()).collect_vec();
        let game = headings.iter().position(|heading| heading.to_lowercase() == game_column)?;
        Some(Header { line, delimiter, headings, game })
    };
    // A tie goes to the last, so that the commas in a lone column of games need no quotation marks.
    b",;\t".iter().copied().filter_map(split).max_by_key(|header| header.headings.len())
}

impl Reader<'_> {
    fn too_long(&self, line: u64) -> Error {
        let what = format!(
            "{}, line {line}, is longer than {}, and reading it",
            self.list.file,
            bytes(self.longest)
        );
        let budget = self.engine.budget();
        Error::OutOfMemory { what, needed: budget, budget }
    }

    /// Reads a line in place of `line`, and says whether there was one.
    fn next_line(
        &self,
        text: &mut Take<impl BufRead>,
        line: &mut String,
        number: u64,
    ) -> Result<bool> {
        line.clear();
        text.set_limit(self.longest);
        text.read_line(line).map_err(|error| unreadable(&self.list.file, error))?;
        if text.limit() == 0 { Err(self.too_long(number)) } else { Ok(!line.is_empty()) }
    }

    /// The header among the top lines of a file, or `None` if the file has a game on each line.
    fn find_header(&self, top: &str, path: &Path, named: Option<&str>) -> Result<Option<Header>> {
        let file = &self.list.file;
        if top.contains('\0') {
            refuse!(
                "{file} has zero bytes, so it is not UTF-8 text\nhelp: save it as UTF-8 text or CSV, or name its encoding, as in --encoding utf-16le"
            );
        }
        let extension = path.extension().unwrap_or_default();
        let is_saved_as_table = ["csv", "tsv"].iter().any(|it| extension.eq_ignore_ascii_case(it));
        let is_table = is_saved_as_table || named.is_some();
        // A table of positions may have their values under `game`, as one from a query does.
        let wanted = match (named, &self.list.context.ruleset) {
            (Some(name), _) => vec![name.trim().to_lowercase()],
            (None, Some(_)) => vec!["position".into(), "game".into()],
            (None, None) => vec!["game".into()],
        };
        let content = |line| self.list.context.content(line);
        let is_filled = |line| content(line).is_some();
        let first = top.lines().position(is_filled).unwrap_or(0);
        // In a list of lines, nothing but comments may be passed over as a title.
        let lines = top.lines().enumerate();
        let found = lines
            .filter(
                |&(number, line)| if is_table { !line.starts_with("# ") } else { number == first },
            )
            .find_map(|(number, line)| wanted.iter().find_map(|name| header(line, number, name)));
        let Some(first) = top.lines().find_map(content) else { return Ok(None) };
        let is_game = || self.list.context.can_read(first);
        // A file of games with no header is a list, unless a column of it was asked for by name.
        let needs_header = is_saved_as_table && named.is_some() || is_table && !is_game();
        if found.is_none() && needs_header {
            refuse!(
                "{file} has no column `{}`: it begins `{}`\nhelp: name the column of games with --game-column",
                wanted[0],
                &first[..first.floor_char_boundary(100)]
            );
        }
        Ok(found)
    }

    fn read_lines(&mut self, text: impl BufRead) -> Result<()> {
        let mut text = text.take(0);
        let mut line = String::new();
        let mut number = 1;
        while self.next_line(&mut text, &mut line, number)? {
            if let Some(game) = self.list.context.content(&line) {
                let problem = if is_text(game) { "" } else { NOT_TEXT };
                self.list.push(Some(number), game, problem, [].into_iter());
                self.keep_within_memory()?;
            }
            number += 1;
        }
        Ok(())
    }

    fn read_table(&mut self, text: impl Read, header: &Header) -> Result<()> {
        let width = header.headings.len();
        let file = self.list.file.clone();
        let label_columns = (0..width).filter(|&column| column != header.game).collect_vec();
        let mut context = self.list.context();
        for &column in &label_columns {
            let label = Label::new(&header.headings[column], column + 1, &context);
            context = context.with_given(&label.name, Type::Text);
            self.list.labels.push(label);
        }
        let ending = format!("\n{LAST_ROW}\n");
        let mut rows = table(text.chain(ending.as_bytes()).take(0), header.delimiter);
        let mut record = csv::StringRecord::new();
        let mut line = header.line as u64 + 1;
        loop {
            rows.get_mut().set_limit(self.longest);
            if !rows.read_record(&mut record).map_err(|error| unreadable(&file, error))? {
                refuse!("{file}, line {line}: a quotation mark is opened, and never closed");
            } else if rows.get_ref().limit() == 0 {
                return Err(self.too_long(line + 1));
            } else if record.as_slice() == LAST_ROW {
                return Ok(());
            }
            let breaks = record.as_slice().matches('\n').count() as u64;
            let is_unclosed = record.as_slice().ends_with(&ending);
            // The reader is on the line after the row, unless the text ended within it.
            line = header.line as u64 + rows.position().line() + u64::from(is_unclosed) - breaks;
            let cells = record.iter().map(unguarded).collect_vec();
            let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            if filled == 0 || filled == 1 && self.list.context.content(&cells[0]).is_none() {
                continue;
            }
            let cell = |column: usize| cells.get(column).map_or("", |cell| cell);
            let problem = match cell(header.game) {
                _ if !is_text(record.as_slice()) => NOT_TEXT.into(),
                _ if filled > width => format!(
                    "this row has {filled} cells, and the header has {width}: a game with a comma in it needs quotation marks"
                ),
                "" => format!("this row has no game under `{}`", header.headings[header.game]),
                _ => String::new(),
            };
            let text: Cow<'_, str> = match problem.is_empty() {
                true => cell(header.game).into(),
                false => cells.join(&char::from(header.delimiter).to_string()).into(),
            };
            let labels = label_columns.iter().map(|&column| cell(column));
            if problem.is_empty() {
                let pairs = self.list.labels.iter_mut().zip(labels.clone());
                pairs.for_each(|(label, cell)| label.observe(cell));
            }
            self.list.push(Some(line), &text, &problem, labels);
            self.keep_within_memory()?;
        }
    }

    fn keep_within_memory(&mut self) -> Result<()> {
        if !self.list.spool.has_full_blocks() {
            return Ok(());
        }
        self.list.spool.spill().map_err(Error::file("write to", &std::env::temp_dir()))?;
        self.settle()?;
        self.engine.check_cancelled()
    }

    /// Reserves what the list holds by now.
    fn settle(&mut self) -> Result<()> {
        let needed = self.list.spool.heap_bytes() + self.list.names.heap_bytes;
        let what = format_args!("the names and the longest lines of {}", self.list.file);
        self.kept.resize_for(what, needed)
    }
}

/// Whether every byte was decoded.
fn is_text(text: &str) -> bool {
    text.is_ascii() || !text.contains(char::REPLACEMENT_CHARACTER)
}
