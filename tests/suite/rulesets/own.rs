//! A program's own ruleset as a source, and as a job that the command can query.

use std::sync::Arc;

use gamecensus::ruleset::{OwnRules, RulesError, SolveError, TryRuleset};
use gamecensus::{Engine, Error, Job, Player, Query, Run, Store};

use crate::support::Desk;

/// Left takes one counter, and Right takes some. The moves from one heap may fail.
struct Counters {
    right_takes: u32,
    fails_at: Option<(u32, RulesError)>,
}

impl TryRuleset for Counters {
    type Position = u32;

    fn try_moves(
        &self,
        heap: &u32,
        player: Player,
        moves: &mut Vec<u32>,
    ) -> Result<(), RulesError> {
        moves.extend(heap.checked_sub(if player == Player::Left { 1 } else { self.right_takes }));
        self.fails_at.iter().filter(|it| it.0 == *heap).try_for_each(|it| Err(it.1.clone()))
    }
}

fn job(right_takes: u32, fails_at: Option<(u32, RulesError)>) -> Job {
    let ruleset = Counters { right_takes, fails_at };
    let rules =
        OwnRules::new("counters & <co>", ruleset, |heap| format!("let h = {heap}")).unwrap();
    Job::of_list(rules.list(0..100).unwrap(), None).unwrap()
}

#[test]
fn a_job_of_ones_own_rules_fails_resumes_and_is_queried_without_them() {
    let desk = Desk::new();
    let engine = Engine::new();
    let run = Run::into_folder(desk.path("db"));
    let failure = RulesError(Arc::new(std::fmt::Error));
    let failed = engine.run(&job(2, Some((60, failure.clone()))), &run);
    assert!(matches!(failed, Err(Error::Search(SolveError::Rules(own))) if own == failure));
    assert_eq!(desk.count("db --partial", "true"), 60);
    let changed = engine.run(&job(3, None), &run).unwrap_err();
    assert!(changed.to_string().contains("other moves"), "{changed}");
    engine.run(&job(2, None), &run).unwrap();

    let built_in = "query --ruleset 'subtraction(1|2)' n --for n=0..99 --select game,temperature";
    assert_eq!(desk.lines("query db --select game,temperature"), desk.lines(built_in));
    assert_eq!(desk.lines("query db --where 'position = \"let h = 2\"' --select game"), ["{1|0}"]);
    assert_eq!(desk.json("info db")["ruleset"], "counters & <co>");
    assert!(desk.ok("verify db --deep").err.contains("no row is recomputed"));
    desk.fails("query db --select 'winning_moves(left)'", 2, &["only the program"]);
    desk.ok("plot board db --limit 3 --out boards.svg");
    std::fs::remove_file(desk.path("db/unit-000001.shard")).unwrap();
    desk.fails("verify db --repair", 2, &["run that program again"]);
}

#[test]
fn positions_must_have_different_texts() {
    let ruleset = || Counters { right_takes: 2, fails_at: None };
    let rules = OwnRules::new("counters", ruleset(), |heap| (heap / 2).to_string()).unwrap();
    assert!(
        rules.list([2, 3]).is_err_and(|error| error.to_string().contains("both have the text `1`"))
    );
    let list = OwnRules::new("counters", ruleset(), u32::to_string).unwrap().list([5]).unwrap();
    let answer =
        Engine::new().query(&list, &Query::new().select("count(winning_moves(left))")).unwrap();
    assert_eq!(answer.rows(&Store::new()).unwrap()[0][0].number(), Some(&1_u64.into()));
}
