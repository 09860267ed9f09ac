//! Strategies, stored so that equal parts are one part.
//!
//! A *plan* is a strategy for the second player: a reply to each of the opponent's moves, and the
//! plan to go on with. Plans are interned, so equal strategies have equal handles, and the space
//! that one takes follows its positions and not its lines of play.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Move;
use super::sum::{Sum, rank};
use crate::Player;
use crate::multiplayer::Form;

/// The place of a plan in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plan(pub usize);

/// An opponent's move, the reply to it, and what follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exchange {
    pub attack: Move,
    pub reply: Move,
    pub next: Plan,
}

/// A winning strategy in a sum of forms. Two are equal when they play alike in the same sum.
///
/// It has meaning only in the [`Category`](super::Category) that made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strategy {
    pub(crate) sum: Sum,
    pub(crate) winner: Player,
    /// The first move, if the winner starts.
    pub(crate) opening: Option<Move>,
    pub(crate) plan: Plan,
}

impl Strategy {
    /// Left's strategy when Right starts.
    pub(super) fn second(sum: Sum, plan: Plan) -> Self {
        Self { sum, winner: Player::Left, opening: None, plan }
    }

    /// The components of the sum that it is played in.
    pub fn components(&self) -> &[Form] {
        &self.sum
    }

    /// The player whose strategy it is.
    pub fn winner(&self) -> Player {
        self.winner
    }

    /// The player who moves first.
    pub fn starter(&self) -> Player {
        if self.opening.is_some() { self.winner } else { self.winner.opponent() }
    }
}

/// Every plan of a category, each with its exchanges sorted by attack.
#[derive(Default)]
pub(crate) struct Plans(IndexSet<Box<[Exchange]>, FxBuildHasher>);

fn order(step: Move) -> (usize, u64) {
    (step.component, rank(step.to))
}

impl Plans {
    pub(super) fn insert(&mut self, mut exchanges: Vec<Exchange>) -> Plan {
        exchanges.sort_unstable_by_key(|exchange| order(exchange.attack));
        Plan(self.0.insert_full(exchanges.into()).0)
    }

    pub(crate) fn get(&self, plan: Plan) -> Option<&[Exchange]> {
        self.0.get_index(plan.0).map(|exchanges| &**exchanges)
    }

    /// A plan of another category is empty here.
    pub(crate) fn exchanges(&self, plan: Plan) -> &[Exchange] {
        self.get(plan).unwrap_or_default()
    }

    pub(super) fn answer(&self, plan: Plan, attack: Move) -> Option<Exchange> {
        let exchanges = self.exchanges(plan);
        let start = exchanges.partition_point(|exchange| order(exchange.attack) < order(attack));
        exchanges[start..].iter().find(|exchange| exchange.attack == attack).copied()
    }
}
