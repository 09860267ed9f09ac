//! Pairs and tuples, against the same questions put to one tuple at a time.

use itertools::Itertools;

use crate::support::Desk;

#[test]
fn every_shortcut_for_pairs_agrees_with_evaluating_each_pair() {
    let desk = Desk::new();
    let games = desk.lines("query day2 --select game");
    let pairs = games.iter().cartesian_product(&games).collect_vec();
    for condition in [
        "game <= h",
        "h < game",
        "game > h and temperature(h) >= 0 and birthday = 2",
        "game >= h or game != -h",
        "game != h and h = h and confused(game, h)",
        "compare(h, game) = greater",
        "mean(h) != 0 and mean/mean(h) > 1",
        "any(x in options: x >= h) and any(x in options(h): number(x))",
        "temperature(game + h) < temperature",
    ] {
        let alone = condition
            .replace("game", "g")
            .replace("temperature(", "T(")
            .replace("mean/", "mean(g)/");
        let alone = alone.replace("temperature", "T(g)").replace("T(", "temperature(");
        let alone = alone.replace("birthday", "birthday(g)").replace("options:", "options(g):");
        let lines = pairs.iter().map(|(g, h)| format!("let g = {g}\nlet h = {h}\n{alone}\n"));
        desk.write("alone.txt", lines.collect::<String>());
        let truths = desk.lines("eval --file alone.txt");
        let holding = pairs.iter().zip(&truths).filter(|(_, truth)| *truth == "true");
        let expected = holding.map(|((g, h), _)| format!("{g} {h}")).collect_vec();
        let ask = |flags: String| desk.lines(&format!("query day2 --with h=day2 {flags}"));
        assert!(!expected.is_empty(), "{condition}");
        assert_eq!(ask(format!("--where '{condition}'")), expected, "{condition}");
        assert_eq!(ask(format!("--select '{condition}'")), truths, "{condition}");
    }
}

#[test]
fn tuples_come_in_order_across_blocks_and_have_each_source_s_columns() {
    let desk = Desk::new();
    desk.write("k.csv", "name,game\nup,^\nhalf,1/2\nstar,*\n");
    let product = "query day3 --with h=day2 --with k=k.csv";
    let found = desk.lines(&format!("{product} --select 'id,id(h),k.name' --threads 3"));
    let expected = itertools::iproduct!(0..1474, 0..22, ["up", "half", "star"]);
    assert!(found.iter().cloned().eq(expected.map(|(g, h, k)| format!("{g} {h} {k}"))));
    assert_eq!(
        desk.lines(&format!("{product} --where 'game + h + k = 1/2*' --limit 1")),
        ["0 * 1/2"]
    );
    let relations = desk.lines("query day3 --with h=day3 --by 'compare(game, h)'");
    let count = |line: &String| line.split_once(' ').unwrap().1.parse::<u64>().unwrap();
    let [confused, equal, greater, less] = relations.iter().map(count).collect_array().unwrap();
    assert_eq!([equal, greater, confused + equal + 2 * less], [1474, less, 2_172_676]);
    assert_eq!(desk.count("day3 --with h=day3", "game < h"), less);
    desk.write("forms.txt", "{0||}\n{|0|}\n");
    desk.job("three", "players = 3; day = 1");
    assert_eq!(desk.count("three.toml --with h=forms.txt", "game = h"), 2);
}

#[test]
fn what_cannot_be_paired_is_refused() {
    let desk = Desk::new();
    desk.fails("query day4-1x1 --with h=day4-1x1", 2, &["147,406 x 147,406 = 21,728,528,836"]);
    desk.fails("query day2 --with v=day2", 2, &["`v` cannot name"]);
    desk.fails("query day2 --with h=day2 --with H=day2", 2, &["`H` cannot name"]);
    desk.fails("query day2 --with day2", 2, &["h=day2"]);
    desk.fails("query day2 --with h=players3-day2", 2, &["3 players"]);
    desk.fails("query day2 --with h=day2 --select 'mean/mean(h)'", 2, &["game = 0, h = 0"]);
    desk.write("bad.txt", "*\n{\n");
    desk.fails("query day2 --with h=bad.txt", 2, &["bad.txt, line 2"]);
    desk.fails("query bad.txt --with h=day2 --count", 2, &["bad.txt, line 2"]);
    desk.write("none.txt", "");
    assert_eq!(desk.lines("query day2 --with h=none.txt --count"), ["0"]);
}

#[test]
fn a_table_can_hold_a_value_or_an_aggregate_in_each_cell() {
    let desk = Desk::new();
    desk.write("a.txt", "1\n*\n0\n");
    let table = "table a.txt --with h=a.txt --rows game --columns h --cell 'game + h'";
    assert_eq!(
        desk.ok(&format!("{table} --format csv")).out,
        "game,*,0,1\n*,0,*,1*\n0,*,0,1\n1,1*,1,2\n"
    );
    let latex = desk.ok(&format!("{table} --format latex")).out;
    assert!(
        latex.contains(r"\multicolumn{3}") && latex.matches(r"\midrule").count() == 1,
        "{latex}"
    );
    let table = "table day2 --rows birthday --columns number --cell";
    assert_eq!(desk.lines(&format!("{table} 'max(mean)'")), ["0 - 0", "1 0 1", "2 1 2"]);
    desk.fails(&format!("{table} mean"), 2, &["several values", "max(mean)"]);
}
