//! What scripts written for the first release rely on. That release wrote the fixtures in
//! `tests/fixtures/released`, and they are never regenerated.

use crate::support::{Desk, project};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(project("tests/fixtures/released").join(name)).unwrap()
}

#[test]
fn output_for_programs_is_as_it_was() {
    let (desk, record) = (Desk::new(), fixture("answers.txt"));
    for (command, answer) in
        record.split("$ ").skip(1).map(|exchange| exchange.split_once('\n').unwrap())
    {
        assert_eq!(desk.ok(command).out, answer, "{command}");
    }
    let plan = desk.json("plan day3");
    for key in ["job", "rows", "rows_are", "units", "bytes", "memory_bytes", "threads", "seconds"] {
        assert!(!plan[key].is_null(), "{key}");
    }
}

#[test]
fn a_job_that_the_release_began_is_finished_in_its_own_format() {
    let desk = Desk::with("day3");
    std::fs::create_dir(desk.path("db")).unwrap();
    for file in std::fs::read_dir(project("tests/fixtures/released/begun")).unwrap().flatten() {
        std::fs::copy(file.path(), desk.path("db").join(file.file_name())).unwrap();
    }
    assert!(desk.ok("run day3 --out db").err.contains("1 of 2 work units"));
    assert!(desk.files("db") == desk.files("data/day3"));
    assert_eq!(desk.json("info db")["format_version"], 1);
}
