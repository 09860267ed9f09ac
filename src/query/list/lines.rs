//! Answering the entries of a list, each on its own, so that a bad one costs only its own answer.

use itertools::Itertools;

use super::names::Scope;
use super::spool::Entries;
use super::{CELLS, GameList, INPUT, LINE, POSITION};
use crate::games::{Limit, Store};
use crate::language::{
    Cell, Cells, Evaluator, Expression, Fault, Machine, Row, SyntaxError, Type, Value, words,
};
use crate::query::request::{BlockProgress, Request};
use crate::query::source::{Block, RowSource, Segment, row_by_row};
use crate::runtime::{Error, Result};

/// Parsing takes at most this much heap for each byte of an entry.
const PARSING_BYTES: u64 = 256;
/// The parsing of an entry up to this long is paid for once, for the whole block.
const SHORT_ENTRY: u64 = 1024;

/// The cells of one input, whose value is `value`, or why there are none. The first `ranked` can
/// be sorted.
pub(crate) fn answer(
    row: &mut dyn Row,
    (value, of_type): (&Value, Type),
    columns: &mut [(&Expression, Evaluator<'_>)],
    ranked: usize,
    machine: &mut Machine<'_>,
) -> Result<Vec<Cell>, Fault> {
    let cell = |(index, (expression, column)): (usize, &mut (&Expression, Evaluator<'_>))| {
        // An input that is no game, such as a comparison, prints as what it is.
        if expression.is_column("game") && !(index < ranked && of_type.is_number()) {
            return Ok(machine.cell(value, of_type, index < ranked)?);
        }
        column
            .cell(machine, row, index < ranked)
            .map_err(|error| fault(&error, format_args!("cannot find `{}`", expression.text())))
    };
    columns.iter_mut().enumerate().map(cell).collect()
}

/// An error in an expression, as a fault of the row. A lack of memory stays one, to be tried again.
fn fault(error: &SyntaxError, what: impl std::fmt::Display) -> Fault {
    match error.limit() {
        Some(Limit::Memory) => Limit::Memory.into(),
        _ => Fault::new(format_args!("{what}: {}", error.message())),
    }
}

pub(super) struct ListSegment<'a> {
    list: &'a GameList,
    request: &'a Request<'a>,
    /// For each variable of the query's context, its name if the request mentions it.
    names: Vec<Option<String>>,
}

/// A block whose every entry has been answered already.
struct ListBlock {
    first_id: u64,
    selected: Vec<u32>,
    /// For each column, the cell of each selected row.
    columns: Vec<Vec<Cell>>,
    failures: Vec<SyntaxError>,
}

impl<'a> ListSegment<'a> {
    pub(super) fn new(list: &'a GameList, request: &'a Request<'a>) -> Self {
        let is_mentioned = |name: &String| {
            request.expressions().any(|it| words(it.text()).any(|word| word == name))
        };
        let variables = list.context().variables.into_iter();
        let names = variables.map(|(name, _)| Some(name).filter(is_mentioned));
        // Variables are counted from the last, so those before the first that is used need no place.
        Self { list, request, names: names.skip_while(Option::is_none).collect() }
    }
}

impl Segment for ListSegment<'_> {
    fn blocks(&self) -> usize {
        self.list.spool.blocks()
    }

    fn read(
        &self,
        block: usize,
        progress: &BlockProgress<'_>,
        visit: &mut dyn FnMut(&mut dyn Block) -> Result<()>,
    ) -> Result<u64> {
        let Self { list, request, .. } = *self;
        let entries = list.spool.block(block);
        let entries = &*entries.map_err(Error::file("read from", &std::env::temp_dir()))?;
        let mut block = ListBlock {
            first_id: entries.first,
            selected: Vec::new(),
            columns: vec![Vec::new(); request.columns.len()],
            failures: Vec::new(),
        };
        let mut room = request.room();
        room.add(SHORT_ENTRY * PARSING_BYTES + 32 * entries.len() as u64)?;
        let mut rows = (0..entries.len()).peekable();
        while rows.peek().is_some() {
            let store = request.engine.store(request.store_bytes);
            let mut answerer = Answerer::new(&store, self);
            // A huge computation leaves a huge store, so the next entry gets a new one.
            for row in rows.by_ref() {
                let length = entries.text(row).len() as u64;
                let parsing =
                    || request.engine.reserve("reading a long line", length * PARSING_BYTES);
                let _parsing = (length > SHORT_ENTRY).then(parsing).transpose()?;
                let mut cells = answerer.cells(entries, row);
                let was_too_small =
                    cells.as_ref().is_err_and(|error| error.limit() == Some(Limit::Memory));
                if was_too_small {
                    cells = request
                        .with_large_store(|store| Answerer::new(store, self).cells(entries, row))?;
                }
                match cells {
                    Ok(None) => {}
                    Ok(Some(cells)) => {
                        block.selected.push(row as u32);
                        for (column, cell) in block.columns.iter_mut().zip(cells) {
                            column.push(room.keep(cell)?);
                        }
                    }
                    Err(error) => {
                        request.engine.check_cancelled()?;
                        room.add(error.heap_bytes() + list.file.len() as u64)?;
                        block.failures.push(match entries.line(row) {
                            Some(line) => error.at(&list.file, line as usize),
                            None => error,
                        });
                    }
                }
                progress.tick(&mut answerer.machine, || row as u64 + 1)?;
                if was_too_small || store.is_large() {
                    progress.reach(row as u64 + 1)?;
                    break;
                }
            }
        }
        visit(&mut block).map(|()| entries.len() as u64)
    }
}

/// One entry, and its value.
struct ListRow<'a> {
    list: &'a GameList,
    entries: &'a Entries,
    entry: usize,
    value: &'a Value,
}

impl Row for ListRow<'_> {
    fn game(&mut self, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        machine.convert(self.value.clone(), self.list.context.position())
    }

    fn given(&self, place: usize) -> Option<Value> {
        let Self { list, entries, entry, .. } = *self;
        if let Some(label) = place.checked_sub(list.first_label()) {
            return Some(list.labels[label].value(entries.label(entry, label)));
        }
        let position = || list.context.ruleset.as_ref()?.read_position(entries.text(entry)).ok();
        Some(match place {
            LINE => entries.line(entry).unwrap_or(entries.first + entry as u64 + 1).into(),
            INPUT => entries.text(entry).trim_start().into(),
            POSITION => position().map_or(Value::None, |it| it.to_string().as_str().into()),
            CELLS => position().map_or(Value::None, |it| it.cells().into()),
            _ => return None,
        })
    }
}

/// Answers one entry after another, in one store.
struct Answerer<'a, 's> {
    list: &'a GameList,
    scope: Scope<'a>,
    names: &'a [Option<String>],
    machine: Machine<'s>,
    filter: Option<Evaluator<'a>>,
    columns: Vec<(&'a Expression, Evaluator<'a>)>,
    ranked: usize,
}

impl<'a, 's> Answerer<'a, 's> {
    fn new(store: &'s Store, segment: &'a ListSegment<'a>) -> Self {
        let ListSegment { list, request, names } = segment;
        let columns = request.columns.iter().map(|&column| (column, Evaluator::new(column)));
        let mut machine = Machine::new(store, &list.context, request.settings);
        // A longer list keeps the threads busy with its other blocks.
        if list.spool.blocks() == 1 {
            machine.calculator.threads = request.engine.threads();
        }
        Self {
            list,
            scope: Scope::new(&list.names, &list.context),
            names,
            machine,
            filter: request.filter.map(Evaluator::new),
            columns: columns.collect(),
            ranked: request.ranked,
        }
    }

    /// The cells of an entry, or `None` if it is a definition or fails the filter.
    fn cells(&mut self, entries: &Entries, entry: usize) -> Result<Option<Vec<Cell>>, SyntaxError> {
        let Self { list, scope, names, machine, filter, columns, ranked } = self;
        let text = entries.text(entry);
        let blame = |fault: Fault| SyntaxError::of_fault(&text.into(), 0..text.len(), &fault);
        if !entries.problem(entry).is_empty() {
            return Err(blame(Fault::new(entries.problem(entry))));
        }
        let place = entries.first + entry as u64;
        let read = match list.games.get(&place) {
            Some(game) => {
                let game =
                    game.attach(machine.kernel.store).map_err(|limit| blame(limit.into()))?;
                Some((game, list.context.position()))
            }
            None => scope.read(text, place, machine)?,
        };
        let Some((value, of_type)) = read else { return Ok(None) };
        if !names.is_empty() {
            let game = |name: &Option<String>| {
                name.as_ref().map_or(Ok(Value::None), |name| scope.game(name, place, machine))
            };
            machine.variables = names.iter().map(game).try_collect().map_err(blame)?;
        }
        let row = &mut ListRow { list, entries, entry, value: &value };
        machine.within_one_budget(|machine| {
            let holds = filter.as_mut().map_or(Ok(true), |filter| filter.holds(machine, row));
            if !holds.map_err(|error| blame(fault(&error, "cannot decide the condition")))? {
                return Ok(None);
            }
            answer(row, (&value, of_type), columns, *ranked, machine).map(Some).map_err(blame)
        })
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
