//! Rulesets in misère play, against their whole trees with no splitting and no symmetry.

use std::collections::HashMap;

use gamecensus::misere::{self, Universe};
use gamecensus::ruleset::{self, OwnRules, Ruleset};
use gamecensus::{Engine, Opening, Outcome, Player, Query, Store, Value};
use itertools::Itertools;
use rand::RngExt;

use crate::support::{Desk, Random, project, random, reference};

const UNIVERSES: [Universe; 5] = [
    Universe::All,
    Universe::Dicotic,
    Universe::DeadEnding,
    Universe::Impartial,
    Universe::LeftDeadEnds,
];

/// Whether a player wins by moving first, from the definition.
fn wins(known: &mut HashMap<(String, bool), bool>, rules: &str, text: &str, mover: Player) -> bool {
    let key = (text.to_owned(), mover == Player::Left);
    if let Some(&wins) = known.get(&key) {
        return wins;
    }
    let options = ruleset::options(rules, text, mover).unwrap();
    let wins =
        options.is_empty() || options.iter().any(|it| !wins(known, rules, it, mover.opponent()));
    known.insert(key, wins);
    wins
}

fn plain_outcome(known: &mut HashMap<(String, bool), bool>, rules: &str, text: &str) -> Outcome {
    match Player::BOTH.map(|mover| wins(known, rules, text, mover)) {
        [true, true] => Outcome::Next,
        [true, false] => Outcome::Left,
        [false, true] => Outcome::Right,
        [false, false] => Outcome::Previous,
    }
}

/// The game of a position, which is made from its options as a typed game is.
fn game(
    kernel: &mut misere::Kernel<'_>,
    known: &mut HashMap<String, misere::Game>,
    rules: &str,
    text: &str,
) -> Result<misere::Game, misere::Error> {
    if let Some(&game) = known.get(text) {
        return Ok(game);
    }
    let [left, right] = Player::BOTH.map(|player| {
        let options = ruleset::options(rules, text, player).unwrap();
        options.iter().map(|it| game(kernel, known, rules, it)).collect::<Result<Vec<_>, _>>()
    });
    let game = kernel.game(&left?, &right?)?;
    known.insert(text.into(), game);
    Ok(game)
}

/// A position in which each `?` of a shape is one of some symbols.
pub fn filled(shape: &str, symbols: &str, random: &mut Random) -> String {
    let mut symbol = || symbols.as_bytes()[random.random_range(0..symbols.len())] as char;
    shape.chars().map(|letter| if letter == '?' { symbol() } else { letter }).collect()
}

const GRIDS: &[&str] = &["???|???", "??????", "??|?? + ???", "?|?|? + ?? + ??"];
const GRAPHS: &[&str] =
    &["???|???", "cycle(5):?????", "star(3):???? + ??", "path(2):?? + cycle(3):???"];
const HEAPS: &[&str] = &["?", "?+?", "?+?+1"];

/// Each ruleset, with the symbols and the shapes of its random positions.
const RULESETS: &[(&str, &str, &[&str])] = &[
    ("domineering", "....#", GRIDS),
    ("impartial(domineering)", "....#", GRIDS),
    ("cram", "....#", GRIDS),
    ("clobber", "xxoo.", GRIDS),
    ("impartial(clobber)", "xxoo.", GRIDS),
    ("cannibal-clobber", "xo..", GRIDS),
    ("konane", "xxoo..", &["????|????", "?????? + ????"]),
    ("amazons", "xo..##", GRIDS),
    ("nogo", "xo...", GRIDS),
    ("fission", "x...", &["???|???|???", "???|???|??? + ???"]),
    ("toppling-dominoes", "xo", &["?????", "??? + ??"]),
    ("toads-and-frogs", "xo.", &["???????", "???? + ???"]),
    ("impartial(toads-and-frogs)", "xo.", &["??????"]),
    ("snort", "xo#...", GRAPHS),
    ("impartial(snort)", "xo#...", GRAPHS),
    ("col", "xo#...", GRAPHS),
    ("node-kayles", "....#", GRAPHS),
    ("arc-kayles", "....#", GRAPHS),
    ("hackenbush", "xog", &["????", "?? + ??", "0-1:?,1-2:?,0-2:?,0-3:?"]),
    ("nim", "0123", HEAPS),
    ("kayles", "01234", HEAPS),
    ("dawsons-chess", "123456", HEAPS),
    ("grundy", "34567", HEAPS),
    ("octal(0.7|0.07)", "1234", HEAPS),
    ("subtraction(1,3|2,3)", "12345", HEAPS),
    ("wythoff", "012", &["?,?", "?,? + 1,?"]),
];

#[test]
fn random_positions_and_sums_have_the_outcomes_and_the_forms_of_their_whole_trees() {
    let engine = Engine::new().with_threads(1);
    let store = Store::new();
    let random = &mut random(26);
    let mut members = HashMap::<Universe, usize>::new();
    for &(rules, symbols, shapes) in RULESETS {
        let texts = shapes.repeat(4).iter().map(|it| filled(it, symbols, random)).collect_vec();
        let winners = &mut HashMap::new();
        for universe in UNIVERSES {
            let opening = Opening::new().ruleset(rules).misere(universe);
            let mut interpreter = engine.interpreter(&store, &opening).unwrap();
            let kernel = &mut misere::Kernel::new(&store, universe);
            let games = &mut HashMap::new();
            for text in &texts {
                let list = opening.list(std::slice::from_ref(text), None, &engine).unwrap();
                let answer = engine.query(&list, &Query::new().select("outcome")).unwrap();
                let outcome = answer.rows(&store).map(|rows| rows[0][0].clone());
                let form = interpreter.read(text);
                let Ok(literal) = game(kernel, games, rules, text) else {
                    for error in [outcome.unwrap_err(), form.unwrap_err()] {
                        assert!(error.to_string().contains("somewhere in it"), "{error}");
                    }
                    continue;
                };
                let expected = Value::Outcome(plain_outcome(winners, rules, text));
                assert_eq!(outcome.ok(), Some(expected), "{rules} {text} {universe}");
                assert_eq!(form.ok(), Some(Value::Misere(literal)), "{rules} {text} {universe}");
                *members.entry(universe).or_default() += 1;
            }
        }
    }
    assert!(UNIVERSES.iter().all(|universe| members[universe] > 20), "{members:?}");
}

#[test]
fn larger_boards_have_the_outcomes_of_a_plain_search() {
    let desk = Desk::new();
    let random = &mut random(27);
    for (rules, symbols, shape) in [
        ("domineering", "......#", "????|????|????|????"),
        ("clobber", "xxxooo.", "????|????|????"),
        ("toads-and-frogs", "xo.", "????????????"),
        ("node-kayles", "......#", "????|????|????|????"),
        ("cram", "#########.", &format!("{}|{0}|{0}", "?".repeat(24) + "...")),
        ("col", "#########.", &format!("{}|{0}", "#".repeat(70) + "????????...")),
    ] {
        let texts = (0..10).map(|_| filled(shape, symbols, random)).collect_vec();
        let known = &mut HashMap::new();
        let expected = texts.iter().map(|it| plain_outcome(known, rules, it).to_string());
        let inputs = texts.join("' '");
        let line = format!("eval --misere all --ruleset {rules} '{inputs}' --select outcome");
        assert_eq!(desk.lines(&line), expected.collect_vec());
    }
}

#[test]
fn reference_families_have_their_outcomes_by_both_routes() {
    let desk = Desk::new();
    let mut rows = reference("position_families");
    rows.retain(|row| row["play"] == "misere");
    assert_eq!(rows.len(), 7);
    for row in rows {
        let [rules, position, range] = ["ruleset", "position", "for"].map(|it| &row[it]);
        let family = format!("query --ruleset '{rules}' '{position}' --for {range}");
        let outcomes = desk.lines(&format!("{family} --misere all --select outcome"));
        assert_eq!(outcomes.join(" "), row["answers"], "{row:?}");
        let is_impartial = ["cram", "kayles", "octal(0.07)"].contains(&&**rules);
        let universe = if is_impartial { "impartial" } else { "all" };
        let line = format!("{family} --misere {universe} --select 'outcome(game)' --limit 12");
        assert!(outcomes.starts_with(&desk.lines(&line)), "{row:?}");
    }
}

/// These are in *Winning Ways*, chapter 13.
#[test]
fn heaps_of_kayles_have_their_genera_and_equal_parts_do_not_cancel() {
    let desk = Desk::new();
    let genera =
        desk.lines("query --misere impartial --ruleset kayles n --for n=1..8 --select genus");
    assert_eq!(genera.join(" "), "1^031 2^20 3^31 1^031 4^146 3^31 2^20 1^13");
    let sums = "eval --misere impartial --ruleset nim 1+1 2+2 1+1+1 --select outcome,game";
    assert_eq!(desk.lines(sums).iter().map(|it| &it[..1]).join(""), "NPP");
    let moves = "eval --misere all --ruleset nim 1+1+2 --select 'winning_moves(left)'";
    assert_eq!(desk.lines(moves), ["1+1+1"]);
    let shown = desk.json("show --misere impartial --ruleset kayles 5");
    assert_eq!((&shown["genus"], &shown["outcome"]), (&"4^146".into(), &"N".into()));
}

#[test]
fn a_position_outside_the_universe_is_refused_with_the_reason() {
    let desk = Desk::new();
    for select in ["outcome", "game"] {
        let line =
            |universe, rest| format!("eval --misere {universe} --ruleset {rest} --select {select}");
        desk.fails(
            &line("dicotic", "domineering 2x2"),
            2,
            &["only one player can move", "as in `..`"],
        );
        desk.fails(&line("impartial", "clobber xxo"), 2, &["different options"]);
        desk.ok(&line("dead-ending", "domineering 3x3"));
        desk.fails(&line("dead-ending", "toads-and-frogs xo..o"), 2, &["can get one later"]);
        desk.fails(&line("left-dead-ends", "domineering 2x1"), 2, &["Left can move"]);
    }
    desk.fails("eval --misere all --ruleset kayles 5 --select nim_value", 2, &["normal play"]);
    desk.fails("query --misere all --ruleset clobber --max-cells 4", 2, &["only in normal play"]);
}

#[test]
fn no_period_is_proved_by_a_theorem_of_normal_play() {
    let desk = Desk::new();
    let proved = |line: &str| desk.rows(&format!("period --misere {line}"))[0]["proved"].clone();
    assert_eq!(proved("impartial --ruleset 'octal(0.7)' n --for n=0..30"), "false");
    assert_eq!(proved("impartial --ruleset 'octal(0.7)' n --for n=0..30 --of game"), "false");
    // With no splits, an outcome follows from the last few in either play.
    let row = &desk.rows("period --misere all --ruleset 'subtraction(1,2)'")[0];
    assert_eq!([&row["period"], &row["proved"]], ["3", "true"]);
    desk.fails("period --misere impartial --ruleset kayles", 2, &["give a family"]);
}

/// Nim, with a `split` that is right only for values in normal play.
struct CancellingNim;

impl Ruleset for CancellingNim {
    type Position = Vec<u32>;

    fn moves(&self, heaps: &Vec<u32>, _: Player, moves: &mut Vec<Vec<u32>>) {
        for (place, &heap) in heaps.iter().enumerate() {
            moves.extend(
                (0..heap).map(|rest| [&heaps[..place], &[rest], &heaps[place + 1..]].concat()),
            );
        }
    }

    fn split(&self, heaps: &Vec<u32>, summands: &mut Vec<Vec<u32>>) {
        summands.push(vec![heaps.iter().fold(0, |sum, heap| sum ^ heap)]);
    }
}

#[test]
fn a_programs_own_shortcuts_go_unused() {
    let rules = OwnRules::new("nim", CancellingNim, |heaps| format!("{heaps:?}")).unwrap();
    let list = rules.list([vec![2, 2], vec![1, 1]]).unwrap().with_misere(Universe::Impartial);
    for select in ["outcome", "outcome(game)"] {
        let engine = Engine::new();
        let rows = engine.query(&list, &Query::new().select(select)).unwrap().rows(&Store::new());
        assert_eq!(rows.unwrap().concat(), [Outcome::Previous, Outcome::Next].map(Value::Outcome));
    }
}

#[test]
fn a_search_keeps_to_its_memory_and_may_be_very_deep() {
    let desk = Desk::new();
    for select in ["outcome", "game"] {
        let line =
            format!("eval --misere all --ruleset clobber 6x6 --select {select} --memory 32M");
        desk.fails(&line, 2, &["too large"]);
    }
    let deep = "eval --misere all --ruleset 'subtraction(1,2)' 300001 --select outcome";
    assert_eq!(desk.lines(deep), ["P"]);
}

#[test]
fn jobs_are_stored_resumed_verified_and_queried() {
    let desk = Desk::new();
    for (keys, flags) in [
        (
            "ruleset = 'domineering'; board = '3x3'",
            "--misere all --ruleset domineering --board 3x3",
        ),
        (
            "ruleset = 'clobber'; board = '2x3'; universe = 'dicotic'",
            "--misere dicotic --ruleset clobber --board 2x3",
        ),
        (
            "ruleset = 'kayles'; position = 'n'; for = ['n=0..14']; universe = 'impartial'",
            "--misere impartial --ruleset kayles n --for n=0..14",
        ),
    ] {
        let desk = Desk::new();
        desk.job("job", &format!("{keys}; play = 'misere'"));
        desk.ok("run job.toml --out whole --threads 3");
        desk.ok(&format!("run {flags} --out halves --part 1/2 --threads 1"));
        desk.ok("run job.toml --out halves --packed");
        assert_eq!(desk.digest("halves"), desk.digest("whole"));
        let info = desk.json("info whole");
        assert_eq!((&info["play"], &info["format_version"]), (&"misere".into(), &5.into()));
        assert_eq!(desk.json("verify whole --deep --all")["rows_recomputed"], info["rows"]);
        let question = "--select position,game,outcome,birthday";
        assert_eq!(
            desk.lines(&format!("query whole {question}")),
            desk.lines(&format!("query {flags} {question}"))
        );
        desk.fails("query whole --by temperature", 2, &["belongs to normal play"]);
    }
    let job = "ruleset = 'domineering'; board = '3x4'; play = 'misere'";
    desk.job("outcomes", &format!("{job}; store = 'outcome'; keep = 'cells > 3'"));
    desk.ok("run outcomes.toml");
    desk.ok("verify data/outcomes --deep --all");
    assert_eq!(
        desk.lines("query data/outcomes --by outcome"),
        desk.lines(
            "query --misere all --ruleset domineering --board 3x4 --where 'cells > 3' --by outcome"
        )
    );
    desk.fails("query data/outcomes --select game", 2, &["keeps only who wins"]);
    desk.fails("run --ruleset domineering --board 3x4 --out data/outcomes", 2, &[]);
    for (keys, problem) in [
        (format!("{job}; universe = 'dicots'"), "no universe"),
        (format!("{job}; family = 'dicotic'"), "universe ="),
        (format!("{job}; universe = 'dicotic'"), "not dicotic"),
        (job.replace("3x4", "9x9"), "too large"),
        (job.replace("play = 'misere'", "universe = 'all'"), "only misère play"),
    ] {
        desk.job("bad", &keys);
        desk.fails("run bad.toml", 2, &[problem]);
    }
}

#[test]
fn a_rules_file_is_played_in_misere() {
    let desk = Desk::new();
    let file = project("data/reference/rules/my-domineering.toml");
    desk.write("my.toml", std::fs::read(file).unwrap());
    let table = |rules| {
        let family = "'(m)x(n)' --for m=1..3 --for n=1..4 --rows m --columns n --cell outcome";
        desk.ok(&format!("table --misere all --ruleset {rules} {family} --format csv")).out
    };
    assert!(table("my.toml").contains("R,R,P,P"));
    assert_eq!(table("my.toml"), table("domineering"));
}

#[test]
fn an_answer_in_misere_play_says_so() {
    let desk = Desk::new();
    desk.write("one.txt", "*\n");
    let play = ", in misère play and the universe `all`";
    let sources = [
        ("--ruleset kayles n --for n=1..2", "Exhaustive over the positions n of kayles for n=1..2"),
        ("--ruleset cram 2x2", "Exhaustive over the positions 2x2 of cram"),
        ("--ruleset cram --board 2x2", "Exhaustive over cram positions on 2x2"),
        ("one.txt", "The 1 game listed in one.txt"),
    ];
    for (source, games) in sources {
        let latex = desk.ok(&format!("query {source} --misere all --format latex")).out;
        assert_eq!(latex.lines().next().unwrap(), format!("% {games}{play}"));
        assert!(!desk.ok(&format!("query {source} --format latex")).out.contains("misère"));
    }
}

#[test]
fn a_board_is_drawn_with_its_misere_value() {
    let desk = Desk::new();
    // Whoever places the one domino has made the last move.
    for subject in ["1x2", "1xn --for n=2"] {
        for (play, outcome) in [("", ">N<"), ("--misere all", ">P<")] {
            desk.ok(&format!(
                "plot board --ruleset cram {subject} {play} --under outcome --out b.svg"
            ));
            assert!(desk.read("b.svg").contains(outcome), "{subject} {play}");
        }
    }
}
