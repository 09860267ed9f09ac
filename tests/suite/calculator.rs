//! `eval` and `show`.

use num_bigint::BigUint;

use crate::support::{Desk, pick, reference};

#[test]
fn every_reference_expression_is_answered() {
    let (desk, rows) = (Desk::new(), reference("expressions"));
    let column = |name: &str, select: &str| {
        desk.write("games", pick(&rows, name).join("\n"));
        desk.lines(&format!("eval --file games --select '{select}'"))
    };
    let numbers = "birthday,outcome,left_stop,right_stop,mean,temperature";
    assert_eq!(column("expression", numbers), pick(&rows, numbers));
    for (name, select) in [
        ("canonical", "form"),
        ("cooled_1_2", "form(cool(game,1/2))"),
        ("cooled_1", "form(cool(game,1))"),
    ] {
        assert_eq!(column("expression", select), column(name, "form"));
    }
}

#[test]
fn expressions_of_every_type_are_evaluated() {
    let desk = Desk::new();
    for (input, answer) in [
        ("-1", "-1"),
        ("-{1|0}", "{0|-1}"),
        ("-v", "^"),
        ("cool({1|0}, 1/2)", "1/2*"),
        ("cool(1/2, -3/4)", "{3/4|1/4}"),
        ("freeze({2||0|-1})", "3/4*"),
        ("cool({2||0|-1}, 1/2)", "{3/2|*}"),
        ("overheat(1/2, 1*, 1)", "{1|*}"),
        ("ordinal_sum(1, -1)", "1/2"),
        ("ordinal_sum(*2, *3)", "*5"),
        ("incentives(*2)", "[*2,*3]"),
        ("compare(*, 0)", "confused"),
        ("compare(^, 0)", "greater"),
        ("^ < 1/1024", "true"),
        ("atomic_weight(1)", "-"),
        ("temperature(3)", "-inf"),
        ("mean({1|0})/3", "1/6"),
        ("left_wall({2||0|-1})[1]", "1"),
        ("left_scaffold({0|-1}, 3/2)", "-3/2"),
        ("max(x in followers({2||0|-1}): mean(x))", "2"),
    ] {
        assert_eq!(desk.lines(&format!("eval '{input}'")), [answer], "{input}");
    }
    assert_eq!(
        desk.lines("eval -2 1/2 --select temperature --integer-temperature -1"),
        ["-1", "-1/2"]
    );
    desk.fails("eval 1/3", 2, &["power of two"]);
}

#[test]
fn large_inputs_within_the_limits_are_exact() {
    let desk = Desk::new();
    for (input, answer) in [
        ("temperature({1000000000|0})", "500000000"),
        ("birthday(*100000)", "100000"),
        ("^2147483647 + ^", "^2147483648"),
        ("atomic_weight(^2147483647*9)", "2147483647"),
        ("{0|1/1073741824}", "1/2147483648"),
        ("{1152921504606846976|}", "1152921504606846977"),
        (
            "mean({1152921504606846976|1/1152921504606846976})",
            "1329227995784915872903807060280344577/2305843009213693952",
        ),
        ("temperature(+-1152921504606846976)", "1152921504606846976"),
        ("times(1000000001, {1|0})", "{500000001|500000000}"),
        ("mean(times(1000, {2||1|0}))", "1250"),
        ("{1|0} + *1000", "{1*1000|*1000}"),
        ("{*100000|0} < 1", "true"),
    ] {
        assert_eq!(desk.lines(&format!("eval '{input}'")), [answer], "{input}");
    }
    let nested = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(3000), close.repeat(3000))
    };
    let hot = (1..=3000).fold("0".to_owned(), |game, level| format!("{{{}|{game}}}", 2 * level));
    desk.write(
        "deep",
        [
            nested("{", "0", "|}"),
            nested("{0|", "0", "}"),
            nested("(", "*", ")"),
            nested("{", "^", "|*}"),
            hot,
        ]
        .join("\n"),
    );
    let answers =
        desk.rows("eval --file deep --select 'game,birthday,reduced(game),game = -(-game)'");
    assert_eq!(
        pick(&answers[..4], "game,birthday"),
        ["3000 3000", "^2999 3000", "* 1", "^[3001] 3002"]
    );
    assert!(answers.iter().all(|row| row["game = -(-game)"] == "true"));
}

#[test]
fn a_game_whose_mean_is_past_the_limit_still_has_its_outcome_and_stops() {
    let desk = Desk::new();
    let deep = (1..=70).fold("0".to_owned(), |game, level| format!("{{{level}|{game}}}"));
    desk.fails(&format!("eval 'mean({deep})'"), 2, &["2^64"]);
    let columns = "outcome,left_stop,right_stop,number,dicotic";
    assert_eq!(desk.lines(&format!("eval '{deep}' --select {columns}")), ["L 70 69 false false"]);
}

#[test]
fn a_column_of_a_game_in_hand_is_the_stored_one() {
    let desk = Desk::with("day3");
    let columns =
        "outcome left_stop right_stop integer number nimber numberish infinitesimal dicotic";
    for column in columns.split(' ') {
        assert_eq!(desk.count("data/day3", &format!("{column}(game + 0) = {column}")), 1474);
    }
}

#[test]
fn long_numbers_are_compared_at_any_length_and_computed_with_up_to_a_limit() {
    let desk = Desk::new();
    let long = |index: u32| format!("{index}{}7", "1".repeat(1990));
    // Neighbouring ratios of Fibonacci numbers have the longest continued fractions.
    let next = |(a, b): &(BigUint, BigUint)| Some((b.clone(), a + b));
    let (a, b) = std::iter::successors(Some((1_u8.into(), 1_u8.into())), next).nth(9000).unwrap();
    assert_eq!(desk.lines(&format!("eval '{a}/{b} > {b}/{}'", &a + &b)), ["true"]);
    let quotient = (1..100).map(long).collect::<Vec<_>>().join("/");
    desk.write("long", format!("{quotient} > 0"));
    desk.fails("eval --file long", 2, &["32,768 bits"]);
}

#[test]
fn what_passes_a_limit_is_refused_by_name() {
    let desk = Desk::new();
    for (input, limit) in [
        ("4611686018427387904", "2^62"),
        ("{4611686018427387903|}", "2^62"),
        ("^4611686018427387903 + ^", "2^62"),
        ("*99999999999999999999", "2^62"),
        ("{0|1/18446744073709551616}", "2^64"),
        ("*100000 + {1|0}", "steps"),
        ("*2000000 + {1|0}", "options"),
        ("ordinal_sum(*, 1000000)", "deep"),
        ("form(*60)", "too long to print"),
        ("followers(100000000)", "followers"),
    ] {
        desk.fails(&format!("eval '{input}'"), 2, &["limit", limit]);
    }
    desk.write("deep", "{".repeat(1_000_000));
    desk.fails("eval --file deep", 2, &["10,000 levels"]);
}

#[test]
fn files_are_read_as_people_save_them() {
    let desk = Desk::new();
    let text = "# games\r\n\r\n  ±1\u{a0}\r\n{1|0\r\n½ # a half\r\n";
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "").into_bytes(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        text.chars().map(|symbol| symbol as u8).collect(),
    ] {
        desk.write("games.txt", bytes);
        let finished = desk.fails(
            "eval --file games.txt",
            2,
            &["games.txt, line 4", "4 | {1|0\n  | ^", "1 of the 3"],
        );
        assert_eq!(finished.out, "+-1\n1/2\n");
    }
}

#[test]
fn show_finds_a_game_or_says_why_it_is_not_there() {
    let desk = Desk::with("day4-1x1 reduced-day4 forms-day2 players3-numbers-day5");
    for database in ["day4-1x1", "reduced-day4", "forms-day2", "players3-numbers-day5"] {
        let rows = desk.rows(&format!("query data/{database} --select id,game"));
        for row in rows.iter().step_by(rows.len() / 12).chain(rows.last()) {
            assert_eq!(
                desk.rows(&format!("show '{}' --db data/{database}", row["game"]))[0]["id"],
                row["id"]
            );
        }
    }
    desk.job("few", "day = 4; max_options = 1; hereditary = true; keep = 'temperature >= 1'");
    desk.ok("run few.toml");
    for (game, database, why) in [
        ("5", "day4-1x1", "born too late"),
        ("*2", "day4-1x1", "too many options: Left has 2"),
        ("^", "reduced-day4", "not reduced"),
        ("{2|*2}", "few", "hereditary"),
        ("{1|0}", "few", "keep"),
    ] {
        assert!(
            desk.ok(&format!("show '{game}' --db data/{database}")).out.contains(why),
            "{game}"
        );
    }
    let screen = desk.ok("show '{2||0|-1}'").out;
    assert!(screen.contains("temperature      5/4") && screen.lines().count() < 32, "{screen}");
}

#[test]
fn the_allocator_ends_a_command_whose_heap_would_pass_the_budget() {
    let desk = Desk::new();
    // A strategy file is read whole, with nothing reserved for it.
    std::fs::write(desk.path("large.json"), vec![b' '; 8 << 20]).unwrap();
    let words = ["about to pass the memory budget of 4.2 MB", "raise --memory"];
    desk.fails("strategy compose large.json large.json --memory 4M", 2, &words);
}
