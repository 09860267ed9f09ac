//! What a message says is true: each command that it suggests works, and estimates are labelled.

use crate::support::Desk;

/// The whole commands in a message: those between backticks, and those on a line of their own.
fn suggested(log: &str) -> Vec<&str> {
    let quoted = log.split('`').skip(1).step_by(2);
    let commands = quoted
        .chain(log.lines().map(str::trim))
        .filter_map(|text| text.strip_prefix("gamecensus "));
    commands.filter(|command| command.contains(' ')).collect()
}

#[test]
fn what_a_run_says_to_try_next_gives_rows() {
    let desk = Desk::new();
    for line in [
        "run dicotic-day4",
        "run numbers-day10",
        "run forms-day2",
        "run misere-day2",
        "run players3-numbers-day5 --out \"it's a folder\"",
        "run day2 --out -db",
        "sample --day 2 --count 10 --out 'a $ample'",
    ] {
        let log = desk.ok(line).err;
        let [command] = suggested(&log)[..] else { panic!("{line}: {log}") };
        assert!(!desk.lines(command).is_empty(), "{command}");
    }
}

#[test]
fn the_command_in_an_error_works_when_pasted() {
    let desk = Desk::with("day3");
    desk.ok("run day3 --out 'my db'");
    for line in ["run data/day3", "plan data/day3", "query 'my db' --count", "verify 'my db'"] {
        std::fs::remove_file(desk.path("my db/unit-000001.shard")).unwrap_or_default();
        let failed = desk.run(line);
        let commands = suggested(&failed.err);
        assert!(failed.status != Some(0) && !commands.is_empty(), "{line}: {failed:?}");
        commands.into_iter().for_each(|command| drop(desk.ok(command)));
    }
}

#[test]
fn a_plan_takes_keep_into_account_or_says_that_it_cannot() {
    let desk = Desk::new();
    desk.job("few", "players = 3; day = 3; max_options = 1; hereditary = true; keep = 'number_game and birthday <= 2'");
    desk.job("even", "day = 4; max_options = 1; keep = 'game = -game'");
    for job in ["few", "even"] {
        let plan = desk.json(&format!("plan {job}.toml"));
        desk.ok(&format!("run {job}.toml"));
        let rows = &desk.json(&format!("info data/{job}"))["rows"];
        // Each of these jobs is so small that the plan tries `keep` in all its units.
        assert!(plan["rows"] == *rows && plan["rows_are"] == "exact", "{plan} against {rows}");
    }
    // Each unit of this job takes many minutes.
    desk.job("slow", "day = 4; max_options = 2; keep = 'birthday < 4 or count(x in followers(game + game + game): x > game) = 7'");
    let plan = desk.ok("plan slow.toml --format tsv");
    assert!(plan.out.contains("unknown") && plan.err.contains("cannot be estimated"), "{plan:?}");
}

#[test]
fn a_keep_that_fails_on_some_game_is_named_by_its_file_and_line() {
    let desk = Desk::new();
    desk.job("job", "day = 2; keep = 'cool(game, mean) = 0'");
    desk.fails("run job.toml", 2, &["job.toml, line 2"]);
}

#[test]
fn numbers_that_are_out_of_reach_are_refused_before_any_is_listed() {
    let desk = Desk::new();
    for keys in [
        "players = 3; day = 200",
        "players = 3; day = 14",
        "players = 6; day = 200",
        "day = 200; max_options = [1, 0]",
    ] {
        desk.job("job", &format!("family = 'numbers'; {keys}"));
        for command in ["count", "plan"] {
            // Listing the earlier days would pass this budget, and be refused for that.
            let refusal = desk.fails(&format!("{command} job.toml --memory 9M"), 2, &["too large"]);
            assert!(!refusal.err.contains("budget"), "{}", refusal.err);
        }
    }
}

#[test]
fn a_flag_is_never_taken_for_the_value_of_the_flag_before_it() {
    let desk = Desk::new();
    for (line, flag) in [
        ("query --ruleset cram 2x2 --misere --select outcome", "--misere"),
        ("query day2 --where --count", "--where"),
        ("query day2 --select --format=csv", "--select"),
        ("run day2 --out --packed", "--out"),
    ] {
        desk.fails(line, 2, &[&format!("a value is required for '{flag} ")]);
    }
    assert_eq!(desk.count("day2", "-game = 1"), 1);
    assert_eq!(desk.count("day2", "--game = 1"), 1);
}
