//! Answering the inputs of the calculator, from a file or at its prompt.

use itertools::Itertools;

use crate::expr::{Cell, Context, Evaluator, Fault, Input, Item, Machine, Settings, Type};
use crate::{Store, SyntaxError};

/// One input, and its line if it comes from a file.
pub(super) type Line<'a> = (&'a str, Option<usize>);

/// The cells of one input, or why there are none.
pub(super) fn answer(
    input: &mut Input,
    of_type: Type,
    columns: &mut [(&Item, Evaluator<'_>)],
    machine: &mut Machine<'_>,
) -> Result<Vec<Cell>, Fault> {
    let cell = |(item, column): &mut (&Item, Evaluator<'_>)| match item.expression.is_column("game")
    {
        // An input that is no game, such as a comparison, prints as what it is.
        true => Ok(machine.cell(&input.0, of_type, false)?),
        false => column.cell(machine, input, false).map_err(|error| {
            Fault::new(format_args!("cannot find `{}`: {}", item.name, error.message()))
        }),
    };
    columns.iter_mut().map(cell).collect()
}

pub(super) fn answer_all(
    lines: &[Line<'_>],
    context: &Context,
    items: &[Item],
    settings: Settings,
) -> Vec<Result<Vec<Cell>, SyntaxError>> {
    let mut answers = Vec::with_capacity(lines.len());
    while answers.len() < lines.len() {
        let store = Store::new();
        let mut machine = Machine::new(&store, context, settings);
        let mut columns =
            items.iter().map(|item| (item, Evaluator::new(&item.expression))).collect_vec();
        // A huge computation leaves a huge store, so the next line gets a new one.
        while answers.len() < lines.len() && !store.is_large() {
            let text = lines[answers.len()].0;
            let read = machine.read(text, context);
            answers.push(read.and_then(|(value, of_type)| {
                let cells = answer(
                    &mut Input(value, context.position()),
                    of_type,
                    &mut columns,
                    &mut machine,
                );
                cells.map_err(|fault| {
                    SyntaxError::new(&text.into(), 0..text.len(), fault.to_string())
                })
            }));
        }
    }
    answers
}
