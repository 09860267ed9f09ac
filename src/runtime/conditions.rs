//! A job's conditions, and the one way in which they depend on the format of its database.
//!
//! A manifest records a condition as text. A few texts, such as `atomic_weight != 0`, chose other
//! rows when formats 1 and 2 were written than they do now. A new database with such a condition has
//! format 3, and names its [`LANGUAGE`]. One that does not name it has the *earlier meaning*. Its
//! rows are read and checked like any others, but its condition is never evaluated again.

use crate::language::{Context, Expression, SyntaxError, Type};

/// The first version of the format whose conditions mean what they do now.
pub(crate) const LANGUAGE: u32 = 3;

/// The key that is true in the job of a database whose conditions have the earlier meaning.
pub(crate) const EARLIER_MEANING: &str = "earlier_meaning";

/// What follows such a job's conditions when it is put in words.
pub(crate) const AS_READ_EARLIER: &str = " (as an earlier release read that)";

/// Whether formats 1 and 2 may have meant something else by a condition. They did if it is refused now.
pub(crate) fn has_changed(condition: &str, context: &Context) -> bool {
    Expression::of_type(condition, context, Type::Bool).map_or(true, |it| it.has_new_meaning)
}

/// A job's condition, ready to be evaluated.
pub(crate) fn check(
    condition: &str,
    context: &Context,
    has_earlier_meaning: bool,
) -> Result<Expression, SyntaxError> {
    if let Some(at) = condition.to_ascii_lowercase().find(".toml") {
        let problem =
            "a job's condition cannot name a rules file, which its database would not hold";
        return Err(SyntaxError::new(&condition.into(), at..at + 5, problem));
    } else if !has_earlier_meaning {
        return Expression::of_type(condition, context, Type::Bool);
    }
    let problem = "an earlier release stored this condition, and it may choose other rows now, so no more rows can be made";
    let help =
        "run the job's file into a new folder; the rows that are stored can still be queried";
    Err(SyntaxError::new(&condition.into(), 0..condition.len(), problem).help(help))
}
