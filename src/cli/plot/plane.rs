//! `gamecensus plot plane`.

use itertools::Itertools;

use super::{Subjects, Target};
use crate::api::check_some;
use crate::cli::output::remark;
use crate::games::Store;
use crate::games::multiplayer::{Forms, Vector};
use crate::query::Query;
use crate::report::{Mark, plane_figure};
use crate::runtime::{Engine, Error, Result, refuse};
use crate::{Source, Value};

pub(super) fn draw(
    store: &Store,
    subjects: &Subjects,
    target: &Target,
    engine: &Engine,
) -> Result<()> {
    if subjects.rules()?.is_some() {
        refuse!("the plane is that of three players, and a ruleset has two");
    }
    let (points, scope) = match subjects.selection(Some(3), engine)? {
        Some((source, query)) => {
            value_points(&*source, query, engine).map(|(points, scope)| (points, Some(scope)))?
        }
        None => (game_points(store, &subjects.subjects)?, None),
    };
    check_some(&points)?;
    target.save(plane_figure(&points, target.look.page())?, scope.as_deref())
}

fn game_points(store: &Store, texts: &[String]) -> Result<Vec<(Vector, Mark)>> {
    let [text] = texts else { refuse!("the plane shows one game, or one database") };
    let mut forms = Forms::new(store, 3).map_err(|error| Error::Input(error.to_string()))?;
    let form = forms.parse(text.trim_start())?;
    if let Some(failure) = forms.failure(form)? {
        match forms.verdict(form)?.quasi_value() {
            Some(_) => remark!(
                "This is only a quasi number game, and is drawn at its quasi value: {failure}"
            ),
            None => {
                refuse!("this game has no place in the plane, as it is no number game: {failure}")
            }
        }
    }
    let options = (0..3).flat_map(|player| {
        forms.options(form, player).map(move |option| (option, Mark::Option(player)))
    });
    let mut points = Vec::new();
    for (form, mark) in [(form, Mark::Game)].into_iter().chain(options).collect_vec() {
        points.extend(forms.verdict(form)?.quasi_value().map(|value| (value.clone(), mark)));
    }
    Ok(points)
}

/// A point for each value among the selected rows, and what those rows were.
fn value_points(
    source: &dyn Source,
    query: Query,
    engine: &Engine,
) -> Result<(Vec<(Vector, Mark)>, String)> {
    let players = source.row_source().context().players();
    if players != 3 {
        refuse!("the plane is that of three players, and these games have {players}");
    }
    let answer = engine.query(source, &query.group_by("value"))?;
    let point = |row: Vec<Value>| match row.into_iter().next() {
        Some(Value::Vector(value)) => Some((value, Mark::Value)),
        _ => None,
    };
    Ok((answer.rows(&Store::new())?.into_iter().filter_map(point).collect(), answer.scope().into()))
}
