//! `gamecensus plot hasse`.

use itertools::Itertools;

use super::{Subjects, Target};
use crate::Value;
use crate::api::check_some;
use crate::cli::figure::has_extension;
use crate::cli::output::{remark, save_text};
use crate::cli::ruleset::GameReader;
use crate::games::Game;
use crate::games::humanize::grouped;
use crate::report::Hasse;
use crate::runtime::{Engine, Result, refuse};

/// No diagram can hold more, so no more are read.
const MOST_GAMES: u64 = 2_000;

pub(super) fn draw(
    reader: &mut GameReader<'_>,
    subjects: &Subjects,
    target: &Target,
    engine: &Engine,
) -> Result<()> {
    // Each game of a database, with its id.
    let mut rows = Vec::new();
    let (games, scope): (Vec<Game>, _) = match subjects.selection(None, engine)? {
        Some((source, query)) => {
            // A list has no ids, an incomplete database has none yet, and positions share values.
            let context = source.row_source().context();
            let has_ids = context.has_id && context.ruleset.is_none();
            let query = match context.ruleset {
                Some(_) => query.group_by("game"),
                None => {
                    query.select(if has_ids { "canonical(game),id" } else { "canonical(game)" })
                }
            };
            let answer = engine.query(&*source, &query.limit(MOST_GAMES + 1))?;
            let found = answer.rows(reader.machine.kernel.store)?;
            let with_id =
                |row: &Vec<Value>| Some((row[0].game()?, row.get(1)?.number()?.to_i64()? as u64));
            rows.extend(found.iter().filter(|_| has_ids).filter_map(with_id));
            let games = found.iter().filter_map(|row| row[0].game()).collect_vec();
            if games.len() as u64 > MOST_GAMES {
                refuse!(
                    "this selection is too large for a Hasse diagram: the limit is {} games\nhelp: narrow it with --where",
                    grouped(MOST_GAMES)
                );
            }
            (games, Some(answer.scope().to_owned()))
        }
        None => (subjects.subjects.iter().map(|text| reader.game(text)).try_collect()?, None),
    };
    check_some(&games)?;
    let diagram =
        Hasse::new(&mut reader.machine.kernel, &games.into_iter().unique().collect_vec())?;
    if !has_extension(&target.out, "dot") {
        return target.save(diagram.figure(target.look.page())?, scope.as_deref());
    }
    scope.inspect(|scope| remark!("{scope}"));
    save_text(&target.out, &diagram.dot(&rows))?;
    remark!("Wrote {}", target.out.display());
    Ok(())
}
