//! Single positions of the built-in rulesets, and rulesets of one's own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gamecensus::ruleset::{Ruleset, SolveError, Solver};
use gamecensus::{
    Engine, Game, GameList, Kernel, Limit, Opening, Player, Query, Session, Store, Style,
    SyntaxError, Value,
};
use itertools::Itertools;
use rand::RngExt;

use super::literal;
use crate::support::{random, reference};

fn value(kernel: &mut Kernel<'_>, ruleset: &str, position: &str) -> Result<Game, SyntaxError> {
    kernel.parse(&format!("position(\"{ruleset}\", \"{position}\")"))
}

#[test]
fn reference_positions_have_their_values() {
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    for row in reference("ruleset_positions") {
        let game = value(&mut kernel, &row["ruleset"], &row["position"]).unwrap();
        assert_eq!(Ok(game), kernel.parse(&row["value"]), "{row:?}");
        assert_eq!(kernel.thermograph(game).unwrap().temperature().to_string(), row["temperature"]);
    }
}

/// Every position on a board, which is a grid, a graph or a range of heaps.
fn positions(ruleset: &str, board: &str, count: usize) -> Vec<String> {
    let symbols = match ruleset {
        "domineering" | "cram" => ".#",
        "clobber" | "konane" | "toads-and-frogs" => ".xo",
        "amazons" | "snort" | "col" => ".xo#",
        _ => return (0..count).map(|heap| heap.to_string()).collect(),
    };
    let cells = count.ilog(symbols.len()) as usize;
    let spell = |cells: Vec<char>| match board.split_once('x') {
        Some((_, columns)) => {
            cells.chunks(columns.parse().unwrap()).map(String::from_iter).join("|")
        }
        None => format!("{board}:{}", String::from_iter(cells)),
    };
    std::iter::repeat_n(symbols.chars(), cells).multi_cartesian_product().map(spell).collect()
}

#[test]
fn small_boards_have_the_reference_censuses() {
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    for row in reference("ruleset_censuses") {
        let count = row["positions"].parse().unwrap();
        if count > 1024 || row["board"] == "0..1000" {
            continue;
        }
        let (mut games, mut temperatures) = (HashSet::new(), BTreeMap::<_, u64>::new());
        for position in positions(&row["ruleset"], &row["board"], count) {
            let game = value(&mut kernel, &row["ruleset"], &position).unwrap();
            games.insert(game);
            *temperatures.entry(kernel.thermograph(game).unwrap().temperature()).or_default() += 1;
        }
        let found = temperatures.iter().map(|(t, count)| format!("{t}:{count}")).join(" ");
        assert_eq!(
            [games.len().to_string(), found],
            ["distinct_values", "temperatures"].map(|name| &*row[name])
        );
    }
}

/// A few cells in play, at a random place on boards of one word, of two words and of many.
#[test]
fn positions_of_any_size_have_the_values_of_their_literal_moves() {
    let (store, mut random) = (Store::new(), random(14));
    let mut kernel = Kernel::new(&store);
    for (ruleset, symbols, rest) in [
        ("domineering", "....#", '#'),
        ("cram", "....#", '#'),
        ("clobber", "xxoo.", '.'),
        ("konane", "xxoo...#", '#'),
        ("amazons", "xo...###", '#'),
        ("toads-and-frogs", "xo.", 'x'),
        ("snort", "xo#...", '#'),
        ("col", "xo#...", '#'),
        ("node-kayles", "....#", '#'),
    ] {
        let mut boards = Vec::new();
        for (height, width) in [(6, 7), (9, 11), (12, 12), (2, 70), (40, 3)].repeat(8) {
            let (height, width) = if rest == 'x' { (1, width * height) } else { (height, width) };
            let (rows, columns) = [(1, 10), (3, 3), (10, 1), (2, 5)][random.random_range(0..4)];
            let (rows, columns) = (height.min(rows), width.min(columns));
            let (top, left) =
                (random.random_range(0..=height - rows), random.random_range(0..=width - columns));
            let mut cell = |x: usize, y: usize| match (x.wrapping_sub(left), y.wrapping_sub(top)) {
                (x, y) if x < columns && y < rows => {
                    symbols.as_bytes()[random.random_range(0..symbols.len())] as char
                }
                // Frogs at the left end and toads at the right end never move.
                _ if rest == 'x' && x < left => 'o',
                _ => rest,
            };
            boards.push((0..height).map(|y| (0..width).map(|x| cell(x, y)).join("")).join("|"));
        }
        for board in &boards {
            let literal = literal::value(&mut kernel, &mut HashMap::new(), ruleset, board);
            assert_eq!(value(&mut kernel, ruleset, board), Ok(literal), "{ruleset} {board}");
        }
    }
}

#[test]
fn node_kayles_has_its_known_values() {
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    // A path is a heap of Dawson's chess.
    for vertices in (1..40).chain([70, 140]) {
        let path = value(&mut kernel, "node-kayles", &".".repeat(vertices)).unwrap();
        assert_eq!(Ok(path), value(&mut kernel, "octal(0.137)", &vertices.to_string()));
    }
    // The grids of three rows, from OEIS A316632.
    let grids = (1..).zip([2, 1, 1, 0, 3, 3, 2, 2, 2, 3, 3, 5]);
    let grids = grids.map(|(columns, nimber)| (vec![".".repeat(columns); 3].join("|"), nimber));
    // The cycles of 3, 4 and 5 vertices, and the last with one vertex gone.
    let graphs = [("Bw", 1), ("g6:Cl", 0), ("g6:Dhc", 0), ("g6:Dhc:#....", 0), ("g6:Dhc:##...", 2)];
    for (position, nimber) in grids.chain(graphs.map(|(graph, nimber)| (graph.into(), nimber))) {
        let expected = kernel.parse(&format!("*{nimber}")).unwrap();
        assert_eq!(value(&mut kernel, "node-kayles", &position), Ok(expected), "{position}");
    }
}

#[test]
fn positions_are_read_as_other_programs_and_people_write_them() {
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    for (ruleset, position, game) in [
        ("Toads and Frogs", "TT.FF", "*"),
        ("toads_and_frogs", "tt.ff", "*"),
        ("clobber", "XO", "*"),
        ("snort", "DsO", "+-{3|2}"),
        ("snort", ">>graph6<<DsO", "+-{3|2}"),
        ("snort", "g6:DsO:.....", "+-{3|2}"),
        ("snort", "g6:?", "0"),
        ("snort", "C~", "+-3"),
        ("snort", "g6:C\\", "position(\"snort\", \"g6:C{\")"),
        ("domineering", "…|…", "{2|-1/2}"),
        ("domineering", " . . | . . ", "+-1"),
        ("subtraction(1|)", "60000", "60000"),
        ("subtraction(1|)", "3+4", "7"),
        ("subtraction(1,2)", "5", "*2"),
        ("subtraction(2,4)", "200001", "*"),
        ("subtraction(1,70000|)", "100000", "100000"),
        ("subtraction(4294967295)", "4294967295", "*"),
    ] {
        let (found, expected) = (value(&mut kernel, ruleset, position), kernel.parse(game));
        assert_eq!(found, Ok(expected.unwrap()), "{ruleset} {position}");
    }
}

#[test]
fn a_bad_position_is_refused_with_its_cause() {
    let store = Store::new();
    for (ruleset, position, cause) in [
        ("domineering", "...|..|...", "has 3 cells, and this one 2 (at character 5"),
        ("domineering", "..|.x", "`x` is no symbol of domineering (at character 5"),
        ("domineering", "", "no cells"),
        ("cram", "g6:Dhc", "no graph"),
        ("toads-and-frogs", "x.|.o", "second row"),
        ("snort", "g6:Dh", "has 3 characters"),
        ("col", "g6:Dhc:xo", "5 symbols"),
        ("octal(0.77)", "1.5", "whole number"),
        ("dominering", "..", "did you mean domineering"),
        ("octal(0.8)", "3", "digits from 0 to 7"),
    ] {
        let error = value(&mut Kernel::new(&store), ruleset, position).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

/// The value of a position that is typed just so, or why it is refused.
fn typed(ruleset: &str, text: &str) -> Result<String, String> {
    let opening = Opening::new().ruleset(ruleset);
    let mut session = Session::new(&Engine::new(), &opening, "game", &Style::default()).unwrap();
    session.answer(text).map(|texts| texts.concat()).map_err(|error| error.to_string())
}

#[test]
fn spaces_that_are_plainly_layout_are_passed_over() {
    for (ruleset, spaced, plain) in [
        ("toads-and-frogs", "T T . F", "TT.F"),
        ("toads-and-frogs", "  TT.F\t", "TT.F"),
        ("konane", "x\to\t.", "xo."),
        ("clobber", "x o x o x", "xoxox"),
        ("clobber", " xoo ", "xoo"),
        ("clobber", "xox | oox", "xox|oox"),
        ("clobber", "  xox\n  oox", "xox|oox"),
        ("amazons", "x . . | . # o", "x..|.#o"),
        ("domineering", "  ...|#..", "...|#.."),
        ("domineering", " ... | #.. ", "...|#.."),
        ("domineering", "\n    ...\r\n    #..  \r\n  ", "...|#.."),
        ("domineering", ".  .  .\n#  .  .", "...|#.."),
        ("snort", " Bw\t", "Bw"),
        ("octal(0.77)", " 3 + 4 ", "3+4"),
    ] {
        assert_eq!(typed(ruleset, spaced), Ok(typed(ruleset, plain).unwrap()), "{spaced:?}");
    }
}

#[test]
fn a_space_that_may_be_a_cell_is_refused() {
    for (ruleset, text) in [
        ("toads-and-frogs", "TTT FF"),
        ("toads-and-frogs", "TTT  FF"),
        ("toads-and-frogs", "T F F"),
        ("toads-and-frogs", "TT .F"),
        ("toads-and-frogs", "T\u{a0}F"),
        ("konane", "xo "),
        ("konane", " ox"),
        ("konane", "xo \nox "),
        ("konane", "  \nox\nxo"),
        ("amazons", "x  |  o"),
        ("amazons", "x | o"),
        ("clobber", "xo xo"),
        ("clobber", "x o  x"),
        ("clobber", "x\t\to"),
        ("clobber", "xo\n ox"),
        ("snort", "x o"),
        ("domineering", "# #|# #"),
        ("domineering", "..\n ..\n  .."),
        ("domineering", " ..\n.."),
        ("domineering", "\t..\n .."),
        ("domineering", " ..|.. "),
        ("domineering", "..| .."),
        ("domineering", "..  |  .."),
        ("domineering", ". .|.."),
    ] {
        let error = typed(ruleset, text).expect_err(text);
        assert!(error.contains("space may be"), "{text:?}: {error}");
    }
}

/// The pairs are as nauty's `copyg` converts them.
#[test]
fn sparse6_is_the_same_graph_as_its_graph6() {
    let pairs = [
        (":?", "?"),
        (":@", "@"),
        (":An", "A_"),
        (":C", "C?"),
        (":Cdv", "Ch"),
        (">>sparse6<<:Cdv", "Ch"),
        (":CcKI", "C~"),
        // The padding of these begins with a zero.
        (":CcJ", "Cw"),
        (":CoJ", "CW"),
        (":GxV", "G???G?"),
        (":DaY_~", "Dhc"),
        (":I`ES@obGkqegW~", "IheA@GUAo"),
        (":P_`abcdefghijklm_N", "PhCGGC@?G?_@?@??_?G?@_?C"),
        // One edge is there twice.
        (":Ab", "A_"),
    ];
    let list = GameList::new(pairs.map(|pair| pair.0)).with_ruleset("node-kayles").unwrap();
    let engine = Engine::new();
    let answer = engine.query(&list, &Query::new().select("position")).unwrap();
    let rows = answer.rows(&Store::new()).unwrap();
    assert_eq!(rows.len(), pairs.len());
    for (row, (sparse6, graph6)) in rows.iter().zip(pairs) {
        let Value::Text(position) = &row[0] else { panic!("{row:?}") };
        assert_eq!(position.split(':').nth(1), Some(graph6), "{sparse6}");
    }
    assert_eq!(typed("snort", ":Cdv").unwrap(), "+-{2|1}");
    assert_eq!(typed("snort", ":Cdv:x..."), typed("snort", "x..."));
    let path = r":~?@?_OWSMHDbPxCeTJeRXs}`PhSydUlVkUZTmx\nV{EFDbqX[u^PhtY|ev\nw[]VNhtz\~Fftz}^^v";
    assert_eq!(typed("node-kayles", path), typed("octal(0.137)", "64"));
}

#[test]
fn what_is_no_simple_graph_is_refused() {
    for (text, cause) in [
        ("BR", "no graph6"),
        ("g6:BR", "no graph6"),
        ("BR:...", "no graph6"),
        ("BRB", "has 2 characters"),
        ("LRLRLRLRLRLRLR", "`L` is no symbol"),
        ("LRRL|RLLR|LRRL", "`L` is no symbol"),
        (":CCij", "loop at vertex 0"),
        (":Cdv~", "no sparse6"),
        (":Cdu?", "no sparse6"),
        (":", "cut short"),
        (":~}~~", "the limit is 4096"),
        ("&DI?AO?", "digraph6"),
        (">>digraph6<<&DI?AO?", "digraph6"),
        (";k@_~", "incremental"),
    ] {
        let error = typed("snort", text).expect_err(text);
        assert!(error.contains(cause), "{text}: {error}");
    }
}

/// Nim, which says nothing of symmetry or of being impartial.
struct Nim;

impl Ruleset for Nim {
    type Position = Vec<u64>;

    fn moves(&self, heaps: &Vec<u64>, _: Player, moves: &mut Vec<Vec<u64>>) {
        moves.extend((0..heaps[0]).map(|rest| vec![rest]));
    }

    fn split(&self, heaps: &Vec<u64>, parts: &mut Vec<Vec<u64>>) {
        parts.extend(heaps.iter().map(|&heap| vec![heap]));
    }
}

#[test]
fn threads_share_a_solver_that_adds_the_parts() {
    let store = Store::new();
    let solver = Solver::new(&store, Nim);
    std::thread::scope(|scope| {
        for heap in 20..24 {
            let (store, solver) = (&store, &solver);
            scope.spawn(move || {
                let nimber = Kernel::new(store).parse(&format!("*{}", heap ^ 9 ^ 6)).unwrap();
                assert_eq!(solver.value(&vec![9, heap, 6]), Ok(nimber));
            });
        }
    });
}

/// Left goes down a binary tree with 2^40 leaves, and all its values are integers.
struct Tree;

impl Ruleset for Tree {
    type Position = u64;

    fn moves(&self, &node: &u64, player: Player, moves: &mut Vec<u64>) {
        if player == Player::Left && node < 1 << 40 {
            moves.extend([2 * node, 2 * node + 1]);
        }
    }
}

#[test]
fn a_search_keeps_to_the_limits_of_its_store() {
    for (cancel, limit) in [(false, Limit::Memory), (true, Limit::Cancelled)] {
        let store = Store::with_limits(4 << 20, Arc::new(AtomicBool::new(cancel)));
        assert_eq!(Solver::new(&store, Tree).value(&1), Err(limit.into()));
    }
}

/// Right adds 1 to the hour. After the hour that is given, if one is, comes 10 again.
struct Clock(Option<u64>);

impl Ruleset for Clock {
    type Position = u64;

    fn moves(&self, &hour: &u64, player: Player, moves: &mut Vec<u64>) {
        if player == Player::Right {
            moves.push(if Some(hour) == self.0 { 10 } else { hour + 1 });
        }
    }
}

#[test]
fn a_ruleset_whose_play_never_ends_gets_an_error() {
    let store = Store::new();
    let error = Solver::new(&store, Clock(Some(12))).value(&0).unwrap_err();
    let SolveError::Cycle(cycle) = &error else { panic!("{error}") };
    assert_eq!((cycle.len(), &cycle[0]), (4, &cycle[3]));
    assert_eq!(cycle[1..].iter().sorted().join(" "), "10 11 12");
    assert!(error.to_string().ends_with(&cycle.join(" -> ")));
    assert_eq!(Solver::new(&store, Clock(None)).value(&0), Err(SolveError::Endless));
}
