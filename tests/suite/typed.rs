//! Text that has one meaning among games and another among numbers, and other typed constants.

use gamecensus::misere::Universe;
use gamecensus::multiplayer::Forms;
use gamecensus::{Kernel, Notation, Store, misere};
use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;
use rand::RngExt;

use crate::support::{Desk, Random, random};

/// Checks the answer of `eval` to each input, with these flags.
#[track_caller]
fn assert_answers(flags: &str, cases: &[(&str, &str)]) {
    let desk = Desk::new();
    desk.write("inputs.txt", cases.iter().map(|case| case.0).join("\n"));
    let answers = desk.ok(&format!("eval --file inputs.txt {flags}")).out;
    let answered = cases.iter().map(|case| case.0).zip(answers.lines());
    assert_eq!(answered.collect_vec(), cases);
}

/// Checks that `eval` refuses each input of a file, for this cause.
#[track_caller]
fn assert_refused(flags: &str, cause: &str, inputs: &[&str]) {
    let desk = Desk::new();
    desk.write("inputs.txt", inputs.join("\n"));
    let finished = desk.fails(&format!("eval --file inputs.txt {flags}"), 2, &[]);
    for (line, input) in (1..).zip(inputs) {
        let place = format!("line {line}:");
        let error = finished.err.lines().find(|error| error.contains(&place));
        assert!(error.is_some_and(|error| error.contains(cause)), "{input}: {error:?}");
    }
}

#[test]
fn where_a_number_is_wanted_stars_multiply_and_carets_raise() {
    let numbers = [
        ("2*3", "6"),
        ("2 * 3", "6"),
        ("10^3", "1000"),
        ("1/2^2", "1/4"),
        ("1/2^3*2", "1/4"),
        ("-2^2", "-4"),
        ("(-2)^2", "4"),
        ("2^-1", "1/2"),
        ("2^3^2", "512"),
        ("2*3^2", "18"),
        ("2^1/2", "1"),
        ("12/2*3", "18"),
        ("3*-1", "-3"),
        ("(2+3)*2", "10"),
        ("2*3 + 2^3", "14"),
        ("0.5*2", "1"),
        ("2*1.5", "3"),
        ("1 1/2*2", "3"),
        ("0^0", "1"),
        ("0*5", "0"),
        ("1/3^2", "1/9"),
        ("2^100", "1267650600228229401496703205376"),
        ("(-1)^4611686018427387905", "-1"),
        ("2·3^2", "18"),
        ("2∗3", "6"),
        ("10³", "1000"),
        ("½²", "1/4"),
        (r"2\ast3", "6"),
        (r"$1/2^3$", "1/8"),
        (r"2^{3^2}", "512"),
        (r"2^{-1}", "1/2"),
        (r"3\times10^2", "300"),
        (r"\frac{2^3 + 1}{2*2}", "9/4"),
        (r"\left(\frac{1}{4}\right)^2", "1/16"),
    ];
    let inputs = numbers.map(|(text, _)| format!("min({text}, inf)"));
    let cases = inputs.iter().zip(numbers).map(|(input, (_, value))| (&**input, value));
    let cases = cases.collect_vec();
    for flags in ["", "--misere all", "--players 3"] {
        assert_answers(flags, &cases);
    }
    assert_answers(
        "",
        &[
            ("birthday(6) = 2*3", "true"),
            ("2*3 = birthday(6)", "true"),
            ("temperature({1|1/2}) = 1/2^2", "true"),
            ("2^2 < birthday(6) <= 2*3", "true"),
            ("birthday(8) in (2*3, 2^3)", "true"),
            ("birthday(6) + 2*3", "12"),
            ("mean({2|0})*2 + 1", "3"),
            ("2^birthday(3)", "8"),
            ("cool({1|0}, 1/2^2)", "{3/4|1/4}"),
            (r"\{1|0\}_{1/2^2}", "{3/4|1/4}"),
            ("left_wall({1|0})[1/2^2]", "3/4"),
            ("times(2^2, ^)", "^4"),
            ("heat(*, 2*birthday(1))", "+-2"),
            ("{0|1/(2^3)}", "1/16"),
            ("compare(birthday(9), 2^3)", "greater"),
            ("max(x in options(3): 2*mean(x)^2)", "8"),
            ("2*temperature(1)", "-inf"),
            ("temperature(1)^0", "-"),
            ("2^3^2 = 512", "true"),
            ("0 < 1/2^2", "true"),
        ],
    );
    assert_answers("--misere all", &[("0 < birthday(1) <= 2", "true")]);
    assert_refused("", "32,768 bits", &["abs(2^1000000000000)", "abs(3^3^3^3)"]);
    assert_refused("", "expected an integer", &["abs(4^(1/2))", "abs(2^0.5)"]);
    assert_refused("", "division by zero", &["abs(0^-1)", "abs(1/0^2)"]);
}

/// Random arithmetic with the fewest brackets, and its value. `level` is how loosely it may bind:
/// 0 for a sum, 1 for a product, 2 for a sign, 3 for a power, and 4 for none of those.
fn arithmetic(random: &mut Random, level: u8, depth: u32) -> (String, BigRational) {
    let whole = |number: i32| BigRational::from(BigInt::from(number));
    let kind = if depth == 0 { 4 } else { random.random_range(0..5) };
    let mut operand = |level| arithmetic(random, level, depth.saturating_sub(1));
    let (text, value) = match kind {
        0 => {
            let (left, a) = operand(0);
            let (right, b) = operand(1);
            (format!("{left} - {right}"), a - b)
        }
        1 => {
            let (left, a) = operand(1);
            let (right, b) = operand(2);
            if b == whole(0) || right.len() % 2 == 0 {
                (format!("{left}*{right}"), a * b)
            } else {
                (format!("{left}/{right}"), a / b)
            }
        }
        2 => {
            let (inner, a) = operand(2);
            (format!("-{inner}"), -a)
        }
        3 => {
            let (base, a) = operand(4);
            let exponent = random.random_range(if a == whole(0) { 0 } else { -2 }..4);
            (format!("{base}^{exponent}"), a.pow(exponent))
        }
        _ => {
            let number = random.random_range(1..10);
            (number.to_string(), whole(number))
        }
    };
    (if kind < level { format!("({text})") } else { text }, value)
}

#[test]
fn arithmetic_has_the_usual_precedence() {
    let mut random = random(11);
    let cases = (0..1500).map(|round| arithmetic(&mut random, 0, 1 + round % 4));
    let cases = cases.map(|(text, value)| (format!("min({text}, inf)"), value.to_string()));
    let cases = cases.collect_vec();
    assert_answers("", &cases.iter().map(|(text, value)| (&**text, &**value)).collect_vec());
}

#[test]
fn queries_compute_with_products_and_powers() {
    let desk = Desk::with("day3");
    for (condition, plainly) in [
        ("nodes > 10^3", "false"),
        ("temperature < 1/2^2", "temperature < 1/4"),
        ("2*temperature > 1", "temperature > 1/2"),
        ("birthday = 3 and 2^birthday < nodes*2 - 3^2", "birthday = 3 and nodes > 8"),
        ("nodes in (2^3, 2*5)", "nodes = 8 or nodes = 10"),
        ("game = 1*2", "game = 1 + *2"),
        ("game in (1*2, 1)", "game = 1 + *2 or game = 1"),
        ("game = mean + 1*2 - 1", "game = mean + *2"),
        ("game < 3^100000", "game < 3 + ^100000"),
        ("game = 2*mean", "game = 0"),
    ] {
        assert_eq!(
            desk.count("data/day3", condition),
            desk.count("data/day3", plainly),
            "{condition}"
        );
    }
    let groups = desk.lines("query data/day3 --by 'temperature < 1/2^2'");
    assert_eq!(groups, ["false 1122", "true 352"]);
    let sums = desk.lines("query data/day3 --select 'sum(2*3), sum(birthday^2), max(mean*2 + 1)'");
    assert_eq!(sums, ["1474 8844 13143 7"]);
    desk.write("labelled.csv", "game,n\n1,9\n2,2000\n");
    assert_eq!(desk.lines("query labelled.csv --where 'n < 10^3' --select 'n*2, n^2'"), ["18 81"]);
}

#[test]
fn where_a_game_is_wanted_a_printed_name_stays_a_game() {
    assert_answers(
        "",
        &[
            ("2*3", "2*3"),
            ("-1/2^3*2", "-1/2^3*2"),
            ("(2*3) + 1", "3*3"),
            ("-(2^3)", "-2v3"),
            ("1^3*", "1^3*"),
            ("2*3 + *3", "2"),
            ("times(3, 1*2)", "3*2"),
            ("3·(1*2)", "3*2"),
            ("+-1*2", "+-(1*2)"),
            ("{1*2|0}:0", "{1*2|0}"),
            ("birthday(1*2)", "3"),
            ("1*2.Birthday", "3"),
            ("heat(*, 1*2)", "+-(1*2)"),
            ("left_options({1*2|0}) = [1*2]", "true"),
            ("1*2 in options({1*2|0})", "true"),
            ("compare(1^3, 1)", "greater"),
            ("2*3 = 2 + *3", "true"),
            ("3^100000", "3^100000"),
            ("3* - 1", "2*"),
            ("3^ - 1", "2^"),
            ("^*-^", "*"),
            ("1*+1", "2*"),
            ("{1|0}*", "{1*|*}"),
            (r"\{1|0\}\ast2", "{1*2|*2}"),
            (r"3\ast\pm1", "{4*|2*}"),
            ("1½∗2", "3/2*2"),
        ],
    );
    assert_answers("--misere all", &[("1*2 = {1,1*|1,1*}", "true"), ("birthday(1*2 - 1)", "4")]);
    assert_answers("--players 2", &[("birthday(1*2)", "3"), ("birthday(1*2 + 1)", "4")]);
}

#[test]
fn what_could_be_a_sum_or_arithmetic_is_no_game() {
    let products = [
        "(2+3)*2",
        "3*-1",
        "3* -1",
        "3*- 1",
        "2 * - 1",
        "3*^",
        "2*^*",
        "4*v",
        "2*3*4",
        "2*3^",
        "2*(3)",
        "2*3/4",
        "0.5*2",
        "0*2",
        "*2*3",
        "{1|0}*2",
        "{1|0}*-1",
        "2*{1|0}",
        "3*+-1",
        "1/2*-1/2",
        "{3*-1|0}",
        "1 + 3*-1",
        "3∗↑",
        "3∗−1",
        r"3\ast\uparrow",
        "2*up",
        "(1*)*2",
        "^*^",
    ];
    let powers =
        ["(2+3)^2", "2^-1", "1^-1/2", "2^3^2", "{1|0}^2", "*^3", "3*^2", "^2^3", "0^2", "1/3^2"];
    for flags in ["", "--misere all", "--players 2"] {
        assert_refused(flags, "never a product", &products);
        assert_refused(flags, "power", &powers);
    }
    let beside_games = ["Tiny(1)*2", "2*Tiny(1)", "* = mean(1)*2", "* + mean(1)*2", "abs(2*^)"];
    assert_refused("", "never a product", &beside_games);
    let undecided = [
        "2*3 = 6",
        "10^3 > 999",
        "6 in (2*3, 7)",
        "any(x in (2^3, 1): x = 8)",
        "(2^3)·↑",
        "abs(1 1/2^2)",
    ];
    assert_refused("", "ambiguous", &undecided);
}

#[test]
fn a_defined_game_is_a_factor_only_where_a_number_is_wanted() {
    let desk = Desk::new();
    desk.write("lines.txt", "let n = 3\nbirthday(9) = n^2\ncool(+-9, n*2)\n2^n\nn*2\nn^2 + 1\n");
    let causes = ["line 5: among games", "line 6: among games"];
    assert_eq!(desk.fails("eval --file lines.txt", 2, &causes).out, "true\n+-3\n8\n");
}

#[test]
fn outer_brackets_around_one_item_only_enclose_it() {
    let cases = [
        ("*[5]", "*5"),
        ("*[0]", "0"),
        ("*[]", "0"),
        ("*[[2]]", "*[2#]"),
        ("*[[[2]]]", "*[2##]"),
        ("*[[2,0]]", "*[20]"),
        ("*[(32)]", "*[32]"),
        ("*[3]+*[3]", "*[32]"),
        ("*[[12]]", "*[[12]]"),
        ("*[12,12]", "*[[12]]"),
        ("*[*[3]+*[2],0]", "*[((32)32)0]"),
        ("*[*2 + *2]", "*[32]"),
        ("*[2#,0]", "*[2#0]"),
        ("*[2_2]", "*[32]"),
        ("*2₂", "*[32]"),
        ("*[3_2 0]", "*[((32)32)0]"),
        (r"\ast2_{\#}0", "*[2#0]"),
        (r"*[2_{2\#}]", "*[(32)#]"),
    ];
    let store = Store::new();
    let mut kernel = misere::Kernel::new(&store, Universe::Impartial);
    for (text, meaning) in cases {
        assert_eq!(kernel.parse(text).unwrap(), kernel.parse(meaning).unwrap(), "{text}");
    }
    for (text, name) in [("2#", "*[[2]]"), ("2##", "*[[[2]]]"), ("2#0", "*[[2],0]")] {
        let game = kernel.parse(text).unwrap();
        assert_eq!(kernel.name(game, Notation::Cgsuite).unwrap(), name);
    }
    assert_refused("--misere impartial", "expected", &["*[2+2]", "*[1+1,0]", "*[-1]", "*[2_{22}]"]);
    for players in [2, 3] {
        let mut forms = Forms::new(&store, players).unwrap();
        assert_eq!(forms.parse("*[2]"), forms.parse("*2"));
        assert_eq!(forms.parse("*[[* + *]]"), forms.parse("*[[[1]]]"));
    }
}

#[test]
fn only_a_test_has_a_method_that_begins_with_is() {
    let tests =
        ["1.IsNumber", "*.IsNimber", "^.IsAllSmall", "^.IsInfinitesimal", "*.IsConfused(0)"];
    assert_answers("", &tests.map(|test| (test, "true")));
    let others = ["^.IsUptimal", "*.IsGame", "*.IsReduced", "1.IsMean", "1.IsTiny", "*.IsIsNimber"];
    assert_refused("", "no test", &others);
}

#[test]
fn a_constant_is_read_as_the_text_that_it_is_compared_with() {
    let genera = [
        r#"genus(*3) = "3^{31}""#,
        r#"genus(*3) = "3³¹""#,
        r#""$3^{3131\ldots}$" = genus(*3)"#,
        r#"genus(0) = "0^1202""#,
        r#"genus(0) = "0^12""#,
        r#"genus(*10) = "10^{(10)8}""#,
        r#"genus(*2) in ("0^120", "2²⁰")"#,
        r#"genus(*2) in "2^202""#,
        r#"not genus(*2) != " 2^20 ""#,
        "genus(*2 + *2) = 0^02",
        "genus(0) in (0^{120})",
    ];
    assert_answers("--misere impartial", &genera.map(|test| (test, "true")));
    let no_genera =
        [r#"genus(*) = "banana""#, r#"genus(*) != "1""#, r#"genus(*) in ("1^", "1^13")"#];
    assert_refused("--misere impartial", "no genus", &no_genera);
    assert_refused("--misere impartial", "shortened", &[r#"genus(*) = "1^1""#, "genus(0) = 0^1"]);

    let classes = [r#"propp(0) = "p""#, "propp(* + *) = O1", "propp(*) in (N)"];
    assert_answers("--players 3", &classes.map(|test| (test, "true")));
    assert_refused("--players 3", "no game for 3", &[r#"propp(0) = "Z""#, "propp(0) != O2"]);
    assert_refused("--players 4", "no game for 4", &["propp(0) = O"]);

    assert_answers("", &[(r#"uptimal(^) = ".10""#, "true"), (r#"uptimal(v) = "0.1−""#, "true")]);
    assert_refused("", "no uptimal", &[r#"uptimal(^) = "banana""#]);

    let desk = Desk::new();
    desk.write("boards.txt", "xoxo\nxo\n");
    let source = "boards.txt --ruleset clobber";
    assert_eq!(desk.count(source, r#"position = "XOXO""#), 1);
    assert_eq!(desk.count(source, r#"position not in ("XOXO", "xO")"#), 0);
    desk.fails(&format!(r#"query {source} --where 'position != "banana"'"#), 2, &["^^^"]);
    desk.job("strips", "ruleset = 'clobber'; board = '1x2'");
    desk.job("day1", "day = 1");
    assert_eq!(desk.count("day1.toml --with h=strips.toml", r#"position(h) = "XO""#), 4);
}

#[test]
fn the_macros_of_combgames_and_the_end_of_a_sentence_are_read() {
    let store = Store::new();
    let kernel = &mut Kernel::new(&store);
    let kinds: &[(&str, &[&str])] = &[
        (
            "{6|1}",
            &[
                r"$\{6|1\}$.",
                r"$\{6|1\},$",
                r"\[ \{6|1\}\,; \]",
                "{6|1}.",
                r"\combgame*{\{6|1\}}",
                r"\game{6 \Bar 1}",
                r"\Game{6}{1}",
            ],
        ),
        ("^3", &[r"3\cgnmultiply\cgup", r"\UpN{3}", r"\Uuparrow", "⇑↑.", r"\Upup\Up"]),
        ("^3*", &[r"3\cgnmultiply\cgup\cgstar", r"\Neg\DownN3\Star"]),
        ("norton(1/2, 2)", &[r"\frac12\cgnmultiply2"]),
        (
            "{3||1|0}",
            &[r"\{3 \cgsslash 1 \cgslash 0\}", r"\{3\cgslashes{3}1\BBar0\}", r"\{3\BarN2 1|0\}"],
        ),
        ("Tiny(2)", &[r"\Tiny{2}", r"\Tinychar_2", r"-\Miny2"]),
        ("-1", &[r"\Game{}{0}"]),
    ];
    for (meaning, spellings) in kinds {
        let meaning = kernel.parse(meaning).unwrap();
        for spelling in *spellings {
            let read = kernel.parse(spelling).map_err(|error| error.to_string());
            assert_eq!(read, Ok(meaning), "{spelling}");
        }
    }
    for text in [r"$1$..", "1,", r"\ast\cgfuzzy0", r"\cgfarstar", r"\{1\cgslashes{0}0\}", "{1,}."] {
        assert!(kernel.parse(text).is_err(), "{text}");
    }
}

#[test]
fn each_typed_position_of_the_reference_gets_its_right_response() {
    let desk = Desk::new();
    for row in crate::support::reference("typed_positions") {
        let play =
            if row["kind"].starts_with("misere-impartial") { "--misere impartial" } else { "" };
        let rules = match &*row["ruleset"] {
            "-" => String::new(),
            ruleset => format!("--ruleset \"{ruleset}\""),
        };
        let input = row["input"].replace("\\n", "\n");
        let command = format!("eval {play} {rules} -- '{input}'");
        if row["expected"] == "refuse" {
            desk.fails(&command, 2, &["error"]);
        } else {
            let expected = desk.ok(&format!("eval {play} -- '{}'", row["expected"]));
            assert_eq!(desk.ok(&command).out, expected.out, "{command}");
        }
    }
}

#[test]
fn a_name_that_looks_like_arithmetic_is_not_taken_for_a_number() {
    let desk = Desk::new();
    desk.write(
        "a.txt",
        "let big = 10^3\nlet more = big + 1\nlet n3 = 1000\nlet g = {1*2|0}\n*5\n*2\n",
    );
    for condition in ["nodes > big", "nodes - more > 0", "birthday in (big, 2)"] {
        desk.fails(&format!("query a.txt --where '{condition}'"), 2, &["ambiguous", "`let`"]);
    }
    for (condition, rows) in
        [("game < big", 2), ("nodes > n3", 0), ("mean < g + 1", 2), ("nodes > mean(big)", 1)]
    {
        assert_eq!(desk.count("a.txt", condition), rows, "{condition}");
    }
    desk.write("b.txt", "let t = 1/2^2\ntemperature(+-1/2) < t\n");
    desk.fails("eval --file b.txt", 2, &["ambiguous"]);
}

#[test]
fn a_region_is_found_however_it_is_shifted_reflected_or_padded() {
    let desk = Desk::new();
    for (job, spellings) in [
        ("ruleset = 'clobber'; board = '3x3'", ["xo|x.", "ox|.x", "...|.x.|.xo", ".x|ox"]),
        (
            "ruleset = 'domineering'; board = '3x3'",
            ["...|.##", "##.|...", "###|.##|...", "#...|###."],
        ),
    ] {
        desk.job("job", &format!("{job}; regions = true"));
        let found = |text: &str| {
            desk.lines(&format!("query job.toml --where 'position = \"{text}\"' --select position"))
        };
        assert_eq!(found(spellings[0]).len(), 1);
        assert!(spellings.iter().all(|text| found(text) == found(spellings[0])), "{job}");
    }
    // A quarter turn is another region, and each region equals only itself.
    assert_eq!(desk.count("job.toml", "position in (\"..\", \".|.\")"), 2);
    assert_eq!(
        desk.count("job.toml --with h=job.toml", "position = position(h)"),
        desk.count("job.toml", "true")
    );
}
