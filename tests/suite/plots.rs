//! Sequences, grids and trees of boards, and tables that are set for a paper.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::support::Desk;

/// A file of games that are all 0, with these labels beside them.
fn labels(desk: &Desk, header: &str, rows: impl Iterator<Item = String>) {
    let rows = rows.map(|row| format!("0,{row}\n")).join("");
    desk.write("rows.csv", format!("game,{header}\n{rows}"));
}

fn texts(svg: &str) -> Vec<&str> {
    let lines = svg.lines().filter_map(|line| line.strip_suffix("</text>"));
    lines.map(|line| line.split_once('>').unwrap().1).collect()
}

/// The whole numbers in a text.
fn numbers(text: &str) -> Vec<i64> {
    let words = text.split(|letter: char| !letter.is_ascii_digit() && letter != '-');
    words.filter_map(|word| word.parse().ok()).collect()
}

/// The colour of each cell of the first mosaic in an SVG file.
fn svg_cells(svg: &str) -> BTreeMap<(i64, i64), &str> {
    let mosaic = svg.split("</g>").next().unwrap();
    let mut cells = BTreeMap::new();
    for path in mosaic.lines().filter_map(|line| line.strip_prefix("<path fill=\"#")) {
        let (colour, outlines) = path.split_once('"').unwrap();
        for (x, y, width, _, _) in numbers(outlines).into_iter().tuples() {
            cells.extend((x..x + width).map(|x| ((x, y), colour)));
        }
    }
    cells
}

/// The same for TikZ, in which each tile is placed from the end of the last.
fn tikz_cells(tikz: &str) -> BTreeMap<(i64, i64), String> {
    let mosaic = tikz.split("\n};").next().unwrap();
    let mut cells = BTreeMap::new();
    let mut end = 0;
    for group in mosaic.split("{\\color{").skip(1) {
        let (ink, tiles) = group.split_once('}').unwrap();
        let definition = tikz.split(&format!("{{{ink}}}{{RGB}}")).nth(1).unwrap();
        let channels = numbers(definition.lines().next().unwrap());
        let colour = channels.iter().map(|channel| format!("{channel:02x}")).join("");
        for (gap, width, _, y) in numbers(tiles).into_iter().tuples() {
            cells.extend((end + gap..end + gap + width).map(|x| ((x, y), colour.clone())));
            end += gap + width;
        }
    }
    cells
}

#[test]
fn a_grid_has_each_cell_in_the_colour_of_its_value() {
    let desk = Desk::new();
    let value = |(a, b): (i64, i64)| ((a / 3) ^ b) % 40;
    let cells = (0..256).cartesian_product(0..250).filter(|(a, b)| a != b).collect_vec();
    labels(&desk, "a,b,nv", cells.iter().map(|&(a, b)| format!("{a},{b},{}", value((a, b)))));
    desk.ok("plot grid rows.csv --x a --y b --colour nv --out a.svg");
    desk.ok("plot grid rows.csv --x a --y b --color nv --out a.tex");
    let svg = desk.read("a.svg");
    let drawn = svg_cells(&svg);
    assert!(drawn.keys().eq(&cells));
    let pairs = drawn.iter().map(|(&cell, colour)| (value(cell), colour)).unique();
    assert_eq!([pairs.count(), drawn.values().unique().count()], [40, 40]);
    assert!(
        tikz_cells(&desk.read("a.tex"))
            .iter()
            .map(|(at, it)| (at, &**it))
            .eq(drawn.iter().map(|(at, it)| (at, *it)))
    );
}

#[test]
fn a_grid_keeps_the_gaps_between_whole_numbers_and_says_when_it_cannot() {
    let desk = Desk::new();
    labels(&desk, "a,b", ["10,1", "20,2", "50,100000"].into_iter().map(String::from));
    desk.ok("plot grid rows.csv --x a --y b --colour outcome --out a.svg");
    let svg = desk.read("a.svg");
    assert_eq!(svg_cells(&svg).into_keys().collect_vec(), [(0, 0), (1, 1), (4, 2)]);
    assert!(texts(&svg).ends_with(&["a", "b (not to scale)", "outcome", "P"]), "{svg}");
}

#[test]
fn a_grid_refuses_what_it_cannot_show() {
    let desk = Desk::new();
    let grid = "plot grid day3 --x birthday --y integer --out a.svg";
    desk.fails(
        &format!("{grid} --colour outcome"),
        2,
        &["birthday is 1 and integer is true", "L and R", "--where"],
    );
    desk.fails(&format!("{grid} --colour mean,outcome"), 2, &["--colour takes one"]);
    desk.fails(
        "plot grid day2 --x game --y 0 --colour game --out a.svg",
        2,
        &["22 values", "tell 9"],
    );
    desk.fails("plot grid day3 --x game --y 0 --colour mean --out a.svg", 2, &["limit is 200"]);
    labels(&desk, "a", (0..400).map(|a| a.to_string()));
    let pairs = "rows.csv --with h=rows.csv --x a --y 'a(h)'";
    desk.fails(&format!("plot grid {pairs} --colour 0 --out a.svg"), 2, &["102,400 cells"]);
    desk.fails(&format!("plot sequence {pairs} --out a.svg"), 2, &["100,000 points"]);
    assert!(!desk.path("a.svg").exists());
}

#[test]
fn a_sequence_leaves_no_row_out() {
    let desk = Desk::new();
    desk.write("rows.csv", "game,n,name\n1,1,<b>\n+-1,2,5%\n+-2,2,5%\n{1|0},3,\n");
    desk.ok("plot sequence rows.csv --x n --y temperature --out a.svg");
    let svg = desk.read("a.svg");
    assert_eq!(svg.matches("<circle").count(), 4);
    assert_eq!(texts(&svg).join(" "), "1 2 3 −∞ 1/2 3/4 1 5/4 3/2 7/4 2 n temperature");
    desk.ok("plot sequence rows.csv --x n --y name --out a.svg");
    assert!(texts(&desk.read("a.svg")).ends_with(&["5%", "&lt;b&gt;", "none", "n", "name"]));
    desk.ok("plot sequence rows.csv --x outcome --y game --out a.tex");
    let tikz = desk.read("a.tex");
    assert!(tikz.contains(r"{$\mathcal{N}$}") && tikz.contains(r"\mid"), "{tikz}");
}

#[test]
fn games_that_are_numbers_are_drawn_as_those_numbers() {
    let desk = Desk::new();
    let plot = |y: &str| {
        desk.ok(&format!(
            "plot sequence day3 --where number --x birthday --y '{y} as y' --out a.svg"
        ));
        desk.read("a.svg")
    };
    assert_eq!(plot("game"), plot("mean"));
}

#[test]
fn a_tree_of_boards_has_every_move_and_every_value() {
    let desk = Desk::new();
    let drawn = |line: &str| {
        desk.ok(&format!("plot tree --boards {line} --out a.svg"));
        texts(&desk.read("a.svg")).join(" ")
    };
    // Each of Left's two moves leaves her another, and so does each of Right's.
    assert_eq!(drawn("--ruleset domineering '..|..'"), "0 1 0 1 0 −1 0 −1 ±1");
    assert_eq!(drawn("--ruleset domineering '..|..' --depth 1"), "1 1 −1 −1 ±1");
    assert_eq!(drawn("--ruleset domineering '..|..' --merge"), "0 1 1 −1 −1 ±1 Left Right");
    // The heap 1 is reached after one move and after two, and has its moves only the first time.
    let heaps = drawn("--ruleset 'subtraction(1,2|5)' 3 --depth 2");
    let heaps = heaps.split(' ').step_by(2).sorted().join(" ");
    assert_eq!(heaps, "0 0 1 1 2 3");
    desk.fails(
        "plot tree --boards --ruleset cram '....|....|....|....' --out a.svg",
        2,
        &["--depth"],
    );
    desk.fails("plot tree --boards 1 --out a.svg", 2, &["--ruleset"]);
}

#[test]
fn long_games_get_names_only_in_tables_for_people() {
    let desk = Desk::new();
    desk.write("rows.csv", "game,n\n{3||2|1},1\n*,2\n{5|1},3\n{3||2|1},4\n");
    let query = "query rows.csv --select game --abbreviate 5";
    assert_eq!(desk.ok(query).out, "game\n-----\nG1\n*\n{5|1}\nG1\n\nG1 = {3||2|1}\n");
    assert!(
        desk.ok(&format!("{query} --format markdown")).out.ends_with("\n- G1 = {3\\|\\|2\\|1}\n")
    );
    assert_eq!(desk.lines(query)[0], "{3||2|1}");
    let table = "table rows.csv --rows n --columns outcome --cell game --abbreviate 7";
    let latex = desk.ok(&format!("{table} --format latex")).out;
    assert_eq!([latex.matches("G_{1}").count(), latex.matches(r"\parallel").count()], [3, 1]);
}

#[test]
fn outcomes_are_calligraphic_where_games_are_mathematics() {
    let desk = Desk::new();
    desk.write("rows.csv", "game,name\n*,N\n");
    let count = |line: &str| desk.ok(line).out.matches(r"$\mathcal{N}$").count();
    let query = "query rows.csv --select outcome,name";
    assert_eq!(count(&format!("{query} --format latex")), 1);
    assert_eq!(count(&format!("{query} --format markdown --notation latex")), 1);
    assert_eq!(count(&format!("{query} --format latex --notation ascii")), 0);
    assert_eq!(desk.lines(&format!("{query} --notation latex")), ["N N"]);
    assert_eq!(
        count("table rows.csv --rows outcome --columns outcome --cell outcome --format latex"),
        3
    );
}

#[test]
fn only_a_parameter_itself_is_in_italics() {
    let desk = Desk::new();
    let family = "--ruleset kayles n --for n=0..3";
    let table = desk.ok(&format!("query {family} --select 'n,n+1,cells' --format latex")).out;
    assert!(table.contains("\n$n$ & n+1 & cells \\\\\n"), "{table}");
    desk.ok(&format!("plot sequence {family} --x n --y nim_value --out a.tex"));
    assert!(desk.read("a.tex").contains("{$n$}") && desk.read("a.tex").contains(r"{nim\_value}"));
}

#[test]
fn a_lettered_cell_shows_its_letter_and_a_sum_its_signs() {
    let desk = Desk::new();
    desk.write("letters.toml", "[rules]\nname = 'letters'\nsymbols = '.xoag'\nleft = ['xa -> .x']");
    desk.ok("plot board --ruleset letters.toml 'xa|g. + oa + x' --out a.svg");
    assert_eq!(texts(&desk.read("a.svg")), ["a", "g", "+", "a", "+", "0"]);
}

#[test]
fn a_b_file_has_consecutive_whole_terms_and_nothing_else() {
    let desk = Desk::new();
    assert_eq!(desk.ok("count day3 --by birthday --format bfile").out, "0 1\n1 3\n2 18\n3 1452\n");
    desk.write("rows.csv", "game,n\n-3,-1\n2,0\n1/2,1\n7,2\n");
    let query = "query rows.csv --format bfile";
    let cut_short = desk.fails(&format!("{query} --select n,mean"), 2, &["1/2 where `n` is 1"]);
    assert_eq!(cut_short.out, "-1 -3\n0 2\n");
    desk.fails(&format!("{query} --select n,mean --where integer"), 2, &["from 0 to 2"]);
    desk.fails(&format!("{query} --select n,n --order 'n desc'"), 2, &["from 2 to 1"]);
    desk.fails(&format!("{query} --select n"), 2, &["two columns", "--select"]);
    desk.fails(&format!("{query} --select n,outcome"), 2, &["`outcome`"]);
    desk.fails("table day2 --rows birthday --columns 0 --format bfile", 2, &["two keys"]);
}
