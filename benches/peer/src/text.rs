//! The calculator on a file, and a query that compares every row with a game.

use cgt::short::partizan::canonical_form::CanonicalForm;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::subject::{Subject, peer_games};
use crate::{Random, median, random, report, timed};

const NAMES: &str = "0 0 0 * * * 1 -1 2 -2 -3 4 1/2 1/4 -1/4 3/4 -3/2 5/4 3/8 ^ v ^* v* *2 *3 ^2 v2 ^2* v2* ^*2 v*3 1* -1* 1^ 1v* 1/2* 1*2";

/// A form like those of `expressions.tsv`.
fn form(random: &mut Random, names: &[&str], depth: u32) -> String {
    let [left, right] = [(); 2].map(|()| {
        let count = *[0, 1, 1, 1, 1, 2, 2, 2, 3, 3].choose(random).unwrap();
        let option = |_| match depth > 1 && random.random_ratio(2, 5) {
            true => form(random, names, depth - 1),
            false => names.choose(random).unwrap().to_string(),
        };
        (0..count).map(option).collect::<Vec<_>>().join(",")
    });
    format!("{{{left}|{right}}}")
}

fn peer_temperature(line: &str) -> String {
    let parse = |text: &str| text.parse::<CanonicalForm>().unwrap();
    let game = match (line.split_once(" + "), line.split_once(" - ")) {
        (Some((g, h)), _) => parse(g) + parse(h),
        (_, Some((g, h))) => parse(g) - parse(h),
        _ => parse(line),
    };
    game.temperature().to_string()
}

pub fn eval() {
    let (subject, mut random, names) =
        (Subject::new(), random(), NAMES.split(' ').collect::<Vec<_>>());
    let line = |index: usize| match index % 6 {
        operator @ (0 | 1) => format!(
            "{} {} {}",
            form(&mut random, &names, 2),
            ["+", "-"][operator],
            form(&mut random, &names, 3)
        ),
        _ => form(&mut random, &names, 4),
    };
    let lines: Vec<String> = (0..100_000).map(line).collect();
    std::fs::write(subject.path("games"), lines.join("\n")).unwrap();
    let peer = || lines.iter().map(|line| peer_temperature(line)).collect::<Vec<_>>();
    let ours = || {
        subject.column(&[
            "eval",
            "--file",
            "games",
            "--select",
            "temperature",
            "--integer-temperature",
            "-1",
        ])
    };
    let disagreements = peer().iter().zip(ours()).filter(|(peer, ours)| **peer != *ours).count();
    assert_eq!(disagreements, 0);
    report("eval of 100k lines", median(|| timed(peer).1), median(|| timed(ours).1), 3.0);
}

/// The peer has its games in memory already, and is timed on a 64th of them, in 256 even stretches.
pub fn compare() {
    let subject = Subject::new();
    subject.run(&["run", "day4-2x1", "--out", "db"]);
    let rows: usize = subject.column(&["query", "db", "--count"])[0].parse().unwrap();
    let stretches: Vec<String> = (0..rows)
        .step_by(rows / 256)
        .map(|start| format!("{start} <= id < {}", start + rows / 256 / 64))
        .collect();
    let forms =
        |stretch: &String| subject.column(&["query", "db", "--select", "form", "--where", stretch]);
    let games: Vec<Vec<CanonicalForm>> =
        stretches.iter().map(|stretch| peer_games(&forms(stretch))).collect();
    let up: CanonicalForm = "^".parse().unwrap();
    let above = |games: &Vec<CanonicalForm>| games.iter().filter(|&game| *game > up).count();
    let peer = || games.iter().map(above).sum::<usize>();
    let ours = |condition: &str| {
        subject.column(&["query", "db", "--count", "--where", condition]).remove(0)
    };
    for (stretch, games) in stretches.iter().zip(&games).step_by(8) {
        assert_eq!(above(games).to_string(), ours(&format!("{stretch} and game > ^")));
    }
    let scale = rows as f64 / games.iter().map(Vec::len).sum::<usize>() as f64;
    report(
        "game > ^ (sampled)",
        median(|| timed(peer).1) * scale,
        median(|| timed(|| ours("game > ^")).1),
        10.0,
    );
}
