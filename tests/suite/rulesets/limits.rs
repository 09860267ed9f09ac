//! What a search may take, and how it shows that it is at work.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gamecensus::ruleset::{Ruleset, Solver};
use gamecensus::{
    Engine, GameList, Job, Limit, Opening, Player, Progress, Query, Session, Store, Style,
};

use crate::memory::peak;
use crate::support::Desk;

const MIB: u64 = 1 << 20;

fn empty(rows: usize, columns: usize) -> String {
    vec![".".repeat(columns); rows].join("|")
}

fn toads(each: usize) -> String {
    ["x", ".", "o"].map(|symbol| symbol.repeat(each)).concat()
}

#[test]
fn a_search_that_fits_is_finished_on_any_number_of_threads() {
    let desk = Desk::new();
    for (line, budget) in [
        (format!("eval --ruleset domineering '{}' --threads 32", empty(5, 5)), 20),
        (format!("eval --ruleset domineering '{}' --threads 1000", empty(5, 5)), 20),
        (format!("eval --ruleset domineering '{}' --threads 64", empty(5, 5)), 100),
        ("eval --ruleset 'octal(0.73)' 1500".into(), 10),
        ("eval --ruleset 'octal(0.0003)' 200000".into(), 10),
        ("eval --ruleset 'subtraction(4294967295)' 4294967295".into(), 10),
        ("eval --ruleset 'subtraction(2,4)' 200001".into(), 20),
    ] {
        let used = peak(&desk, &format!("{line} --memory {budget}M"));
        assert!(used.is_some_and(|used| used <= budget * MIB), "{line}: {used:?}");
    }
}

#[test]
fn a_search_that_does_not_fit_is_refused_within_its_budget() {
    let desk = Desk::new();
    desk.write("toads.txt", toads(20));
    for line in [
        format!("eval --ruleset toads-and-frogs {}", toads(20)),
        // These positions are on the heap.
        format!("eval --ruleset toads-and-frogs {}", toads(400)),
        format!("show --ruleset toads-and-frogs {}", toads(20)),
        format!("plot thermograph --ruleset toads-and-frogs {} --out a.svg", toads(20)),
        format!("eval 'position(\"toads-and-frogs\", \"{}\")'", toads(20)),
        "query toads.txt --ruleset toads-and-frogs".into(),
    ] {
        assert_eq!(peak(&desk, &format!("{line} --memory 12M --threads 8")), None, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_of_the_system_is_kept_or_named() {
    let desk = Desk::new();
    let run = |kibibytes: u32, line: &str| {
        let script = format!("ulimit -v {kibibytes}; exec \"$0\" {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_gamecensus")]).current_dir(desk.path(""));
        let output = shell.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    for threads in [16, 1000] {
        let board = empty(5, 5);
        let line =
            format!("eval --ruleset domineering '{board}' --memory 256MiB --threads {threads}");
        let (status, log) = run(400_000, &line);
        assert_eq!(status, Some(0), "{log}");
    }
    // The table of this job's values is one block of 517 MB.
    desk.job("toads", "ruleset = 'toads-and-frogs'; board = '1x17'");
    let (status, log) = run(400_000, "count toads.toml --by outcome --memory 8G");
    assert!(status == Some(2) && log.contains("`ulimit -v`"), "{status:?}: {log}");
}

/// Left goes down a tree, whose positions are each a kilobyte long.
#[derive(Default)]
struct LongTree {
    asked: AtomicU64,
}

impl Ruleset for LongTree {
    type Position = Vec<u64>;

    fn moves(&self, node: &Vec<u64>, player: Player, moves: &mut Vec<Vec<u64>>) {
        if player == Player::Left {
            self.asked.fetch_add(1, Relaxed);
            let children = [2 * node[0], 2 * node[0] + 1].map(|child| vec![child; 128]);
            moves.extend(children.into_iter().filter(|child| child[0] < 1 << 40));
        }
    }

    fn heap_bytes(&self, node: &Vec<u64>) -> usize {
        size_of_val(&node[..])
    }
}

#[test]
fn the_heap_of_positions_is_charged_and_given_back() {
    let store = Store::with_limits(4 * MIB, Arc::default());
    let solver = Solver::new(&store, LongTree::default());
    assert_eq!(solver.value(&vec![1; 128]), Err(Limit::Memory.into()));
    let asked = solver.ruleset().asked.load(Relaxed);
    assert!((2048..4096).contains(&asked), "{asked}");
    drop(solver);
    assert!(store.used_bytes() < MIB && store.peak_bytes() > 3 * MIB);
}

/// Counts the positions that searches report.
#[derive(Clone, Default)]
struct Searched(Arc<AtomicU64>);

impl Progress for Searched {
    fn searched(&self, more: u64) {
        self.0.fetch_add(more, Relaxed);
    }
}

impl Searched {
    fn engine(&self) -> Engine {
        Engine::new().with_threads(1).with_progress(self.clone())
    }

    fn take(&self) -> u64 {
        self.0.swap(0, Relaxed)
    }
}

#[test]
fn a_long_search_reports_the_positions_that_it_has_valued() {
    let searched = Searched::default();
    let engine = searched.engine();
    let heap = GameList::new(["20000"]).with_ruleset("subtraction(1,2|2,1,20001)").unwrap();
    let call = GameList::new(["position(\"subtraction(1,2|2,1,20001)\", \"20000\")"]);
    for list in [heap, call] {
        engine.query(&list, &Query::new()).unwrap().rows(&Store::new()).unwrap();
        let count = searched.take();
        assert!((18_000..=20_000).contains(&count), "{count}");
    }
    let desk = Desk::new();
    desk.job("heap", "ruleset = 'subtraction(1,2|2,1,20001)'; board = '20000..20000'");
    let job = Job::load(desk.path("heap.toml")).unwrap();
    engine.count(&job, &Query::new().filter("game = 0")).unwrap().rows(&Store::new()).unwrap();
    assert!(searched.take() >= 18_000);
}

#[test]
fn the_log_of_a_long_search_counts_its_positions() {
    let desk = Desk::new();
    let mut command = desk.command("eval --ruleset 'octal(0.007)' 3000000");
    let mut search = command.stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(search.stderr.take().unwrap()).lines().next();
    search.kill().unwrap();
    search.wait().unwrap();
    let line = line.unwrap().unwrap();
    assert!(line.contains(" positions searched, ") && !line.contains("ETA"), "{line}");
}

#[test]
fn a_session_remembers_its_searches_until_they_are_in_the_way() {
    let searched = Searched::default();
    let engine = searched.engine().with_memory(12 * MIB);
    let opening = Opening::new().ruleset("subtraction(1,2)");
    let mut session = Session::new(&engine, &opening, "game", &Style::default()).unwrap();
    assert_eq!(session.answer("20000").unwrap(), ["*2"]);
    assert!(searched.take() > 0);
    assert_eq!(session.answer("20002").unwrap(), ["*"]);
    assert_eq!(searched.take(), 0);

    // Each line fits in the store, but the second does not fit beside the table of the first.
    let engine = Engine::new().with_memory(12 * MIB);
    let mut session = Session::new(&engine, &Opening::new(), "game", &Style::default()).unwrap();
    session.answer("g = position(\"subtraction(1)\", \"25001\")").unwrap();
    let line =
        r#"g + position("subtraction(1,2)", "50000") + position("subtraction(1,3)", "25000")"#;
    assert_eq!(session.answer(line).unwrap(), ["*3"]);
}

#[test]
fn the_empty_chessboard_is_refused_at_once_in_a_large_store_too() {
    let searched = Searched::default();
    let engine = searched.engine().with_memory(10 << 30);
    let opening = Opening::new().ruleset("domineering");
    let store = engine.store_for(&opening);
    let error = engine.interpreter(&store, &opening).unwrap().read(&empty(8, 8)).unwrap_err();
    assert_eq!((error.limit(), searched.take()), (Some(Limit::Memory), 0));
}
