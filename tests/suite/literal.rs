//! The slow twin of the two-player kernel: the textbook's definitions, on plain trees.

use std::collections::{BTreeSet, HashMap};

use gamecensus::{Game, Kernel, Player};
use rand::RngExt;

use crate::support::Random;

pub type Tree = usize;
type Side = BTreeSet<Tree>;

/// Walls are tabulated in steps of 1/256, from -1 up to 8.
pub const GRID: i64 = 256;
const STEPS: usize = 9 * GRID as usize;

#[derive(Default)]
pub struct Literal {
    trees: Vec<(Side, Side)>,
    ids: HashMap<(Side, Side), Tree>,
    order: HashMap<(Tree, Tree), bool>,
    sums: HashMap<(Tree, Tree), Tree>,
    walls: HashMap<Tree, [Vec<i64>; 2]>,
}

impl Literal {
    pub fn tree(
        &mut self,
        left: impl IntoIterator<Item = Tree>,
        right: impl IntoIterator<Item = Tree>,
    ) -> Tree {
        let sides = (left.into_iter().collect(), right.into_iter().collect());
        *self.ids.entry(sides).or_insert_with_key(|sides| {
            self.trees.push(sides.clone());
            self.trees.len() - 1
        })
    }

    pub fn sides(&self, tree: Tree) -> (Side, Side) {
        self.trees[tree].clone()
    }

    pub fn random(&mut self, random: &mut Random, depth: u32) -> Tree {
        let [left, right] = [(); 2].map(|()| {
            let count =
                if depth == 0 { 0 } else { [0, 1, 1, 1, 2, 2, 3][random.random_range(0..7)] };
            let depths: Vec<u32> = (0..count)
                .map(|_| random.random_range(0..depth).max(random.random_range(0..depth)))
                .collect();
            depths.into_iter().map(|depth| self.random(random, depth)).collect::<Vec<_>>()
        });
        self.tree(left, right)
    }

    pub fn le(&mut self, g: Tree, h: Tree) -> bool {
        if let Some(&known) = self.order.get(&(g, h)) {
            return known;
        }
        let le = !self.sides(g).0.iter().any(|&gl| self.le(h, gl))
            && !self.sides(h).1.iter().any(|&hr| self.le(hr, g));
        self.order.insert((g, h), le);
        le
    }

    pub fn neg(&mut self, g: Tree) -> Tree {
        let (left, right) = self.sides(g);
        let [left, right] = [right, left]
            .map(|side| side.iter().map(|&option| self.neg(option)).collect::<Vec<_>>());
        self.tree(left, right)
    }

    pub fn add(&mut self, g: Tree, h: Tree) -> Tree {
        if let Some(&known) = self.sums.get(&(g, h)) {
            return known;
        }
        let ((gl, gr), (hl, hr)) = (self.sides(g), self.sides(h));
        let [left, right] = [(gl, hl), (gr, hr)].map(|(in_g, in_h)| {
            let pairs = in_g.iter().map(|&x| (x, h)).chain(in_h.iter().map(|&y| (g, y)));
            pairs.map(|(x, y)| self.add(x, y)).collect::<Vec<_>>()
        });
        let sum = self.tree(left, right);
        self.sums.insert((g, h), sum);
        sum
    }

    /// Makes one simplification at a time, until none applies.
    pub fn canonical(&mut self, g: Tree) -> Tree {
        let (left, right) = self.sides(g);
        let [mut left, mut right] = [left, right]
            .map(|side| side.iter().map(|&option| self.canonical(option)).collect::<Side>());
        'again: loop {
            for gl in left.clone() {
                let dominated = left.iter().any(|&other| other != gl && self.le(gl, other));
                let reversal = self.sides(gl).1.into_iter().find(|&glr| self.le(glr, g));
                if dominated || reversal.is_some() {
                    left.remove(&gl);
                    left.extend(
                        reversal
                            .filter(|_| !dominated)
                            .into_iter()
                            .flat_map(|glr| self.sides(glr).0),
                    );
                    continue 'again;
                }
            }
            for gr in right.clone() {
                let dominated = right.iter().any(|&other| other != gr && self.le(other, gr));
                let reversal = self.sides(gr).0.into_iter().find(|&grl| self.le(g, grl));
                if dominated || reversal.is_some() {
                    right.remove(&gr);
                    right.extend(
                        reversal
                            .filter(|_| !dominated)
                            .into_iter()
                            .flat_map(|grl| self.sides(grl).1),
                    );
                    continue 'again;
                }
            }
            return self.tree(left, right);
        }
    }

    pub fn height(&self, g: Tree) -> u64 {
        self.trees[g]
            .0
            .iter()
            .chain(&self.trees[g].1)
            .map(|&option| 1 + self.height(option))
            .max()
            .unwrap_or(0)
    }

    pub fn integer(&mut self, n: i64) -> Tree {
        let zero = self.tree([], []);
        (0..n.abs()).fold(zero, |g, _| if n > 0 { self.tree([g], []) } else { self.tree([], [g]) })
    }

    /// Left's and Right's walls at each step of the grid, times [`GRID`].
    pub fn walls(&mut self, g: Tree) -> [Vec<i64>; 2] {
        if let Some(known) = self.walls.get(&g) {
            return known.clone();
        }
        let integer = (-8..=8).find(|&n| {
            let integer = self.integer(n);
            self.le(g, integer) && self.le(integer, g)
        });
        let (left, right) = self.sides(g);
        let [left, right] = [left, right]
            .map(|side| side.iter().map(|&option| self.walls(option)).collect::<Vec<_>>());
        let (mut mast, mut walls) = (integer.map(|n| n * GRID), [Vec::new(), Vec::new()]);
        for (step, t) in (0..STEPS).zip(-GRID..) {
            let high = mast.or_else(|| left.iter().map(|walls| walls[1][step] - t).max()).unwrap();
            let low = mast.or_else(|| right.iter().map(|walls| walls[0][step] + t).min()).unwrap();
            assert!(high >= low, "the grid is too coarse");
            mast = (high == low).then_some(high);
            walls[0].push(high);
            walls[1].push(low);
        }
        self.walls.insert(g, walls.clone());
        walls
    }

    /// The tree of a game's canonical form, as the kernel gives its options.
    pub fn of_game(&mut self, kernel: &Kernel<'_>, game: Game) -> Tree {
        let [left, right] = Player::BOTH.map(|player| {
            kernel
                .options(game, player)
                .unwrap()
                .into_iter()
                .map(|option| self.of_game(kernel, option))
                .collect::<Vec<_>>()
        });
        self.tree(left, right)
    }

    pub fn to_game(&self, kernel: &mut Kernel<'_>, g: Tree) -> Game {
        let (left, right) = self.sides(g);
        let [left, right] = [left, right].map(|side| {
            side.iter().map(|&option| self.to_game(kernel, option)).collect::<Vec<_>>()
        });
        kernel.game(&left, &right).unwrap()
    }
}
