//! Warning of a condition that probably does not mean what its author thinks.

use itertools::Itertools;

use super::Query;
use super::list::LABEL_PREFIX;
use crate::language::{Context, Expression, Pitfall, Settings, words};
use crate::runtime::Engine;

/// `guaranteed` is a true-or-false column that holds in every row, so that it need not be asked for.
pub(crate) fn give_hints(
    condition: Option<&Expression>,
    guaranteed: Option<&str>,
    settings: Settings,
    engine: &Engine,
) {
    let Some(condition) = condition else { return };
    let is_guarded = |guard: &str| {
        guaranteed == Some(guard) || condition.columns().any(|column| column == guard)
    };
    for pitfall in condition.pitfalls() {
        match pitfall {
            Pitfall::Lookalike => engine.hint(
                "^ is up and * is star, so 1/2^3 and 2*3 are games. \
                For the numbers, write 1/8 and times(2, 3)",
            ),
            Pitfall::MinusOne if !settings.integers_at_minus_one => engine.hint(
                "no game has temperature -1 here. \
                Integers have -inf: write `integer` or `temperature = -inf`",
            ),
            Pitfall::Missing { column, guard } if !is_guarded(guard) => engine.hint(&format!(
                "!= also holds for rows with no {column}. Add `and {guard}` to leave them out"
            )),
            _ => {}
        }
    }
}

/// Warns where a query names a heading of its table that has another meaning, such as `mean` or `v`.
pub(crate) fn give_label_hints(query: &Query, context: &Context, engine: &Engine) {
    let clauses = [&query.filter, &query.select, &query.by, &query.order];
    for word in clauses.into_iter().flatten().flat_map(|text| words(text)).unique() {
        let label = format!("{LABEL_PREFIX}{word}");
        if word != "game" && context.given_place(&label).is_some() {
            engine.hint(&format!(
                "`{word}` has its usual meaning here. The file's own column is `{label}`"
            ));
        }
    }
}
