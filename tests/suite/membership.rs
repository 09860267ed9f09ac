//! `game in source("name")`.

use std::collections::BTreeSet;

use gamecensus::{Engine, Opening, Session, Style};
use itertools::Itertools;

use crate::support::Desk;

/// Compares the rows whose `item` is in `other` with those that a product pairs with an equal game.
#[track_caller]
fn check(desk: &Desk, source: &str, item: &str, other: &str) {
    let ids = |rest: String| {
        BTreeSet::from_iter(desk.lines(&format!("query {source} --select id {rest}")))
    };
    let expected = ids(format!("--with h={other} --where '{item} = h'"));
    assert!(!expected.is_empty(), "{item} in {other}");
    assert_eq!(
        ids(format!("--where '{item} in source(\"{other}\")'")),
        expected,
        "{item} in {other}"
    );
    let rest = ids(format!("--where '{item} not in source(\"{other}\")'"));
    assert_eq!(rest, &ids(String::new()) - &expected, "{item} not in {other}");
}

#[test]
fn membership_agrees_with_a_product_in_each_kind_of_source() {
    let desk = Desk::with("day3");
    desk.job("boards", "ruleset = 'domineering'; board = '3x3'");
    desk.ok("run boards.toml --out boards");
    desk.job("forms", "day = 2; family = 'forms'");
    desk.write("games.txt", "let g = {1|0}\ng + g\n{2||0|-1}\nmean(g)\n{*|*}\n^ + *\n");
    for other in ["day2", "boards", "boards.toml", "forms.toml", "games.txt"] {
        check(&desk, "data/day3", "game", other);
        check(&desk, "day2", "game + *", other);
        check(&desk, "boards", "game", other);
        check(&desk, "forms.toml", "game", other);
    }
    check(&desk, "day2", "game + game", "data/day3");
    check(&desk, "day3", "mean", "day2");
    check(&desk, "day2", "1/2", "day2");
}

#[test]
fn membership_follows_equality_in_misere_play_and_for_three_players() {
    let desk = Desk::new();
    for (play, day) in [
        ("play = 'misere'", 2),
        ("play = 'misere'; family = 'dicotic'", 3),
        ("play = 'misere'; family = 'impartial'", 4),
        ("play = 'misere'; family = 'left-dead-ends'", 3),
        ("players = 3; family = 'impartial'", 3),
    ] {
        desk.job("late", &format!("{play}; day = {day}"));
        desk.job("early", &format!("{play}; day = {}", day - 1));
        check(&desk, "late.toml", "game", "early.toml");
        check(&desk, "early.toml", "game + game", "late.toml");
    }
    // These universes have no canonical forms, so equal games can have different trees.
    desk.write("zero.txt", "0\n");
    desk.write("sum.txt", "1 - 1\n");
    for (other, file) in [("0", "zero.txt"), ("1 - 1", "sum.txt")] {
        let select = format!("game = {other}, game in source(\"{file}\")");
        let answers =
            desk.lines(&format!("eval --misere dead-ending 0 '1 - 1' 1 --select '{select}'"));
        assert_eq!(answers, ["true true", "true true", "false false"]);
    }
}

#[test]
fn every_clause_of_every_command_can_look_in_a_source() {
    let desk = Desk::new();
    desk.job("day1", "day = 1");
    let early = r#"game in source("day1.toml")"#;
    assert_eq!(desk.lines(&format!("query day2 --by '{early}'")), ["false 18", "true 4"]);
    let sorted = format!("query day2 --select birthday --order '{early}' --limit 1");
    assert_eq!(desk.lines(&sorted), ["2"]);
    let table = format!("table day2 --rows '{early}' --columns number");
    assert_eq!(desk.lines(&format!("{table} --cumulative")), ["false 14 4 18", "true 15 7 22"]);
    let cells = desk.lines(&format!("{table} --cell '{early}'"));
    assert_eq!(cells, ["false false false", "true true true"]);
    desk.ok(&format!("plot histogram day2 --by '{early}' --out bars.svg"));
    desk.ok(&format!("plot hasse day2 --where '{early}' --out order.svg"));
    let exported = desk.ok(&format!("export day2 --where '{early}' --out early.parquet"));
    assert!(exported.err.contains("4 rows"), "{}", exported.err);
    let counted = r#"count day3 --where 'all(x in options: x in source("day1.toml"))'"#;
    assert_eq!(desk.lines(counted), ["22"]);
    assert_eq!(desk.lines(r#"eval 1 --select 'atomic_weight in source("day1.toml")'"#), ["-"]);
    assert!(desk.ok(&format!("query day2 --where '{early}'")).err.contains("With day1.toml as: "));
    let early = r#"game in source("day2")"#;
    let mut session =
        Session::new(&Engine::new(), &Opening::new(), early, &Style::default()).unwrap();
    assert_eq!(["*", "*3"].map(|line| session.answer(line).unwrap().remove(0)), ["true", "false"]);
}

#[test]
fn a_source_that_cannot_serve_is_refused() {
    let desk = Desk::new();
    desk.job("day1", "day = 1");
    desk.job("misere", "day = 1; play = 'misere'");
    desk.job("three", "day = 1; players = 3; family = 'forms'");
    desk.ok("run day3 --part 1/2 --out half");
    desk.write("bad.txt", "0\n{1|\n");
    desk.write("large.txt", (0..300_000).map(|n| format!("{{{n}|0}}")).join("\n"));
    for (name, problem) in [
        ("misere.toml", "has games in misère play"),
        ("three.toml", "has games for 3 players"),
        ("half", "incomplete database"),
        ("-", "stdin"),
        ("nowhere", "nowhere"),
        ("bad.txt", "bad.txt, line 2"),
    ] {
        desk.fails(&format!("query day1.toml --where 'game in source(\"{name}\")'"), 2, &[problem]);
    }
    desk.fails(
        r#"query day1.toml --where 'game in source("large.txt")' --memory 64MiB"#,
        2,
        &["budget"],
    );
    desk.job("kept", r#"day = 2; keep = 'game in source("day1.toml")'"#);
    for command in ["run kept.toml", "query kept.toml", r#"eval '0 in source("day1.toml")'"#] {
        desk.fails(command, 2, &["must not depend on another file"]);
    }
    for misuse in ["game in source(day1.toml)", r#"any(x in source("day1.toml"): x = 0)"#] {
        desk.fails(&format!("query day1.toml --where '{misuse}'"), 2, &["stands only after `in`"]);
    }
    desk.fails(
        r#"query day1.toml --where 'outcome in source("nowhere")'"#,
        2,
        &["expected a game"],
    );
}
