//! `run`: the right games, whichever way they are made, and clear refusals.

use crate::support::{Desk, job_text, pick, reference, sorted};

#[test]
fn every_reference_count_that_is_quick_is_listed() {
    let desk = Desk::new();
    for (index, row) in reference("counts").iter().enumerate() {
        desk.write("job.toml", job_text(row));
        if row["rows"].parse::<u64>().unwrap() < 20_000_000 {
            desk.ok(&format!("run job.toml --out {index}"));
            assert_eq!(
                desk.json(&format!("info {index}"))["rows"].to_string(),
                row["rows"],
                "{row:?}"
            );
            desk.ok(&format!("verify {index} --deep --rows 2000"));
        }
    }
}

#[test]
fn day_3_and_the_temperatures_of_day_4_match_the_reference() {
    let desk = Desk::with("day3 day4-1x1");
    let columns =
        "form,birthday,outcome,left_stop,right_stop,mean,temperature,left_wall,right_wall";
    assert_eq!(
        sorted(desk.lines(&format!("query data/day3 --select {columns}"))),
        sorted(pick(&reference("day3"), columns))
    );
    assert_eq!(
        desk.lines("query data/day4-1x1 --by temperature"),
        pick(&reference("day4_1x1_temperatures"), "temperature,count")
    );
}

#[test]
fn a_job_has_one_database_whatever_the_method_or_the_threads() {
    let desk = Desk::new();
    for (index, job) in [
        "day = 0",
        "day = 3",
        "day = 3; max_options = [0, 2]",
        "day = 4; max_options = 1",
        "day = 4; max_options = [2, 1]; hereditary = true",
        "day = 4; max_options = [1, 0]",
        "day = 30; max_options = [1, 0]; hereditary = true",
        "family = 'dicotic'; day = 4; max_options = [3, 1]",
        "family = 'reduced'; day = 4",
        "family = 'reduced'; day = 5; max_options = 1; hereditary = true",
        "family = 'numbers'; day = 7",
        "family = 'numbers'; day = 7; max_options = [0, 1]",
        "family = 'forms'; day = 2",
        "family = 'forms'; day = 3; max_options = 1",
        "day = 3; keep = 'temperature >= 1 and outcome != N'",
        "day = 3; keep = 'dicotic and atomic_weight > 0 or game > {1|0}'",
        "players = 3; day = 2; max_options = [2, 1, 2]",
        "players = 3; day = 2; max_options = 2; keep = 'loser_set != none and count(options) > 1'",
        "players = 4; day = 2; max_options = [1, 0, 1, 1]; hereditary = true",
        "players = 6; day = 1",
        "players = 4; family = 'numbers'; day = 3",
    ]
    .into_iter()
    .enumerate()
    {
        desk.job("job", job);
        desk.ok(&format!("run job.toml --out sieve{index} --threads 1"));
        desk.ok(&format!("run job.toml --out intern{index} --threads 5 --method intern"));
        assert!(
            desk.files(&format!("sieve{index}")) == desk.files(&format!("intern{index}")),
            "{job}"
        );
    }
}

/// Their sides are not stored but counted off, from wherever a work unit happens to begin.
#[test]
fn forms_that_fill_many_work_units_are_each_listed_once_with_their_own_outcomes() {
    let desk = Desk::new();
    desk.job("job", "players = 3; day = 2; max_options = [2, 2, 3]");
    desk.ok("run job.toml --out db");
    let (info, rows) = (desk.json("info db"), 37 * 37 * 93);
    assert!(info["units"].as_u64() > Some(5) && info["bytes"].as_u64() < Some(3 * rows));
    assert_eq!(desk.lines("query db --select 'distinct(form)'"), [format!("{rows} {rows}")]);
    desk.ok("verify db --all");
}

#[test]
fn keep_stores_the_rows_that_where_selects() {
    let desk = Desk::with("day4-1x1 forms-day2");
    for (index, (job, database, keep)) in [
        ("day = 4; max_options = 1", "day4-1x1", "temperature >= 2"),
        ("day = 4; max_options = 1", "day4-1x1", "temperature > 100"),
        ("day = 4; max_options = 1", "day4-1x1", "mean = 0 and (game = -game or birthday = 2)"),
        ("family = 'forms'; day = 2", "forms-day2", "number and not number_game"),
    ]
    .into_iter()
    .enumerate()
    {
        desk.job("job", &format!("{job}; keep = '{keep}'"));
        assert!(desk.ok(&format!("run job.toml --out {index}")).err.contains(keep));
        let expected = desk.lines(&format!("query data/{database} --select form --where '{keep}'"));
        assert_eq!(desk.lines(&format!("query {index} --select form")), expected);
        assert_eq!(desk.json("plan job.toml")["rows"], expected.len());
    }
    assert_eq!(
        [desk.count("data/forms-day2", "number"), desk.count("data/forms-day2", "number_game")],
        [48, 20]
    );
}

#[test]
fn job_files_are_read_as_people_save_them() {
    let desk = Desk::new();
    for (index, text) in [
        "\u{feff}family = \"Dicotic\"\r\nday = 3\r\n",
        "family = 'all-small' # ALL\nday=3",
        "family\u{a0}= “dicotic”\nday = 3\nhereditary = true",
    ]
    .iter()
    .enumerate()
    {
        desk.write("job.toml", text);
        desk.ok(&format!("run job.toml --out {index}"));
        assert_eq!(desk.count(&index.to_string(), "dicotic"), 67);
        assert_eq!(desk.files(&index.to_string()), desk.files("0"));
    }
}

#[test]
fn a_bad_job_file_gets_its_name_its_line_and_the_fix() {
    let desk = Desk::new();
    for (entry, fix) in [
        ("max_option = 2", "did you mean `max_options`"),
        ("max_options = [1, 2, 3]", "max_options = [1, 1]"),
        ("max_options = -1", "whole number"),
        ("players = 7", "2 to 6"),
        ("players = '3'", "players = 3"),
        ("family = 'dicotc'", "did you mean `dicotic`"),
        ("family = all", "in quotes"),
        ("family = 'all'; players = 3", "forms"),
        ("hereditary = 'yes'", "no quotes"),
        ("keep = 'temprature > 1'", "did you mean `temperature`"),
        ("keep = 'id < 5'", "only a query"),
        ("day = 4", "duplicate"),
    ] {
        desk.job("bad", &format!("day = 3; {entry}"));
        desk.fails("run bad.toml", 2, &["bad.toml, line 2", fix]);
    }
    desk.job("bad", "family = 'all'");
    desk.fails("run bad.toml", 2, &["bad.toml", "day = 3"]);
    desk.fails("run day7", 2, &["day4-2x1"]);
    assert!(!desk.path("data").exists());
}

#[test]
fn a_job_that_cannot_finish_is_refused_with_what_to_try() {
    let desk = Desk::new();
    for (job, reason) in [
        ("day = 4", "max_options = [2, 1]"),
        ("day = 5; max_options = 1", "hereditary = true"),
        ("day = 200", "hereditary = true"),
        ("family = 'dicotic'; day = 5", "max_options = [1, 1]"),
        ("family = 'numbers'; day = 70", "earlier day"),
        ("family = 'forms'; day = 3", "2^512"),
        ("players = 4; day = 2", "18,446,744,073,709,551,616"),
        ("players = 6; day = 9", "more than 2^"),
    ] {
        desk.job("job", job);
        desk.fails("run job.toml", 2, &["too large", reason]);
    }
    assert!(!desk.path("data").exists());
}

#[test]
fn a_folder_that_holds_something_else_is_left_as_it_is() {
    let desk = Desk::with("day3");
    for name in ["thesis.tex", "manifest.json"] {
        std::fs::create_dir(desk.path(&name[..3])).unwrap();
        desk.write(&format!("{}/{name}", &name[..3]), "{}");
        desk.fails(&format!("run day3 --out {}", &name[..3]), 2, &[name, "nothing was touched"]);
        assert_eq!(
            desk.files(&name[..3]).into_iter().collect::<Vec<_>>(),
            [(name.into(), b"{}".into())]
        );
    }
    desk.fails("run day3 --out the/thesis.tex", 2, &["is a file"]);
    desk.fails("run data/day3", 2, &["is a folder", "--out"]);
    let before = desk.files("data/day3");
    desk.fails(
        "run day4-1x1 --out data/day3",
        2,
        &["day: was 3, is now 4", "max_options: was not set"],
    );
    assert_eq!(desk.files("data/day3"), before);
}

#[test]
fn plan_foretells_a_run_and_writes_nothing() {
    let desk = Desk::new();
    let plan = desk.json("plan dicotic-day4");
    assert!(desk.files("").is_empty() && !desk.path("data").exists());
    desk.ok("run dicotic-day4");
    let info = desk.json("info data/dicotic-day4");
    assert_eq!([&plan["rows"], &plan["units"]], [&info["rows"], &info["units"]]);
    assert_eq!(plan["rows_are"], "exact");
    assert!((plan["bytes"].as_f64().unwrap() / info["bytes"].as_f64().unwrap() - 1.0).abs() < 0.2);
}
