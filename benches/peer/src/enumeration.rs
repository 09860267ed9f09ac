//! Whole jobs. The peer canonicalizes each pair of antichains, keeps those that come back
//! unchanged, and takes their thermographs. It is timed on a uniform sample of the pairs, writes
//! no file, and is not charged for listing the antichains.

use cgt::short::partizan::canonical_form::CanonicalForm;
use rand::seq::IndexedRandom;

use crate::subject::{Subject, peer_games};
use crate::{median, random, report, timed};

const SAMPLE: usize = 2_000_000;

fn antichains(games: &[CanonicalForm], limit: usize) -> Vec<Vec<usize>> {
    let confused: Vec<Vec<bool>> =
        games.iter().map(|g| games.iter().map(|h| g.partial_cmp(h).is_none()).collect()).collect();
    let (mut sides, mut next) = (vec![Vec::<usize>::new()], 0);
    while let Some(side) = sides.get(next).filter(|side| side.len() < limit).cloned() {
        let later = side.last().map_or(0, |last| last + 1)..games.len();
        sides.extend(
            later
                .filter(|&game| side.iter().all(|&member| confused[member][game]))
                .map(|game| [&side[..], &[game]].concat()),
        );
        next += 1;
    }
    sides
}

fn compare(job: &str, family: &str, limits: [usize; 2], least: usize, target: f64) {
    let subject = Subject::new();
    let games = peer_games(&subject.day3(family));
    let [lefts, rights] = limits.map(|limit| {
        antichains(&games, limit).into_iter().filter(|side| side.len() >= least).collect::<Vec<_>>()
    });
    let mut random = random();
    let (kept, seconds) = timed(|| {
        let try_pair = |_: &usize| {
            let [left, right] = [&lefts, &rights].map(|sides| sides.choose(&mut random).unwrap());
            let options = |side: &[usize]| side.iter().map(|&game| games[game].clone()).collect();
            let game = CanonicalForm::new_from_moves(options(left), options(right));
            let is_kept = game.left_moves().count() == left.len()
                && game.right_moves().count() == right.len()
                && game
                    .left_moves()
                    .all(|option| left.iter().any(|&given| games[given] == *option))
                && game
                    .right_moves()
                    .all(|option| right.iter().any(|&given| games[given] == *option));
            is_kept.then(|| std::hint::black_box(game.thermograph())).is_some()
        };
        (0..SAMPLE).filter(try_pair).count()
    });
    let scale = (lefts.len() * rights.len()) as f64 / SAMPLE as f64;
    let ours = median(|| {
        drop(std::fs::remove_dir_all(subject.path("db")));
        timed(|| subject.run(&["run", job, "--out", "db"])).1
    });
    let rows: f64 = subject.column(&["query", "db", "--count"])[0].parse().unwrap();
    let disagreement = kept as f64 * scale / rows - 1.0;
    assert!(
        disagreement.abs() < 5.0 / (kept as f64).sqrt(),
        "the peer's sample suggests {} rows",
        kept as f64 * scale
    );
    report(&format!("{job} (sampled)"), seconds * scale, ours, target);
}

pub fn day4() {
    compare("day4-2x1", "true", [2, 1], 0, 1000.0);
}

pub fn dicotic() {
    compare("dicotic-day4", "dicotic", [usize::MAX; 2], 1, 200.0);
}
