//! Real processes, stopped at random points, and started on top of each other.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rand::RngExt;

use crate::support::{Desk, random};

const JOB: &str = "run dicotic-day4 --out db";

fn start(desk: &Desk, line: &str) -> Child {
    desk.command(line).stderr(Stdio::piped()).spawn().unwrap()
}

/// The inode of each published shard.
fn shards(desk: &Desk) -> Vec<(String, u64)> {
    let entries = std::fs::read_dir(desk.path("db")).into_iter().flatten().flatten();
    let named = entries.filter_map(|entry| {
        Some((entry.file_name().into_string().ok()?, entry.metadata().ok()?.ino()))
    });
    named.filter(|(name, _)| name.ends_with(".shard")).collect()
}

/// Waits until there are this many shards, or the process has ended.
fn wait_for(desk: &Desk, child: &mut Child, count: usize) {
    while shards(desk).len() < count && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[test]
fn a_hundred_and_twenty_kills_lose_no_finished_work() {
    let (desk, mut random) = (Desk::with("dicotic-day4"), random(10));
    let (whole, mut kills) = (desk.files("data/dicotic-day4"), 0);
    while kills < 120 {
        let before = shards(&desk);
        let mut child = start(&desk, JOB);
        wait_for(&desk, &mut child, before.len() + random.random_range(0..5));
        std::thread::sleep(Duration::from_micros(random.random_range(0..2_000)));
        child.kill().unwrap();
        let finished = child.wait().unwrap().success();
        kills += usize::from(!finished);
        let after = shards(&desk);
        assert!(
            before.iter().all(|shard| after.contains(shard)),
            "a finished unit was lost or redone"
        );
        let answer = desk.run("query db --count --format tsv");
        assert!(answer.status != Some(0) || answer.out == "count\n534483\n");
        if answer.status == Some(0) || kills == 120 {
            desk.ok(JOB);
            assert!(desk.files("db") == whole);
            std::fs::remove_dir_all(desk.path("db")).unwrap();
        }
    }
}

#[test]
fn packing_survives_kills() {
    let (desk, mut random) = (Desk::new(), random(11));
    desk.ok(JOB);
    let (whole, mut interrupted) = (desk.files("db"), 0);
    for command in ["pack db", "unpack db"].repeat(4) {
        let before = shards(&desk);
        let replaced = || shards(&desk).iter().filter(|shard| !before.contains(shard)).count();
        let (mut child, enough) = (start(&desk, command), random.random_range(1..8));
        while replaced() < enough && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        interrupted += usize::from(replaced() < before.len());
        desk.ok("verify db");
        desk.ok(command);
    }
    assert!(interrupted > 0, "every kill came too late to test anything");
    assert!(desk.files("db") == whole);
}

#[test]
fn signals_stop_a_run_cleanly() {
    let desk = Desk::new();
    let job = "run day4-1x1 --out db --method intern --threads 1";
    // A shell ends a loop only if its command has died of SIGINT.
    for (signal, ending) in [("-INT", (None, Some(2))), ("-TERM", (Some(1), None))] {
        let mut child = start(&desk, job);
        wait_for(&desk, &mut child, shards(&desk).len() + 2);
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill {signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        assert!(
            ending == (output.status.code(), output.status.signal())
                && String::from_utf8_lossy(&output.stderr).contains("resume"),
            "{output:?}"
        );
        assert!(desk.files("db").keys().all(|name| !name.ends_with(".tmp")));
    }
    desk.ok("run day4-1x1 --out db");
    desk.ok("run day4-1x1 --out whole");
    assert!(desk.files("db") == desk.files("whole"));
}

#[test]
fn a_killed_sample_keeps_its_walks_and_ends_as_if_it_had_not_been() {
    let desk = Desk::new();
    let sample = "sample --day 3 --count 20000 --seed 4 --threads 1 --out";
    let walks = || std::fs::read_dir(desk.path("db/scratch")).map_or(0, Iterator::count);
    let mut child = start(&desk, &format!("{sample} db"));
    while walks() < 12 && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    let log = desk.ok(&format!("{sample} db")).err;
    let to_do = log.split_once("the random walks: ").unwrap().1.split_once(" of 81 ").unwrap().0;
    assert!(to_do.parse::<u32>().unwrap() < 78, "{log}");
    desk.ok(&format!("{sample} whole"));
    assert!(desk.files("db") == desk.files("whole") && walks() == 0);
}

#[test]
fn runs_on_one_folder_do_no_harm() {
    let desk = Desk::with("dicotic-day4");
    for _ in 0..5 {
        for child in [JOB, JOB, &format!("{JOB} --part 1/2"), JOB].map(|line| start(&desk, line)) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        assert!(desk.files("db") == desk.files("data/dicotic-day4"));
        std::fs::remove_dir_all(desk.path("db")).unwrap();
    }
}

#[test]
fn a_failed_write_is_reported_and_the_same_command_resumes() {
    let desk = Desk::with("dicotic-day4");
    let limited = format!("ulimit -f 64 && exec \"$0\" {JOB}");
    let output = Command::new("sh")
        .args(["-c", &limited, env!("CARGO_BIN_EXE_gamecensus")])
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cannot write db/unit-"),
        "{output:?}"
    );
    desk.ok(JOB);
    assert!(desk.files("db") == desk.files("data/dicotic-day4"));
}

#[test]
fn reading_a_database_writes_nothing_to_its_folder() {
    let desk = Desk::with("day3");
    let folder = desk.path("data/day3");
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o555)).unwrap();
    let modified = || folder.metadata().unwrap().modified().unwrap();
    let before = modified();
    for command in
        ["query data/day3 --by mean", "info data/day3", "verify data/day3 --deep", "run day3"]
    {
        desk.ok(command);
    }
    assert_eq!(modified(), before);
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
}
