//! `plot` and `export`, from the command line.

use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::support::Desk;

#[test]
fn every_figure_is_written_in_each_format() {
    let desk = Desk::with("day3 players3-numbers-day5");
    for figure in [
        "thermograph '{2||0|-1}' -1/2",
        "tree '{1|^*}'",
        "tree --players 3 '{0|{0||}|}'",
        "hasse data/day3 --where 'birthday <= 2'",
        "hasse 0 '*' ^ -1",
        "histogram data/day3 --by temperature",
        "plane 'lead(3, 1/2)'",
        "plane data/players3-numbers-day5",
    ] {
        for (file, end) in [("a.svg", "</svg>"), ("a.tex", "\\end{tikzpicture}")] {
            desk.ok(&format!("plot {figure} --out {file}"));
            assert!(desk.read(file).trim_end().ends_with(end), "{figure}");
        }
    }
    desk.ok("plot hasse data/day3 --where 'birthday <= 2' --out a.dot");
    assert_eq!(
        [desk.read("a.dot").matches("[label=").count(), desk.read("a.dot").matches(" -- ").count()],
        [22, 36]
    );
    let before = desk.files("");
    desk.fails("plot hasse data/day3 --out a.svg", 2, &["limit"]);
    desk.fails("plot thermograph 1 --out a.png", 2, &[".svg"]);
    desk.fails("plot plane '{0|0|}' --out a.svg", 2, &["players 1 and 2"]);
    desk.fails("plot plane data/day3 --out a.svg", 2, &["three players"]);
    desk.fails("plot tree 1 --out nowhere/a.svg", 1, &["nowhere/a.svg"]);
    assert!(desk.files("") == before);
}

#[test]
fn every_figure_fits_a_page_and_takes_a_width() {
    let desk = Desk::with("day3 dicotic-day4");
    let size = |line: &str| {
        let finished = desk.ok(&format!("plot {line} --out a.svg"));
        let svg = desk.read("a.svg");
        let length = |name: &str| {
            let value = svg.split(&format!(" {name}=\"")).nth(1).unwrap();
            value.split("pt").next().unwrap().parse::<f64>().unwrap()
        };
        (length("width"), length("height"), finished.err)
    };
    for figure in [
        "thermograph '{2||0|-1}' '{9|-7}'",
        "tree '+-{0,{{2|0},2+Tiny(2)|{2|0},Miny(2)}}'",
        "tree '*6' --merge",
        "hasse data/dicotic-day4 --where 'birthday <= 3'",
        "histogram data/day3 --by mean",
        "plane 'lead(3, 1/2)'",
    ] {
        let (width, height, remarks) = size(figure);
        assert!(width <= 340.0 && height <= 480.0 && !remarks.contains("warning"), "{figure}");
        for (flag, points) in [("10cm", 284.53), ("500", 500.0)] {
            let width = size(&format!("{figure} --width {flag}")).0;
            assert!((0.97 * points..=points).contains(&width), "{figure}: {width}");
        }
    }
    let (width, _, remarks) = size("tree '*5'");
    assert!(width <= 340.0 && remarks.contains("not legible") && remarks.contains("--merge"));
    let room = remarks.split("room with ").nth(1).unwrap().lines().next().unwrap();
    assert!(!size(&format!("tree '*5' {room}")).2.contains("warning"));
    desk.fails("plot tree 1 --width 12 --out a.svg", 2, &["12cm"]);
}

#[test]
fn names_are_text_unless_they_are_said_to_be_latex() {
    let desk = Desk::new();
    let plot = "plot thermograph +-1 +-2 --name '$G_1$' --name a_b --out a.tex";
    desk.ok(plot);
    assert!(desk.read("a.tex").contains(r"${\$}$G\_1"));
    desk.ok(&format!("{plot} --raw-latex --lowest-temperature -1/2"));
    assert!(desk.read("a.tex").contains("{$G_1$}") && desk.read("a.tex").contains(r"{a\_b}"));
    desk.fails(&format!("{plot} --name H"), 2, &["3 of 2"]);
    desk.fails(&format!("{plot} --lowest-temperature -2"), 2, &["at least -1"]);
}

#[test]
fn dot_names_each_node_by_its_row() {
    let desk = Desk::with("day3 forms-day2");
    let rows = "data/day3 --where 'temperature = 3/2'";
    desk.ok(&format!("plot hasse {rows} --out a.dot"));
    for row in desk.rows(&format!("query {rows} --select id,game --notation unicode")) {
        let node = format!("  {0} [label=\"{1}\", id=\"{0}\"];", row["id"], row["game"]);
        assert!(desk.read("a.dot").contains(&node), "{node}");
    }
    desk.ok("plot hasse data/forms-day2 --out a.dot");
    let zeros = desk.lines("query data/forms-day2 --where 'canonical(game) = 0' --select id");
    assert!(desk.read("a.dot").contains(&format!("  0 [label=\"0\", id=\"{}\"]", zeros.join(","))));
}

#[test]
fn a_histogram_is_refused_before_its_bars_fill_memory() {
    let desk = Desk::with("dicotic-day4");
    desk.fails(
        "plot histogram data/dicotic-day4 --by game --memory 64M --out a.svg",
        2,
        &["200 bars"],
    );
}

/// `canonical(game)` builds each game and prints it, while `game` is put together from its sides.
#[test]
fn a_game_spelled_from_its_sides_is_spelled_as_ever() {
    let desk = Desk::with("day3 day4-1x1");
    desk.job("symmetric", "day = 4; family = 'dicotic'; max_options = 2");
    desk.ok("run symmetric.toml");
    for (database, notation) in
        [("day3", "cgsuite"), ("day3", "unicode"), ("symmetric", "latex"), ("day4-1x1", "ascii")]
    {
        let column = |column| {
            desk.lines(&format!("query data/{database} --select {column} --notation {notation}"))
        };
        assert!(column("game") == column("canonical(game)"), "{database} {notation}");
    }
}

#[test]
fn an_export_holds_the_rows_of_the_query() {
    let desk = Desk::with("day4-1x1");
    let rows = "data/day4-1x1 --select id,game,temperature --where 'mean >= 0'";
    desk.ok(&format!("export {rows} --out rows.parquet"));
    let reader =
        SerializedFileReader::new(std::fs::File::open(desk.path("rows.parquet")).unwrap()).unwrap();
    let spell = |row: parquet::record::Row| {
        let cells: Vec<String> = row
            .get_column_iter()
            .take(3)
            .map(|(_, cell)| cell.to_string().replace('"', ""))
            .collect();
        cells.join(" ")
    };
    let exported: Vec<String> =
        reader.get_row_iter(None).unwrap().map(Result::unwrap).map(spell).collect();
    assert!(exported == desk.lines(&format!("query {rows}")));
}
