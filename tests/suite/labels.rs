//! What the cells of a table mean, which lines of a file are its rows, and which rows are valued.

use std::io::Write;
use std::process::Stdio;

use gamecensus::{Database, Engine, Fingerprint, Opening, Query, Source, Store};
use itertools::Itertools;

use crate::support::Desk;

/// No budget in these tests can value this.
const HUGE_BOARD: &str = "........|........|........|........|........|........|........|........";

/// Writes `a.csv`, whose label `n` has the cells that are between the bars.
fn write_column(desk: &Desk, delimiter: char, cells: &str) {
    let rows = cells.split('|').map(|cell| format!("*{delimiter}\"{cell}\"\n")).join("");
    desk.write("a.csv", format!("game{delimiter}n\n{rows}"));
}

#[test]
fn a_column_of_numbers_is_read_exactly_however_it_is_written() {
    let desk = Desk::new();
    for (delimiter, cells, ascending) in [
        (',', "9|10|NA|100", "9 10 100 -"),
        (',', "1e-05|+3|.5|1E+00|−2|-Inf|12.5%", "-inf -2 1/100000 1/8 1/2 1 3"),
        (',', "NaN|10|#N/A|<NA>|None|NULL|n/a|.|9|", "9 10 - - - - - - - -"),
        (',', "NA|NA", "- -"),
        (',', "TRUE|NA|false", "false true -"),
        (',', "1.125|1.375|2", "9/8 11/8 2"),
        (',', "1,234,567|1,000|99", "99 1000 1234567"),
        (',', "1,234|0.5", "1/2 1234"),
        (';', "10,5|9,25|1.000", "37/4 21/2 1000"),
        (';', "1.125|0.5", "1/2 9/8"),
        ('\t', "1,5|-0,25|1,5E+01", "-1/4 3/2 15"),
        ('\t', "1\u{a0}000|999", "999 1000"),
    ] {
        write_column(&desk, delimiter, cells);
        assert_eq!(desk.lines("query a.csv --select n --order n").join(" "), ascending, "{cells}");
    }
    write_column(&desk, ',', "9|10|NA|100");
    assert_eq!(desk.lines("query a.csv --select 'max(n),sum(n)'"), ["4 100 119"]);
}

#[test]
fn a_word_in_a_column_of_words_is_data() {
    let desk = Desk::new();
    for (cells, ascending) in [
        ("P|N|L", "L N P"),
        ("nan|NA|None|ann|", "NA None ann nan -"),
        ("star|0|up|#N/A", "0 star up -"),
        ("10|09|11", "09 10 11"),
        ("2026-10-01|2026-09-30", "2026-09-30 2026-10-01"),
    ] {
        write_column(&desk, ',', cells);
        assert_eq!(desk.lines("query a.csv --select n --order n").join(" "), ascending, "{cells}");
    }
}

#[test]
fn a_column_that_may_be_numbers_has_no_order() {
    let desk = Desk::new();
    for (delimiter, cells, cause) in [
        (',', "9|10|big|100", "`big` on line 4"),
        (',', "9|10|#DIV/0!", "`#DIV/0!` on line 4"),
        (',', "9|007|10", "`007` on line 3"),
        (',', "$9|$10", "`$9` on line 2"),
        (',', "９|１０", "`９` on line 2"),
        (',', "5|1,234", "`1,234` on line 3"),
        (';', "5|1.234", "`1.234` on line 3"),
        (';', "1,5|2.5", "`1,5` on line 2"),
        ('\t', "1,1|1,10", "`1,1` on line 2"),
    ] {
        write_column(&desk, delimiter, cells);
        for question in ["--order n", "--select 'max(n)'", "--where 'n > 3'", "--select 'sum(n)'"] {
            desk.fails(&format!("query a.csv {question}"), 2, &[cause]);
        }
        assert_eq!(desk.lines("query a.csv --select n").join("|"), cells);
    }
    for line in [
        "query a.csv --select 'argmin(n)'",
        "query a.csv --select 'avg(n)'",
        "query a.csv --select 'n + 1'",
        "query a.csv --where 'n = 1'",
        "query a.csv --where 'n < \"2\"'",
        "query day2 --with h=a.csv --order 'n(h)'",
        "table a.csv --rows n --columns outcome --cumulative",
    ] {
        desk.fails(line, 2, &["`1,1` on line 2"]);
    }
    assert_eq!(desk.lines("query a.csv --by n"), ["1,1 1", "1,10 1"]);
    assert_eq!(desk.count("a.csv", "n = \"1,10\""), 1);
    desk.write("b.tsv", "game\tn\tmass\n*\t1.234\t-0,5\n");
    desk.fails("query b.tsv --order n", 2, &["`1.234` on line 2"]);
}

#[test]
fn a_label_in_the_other_letter_case_is_never_a_constant_outcome() {
    let desk = Desk::new();
    for (heading, other) in [("N", "n"), ("p", "P")] {
        desk.write("a.csv", format!("game,{heading}\n*,10\n0,9\n"));
        assert_eq!(desk.lines(&format!("query a.csv --select game --order {heading}")), ["0", "*"]);
        assert_eq!(desk.count("a.csv", &format!("outcome = {other}")), 1);
        for clause in ["--order {}", "--by {}", "--select game,{}", "--select 'max({})'"] {
            let line = format!("query a.csv {}", clause.replace("{}", other));
            desk.fails(&line, 2, &[&format!("write `{heading}`")]);
        }
    }
}

#[test]
fn a_row_of_the_table_is_never_skipped_as_a_title() {
    let desk = Desk::new();
    for rows in [
        "name,value,kind\na,*,star\nb,1,number\nc,game,other\nd,0,number\n",
        "name,value,note\na,*,\nc,game,x\nd,0,\n",
        "*,,\nb,1,\ngame,1,x\n0,2,y\n",
        "0\n*\ngame\n1\n",
    ] {
        desk.write("a.csv", rows);
        desk.fails("query a.csv --count", 2, &["no clear header", "line 1", "--game-column"]);
    }
    desk.write("a.csv", "name,value,kind\na,*,star\nb,1,game\n");
    assert_eq!(desk.lines("query a.csv --game-column value --count"), ["2"]);
    for (title, skipped) in [
        ("My games,,\n,,\n", "line 1 is skipped"),
        ("# A comment, with, commas\nMy games\nSaved,2026\n\n", "lines 2 to 3 are skipped"),
    ] {
        desk.write("a.csv", format!("{title}name,game,n\na,*,1\n"));
        let finished = desk.ok("query a.csv --select game --format csv");
        assert!(finished.out == "game\n*\n" && finished.err.contains(skipped), "{finished:?}");
    }
}

#[test]
fn a_board_that_is_drawn_on_several_lines_is_never_a_position_on_each() {
    let desk = Desk::new();
    for (name, text, lines) in [
        ("a.txt", "..\n..\n\n...\n.#.\n", "lines 1 to 2"),
        ("a.txt", "..|..\r\n \r\n. .\r\n. #\r\n. .", "lines 3 to 5"),
        ("a.txt", "First:\n..\n..\n\nSecond:\n...\n", "lines 1 to 3"),
        ("a.txt", "...\n .\n\n.\n", "lines 1 to 2"),
        ("a.csv", "position\n..\n..\n\n.\n.\n", "lines 2 to 3"),
    ] {
        desk.write(name, text);
        for command in ["query", "eval --file"] {
            let line = format!("{command} {name} --ruleset domineering");
            assert_eq!(desk.fails(&line, 2, &[lines, "joined by |"]).out, "");
        }
    }
    let mut command = desk.command("eval --ruleset domineering");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"..\n..\n\n.\n.\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(2) && output.stdout.is_empty());
    for (ruleset, text) in [
        ("clobber", "\nxo\nox\nxx\noo\n\n"),
        ("clobber", "xo\n\nox\n\nxx\n\noo\n"),
        ("clobber", "xo\nxoxo\n\nxxo\nxxoo\n"),
        ("clobber", "xo|ox\nox|xo\n\nxo\nxx|oo\n"),
        ("toads-and-frogs", "x.o\n.xo\n\nx..o\nxx.o\n"),
        ("octal(0.77)", "1\n2\n\n3\n4\n"),
    ] {
        desk.write("a.txt", text);
        assert_eq!(desk.lines(&format!("query a.txt --ruleset '{ruleset}' --count")), ["4"]);
    }
}

#[test]
fn a_space_that_may_be_a_cell_reaches_the_ruleset() {
    let desk = Desk::new();
    desk.write("a.txt", "xo.\nxo \n");
    desk.write("a.csv", "position,n\nxo ,1\n");
    desk.write("b.csv", "n,position\n1,\"xo \"\n");
    for file in ["a.txt", "a.csv", "b.csv"] {
        desk.fails(&format!("query {file} --ruleset konane --count"), 2, &["line 2", "space"]);
    }
    desk.fails("eval --ruleset konane ' ox'", 2, &["space"]);
    desk.write("padded.csv", "n, position\n1, xo.\n");
    assert_eq!(desk.lines("query padded.csv --ruleset konane --select game"), ["1"]);
}

#[test]
fn only_the_rows_that_an_answer_needs_are_valued() {
    let desk = Desk::new();
    desk.write("a.csv", format!("n,position\n2,..|..\n8,{HUGE_BOARD}\n3,...|...\n"));
    let query = "query a.csv --ruleset domineering --memory 64M";
    for (question, answer) in [
        ("--where 'n <= 3' --select game", "+-1 {2|-1/2}"),
        ("--where 'temperature > 1 and n <= 3' --select n", "3"),
        ("--where 'cells < 5 or n = 3' --by outcome", "N 2"),
        ("--where 'temperature = 1' --limit 1 --select n", "2"),
        ("--limit 1 --select game", "+-1"),
        ("--order n --limit 2 --select game", "+-1 {2|-1/2}"),
        ("--count", "3"),
        ("--select cells --order 'n desc'", "64 6 4"),
        ("--with h=day2 --where 'n < 3 and game = h' --select h", "+-1"),
    ] {
        assert_eq!(desk.lines(&format!("{query} {question}")).join(" "), answer, "{question}");
    }
    desk.fails(&format!("{query} --where 'n > 3'"), 2, &["line 3"]);
    desk.write("a.csv", "n,position\n2,..|..\n8,.?\n");
    desk.fails(&format!("{query} --where 'n < 3'"), 2, &["line 3", "no symbol"]);

    let huge = format!("position(\"domineering\", \"{HUGE_BOARD}\")");
    desk.write("b.txt", format!("let g = 1\ncool(g, 1)\n{huge}\n"));
    assert_eq!(desk.lines("query b.txt --count --memory 64M"), ["2"]);
    for wrong in ["1/3", "cool(h, 1)", "{1|"] {
        desk.write("b.txt", format!("*\n{wrong}\n"));
        desk.fails("query b.txt --count", 2, &["line 2"]);
    }
}

#[test]
fn a_limit_stops_a_list_of_several_blocks_at_the_same_row() {
    let desk = Desk::new();
    desk.write("a.txt", format!("{}.|.\n{HUGE_BOARD}\n?\n", "..\n".repeat(8200)));
    let query = "query a.txt --ruleset domineering --memory 200M --select line,game";
    assert_eq!(desk.lines(&format!("{query} --limit 8201")).last().unwrap(), "8201 1");
    desk.write("a.txt", format!("{}.|.\n{HUGE_BOARD}\n", "..\n".repeat(8191)));
    assert_eq!(desk.lines(&format!("{query} --order cells --limit 1")), ["1 -1"]);
    // The third block is read along with the second, and its bad line comes after the limit.
    let zeros = "0\n".repeat(8192);
    desk.write("b.txt", format!("{zeros}*\n{zeros}*\n{{\n*\n"));
    assert_eq!(desk.lines("query b.txt --where 'game = *' --limit 2 --select line").len(), 2);
    desk.fails("query b.txt --where 'game = *' --limit 3", 2, &["line 16387"]);
}

#[test]
fn what_is_no_game_is_never_taken_for_zero() {
    let desk = Desk::with("day2");
    let database = Database::open(desk.path("data/day2")).unwrap();
    for text in ["none", "None", "atomic_weight(+-1)", "none + 1"] {
        for flags in ["--db data/day2", ""] {
            desk.fails(&format!("show '{text}' {flags}"), 2, &["this is none"]);
        }
        assert!(database.find(text).is_err(), "{text}");
    }
    for flags in ["--players 3", "--misere dicotic"] {
        desk.fails(&format!("show none {flags}"), 2, &["this is none"]);
    }
    desk.fails("eval '1 > 0' --select nodes", 2, &["expected a game"]);
}

#[test]
fn the_cells_of_a_region_are_what_max_cells_bounds() {
    let desk = Desk::new();
    for (ruleset, counted) in [
        ("clobber", "xo"),
        ("snort", ".xo"),
        ("col", ".xo"),
        ("amazons", ".xo"),
        ("node-kayles", "."),
        ("domineering", "."),
    ] {
        let job = format!("ruleset = '{ruleset}'; board = '2x3'; regions = true");
        desk.job("bounded", &format!("{job}; max_cells = 3"));
        desk.job("kept", &format!("{job}; keep = 'cells <= 3'"));
        desk.ok(&format!("run bounded.toml --out {ruleset}"));
        let [stored, made, kept] = [ruleset, "bounded.toml", "kept.toml"]
            .map(|source| desk.lines(&format!("query {source} --select position,cells")));
        assert!(stored == made && made == kept, "{ruleset}");
        for row in &stored {
            let (position, cells) = row.split_once(' ').unwrap();
            assert_eq!(position.matches(|it| counted.contains(it)).count().to_string(), cells);
        }
        let sizes = desk.rows(&format!("query {ruleset} --by cells"));
        assert_eq!(sizes.iter().map(|row| &row["cells"]).join(" "), "1 2 3", "{ruleset}");
    }
}

#[test]
fn a_source_that_has_changed_no_longer_has_its_fingerprint() {
    let desk = Desk::with("day2");
    let engine = Engine::new();
    let open = |name: &str| engine.open(desk.path(name), &Opening::new()).unwrap();
    let pairs = || engine.product(open("data/day2"), &[("h", &*open("a.csv"))]).unwrap();
    let complaint = |made: &Fingerprint, source: Box<dyn Source>| {
        made.check(&*source).err().map(|error| error.to_string()).unwrap_or_default()
    };
    desk.write("a.csv", "game,n\n*,1\n");
    desk.job("job", "day = 1");
    let [file, folder, job] = ["a.csv", "data/day2", "job.toml"].map(open);
    let [file, folder, job, product] =
        [file, folder, job, pairs()].map(|source| source.fingerprint().unwrap());
    desk.ok("pack data/day2");
    desk.write("a.csv", "game,n\r\n*,1\r\n");
    assert_eq!(complaint(&folder, open("data/day2")) + &complaint(&product, pairs()), "");
    for changed in ["game,n\n*,2\n", "game,m\n*,1\n", "game,n\n0,1\n", "game,n\n"] {
        desk.write("a.csv", changed);
        assert!(complaint(&file, open("a.csv")).contains("a.csv has changed"), "{changed}");
        assert!(complaint(&product, pairs()).contains("a.csv has changed"), "{changed}");
    }
    desk.job("job", "day = 1; keep = 'number'");
    assert!(complaint(&job, open("job.toml")).contains("has changed"));
    std::fs::remove_dir_all(desk.path("data/day2")).unwrap();
    desk.ok("run job.toml --out data/day2");
    assert!(complaint(&folder, open("data/day2")).contains("day2 has changed"));
}

#[test]
fn a_table_from_a_program_has_no_title_and_no_comments() {
    let engine = Engine::new();
    let rows = |csv: &str| {
        let list = Opening::new().table("the frame", csv.as_bytes(), &engine)?;
        engine.query(&list, &Query::new().select("line"))?.rows(&Store::new())
    };
    assert_eq!(rows("\"two\nlines\",game\n#1,*\n,0\n").unwrap().len(), 2);
    for (csv, cause) in [
        ("n,game\n#1,\n", "line 2: this row has no game"),
        ("n,game\n,\n", "line 2: this row has no game"),
        ("title\nn,game\n1,*\n", "the frame has no column `game`"),
    ] {
        assert!(rows(csv).unwrap_err().to_string().contains(cause), "{csv}");
    }
}

#[test]
fn quantities_are_put_in_order_only_if_their_text_has_the_order_of_their_numbers() {
    let desk = Desk::new();
    for cells in ["9s|10s", "2x9|2x10", "9:00|10:00", "9 days|10 days", "2x10|3x1|2x9"] {
        write_column(&desk, ',', cells);
        desk.fails("query a.csv --select 'max(n)'", 2, &["cannot be put in order", "on line 3"]);
    }
    for (cells, greatest) in [("3x3|2x4", "3x3"), ("3+9|3+10", "3+10"), ("10s|9s|switch", "switch")]
    {
        write_column(&desk, ',', cells);
        assert_eq!(desk.rows("query a.csv --select 'max(n)'")[0]["max(n)"], greatest);
    }
}

#[test]
fn a_label_called_id_does_not_choose_the_sorted_rows() {
    let desk = Desk::new();
    desk.write("ids.csv", "game,id,w\n1,2,3\n2,0,2\n3,1,1\n");
    assert_eq!(desk.lines("query ids.csv --order w --limit 1 --select game,w"), ["3 1"]);
}
