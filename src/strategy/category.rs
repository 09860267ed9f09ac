//! The state that all work on strategies shares, and the questions that need only read it.

use std::hash::Hash;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::count::explain;
use super::plan::Plans;
use super::sum::Sum;
use super::{Counter, Error, Exchange, Move, Plan, Strategy, after};
use crate::limit::{Budget, Budgeted};
use crate::multiplayer::{Form, Forms};
use crate::{Kernel, Limit, Player, Store};

/// Counts, finds and combines strategies in the two-player forms of a [`Store`]. It owns the
/// strategies that it makes. Make one for each thread, and keep it: it remembers.
pub struct Category<'s> {
    pub(crate) kernel: Kernel<'s>,
    pub(crate) forms: Forms<'s>,
    pub(crate) plans: Plans,
    pub(super) counter: Counter,
}

impl Budgeted for Category<'_> {
    /// The arithmetic that guides a search is charged to that search.
    fn budget(&mut self) -> &mut Budget {
        &mut self.kernel.budget
    }
}

/// The plans that one operation has made, by what they were made from.
pub(super) type Memo<K> = FxHashMap<K, Plan>;

impl<'s> Category<'s> {
    /// A category with no strategies yet.
    pub fn new(store: &'s Store) -> Self {
        Self {
            kernel: Kernel::new(store),
            forms: Forms::new(store, 2).expect("a game may have two players"),
            plans: Plans::default(),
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
        let branch = |step, opening, plan| {
            let sum = after(&strategy.sum, step);
            (step, Strategy { sum, winner: strategy.winner, opening, plan })
        };
        match strategy.opening {
            Some(opening) => vec![branch(opening, None, strategy.plan)],
            None => (self.plans.exchanges(strategy.plan).iter())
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

    /// Runs one operation on a sum, within one budget.
    pub(super) fn operate<T>(
        &mut self,
        sum: &[Form],
        operation: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.descend(operation).map_err(|error| explain(error, &self.forms, sum))
    }

    /// The plan that `memo` has for `key`, whose exchanges `make` lists if there is none.
    pub(super) fn remember<K: Eq + Hash>(
        &mut self,
        memo: &mut Memo<K>,
        key: K,
        make: impl FnOnce(&mut Self, &mut Memo<K>) -> Result<Vec<Exchange>, Error>,
    ) -> Result<Plan, Error> {
        // Plans are kept for good, so they are charged for their memory as well as their time.
        self.budget().spend(24)?;
        if let Some(&plan) = memo.get(&key) {
            return Ok(plan);
        }
        self.budget().spend(128)?;
        let exchanges = self.descend(|category| make(category, memo))?;
        let plan = self.plans.insert(exchanges);
        memo.insert(key, plan);
        Ok(plan)
    }
}
