//! The calculator's prompt, with history and `name = expr`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::output::remark;
use crate::error::{Error, Result};
use crate::expr::{Context, Definition, Evaluator, Expression, Input, Item, Machine, Settings};
use crate::query::answer;
use crate::{Store, SyntaxError};

const HELP: &str = "Type a game such as {1|0} + ^*, or a function such as temperature({3||2|1}).
g = {2|-1} names a value, == compares, Ctrl-C cancels, and Ctrl-D ends.";

pub(super) fn run(mut context: Context, items: &[Item], settings: Settings) -> Result<()> {
    let failed = |error: ReadlineError| Error::Failed(format!("cannot read the terminal: {error}"));
    let mut editor = DefaultEditor::new().map_err(failed)?;
    let history = std::env::home_dir().map(|home: PathBuf| home.join(".gamecensus_history"));
    // History is a convenience: the prompt works without it.
    history.iter().for_each(|path| drop(editor.load_history(path)));
    // While a line is typed, the editor sees Ctrl-C as a key. Otherwise it cancels the computation.
    let cancel = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&cancel))?;
    let store = Store::with_limits(u64::MAX, Arc::clone(&cancel));
    let mut machine = Machine::new(&store, &context, settings);
    let mut columns =
        items.iter().map(|item| (&item.expression, Evaluator::new(&item.expression))).collect_vec();
    remark!("{HELP}");
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(failed(error)),
        };
        let Some(line) = context.content(&line).map(str::trim) else { continue };
        drop(editor.add_history_entry(line));
        history.iter().for_each(|path| drop(editor.append_history(path)));
        cancel.store(false, Ordering::Relaxed);
        match line {
            "quit" | "exit" => return Ok(()),
            "help" | "?" => remark!("{HELP}"),
            _ => match respond(line, &mut context, &mut columns, &mut machine) {
                Ok(text) => writeln!(std::io::stdout(), "{text}")?,
                Err(_) if cancel.load(Ordering::Relaxed) => remark!("\nCancelled."),
                Err(error) => remark!("error: {error}"),
            },
        }
    }
}

fn respond(
    line: &str,
    context: &mut Context,
    columns: &mut [(&Expression, Evaluator<'_>)],
    machine: &mut Machine<'_>,
) -> Result<String, SyntaxError> {
    machine.within_one_budget(|machine| {
        let (value, of_type) = match Definition::at_prompt(line) {
            Some(definition) => machine.define(context, &definition)?,
            None => machine.read(line, context)?,
        };
        let row = &mut Input(value.clone(), context.position());
        let cells = answer(row, (&value, of_type), columns, 0, machine)
            .map_err(|fault| SyntaxError::of_fault(&line.into(), 0..line.len(), &fault))?;
        Ok(cells.iter().join("  "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_hold_their_latest_values_and_games_are_no_names() {
        let (store, mut context) = (Store::new(), Context::values());
        let items =
            Expression::list("game, count(x in options: number(x))", &context.clone().with_game())
                .unwrap();
        let mut columns = items
            .iter()
            .map(|item| (&item.expression, Evaluator::new(&item.expression)))
            .collect_vec();
        let mut machine = Machine::new(&store, &context, Settings::default());
        let mut say =
            |line, width| respond(line, &mut context, &mut columns[..width], &mut machine).unwrap();
        assert_eq!(say("g = {1|0}", 2), "{1|0}  2");
        assert_eq!(say("g = g + g + *", 2), "1*  1");
        assert_eq!(say("t = temperature(g)", 1), "0");
        assert_eq!(say("g == 1* + t", 1), "true");
        assert_eq!(say("v == -^", 1), "true");
        assert_eq!(say("let h = -g", 1), "-1*");
        assert!(respond("v = 3", &mut context, &mut columns, &mut machine).is_err());
    }
}
