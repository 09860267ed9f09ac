//! `gamecensus plot board`.

use super::{Subjects, Target};
use crate::api::check_some;
use crate::cli::selection::Players;
use crate::games::Kernel;
use crate::query::Query;
use crate::report::{Label, MOST_BOARDS, boards_figure};
use crate::runtime::{Engine, Result, refuse};
use crate::{Source, Value};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subjects: Subjects,
    /// Sort by these expressions, each of which may end in `desc`
    #[arg(long, value_name = "LIST")]
    order: Option<String>,
    /// Draw at most this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// What to write under each board, or `none`
    #[arg(long, value_name = "EXPR", default_value = "game")]
    under: String,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub(super) fn draw(self, kernel: &mut Kernel<'_>, engine: &Engine) -> Result<()> {
        let Self { subjects, order, limit, under, target } = self;
        let (source, query) = match subjects.selection(None, engine)? {
            Some(selection) => selection,
            None => {
                let opening =
                    subjects.condition.file.opening(Players { players: None, misere: None });
                let list: Box<dyn Source> =
                    Box::new(opening.list(&subjects.subjects, None, engine)?);
                (list, Query::new())
            }
        };
        let Some(rules) = source.row_source().context().ruleset else {
            refuse!(
                "only positions have boards\nhelp: give --ruleset, or the job or the database of a ruleset"
            );
        };
        let limit = limit.unwrap_or(u64::MAX).min(MOST_BOARDS as u64 + 1);
        let query = Query { order, ..query }.select(format!("position,{under}")).limit(limit);
        let answer = engine.query(&*source, &query)?;
        let mut boards = Vec::new();
        for row in answer.rows(kernel.store)? {
            let [Value::Text(position), label] = &row[..] else {
                refuse!("--under takes one expression");
            };
            boards.push((rules.read_position(position)?, label_of(label, kernel)?));
        }
        if boards.len() > MOST_BOARDS {
            refuse!(
                "a figure has at most {MOST_BOARDS} boards\nhelp: narrow it with --where or --limit"
            );
        }
        check_some(&boards)?;
        let scope = Some(answer.scope()).filter(|scope| !scope.is_empty());
        target.save(boards_figure(&boards, target.look.page())?, scope)
    }
}

fn label_of(value: &Value, kernel: &mut Kernel<'_>) -> Result<Option<Label>> {
    Ok(Some(match value {
        Value::None => return Ok(None),
        &Value::Game(game) => Label::game(kernel, game)?,
        Value::Number(number) => Label::number(number),
        Value::MinusInfinity => Label::number("-inf"),
        Value::Outcome(outcome) => Label::text(&outcome.to_string()),
        Value::Text(text) => Label::text(text),
        _ => refuse!("--under takes a game, a number, an outcome or a text"),
    }))
}
