//! Single positions of any ruleset: their values and their moves.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{AnyRules, Position, PositionSolver, Result, locked};
use crate::games::normal::Games;
use crate::games::{Game, Kernel, Outcome, Player, Store};

impl AnyRules {
    /// Each position that a player can move to, once.
    pub fn moves(&self, position: &Position, player: Player) -> Result<Vec<Position>> {
        let mut moves = Vec::new();
        for (index, summand) in position.summands().iter().enumerate() {
            for option in self.options(summand, player)? {
                let mut after = position.clone();
                match &mut after {
                    Position::Sum(summands) => summands[index] = option,
                    whole => *whole = option,
                }
                moves.push(after);
            }
        }
        Ok(moves.into_iter().unique_by(Position::to_string).collect())
    }
}

/// Values typed positions in one store, and keeps a solver for each ruleset that it meets. Its
/// clones share those solvers, and so all that they have found.
#[derive(Clone, Default)]
pub(crate) struct Calculator {
    solvers: Arc<Mutex<FxHashMap<AnyRules, Arc<dyn PositionSolver>>>>,
    /// The solver that was used last, which needs no lock.
    latest: Option<(AnyRules, Arc<dyn PositionSolver>)>,
    /// How many threads may work on one board.
    pub threads: usize,
}

impl Calculator {
    pub fn new(threads: usize) -> Self {
        Self { threads, ..Self::default() }
    }

    /// Whether it has valued nothing yet.
    pub fn is_empty(&self) -> bool {
        locked(&self.solvers).is_empty()
    }

    fn solver(&mut self, rules: &AnyRules) -> &dyn PositionSolver {
        self.latest.take_if(|(latest, _)| latest != rules);
        let (_, solver) = self.latest.get_or_insert_with(|| {
            let mut solvers = locked(&self.solvers);
            let solver = solvers.entry(rules.clone()).or_insert_with(|| rules.solver().into());
            (rules.clone(), Arc::clone(solver))
        });
        &**solver
    }

    pub fn outcome(
        &mut self,
        store: &Store,
        rules: &AnyRules,
        position: &Position,
    ) -> Result<Outcome> {
        let threads = self.threads;
        match position {
            Position::Sum(_) => Ok(store.outcome(self.value(store, rules, position)?)),
            _ => self.solver(rules).outcome(store, position, threads),
        }
    }

    pub fn value(&mut self, store: &Store, rules: &AnyRules, position: &Position) -> Result<Game> {
        let threads = self.threads;
        let solver = self.solver(rules);
        let Position::Sum(summands) = position else {
            return solver.value(store, position, threads);
        };
        let mut kernel = Kernel::new(store);
        let mut total = Game::ZERO;
        for summand in summands {
            total = kernel.add(total, solver.value(store, summand, threads)?)?;
        }
        Ok(total)
    }

    /// Each position that a player can move to, with its value.
    pub fn valued_moves(
        &mut self,
        store: &Store,
        rules: &AnyRules,
        position: &Position,
        player: Player,
    ) -> Result<Vec<(Position, Game)>> {
        let mut moves = Vec::new();
        for option in rules.moves(position, player)? {
            let value = self.value(store, rules, &option)?;
            moves.push((option, value));
        }
        Ok(moves)
    }

    /// The moves that no other move dominates, each with its value. Those of one value are together.
    pub fn best_moves(
        &mut self,
        kernel: &mut Kernel<'_>,
        rules: &AnyRules,
        position: &Position,
        player: Player,
    ) -> Result<Vec<(Position, Game)>> {
        let mut moves = self.valued_moves(kernel.store, rules, position, player)?;
        let values: Games = moves.iter().map(|option| option.1).unique().collect();
        let mut best = values.clone();
        kernel.keep_best(&mut best, player)?;
        moves.retain(|option| best.contains(&option.1));
        moves.sort_by_key(|option| values.iter().position(|&value| value == option.1));
        Ok(moves)
    }
}
