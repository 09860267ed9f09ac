//! A list of typed games as a source. Each line is read, and answered, on its own.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::source::{Block, Request, RowSource, Segment, Segments, row_by_row};
use crate::error::{Error, Result};
use crate::expr::{
    Cell, Cells, Context, Evaluator, Expression, Fault, Input, Machine, Type, content,
};
use crate::multiplayer::Forms;
use crate::notation::decode;
use crate::{Store, SyntaxError};

/// The lines of a block, which share a store and its memo tables.
const BLOCK_LINES: usize = 8192;
/// The heap that a block takes, unless one of its lines is a large computation.
const BLOCK_BYTES: u64 = 16 << 20;

/// Games or expressions as they are typed, to be queried as a database is.
pub struct GameList {
    context: Context,
    /// Every entry is a stretch of this.
    text: String,
    entries: Vec<Entry>,
    /// For messages about the entries that have a line.
    file: String,
}

struct Entry {
    span: Range<usize>,
    line: Option<usize>,
}

impl GameList {
    /// A list with one row for each text.
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut list = Self {
            context: Context::values(),
            text: String::new(),
            entries: Vec::new(),
            file: String::new(),
        };
        for text in texts {
            let start = list.text.len();
            list.text += text.as_ref().trim_start();
            list.entries.push(Entry { span: start..list.text.len(), line: None });
        }
        list
    }

    /// Reads a file with one game on each line. A `#` starts a comment.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::new([""; 0]).and_file(path.as_ref())
    }

    /// Reads the games as forms for 2 to 6 players, with nothing simplified.
    pub fn with_players(self, players: usize) -> Result<Self> {
        Forms::new(&Store::new(), players).map_err(|error| Error::Input(error.to_string()))?;
        Ok(Self { context: Context::forms(players), ..self })
    }

    /// Adds the lines of a file, or of stdin for `-`.
    pub(crate) fn and_file(mut self, path: &Path) -> Result<Self> {
        let (name, bytes) = if path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            (
                "stdin".into(),
                std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes).map(|_| bytes),
            )
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        let bytes = bytes.map_err(|error| Error::Input(format!("cannot read {name}: {error}")))?;
        let mut start = self.text.len();
        self.text += &decode(&bytes);
        for (line, number) in self.text[start..].split_inclusive('\n').zip(1..) {
            let entry = |text: &str| Entry { span: start..start + text.len(), line: Some(number) };
            self.entries.extend(content(line).map(entry));
            start += line.len();
        }
        Ok(Self { file: name, ..self })
    }
}

/// The cells of one input, or why there are none. The first `ranked` can be sorted.
pub(crate) fn answer(
    input: &mut Input,
    of_type: Type,
    columns: &mut [(&Expression, Evaluator<'_>)],
    ranked: usize,
    machine: &mut Machine<'_>,
) -> Result<Vec<Cell>, Fault> {
    let cell = |(index, (expression, column)): (usize, &mut (&Expression, Evaluator<'_>))| {
        match expression.is_column("game") {
            // An input that is no game, such as a comparison, prints as what it is.
            true => Ok(machine.cell(&input.0, of_type, index < ranked)?),
            false => column.cell(machine, input, index < ranked).map_err(|error| {
                Fault::new(format_args!("cannot find `{}`: {}", expression.text(), error.message()))
            }),
        }
    };
    columns.iter_mut().enumerate().map(cell).collect()
}

impl RowSource for GameList {
    fn context(&self) -> Context {
        self.context.clone().with_game()
    }

    fn scope(&self) -> String {
        String::new()
    }

    fn usual_columns(&self) -> String {
        "game".into()
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        None
    }

    fn is_ordered_by(&self, _: &Expression) -> bool {
        false
    }

    fn known_rows(&self) -> Option<u64> {
        Some(self.entries.len() as u64)
    }

    fn is_sample(&self) -> bool {
        false
    }

    fn memory(&self, _: &Request<'_>) -> Result<u64> {
        Ok(BLOCK_BYTES)
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        let whole: Box<dyn Segment> = Box::new(ListSegment { list: self, request });
        Ok((Box::new(std::iter::once(Ok(whole))), self.entries.len() as u64))
    }
}

struct ListSegment<'a> {
    list: &'a GameList,
    request: &'a Request<'a>,
}

/// A block whose every line has been answered already.
struct ListBlock {
    first_id: u64,
    selected: Vec<u32>,
    /// For each column, the cell of each selected row.
    columns: Vec<Vec<Cell>>,
    failures: Vec<SyntaxError>,
}

impl Segment for ListSegment<'_> {
    fn blocks(&self) -> usize {
        self.list.entries.len().div_ceil(BLOCK_LINES)
    }

    fn read(
        &self,
        block: usize,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let Self { list, request } = *self;
        let entries = list.entries.chunks(BLOCK_LINES).nth(block).unwrap_or_default();
        let mut block = ListBlock {
            first_id: (block * BLOCK_LINES) as u64,
            selected: Vec::new(),
            columns: vec![Vec::new(); request.columns.len()],
            failures: Vec::new(),
        };
        let mut rows = (0..).zip(entries).peekable();
        while rows.peek().is_some() {
            let store = Store::new();
            let mut answerer = Answerer::new(&store, &list.context, request);
            // A huge computation leaves a huge store, so the next line gets a new one.
            while let Some((row, entry)) = rows.next_if(|_| !store.is_large()) {
                match (answerer.cells(&list.text[entry.span.clone()]), entry.line) {
                    (Ok(None), _) => {}
                    (Ok(Some(cells)), _) => {
                        block.selected.push(row);
                        block
                            .columns
                            .iter_mut()
                            .zip(cells)
                            .for_each(|(column, cell)| column.push(cell));
                    }
                    (Err(error), Some(line)) => block.failures.push(error.at(&list.file, line)),
                    (Err(error), None) => block.failures.push(error),
                }
            }
        }
        visit(&mut block).map(|()| entries.len() as u64)
    }
}

/// Answers one line after another, in one store.
struct Answerer<'a, 's> {
    context: &'a Context,
    machine: Machine<'s>,
    filter: Option<Evaluator<'a>>,
    columns: Vec<(&'a Expression, Evaluator<'a>)>,
    ranked: usize,
}

impl<'a, 's> Answerer<'a, 's> {
    fn new(store: &'s Store, context: &'a Context, request: &'a Request<'a>) -> Self {
        Self {
            context,
            machine: Machine::new(store, context, request.settings),
            filter: request.filter.map(Evaluator::new),
            columns: request
                .columns
                .iter()
                .map(|&column| (column, Evaluator::new(column)))
                .collect_vec(),
            ranked: request.ranked,
        }
    }

    /// The cells of a line, or `None` if it fails the filter.
    fn cells(&mut self, text: &str) -> Result<Option<Vec<Cell>>, SyntaxError> {
        let Self { context, machine, filter, columns, ranked } = self;
        let (value, of_type) = machine.read(text, context)?;
        let mut input = Input(value, context.position());
        let blame = |problem: String| SyntaxError::new(&text.into(), 0..text.len(), problem);
        if let Some(filter) = filter {
            let holds = filter.holds(machine, &mut input);
            if !holds.map_err(|error| {
                blame(format!("cannot decide the condition: {}", error.message()))
            })? {
                return Ok(None);
            }
        }
        answer(&mut input, of_type, columns, *ranked, machine)
            .map(Some)
            .map_err(|fault| blame(fault.to_string()))
    }
}

impl Block for ListBlock {
    fn id(&self, row: u32) -> u64 {
        self.first_id + u64::from(row)
    }

    fn select(&mut self) -> Result<Vec<u32>> {
        Ok(self.selected.clone())
    }

    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let mut wanted = rows.iter().peekable();
        let places = self.selected.iter().positions(|row| wanted.next_if_eq(&row).is_some());
        Ok(Cells {
            codes: places.map(|place| place as u32).collect(),
            cells: std::mem::take(&mut self.columns[column]),
        })
    }

    fn weighted_cells(&mut self) -> Result<(Vec<Cells>, Vec<u64>)> {
        let columns = self.columns.len();
        row_by_row(self, columns)
    }

    fn take_failures(&mut self) -> Vec<SyntaxError> {
        std::mem::take(&mut self.failures)
    }
}
