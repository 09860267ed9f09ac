//! The column `nim_value`, in each kind of source.

use itertools::Itertools;

use crate::support::Desk;

#[test]
fn nim_values_agree_with_comparisons_in_stored_unstored_and_counted_jobs() {
    let desk = Desk::new();
    let jobs = [
        "day = 3",
        "day = 3; family = 'dicotic'",
        "day = 3; family = 'reduced'",
        "day = 5; family = 'numbers'",
        "day = 4; max_options = [1, 1]",
        "day = 2; family = 'forms'",
        "day = 3; family = 'impartial'",
        "ruleset = 'cram'; board = '3x3'",
        "ruleset = 'domineering'; board = '3x3'",
    ];
    for (number, job) in jobs.into_iter().enumerate() {
        desk.job(&format!("job{number}"), job);
        desk.ok(&format!("run job{number}.toml --out db{number}"));
        let equal_to = |n| (n, desk.count(&format!("db{number}"), &format!("game = *{n}")));
        let found = (0..5).map(equal_to).filter(|&(_, count)| count > 0);
        let expected = found.map(|(n, count)| format!("{n} {count}")).collect_vec();
        for source in [format!("db{number}"), format!("job{number}.toml")] {
            let mut groups = desk.lines(&format!("query {source} --by nim_value"));
            groups.retain(|group| !group.starts_with('-'));
            assert_eq!(groups, expected, "{job}: {source}");
        }
    }
}

#[test]
fn nim_values_are_counted_kept_and_typed() {
    let desk = Desk::new();
    assert_eq!(desk.lines("count day3 --by nim_value"), ["0 1", "1 1", "2 1", "3 1", "- 1470"]);
    desk.job("whole", "day = 4");
    desk.fails("count whole.toml --by nim_value", 2, &["`nim_value` cannot be counted"]);
    desk.job("kept", "day = 3; keep = 'nim_value >= 2'");
    assert_eq!(desk.lines("query kept.toml --select game"), ["*2", "*3"]);
    let typed = "eval '*5000000000' '1*' '{*|*}' --select 'nim_value, nim_value(game + *)'";
    assert_eq!(desk.lines(typed), ["5000000000 5000000001", "- -", "0 1"]);
    let kayles = desk.lines("eval --ruleset 'octal(0.77)' 1 2 3 4 5 6 --select nim_value");
    assert_eq!(kayles, ["1", "2", "3", "1", "4", "3"]);
    desk.fails("eval --misere all '*' --select nim_value", 2, &["belongs to normal play"]);
    desk.fails("eval --players 3 0 --select nim_value", 2, &["only to two-player games"]);
}

#[test]
fn a_users_own_nim_value_keeps_its_meaning() {
    let desk = Desk::new();
    desk.job("day1", "day = 1");
    desk.write("claims.csv", "game,nim_value\n*2,7\n*3,3\n");
    let wrong = "--where 'nim_value != nim_value(game)' --select 'nim_value, nim_value(game)'";
    assert_eq!(desk.lines(&format!("query claims.csv {wrong}")), ["7 2"]);
    assert_eq!(desk.rows("query claims.csv")[0]["nim_value"], "7");
    assert_eq!(desk.count("day1.toml --with nim_value=day1.toml", "game = nim_value"), 4);
    desk.write("named.txt", "let nim_value = 5\n*2\n");
    assert_eq!(desk.lines("query named.txt --select 'nim_value, nim_value(game)'"), ["5 2"]);
    assert_eq!(desk.lines("eval 'let nim_value = 5' 'nim_value + 1' --select game"), ["6"]);
}
