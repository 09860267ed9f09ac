//! `gamecensus strategy`, and the functions that count strategies in expressions.

use std::fs::File;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Desk, pick, reference, sorted};

impl Desk {
    fn answer_to(&self, line: &str, input: &str) -> String {
        self.write("stdin", input);
        let output =
            self.command(line).stdin(File::open(self.path("stdin")).unwrap()).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn answer(&self, line: &str) -> String {
        self.ok(line).out
    }

    fn assert_refuses(&self, line: &str, reason: &str) {
        assert_eq!(self.fails(line, 2, &[reason]).out, "");
    }
}

#[test]
fn count_prints_one_column_for_two_games_and_two_for_one() {
    let desk = Desk::new();
    assert_eq!(desk.answer("strategy count *+* *+* --format tsv"), "count\n81\n");
    assert_eq!(desk.answer("strategy count -1 1/2 --format jsonl"), "{\"count\":2}\n");
    assert_eq!(desk.answer("strategy count 1+1 --format csv"), "S0,S1\n1,2\n");
    for format in ["table", "json", "markdown", "latex"] {
        assert!(desk.answer(&format!("strategy count *+* *+* --format {format}")).contains("81"));
    }
}

#[test]
fn show_prints_a_strategy_or_a_refutation() {
    let desk = Desk::new();
    let proof = "\
-1 <= *: in the difference, Left wins when Right starts.
* + 1
  Right: [0] + 1
    Left: 0 + [0]   (Right has no move)
";
    assert_eq!(desk.answer("strategy show -1 *"), proof);
    let refutation = "\
There is no arrow from * to 0: in the difference, Right wins when Right starts.
0 + *
  Right: 0 + [0]   (Left has no move)
";
    assert_eq!(desk.answer("strategy show * 0"), refutation);
    assert!(desk.answer("strategy show {0,1|} --first left").contains("\n{0,1|}\n  Left: [0]"));
    assert_ne!(desk.answer("strategy show -1 1/2"), desk.answer("strategy show -1 1/2 --nth 2"));
    desk.assert_refuses("strategy show -1 1/2 --nth 3", "Left has 2");
}

#[test]
fn figures_are_svg_or_tikz() {
    let desk = Desk::new();
    desk.answer("strategy show -1 * --out a.svg");
    assert_eq!(desk.read("a.svg").matches("<text").count(), 3);
    desk.answer("strategy compose -1 * 1 --out a.tex --standalone");
    assert!(desk.read("a.tex").contains("\\begin{document}"));
    desk.assert_refuses("strategy show 0 1 --out a.png", "cannot tell the format");
}

#[test]
fn compose_follows_its_arrows_and_makes_no_new_search() {
    let desk = Desk::new();
    let show = |nth| desk.answer(&format!("strategy show *+* *+* --nth {nth} --format json"));
    let mut composites = Vec::new();
    for nth in [1, 14, 41, 81] {
        desk.write("f.json", format!("\u{feff}{}", show(nth).replace('\n', "\r\n")));
        composites.push(desk.answer_to("strategy compose f.json - --format json", &show(41)));
    }
    assert!(composites.iter().unique().count() > 1);
    desk.write("g.json", &composites[0]);
    assert!(desk.answer("strategy compose g.json g.json").starts_with("* + * <= * + *"));

    desk.answer("strategy show *+* 0 --out there.json");
    desk.answer("strategy show 0 *+* --out back.json");
    let from_files = desk.answer("strategy compose there.json back.json");
    assert_eq!(from_files, desk.answer("strategy compose *+* 0 *+*"));
    desk.assert_refuses(
        "strategy compose there.json there.json",
        "ends at 0, but the second starts",
    );
    desk.assert_refuses("strategy compose 0 1 *", "there is no arrow from 1 to *");
    desk.assert_refuses("strategy compose 0", "three games or two files");
    desk.assert_refuses("strategy compose 0 1", "cannot read 0");
}

#[test]
fn a_file_that_does_not_win_is_rejected_with_its_line_of_play() {
    let desk = Desk::new();
    // In `* + *`, Left takes whichever star Right leaves.
    let exchange = |attack, reply, next| json!({"move": {"component": attack, "to": 0}, "reply": {"component": reply, "to": 0}, "next": next});
    let good = json!({
        "format": "gamecensus-strategy", "version": 1, "source": [1], "target": [1],
        "winner": "Left", "opening": null, "root": 0,
        "forms": [{"left": [], "right": []}, {"left": [0], "right": [0]}],
        "nodes": [[exchange(0, 1, 1), exchange(1, 0, 1)], []],
    });
    desk.write("good.json", good.to_string());
    assert_eq!(
        desk.answer("strategy compose good.json good.json"),
        desk.answer("strategy show * *")
    );
    let cases: [(&str, Value, &str); 14] = [
        (
            "/nodes/0",
            json!([exchange(0, 1, 1)]),
            "* + *\n  Right: * + [0]\nand here it has no reply",
        ),
        ("/nodes/0/1", exchange(0, 1, 1), "Right: [0] + *\nand here it has more than one reply"),
        ("/nodes/0/1", exchange(1, 1, 1), "* + [0]\nand here it has Left move from 0 to 0"),
        ("/nodes/0/1", exchange(1, 7, 1), "Left move in component 7, which does not exist"),
        ("/nodes/0/1", exchange(1, 0, 0), "Left: [0] + 0\nand here it has Right move from 0 to 0"),
        ("/nodes/0/1", exchange(1, 0, 9), "Left: [0] + 0\nand here it goes on at node 9"),
        (
            "/nodes/0/0/reply/to",
            json!(9),
            "[0] + *\nand here it has Left move to a form that is not",
        ),
        ("/forms/1/left", json!([1]), "form 1 has an option that is not listed before it"),
        ("/source", json!([2]), "there is no form 2"),
        ("/root", json!(-1), "this is not a strategy file"),
        ("/version", json!(2), "has version 2"),
        ("/format", json!("other"), "its format is not"),
        ("/winner", json!("Right"), "this is no arrow"),
        ("", json!("text"), "this is not a strategy file"),
    ];
    for (place, value, reason) in cases {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = value;
        desk.write("bad.json", bad.to_string());
        desk.assert_refuses("strategy compose good.json bad.json", reason);
    }
}

#[test]
fn play_wins_from_the_winning_side_and_stops_at_the_end_of_input() {
    let desk = Desk::new();
    for game in ["*3+*5+*6", "*2+^", "{2|-1}-3", "*+*2", "0"] {
        for input in ["1\n".repeat(30), "9\nx\n\n2\r\n1\n".repeat(30)] {
            let transcript = desk.answer_to(&format!("strategy play {game}"), &input);
            assert!(transcript.ends_with("you lose.\n"), "{transcript}");
        }
    }
    assert!(desk.answer_to("strategy play * --as left --first left", "1").ends_with("you win.\n"));
    for input in ["", "1\n", "quit\n1\n1\n1\n"] {
        assert!(desk.answer_to("strategy play *3+*5+*6", input).ends_with("left unfinished.\n"));
    }
}

#[test]
fn what_is_too_large_is_refused_with_its_size_and_the_limit() {
    let desk = Desk::new();
    desk.assert_refuses("strategy count *4+*5+*6+*7+1+1", "digits, and the limit is 300,000");
    desk.assert_refuses("strategy show *12 *12", "1,062,881 positions, and the limit is 100,000");
    desk.assert_refuses("strategy show *6 *6 --out a.svg", "1,457 positions, and the limit is 400");
    desk.assert_refuses("strategy count 1000000000", "1,000,000,000 moves high");
    desk.assert_refuses("strategy count {1+1|}", "a sum cannot be an option");
    let long = desk.answer(&format!("strategy show {}*+*", "0+".repeat(500)));
    assert!(long.contains("0 + ... + [0] + *") && long.len() < 2_000, "{long}");
    // The file follows the positions, and not the lines of play.
    assert!(desk.answer("strategy show *12 *12 --format json").len() < 20_000);
}

#[test]
fn a_deep_strategy_reads_back() {
    let desk = Desk::new();
    let deep = format!("{}0{}", "{|{".repeat(1_000), "|}}".repeat(1_000));
    assert_eq!(desk.answer(&format!("strategy show 0 {deep}")).lines().count(), 2_002);
    desk.answer(&format!("strategy show 0 {deep} --out deep.json"));
    desk.answer("strategy show 0 0 --out zero.json");
    assert_eq!(desk.answer("strategy compose zero.json deep.json").lines().count(), 2_002);
}

#[test]
fn expressions_count_values_and_forms() {
    let desk = Desk::new();
    let answers = desk.answer(
        "eval arrows(-1,1/2) arrows(*+*,*+*) arrows(1000000000,0) strategies(1) first_strategies({0,1|})",
    );
    assert_eq!(answers, "2\n1\n0\n1\n1\n");
    desk.assert_refuses("eval --players 3 strategies({0||})", "two-player");

    desk.answer("run day2 --out values");
    let table = desk.answer("query values --by arrows(game,game) --format tsv");
    assert_eq!(table, "arrows(game,game)\tcount\n1\t22\n");
    desk.answer("run forms-day2 --out forms");
    let rows = reference("strategies_day2");
    let table = desk.lines(
        "query forms --select form,strategies(game),first_strategies(game),arrows(game,game)",
    );
    assert_eq!(sorted(table), sorted(pick(&rows, "form,S0,S1,endomorphisms")));
    let table = desk.rows("query forms --by strategies(game)");
    let expected = pick(&rows, "S0").into_iter().counts();
    assert!(table.iter().all(|row| expected[&row["strategies(game)"]].to_string() == row["count"]));
    assert_eq!(table.len(), expected.len());
}
