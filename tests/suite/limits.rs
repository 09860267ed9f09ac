//! Every computation ends, can be cancelled, and keeps within a store's memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gamecensus::{Kernel, Limit, Notation, Store};
use itertools::Itertools;

use crate::support::Desk;

#[test]
fn one_budget_covers_all_the_terms_of_a_line() {
    let desk = Desk::new();
    let lines = [
        format!("{} = 0", (2..30_000).map(|n| format!("1/{n}")).join("+")),
        "count(x in followers(100000): any(y in followers(100000): y = none))".into(),
    ];
    desk.write("long.txt", lines.join("\n") + "\n1 + 1");
    let finished = desk.fails(
        "eval --file long.txt",
        2,
        &["line 1: the computation is too long", "line 2: the computation is too long"],
    );
    assert_eq!(finished.out, "2\n");
}

#[test]
fn another_thread_can_cancel_a_computation_and_the_kernel_goes_on() {
    let cancel = Arc::new(AtomicBool::new(false));
    let store = Store::with_limits(u64::MAX, Arc::clone(&cancel));
    let kernel = &mut Kernel::new(&store);
    let game = kernel.parse("{2||0|-1}").unwrap();
    for endless in [
        "{1|0} + *100000",
        "count(x in followers(99999): any(y in followers(99999): y > x + 200000))",
    ] {
        let error = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(30));
                cancel.store(true, Ordering::Relaxed);
            });
            kernel.parse(endless).unwrap_err()
        });
        assert_eq!(error.limit(), Some(Limit::Cancelled));
        cancel.store(false, Ordering::Relaxed);
    }
    assert_eq!(kernel.parse("{2||0|-1} + *40 + *40"), Ok(game));
}

#[test]
fn a_store_that_runs_out_of_memory_says_so_and_keeps_its_games() {
    let store = Store::with_limits(4 << 20, Arc::default());
    let kernel = &mut Kernel::new(&store);
    let game = kernel.parse("{2||0|-1}").unwrap();
    let sum = (1..200).map(|n| format!("{{{n}|0}}")).join(" + ");
    assert_eq!(kernel.parse(&sum).unwrap_err().limit(), Some(Limit::Memory));
    assert_eq!(kernel.name(game, Notation::Ascii).unwrap(), "{2||0|-1}");
    assert_eq!(kernel.parse("{2|{0|-1}}"), Ok(game));
}

/// Each condition has a twin that takes no shortcut, since `game + 0` is not the row's own game.
#[test]
fn lists_and_comparisons_with_zero_agree_with_asking_each_game() {
    let desk = Desk::with("day3 forms-day2");
    let nimbers = (0..200).map(|n| format!("*{n}")).join(",");
    let conditions = [
        "GAME >= 0",
        "GAME > 0",
        "0 >= GAME",
        "0 > GAME",
        "GAME = 0",
        "GAME != 0",
        "0 < GAME < 1",
        "confused(0, GAME)",
        "compare(GAME, 0) = less",
        "compare(0, GAME) = less",
        "GAME = -GAME",
        "-GAME != GAME",
        "reduced(GAME) = GAME",
        "GAME != reduced(GAME)",
    ];
    let lists = [
        ("game", "0, *, 1/2, {1|0}, none"),
        ("game", &*nimbers),
        ("game", "-game, ^, mean"),
        ("mean", "1/4, *, 2, -1/2, temperature"),
        ("temperature", "-inf, 1/2"),
        ("outcome", "L, 'P'"),
        ("atomic_weight", "none, 1"),
        ("id", "3, 200, 201, 99999"),
    ];
    let twins =
        conditions.map(|text| (text.replace("GAME", "game"), text.replace("GAME", "(game + 0)")));
    let list_twins = lists.map(|(item, list)| {
        let members = list.split(',').map(|member| format!("{item} = {member}"));
        (format!("{item} in ({list})"), members.format(" or ").to_string())
    });
    for (fast, slow) in twins.iter().chain(&list_twins) {
        for database in ["data/day3", "data/forms-day2"] {
            let ids = |condition: &str| {
                desk.rows(&format!("query {database} --select id --where \"{condition}\""))
            };
            assert_eq!(ids(fast), ids(slow), "{database}: {fast}");
        }
    }
    assert_eq!(
        desk.rows("count day3 --where 'game >= 0'"),
        desk.rows("count day3 --where 'outcome in (L, P)'")
    );
}
