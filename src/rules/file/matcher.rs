//! Making the moves of one pattern, at every place of a board at once.
//!
//! One written cell of the pattern is its *anchor*, which must be on the board. Each other cell rules
//! out some places for the anchor, by one shift and one intersection. At each place that is left, a
//! repeat is then tried with one more copy for as long as it matches.

use itertools::Itertools;

use super::pattern::{Block, Cell, Offset, Pattern, Symbols, add, subtract};
use crate::rules::grid::{Bits, Grid};

/// What one cell asks of the board.
#[derive(Clone)]
struct Test {
    offset: Offset,
    /// The cell must be in one of these layers, or with `is_ruled_out` in none of them.
    layers: Symbols,
    is_ruled_out: bool,
    /// The layer, if there is just one, as there mostly is.
    only_layer: Option<usize>,
}

impl Test {
    fn new(offset: Offset, layers: Symbols, is_ruled_out: bool) -> Self {
        let only_layer = layers.members().exactly_one().ok().map(|symbol| symbol as usize);
        Self { offset, layers, is_ruled_out, only_layer }
    }
}

/// A block of the pattern. Its offsets are from the anchor, as if no repeat had a copy yet.
#[derive(Clone)]
struct Stretch {
    tests: Vec<Test>,
    /// The layer that each written cell goes to. A grid has no cell in a layer that it lacks.
    writes: Vec<(Offset, usize)>,
    /// For a repeat, from each copy to the next one further from the anchor.
    step: Option<Offset>,
    /// 0 if it comes at or after the anchor's block, and 1 if it comes before.
    side: usize,
}

#[derive(Clone)]
pub(super) struct Matcher {
    /// The anchor's block, those after it, and then those before it, nearest first.
    stretches: Vec<Stretch>,
    /// Whether a cell could be mistaken for one at the other end of another row. The empty column
    /// between rows prevents that for most patterns.
    may_wrap: bool,
    /// The most rows between the anchor and a cell that must be on the board.
    reach: u32,
}

/// A move that is part made, at one anchor.
#[derive(Clone)]
struct Attempt<B: Bits, const N: usize> {
    anchor: u32,
    /// How far repeats have moved each side.
    shifts: [Offset; 2],
    /// The board with all that has matched so far written on it.
    after: Grid<B, N>,
}

/// The cells of a board that are in any of some layers.
#[inline(always)]
pub(super) fn union<B: Bits, const N: usize>(board: &Grid<B, N>, layers: Symbols) -> B {
    let mut cells = B::default();
    for (layer, set) in board.layers.iter().enumerate() {
        if layers.0 >> layer & 1 == 1 {
            cells = cells.or(set);
        }
    }
    cells
}

impl Stretch {
    fn new(block: &Block, corner: Offset, step: Offset, side: usize, alphabet: Symbols) -> Self {
        let cells = || block.cells().map(|(offset, cell)| (add(corner, offset), cell));
        let test = |(offset, cell): (Offset, Cell)| {
            let is_ruled_out = cell.accepts_outside();
            let layers = if is_ruled_out { alphabet.without(cell.accepts) } else { cell.accepts };
            (!layers.is_empty()).then(|| Test::new(offset, layers, is_ruled_out))
        };
        let write = |(offset, cell): (Offset, Cell)| Some((offset, cell.writes? as usize));
        Self {
            tests: cells().filter_map(test).collect(),
            writes: cells().filter_map(write).collect(),
            step: block.repeats.then_some(step),
            side,
        }
    }

    #[inline(always)]
    fn write<B: Bits, const N: usize>(&self, board: &mut Grid<B, N>, anchor: u32, shift: Offset) {
        for &(offset, written) in &self.writes {
            let cell = B::cell(anchor.wrapping_add_signed(board.step(add(offset, shift))));
            for (layer, set) in board.layers.iter_mut().enumerate() {
                *set = if layer == written { set.or(&cell) } else { set.without(&cell) };
            }
        }
    }
}

/// Whether an instance could match while it runs off one side of the board and on at the other.
/// It cannot if it has a cell that must be on the board in each column, but perhaps the outermost.
fn may_wrap(instance: &[(Offset, Cell)], alphabet: Symbols) -> bool {
    let inside = instance.iter().filter(|(_, cell)| !cell.accepts_outside());
    let columns = inside.map(|((x, _), _)| *x).sorted().dedup().collect_vec();
    let near = columns[0] - 1..=columns[columns.len() - 1] + 1;
    let mut tested = instance.iter().filter(|(_, cell)| !alphabet.without(cell.accepts).is_empty());
    columns.iter().tuple_windows().any(|(a, b)| b - a > 1)
        || tested.any(|((x, _), _)| !near.contains(x))
}

/// Tests that hold in every instance, on the cells where a side's first repeat begins. Such a cell is
/// in a copy of the repeat, or else in what follows it. They rule out most anchors at once.
fn implied_tests(stretches: &[Stretch], side: usize) -> Vec<Test> {
    let mut rest = stretches.iter().filter(|it| it.side == side).skip_while(|it| it.step.is_none());
    let Some((repeat, next)) = rest.next_tuple().filter(|(_, next)| next.step.is_none()) else {
        return Vec::new();
    };
    let pairs = repeat.tests.iter().cartesian_product(&next.tests);
    let pairs = pairs.filter(|(a, b)| a.offset == b.offset && !a.is_ruled_out && !b.is_ruled_out);
    pairs.map(|(a, b)| Test::new(a.offset, a.layers | b.layers, false)).collect()
}

impl Matcher {
    pub fn new(pattern: &Pattern, alphabet: Symbols) -> Self {
        let written = |block: &Block| block.cells().find(|(_, cell)| cell.writes.is_some());
        let anchored = |(index, block): (usize, &Block)| {
            Some((index, written(block).filter(|_| !block.repeats)?.0))
        };
        let (first, anchor) =
            pattern.blocks.iter().enumerate().find_map(anchored).expect("a move writes a cell");
        let mut stretches = Vec::new();
        let mut corner = subtract((0, 0), anchor);
        for block in &pattern.blocks[first..] {
            stretches.push(Stretch::new(block, corner, pattern.step(block), 0, alphabet));
            if !block.repeats {
                corner = add(corner, pattern.step(block));
            }
        }
        corner = subtract((0, 0), anchor);
        for block in pattern.blocks[..first].iter().rev() {
            let step = subtract((0, 0), pattern.step(block));
            stretches.push(Stretch::new(block, add(corner, step), step, 1, alphabet));
            if !block.repeats {
                corner = add(corner, step);
            }
        }
        for side in 0..2 {
            let implied = implied_tests(&stretches, side);
            stretches[0].tests.extend(implied);
        }
        let may_wrap = pattern.short_instances().any(|instance| may_wrap(&instance, alphabet));
        let inside = stretches[0].tests.iter().filter(|test| !test.is_ruled_out);
        let reach = inside.map(|test| test.offset.1.unsigned_abs()).max().unwrap_or(0);
        Self { stretches, may_wrap, reach }
    }

    /// The places at which one of its moves may begin. With no repeat, one does at each.
    #[inline(always)]
    pub fn anchors<B: Bits, const N: usize>(&self, board: &Grid<B, N>) -> B {
        let open = board.open();
        // On a strip, this spares every move that has been turned upright.
        if self.reach.wrapping_mul(board.stride) >= open.span() {
            return B::default();
        }
        self.matching(&self.stretches[0], (0, 0), open, board)
    }

    /// Adds the position that each of its moves leaves.
    #[inline(always)]
    pub fn moves<B: Bits, const N: usize>(&self, board: &Grid<B, N>, moves: &mut Vec<Grid<B, N>>) {
        let first = &self.stretches[0];
        for anchor in self.anchors(board).places() {
            let mut after = board.clone();
            first.write(&mut after, anchor, (0, 0));
            match &self.stretches[1..] {
                [] => moves.push(after),
                rest => {
                    self.go_on(rest, Attempt { anchor, shifts: [(0, 0); 2], after }, board, moves)
                }
            }
        }
    }

    /// Those of some anchors at which a stretch matches, once it is moved by `shift`.
    #[inline(always)]
    fn matching<B: Bits, const N: usize>(
        &self,
        stretch: &Stretch,
        shift: Offset,
        mut anchors: B,
        board: &Grid<B, N>,
    ) -> B {
        for test in &stretch.tests {
            let offset = add(test.offset, shift);
            let only = test.only_layer.and_then(|layer| board.layers.get(layer));
            let mut cells = only.map_or_else(|| union(board, test.layers), B::clone);
            if self.may_wrap {
                cells = seen_from_own_row(&cells, offset.0, board.stride);
            }
            let found = cells.shifted(-board.step(offset));
            anchors = if test.is_ruled_out { anchors.without(&found) } else { anchors.and(&found) };
        }
        anchors
    }

    /// Adds each move that an attempt leads to, by matching the remaining stretches.
    fn go_on<B: Bits, const N: usize>(
        &self,
        mut stretches: &[Stretch],
        mut attempt: Attempt<B, N>,
        board: &Grid<B, N>,
        moves: &mut Vec<Grid<B, N>>,
    ) {
        while let [stretch, later @ ..] = stretches {
            let shift = attempt.shifts[stretch.side];
            let matches = !self.matching(stretch, shift, B::cell(attempt.anchor), board).is_empty();
            match (stretch.step, matches) {
                (None, false) => return,
                (None, true) => stretch.write(&mut attempt.after, attempt.anchor, shift),
                (Some(_), false) => {}
                (Some(step), true) => {
                    self.go_on(later, attempt.clone(), board, moves);
                    // Once a whole copy is past the board, more copies would make no other move.
                    if board.is_too_far(shift) {
                        return;
                    }
                    stretch.write(&mut attempt.after, attempt.anchor, shift);
                    attempt.shifts[stretch.side] = add(shift, step);
                    continue;
                }
            }
            stretches = later;
        }
        moves.push(attempt.after);
    }
}

/// Those of some cells that have a place of their own row so many columns before them.
#[inline(never)]
fn seen_from_own_row<B: Bits>(cells: &B, columns: i32, stride: u32) -> B {
    let mut seen = B::default();
    for place in cells.places() {
        if (0..stride as i32).contains(&((place % stride) as i32 - columns)) {
            seen.insert(place);
        }
    }
    seen
}
