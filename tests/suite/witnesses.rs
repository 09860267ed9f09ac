//! `argmin(x, y)` and `argmax(x, y)`.

use std::collections::BTreeMap;

use gamecensus::{ColumnType, Engine, Opening, Query};
use itertools::Itertools;

use crate::support::{Desk, Row, pick, sorted};

/// Compares both aggregates, of an integer `x`, with a search through the listed rows.
#[track_caller]
fn check(desk: &Desk, source: &str, [key, x, y]: [&str; 3]) {
    let rows = desk.rows(&format!("query {source} --select '{key} as k, {x} as x, {y} as y'"));
    let mut groups = BTreeMap::<&str, Vec<&Row>>::new();
    for row in &rows {
        groups.entry(&row["k"]).or_default().push(row);
    }
    let first_with_least = |rows: &[&Row], sign: i64| {
        let sized = rows.iter().filter_map(|row| Some((row["x"].parse::<i64>().ok()?, &row["y"])));
        sized.min_by_key(|(x, _)| sign * x).map_or("-".into(), |(_, y)| y.clone())
    };
    let line = |(key, rows): (&&str, &Vec<&Row>)| {
        format!("{key} {} {}", first_with_least(rows, 1), first_with_least(rows, -1))
    };
    let expected = sorted(groups.iter().map(line).collect());
    let select = format!("argmin({x}, {y}) as least, argmax({x}, {y}) as most");
    for threads in [1, 3] {
        let query =
            format!("query {source} --by '{key} as k' --select '{select}' --threads {threads}");
        assert_eq!(sorted(pick(&desk.rows(&query), "k,least,most")), expected, "{query}");
    }
}

#[test]
fn witnesses_are_the_first_extreme_rows_in_each_kind_of_source() {
    let desk = Desk::with("day3");
    for y in ["id", "mean", "left_options", "left_wall", "game > ^", "count(right_options)"] {
        check(&desk, "data/day3", ["outcome", "nodes", y]);
    }
    check(&desk, "day3", ["outcome", "nim_value", "game"]);
    check(&desk, "day2 --with h=day2", ["outcome(h)", "birthday(game + h)", "h"]);
    desk.job("boards", "ruleset = 'domineering'; board = '3x4'");
    desk.ok("run boards.toml --out boards");
    for source in ["boards", "boards.toml"] {
        check(&desk, source, ["game", "cells", "position"]);
        check(&desk, source, ["cells", "birthday", "temperature"]);
    }
    let lines = (0..9000).map(|n| format!("{{{}|0}},{},{}\n", n % 7, n * n % 1009, n % 5));
    desk.write("long.csv", format!("game,id,kind\n{}", lines.format("")));
    for y in ["line", "game", "mean + line"] {
        check(&desk, "long.csv", ["kind", "id", y]);
    }
}

#[test]
fn a_witness_needs_a_value_only_in_the_chosen_row() {
    let desk = Desk::new();
    // This job has many blocks, and only the chosen row is divided by something other than 0.
    desk.job("boards", "ruleset = 'domineering'; board = '4x4'");
    let select = "--select 'argmax(cells, 1 / floor(cells / 16))'";
    assert_eq!(desk.lines(&format!("query boards.toml {select}")), ["65536 1"]);
    desk.fails(&format!("query boards.toml --by outcome {select}"), 2, &["division by zero"]);
    desk.write("games.txt", "0\n2\n*\n");
    assert_eq!(desk.lines("query games.txt --select 'argmax(mean, 1 / mean)'"), ["3 1/2"]);
    desk.fails("query games.txt --select 'argmin(mean, 1 / mean)'", 2, &["division by zero"]);
    assert_eq!(desk.lines("query games.txt --where false --select 'argmin(mean, mean)'"), ["0 -"]);
}

#[test]
fn a_witness_has_the_type_of_its_expression() {
    let engine = Engine::new();
    let source = engine.open("day2", &Opening::new()).unwrap();
    let select =
        "argmax(mean), argmax(mean, birthday), argmax(mean, number), argmax(mean, options)";
    let answer = engine.query(&*source, &Query::new().select(select)).unwrap();
    let expected = [ColumnType::Text, ColumnType::Integer, ColumnType::Bool, ColumnType::Texts];
    assert_eq!(answer.types()[1..], expected);

    let desk = Desk::new();
    desk.job("day1", "day = 1");
    let by_witness = "query day2 --by birthday --order 'argmax(mean, -mean)'";
    assert_eq!(desk.lines(by_witness), ["2 18", "1 3", "0 1"]);
    let table = "table day1.toml --rows birthday --columns number --cell 'argmax(mean, outcome)'";
    assert_eq!(desk.lines(table), ["0 - P", "1 N L"]);
    desk.job("boards", "ruleset = 'domineering'; board = '2x2'");
    let latex = |select: &str| {
        desk.ok(&format!("query boards.toml --select '{select}' --format latex")).out
    };
    assert!(latex("argmax(cells, position)").contains("tikz"));
    assert!(!latex("argmax(position, outcome)").contains("tikz"));
}
