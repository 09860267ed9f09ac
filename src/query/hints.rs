//! Warning of a condition that probably does not mean what its author thinks.

use crate::engine::Engine;
use crate::expr::{Expression, Pitfall, Settings};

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
        let text: String = match pitfall {
            Pitfall::Lookalike => "^ is up and * is star, so 1/2^3 and 2*3 are games. \
                For the numbers, write 1/8 and times(2, 3)"
                .into(),
            Pitfall::MinusOne if !settings.integers_at_minus_one => {
                "no game has temperature -1 here. \
                Integers have -inf: write `integer` or `temperature = -inf`"
                    .into()
            }
            Pitfall::Missing { column, guard } if !is_guarded(guard) => {
                format!(
                    "!= also holds for rows with no {column}. Add `and {guard}` to leave them out"
                )
            }
            _ => continue,
        };
        engine.hint(&text);
    }
}
