//! Every built-in game against its moves alone, and the moves of the newer ones against their rules.

use std::collections::HashMap;

use gamecensus::{Engine, Game, Kernel, Opening, Player, Store, ruleset};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::{Desk, Random, random, sorted};

/// The value from the moves that are shown, with no splitting and no symmetry.
fn plain_value(
    kernel: &mut Kernel<'_>,
    known: &mut HashMap<String, Game>,
    rules: &str,
    position: &str,
) -> Game {
    if let Some(&game) = known.get(position) {
        return game;
    }
    let [left, right] = [Player::Left, Player::Right].map(|player| {
        let options = ruleset::options(rules, position, player).unwrap();
        options.iter().map(|option| plain_value(kernel, known, rules, option)).collect_vec()
    });
    let game = kernel.game(&left, &right).unwrap();
    known.insert(position.into(), game);
    game
}

fn grid(random: &mut Random, symbols: &str, rows: usize, columns: usize) -> String {
    let mut cell = || char::from(*symbols.as_bytes().choose(random).unwrap());
    (0..rows).map(|_| (0..columns).map(|_| cell()).collect::<String>()).join("|")
}

fn graph(random: &mut Random, symbols: &str, vertices: usize) -> String {
    let density = random.random_range(0.15..0.6);
    let edges = (0..vertices).tuple_combinations().filter(|_| random.random_bool(density));
    let edges = edges.map(|(a, b)| format!(",{a}-{b}")).join("");
    format!("0-1,{}{edges}:{}", (2..vertices).join(","), grid(random, symbols, 1, vertices))
}

fn picture(random: &mut Random) -> String {
    let mut highest = 0;
    let mut edge = |_| {
        let ends = (random.random_range(0..=highest), random.random_range(0..=highest + 1));
        highest = highest.max(ends.1);
        format!("{}-{}:{}", ends.0, ends.1, grid(random, "xxoog", 1, 1))
    };
    (0..7).map(&mut edge).join(",")
}

#[test]
fn summands_and_symmetries_change_no_value() {
    type Draw = fn(&mut Random) -> String;
    let games: [(&str, Draw); 15] = [
        ("nogo", |random| grid(random, "....xo#", 3, 3)),
        ("impartial(nogo)", |random| grid(random, "...xo", 2, 4)),
        ("impartial(toads-and-frogs)", |random| grid(random, ".xo", 1, 9)),
        ("impartial(snort)", |random| graph(random, "....xo", 6)),
        ("impartial(domineering)", |random| grid(random, "....#", 3, 4)),
        ("impartial(hackenbush)", picture),
        ("snort", |random| graph(random, "......xo#", 6)),
        ("col", |random| graph(random, "......xo#", 6)),
        ("node-kayles", |random| graph(random, ".", 11)),
        ("arc-kayles", |random| graph(random, ".", 9)),
        ("hackenbush", picture),
        ("cannibal-clobber", |random| grid(random, ".xo", 2, 4)),
        ("toppling-dominoes", |random| {
            format!("{}+{}", grid(random, "xo", 1, 5), grid(random, ".xo", 1, 4))
        }),
        ("octal(0.3[04]|4.17)", |random| random.random_range(0..8).to_string()),
        ("nim", |random| (0..3).map(|_| random.random_range(0..6)).join(",")),
    ];
    let random = &mut random(23);
    for (rules, draw) in games {
        let store = Store::new();
        let kernel = &mut Kernel::new(&store);
        // One search serves all the positions, so that they share summands.
        let mut interpreter =
            Engine::new().interpreter(&store, &Opening::new().ruleset(rules)).unwrap();
        let known = &mut HashMap::new();
        for position in (0..40).map(|_| draw(random)) {
            let value = interpreter.read_game(&position).unwrap();
            assert_eq!(value, plain_value(kernel, known, rules, &position), "{rules} {position}");
        }
    }
}

#[test]
fn moves_are_those_of_the_rules() {
    for (rules, position, left, right) in [
        ("nogo", "x..o", "xx.o", "x.oo"),
        ("nogo", "x.|o.", "xx|o.", "x.|oo"),
        ("arc-kayles", "P3", "g6:Bg:##. g6:Bg:.##", "g6:Bg:##. g6:Bg:.##"),
        ("hackenbush", "0-1:x,1-2:g,0-2:o", "1-2:g,0-2:o 0-1:x,0-2:o", "xg 0-1:x,0-2:o"),
        ("grundy", "6", "1+5 2+4", "1+5 2+4"),
        ("octal(0.0[3]|0.4)", "4", "2 1 0", "1+2"),
        ("vectors(2,1;0,2)", "5,2", "3,1 1,0 5,0", "3,1 1,0 5,0"),
        ("fission", "...|.x.|...", ".x.|...|.x.", "...|x.x|..."),
        ("impartial(domineering)", "..|.#", "#.|## ##|.#", "#.|## ##|.#"),
    ] {
        let options = |player| sorted(ruleset::options(rules, position, player).unwrap());
        let listed = |text: &str| sorted(text.split(' ').map(String::from).collect());
        assert_eq!(
            [options(Player::Left), options(Player::Right)],
            [left, right].map(listed),
            "{rules}"
        );
    }
}

#[test]
fn wide_boards_have_the_values_of_their_heaps() {
    let desk = Desk::new();
    let values = |rules: &str, template: &str| {
        desk.lines(&format!(
            "query --ruleset {rules} '{template}' --for n=127..130,400,520 --select nim_value"
        ))
    };
    assert_eq!(values("cram", "1xn"), values("dawsons-kayles", "n"));
    assert_eq!(values("node-kayles", "nx1"), values("dawsons-chess", "n"));
    assert_eq!(
        desk.ok("eval --ruleset arc-kayles 'path(140)'").out,
        desk.ok("eval --ruleset dawsons-kayles 140").out
    );
}

#[test]
fn a_position_that_could_mean_two_things_is_refused() {
    let desk = Desk::new();
    for (rules, position, cause) in [
        ("kayles", "12,345", "one heap, or several"),
        ("kayles", "10 000", "one heap, or several"),
        ("wythoff", "1,2,3", "has 2 heaps"),
        ("hackenbush", "1-2:x", "not joined to the ground"),
        ("snort", "0-1,1-1", "loop"),
        ("snort", "cycle(2)", "3 or more"),
        ("snort", "star(5000)", "limit is 4096"),
        ("clobber", "P4", "on no graph"),
        ("clobber", "(xo^2", "never closed"),
        ("amazons", "3x3", "no usual start"),
    ] {
        desk.fails(&format!("eval --ruleset {rules} '{position}'"), 2, &[cause]);
    }
    // A list of edges that counts from 1 has no vertex 0.
    assert_eq!(desk.lines("eval --ruleset snort 1-2,2-3 --select vertices"), ["3"]);
}
