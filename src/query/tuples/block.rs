//! Evaluating expressions on a run of tuples.
//!
//! The conditions that `and` joins are tried one after another, each on the tuples that are left.
//! One that reads a single source is evaluated once for each of that source's rows, and a plain
//! comparison of two games goes straight to the kernel. Anything else is evaluated for each tuple.

use std::ops::Range;

use itertools::Itertools;

use super::Product;
use super::partners::{Built, PartnerRows};
use crate::games::{Game, Store};
use crate::language::{
    Cells, Evaluator, Expression, Fault, Machine, Reads, Row, Scalar, Subexpression, SyntaxError,
    Value,
};
use crate::query::coded::Values;
use crate::query::request::{BlockProgress, Request, Room};
use crate::query::source::{Block, row_by_row};
use crate::runtime::{Error, Result};

/// What a position takes in the table of those that are built, which doubles as it grows.
const BUILT_BYTES: u64 = 3 * (size_of::<Value>() as u64 + 16);

/// The rows of one source that are in a block's tuples.
struct Members {
    /// Which of them each tuple has.
    of_tuple: Vec<u32>,
    /// For each column of the source's shelf, each member's value. One that is not read is empty.
    columns: Vec<Vec<Value>>,
}

pub(super) struct TupleBlock<'a, 's> {
    product: &'a Product,
    request: &'a Request<'a>,
    first_id: u64,
    sources: Vec<Members>,
    machine: Machine<'s>,
    room: Room,
    progress: &'a BlockProgress<'a>,
}

struct Tuple<'a> {
    product: &'a Product,
    sources: &'a [Members],
    row: u32,
}

impl Tuple<'_> {
    fn value(&self, (source, column): (usize, usize)) -> &Value {
        let Members { of_tuple, columns } = &self.sources[source];
        &columns[column][of_tuple[self.row as usize] as usize]
    }
}

impl Row for Tuple<'_> {
    fn id(&self) -> Option<u64> {
        match self.value((0, self.sources[0].columns.len() - 1)) {
            Value::Number(Scalar::Finite(id)) => id.to_i64()?.try_into().ok(),
            _ => None,
        }
    }

    fn game(&mut self, _: &mut Machine<'_>) -> Result<Value, Fault> {
        Ok(self.value((0, 0)).clone())
    }

    fn given(&self, place: usize) -> Option<Value> {
        Some(self.value(self.product.origins[place]).clone())
    }
}

/// The place in a tuple of the one source that something reads, unless it reads several.
pub(super) fn lone_source(reads: Reads) -> Option<usize> {
    let reads = reads.without(Reads::VARIABLE);
    let partner = (0..).map_while(Reads::partner).position(|partner| reads == partner);
    partner.map(|partner| 1 + partner).or((!reads.has(Reads::PARTNERS)).then_some(0))
}

impl<'a, 's> TupleBlock<'a, 's> {
    /// These `tuples`, among those that begin with a row of `first`, whose ids start at `first_id`.
    pub(super) fn new(
        product: &'a Product,
        request: &'a Request<'a>,
        first: &PartnerRows,
        (first_id, tuples): (u64, Range<u64>),
        store: &'s Store,
        progress: &'a BlockProgress<'a>,
    ) -> Result<Self> {
        let mut block = Self {
            product,
            request,
            first_id: first_id + tuples.start,
            sources: Vec::new(),
            machine: Machine::new(store, &product.context, request.settings),
            room: request.room(),
            progress,
        };
        let mut run = first.len() * product.tuples_per_row();
        for shelf in [first].into_iter().chain(product.partners.iter().map(|it| &it.shelf)) {
            run /= shelf.len();
            let members = block.members(shelf, run, &tuples)?;
            block.sources.push(members);
        }
        Ok(block)
    }

    /// The members of the next source, each row of which is in `run` tuples on end.
    fn members(&mut self, shelf: &PartnerRows, run: u64, tuples: &Range<u64>) -> Result<Members> {
        let runs = tuples.start / run..tuples.end.div_ceil(run);
        let count = shelf.len().min(runs.end - runs.start);
        let mut of_tuple = Vec::with_capacity((tuples.end - tuples.start) as usize);
        for (number, member) in runs.clone().zip((0..count as u32).cycle()) {
            let end = tuples.end.min((number + 1) * run) - tuples.start;
            of_tuple.resize(end as usize, member);
        }
        let source = self.sources.len();
        let request = self.request;
        let origins = &self.product.origins;
        let is_read = |column: usize| {
            request.expressions().any(|expression| {
                expression.given().any(|place| origins[place] == (source, column))
                    || source == 0
                        && column + 1 == shelf.width()
                        && expression.reads().has(Reads::ID)
            })
        };
        let mut columns = vec![Vec::new(); shelf.width()];
        let mut built = Built::default();
        for column in (0..shelf.width()).filter(|&column| column == 0 || is_read(column)) {
            self.room.add(count * (size_of::<Value>() as u64 + 16))?;
            columns[column].reserve_exact(count as usize);
            for row in (runs.start..runs.start + count).map(|number| number % shelf.len()) {
                let before = built.len();
                let value = shelf.value((row as usize, column), &mut self.machine, &mut built)?;
                self.room.add((built.len() - before) as u64 * BUILT_BYTES)?;
                // A line of a list may be a number.
                let value = match column {
                    0 => self.machine.convert(value, shelf.position),
                    _ => Ok(value),
                };
                columns[column].push(value.map_err(|fault| Error::Input(fault.to_string()))?);
            }
        }
        Ok(Members { of_tuple, columns })
    }

    fn values(
        &mut self,
        expression: &Expression,
        part: Subexpression,
        rows: &[u32],
    ) -> Result<Values> {
        let mut values = Values::for_rows(rows.len());
        if let Some(comparison) = expression.as_comparison(part) {
            // The code of each answer is its place among them.
            for answer in comparison.answers() {
                values.code(answer, &mut self.room)?;
            }
            let [first, second] = comparison.operands.map(|given| {
                let (source, column) = given.map_or((0, 0), |place| self.product.origins[place]);
                let Members { of_tuple, columns } = &self.sources[source];
                let games = columns[column].iter().filter_map(|game| game.game().ok());
                (of_tuple, games.collect::<Vec<Game>>())
            });
            for &row in rows {
                let [g, h] = [&first, &second].map(|(of, games)| games[of[row as usize] as usize]);
                let answer = comparison.answer(&mut self.machine.kernel, g, h);
                values.codes.push(answer.map_err(|limit| expression.blame(limit))?);
                self.progress.tick(&mut self.machine, || row.into())?;
            }
            return Ok(values);
        }
        let mut evaluator = Evaluator::of_part(expression, part);
        let lone = lone_source(expression.reads_in(part));
        let mut known = vec![None; lone.map_or(0, |lone| self.sources[lone].columns[0].len())];
        for &row in rows {
            let member = lone.map(|lone| self.sources[lone].of_tuple[row as usize] as usize);
            let code = match member.and_then(|member| known[member]) {
                Some(code) => code,
                None => values.code(self.value(&mut evaluator, row)?, &mut self.room)?,
            };
            member.into_iter().for_each(|member| known[member] = Some(code));
            values.codes.push(code);
        }
        Ok(values)
    }

    fn value(&mut self, evaluator: &mut Evaluator<'_>, row: u32) -> Result<Value> {
        let Self { product, sources, machine, progress, .. } = self;
        progress.tick(machine, || row.into())?;
        let tuple = &mut Tuple { product, sources, row };
        evaluator.value(machine, tuple).or_else(|error| {
            let names = ["game"].into_iter().chain(product.partners.iter().map(|it| &*it.name));
            let spell = |(source, name)| {
                let game =
                    machine.cell(tuple.value((source, 0)), product.context.position(), false);
                game.map(|game| format!("{name} = {game}"))
            };
            let games: Vec<String> = names.enumerate().map(spell).try_collect()?;
            let help = format!(
                "the tuple is {}; if it is an exception, an earlier condition can leave it out",
                games.join(", ")
            );
            Err(error.help(help).into())
        })
    }
}

impl Block for TupleBlock<'_, '_> {
    fn id(&self, row: u32) -> u64 {
        self.first_id + u64::from(row)
    }

    fn select(&mut self) -> Result<Vec<u32>> {
        let mut rows = (0..self.sources[0].of_tuple.len() as u32).collect_vec();
        let Some(filter) = self.request.filter else { return Ok(rows) };
        for part in filter.conjuncts() {
            self.values(filter, part, &rows)?.keep_where_true(&mut rows);
        }
        Ok(rows)
    }

    fn cells(&mut self, column: usize, rows: &[u32]) -> Result<Cells> {
        let expression = self.request.columns[column];
        let ranked = column < self.request.ranked;
        let values = self.values(expression, expression.whole(), rows)?;
        values.into_cells(expression, ranked, &mut self.machine, &mut self.room)
    }

    fn weighted_cells(&mut self) -> Result<(Vec<Cells>, Vec<u64>)> {
        let columns = self.request.columns.len();
        row_by_row(self, columns)
    }

    fn take_failures(&mut self) -> Vec<SyntaxError> {
        Vec::new()
    }
}
