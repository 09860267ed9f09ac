//! Counts of classes and aggregates, against the same questions put to each game.

use itertools::Itertools;

use crate::support::{Desk, pick};

/// A list has no classes, sides or keys to lean on.
#[test]
fn a_count_agrees_with_asking_each_game() {
    let desk = Desk::new();
    let about_values = [
        "--by 'count(left_options),count(right_options)'",
        "--by 'compare(game, ^),birthday' --where 'game >= -1'",
        "--by 'temperature,game > {1|0},game = *2' --where 'count(right_options) < 2'",
        "--by outcome --where 'game in (0, *, +-1) or confused(game, 1/2)'",
        "--by 'any(x in options: temperature(x) > temperature)'",
        "--by 'count(x in left_options: number(x))' --where 'all(x in right_options: number(x))'",
        "--by birthday --select 'sum(mean),avg(left_stop),avg(temperature),distinct(mean)'",
        "--by mean --select 'sum(count(left_options))' --order 'max(temperature) desc' --limit 4",
    ];
    let about_forms =
        ["--by 'count(options(game, 1)),loser_set' --where 'any(x in options: birthday(x) = 1)'"];
    for (name, job, players, questions) in [
        ("day3", "day = 3", "", &about_values[..]),
        (
            "thin",
            "day = 4; max_options = 1; hereditary = true; keep = 'game < 1*'",
            "",
            &about_values,
        ),
        ("reduced", "family = 'reduced'; day = 3", "", &about_values),
        ("forms", "family = 'forms'; day = 2", "--players 2", &about_forms),
        ("three", "players = 3; day = 2; max_options = [2, 1, 1]", "--players 3", &about_forms),
    ] {
        desk.job(name, job);
        desk.write("games.txt", desk.lines(&format!("query {name}.toml --select form")).join("\n"));
        for question in questions {
            let counted = desk.lines(&format!("count {name}.toml {question}"));
            let listed = desk.lines(&format!("query games.txt {players} {question}"));
            assert!(
                counted == listed && !counted.is_empty(),
                "{name} {question}: {counted:?} {listed:?}"
            );
        }
    }
}

#[test]
fn a_query_of_a_job_counts_if_it_can_and_else_lists() {
    let desk = Desk::new();
    for (question, route) in [
        ("--where 'game > ^' --by outcome", "Exact counts"),
        ("--select 'argmax(temperature)'", "each row was made"),
        ("--where 'game = -game' --count", "each row was made"),
        ("--where 'game < 1000' --count", "each row was made"),
    ] {
        assert!(desk.ok(&format!("query day3 {question}")).err.contains(route), "{question}");
    }
    desk.fails("count day3 --select 'argmax(temperature)'", 2, &["without listing", "`query`"]);
    desk.fails("count day3 --where 'game < 1000'", 2, &["128 followers", "`query`"]);
}

#[test]
fn totals_are_exact_and_a_witness_is_the_first_row_with_the_best_value() {
    let desk = Desk::with("day3");
    let rows = desk.rows("query data/day3 --select 'outcome,game,times(64, mean) as m,id'");
    let mean = |row: &&crate::support::Row| row["m"].parse::<i64>().unwrap();
    let groups = rows.iter().into_group_map_by(|row| &row["outcome"]);
    let expected = groups.into_iter().sorted_by_key(|group| group.0).map(|(_, rows)| {
        let (least, most) =
            (rows.iter().copied().min_by_key(mean), rows.iter().copied().rev().max_by_key(mean));
        let sum = rows.iter().map(mean).sum::<i64>();
        format!("{} {} {sum}", least.unwrap()["game"], most.unwrap()["game"])
    });
    let select = "argmin(mean) as a,argmax(mean) as b,sum(times(64, mean)) as c";
    let found = desk.rows(&format!("query data/day3 --by outcome --select '{select}' --threads 3"));
    assert_eq!(pick(&found, "a,b,c"), expected.collect_vec());
    desk.write("a.txt", "1/2\n{1|0}\n^\n");
    assert_eq!(
        desk.lines("query a.txt --select 'avg(mean),sum(birthday),avg(atomic_weight)'"),
        ["3 1/3 6 1"]
    );
    assert_eq!(
        desk.lines("query a.txt --where false --select 'sum(mean),argmax(mean)'"),
        ["0 - -"]
    );
    assert_eq!(desk.lines("query day2 --select 'avg(temperature)'"), ["22 -inf"]);
    desk.fails("query day2 --select 'sum(outcome)'", 2, &["expected a number"]);
}

#[test]
fn a_table_can_count_the_games_born_by_each_day_and_give_shares() {
    let desk = Desk::new();
    let down = |flags| desk.lines(&format!("table day2 --rows birthday --columns number {flags}"));
    assert_eq!(down("--cumulative"), ["0 0 1 1", "1 1 3 4", "2 15 7 22"]);
    assert_eq!(
        down("--cumulative --percent")[1..],
        ["1 25.00 75.00 100.00", "2 68.18 31.82 100.00"]
    );
    assert_eq!(down("--percent=all")[2..], ["2 63.64 18.18 81.82", "total 68.18 31.82 100.00"]);
    assert_eq!(down("--cumulative=columns")[2..], ["2 14 18", "total 15 22"]);
    let across =
        |flags| desk.lines(&format!("table day2 --rows number --columns birthday {flags}"));
    assert_eq!(across("--cumulative"), ["false 0 1 15", "true 1 3 7", "total 1 4 22"]);
    assert_eq!(across("--cumulative --percent")[0], "false 0.00 25.00 68.18");
}
