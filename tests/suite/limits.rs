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

/// A terminal: the side that a user types at and reads from, and the side that a program has.
#[cfg(target_os = "linux")]
fn terminal() -> (std::fs::File, std::os::fd::OwnedFd) {
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};
    let mut user = 0;
    let mut program = 0;
    // SAFETY: the call only fills in the two numbers, which are then new descriptors of ours.
    unsafe {
        assert_eq!(libc::openpty(&raw mut user, &raw mut program, null_mut(), null(), null()), 0);
        (FromRawFd::from_raw_fd(user), FromRawFd::from_raw_fd(program))
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_prompt_keeps_its_names_after_ctrl_c_and_after_a_full_store() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let desk = Desk::new();
    let (mut keyboard, input) = terminal();
    let (output, writer) = std::io::pipe().unwrap();
    let mut prompt =
        (desk.command("eval --memory 64M").env("HOME", desk.path("")).env("TERM", "dumb"))
            .stdin(input)
            .stdout(Stdio::from(writer.try_clone().unwrap()))
            .stderr(writer)
            .spawn()
            .unwrap();
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    let mut wait_for = |text: &str| assert!(lines.any(|line| line.contains(text)), "{text}");
    writeln!(keyboard, "let g = {{2||0|-1}}").unwrap();
    wait_for("> {2||0|-1}");
    writeln!(keyboard, "count(x in followers(9999): any(y in followers(9999): y = none))").unwrap();
    std::thread::scope(|scope| {
        // A signal that comes before the computation has begun is ignored, so they keep coming.
        let (stop, stopped) = std::sync::mpsc::channel::<()>();
        let id = prompt.id() as i32;
        scope.spawn(move || {
            let pause = std::time::Duration::from_millis(50);
            while stopped.recv_timeout(pause) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                // SAFETY: it only sends a signal, to our own child.
                unsafe { libc::kill(id, libc::SIGINT) };
            }
        });
        wait_for("Cancelled.");
        drop(stop);
    });
    writeln!(keyboard, "{}", (1..200).map(|n| format!("{{{n}|0}}")).join("+")).unwrap();
    wait_for("more memory");
    writeln!(keyboard, "heat(g, 7)\nquit").unwrap();
    wait_for("{9||0|-15}");
    assert!(prompt.wait().unwrap().success());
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
