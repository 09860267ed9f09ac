//! Making the rows of a work unit when every player has the same side.
//!
//! Each head is then a whole row or none, and no two rows share a side.

use rustc_hash::FxHashMap;

use super::units::Heads;
use crate::birthday::shard::{Builder, Rows};
use crate::birthday::sieve::{Cursor, Model, SideKey};
use crate::games::facts::Side;
use crate::runtime::Result;

pub(super) fn generate(players: usize, model: &Model, heads: &Heads) -> Result<Rows> {
    let no_side = model.pack([0]);
    let mut builder = Builder::new(players);
    let mut cursor = Cursor::at(&model.players[0], &heads.first[0]);
    // For each key, the class of its rows, if its sides are rows.
    let mut classes = FxHashMap::<SideKey, Option<u32>>::default();
    let mut codes = Side::from_elem(0, players);
    for _ in 0..heads.count {
        let key = cursor.key();
        let class = match classes.get(&key) {
            Some(&class) => class,
            None => {
                let is_row = model.rules.admitted(&[key.admission], &no_side) == [1];
                let facts = is_row.then(|| model.facts(&[key.facts, 0])).transpose()?;
                *classes.entry(key).or_insert(facts.map(|facts| builder.class(&facts)))
            }
        };
        if let Some(class) = class {
            for (player, code) in codes.iter_mut().enumerate() {
                *code = builder.new_side(player, cursor.side());
            }
            let start = builder.tail_end();
            builder.push_tail(codes[players - 1], class);
            builder.push_run(&codes[..players - 1], start..start + 1);
        }
        cursor.advance();
    }
    Ok(builder.finish())
}
