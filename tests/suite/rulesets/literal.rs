//! The rules as they are stated, on text, with no splitting, no symmetry and no sets of bits.

use std::collections::HashMap;

use gamecensus::{Game, Kernel};

const ROOK: [(i32, i32); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const BISHOP: [(i32, i32); 4] = [(1, 1), (-1, 1), (1, -1), (-1, -1)];

/// The positions that the player with the stones `own` can move to.
pub fn moves(ruleset: &str, board: &str, own: u8) -> Vec<String> {
    let enemy = if own == b'x' { b'o' } else { b'x' };
    let (width, height) =
        (board.find('|').unwrap_or(board.len()) as i32, board.split('|').count() as i32);
    let index = |(x, y): (i32, i32)| (y * (width + 1) + x) as usize;
    let at = |board: &str, (x, y): (i32, i32)| match (0..width).contains(&x)
        && (0..height).contains(&y)
    {
        true => board.as_bytes()[index((x, y))],
        false => b'#',
    };
    let with = |board: &str, changes: &[((i32, i32), u8)]| {
        let mut bytes = board.as_bytes().to_vec();
        changes.iter().for_each(|&(cell, symbol)| bytes[index(cell)] = symbol);
        String::from_utf8(bytes).unwrap()
    };
    let go =
        |(x, y): (i32, i32), (dx, dy): (i32, i32), times: i32| (x + times * dx, y + times * dy);
    let queen = |board: &str, from: (i32, i32)| -> Vec<(i32, i32)> {
        let line =
            |step| (1..).map(move |n| go(from, step, n)).take_while(|&to| at(board, to) == b'.');
        ROOK.into_iter().chain(BISHOP).flat_map(line).collect()
    };
    let mut moves = Vec::new();
    for cell in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let ahead = |step, times| at(board, go(cell, step, times));
        match (ruleset, at(board, cell)) {
            ("domineering" | "cram", b'.') => {
                for (step, player) in [((0, 1), b'x'), ((1, 0), b'o')] {
                    if (player == own || ruleset == "cram") && ahead(step, 1) == b'.' {
                        moves.push(with(board, &[(cell, b'#'), (go(cell, step, 1), b'#')]));
                    }
                }
            }
            ("node-kayles", b'.') => {
                let neighbours = ROOK.into_iter().filter(|&step| ahead(step, 1) == b'.');
                let removed = neighbours.map(|step| go(cell, step, 1)).chain([cell]);
                moves.push(with(board, &removed.map(|cell| (cell, b'#')).collect::<Vec<_>>()));
            }
            ("snort" | "col", b'.') => {
                let avoided = if ruleset == "snort" { enemy } else { own };
                if ROOK.iter().all(|&step| ahead(step, 1) != avoided) {
                    moves.push(with(board, &[(cell, own)]));
                }
            }
            ("clobber", stone) if stone == own => {
                let steps = ROOK.into_iter().filter(|&step| ahead(step, 1) == enemy);
                moves.extend(
                    steps.map(|step| with(board, &[(cell, b'.'), (go(cell, step, 1), own)])),
                );
            }
            ("konane", stone) if stone == own => {
                for step in ROOK {
                    let (mut now, mut from) = (board.to_owned(), cell);
                    while at(&now, go(from, step, 1)) == enemy
                        && at(&now, go(from, step, 2)) == b'.'
                    {
                        now = with(
                            &now,
                            &[(from, b'.'), (go(from, step, 1), b'.'), (go(from, step, 2), own)],
                        );
                        from = go(from, step, 2);
                        moves.push(now.clone());
                    }
                }
            }
            ("amazons", stone) if stone == own => {
                for to in queen(board, cell) {
                    let moved = with(board, &[(cell, b'.'), (to, own)]);
                    moves.extend(
                        queen(&moved, to).into_iter().map(|arrow| with(&moved, &[(arrow, b'#')])),
                    );
                }
            }
            ("toads-and-frogs", stone) if stone == own => {
                let step = (if own == b'x' { 1 } else { -1 }, 0);
                let times = if ahead(step, 1) == enemy { 2 } else { 1 };
                if ahead(step, times) == b'.' {
                    moves.push(with(board, &[(cell, b'.'), (go(cell, step, times), own)]));
                }
            }
            _ => {}
        }
    }
    moves
}

pub fn value(
    kernel: &mut Kernel<'_>,
    known: &mut HashMap<String, Game>,
    ruleset: &str,
    board: &str,
) -> Game {
    if let Some(&game) = known.get(board) {
        return game;
    }
    let [left, right] = [b'x', b'o'].map(|own| {
        let options = moves(ruleset, board, own).into_iter();
        options.map(|option| value(kernel, known, ruleset, &option)).collect::<Vec<_>>()
    });
    let game = kernel.game(&left, &right).unwrap();
    known.insert(board.into(), game);
    game
}
