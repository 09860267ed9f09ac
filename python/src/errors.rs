//! The library's errors as Python's exceptions, with advice in the words of Python's arguments.

use gamecensus::ruleset::{RulesError, SolveError};
use gamecensus::{Error, Limit, Spelling};
use pyo3::import_exception;
use pyo3::prelude::*;

mod base {
    pyo3::import_exception!(gamecensus._errors, Error);
}
import_exception!(gamecensus._errors, InputError);
import_exception!(gamecensus._errors, ExpressionError);
import_exception!(gamecensus._errors, LimitError);
import_exception!(gamecensus._errors, MemoryBudgetError);
import_exception!(gamecensus._errors, DatabaseError);
import_exception!(gamecensus._errors, CycleError);

const ARGUMENTS: Spelling = Spelling {
    memory: "memory=",
    filter: "where=",
    by: "by=",
    select: "select=",
    order: "order=",
    limit: "limit=",
    out: "out=",
    packed: "packed=True",
    partial: "partial=True",
    game_column: "game_column=",
    encoding: "encoding=",
    merge: "merge=True",
    depth: "depth=",
    players: "players=",
    misere: "misere=",
    ruleset: "ruleset=",
    with: "with_=",
    file: "open()",
    json: "an arrow's to_json()",
    write_text: "a method of to_pandas(), such as to_csv()",
    write_arrow: "an arrow's to_json()",
    run: "run()",
    repair: "verify(folder, repair=True)",
    recompute: "recompute=True",
    repair_folder: |folder| format!("verify({folder:?}, repair=True)"),
};

/// The error for a name that is none of the known ones.
pub fn unknown(noun: &str, name: &str, known: &str) -> PyErr {
    InputError::new_err(format!("there is no {noun} {name:?}\nhelp: the {noun}s are {known}"))
}

pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = match error.advice(&ARGUMENTS) {
        // Most limits are met in the one store of games, whose budget no argument sets.
        Some(advice) if error.limit().is_none() => format!("{error}\nhelp: {advice}"),
        _ => error.to_string(),
    };
    match error {
        Error::Search(SolveError::Rules(RulesError(cause))) => {
            match cause.downcast_ref::<PyErr>() {
                Some(own) => Python::attach(|py| own.clone_ref(py)),
                None => InputError::new_err(message),
            }
        }
        Error::Search(SolveError::Cycle(positions)) => CycleError::new_err((positions,)),
        Error::Search(_) => LimitError::new_err(format!(
            "{message}\nhelp: if play does end, value a smaller position first"
        )),
        _ if error.limit() == Some(Limit::Memory) => MemoryBudgetError::new_err(message),
        _ if error.limit().is_some() => LimitError::new_err(message),
        Error::Syntax(_) | Error::Misplaced { .. } => ExpressionError::new_err(message),
        Error::Input(_) | Error::Advised { .. } | Error::Occupied { .. } => {
            InputError::new_err(message)
        }
        Error::OutOfMemory { .. }
        | Error::TooManyGroups { .. }
        | Error::TooManyToSort { .. }
        | Error::TooLarge { over_budget: true, .. } => MemoryBudgetError::new_err(message),
        Error::TooLarge { .. } | Error::TooManyToMake { .. } => LimitError::new_err(message),
        Error::NotADatabase { .. } => {
            std::io::Error::new(std::io::ErrorKind::NotFound, message).into()
        }
        Error::DiskFull { .. } => std::io::Error::other(message).into(),
        Error::File { source, .. } | Error::Output(source) => {
            std::io::Error::new(source.kind(), message).into()
        }
        Error::Incomplete { .. }
        | Error::Damaged { .. }
        | Error::Unverified { .. }
        | Error::NewerFormat { .. } => DatabaseError::new_err(message),
        _ => base::Error::new_err(message),
    }
}
