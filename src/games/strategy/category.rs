//! The state that all work on strategies shares: forms, their values, nodes and counts.
//!
//! Nodes are only ever added, so a strategy stays valid for as long as its category lives. Each
//! operation has one limit on steps, and fails with an error when that runs out.

use std::hash::Hash;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::count::with_size_of_sum;
use super::node::Nodes;
use super::sum::Sum;
use super::{Counter, Error, Exchange, Move, Node, Strategy, after};
use crate::games::limit::{CountsSteps, StepCounter};
use crate::games::multiplayer::{Form, Forms};
use crate::games::{Kernel, Limit, Player, Store};

/// Counts, finds and combines strategies in the two-player forms of a [`Store`]. It owns the
/// strategies that it makes. Make one for each thread, and keep it: it remembers.
pub struct Category<'s> {
    pub(crate) kernel: Kernel<'s>,
    pub(crate) forms: Forms<'s>,
    pub(crate) nodes: Nodes,
    pub(super) counter: Counter,
}

impl CountsSteps for Category<'_> {
    /// The arithmetic that guides a search is charged to that search.
    fn step_counter(&mut self) -> &mut StepCounter {
        &mut self.kernel.step_counter
    }
}

/// The nodes that one operation has made, by what they were made from.
pub(super) type Memo<K> = FxHashMap<K, Node>;

impl<'s> Category<'s> {
    /// A category with no strategies yet.
    pub fn new(store: &'s Store) -> Self {
        Self {
            kernel: Kernel::new(store),
            forms: Forms::new(store, 2).expect("a game may have two players"),
            nodes: Nodes::default(),
            counter: Counter::default(),
        }
    }

    /// The forms that are its objects, in which Left is player 0 and Right is player 1.
    pub fn forms(&mut self) -> &mut Forms<'s> {
        &mut self.forms
    }

    /// The number of Left's winning strategies in a sum: `|S0|` if Right starts, and else `|S1|`.
    pub fn count(&mut self, sum: &[Form], starter: Player) -> Result<BigUint, Error> {
        self.counter.strategies(&mut self.kernel, &mut self.forms, sum, starter)
    }

    /// The number of arrows from one sum to another.
    pub fn count_arrows(&mut self, source: &[Form], target: &[Form]) -> Result<BigUint, Error> {
        if let (&[source], &[target]) = (source, target) {
            return self.counter.arrows(&mut self.kernel, &mut self.forms, source, target);
        }
        let difference = self.difference(source, target)?;
        self.count(&difference, Player::Right)
    }

    /// How play may go on, each move with the rest of the strategy. If the winner is to move, that
    /// is the one move chosen. If not, it is every move of the opponent, in no set order.
    pub fn branches(&self, strategy: &Strategy) -> Vec<(Move, Strategy)> {
        let branch = |step, opening, node| {
            let sum = after(&strategy.sum, step);
            (step, Strategy { sum, winner: strategy.winner, opening, node })
        };
        match strategy.opening {
            Some(opening) => vec![branch(opening, None, strategy.node)],
            None => (self.nodes.exchanges(strategy.node).iter())
                .map(|exchange| branch(exchange.attack, Some(exchange.reply), exchange.next))
                .collect(),
        }
    }

    pub(super) fn negative(&mut self, sum: &[Form]) -> Result<Sum, Limit> {
        sum.iter().map(|&form| self.forms.inverse(form)).collect()
    }

    /// `target - source`, with the target's components first.
    pub(crate) fn difference(&mut self, source: &[Form], target: &[Form]) -> Result<Sum, Limit> {
        Ok(target.iter().copied().chain(self.negative(source)?).collect())
    }

    /// Runs one operation on a sum, within one limit on steps.
    pub(super) fn run_on<T>(
        &mut self,
        sum: &[Form],
        operation: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.descend(operation).map_err(|error| with_size_of_sum(error, &self.forms, sum))
    }

    /// The node that `memo` has for `key`, whose exchanges `make` lists if there is none.
    pub(super) fn remember<K: Eq + Hash>(
        &mut self,
        memo: &mut Memo<K>,
        key: K,
        make: impl FnOnce(&mut Self, &mut Memo<K>) -> Result<Vec<Exchange>, Error>,
    ) -> Result<Node, Error> {
        // Nodes are kept for good, so they are charged for their memory as well as their time.
        self.step_counter().spend(24)?;
        if let Some(&node) = memo.get(&key) {
            return Ok(node);
        }
        self.step_counter().spend(128)?;
        let exchanges = self.descend(|category| make(category, memo))?;
        let node = self.nodes.insert(exchanges);
        memo.insert(key, node);
        Ok(node)
    }
}
