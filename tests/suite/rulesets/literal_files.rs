//! Rules files read literally: on text, cell by cell, with no splitting and no symmetry.

use std::collections::{BTreeSet, HashMap};

use gamecensus::{Game, Kernel};
use itertools::Itertools;

type Board = Vec<Vec<char>>;

/// One cell of a move: where it is, what it finds, and what it leaves.
type Cell = ((i32, i32), String, char);

/// The cells of one side of the arrow, as texts such as `x`, `[^o]` and `|`, with so many copies of
/// each repeat.
fn expanded(side: &str, copies: &[usize]) -> Vec<String> {
    let mut copies = copies.iter();
    let mut cells = Vec::<String>::new();
    let mut letters = side.chars().filter(|letter| *letter != ' ');
    let (mut open, mut unit_start) = (0, 0);
    while let Some(letter) = letters.next() {
        match letter {
            '(' => open = cells.len(),
            ')' => unit_start = open,
            '*' => {
                let unit = cells.split_off(unit_start);
                (0..*copies.next().unwrap()).for_each(|_| cells.extend(unit.clone()));
            }
            _ => {
                unit_start = cells.len();
                let class = letter == '[';
                cells.push(if class {
                    letters.by_ref().take_while(|it| *it != ']').collect()
                } else {
                    letter.into()
                });
            }
        }
    }
    cells
}

/// Every way to make a move, with up to `longest` copies of each repeat.
fn instances(text: &str, turns: &str, longest: usize) -> Vec<Vec<Cell>> {
    let (before, after) = text.split_once("->").unwrap();
    let mut all = Vec::new();
    let counts = std::iter::repeat_n(0..=longest, before.matches('*').count());
    for copies in counts.multi_cartesian_product() {
        let (mut x, mut y, mut cells) = (0, 0, Vec::new());
        for (finds, leaves) in expanded(before, &copies).into_iter().zip(expanded(after, &copies)) {
            if finds == "|" {
                (x, y) = (0, y + 1);
            } else {
                cells.push(((x, y), finds, leaves.chars().next().unwrap()));
                x += 1;
            }
        }
        let images = match turns {
            "all" => 8,
            "flips" => 4,
            _ => 1,
        };
        for image in 0..images {
            let moved = |((x, y), finds, leaves): Cell| {
                let (x, y) =
                    (if image & 1 == 1 { -x } else { x }, if image & 2 == 2 { -y } else { y });
                (if image & 4 == 4 { (y, x) } else { (x, y) }, finds, leaves)
            };
            all.push(cells.iter().cloned().map(moved).collect());
        }
    }
    all
}

fn accepts(finds: &str, symbol: char) -> bool {
    finds == "?" || finds.contains(symbol) != finds.starts_with('^')
}

/// The board after a move whose first cell is at a place, if the move can be made there.
fn made(board: &Board, cells: &[Cell], (left, top): (i32, i32)) -> Option<Board> {
    let place = |(x, y): (i32, i32)| ((left + x) as usize, (top + y) as usize);
    let at = |offset| board.get(place(offset).1).and_then(|row| row.get(place(offset).0));
    for (offset, finds, leaves) in cells {
        if !accepts(finds, *at(*offset).unwrap_or(&'#')) || *leaves != '?' && at(*offset).is_none()
        {
            return None;
        }
    }
    let mut after = board.clone();
    for (offset, _, leaves) in cells.iter().filter(|cell| cell.2 != '?') {
        after[place(*offset).1][place(*offset).0] = *leaves;
    }
    Some(after)
}

pub struct Literal {
    /// Each player's ways to move.
    instances: [Vec<Vec<Cell>>; 2],
    /// A position that is being valued has no value yet.
    known: HashMap<String, Option<Game>>,
}

impl Literal {
    /// The rules, for boards that are at most `longest` cells each way.
    pub fn new(moves: [&[String]; 2], turns: &str, longest: usize) -> Self {
        let all = |list: &[String]| {
            list.iter().flat_map(|it| instances(it, turns, longest + 1)).unique().collect()
        };
        Self { instances: moves.map(all), known: HashMap::new() }
    }

    pub fn options(&self, position: &str, player: usize) -> BTreeSet<String> {
        let board: Board = position.split('|').map(|row| row.chars().collect()).collect();
        let mut options = BTreeSet::new();
        for cells in &self.instances[player] {
            // A cell that is written is on the board.
            let (x, y) = cells.iter().find(|cell| cell.2 != '?').unwrap().0;
            for (row, column) in (0..board.len() as i32).cartesian_product(0..board[0].len() as i32)
            {
                let after = made(&board, cells, (column - x, row - y));
                options.extend(after.map(|it| it.iter().map(String::from_iter).join("|")));
            }
        }
        options
    }

    /// The value of a position, unless play can cycle or it has very many followers.
    pub fn value(&mut self, kernel: &mut Kernel<'_>, position: &str) -> Option<Game> {
        if self.known.contains_key(position) || self.known.len() > 1500 {
            return *self.known.get(position)?;
        }
        self.known.insert(position.into(), None);
        let mut sides = [Vec::new(), Vec::new()];
        for (player, side) in sides.iter_mut().enumerate() {
            for option in self.options(position, player) {
                side.push(self.value(kernel, &option)?);
            }
        }
        let game = kernel.game(&sides[0], &sides[1]).unwrap();
        self.known.insert(position.into(), Some(game));
        Some(game)
    }
}
