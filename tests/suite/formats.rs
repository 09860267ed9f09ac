//! Databases of every released format version open, and give the same answers, for ever.
//!
//! Each folder in `tests/fixtures` was written by the release that brought in its version. The
//! file beside it records commands and their answers. Neither is ever regenerated.

use crate::support::{Desk, project};

/// Checks one database against the answers recorded beside it.
fn answers_as_recorded(desk: &Desk, path: &std::path::Path) {
    let name = path.file_name().unwrap().to_str().unwrap();
    let database = shlex::try_quote(path.to_str().unwrap()).unwrap();
    let record = std::fs::read_to_string(path.with_extension("txt")).unwrap();
    for (command, answer) in
        record.split("$ ").skip(1).map(|exchange| exchange.split_once('\n').unwrap())
    {
        assert_eq!(desk.ok(&command.replace("DB", &database)).out, answer, "{name}: {command}");
    }
    // A digest that a paper cites is the one that the job gives today.
    if path.with_extension("toml").exists() {
        desk.write("job.toml", std::fs::read(path.with_extension("toml")).unwrap());
        desk.ok(&format!("run job.toml --out {name}"));
        assert_eq!(desk.digest(name), desk.digest(&database));
    }
}

#[test]
fn version_1_databases_answer_as_they_always_have() {
    let (desk, mut seen) = (Desk::new(), 0);
    for entry in std::fs::read_dir(project("tests/fixtures/v1")).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            answers_as_recorded(&desk, &entry.path());
            seen += 1;
        }
    }
    assert_eq!(seen, 7);
}

#[test]
fn version_2_counts_answer_as_they_always_have() {
    let desk = Desk::new();
    for (name, question) in [("count", "--by temperature"), ("plain-count", "")] {
        let path = project("tests/fixtures/v2").join(name);
        let folder = shlex::try_quote(path.to_str().unwrap()).unwrap();
        let record = std::fs::read_to_string(path.with_extension("txt")).unwrap();
        for exchange in record.split("$ ").skip(1) {
            let (command, answer) = exchange.split_once('\n').unwrap();
            assert_eq!(desk.ok(&command.replace("DB", &folder)).out, answer, "{name}: {command}");
        }
        desk.ok(&format!("count day3 {question} --out {name}"));
        assert_eq!(desk.digest(name), desk.digest(&folder));
    }
}

#[test]
fn version_2_databases_answer_as_they_always_have() {
    let desk = Desk::new();
    for name in [
        "every-follower",
        "impartial-forms",
        "misere-dead-ends",
        "misere-dicots",
        "misere-games",
        "misere-impartial",
        "ruleset-board",
        "ruleset-heaps",
        "ruleset-regions",
        "transitive",
    ] {
        answers_as_recorded(&desk, &project(&format!("tests/fixtures/v2/{name}")));
    }
}

/// These jobs have many work units, so they also pin where the units are cut.
#[test]
fn published_digests_stay_the_same() {
    let desk = Desk::new();
    let rows = |version| {
        let file = project(&format!("tests/fixtures/{version}/digests.tsv"));
        crate::support::parse_tsv(&std::fs::read_to_string(file).unwrap())
    };
    for row in ["v1", "v2"].into_iter().flat_map(rows) {
        desk.ok(&format!("run {}", row["job"]));
        assert_eq!(desk.digest(&format!("data/{}", row["job"])), row["digest"], "{row:?}");
    }
}

/// The fixture is one part of the first stage, so this build must read values that it did not find.
#[test]
fn a_rulesets_job_that_version_2_began_is_finished() {
    let desk = Desk::new();
    let begun = project("tests/fixtures/v2/ruleset-begun");
    desk.write("job.toml", std::fs::read(begun.with_extension("toml")).unwrap());
    std::fs::create_dir(desk.path("db")).unwrap();
    for file in std::fs::read_dir(begun).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), desk.path("db").join(file.file_name())).unwrap();
    }
    assert!(desk.ok("run job.toml --out db").err.contains("8 of 12 work units"));
    let digest = "7402dd52e6604d082f725d388131ec692da0569e86fbe209adfd032789d40079";
    assert_eq!(desk.digest("db"), digest);
    desk.ok("verify db --deep");
}
