//! `gamecensus plot board`.

use gamecensus::misere::Universe;
use gamecensus::{Engine, Kernel, Opening, Plot, Query, Result, Source, Value};

use super::{Subjects, Target};
use crate::cli::advice::refuse;
use crate::cli::selection::Players;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subjects: Subjects,
    /// Value the positions in misère play, in this universe
    #[arg(long, value_name = "UNIVERSE")]
    misere: Option<Universe>,
    /// Sort by these expressions, each of which may end in `desc`
    #[arg(long, value_name = "LIST")]
    order: Option<String>,
    /// Draw at most this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// What to write under each board, or `none` [default: game, or outcome if only that is stored]
    #[arg(long, value_name = "EXPR")]
    under: Option<String>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub(super) fn draw(self, engine: &Engine) -> Result<()> {
        let Self { subjects, misere, order, limit, under, target } = self;
        let players = Players { players: None, misere };
        let (source, mut query) = match subjects.selection(players, engine)? {
            Some(selection) => selection,
            None => {
                let list = subjects.opening(players).list(&subjects.subjects, None, engine)?;
                (Box::new(list) as Box<dyn Source>, Query::new())
            }
        };
        if source.ruleset().is_none() {
            refuse!(
                "only positions have boards\nhelp: give --ruleset, or the job or the database of a ruleset"
            );
        }
        let under =
            under.as_deref().unwrap_or(if source.has_values() { "game" } else { "outcome" });
        let most = Plot::MOST_BOARDS;
        query.order = order;
        query.limit = Some(limit.unwrap_or(u64::MAX).min(most as u64 + 1));
        let answer = engine.query(&*source, &query.select(format!("position,{under}")))?;
        let store = engine.store_for(&Opening::new());
        let rows = answer.rows(&store)?;
        let mut boards = Vec::new();
        for row in &rows {
            let [Value::Text(position), label] = &row[..] else {
                refuse!("--under takes one expression");
            };
            if !Plot::is_label(label) {
                refuse!("--under takes a game, a number, an outcome or a text");
            }
            boards.push((&**position, label));
        }
        if boards.len() > most {
            refuse!("a figure has at most {most} boards\nhelp: narrow it with --where or --limit");
        }
        let figure = target.look.plot().boards_of(&mut Kernel::new(&store), &*source, &boards)?;
        target.save(&figure.with_note(answer.scope()))
    }
}
