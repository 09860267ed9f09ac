//! Periods, and that one is called proved only by a theorem.

use rand::RngExt;

use crate::support::{Desk, pick, random, reference};

#[test]
fn published_periods_are_proved() {
    let desk = Desk::new();
    for row in reference("periods") {
        let found = desk.rows(&format!("period --ruleset '{}'", row["ruleset"]));
        let expected = format!("{} {} 0 true", row["period"], row["preperiod"]);
        assert_eq!(pick(&found, "period,preperiod,saltus,proved"), [expected]);
    }
}

#[test]
fn a_proof_needs_all_the_terms_of_its_theorem() {
    let desk = Desk::new();
    for (arguments, expected) in [
        // Guy and Smith need Kayles up to 2*71 + 2*12 + 2 - 1.
        ("--ruleset kayles n --for n=0..167", "12 71 0 true 167"),
        ("--ruleset kayles n --for n=0..166", "12 71 0 false 166"),
        ("--ruleset kayles n --for n=0..400 --of outcome", "1 1 0 false 400"),
        ("--ruleset kayles n+1 --for n=0..400", "12 71 0 false 400"),
        ("--ruleset kayles n --for n=0..20", "- - - false 20"),
        ("--ruleset 'subtraction(30)' n --for n=0..29", "1 0 0 false 29"),
        ("--ruleset nim n --for n=5..40", "1 5 1 false 40"),
        ("'{n|n-1}' --for n=1..9", "1 1 1 false 9"),
    ] {
        assert_eq!(desk.lines(&format!("period {arguments}")), [expected], "{arguments}");
    }
    desk.fails("period --ruleset kayles n --for n=1,3,5", 2, &["one row for each `n`"]);
    desk.fails("period --ruleset clobber", 2, &["neither is given"]);
}

#[test]
fn a_proved_period_goes_on_far_past_its_proof() {
    let desk = Desk::new();
    let random = &mut random(5);
    let mut proved = 0;
    for round in 0..45 {
        let [a, b, c, d] = [(); 4].map(|()| random.random_range(1..8));
        let (ruleset, of) = match round % 3 {
            0 => (format!("octal(0.{a}{b})"), "nim_value"),
            1 => (format!("subtraction({a},{b}|{c},{d})"), "outcome"),
            _ => (format!("subtraction({a},{b},{c})"), "nim_value"),
        };
        let last = random.random_range(5..60);
        let row =
            &desk.rows(&format!("period --ruleset '{ruleset}' n --for n=0..{last} --of {of}"))[0];
        if row["proved"] == "true" {
            let [period, start] =
                ["period", "preperiod"].map(|it| row[it].parse::<usize>().unwrap());
            let terms =
                desk.lines(&format!("query --ruleset '{ruleset}' n --for n=0..300 --select {of}"));
            assert_eq!(terms[start..terms.len() - period], terms[start + period..], "{ruleset}");
            assert!(start == 0 || terms[start - 1] != terms[start - 1 + period], "{ruleset}");
            proved += 1;
        }
    }
    assert!(proved > 20, "{proved}");
}

#[test]
fn nothing_is_proved_of_terms_that_belong_to_different_games() {
    let desk = Desk::new();
    for ruleset in ["octal(0.n)", "subtraction(2,n)", "subtraction(2,(2n+a))"] {
        let found = desk.rows(&format!("period --ruleset '{ruleset}' n --for a=1 --for n=1..5"));
        assert_eq!(found[0]["proved"], "false", "{ruleset}");
    }
}

#[test]
fn a_stored_family_has_a_period() {
    let desk = Desk::new();
    desk.job("kayles", "ruleset = 'kayles'; position = 'n'; for = ['n=0..199']");
    desk.ok("run kayles.toml");
    assert_eq!(desk.lines("period data/kayles"), ["12 71 0 false 199"]);
}

#[test]
fn a_proved_period_answers_any_heap() {
    let desk = Desk::new();
    for row in reference("periods") {
        let line = format!("eval --ruleset '{}' 10^12 --select nim_value", row["ruleset"]);
        assert_eq!(desk.lines(&line), [&*row["nim_value_of_10^12"]]);
    }
    let far =
        "query --ruleset 'subtraction(1,4|2,5)' n --for n=3*10^15..3*10^15+2 --select outcome";
    assert_eq!(desk.lines(far), desk.lines(&far.replace("3*10^15", "30")));
}
