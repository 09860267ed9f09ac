//! Counts of a whole day that keep their work in a folder. Days 2 and 3 take the route of day 4.

use std::collections::HashMap;

use itertools::Itertools;
use num_bigint::BigUint;

use crate::support::{Desk, Row, parse_tsv, project, reference};

const EVERYTHING: &str = "birthday,outcome,temperature,mean,left_wall,right_wall";

#[test]
fn down_sets_give_the_counts_that_listing_does() {
    let desk = Desk::with("day2 day3");
    desk.job("kept", "day = 3; keep = 'mean > 0'");
    desk.ok("run kept.toml");
    for (index, (job, question)) in [
        ("day2", format!("--by {EVERYTHING}")),
        ("day2", "--by outcome".into()),
        ("day3", "--by birthday,outcome".into()),
        ("day3", format!("--by {EVERYTHING}")),
        ("day3", "--by temperature --where 'right_stop > 0'".into()),
        ("day3", "--by birthday,mean --where 'left_stop = 1 and outcome = N'".into()),
        ("day3", "--by outcome --where 'infinitesimal or number'".into()),
        ("day3", "--by outcome --where 'temperature > 9'".into()),
        ("kept.toml", "--by left_stop".into()),
    ]
    .iter()
    .enumerate()
    {
        let listed =
            desk.lines(&format!("query data/{} {question}", job.trim_end_matches(".toml")));
        assert_eq!(
            desk.lines(&format!("count {job} {question} --out c{index}")),
            listed,
            "{question}"
        );
    }
    assert_eq!(desk.lines("count day2 --out c1"), ["22"]);
    assert_eq!(desk.lines("count day3 --out c2"), ["1474"]);
}

#[test]
fn a_folder_answers_what_it_can_and_refuses_the_rest() {
    let desk = Desk::with("day2");
    desk.ok("count day3 --by temperature --out all");
    desk.ok("count day3 --where 'temperature > 1' --out hot");
    desk.ok("count day3 --out plain");
    let files = desk.files("all");
    let again = desk.ok("count day3 --by outcome --out all");
    assert!(!again.err.contains("to do") && desk.files("all") == files, "{again:?}");
    assert_eq!(desk.lines("count day3 --where 'temperature >= 2' --out hot"), ["1"]);

    desk.fails("count day3 --out hot", 2, &["cannot answer this"]);
    desk.fails("count day3 --by mean --out plain", 2, &["cannot answer this"]);
    desk.fails("count day2 --out plain", 2, &["of day 3"]);
    desk.fails("count day2 --out data/day2", 2, &["holds no count"]);
    desk.fails("count day4-1x1 --out other", 2, &["day 2, 3 or 4"]);
    desk.fails("count day3 --by dicotic --out other", 2, &["`dicotic` cannot be counted"]);
    desk.fails("run day3 --out plain", 2, &["no list of games"]);
    assert!(!desk.path("other").exists());
}

#[test]
fn a_count_is_split_resumed_verified_and_repaired_like_any_work() {
    let desk = Desk::new();
    let whole = desk.lines("count day3 --by temperature --out whole --threads 1");
    let units = desk.json("plan day3 --count --by temperature --out parts")["units"].clone();
    desk.ok("count day3 --by temperature --out parts --part 1/2");
    let info = desk.json("info parts");
    assert_eq!((&info["units"], &info["complete"]), (&units, &false.into()));
    assert_eq!(
        (&info["kind"], &info["format_version"]),
        (&"exact count by thermograph".into(), &2.into())
    );
    assert_ne!(info["units_done"], 0);
    desk.ok("slurm day3 --count --by temperature --out parts --parts 2");
    assert_eq!(desk.lines("count day3 --by temperature --out parts --threads 2"), whole);
    assert_eq!(desk.digest("parts"), desk.digest("whole"));

    let mut shard = desk.files("parts")["unit-000001.shard"].clone();
    shard[100] ^= 1;
    desk.write("parts/unit-000001.shard", shard);
    desk.fails("count day3 --out parts", 1, &["unit-000001.shard", "--repair"]);
    desk.fails("verify parts", 1, &["unit-000001.shard"]);
    desk.ok("verify parts --repair --deep");
    assert_eq!(desk.files("parts"), desk.files("whole"));
}

/// The sum of `docs/results/day4.md`, from the rows of `--down-sets`.
fn total(rows: &[Row]) -> BigUint {
    let number = |x: usize, column: &str| rows[x][column].parse::<u128>().unwrap();
    let mut below = vec![vec![false; rows.len()]; rows.len()];
    let (mut with_join, mut total) = (vec![0; rows.len()], BigUint::ZERO);
    // A greater game has more down-sets below it.
    for x in (0..rows.len()).sorted_by_key(|&x| number(x, "down_sets")) {
        for y in rows[x]["covers"].split_whitespace().map(|y| y.parse::<usize>().unwrap()) {
            below[x] = (0..rows.len()).map(|z| below[x][z] || below[y][z] || z == y).collect();
        }
        let lower: u128 = below[x].iter().positions(|&is| is).map(|y| with_join[y]).sum();
        with_join[x] = number(x, "down_sets") - lower;
        total += BigUint::from(with_join[x]) * number(number(x, "negative") as usize, "down_sets");
    }
    total
}

#[test]
fn the_intermediate_counts_add_up_to_the_total() {
    assert_eq!(total(&Desk::new().rows("count day3 --down-sets")), 1474_u32.into());
}

/// The residues and the sample of counts are from a second program, which shares no code with this.
#[test]
fn the_published_results_agree_with_each_other_and_with_a_second_program() {
    let result = |name| {
        parse_tsv(
            &std::fs::read_to_string(project(&format!("data/results/day4-{name}.tsv"))).unwrap(),
        )
    };
    let count = |row: &Row| row["count"].parse::<BigUint>().unwrap();
    let residue = |count: BigUint| u32::try_from(count % 1_000_003_u32).unwrap();
    let (intervals, outcomes) = (result("down-sets"), result("outcomes"));
    assert_eq!(total(&intervals), outcomes.iter().map(count).sum());
    assert_eq!(residue(total(&intervals)), 765_719);
    assert_eq!(
        residue(outcomes.iter().filter(|row| row["outcome"] == "L").map(count).sum()),
        119_351
    );

    for name in ["temperatures", "means"] {
        assert_eq!(total(&intervals), result(name).iter().map(count).sum(), "{name}");
    }
    assert_eq!(residue(result("positive-temperatures").iter().map(count).sum()), 947_208);
    let numbers = crate::support::pick(&result("temperatures")[..4], "temperature,count");
    assert_eq!(numbers, ["-inf 9", "-1/2 6", "-1/4 8", "-1/8 8"]);

    let store = gamecensus::Store::new();
    let mut kernel = gamecensus::Kernel::new(&store);
    let mut entry =
        |row: &Row, game: &str| (kernel.parse(&row[game]).unwrap(), row["down_sets"].clone());
    let counts: HashMap<_, _> = intervals.iter().map(|row| entry(row, "game")).collect();
    for (game, down_sets) in reference("day3_down_sets").iter().map(|row| entry(row, "form")) {
        assert_eq!(counts[&game], down_sets);
    }
}
