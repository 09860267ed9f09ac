//! `floor`, `ceil` and `mod`.

use itertools::Itertools;

use crate::support::Desk;

#[test]
fn rounding_agrees_with_a_search_among_twelfths() {
    let desk = Desk::new();
    let pairs = (-26..=26_i32).cartesian_product([-24, -12, -5, 1, 8, 12, 36_i32]).collect_vec();
    let lines = pairs.iter().map(|(x, m)| format!("0,{x},{m}\n")).join("");
    desk.write("pairs.csv", format!("game,x,m\n{lines}"));
    let expected = pairs.iter().map(|&(x, m)| {
        let floor = (-3..=3).rfind(|n| 12 * n <= x).unwrap();
        let ceil = (-3..=3).find(|n| 12 * n >= x).unwrap();
        let mut remainders = (0..m.abs()).map(|size| size * m.signum());
        let remainder = remainders.find(|remainder| (x - remainder) % m == 0).unwrap();
        format!("{floor} {ceil} {remainder} {remainder}")
    });
    let expected = expected.collect_vec();
    let select = "floor(x/12), ceil(x/12), mod(x, m), 12 * mod(x/12, m/12)";
    for play in ["", "--players 3", "--misere all"] {
        assert_eq!(desk.lines(&format!("query pairs.csv {play} --select '{select}'")), expected);
    }
}

#[test]
fn rounding_is_exact_at_any_size_and_gives_integers() {
    let desk = Desk::new();
    let answer = |select: &str| desk.lines(&format!("eval 0 --select '{select}'")).remove(0);
    assert_eq!(
        answer("mod(10^30, 7), mod(-(10^30), 7), mod(1, -(10^20))"),
        "1 6 -99999999999999999999"
    );
    assert_eq!(
        answer("floor(-(10^20)/3), ceil(10^20/3)"),
        "-33333333333333333334 33333333333333333334"
    );
    assert_eq!(answer("floor(temperature), ceil(inf), mod(temperature, 2)"), "- - -");
    // JSON has integers as numbers, and other exact numbers as text.
    let select = "floor(5/2) as a, ceil(5/2) as b, mod(7, 4) as c, mod(7/2, 1/2) as d";
    let typed = desk.ok(&format!("eval 0 --select '{select}' --format jsonl")).out;
    assert_eq!(typed.trim(), r#"{"a":2,"b":3,"c":3,"d":"0"}"#);
    desk.fails("eval 'mod(1, 0)'", 2, &["the modulus is zero"]);
    desk.fails("eval 'mod(1, inf)'", 2, &["expected a finite number"]);
    desk.fails("eval 'floor(*)'", 2, &["does not equal one"]);
}
