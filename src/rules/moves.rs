//! The moves from a typed position, as the positions that a player would see.

use itertools::Itertools;
use num_bigint::BigUint;

use super::calculator::{OnGrid, Shared, stride};
use super::grid::Grid;
use super::{AnyRules, Calculator, Diagram, Position, Ruleset};
use crate::games::normal::Games;
use crate::games::{Game, Kernel, Limit, Player};

struct Moves<'a>(&'a Diagram, Player);

impl OnGrid<BigUint> for Moves<'_> {
    type Output = Vec<Diagram>;

    fn call<R: Shared<Position = Grid<BigUint, N>>, const N: usize>(
        self,
        rules: R,
    ) -> Self::Output {
        let Self(diagram, player) = self;
        let mut moves = Vec::new();
        rules.moves(&Grid::of(diagram, stride(diagram)), player, &mut moves);
        moves.iter().map(|grid| grid.diagram(diagram.rows(), diagram.columns())).collect()
    }
}

impl AnyRules {
    /// Each position that a player can move to, once.
    pub(crate) fn moves(&self, position: &Position, player: Player) -> Vec<Position> {
        let moves: Vec<_> = match position {
            Position::Grid(diagram) => {
                self.on_grid(None, Moves(diagram, player)).into_iter().map(Position::Grid).collect()
            }
            Position::Graph(graph, diagram) => {
                let moves = self.on_grid(Some(graph), Moves(diagram, player));
                moves.into_iter().map(|to| Position::Graph(graph.clone(), to)).collect()
            }
            Position::Heaps(from) => {
                let mut moves = Vec::new();
                match self {
                    Self::Subtraction(rules) => rules.moves(from, player, &mut moves),
                    Self::Octal(rules) => rules.moves(from, player, &mut moves),
                    _ => unreachable!("only a game on heaps reads a heap"),
                }
                moves.into_iter().map(Position::Heaps).collect()
            }
        };
        moves.into_iter().unique_by(Position::to_string).collect()
    }
}

impl Calculator {
    /// The moves that no other move dominates, each with its value. Those of one value are together.
    pub(crate) fn best_moves(
        &mut self,
        kernel: &mut Kernel<'_>,
        (rules, position): (&AnyRules, &Position),
        player: Player,
    ) -> Result<Vec<(Position, Game)>, Limit> {
        let mut moves = Vec::new();
        for option in rules.moves(position, player) {
            let value = self.value(kernel.store, rules, &option)?;
            moves.push((option, value));
        }
        let values: Games = moves.iter().map(|option| option.1).unique().collect();
        let mut best = values.clone();
        kernel.keep_best(&mut best, player)?;
        moves.retain(|option| best.contains(&option.1));
        moves.sort_by_key(|option| values.iter().position(|&value| value == option.1));
        Ok(moves)
    }
}
