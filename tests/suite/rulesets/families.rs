//! Families of positions and of games, their columns, and their jobs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use gamecensus::{Kernel, Store};
use itertools::Itertools;

use crate::support::{Desk, reference};

#[test]
fn each_family_of_the_reference_has_its_answers() {
    let desk = Desk::new();
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    for row in reference("position_families").into_iter().filter(|row| row["play"] == "normal") {
        let [ruleset, position, range, column] =
            ["ruleset", "position", "for", "column"].map(|it| &row[it]);
        let found = desk.lines(&format!(
            "query --ruleset '{ruleset}' '{position}' --for {range} --select {column}"
        ));
        for (found, expected) in found.iter().zip_eq(row["answers"].split(' ')) {
            let is_same = found == expected
                || column == "game" && kernel.parse(found) == kernel.parse(expected);
            assert!(is_same, "{ruleset} {position}: {found} against {expected}");
        }
    }
}

#[test]
fn published_results_are_one_command_each() {
    let desk = Desk::new();
    let kayles = "table --ruleset kayles n --for n=0..95 --rows 'floor(n/12)' --columns 'mod(n,12)' --cell nim_value";
    let table = desk.lines(kayles);
    assert_eq!(table[0], "0 0 1 2 3 1 4 3 2 1 4 2 6");
    assert_eq!(table[5], "5 4 1 2 8 1 4 7 2 1 8 6 7");
    assert_eq!(table[7], "7 4 1 2 8 1 4 7 2 1 8 2 7");
    // Thanatipanonda's formula.
    let toads = "query --ruleset toads-and-frogs 'T^a..F^b' --for a=3..7 --for b=2..a-1";
    assert_eq!(
        desk.lines(&format!("{toads} --by 'game = {{{{a-3|a-b}}|{{*|3-b}}}}'")),
        ["true 15"]
    );
    // OEIS A316632.
    let values = desk.lines("query --ruleset node-kayles 3xn --for n=1..12 --select nim_value");
    assert_eq!(values.join(" "), "2 1 1 0 3 3 2 2 2 3 3 5");
    assert_eq!(
        desk.lines("query --ruleset snort 'star(n)' --for n=1..40 --by 'temperature = n'"),
        ["true 40"]
    );
}

#[test]
fn a_parameter_stands_wherever_a_number_does() {
    let desk = Desk::new();
    for (ruleset, template, position) in [
        ("clobber", "x^no^(n+1)x", "xxooox"),
        ("clobber", "(x^{2n-1}o)^n", "xxxoxxxo"),
        ("clobber", "nx(m+1)", "xox|oxo"),
        ("clobber", "x^n + o^(m-2)x", "xx+x"),
        ("clobber", "(xo)^(n-2)", "0"),
        ("snort", "Kn", "g6:A_:.."),
        ("snort", "bipartite(1,n):xo.", "g6:Bo:xo."),
        ("snort", "bipartite(n-1, 2*n-m)", "g6:Bo:..."),
        ("snort", "0-n,n-(n+m)", "g6:Bg:..."),
        ("nim", "n,(100n)+m", "2+200+2"),
        ("wythoff", "(n,(20-n))", "2,18"),
        ("hackenbush", "0-1:x,1-n:g,n-0:o", "0-1:x,1-2:g,2-0:o"),
    ] {
        let rows = desk.lines(&format!(
            "query --ruleset {ruleset} '{template}' --for n=2 --for m=n --select position"
        ));
        assert_eq!(rows, [position], "{template}");
    }
    for (template, game) in [("*n", "*3"), ("n*", "3*"), ("{(2*n)|-n}", "{6|-3}"), ("^n*(n+1)", "")]
    {
        let line = format!("query '{template}' --for n=3 --select game");
        match game {
            "" => drop(desk.fails(&line, 2, &["n = 3"])),
            _ => assert_eq!(desk.lines(&line), [game]),
        }
    }
    let quoted = "query 'position(\"node-kayles\", \"Cn\")' --for n=3..4 --select game";
    assert_eq!(desk.lines(quoted), ["*", "0"]);
    let arguments = "query --ruleset 'subtraction(a,a+1|2a+1)' 0 --for a=2 --select ruleset";
    assert_eq!(desk.lines(arguments), ["subtraction(2,3|5)"]);
    let varying = "query --ruleset 'subtraction(1,a)' 4 --for a=2..3 --select 'ruleset,nim_value,winning_moves(left)'";
    assert_eq!(desk.lines(varying), ["subtraction(1,2) 1 3", "subtraction(1,3) 0 "]);
}

#[test]
fn parameters_go_with_every_source() {
    let desk = Desk::with("day2");
    desk.write("a.csv", "game,size\n^,1\n*,2\n");
    let rows = desk.lines("query a.csv --for k=2..3 --select 'size,k,times(k,game)'");
    assert_eq!(rows, ["1 2 ^^", "1 3 ^3", "2 2 0", "2 3 *"]);
    assert_eq!(
        desk.lines("query data/day2 --for t=0..2 --by t --where 'temperature >= t'"),
        ["0 15", "1 1"]
    );
    assert_eq!(desk.lines("query 'day(n)' --for n=2..3 --by n"), ["2 22", "3 1474"]);
    let boards =
        "query --ruleset clobber --board 1xn --for n=1..3 --regions --by n --select 'max(cells)'";
    assert_eq!(desk.lines(boards), ["1 2 1", "2 5 2", "3 11 3"]);
    assert_eq!(
        desk.lines("query '*n' --for n=0..3 --with h=day2 --where 'game = h' --select n"),
        ["0", "1", "2"]
    );
    assert_eq!(
        desk.lines("query -n --for n=1..3 --order 'n desc' --limit 1 --select game"),
        ["-3"]
    );
    desk.ok("export --ruleset kayles n --for n=0..9 --out kayles.parquet");
    desk.ok("plot board --ruleset clobber 2xn --for n=1..3 --out boards.svg");
}

#[test]
fn a_position_has_columns_and_a_label_keeps_its_own() {
    let desk = Desk::new();
    let all = "rows,columns,stones,vertices,edges,max_degree";
    let rows =
        desk.lines(&format!("eval --ruleset snort 'x.#|..o' 'wheel(5)' 'P2 + x' --select {all}"));
    assert_eq!(rows, ["2 3 2 5 5 3", "- - 0 6 10 5", "- - 1 3 1 1"]);
    desk.write("a.csv", "position,stones\nxo,many\n");
    assert_eq!(desk.lines("query a.csv --ruleset clobber --select stones,columns"), ["many 2"]);
    desk.job("few", "ruleset = 'clobber'; board = '2x2'; keep = 'stones = 2'");
    desk.ok("run few.toml");
    desk.ok("verify data/few --deep --all");
    assert_eq!(desk.lines("query data/few --by 'count(winning_moves(right))'"), ["0 16", "1 8"]);
    assert_eq!(desk.lines("eval --ruleset nim 3,4,5 --select 'winning_moves(L)'"), ["1+4+5"]);
    desk.fails("query day2 --select 'winning_moves(left)'", 2, &["only the rows of a ruleset"]);
}

#[test]
fn bad_families_are_refused_at_once() {
    let desk = Desk::new();
    for (arguments, cause) in [
        ("'x^n' --for n=1..10^11", "limit is 10,000,000,000 rows"),
        ("'x^n' --for n=1..10^6 --for m=1..n", "limit is 10,000,000,000 rows"),
        ("'x^n' --for n=1..2000000", "at most 1,000,000 copies"),
        ("'x^n' --for n=5..1", "no row"),
        ("'x^n' --for n=1-5", "two dots"),
        ("'x^n' --for n=1..1,000", "begins with 0"),
        ("'x^n' --for n=1..m", "no column or name `m`"),
        ("'x^n' --for n=1 --for n=2", "has a meaning already"),
        ("'x^o' --for o=1", "symbol of clobber"),
        ("'x^n' --for cells=1", "it is a column"),
        ("'x^2n' --for n=1", "(2*n+1)"),
        ("'x^(n+k)' --for n=1", "`k`"),
        ("'x^(n/2)' --for n=1..2", "whole number"),
        ("'x^m' --for n=1", "n = 1"),
    ] {
        desk.fails(&format!("query --ruleset clobber {arguments}"), 2, &[cause]);
    }
    desk.fails("query --ruleset snort Cn --for m=3", 2, &["`n` is no parameter"]);
    desk.fails("query --ruleset nim n-1 --for n=3", 2, &["goes in brackets"]);
    desk.fails("query '{2*n|0}' --for n=1", 2, &["never a product"]);
    desk.fails("query --ruleset konane 3xn --for n=3", 2, &["no usual start"]);
    assert_eq!(desk.count("--ruleset clobber 'x^(n/2)' --for n=1..6", "mod(n,2) = 0"), 3);
    assert_eq!(
        desk.lines("query --ruleset nim n --for n=1..10^10 --limit 2 --select game"),
        ["*", "*2"]
    );
}

#[test]
fn finished_rows_are_printed_while_a_later_one_runs() {
    let desk = Desk::new();
    let line = "query --ruleset grundy n --for n=3,4,3000000 --select n,nim_value --format csv";
    let mut child =
        desk.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let printed = lines.take(3).map(Result::unwrap).collect_vec();
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((printed.join(" "), is_running), ("n,nim_value 3,1 4,0".into(), true));
}

#[test]
fn a_family_is_a_job_like_any_other() {
    let desk = Desk::new();
    let keys = "ruleset = 'subtraction(1,a|2)'; position = 'n+a'; for = ['a=2..4', 'n=0..40']";
    desk.job("all", keys);
    desk.job("some", &format!("{keys}; keep = 'mean < 10 and n > a'"));
    let direct = "query --ruleset 'subtraction(1,a|2)' n+a --for a=2..4 --for n=0..40";
    for (job, condition) in [("all", "true"), ("some", "mean < 10 and n > a")] {
        let expected = desk.lines(&format!("{direct} --where '{condition}'"));
        assert!(!expected.is_empty());
        assert_eq!(desk.lines(&format!("query {job}.toml")), expected);
        desk.ok(&format!("plan {job}.toml"));
        desk.ok(&format!("run {job}.toml --threads 2"));
        assert_eq!(desk.lines(&format!("query data/{job}")), expected);
        desk.ok(&format!("run {job}.toml --part 1/2 --packed --threads 1 --out parts-{job}"));
        desk.fails(&format!("query parts-{job}"), 1, &["incomplete"]);
        desk.ok(&format!("run {job}.toml --out parts-{job}"));
        assert_eq!(desk.digest(&format!("parts-{job}")), desk.digest(&format!("data/{job}")));
        let verified = desk.json(&format!("verify data/{job} --deep --all"));
        assert_eq!(verified["rows_recomputed"], expected.len());
    }
    std::fs::remove_file(desk.path("data/all/unit-000003.shard")).unwrap();
    desk.ok("verify data/all --repair");
    assert_eq!(desk.digest("data/all"), desk.digest("parts-all"));
    desk.fails("run some.toml --out data/all", 2, &["keep: was not set"]);
    desk.job("mixed", &format!("{keys}; board = '0..3'"));
    desk.fails("run mixed.toml", 2, &["`board` does not go with"]);
}

#[test]
fn a_pause_does_not_undo_a_condition() {
    let desk = Desk::new();
    let slow = "n > 0 or nim_value(position(\"grundy\", 6000)) < 0";
    let line = format!("query --ruleset kayles n --for n=1,-1 --where '{slow}' --select n");
    assert_eq!(desk.lines(&line), ["1"]);
}

#[test]
fn a_job_needs_only_the_memory_of_its_largest_row() {
    let desk = Desk::new();
    desk.job("job", "ruleset = 'subtraction(1,a)'; position = '60000'; for = ['a=2..641']");
    desk.ok("run job.toml --part 0/64 --memory 32M --out tight");
    desk.ok("run job.toml --part 0/64 --out roomy");
    let [tight, roomy] = ["tight", "roomy"].map(|it| desk.lines(&format!("query {it} --partial")));
    assert_eq!((tight.len(), &tight), (10, &roomy));
}

/// The outcomes are those on MCGS's page of results. No canonical form of the larger boards fits.
#[test]
fn who_wins_is_found_without_the_value() {
    let desk = Desk::new();
    for threads in [1, 3] {
        let lost = |family: &str| {
            let flags =
                format!("--where 'outcome = P' --select n --threads {threads} --memory 100M");
            desk.lines(&format!("query --ruleset clobber {family} {flags}")).join(" ")
        };
        assert_eq!(lost("2xn --for n=1..12"), "3 6 9 12");
        assert_eq!(lost("3xn --for n=1..6"), "2 4 6");
        assert_eq!(lost("(xo)^n --for n=1..22"), "3");
        // Here it is the value that is quick to find.
        let strip =
            format!("eval --ruleset toppling-dominoes '(xoo)^25' --threads {threads} --select");
        assert_eq!(
            desk.lines(&format!("{strip} outcome")),
            desk.lines(&format!("{strip} 'outcome(game + 0)'"))
        );
    }
    assert_eq!(desk.lines("eval --ruleset domineering 6x6 7x7 --select outcome"), ["N", "N"]);
}
