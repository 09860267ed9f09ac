//! The calculator's prompt, with history and `name = expr`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::output::remark;
use crate::games::Store;
use crate::language::{
    Context, Definition, Detached, Evaluator, Expression, Input, Item, Machine, Settings,
    SyntaxError,
};
use crate::query::answer;
use crate::runtime::{Engine, Error, Result};

const HELP: &str = "Type a game such as {1|0} + ^*, or a function such as temperature({3||2|1}).
g = {2|-1} names a value, == compares, help lists the functions, Ctrl-C cancels, and Ctrl-D ends.";

/// What lasts from one store to the next.
struct Session<'a> {
    editor: DefaultEditor,
    history: Option<PathBuf>,
    context: Context,
    items: &'a [Item],
    cancel: Arc<AtomicBool>,
}

fn failed(error: ReadlineError) -> Error {
    Error::Failed(format!("cannot read the terminal: {error}"))
}

pub(super) fn run(
    engine: &Engine,
    context: Context,
    items: &[Item],
    settings: Settings,
) -> Result<()> {
    let mut session = Session {
        editor: DefaultEditor::new().map_err(failed)?,
        history: std::env::home_dir().map(|home| home.join(".gamecensus_history")),
        context,
        items,
        cancel: Arc::default(),
    };
    // History is a convenience: the prompt works without it.
    session.history.iter().for_each(|path| drop(session.editor.load_history(path)));
    // While a line is typed, the editor sees Ctrl-C as a key. Otherwise it cancels the computation.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&session.cancel))?;
    remark!("{HELP}");
    // A store never frees a game. So when one has grown large, the named values move to a new one.
    let mut named: Vec<Detached> = Vec::new();
    loop {
        let store = Store::with_limits(engine.available() / 2, Arc::clone(&session.cancel));
        let mut machine = Machine::new(&store, &session.context, settings);
        machine.calculator.threads = engine.threads();
        machine.variables = named.drain(..).map(|value| value.attach(&store)).try_collect()?;
        if session.converse(&mut machine)?.is_break() {
            return Ok(());
        }
        named =
            machine.variables.iter().map(|value| Detached::new(&machine, value)).try_collect()?;
    }
}

impl Session<'_> {
    /// Answers lines until the user leaves, or until one leaves the store large.
    fn converse(&mut self, machine: &mut Machine<'_>) -> Result<ControlFlow<()>> {
        let columns =
            self.items.iter().map(|item| (&item.expression, Evaluator::new(&item.expression)));
        let mut columns = columns.collect_vec();
        loop {
            let line = match self.editor.readline("> ") {
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => return Ok(ControlFlow::Break(())),
                Err(error) => return Err(failed(error)),
            };
            let Some(line) = self.context.content(&line).map(str::trim) else { continue };
            drop(self.editor.add_history_entry(line));
            self.history.iter().for_each(|path| drop(self.editor.append_history(path)));
            self.cancel.store(false, Ordering::Relaxed);
            match line {
                "quit" | "exit" => return Ok(ControlFlow::Break(())),
                "help" | "?" => remark!("{HELP}\n\n{}", crate::language::help()),
                _ => match respond(line, &mut self.context, &mut columns, machine) {
                    Ok(text) => writeln!(std::io::stdout(), "{text}")?,
                    Err(_) if self.cancel.load(Ordering::Relaxed) => remark!("\nCancelled."),
                    Err(error) => remark!("error: {error}"),
                },
            }
            if machine.kernel.store.is_large() {
                return Ok(ControlFlow::Continue(()));
            }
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
        let store = Store::new();
        let mut context = Context::values();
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
