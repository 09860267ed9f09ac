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
