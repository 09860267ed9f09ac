//! Any lines are the moves of a rules file, or an error. What is derived from them changes no value.
#![no_main]

use std::collections::HashMap;

use gamecensus::{Error, Game, Kernel, Player, Store, ruleset};

thread_local! {
    static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap();
}

/// A line of play that is longer than this is taken for a cycle.
const LONGEST_LINE: usize = 20;
const MOST_POSITIONS: usize = 40;

/// The value of a position from its moves alone, unless it has too many followers.
fn plain_value(
    kernel: &mut Kernel<'_>,
    known: &mut HashMap<String, Game>,
    rules: &str,
    position: &str,
    depth: usize,
) -> Option<Game> {
    if let Some(&game) = known.get(position) {
        return Some(game);
    } else if depth > LONGEST_LINE || known.len() > MOST_POSITIONS {
        return None;
    }
    let mut sides = [Vec::new(), Vec::new()];
    for player in [Player::Left, Player::Right] {
        for option in ruleset::options(rules, position, player).ok()? {
            sides[player as usize].push(plain_value(kernel, known, rules, &option, depth + 1)?);
        }
    }
    let game = kernel.game(&sides[0], &sides[1]).ok()?;
    known.insert(position.into(), game);
    Some(game)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = FOLDER.with(|folder| folder.path().join("rules.toml"));
    let turns = ["all", "flips", "none"][text.len() % 3];
    let moves: Vec<&str> = text.lines().take(4).collect();
    let file = format!(
        "[rules]\nname = 'fuzzed'\nsymbols = '.xo'\nturns = '{turns}'\nloopy = true\nleft = {moves:?}"
    );
    std::fs::write(&path, file).unwrap();
    let rules = path.to_str().unwrap();
    let position = ["xo.|.xo", "x..o.x", "xx|o.|.o"][text.len() / 3 % 3];
    let store = Store::new();
    let kernel = &mut Kernel::new(&store);
    match ruleset::options(rules, position, Player::Left) {
        Err(error) => assert!(matches!(error, Error::Syntax(_)) && !error.to_string().is_empty()),
        Ok(_) => {
            if let Some(plain) = plain_value(kernel, &mut HashMap::new(), rules, position, 0) {
                assert_eq!(kernel.parse(&format!("position({rules:?}, {position:?})")), Ok(plain));
            }
        }
    }
});
