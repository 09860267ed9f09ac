//! A ruleset that is written in Python.
//!
//! The library's solver recurses, on stacks of its own making, and has no place for an exception.
//! So it never calls Python. The moves are first recorded, as numbers, by a loop on Python's own
//! stack, and the solver then values that record without the GIL.

use std::sync::Mutex;
use std::time::Instant;

use gamecensus::ruleset::{Ruleset, SolveError, Solver};
use gamecensus::{Game, Player};
use indexmap::IndexSet;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::convert::wrap;
use crate::errors::{CycleError, InputError, LimitError, raise};
use crate::games::{Position, STORE};
use crate::interrupt::compute;
use crate::monitor::{TICK, locked};

/// A longer line of play is taken for one that never ends.
const LONGEST_LINE: usize = 1_000_000;
/// A long line is valued from its end, this many moves at a time, which keeps the solver shallow.
const STRETCH: usize = 1000;

/// A position by its number: as a player meets it, or as a part that is not split again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Node {
    Whole(u32),
    Part(u32),
}

/// What Python has said about one position.
#[derive(Default)]
struct Entry {
    /// Unless the ruleset splits positions, this is `None`, and the one part is the position.
    parts: Option<Box<[u32]>>,
    moves: Option<[Box<[u32]>; 2]>,
    /// Whether the moves of the part, and of all that can follow it, are recorded.
    is_explored: bool,
}

/// The lock is never held while Python runs.
#[derive(Default)]
struct Record(Mutex<Vec<Entry>>);

impl Record {
    fn with<T>(&self, number: u32, work: impl FnOnce(&mut Entry) -> T) -> T {
        let mut entries = locked(&self.0);
        if entries.len() <= number as usize {
            entries.resize_with(number as usize + 1, Entry::default);
        }
        work(&mut entries[number as usize])
    }
}

impl Ruleset for Record {
    type Position = Node;

    fn moves(
        &self,
        &(Node::Whole(part) | Node::Part(part)): &Node,
        player: Player,
        moves: &mut Vec<Node>,
    ) {
        self.with(part, |entry| {
            let sides = entry.moves.as_ref().expect("only what is explored is valued");
            moves.extend(sides[player as usize].iter().copied().map(Node::Whole));
        });
    }

    fn split(&self, &node: &Node, parts: &mut Vec<Node>) {
        let Node::Whole(number) = node else { return parts.push(node) };
        self.with(number, |entry| {
            parts.extend(
                entry.parts.as_deref().unwrap_or(&[number]).iter().copied().map(Node::Part),
            );
        });
    }
}

/// `gamecensus._rulesets.Rules`. It holds every Python object, where the collector can see them.
#[derive(FromPyObject)]
struct Rules<'py> {
    numbers: Bound<'py, PyDict>,
    positions: Bound<'py, PyList>,
    options: Bound<'py, PyAny>,
    split: Option<Bound<'py, PyAny>>,
    meter: Bound<'py, PyAny>,
}

impl<'py> Rules<'py> {
    fn number(&self, position: &Bound<'py, PyAny>) -> PyResult<u32> {
        if let Some(number) = self.numbers.get_item(position)? {
            return number.extract();
        }
        let number = self.positions.len();
        self.positions.append(position)?;
        // Hashing may have let another thread number the same position.
        self.numbers
            .call_method1(intern!(position.py(), "setdefault"), (position, number))?
            .extract()
    }

    fn numbers(&self, positions: &Bound<'py, PyAny>) -> PyResult<Box<[u32]>> {
        positions.try_iter()?.map(|position| self.number(&position?)).collect()
    }

    fn position(&self, number: u32) -> PyResult<Bound<'py, PyAny>> {
        self.positions.get_item(number as usize)
    }
}

enum Step {
    Enter(Node),
    Leave(u32),
}

/// The moves and the values that one ruleset has given so far.
#[pyclass(frozen, module = "gamecensus._native")]
pub struct Search(Solver<'static, Record>);

impl Search {
    fn solve(&self, py: Python<'_>, node: Node) -> PyResult<Game> {
        compute(py, || self.0.value(&node))?.map_err(|error| match error {
            SolveError::Limit(limit) => raise(limit),
            other => InputError::new_err(other.to_string()),
        })
    }

    fn parts(&self, number: u32, rules: &Rules<'_>) -> PyResult<Box<[u32]>> {
        let (record, Some(split)) = (self.0.ruleset(), &rules.split) else {
            return Ok([number].into());
        };
        if let Some(parts) = record.with(number, |entry| entry.parts.clone()) {
            return Ok(parts);
        }
        let parts = rules.numbers(&split.call1((rules.position(number)?,))?)?;
        Ok(record.with(number, |entry| entry.parts.get_or_insert(parts).clone()))
    }

    /// Left's moves, and then Right's.
    fn moves(&self, part: u32, rules: &Rules<'_>) -> PyResult<Vec<u32>> {
        let record = self.0.ruleset();
        if let Some(moves) = record.with(part, |entry| Some(entry.moves.as_ref()?.concat())) {
            return Ok(moves);
        }
        let (left, right) = rules.options.call1((rules.position(part)?,))?.extract()?;
        let moves = [rules.numbers(&left)?, rules.numbers(&right)?];
        Ok(record.with(part, |entry| entry.moves.get_or_insert(moves).concat()))
    }

    /// Records all that can follow a position, depth first. What it records outlasts an exception.
    fn explore(&self, py: Python<'_>, root: Node, rules: &Rules<'_>) -> PyResult<()> {
        let record = self.0.ruleset();
        let mut shown = Instant::now();
        let mut steps = vec![Step::Enter(root)];
        let mut line = IndexSet::new();
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(Node::Whole(number)) => {
                    let parts = self.parts(number, rules)?.into_iter().rev();
                    steps.extend(parts.map(|part| Step::Enter(Node::Part(part))));
                }
                Step::Enter(Node::Part(part)) if record.with(part, |entry| entry.is_explored) => {}
                Step::Enter(Node::Part(part)) => {
                    check_line(&mut line, part, rules)?;
                    steps.push(Step::Leave(part));
                    let moves = self.moves(part, rules)?.into_iter().rev();
                    steps.extend(moves.map(|option| Step::Enter(Node::Whole(option))));
                }
                Step::Leave(part) => {
                    record.with(part, |entry| entry.is_explored = true);
                    if line.len().is_multiple_of(STRETCH) {
                        self.solve(py, Node::Part(part))?;
                    }
                    line.pop();
                    if shown.elapsed() > TICK {
                        py.check_signals()?;
                        rules
                            .meter
                            .call_method1("update", (rules.positions.len(), 0, "positions"))?;
                        shown = Instant::now();
                    }
                }
            }
        }
        Ok(())
    }
}

/// Adds a part to the line of play, unless that shows that play need not end.
fn check_line(line: &mut IndexSet<u32>, part: u32, rules: &Rules<'_>) -> PyResult<()> {
    match line.insert_full(part) {
        (first, false) => {
            let cycle = line[first..].iter().chain([&part]);
            let cycle = cycle.map(|&part| rules.position(part).map(Bound::unbind));
            Err(CycleError::new_err((cycle.collect::<PyResult<Vec<_>>>()?,)))
        }
        (length, true) if length > LONGEST_LINE => Err(LimitError::new_err(
            "a line of play has more than 1,000,000 moves that have not been valued yet\nhelp: if play does end, value a smaller position first",
        )),
        _ => Ok(()),
    }
}

#[pymethods]
impl Search {
    #[new]
    fn new() -> Self {
        Self(Solver::new(&STORE, Record::default()))
    }

    fn value<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        rules: Rules<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = position.py();
        let root = Node::Whole(rules.number(position)?);
        self.explore(py, root, &rules)?;
        wrap(py, Position::Game(self.solve(py, root)?))
    }
}
