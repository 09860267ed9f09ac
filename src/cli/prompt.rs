//! The calculator's prompt, with history and `name = expr`.

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::answer::{answer, content};
use super::output::remark;
use crate::error::{Error, Result};
use crate::expr::{Context, Evaluator, Expression, Input, Item, Machine, Settings, Type};
use crate::{Store, SyntaxError};

const HELP: &str = "Type a game such as {1|0} + ^*, or a function such as temperature({3||2|1}).
g = {2|-1} names a value, == compares, and Ctrl-D ends.";

/// Splits `name = expr`.
fn assignment(line: &str) -> Result<Option<(&str, &str)>, SyntaxError> {
    let Some((name, value)) = line.split_once('=').filter(|(_, value)| !value.starts_with('='))
    else {
        return Ok(None);
    };
    let name = name.trim();
    if !name.starts_with(|first: char| first.is_ascii_alphabetic())
        || !name.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_')
    {
        return Ok(None);
    }
    let context = Context { variables: vec![(name.into(), Type::Bool)], ..Context::values() };
    if Expression::of_type(name, &context, Type::Bool).is_err() {
        let error = SyntaxError::new(
            &line.into(),
            0..name.len(),
            format!("`{name}` has a meaning already, so it cannot be a name"),
        );
        return Err(error.help("to compare, write =="));
    }
    Ok(Some((name, value)))
}

pub(super) fn run(mut context: Context, items: &[Item], settings: Settings) -> Result<()> {
    let failed = |error: ReadlineError| Error::Failed(format!("cannot read the terminal: {error}"));
    let mut editor = DefaultEditor::new().map_err(failed)?;
    let history = std::env::home_dir().map(|home: PathBuf| home.join(".gamecensus_history"));
    // History is a convenience: the prompt works without it.
    history.iter().for_each(|path| drop(editor.load_history(path)));
    // Every computation ends within seconds, so Ctrl-C during one need not cost the user their names.
    drop(signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default()));
    let store = Store::new();
    let mut machine = Machine::new(&store, &context, settings);
    let mut columns =
        items.iter().map(|item| (item, Evaluator::new(&item.expression))).collect_vec();
    remark!("{HELP}");
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(failed(error)),
        };
        let Some(line) = content(&line).map(str::trim) else { continue };
        drop(editor.add_history_entry(line));
        history.iter().for_each(|path| drop(editor.append_history(path)));
        match line {
            "quit" | "exit" => return Ok(()),
            "help" | "?" => remark!("{HELP}"),
            _ => match respond(line, &mut context, &mut columns, &mut machine) {
                Ok(text) => writeln!(std::io::stdout(), "{text}")?,
                Err(error) => remark!("error: {error}"),
            },
        }
    }
}

fn respond(
    line: &str,
    context: &mut Context,
    columns: &mut [(&Item, Evaluator<'_>)],
    machine: &mut Machine<'_>,
) -> Result<String, SyntaxError> {
    let (name, text) =
        assignment(line)?.map_or((None, line), |(name, text)| (Some(name), text.trim()));
    let input = Expression::input(text, context)?;
    let mut row = Input(input.constant(machine)?, context.position());
    let cells =
        answer(&mut row, input.result(), columns, machine).map_err(|fault| input.blame(fault))?;
    if let Some(name) = name {
        context.variables.push((name.into(), input.result()));
        machine.variables.push(row.0);
    }
    Ok(cells.iter().join("  "))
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
        let mut columns =
            items.iter().map(|item| (item, Evaluator::new(&item.expression))).collect_vec();
        let mut machine = Machine::new(&store, &context, Settings::default());
        let mut say =
            |line, width| respond(line, &mut context, &mut columns[..width], &mut machine).unwrap();
        assert_eq!(say("g = {1|0}", 2), "{1|0}  2");
        assert_eq!(say("g = g + g + *", 2), "1*  1");
        assert_eq!(say("t = temperature(g)", 1), "0");
        assert_eq!(say("g == 1* + t", 1), "true");
        assert_eq!(say("v == -^", 1), "true");
        assert!(assignment("v = 3").is_err());
    }
}
